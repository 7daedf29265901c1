use std::fmt::Debug;

use serde::{Deserialize, Serialize};

use crate::{Audio, Error, Frame, Language, Observation};

/// Reads words and feeling from sound and pictures.
///
/// Its methods block, may be called from several threads at once, and never panic.
pub trait Senses: Debug + Send + Sync {
    /// Observes a stranger. Silence, noise, or frames with no face, leave those parts of the
    /// observation empty; none is an error.
    fn perceive(&self, media: &Media) -> Result<Observation, Error>;

    /// Observes someone against what is `known` of them, and adds to that. By default, nothing is
    /// learnt.
    fn perceive_known(
        &self,
        media: &Media,
        known: &mut Acquaintance,
    ) -> Result<Observation, Error> {
        let _ = known;
        self.perceive(media)
    }
}

/// The sound and pictures of one person, for [`Senses`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Media {
    /// Their voice, at any sample rate.
    pub audio: Option<Audio>,
    /// Frames sampled evenly over the same time, of any size.
    pub frames: Vec<Frame>,
    /// The same person at rest, which makes their expression far easier to read.
    pub at_rest: Option<Frame>,
    /// Their words, where those are read and not heard. The sound is then not transcribed.
    pub words: Option<String>,
    /// What they are taken to speak.
    pub language: Language,
}

/// What an observer has learnt of how one person looks and sounds at rest.
///
/// It holds measures, and no picture or sound.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Acquaintance {
    /// Their resting face.
    pub face: Baseline,
    /// Their resting voice.
    pub voice: Baseline,
}

/// A running mean of measures, whose meaning is the [`Senses`]' own.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Baseline {
    mean: Vec<f32>,
    evidence: f32,
}

impl Baseline {
    /// The evidence of this many lines at rest is all that is kept, so older lines fade.
    pub const FULL: f32 = 8.;

    /// A baseline that is known for certain.
    pub fn exactly(measures: &[f32]) -> Self {
        let mut baseline = Self::default();
        baseline.learn(measures, Self::FULL);
        baseline
    }

    /// The mean, if `N` measures have been learnt, and its evidence, up to [`Self::FULL`].
    pub fn get<const N: usize>(&self) -> Option<([f32; N], f32)> {
        let mean = self.mean.as_slice().try_into().ok()?;
        (self.is_sound()).then_some((mean, self.evidence))
    }

    /// Takes in `measures`. One line at rest is an `evidence` of 1.
    pub fn learn(&mut self, measures: &[f32], evidence: f32) {
        if !(evidence > 0. && measures.iter().all(|it| it.is_finite())) {
            return;
        }
        if self.mean.len() != measures.len() || !self.is_sound() {
            (self.mean, self.evidence) = (measures.into(), 0.);
        }
        self.evidence = (self.evidence + evidence).min(Self::FULL);
        let share = (evidence / self.evidence).min(1.);
        for (mean, measure) in self.mean.iter_mut().zip(measures) {
            *mean += (measure - *mean) * share;
        }
    }

    /// A saved one may have been edited.
    fn is_sound(&self) -> bool {
        self.evidence > 0.
            && self.evidence <= Self::FULL
            && self.mean.iter().all(|it| it.is_finite())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_baseline_weighs_its_evidence_and_follows_a_lasting_change() {
        let mut baseline = Baseline::default();
        assert_eq!(baseline.get::<0>(), None);
        baseline.learn(&[0.], 1.);
        baseline.learn(&[4.], 3.);
        baseline.learn(&[f32::NAN], 1.);
        baseline.learn(&[9.], f32::NAN);
        assert_eq!(baseline.get(), Some(([3.], 4.)));
        assert_eq!(baseline.get::<2>(), None);

        (0..40).for_each(|_| baseline.learn(&[10.], 1.));
        assert!(baseline.get().is_some_and(|([mean], _)| mean > 9.9));
    }
}
