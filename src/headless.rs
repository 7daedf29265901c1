use std::{fmt, thread, time::Duration};

use bevy::{
    asset::{LoadState, RecursiveDependencyLoadState, UntypedAssetId},
    ecs::schedule::SingleThreadedExecutor,
    prelude::*,
    time::TimeUpdateStrategy,
};
use resonant_mind::{Error, ErrorKind, Persona};
use resonant_store::Quitting;

use crate::{
    Agent, ConversationPlugin, Member, Models, PersonaAsset, ThinkAhead,
    bridge::Bridge,
    recording::FRAMES_A_SECOND,
    turn::{Turn, UnderReview},
};

/// The longer that a job runs, the longer the sleeps between looks at it, so that waiting takes no
/// core from the models.
const NAP: Duration = Duration::from_millis(1);
const LONGEST_NAP: Duration = Duration::from_millis(100);

/// The turn loop with no window, for tests and tools.
///
/// Scene time stands still while any model is at work, and otherwise moves a video frame at a time
/// as fast as it can. So a scene does not depend on the machine's speed, and meets no deadline.
///
/// ```
/// use bevy_resonant_minds::{Headless, Transcript, mind::ScriptedModel, prelude::*};
///
/// let model = ScriptedModel::default();
/// model.queue([("wary", "Twelve silver.")]);
/// let mut app = Headless::new(Models::text_only(model));
///
/// let inn = app.world_mut().spawn((Conversation::new("An inn."), Transcript::default())).id();
/// app.spawn_agent(Persona::named("Mara"), InConversation(inn));
/// app.world_mut().spawn((Player::named("Tom"), InConversation(inn))).say("How much?");
/// app.run_to_rest();
///
/// assert_eq!(app.world().get::<Transcript>(inn).unwrap().turns[1].text, "Twelve silver.");
/// ```
#[derive(Deref, DerefMut)]
pub struct Headless {
    #[deref]
    app: App,
    /// Updates in a row during which no job ran.
    calm_updates: u32,
}

impl Headless {
    /// An app with these models, and assets from the usual folder.
    pub fn new(models: Models) -> Self {
        Self::with_assets(models, AssetPlugin::default())
    }

    /// An app with these models and these assets.
    pub fn with_assets(models: Models, assets: AssetPlugin) -> Self {
        let mut app = App::new();
        app.insert_resource(models)
            .insert_resource(ThinkAhead(false))
            .add_plugins((MinimalPlugins, assets, ConversationPlugin));
        app.world_mut().resource_mut::<Bridge>().keep_order();
        // The systems are tiny, and handing them between threads would take cores from the models.
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        Self {
            app,
            calm_updates: 0,
        }
    }

    /// Spawns an [`Agent`] with `persona`, and the rest of its components.
    pub fn spawn_agent(&mut self, persona: Persona, rest: impl Bundle) -> Entity {
        let world = self.world_mut();
        let persona = world.resource_mut::<Assets<PersonaAsset>>().add(persona);
        world.spawn((Agent::new(persona), rest)).id()
    }

    /// Runs until an asset, and all that it names, has loaded or failed to.
    pub fn wait_for_asset(&mut self, asset: impl Into<UntypedAssetId>) -> Result<(), Error> {
        let (id, server) = (asset.into(), self.world().resource::<AssetServer>().clone());
        loop {
            self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO))
                .update();
            match server.recursive_dependency_load_state(id) {
                RecursiveDependencyLoadState::Loading => thread::sleep(NAP),
                RecursiveDependencyLoadState::Failed(cause) => {
                    return Err(Error::new(ErrorKind::BadFile, cause));
                }
                _ => return Ok(()),
            }
        }
    }

    /// Runs until nothing more will happen without the game: every conversation has ended, has
    /// stalled, or waits for a player or a review; or the game is paused.
    pub fn run_to_rest(&mut self) {
        self.run_until(|_| false);
    }

    /// Runs until `done`, and gives true; or until the scene comes to rest first, and gives false.
    pub fn run_until(&mut self, mut done: impl FnMut(&mut World) -> bool) -> bool {
        // One stage hands over to the next within two updates.
        const SETTLED: u32 = 2;
        self.calm_updates = 0;
        let (mut idle_updates, mut waits) = (0, 0);
        while !done(self.world_mut()) {
            if idle_updates > SETTLED || Quitting::check().is_err() {
                return false;
            }
            let (was_working, started) = (
                self.is_working(),
                self.world().resource::<Bridge>().started(),
            );
            let moves = !was_working && self.calm_updates >= SETTLED && self.has_turns();
            let step = Duration::from_secs_f64(if moves { FRAMES_A_SECOND.recip() } else { 0. });
            self.insert_resource(TimeUpdateStrategy::ManualDuration(step))
                .update();

            let calm = !was_working && self.world().resource::<Bridge>().started() == started;
            self.calm_updates = if calm { self.calm_updates + 1 } else { 0 };
            idle_updates = if calm && !self.has_turns() {
                idle_updates + 1
            } else {
                0
            };
            waits = if was_working { waits + 1 } else { 0 };
            thread::sleep(LONGEST_NAP.min(NAP * waits));
        }
        true
    }

    fn is_working(&mut self) -> bool {
        let world = self.world_mut();
        let mut unseated = world.query_filtered::<&Agent, Without<Member>>();
        let server = world.resource::<AssetServer>();
        let loading =
            |agent: &Agent| matches!(server.load_state(&agent.persona), LoadState::Loading);
        !world.resource::<Bridge>().is_idle() || unseated.iter(world).any(loading)
    }

    fn has_turns(&mut self) -> bool {
        let world = self.world_mut();
        !world.resource::<Time<Virtual>>().is_paused()
            && world
                .query_filtered::<(), (With<Turn>, Without<UnderReview>)>()
                .iter(world)
                .next()
                .is_some()
    }
}

impl fmt::Debug for Headless {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Headless").finish_non_exhaustive()
    }
}
