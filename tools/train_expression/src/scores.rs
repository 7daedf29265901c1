//! How well people are read by a reader that never saw them.

use std::{collections::BTreeMap, fmt};

use resonant_mind::Emotion;
use resonant_senses::training::{Measures, Reader};

use crate::faces::{Person, STRENGTHS, Sample};

/// By kind of sample: with the face at rest given, and without.
#[derive(Default)]
pub struct Scores(BTreeMap<String, [Tally; 2]>);

#[derive(Default)]
struct Tally {
    samples: usize,
    named: usize,
    /// The sums of what was meant and what was read, of all emotions but neutral.
    strengths: [f32; 2],
}

impl Scores {
    pub fn add(&mut self, reader: &Reader, person: &Person) {
        for cell in &person.cells {
            self.add_sample("Sheet cells".into(), reader, cell, &person.portrait);
        }
        for (kind, samples) in [("Silent", &person.stills), ("Talking", &person.clips)] {
            for (sample, strength) in samples.iter().zip(STRENGTHS.iter().cycle()) {
                let neutral = sample.emotion.leading() == Emotion::Neutral;
                let row = format!("{kind}, {}", if neutral { "neutral" } else { strength });
                self.add_sample(row, reader, sample, &person.rendered);
            }
        }
    }

    fn add_sample(&mut self, row: String, reader: &Reader, sample: &Sample, rest: &Measures) {
        let face = Measures::over_time(&sample.frames).expect("there are frames");
        let tallies = self.0.entry(row).or_default();
        for (tally, rest) in tallies.iter_mut().zip([Some(rest), None]) {
            let read = reader.read(&face, rest);
            tally.samples += 1;
            tally.named += usize::from(read.leading() == sample.emotion.leading());
            tally.strengths[0] += 1. - sample.emotion[Emotion::Neutral];
            tally.strengths[1] += 1. - read[Emotion::Neutral];
        }
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "| Faces | Samples | Named | Named without `at_rest` | Strength meant | Strength read |"
        )?;
        writeln!(f, "| --- | --- | --- | --- | --- | --- |")?;
        for (row, [with, without]) in &self.0 {
            let (samples, named, unaided) = (with.samples, with.named, without.named);
            let [meant, read] = with.strengths.map(|sum| sum / samples as f32);
            writeln!(
                f,
                "| {row} | {samples} | {named} | {unaided} | {meant:.2} | {read:.2} |"
            )?;
        }
        Ok(())
    }
}
