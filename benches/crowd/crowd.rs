//! The plugin's share of a 60 fps frame with 1,000 idle agents and 4 talking, on the scripted model.
//! With `sprites`, it is that of 200 sprite faces that all talk and are all on show.
//! With `faces` too, it leaves out their 200 conversations.
#![allow(clippy::print_stdout, reason = "a benchmark reports")]

use std::{
    env, thread,
    time::{Duration, Instant},
};

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*};
use bevy_resonant_minds::{
    ConversationPlugin, FaceTexturePlugin, Reactive, ReasoningDiagnosticsPlugin, Scripted,
    mind::{Audio, Error, ScriptedModel, Speech, SpeechRequest, TimedViseme, Viseme, Voice},
    prelude::*,
};
use cpu_time::ThreadTime;

const IDLE: usize = 1000;
const SPRITES: usize = 200;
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
    let has_sprites = env::args().any(|it| it == "sprites");
    let faces_alone = env::args().any(|it| it == "faces");
    let mut models = Models::text_only(ScriptedModel::default());
    if has_sprites {
        models = models.with_voice(Babble);
    }
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default()))
        .init_asset::<Image>()
        .insert_resource(models)
        .add_plugins((
            ConversationPlugin,
            ReasoningDiagnosticsPlugin,
            FaceTexturePlugin,
        ))
        .init_resource::<Stopwatch>()
        .add_observer(|_: On<LineFinished>, mut watch: ResMut<Stopwatch>| watch.lines += 1)
        .add_systems(Startup, populate.run_if(move || !has_sprites))
        .add_systems(Startup, portray.run_if(move || has_sprites))
        .add_systems(
            Update,
            (
                start.before(ResonantMindsSystems::Prepare),
                (start.run_if(move || faces_alone))
                    .after(ResonantMindsSystems::Express)
                    .before(ResonantMindsSystems::Present),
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
    println!("{FRAMES} frames and {} lines:", watch.lines);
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

fn portray(mut commands: Commands, mut personas: ResMut<Assets<PersonaAsset>>) {
    let mut persona = Persona::named("Osric");
    persona.portrait =
        Some(concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/faces/osric").into());
    let persona = personas.add(persona);
    for number in 0..SPRITES {
        let stage = InConversation(commands.spawn(Conversation::new("A market.")).id());
        let mut agent = commands.spawn((
            Agent::new(persona.clone()),
            Scripted,
            TalkingHead::default(),
            stage,
        ));
        // Asking for the texture is what keeps it drawn.
        agent.queue(|it: EntityWorldMut| _ = it.get::<TalkingHead>().map(TalkingHead::image));
        for _ in 0..20 {
            agent.say("La".repeat(20 + number % 40));
        }
    }
}

/// A mouth shape for each letter, twelve a second.
#[derive(Debug)]
struct Babble;

impl Voice for Babble {
    fn names(&self) -> Vec<String> {
        vec!["babble".into()]
    }

    fn prepare(&self, _: &str) -> Result<(), Error> {
        Ok(())
    }

    fn speak(&self, request: &SpeechRequest) -> Result<Speech, Error> {
        let count = request.text.len();
        let sound = |i| {
            TimedViseme::new(
                Viseme::ALL[i * 7 % 15],
                i as f32 / 12.,
                (i + 1) as f32 / 12.,
            )
        };
        let audio = Audio::new(vec![0.1; count * 100], 1200);
        Ok(Speech::new("", audio, (0..count).map(sound).collect()))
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
