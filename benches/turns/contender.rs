//! One way to think, answering the player's lines in a process of its own.

use std::{
    env, io,
    sync::{Arc, Mutex},
    time::Instant,
};

use bevy::prelude::*;
use bevy_resonant_minds::{
    Memory, Spending, Store, Typing,
    mind::{Error, Speech, SpeechRequest, Usage, Voice},
    prelude::*,
};
use resonant_voice::EmbeddedVoices;
use serde::{Deserialize, Serialize};

use crate::scene::Inn;

/// What happened up to the first audio.
#[derive(Deserialize, Serialize)]
pub struct Lap {
    pub seconds: f64,
    /// Those in llama.cpp's `decode` and in the voice.
    pub inside: f64,
    pub cached: u64,
    pub read: u64,
    pub written: u64,
    /// The seconds that the voice takes over the same sentence on an idle machine.
    pub bare_voice: f64,
    /// The whole reply.
    pub reply: String,
}

/// Notes what had been used when it was first asked to speak, and how long it took.
#[derive(Clone, Debug)]
struct TimedVoice {
    voices: Arc<EmbeddedVoices>,
    spending: Spending,
    first: Arc<Mutex<Option<(Usage, SpeechRequest, f64)>>>,
}

impl Voice for TimedVoice {
    fn names(&self) -> Vec<String> {
        self.voices.cast()
    }

    fn prepare(&self, voice: &str) -> Result<(), Error> {
        self.voices.prepare(voice)
    }

    fn speak(&self, request: &SpeechRequest) -> Result<Speech, Error> {
        let (usage, started) = (self.spending.total(), Instant::now());
        let speech = self.voices.speak(request);
        let first = (usage, request.clone(), started.elapsed().as_secs_f64());
        self.first.lock().unwrap().get_or_insert(first);
        speech
    }
}

#[derive(Resource)]
struct HasSounded;

pub fn serve(thinking: Thinking) -> Result {
    let (voices, (spending, first)) = (Arc::new(EmbeddedVoices::new(Store::default())), default());
    let voice = TimedVoice {
        voices,
        spending,
        first,
    };
    let mut inn = Inn::new(Models::default().with_voice(voice.clone()))?;
    inn.insert_resource(voice.spending.clone()).add_observer(
        |_: On<SentenceStarted>, mut commands: Commands| commands.insert_resource(HasSounded),
    );
    let player = inn.guest("Mara", thinking);
    println!();

    for line in io::stdin().lines() {
        let line = line?;
        if env::args().any(|it| it == "--typed") {
            let words = line.rsplit_once(' ').map_or("", |it| it.0);
            (inn.world_mut().entity_mut(player)).insert(Typing(words.into()));
            inn.run_to_rest();
        }
        inn.world_mut().remove_resource::<HasSounded>();
        let (before, started) = (inn.usage(), Instant::now());
        inn.say(player, &line);
        inn.play_until(|world| world.contains_resource::<HasSounded>());
        let seconds = started.elapsed().as_secs_f64();
        // The agent finishes its line, and its upkeep, before the player speaks again.
        inn.run_to_rest();

        let first = voice.first.lock().unwrap().take();
        let (usage, request, voicing) = first.ok_or("nothing was voiced")?;
        let started = Instant::now();
        voice.voices.speak(&request)?;
        let world = inn.world_mut();
        let lap = Lap {
            seconds,
            inside: (usage.computing - before.computing).as_secs_f64() + voicing,
            cached: usage.cached - before.cached,
            read: usage.read - before.read,
            written: usage.written - before.written,
            bare_voice: started.elapsed().as_secs_f64(),
            reply: (world
                .query::<&Memory>()
                .single(world)?
                .recollections()
                .last())
            .map_or_else(String::new, |it| it.words().into()),
        };
        println!("{}", serde_json::to_string(&lap)?);
    }
    Ok(())
}
