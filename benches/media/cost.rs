//! The time for a second of media, and how much of it is ONNX Runtime's own.

use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

use bevy::{
    log::{
        tracing::{self, Subscriber, span::Id},
        tracing_subscriber::{Layer, filter::filter_fn, layer::Context, prelude::*, registry},
    },
    prelude::*,
};
use bevy_resonant_minds::{
    EmbeddedVoices, Store,
    face::{FrameSource, Landmarker, Rig, stock_portrait},
    mind::{Frame, Media, Senses},
    prelude::*,
};
use resonant_senses::EmbeddedSenses;

use crate::{LINES, say};

/// The time inside `onnx` spans, and when the open one began.
static INSIDE: Mutex<(Duration, Option<Instant>)> = Mutex::new((Duration::ZERO, None));

struct Stopwatch;

impl<S: Subscriber> Layer<S> for Stopwatch {
    fn on_enter(&self, _: &Id, _: Context<S>) {
        INSIDE.lock().unwrap().1 = Some(Instant::now());
    }

    fn on_exit(&self, _: &Id, _: Context<S>) {
        let (total, since) = &mut *INSIDE.lock().unwrap();
        *total += since.take().map_or(Duration::ZERO, |it| it.elapsed());
    }
}

/// `work` is given a line, and returns how many seconds of media it dealt with.
fn report(name: &str, mut work: impl FnMut(usize) -> Result<f32>) -> Result {
    work(0)?;
    INSIDE.lock().unwrap().0 = Duration::ZERO;
    let start = Instant::now();
    let seconds = (1..LINES.len()).map(work).sum::<Result<f32>>()?;
    let [all, bare] =
        [start.elapsed(), INSIDE.lock().unwrap().0].map(|it| it.as_secs_f32() * 1000. / seconds);
    println!(
        "| {name} | {all:.0} ms | {bare:.0} ms | {:.2} |",
        all / bare
    );
    Ok(())
}

pub fn run(voices: &EmbeddedVoices) -> Result {
    let stopwatch = Stopwatch.with_filter(filter_fn(|span| span.name() == "onnx"));
    tracing::subscriber::set_global_default(registry().with(stopwatch))?;
    println!("| For a second | In all | In ONNX Runtime | Ratio |");
    let emotional = |line: usize| Emotion::ALL[1 + line % 6];
    for voice in ["kristin", "john", "ljspeech", "norman", "cori", "af_heart"] {
        report(&format!("`{voice}`, emotional"), |line| {
            Ok(say(voices, LINES[line], voice, emotional(line))?.seconds())
        })?;
    }
    report("`kristin`, neutral", |line| {
        Ok(say(voices, LINES[line], "kristin", Emotion::Neutral)?.seconds())
    })?;

    let store = Store::default();
    let senses = EmbeddedSenses::load(&store)?;
    let sounds = LINES.map(|line| say(voices, line, "john", Emotion::Neutral));
    let sounds = sounds.into_iter().collect::<Result<Vec<_>>>()?;
    report("Hearing words and tone", |line| {
        let mut media = Media::default();
        media.audio = Some(sounds[line].clone());
        senses.perceive(&media)?;
        Ok(sounds[line].seconds())
    })?;
    let mut media = Media::default();
    let rig = Rig::new(&Landmarker::load(&store)?, &stock_portrait(&store, "P002")?)?;
    let mut frame = Frame::default();
    rig.draw(0., &default(), &mut frame);
    media.frames = vec![frame; 6];
    report("Sight, at three frames a second", |_| {
        senses.perceive(&media)?;
        Ok(2.)
    })
}
