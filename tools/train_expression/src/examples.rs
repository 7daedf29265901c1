//! Draws varied training examples from the few people measured.

use std::array;

use fastrand::Rng;
use resonant_mind::{Emotion, EmotionWeights};
use resonant_senses::training::Measures;

use crate::faces::Person;

/// A change in a face, and the emotion behind it.
pub struct Example {
    pub change: Measures,
    pub emotion: EmotionWeights,
}

/// A change from `average` if given, and otherwise from the person's own face at rest.
pub fn draw(people: &[&Person], average: Option<&Measures>, random: &mut Rng) -> Example {
    let person = *pick(people, random);
    let (samples, rest, photographed) = match random.u8(..100) {
        ..30 => (&person.cells, neutral_cell(person), true),
        30..45 => (&person.stills, &person.rendered, false),
        _ => (&person.clips, &person.rendered, false),
    };
    let sample = pick(samples, random);
    let frames: Vec<_> = (0..random.usize(2..12))
        .map(|_| pick(&sample.frames, random).clone())
        .collect();
    let mut face = Measures::over_time(&frames).expect("there are frames");
    let mut emotion = sample.emotion;
    // The sheets are all exaggerated, so milder faces are made from them.
    if photographed && random.f32() < 0.4 {
        let strength = 0.3 + 0.7 * random.f32();
        face = moved(rest, &face.change_from(rest), strength);
        emotion = EmotionWeights::NEUTRAL.mix(emotion, (strength * 1.25).min(1.));
    }

    let change = match average {
        // The difference between two people's looks turns this one into somebody new.
        Some(average) => {
            let other = neutral_cell(people[random.usize(..people.len())]);
            let looks = pick(people, random).portrait.change_from(other);
            moved(&face.change_from(average), &looks, gaussian(random) * 0.5)
        }
        // A face at rest may come from another picture, in another light.
        None if random.f32() < if photographed { 0.5 } else { 0.2 } => {
            face.change_from(&person.portrait)
        }
        None => face.change_from(rest),
    };
    let mirror = random.bool();
    let change = if mirror { change.mirrored() } else { change };
    Example { change, emotion }
}

/// The mean of everybody's photographs at rest, made symmetrical.
pub fn average_face(people: &[&Person]) -> Measures {
    let photographs = people.iter().flat_map(|p| [&p.portrait, neutral_cell(p)]);
    let faces: Vec<_> = photographs
        .flat_map(|f| [f.clone(), f.mirrored()])
        .collect();
    Measures::mean(faces.iter()).expect("there are people")
}

/// Close to a standard normal number.
pub fn gaussian(random: &mut Rng) -> f32 {
    (random.f32() + random.f32() + random.f32() - 1.5) * 2.
}

pub fn pick<'a, T>(items: &'a [T], random: &mut Rng) -> &'a T {
    &items[random.usize(..items.len())]
}

fn neutral_cell(person: &Person) -> &Measures {
    &person.cells[Emotion::Neutral as usize].frames[0]
}

fn moved(face: &Measures, change: &Measures, amount: f32) -> Measures {
    Measures(array::from_fn(|i| face.0[i] + change.0[i] * amount))
}
