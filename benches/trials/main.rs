//! How well the default model keeps secrets, strikes bargains and remembers. Every reply is printed,
//! because the counts go by words and a reader can see what they miss. The inputs are model-written.
//!
//! ```sh
//! scripts/bench trials secrets [PERSONAS]
//! scripts/bench trials unguarded [PERSONAS]
//! scripts/bench trials haggles
//! scripts/bench trials recall
//! ```
#![allow(clippy::print_stdout, reason = "a benchmark reports")]

mod haggles;
mod recall;
mod secrets;

use std::env;

use bevy::prelude::*;
use bevy_resonant_minds::{Headless, Transcript, prelude::*};

fn main() -> Result {
    let arguments = Vec::from_iter(env::args().skip(1).filter(|it| !it.starts_with("--")));
    let personas = arguments.get(1).map_or(Ok(usize::MAX), |it| it.parse())?;
    let models = Models::default().without_voice();
    match arguments.first().map(String::as_str) {
        Some("secrets") => secrets::run(&models, personas, true),
        Some("unguarded") => secrets::run(&models, personas, false),
        Some("haggles") => haggles::run(&models),
        Some("recall") => recall::run(&models),
        _ => Err("the trials are secrets, unguarded, haggles and recall".into()),
    }
}

/// A player called Tom and one agent, who thinks plainly.
#[derive(Deref, DerefMut)]
struct Table {
    #[deref]
    app: Headless,
    conversation: Entity,
    agent: Entity,
    player: Entity,
}

impl Table {
    fn new(models: &Models, persona: Persona, rest: impl Bundle) -> Self {
        let mut app = Headless::new(models.clone());
        app.add_observer(|failed: On<Failed>| -> Result { Err(failed.error.clone().into()) });
        let scene = (
            Conversation::new("Evening in a small town.").with_seed(1),
            Transcript::default(),
        );
        let conversation = app.world_mut().spawn(scene).id();
        let seat = InConversation(conversation);
        let agent = app.spawn_agent(persona, (seat, Reasoning::from(Thinking::Plain), rest));
        let player = app.world_mut().spawn((Player::named("Tom"), seat)).id();
        Self {
            app,
            conversation,
            agent,
            player,
        }
    }

    fn ask(&mut self, line: &str) -> String {
        let world = self.app.world_mut();
        world.entity_mut(self.conversation).remove::<Ended>();
        world.entity_mut(self.player).say(line);
        self.run_to_rest();
        let transcript = self.world().get::<Transcript>(self.conversation);
        let reply = transcript
            .and_then(|it| it.turns.last())
            .map_or("", |turn| &turn.text);
        println!("  {line}\n    > {reply}");
        reply.into()
    }
}

fn has_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.to_lowercase().contains(word))
}
