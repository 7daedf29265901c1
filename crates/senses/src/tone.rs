//! Emotion from how a voice has moved from its own rest.

mod prosody;

use std::array;

use resonant_mind::{Baseline, Emotion, EmotionWeights, acted_voice};

pub use self::prosody::Prosody;
use self::prosody::{LOUDNESS, MEASURES, PACE};
use crate::fusion::Cue;

/// These measures name about this share of actors' clips.
const RELIABILITY: f32 = 0.4;
/// How much each measure varies from one calm line to the next.
const SPREAD: [f32; MEASURES] = [1.2, 2., 2., 0.12, 2.2];
/// People differ in how far they move, by this share of the move.
const SPREAD_OF_MOVE: f32 = 0.3;
/// How far an emotion may go, from an actor's normal delivery (0) to a strong one (1).
const LEVELS: [f32; 4] = [0., 0.25, 0.6, 1.];
/// The share of a change in loudness that reaches us: a mix or a microphone may level it.
const LOUDNESS_KEPT: [f32; 2] = [0.35, 1.];
/// Any line counts this much towards the resting voice.
const HABIT: f32 = 0.25;

/// How far actors' voices move, at normal and at strong intensity, in the units of [`Prosody`].
pub fn acted(emotion: Emotion) -> [[f32; MEASURES]; 2] {
    acted_voice(emotion).map(|mut row| {
        row[PACE] = row[PACE].ln_1p();
        row
    })
}

impl Prosody {
    /// `None` until something is known of the voice at `rest`.
    pub(crate) fn read(&self, rest: &Baseline) -> Option<Cue> {
        let (rest, evidence) = rest.get::<MEASURES>()?;
        let moved = array::from_fn(|i| self.0[i] - rest[i]);
        // The rest is itself a mean of few lines.
        let doubt = 1. + 1. / evidence.max(HABIT);
        Some(Cue {
            weights: Emotion::ALL.map(|it| likelihood(moved, it, doubt)).into(),
            reliability: RELIABILITY / doubt.sqrt(),
        })
    }

    /// Adds to the voice at `rest`, allowing for the `emotion` that the other senses found.
    pub(crate) fn teach(&self, rest: &mut Baseline, emotion: Option<EmotionWeights>) {
        let calm = emotion.map_or(0., |it| it[Emotion::Neutral].powi(2));
        let weights = emotion.unwrap_or_default();
        let mut moved: [f32; MEASURES] =
            array::from_fn(|i| weights.iter().map(|(it, w)| acted(it)[0][i] * w).sum());
        moved[LOUDNESS] *= LOUDNESS_KEPT[0].midpoint(LOUDNESS_KEPT[1]);
        let at_rest: [f32; MEASURES] = array::from_fn(|i| self.0[i] - moved[i]);
        rest.learn(&at_rest, HABIT + (1. - HABIT) * calm);
    }
}

/// Student's t for each measure, whose long tails keep one wild measure from deciding.
fn likelihood(moved: [f32; MEASURES], emotion: Emotion, doubt: f32) -> f32 {
    const FREEDOM: f32 = 5.;
    // No actor was measured for it, so it would only take answers from the emotions that were.
    if emotion == Emotion::Contempt {
        return 0.;
    }
    let [normal, strong] = acted(emotion);
    let density = |level: f32, kept: f32| -> f32 {
        let each = (0..MEASURES).map(|i| {
            let expected = normal[i] + (strong[i] - normal[i]) * level;
            let expected = expected * if i == LOUDNESS { kept } else { 1. };
            let variance = SPREAD[i].powi(2) * doubt + (expected * SPREAD_OF_MOVE).powi(2);
            let miss = (moved[i] - expected).powi(2) / variance;
            (1. + miss / FREEDOM).powf(-(FREEDOM + 1.) / 2.) / variance.sqrt()
        });
        each.product()
    };
    // Shouting is rarer than talking.
    let ways = LEVELS.map(|level| LOUDNESS_KEPT.map(|kept| density(level, kept) / (1. + level)));
    ways.as_flattened().iter().sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_of_the_actors_is_named_from_any_rest() {
        let mut random = fastrand::Rng::with_seed(1);
        for emotion in Emotion::ALL.into_iter().skip(1) {
            let rest: [f32; MEASURES] = array::from_fn(|_| random.f32() * 80. - 40.);
            for row in acted(emotion) {
                let voice = Prosody(array::from_fn(|i| rest[i] + row[i]));
                let cue = voice.read(&Baseline::exactly(&rest)).unwrap();
                assert_eq!(cue.weights.strongest(), emotion, "{row:?}: {cue:?}");
                assert!(voice.read(&Baseline::default()).is_none());
            }
        }
    }

    #[test]
    fn the_rest_is_learnt_from_lines_that_were_never_calm() {
        let mut rest = Baseline::default();
        for emotion in [Emotion::Fear, Emotion::Anger, Emotion::Surprise] {
            Prosody(acted(emotion)[0]).teach(&mut rest, Some(emotion.into()));
        }
        let ([pitch, ..], _) = rest.get::<MEASURES>().unwrap();
        assert!(pitch.abs() < 0.01, "{pitch}");
    }
}
