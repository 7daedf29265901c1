//! The plugin's share of a 60 fps frame with 1,000 idle agents and 4 talking, on the scripted model.
#![allow(clippy::print_stdout, reason = "a benchmark reports")]

use std::{
    thread,
    time::{Duration, Instant},
};

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*};
use bevy_resonant_minds::{
    ConversationPlugin, FaceTexturePlugin, Reactive, ReasoningDiagnosticsPlugin,
    mind::ScriptedModel, prelude::*,
};
use cpu_time::ThreadTime;

const IDLE: usize = 1000;
const FRAME: Duration = Duration::from_micros(16_667);
const WARM_UP_FRAMES: usize = 120;
const FRAMES: usize = 1800;

#[derive(Default, Resource)]
struct Stopwatch {
    started: Option<(Instant, Duration)>,
    laps: Vec<Duration>,
    /// The same laps without the time for which the thread had lost its core.
    cpu_laps: Vec<Duration>,
    lines: usize,
}

fn main() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default()))
        .init_asset::<Image>()
        .insert_resource(Models::text_only(ScriptedModel::default()))
        .add_plugins((
            ConversationPlugin,
            ReasoningDiagnosticsPlugin,
            FaceTexturePlugin,
        ))
        .init_resource::<Stopwatch>()
        .add_observer(|_: On<LineFinished>, mut watch: ResMut<Stopwatch>| watch.lines += 1)
        .add_systems(Startup, populate)
        .add_systems(
            Update,
            (
                start.before(ResonantMindsSystems::Prepare),
                stop.after(ResonantMindsSystems::Present),
            ),
        );
    // Hand-overs between the executor's threads are not the plugin's time.
    app.edit_schedule(Update, |update| {
        update.set_executor(SingleThreadedExecutor::new());
    });
    for _ in 0..WARM_UP_FRAMES + FRAMES {
        let started = Instant::now();
        app.update();
        thread::sleep(FRAME.saturating_sub(started.elapsed()));
    }

    let watch = &mut *app.world_mut().resource_mut::<Stopwatch>();
    let seating = watch.laps[..WARM_UP_FRAMES].iter().max();
    println!(
        "The frame that seats everyone: {:.1?}",
        seating.copied().unwrap_or_default()
    );
    println!(
        "{IDLE} idle agents and 4 talking, {FRAMES} frames, {} lines:",
        watch.lines
    );
    for (clock, laps) in [("wall", &mut watch.laps), ("CPU", &mut watch.cpu_laps)] {
        let laps = &mut laps[WARM_UP_FRAMES..];
        laps.sort();
        for percentile in [50, 99, 100] {
            let lap = laps[(FRAMES - 1) * percentile / 100];
            let share = 100. * lap.div_duration_f64(FRAME);
            println!(
                "{clock:4} time, percentile {percentile:3}: {lap:8.2?}, {share:.2}% of a frame"
            );
        }
    }
}

fn populate(mut commands: Commands, mut personas: ResMut<Assets<PersonaAsset>>) {
    let mut agent = |number| Agent::new(personas.add(Persona::named(format!("Villager {number}"))));
    for number in 0..IDLE {
        commands.spawn(agent(number));
    }
    for pair in 0..2 {
        let conversation = commands.spawn(Conversation::new("A market.")).id();
        for side in 0..2 {
            commands.spawn((
                agent(IDLE + 2 * pair + side),
                Reactive,
                InConversation(conversation),
            ));
        }
    }
}

fn start(mut watch: ResMut<Stopwatch>) {
    watch.started = Some((Instant::now(), ThreadTime::now().as_duration()));
}

fn stop(mut watch: ResMut<Stopwatch>) {
    if let Some((wall, cpu)) = watch.started.take() {
        watch.laps.push(wall.elapsed());
        watch.cpu_laps.push(ThreadTime::now().as_duration() - cpu);
    }
}
