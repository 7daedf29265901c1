//! One emotion from the face, the voice and the words.

use std::array;

use resonant_mind::{Emotion, EmotionWeights};

/// The adapter guesses at words that name no feeling, but seldom with more weight than the first
/// of these. From the second, it counts in full.
const FELT_WORDS: [f32; 2] = [0.5, 0.8];
const WORDS_RELIABILITY: f32 = 0.55;

/// What one sense says.
#[derive(Clone, Copy, Debug)]
pub struct Cue {
    /// The emotion.
    pub weights: EmotionWeights,
    /// About how often such a cue is right on its own.
    pub reliability: f32,
}

impl Cue {
    /// Plain words can be said in any mood, so they are no cue, not even of calm.
    pub(crate) fn of_words(weights: EmotionWeights) -> Option<Self> {
        let [guessed, sure] = FELT_WORDS;
        let felt = weights.leading();
        let share = ((weights[felt] - guessed) / (sure - guessed)).min(1.);
        (felt != Emotion::Neutral && share > 0.).then(|| Self {
            weights,
            reliability: WORDS_RELIABILITY * share.sqrt(),
        })
    }
}

/// The emotion, and the confidence in it. `None` without any cue.
///
/// A cue counts by the square of its reliability, so a weak one settles only what a strong one
/// leaves open. Confidence grows with each cue that agrees, and falls when no emotion stands out.
pub(crate) fn fuse(cues: &[Option<Cue>]) -> Option<(EmotionWeights, f32)> {
    let cues = || cues.iter().flatten();
    cues().next()?;
    let pooled = |i| cues().map(move |it| it.weights.to_array()[i] * it.reliability.powi(2));
    let weights = EmotionWeights::new(array::from_fn(|i| pooled(i).sum()));
    let doubts = cues().map(|cue| 1. - cue.reliability * overlap(cue.weights, weights));
    Some((weights, (1. - doubts.product::<f32>()) * clarity(weights)))
}

/// The weight that two blends share, from 0 to 1.
pub(crate) fn overlap(a: EmotionWeights, b: EmotionWeights) -> f32 {
    a.iter().map(|(emotion, it)| it.min(b[emotion])).sum()
}

/// How far the leading emotion stands out from the others. A mild one can be quite clear.
fn clarity(weights: EmotionWeights) -> f32 {
    match weights.leading() {
        Emotion::Neutral => weights[Emotion::Neutral],
        felt => (weights[felt] / (1. - weights[Emotion::Neutral])).min(1.),
    }
}

#[cfg(test)]
mod tests {
    use Emotion::*;

    use super::*;

    fn cue(weights: impl Into<EmotionWeights>, reliability: f32) -> Option<Cue> {
        let weights = weights.into();
        Some(Cue {
            weights,
            reliability,
        })
    }

    #[test]
    fn a_weak_cue_settles_a_doubt_but_overrules_nothing() {
        let named = |cues: &[_]| fuse(cues).unwrap().0.leading();
        let doubt = EmotionWeights::from(Fear).mix(Surprise.into(), 0.47);
        assert_eq!(named(&[cue(doubt, 0.9), cue(Surprise, 0.4)]), Surprise);
        assert_eq!(named(&[cue(Fear, 0.9), cue(Surprise, 0.4)]), Fear);
        assert_eq!(named(&[cue(Neutral, 0.9), cue(Surprise, 0.4)]), Neutral);
        assert!(fuse(&[None, None]).is_none());
    }

    #[test]
    fn agreement_raises_confidence_and_conflict_lowers_it() {
        let [agreed, alone, torn] = [cue(Anger, 0.5), None, cue(Happiness, 0.5)]
            .map(|other| fuse(&[cue(Anger, 0.8), other]).unwrap().1);
        assert!(agreed > alone && alone > torn, "{agreed} {alone} {torn}");
    }

    #[test]
    fn confidence_stays_in_range() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let cues: [_; 3] = array::from_fn(|_| {
                let weights: [f32; 8] = array::from_fn(|_| random.f32().powi(8));
                cue(weights, random.f32())
            });
            assert!((0.0..=1.).contains(&fuse(&cues).unwrap().1), "{cues:?}");
        }
    }
}
