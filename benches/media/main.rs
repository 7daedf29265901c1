//! How the voices carry emotion, how well it is read back, and what both cost.
//!
//! ```sh
//! scripts/bench media prosody [VOICE]...
//! scripts/bench media words [VOICE]...
//! scripts/bench media loop PORTRAIT...
//! scripts/bench media matching
//! scripts/bench media cost
//! ```
#![allow(clippy::print_stdout, reason = "a benchmark reports")]

mod closed_loop;
mod cost;
mod prosody;
#[path = "../../crates/senses/tests/senses/word_errors.rs"]
#[allow(
    unused_imports,
    reason = "it has tests, which a benchmark does not build"
)]
mod word_errors;

use std::env;

use bevy::prelude::*;
use bevy_resonant_minds::{
    EmbeddedVoices, Store,
    mind::{Audio, Media, Senses, SpeechRequest, Voice},
    prelude::*,
};
use resonant_senses::EmbeddedSenses;

/// Model-written, with no feeling in the words.
const LINES: [&str; 10] = [
    "The cart leaves from the north gate at noon.",
    "There are three barrels behind the stable.",
    "Your brother was here earlier this morning.",
    "I put the key on the table by the window.",
    "The road turns left after the second bridge.",
    "She said that the meeting is on the first floor.",
    "We have bread, cheese and a little soup.",
    "The letter came on the evening boat.",
    "He is waiting in the yard with the horses.",
    "That door leads down to the kitchen.",
];

fn main() -> Result {
    let arguments = Vec::from_iter(env::args().skip(1).filter(|it| !it.starts_with("--")));
    let (name, rest) = arguments.split_first().ok_or("name a measurement")?;
    let voices = &EmbeddedVoices::new(Store::default());
    let usual = ["kristin", "john", "ljspeech", "norman"].map(String::from);
    let cast = if rest.is_empty() { &usual } else { rest };
    match name.as_str() {
        "prosody" => prosody::run(voices, cast),
        "words" => words(voices, cast),
        "loop" => closed_loop::run(rest),
        "matching" => matching(voices),
        "cost" => cost::run(voices),
        _ => Err("the measurements are prosody, words, loop, matching and cost".into()),
    }
}

fn say(voices: &EmbeddedVoices, line: &str, voice: &str, emotion: Emotion) -> Result<Audio> {
    let request = SpeechRequest::new(line, voice, emotion.into());
    Ok(voices.speak(&request)?.audio)
}

fn words(voices: &EmbeddedVoices, cast: &[String]) -> Result {
    let senses = EmbeddedSenses::load(&Store::default())?;
    for emotion in Emotion::ALL {
        let (mut errors, mut words) = (0, 0);
        for voice in cast {
            // Whisper takes as long over half a minute as over one line.
            for lines in LINES.chunks(5) {
                let text = lines.join(" ");
                let mut media = Media::default();
                media.audio = Some(say(voices, &text, voice, emotion)?);
                let (wrong, said) = word_errors::count(&text, &senses.perceive(&media)?.speech);
                (errors, words) = (errors + wrong, words + said);
            }
        }
        println!("{emotion}: {errors} errors in {words} words");
    }
    Ok(())
}

/// Whether each voice is found from two of its own lines.
fn matching(voices: &EmbeddedVoices) -> Result {
    let (names, mut found) = (voices.names(), 0);
    for (index, voice) in names.iter().enumerate() {
        let text = [index, index + 3]
            .map(|it| LINES[it % LINES.len()])
            .join(" ");
        let matched = voices.matching(&say(voices, &text, voice, Emotion::Neutral)?)?;
        found += usize::from(matched.starts_with(voice));
        println!("{voice}: {matched}");
    }
    println!("{found} of {} lead their own match.", names.len());
    Ok(())
}
