//! A face over time, against what is known of it at rest.

use resonant_mind::{Baseline, Emotion, EmotionWeights};

use super::{Measures, Reader, description};
use crate::fusion::{self, Cue};

/// About how often each network names the emotion of someone it never saw.
const RELIABILITY: [f32; 2] = [0.7, 0.92];
/// Any face counts this much towards the resting one, so a frown that never lifts is learnt.
const HABIT: f32 = 0.1;
/// With this much evidence, the resting face is half trusted.
const HALF_KNOWN: f32 = 1.;
/// Fewer frames than this do not even out the mouth shapes of speech.
const SHORTEST_PART: usize = 3;
/// The face changed if what came before and after share less than this.
const CHANGED: f32 = 0.4;

/// What a face showed.
#[derive(Clone, Debug)]
pub struct Seen {
    /// Its emotion.
    pub cue: Cue,
    /// What it did, in plain words.
    pub expression: String,
}

/// A reader, and how well it knows one person.
struct Watcher<'a> {
    reader: &'a Reader,
    rest: Measures,
    /// From 0 for a stranger to 1.
    familiarity: f32,
}

/// A run of frames, as one face.
struct Part {
    face: Measures,
    weights: EmotionWeights,
    frames: usize,
}

impl Reader {
    /// Reads the `faces` of one person in order against their `rest`, and then adds to that.
    pub fn watch(&self, faces: &[Measures], rest: &mut Baseline) -> Option<Seen> {
        let (known, evidence) = rest.get().unwrap_or((self.average.0, 0.));
        let trust = |evidence: f32| evidence / (evidence + HALF_KNOWN);
        let watcher = Watcher {
            reader: self,
            rest: Measures(known),
            familiarity: trust(evidence) / trust(Baseline::FULL),
        };
        let whole = watcher.read(faces)?;
        let (weights, expression) = match watcher.change(faces) {
            Some([before, after]) => {
                let [first, second] = [&before, &after].map(|part| watcher.describe(part));
                let later = after.salience() / (before.salience() + after.salience());
                let expression = match first == second {
                    true => first,
                    false => format!("{first}, then {second}"),
                };
                (before.weights.mix(after.weights, later), expression)
            }
            None => (whole.weights, watcher.describe(&whole)),
        };
        rest.learn(&whole.face.0, HABIT + weights[Emotion::Neutral].powi(4));
        let [stranger, familiar] = RELIABILITY;
        let cue = Cue {
            weights,
            reliability: stranger + (familiar - stranger) * watcher.familiarity,
        };
        Some(Seen { cue, expression })
    }
}

impl Watcher<'_> {
    fn read(&self, faces: &[Measures]) -> Option<Part> {
        let face = Measures::over_time(faces)?;
        let [stranger, familiar] = [None, Some(&self.rest)].map(|it| self.reader.read(&face, it));
        Some(Part {
            weights: stranger.mix(familiar, self.familiarity),
            frames: faces.len(),
            face,
        })
    }

    /// What came before and after the clearest change of emotion, if there was one.
    fn change(&self, faces: &[Measures]) -> Option<[Part; 2]> {
        let overlap = |[a, b]: &[Part; 2]| fusion::overlap(a.weights, b.weights);
        (SHORTEST_PART..=faces.len().saturating_sub(SHORTEST_PART))
            .filter_map(|at| Some([self.read(&faces[..at])?, self.read(&faces[at..])?]))
            .filter(|parts| overlap(parts) < CHANGED)
            .min_by(|a, b| overlap(a).total_cmp(&overlap(b)))
    }

    fn describe(&self, part: &Part) -> String {
        let is_stranger = self.familiarity < 0.5;
        let rest = match is_stranger {
            true => &self.reader.average,
            false => &self.rest,
        };
        let is_emotional = part.weights.leading() != Emotion::Neutral;
        description::describe(&part.face.change_from(rest), is_stranger, is_emotional)
    }
}

impl Part {
    /// A passing look says more than the rest around it.
    fn salience(&self) -> f32 {
        self.frames as f32 * (1.2 - self.weights[Emotion::Neutral])
    }
}
