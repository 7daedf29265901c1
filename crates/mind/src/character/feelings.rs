use serde::{Deserialize, Serialize};

use crate::{Emotion, EmotionWeights};

/// How far one exchange can move a relationship.
const STEP: f32 = 0.06;

/// How an agent stands toward one other. Each part runs from 0 to 1, and a stranger gets 0.5.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Relationship {
    /// Whether it believes them and would confide in them.
    pub trust: f32,
    /// Whether it likes them.
    pub warmth: f32,
}

impl Relationship {
    /// A relationship from its parts.
    pub const fn new(trust: f32, warmth: f32) -> Self {
        Self { trust, warmth }
    }

    /// Moves a little by what the agent felt on answering them. Calm talk builds trust slowly.
    pub fn absorb(&mut self, felt: EmotionWeights) {
        for (emotion, weight) in felt.iter() {
            let (trust, warmth) = match emotion {
                Emotion::Happiness => (0.7, 1.),
                Emotion::Neutral => (0.2, 0.),
                Emotion::Fear => (-0.7, 0.),
                Emotion::Anger => (-1., -1.),
                Emotion::Contempt | Emotion::Disgust => (-0.5, -1.),
                Emotion::Sadness | Emotion::Surprise => (0., 0.),
            };
            self.shift(trust * weight, warmth * weight);
        }
    }

    /// Moves each part by that many steps.
    pub fn shift(&mut self, trust: f32, warmth: f32) {
        self.trust = (self.trust + trust * STEP).clamp(0., 1.);
        self.warmth = (self.warmth + warmth * STEP).clamp(0., 1.);
    }
}

impl Default for Relationship {
    fn default() -> Self {
        Self::new(0.5, 0.5)
    }
}
