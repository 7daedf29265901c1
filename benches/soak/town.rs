//! Pairs of agents who talk without end, with faces and sound, and a game that meddles.

use std::{
    collections::BTreeMap,
    thread,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use bevy_resonant_minds::{SavedMinds, StableId, mind::MemberId, prelude::*};

const FRAME: Duration = Duration::from_micros(16_667);
const NAMES: [&str; 2] = ["Mara", "Tom"];
const GOALS: [&str; 2] = [
    "Rent the room for 12 silver. [at least 8]",
    "Get the room for 6 silver. [at most 10]",
];

#[derive(Deref, DerefMut)]
pub struct Town {
    #[deref]
    app: App,
    pairs: Vec<Entity>,
    /// Gives a new agent what this run wants it to have.
    outfit: fn(EntityWorldMut),
    due: Instant,
}

#[derive(Default, Resource)]
pub struct Tally {
    pub turns: u32,
    pub sentences: u32,
    pub faults: BTreeMap<String, u32>,
}

impl Town {
    pub fn new(models: Models, pairs: usize, outfit: fn(EntityWorldMut)) -> Self {
        let mut app = App::new();
        app.insert_resource(models)
            .add_plugins((MinimalPlugins, AssetPlugin::default()))
            .init_asset::<Image>()
            .init_asset::<Mesh>()
            .add_plugins(ResonantMindsPlugins)
            .init_resource::<Tally>()
            .add_observer(|_: On<LineFinished>, mut tally: ResMut<Tally>| tally.turns += 1)
            .add_observer(|_: On<SentenceStarted>, mut it: ResMut<Tally>| it.sentences += 1)
            .add_observer(|failed: On<Failed>, mut tally: ResMut<Tally>| {
                tally.count(format!("{:?}", failed.error.kind()));
            })
            .add_systems(Update, (go_on, look));
        app.finish();
        let mut town = Self {
            app,
            pairs: Vec::new(),
            outfit,
            due: Instant::now(),
        };
        town.pairs = Vec::from_iter((0..pairs).map(|pair| town.seat(pair)));
        town
    }

    pub fn turns(&self) -> u32 {
        self.world().resource::<Tally>().turns
    }

    pub fn play_a_frame(&mut self) {
        self.update();
        self.due = (self.due + FRAME).max(Instant::now());
        thread::sleep(self.due.saturating_duration_since(Instant::now()));
    }

    /// With that `chance`, does one of the things that a game does at a bad moment.
    pub fn meddle(&mut self, chance: f32) -> Result {
        if fastrand::f32() >= chance {
            return Ok(());
        }
        let pair = fastrand::usize(..self.pairs.len());
        let (conversation, world) = (self.pairs[pair], self.app.world_mut());
        let what = match fastrand::u32(..20) {
            0 => {
                let saved = serde_json::to_string(&SavedMinds::capture(world))?;
                serde_json::from_str::<SavedMinds>(&saved)?.restore(world);
                "a save and a load"
            }
            1..=6 => {
                let members = world.get::<Members>(conversation).ok_or("no members")?;
                for entity in Vec::from_iter(members.iter().chain([conversation])) {
                    world.despawn(entity);
                }
                self.pairs[pair] = self.seat(pair);
                "a despawn"
            }
            7..=12 => {
                world.entity_mut(conversation).skip();
                "a skip"
            }
            _ => {
                world.entity_mut(conversation).interrupt();
                "an interruption"
            }
        };
        self.world_mut().resource_mut::<Tally>().count(what.into());
        Ok(())
    }

    fn seat(&mut self, pair: usize) -> Entity {
        let world = self.app.world_mut();
        let inn = Conversation::new("A wet night at the inn.").with_seed(fastrand::u64(..));
        let inn = world.spawn(inn).id();
        for (name, goal) in NAMES.into_iter().zip(GOALS) {
            let persona = (world.resource_mut::<Assets<PersonaAsset>>()).add(Persona::named(name));
            let mut agent = world.spawn((Agent::new(persona), Goals::from(goal)));
            // These remember through a despawn, and their partners start afresh.
            if name == NAMES[0] {
                agent.insert(StableId(MemberId::new(format!("host {pair}"))));
            }
            agent.insert((TalkingHead::default(), InConversation(inn)));
            (self.outfit)(agent);
        }
        inn
    }
}

impl Tally {
    fn count(&mut self, fault: String) {
        *self.faults.entry(fault).or_default() += 1;
    }
}

fn go_on(mut commands: Commands, stopped: Query<Entity, Or<(With<Stalled>, With<Ended>)>>) {
    for conversation in stopped {
        commands.entity(conversation).remove::<(Stalled, Ended)>();
    }
}

/// Asking for a texture is what has its frames drawn.
fn look(heads: Query<&TalkingHead>) {
    for head in heads {
        head.image();
    }
}
