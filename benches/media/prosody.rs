//! Each emotion against the same line said neutrally. The senses' pitch tracker measures it, which is
//! not the one that the vocoder uses.

use std::array;

use bevy::prelude::*;
use bevy_resonant_minds::{EmbeddedVoices, prelude::*};
use resonant_senses::training::{Prosody, acted};

use crate::{LINES, say};

pub fn run(voices: &EmbeddedVoices, cast: &[String]) -> Result {
    use Emotion::*;
    let emotions = [Happiness, Sadness, Anger, Fear, Disgust, Surprise];
    let rows = Vec::from_iter(
        emotions
            .iter()
            .flat_map(|&it| acted(it).map(|row| (it, row))),
    );
    // Each measure counts by how much it differs between the rows of normal intensity.
    let spreads: [f32; 5] = array::from_fn(|i| {
        let values = emotions.map(|it| acted(it)[0][i]);
        let mean = values.iter().sum::<f32>() / 6.;
        (values.iter().map(|it| (it - mean).powi(2)).sum::<f32>() / 6.).sqrt()
    });
    let nearest = |moved: [f32; 5]| {
        let distance = |row: &[f32; 5]| -> f32 {
            (0..5)
                .map(|i| ((moved[i] - row[i]) / spreads[i]).powi(2))
                .sum()
        };
        let best = rows
            .iter()
            .min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1)));
        best.map(|it| it.0)
    };

    let mut moves = emotions.map(|_| Vec::new());
    for voice in cast {
        for line in LINES {
            let measure = |emotion| -> Result<_> {
                let prosody = Prosody::of(&say(voices, line, voice, emotion)?, line)?;
                Ok(prosody.ok_or("too little of a line has a pitch")?.0)
            };
            let rest = measure(Neutral)?;
            for (emotion, moves) in emotions.into_iter().zip(&mut moves) {
                let now = measure(emotion)?;
                moves.push(array::from_fn::<_, 5, _>(|i| now[i] - rest[i]));
            }
        }
    }
    println!("| Emotion | Pitch | Range | Loudness | Duration | Above 1 kHz | Named |");
    for (emotion, moves) in emotions.into_iter().zip(moves) {
        let [pitch, range, loudness, pace, brightness] = array::from_fn(|i| {
            let mut values = Vec::from_iter(moves.iter().map(|it| it[i]));
            values.sort_by(f32::total_cmp);
            values[values.len() / 2]
        });
        let named = moves
            .iter()
            .filter(|&&it| nearest(it) == Some(emotion))
            .count();
        println!(
            "| {emotion} | {pitch:+.1} | {range:+.1} | {loudness:+.1} | {:.2} | {brightness:+.1} | {named} of {} |",
            pace.exp(),
            moves.len()
        );
    }
    Ok(())
}
