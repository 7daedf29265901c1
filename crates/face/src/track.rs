//! One face's timeline.

mod eased;
mod hearing;
mod life;
mod noise;
mod utterance;

use std::{f32::consts::TAU, sync::Arc};

use resonant_mind::{BigFive, EmotionWeights, Speech};

use self::{eased::Eased, life::Life, utterance::Utterance};
use crate::{Pose, curve::pulse};

/// What a character is busy with. It sets where the eyes go and how the head moves.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Activity {
    /// Alone with its thoughts; the eyes wander.
    #[default]
    Idle,
    /// The eyes stay on the partner.
    Listening,
    /// The eyes go up and aside.
    Thinking,
    /// The eyes are mostly on the partner, and the head is livelier.
    Speaking,
}

/// A movement of the head that means something. Each takes about a second.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Gesture {
    /// Yes.
    Nod,
    /// No.
    Shake,
}

/// Seconds that a gesture takes.
const GESTURE: f32 = 1.1;

/// One face's timeline: a pure function from time, in seconds, to a [`Pose`].
///
/// Tell it what happens, in time order, and sample it at any times, in any order. Nothing that
/// happens changes the poses before it. Cheap to clone.
#[derive(Clone, Debug)]
pub struct PoseTrack {
    life: Life,
    emotion: Eased<8>,
    /// Shares of each activity. The eyes jump to a new one and the head follows.
    eyes: Eased<4>,
    head: Eased<4>,
    utterances: Arc<Vec<Utterance>>,
    gestures: Arc<Vec<(f64, Gesture)>>,
}

impl PoseTrack {
    /// An idle, neutral face. `seed` picks its blinks and glances, and `traits` their manner.
    pub fn new(seed: u64, traits: BigFive) -> Self {
        Self {
            life: Life::new(seed, traits),
            emotion: Eased::new(EmotionWeights::NEUTRAL.to_array(), 0.5),
            eyes: Eased::new(Activity::Idle.shares(), 0.14),
            head: Eased::new(Activity::Idle.shares(), 0.9),
            utterances: Arc::default(),
            gestures: Arc::default(),
        }
    }

    /// Eases into `emotion` from whatever shows at `at`.
    pub fn feel(&mut self, at: f64, emotion: EmotionWeights) {
        self.emotion.set(at, emotion.to_array());
    }

    /// Takes up `activity` from `at`.
    pub fn act(&mut self, at: f64, activity: Activity) {
        self.eyes.set(at, activity.shares());
        self.head.set(at, activity.shares());
    }

    /// Moves the lips with `speech`, whose sound starts at `at`.
    ///
    /// Speech that has no visemes gets them from its sound, which is analysed in this call.
    pub fn speak(&mut self, at: f64, speech: &Speech) {
        if at.is_finite() {
            Arc::make_mut(&mut self.utterances).push(Utterance::new(at, speech));
        }
    }

    /// Cuts short the speech under way at `at`, and drops any that was to follow.
    pub fn hush(&mut self, at: f64) {
        Arc::make_mut(&mut self.utterances).retain_mut(|utterance| utterance.cut(at));
    }

    /// Nods or shakes the head from `at`.
    pub fn gesture(&mut self, at: f64, gesture: Gesture) {
        if at.is_finite() {
            Arc::make_mut(&mut self.gestures).push((at, gesture));
        }
    }

    /// Frees whatever only matters before `time`. Later poses stay as they were.
    pub fn forget_before(&mut self, time: f64) {
        self.emotion.forget_before(time);
        self.eyes.forget_before(time);
        self.head.forget_before(time);
        forget(&mut self.utterances, |utterance| utterance.is_over(time));
        forget(&mut self.gestures, |&(at, _)| {
            at + f64::from(GESTURE) < time
        });
    }

    /// The face at `time`.
    pub fn pose(&self, time: f64) -> Pose {
        let (mut pose, time) = (self.rough_pose(time), finite(time));
        for utterance in self.utterances.iter() {
            utterance.add_stress(&mut pose, time, &self.life);
        }
        pose.loudness = pose.loudness.clamp(-1., 1.);
        for &(at, gesture) in self.gestures.iter() {
            let since = ((time - at) as f32).clamp(0., GESTURE);
            let swing = pulse(since, 0.15, 0.2, GESTURE - 0.35) * self.life.vigour();
            match gesture {
                Gesture::Nod => pose.head[1] -= 0.075 * swing * (1. - (since * 2.2 * TAU).cos()),
                Gesture::Shake => pose.head[0] += 0.13 * swing * (since * 2.2 * TAU).sin(),
            }
        }
        self.life
            .add_to(&mut pose, time, self.eyes.at(time), self.head.at(time));
        pose
    }

    /// The emotion, the mouth and the lids of that pose, which are all that a sprite shows, for less work.
    pub fn rough_pose(&self, time: f64) -> Pose {
        let time = finite(time);
        let mut pose = Pose::feeling(EmotionWeights::new(self.emotion.at(time)));
        pose.easing_to = self.emotion.heading(time).map(EmotionWeights::new);
        for utterance in self.utterances.iter() {
            utterance.add_lips(&mut pose, time);
        }
        // Sentences that follow each other closely overlap for a moment.
        let total = pose.visemes.iter().sum::<f32>().max(1.);
        pose.visemes = pose.visemes.map(|weight| weight / total);
        pose.blink = pose.blink.max(self.life.blink(time));
        pose
    }
}

impl Activity {
    fn shares(self) -> [f32; 4] {
        std::array::from_fn(|i| f32::from(i == self as usize))
    }
}

/// Removes the events that are over, without unsharing a list that has none.
fn forget<T: Clone>(events: &mut Arc<Vec<T>>, is_over: impl Fn(&T) -> bool) {
    if events.iter().any(&is_over) {
        Arc::make_mut(events).retain(|event| !is_over(event));
    }
}

fn finite(time: f64) -> f64 {
    if time.is_nan() {
        0.
    } else {
        time.clamp(-1e10, 1e10)
    }
}
