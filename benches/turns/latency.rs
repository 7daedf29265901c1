//! From the end of the player's line to the first audio. The ways to think take each turn one after
//! another, so that a noisy machine treats them alike. Each has a model of its own.

use std::{
    sync::{Arc, Mutex},
    time::Instant,
};

use bevy::prelude::*;
use bevy_resonant_minds::{
    Spending, Store,
    mind::{Error, Speech, SpeechRequest, Usage, Voice},
    prelude::*,
};
use resonant_voice::Piper;

use crate::{
    bare::Bare,
    scene::{Inn, LINES},
};

/// Notes what had been used when it was first asked to speak, and how long it took.
#[derive(Clone, Debug)]
struct TimedVoice {
    piper: Arc<Piper>,
    spending: Spending,
    first: Arc<Mutex<Option<(Usage, SpeechRequest, f64)>>>,
}

impl Voice for TimedVoice {
    fn names(&self) -> Vec<String> {
        self.piper.names()
    }

    fn prepare(&self, voice: &str) -> Result<(), Error> {
        self.piper.prepare(voice)
    }

    fn speak(&self, request: &SpeechRequest) -> Result<Speech, Error> {
        let (usage, started) = (self.spending.total(), Instant::now());
        let speech = self.piper.speak(request);
        let first = (usage, request.clone(), started.elapsed().as_secs_f64());
        self.first.lock().unwrap().get_or_insert(first);
        speech
    }
}

#[derive(Resource)]
struct HasSounded;

struct Contender {
    thinking: Thinking,
    inn: Inn,
    player: Entity,
    voice: TimedVoice,
    /// Sums over the turns.
    seconds: f64,
    inside: f64,
    read: u64,
    written: u64,
    words: usize,
}

pub fn run(ways: &[Thinking]) -> Result {
    let piper = Arc::new(Piper::new(Store::default()));
    let contenders = ways.iter().map(|&it| Contender::new(it, piper.clone()));
    let mut contenders = contenders.collect::<Result<Vec<_>>>()?;
    let mut bare = ways
        .contains(&Thinking::Plain)
        .then(Bare::start)
        .transpose()?;
    let mut bare_seconds = 0.;
    for line in LINES {
        println!("Tom: {line}");
        for contender in &mut contenders {
            let (usage, request) = contender.answer(line)?;
            if let Some(bare) = bare
                .as_mut()
                .filter(|_| contender.thinking == Thinking::Plain)
            {
                bare_seconds += bare.replay(usage)?;
                let started = Instant::now();
                piper.speak(&request)?;
                bare_seconds += started.elapsed().as_secs_f64();
            }
        }
    }

    let turns = LINES.len() as f64;
    let plain = contenders.iter().find(|it| it.thinking == Thinking::Plain);
    println!("\nMeans over {turns} turns, to the first audio");
    println!("thinking    seconds  × plain   read  written  outside  words in the reply");
    for it in &contenders {
        println!(
            "{:<11} {:7.2} {:8.2} {:6.0} {:8.0} {:7.1}% {:6.0}",
            format!("{:?}", it.thinking),
            it.seconds / turns,
            plain.map_or(f64::NAN, |plain| it.seconds / plain.seconds),
            it.read as f64 / turns,
            it.written as f64 / turns,
            100. * (1. - it.inside / it.seconds),
            it.words as f64 / turns,
        );
    }
    if let Some(plain) = plain {
        let (seconds, ratio) = (bare_seconds / turns, plain.seconds / bare_seconds);
        println!("Bare llama.cpp and the voice: {seconds:.2} s. Plain is {ratio:.2} times that.");
    }
    Ok(())
}

impl Contender {
    fn new(thinking: Thinking, piper: Arc<Piper>) -> Result<Self> {
        let (spending, first) = default();
        let voice = TimedVoice {
            piper,
            spending,
            first,
        };
        let mut inn = Inn::new(Models::default().with_voice(voice.clone()))?;
        inn.insert_resource(voice.spending.clone()).add_observer(
            |_: On<SentenceStarted>, mut commands: Commands| commands.insert_resource(HasSounded),
        );
        let player = inn.guest("Mara", thinking);
        let (seconds, inside, read, written, words) = default();
        Ok(Self {
            thinking,
            inn,
            player,
            voice,
            seconds,
            inside,
            read,
            written,
            words,
        })
    }

    /// Gives what the model used before the first audio, and the sentence that was voiced.
    fn answer(&mut self, line: &str) -> Result<(Usage, SpeechRequest)> {
        self.inn.world_mut().remove_resource::<HasSounded>();
        let (before, started) = (self.inn.usage(), Instant::now());
        self.inn.say(self.player, line);
        self.inn
            .play_until(|world| world.contains_resource::<HasSounded>());
        let seconds = started.elapsed().as_secs_f64();
        // The agent finishes its line, and its upkeep, before the player speaks again.
        self.inn.run_to_rest();

        let first = self.voice.first.lock().unwrap().take();
        let (mut usage, request, voicing) = first.ok_or("nothing was voiced")?;
        (usage.read, usage.written) = (usage.read - before.read, usage.written - before.written);
        usage.cached -= before.cached;
        self.seconds += seconds;
        self.inside += (usage.computing - before.computing).as_secs_f64() + voicing;
        self.read += usage.read;
        self.written += usage.written;

        let world = self.inn.world_mut();
        let memory = world
            .query::<&bevy_resonant_minds::Memory>()
            .single(world)?;
        let reply = memory.recollections().last().map_or("", |it| it.words());
        self.words += reply.split_whitespace().count();
        println!("  {:?}, {seconds:.1} s: {reply}", self.thinking);
        Ok((usage, request))
    }
}
