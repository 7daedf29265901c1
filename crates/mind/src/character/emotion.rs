use std::{fmt, ops::Index};

use serde::{Deserialize, Serialize};

/// One of the eight basic emotions.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Emotion {
    Contempt,
    Sadness,
    Happiness,
    Surprise,
    Anger,
    Disgust,
    Fear,
    Neutral,
}

impl Emotion {
    /// Every emotion, in the order of [`EmotionWeights`].
    pub const ALL: [Self; 8] = [
        Self::Contempt,
        Self::Sadness,
        Self::Happiness,
        Self::Surprise,
        Self::Anger,
        Self::Disgust,
        Self::Fear,
        Self::Neutral,
    ];

    /// The noun, in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Contempt => "contempt",
            Self::Sadness => "sadness",
            Self::Happiness => "happiness",
            Self::Surprise => "surprise",
            Self::Anger => "anger",
            Self::Disgust => "disgust",
            Self::Fear => "fear",
            Self::Neutral => "neutral",
        }
    }
}

impl fmt::Display for Emotion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A blend of emotions: eight non-negative weights that sum to 1, in the order of [`Emotion::ALL`].
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(from = "[f32; 8]")]
pub struct EmotionWeights([f32; 8]);

impl EmotionWeights {
    /// A face and voice at rest.
    pub const NEUTRAL: Self = Self([0., 0., 0., 0., 0., 0., 0., 1.]);

    /// Scales the weights to sum to 1. Negative and non-finite ones count as 0; all zeros is neutral.
    pub fn new(weights: [f32; 8]) -> Self {
        let weights = weights.map(|w| f64::from(if w.is_finite() { w.max(0.) } else { 0. }));
        let sum: f64 = weights.iter().sum();
        if sum > 0. {
            Self(weights.map(|w| (w / sum) as f32))
        } else {
            Self::NEUTRAL
        }
    }

    /// The weights, in the order of [`Emotion::ALL`].
    pub const fn to_array(self) -> [f32; 8] {
        self.0
    }

    /// Each emotion with its weight.
    pub fn iter(self) -> impl Iterator<Item = (Emotion, f32)> {
        Emotion::ALL.into_iter().zip(self.0)
    }

    /// The emotion with the most weight.
    pub fn strongest(self) -> Emotion {
        self.iter()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(Emotion::Neutral, |(emotion, _)| emotion)
    }

    /// Moves from this blend towards `other`; `amount` runs from 0 to 1.
    #[must_use]
    pub fn mix(self, other: Self, amount: f32) -> Self {
        Self::new(std::array::from_fn(|i| {
            self.0[i] + (other.0[i] - self.0[i]) * amount
        }))
    }

    /// Names the blend in a few words, such as "slight fear" or "sadness mixed with happiness".
    pub fn describe(self) -> String {
        const PLAIN: f32 = 0.45;
        match self.noticeable()[..] {
            [] => Emotion::Neutral.to_string(),
            [(only, weight)] if weight < PLAIN => format!("slight {only}"),
            [(only, _)] => only.to_string(),
            [(first, _), (second, _), ..] => format!("{first} mixed with {second}"),
        }
    }

    /// The emotion that a description names first.
    pub fn leading(self) -> Emotion {
        (self.noticeable().first()).map_or(Emotion::Neutral, |&(emotion, _)| emotion)
    }

    /// The strongest is first.
    fn noticeable(self) -> Vec<(Emotion, f32)> {
        const LEAST: f32 = 0.2;
        let mut felt = Vec::from_iter(self.iter());
        felt.retain(|&(emotion, weight)| emotion != Emotion::Neutral && weight >= LEAST);
        felt.sort_by(|a, b| b.1.total_cmp(&a.1));
        felt
    }
}

impl Default for EmotionWeights {
    fn default() -> Self {
        Self::NEUTRAL
    }
}

impl From<[f32; 8]> for EmotionWeights {
    fn from(weights: [f32; 8]) -> Self {
        Self::new(weights)
    }
}

impl From<Emotion> for EmotionWeights {
    fn from(only: Emotion) -> Self {
        Self(Emotion::ALL.map(|emotion| f32::from(emotion == only)))
    }
}

impl Index<Emotion> for EmotionWeights {
    type Output = f32;

    fn index(&self, emotion: Emotion) -> &f32 {
        &self.0[emotion as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_numbers_become_a_distribution() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let raw = std::array::from_fn(|_| f32::from_bits(random.u32(..)));
            let weights = EmotionWeights::new(raw).to_array();
            assert!(weights.iter().all(|&w| w >= 0.), "{raw:?}");
            assert!((weights.iter().sum::<f32>() - 1.).abs() < 1e-5, "{raw:?}");
        }
    }

    #[test]
    fn blends_are_described_strongest_first() {
        let describe = |weights| EmotionWeights::new(weights).describe();
        assert_eq!(describe([0.; 8]), "neutral");
        assert_eq!(describe([0., 0., 0., 0., 0., 0., 3., 7.]), "slight fear");
        assert_eq!(
            describe([0., 3., 5., 0., 0., 0., 0., 2.]),
            "happiness mixed with sadness"
        );
    }
}
