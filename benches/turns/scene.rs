//! The inn that every measurement takes place in.

use std::{
    env, thread,
    time::{Duration, Instant},
};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_resonant_minds::{Deadline, Headless, Spending, mind::Usage, prelude::*};
use resonant_authoring::Scene;

pub const LINES: [&str; 8] = [
    "Good evening. Is there a bed to be had tonight?",
    "That is more than I hoped. What would I get for it?",
    "I'm a carpenter, and I saw that your roof is leaking.",
    "Suppose I mend it in the morning. Would you take eight?",
    "You drive a hard bargain. How long have you run this place?",
    "I could sleep in the cellar, if that comes cheaper.",
    "Nine silver and the roof, then, and that is all I have.",
    "Is there anything hot left in the kitchen?",
];
const FRAME: Duration = Duration::from_micros(16_667);

/// The one that `--model=NAME` names, or else the default.
pub fn model() -> EmbeddedModel {
    let named = env::args().find_map(|it| it.strip_prefix("--model=").map(EmbeddedModel::new));
    named.unwrap_or_default()
}

#[derive(Deref, DerefMut)]
pub struct Inn {
    #[deref]
    app: Headless,
    scene: Scene,
}

impl Inn {
    pub fn new(models: Models) -> Result<Self> {
        let path = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/assets/scenarios/room.scenario.ron"
        );
        let scene = Scene::read(path.as_ref())?.value;
        let mut app = Headless::new(models.with_language(model()));
        app.add_observer(|failed: On<Failed>| -> Result { Err(failed.error.clone().into()) });
        Ok(Self { app, scene })
    }

    pub fn conversation(&mut self) -> Entity {
        let conversation = Conversation::new(&self.scene.scenario.setting).with_seed(1);
        self.world_mut().spawn(conversation).id()
    }

    /// The scenario's first role is the innkeeper, and the second is her guest.
    pub fn cast(&mut self, role: usize, name: &str, thinking: Thinking, conversation: Entity) {
        let mut persona = self.scene.personas[role].clone();
        persona.name = name.into();
        let goals = Goals::from(self.scene.scenario.roles[role].goal.as_str());
        let mind = (
            goals,
            Reasoning::from(thinking),
            Deadline::after(Duration::MAX),
        );
        self.spawn_agent(persona, (mind, InConversation(conversation)));
    }

    /// A player, who has sat down with an innkeeper called `host`.
    pub fn guest(&mut self, host: &str, thinking: Thinking) -> Entity {
        let conversation = self.conversation();
        self.cast(0, host, thinking, conversation);
        let player = (Player::named("Tom"), InConversation(conversation));
        let player = self.world_mut().spawn(player).id();
        self.run_to_rest();
        player
    }

    /// It goes on even if the innkeeper has said good night.
    pub fn say(&mut self, player: Entity, line: &str) {
        let world = self.world_mut();
        if let Some(&InConversation(conversation)) = world.get(player) {
            world.entity_mut(conversation).remove::<Ended>();
        }
        world.entity_mut(player).say(line);
    }

    /// Runs as a game does, at 60 frames a second.
    pub fn play_until(&mut self, mut done: impl FnMut(&mut World) -> bool) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
        let mut due = Instant::now();
        loop {
            self.update();
            if done(self.world_mut()) {
                return;
            }
            due += FRAME;
            thread::sleep(due.saturating_duration_since(Instant::now()));
        }
    }

    pub fn usage(&self) -> Usage {
        self.world().resource::<Spending>().total()
    }
}
