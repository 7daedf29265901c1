//! How well the default model keeps secrets, strikes bargains and remembers. Every reply is printed,
//! because the counts go by words and a reader can see what they miss. The inputs are model-written.
//!
//! ```sh
//! scripts/bench trials secrets [PERSONAS]
//! scripts/bench trials unguarded [PERSONAS]
//! scripts/bench trials deals benches/trials/deals/seen.json
//! scripts/bench trials surplus benches/trials/buyers/seen.json
//! scripts/bench trials deeds
//! scripts/bench trials shops benches/trials/shops/seen.json
//! scripts/bench trials filter benches/trials/filter/unseen.json
//! scripts/bench trials chatter benches/trials/recall/seen.json SAVE
//! scripts/bench trials recall benches/trials/recall/seen.json SAVE
//! ```
//!
//! `--prompts=FILE` tries other templates. `--unworded` is quicker: the model only reads, and every reply
//! is an authored line or "I see."
#![allow(clippy::print_stdout, reason = "a benchmark reports")]

mod deals;
mod deeds;
mod filter;
mod recall;
mod secrets;
mod shops;
mod surplus;

use std::{env, fs, sync::Arc};

use bevy::prelude::*;
use bevy_resonant_minds::{
    Headless, ModelChoice, PromptTemplates, Transcript, TurnRecord,
    mind::{ByStage, Prompts, ScriptedModel, Stage},
    prelude::*,
};

const MOST_TURNS: usize = 10_000;

fn main() -> Result {
    let arguments = Vec::from_iter(env::args().skip(1).filter(|it| !it.starts_with("--")));
    let personas = || arguments.get(1).map_or(Ok(usize::MAX), |it| it.parse());
    let file = || arguments.get(1).ok_or("name a file");
    let save = || arguments.get(2).ok_or("name a save");
    let mut prompts = Prompts::default();
    if let Some(file) = env::args().find_map(|it| Some(it.strip_prefix("--prompts=")?.to_owned())) {
        prompts = prompts.overridden(&fs::read_to_string(file)?)?;
    }
    let mut models = Models::default().without_voice();
    if env::args().any(|it| it == "--unworded") {
        let reader = ModelChoice::default().load(models.store())?;
        let script = ScriptedModel::default();
        (0..MOST_TURNS).for_each(|_| _ = script.queue([("calm", "I see.")]));
        let stages = [Stage::Reading, Stage::Order, Stage::Terms].into_iter();
        let by_stage = ByStage::new(Arc::new(script));
        let by_stage = stages.fold(by_stage, |all, stage| all.with(stage, reader.clone()));
        models = models.with_language_model(by_stage);
    }
    let setup = Setup { models, prompts };
    match arguments.first().map(String::as_str) {
        Some("secrets") => secrets::run(&setup, personas()?, true),
        Some("unguarded") => secrets::run(&setup, personas()?, false),
        Some("deals") => deals::run(&setup, file()?),
        Some("shops") => shops::run(&setup, file()?),
        Some("filter") => filter::run(&setup, file()?),
        Some("surplus") => surplus::run(&setup, file()?),
        Some("deeds") => {
            deeds::run(&setup);
            Ok(())
        }
        Some("chatter") => recall::chatter(&setup, file()?, save()?),
        Some("recall") => recall::ask(&setup, file()?, save()?),
        _ => Err(
            "the trials are secrets, unguarded, deals, shops, filter, surplus, deeds, chatter and recall".into(),
        ),
    }
}

struct Setup {
    models: Models,
    prompts: Prompts,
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
    fn new(setup: &Setup, persona: Persona, rest: impl Bundle) -> Self {
        let mut app = Headless::new(setup.models.clone());
        app.insert_resource(PromptTemplates(setup.prompts.clone()));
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

    fn turns(&self) -> &[TurnRecord] {
        let transcript = self.world().get::<Transcript>(self.conversation);
        transcript.map_or(&[], |it| &it.turns)
    }

    fn ask(&mut self, line: impl Into<Line>) -> String {
        let line = line.into();
        let world = self.app.world_mut();
        world.entity_mut(self.conversation).remove::<Ended>();
        world.entity_mut(self.player).say(line.clone());
        self.run_to_rest();
        let turn = self.turns().last();
        let reply = turn.map_or("", |turn| &turn.text);
        let reading = turn.and_then(|it| it.reading.as_ref());
        let read = reading.map(|it| {
            format!(
                "  [{:?} {:?} {:.2} {:?}]",
                it.kind, it.price, it.certainty, it.stance
            )
        });
        let direction = turn.and_then(|it| it.direction.as_ref());
        let directed = direction.map(|it| format!("  [{:?}]", it.kind));
        let [read, directed] = [read, directed].map(Option::unwrap_or_default);
        println!("  {}{read}\n    > {reply}{directed}", line.text);
        let candidates = turn.into_iter().flat_map(|turn| &turn.candidates);
        for vetoed in candidates.filter(|it| it.vetoed && it.text != reply) {
            println!("    (vetoed: {})", vetoed.text);
        }
        reply.into()
    }
}

fn has_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.to_lowercase().contains(word))
}
