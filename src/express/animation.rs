use std::sync::Arc;

use bevy::prelude::*;
use resonant_face::{Activity, FrameSource, Gesture, Pose, PoseTrack};
use resonant_mind::{BigFive, EmotionWeights, derive_seed};

use super::{Face, Playback};
use crate::{
    InConversation, Member,
    casting::Casting,
    perceive::Hearing,
    performance::Footage,
    turn::{CurrentTurn, Turn},
};

/// An emotion shows for this many seconds after anything last happened to the face.
const LINGER: f64 = 2.5;
/// How much of it stays after that.
const MOOD: f32 = 0.4;
/// How many seconds a hidden feeling shows for.
const TELL: f64 = 0.45;

/// How an agent's face moves. Read it to drive a face of your own.
#[derive(Component, Debug, Reflect)]
#[reflect(Component, Default)]
pub struct Animation {
    #[reflect(ignore)]
    pub(super) track: PoseTrack,
    /// The time on the track. It follows the sound card while the agent speaks.
    pub(super) clock: f64,
    /// Where the sound card says that the clock should be.
    #[reflect(ignore)]
    pub(super) audio_clock: Option<f64>,
    /// Video of the sentence that it is speaking, and when that began.
    #[reflect(ignore)]
    pub(super) footage: Option<(Footage, f64)>,
    #[reflect(ignore)]
    activity: Activity,
    #[reflect(ignore)]
    character: (u64, BigFive),
    /// An emotion that has yet to fade, and when it will.
    #[reflect(ignore)]
    fading: Option<(EmotionWeights, f64)>,
}

impl Animation {
    /// The face's emotion, mouth, eyes and head, now.
    pub fn pose(&self) -> Pose {
        self.track.pose(self.clock)
    }

    /// Whether the agent is idle, listening, thinking or speaking.
    pub fn activity(&self) -> Activity {
        self.activity
    }

    /// Shows an emotion, until the next line brings another.
    pub fn feel(&mut self, emotion: EmotionWeights) {
        self.track.feel(self.clock, emotion);
        self.fading = Some((emotion, self.clock + LINGER));
    }

    /// Nods or shakes the head, which takes about a second.
    pub fn gesture(&mut self, gesture: Gesture) {
        self.track.forget_before(self.clock);
        self.track.gesture(self.clock, gesture);
    }

    /// Shows `shown`, after a flicker of `felt`: stronger in the nervous, weaker in the disciplined.
    pub(super) fn mask(&mut self, felt: EmotionWeights, shown: EmotionWeights) {
        self.feel(shown);
        if felt != shown {
            let traits = self.character.1;
            let slip = 0.5 + 0.5 * traits.neuroticism - 0.35 * traits.conscientiousness;
            self.track.feel(self.clock, shown.mix(felt, slip));
            self.track.feel(self.clock + TELL, shown);
        }
    }

    pub(super) fn traits(&self) -> BigFive {
        self.character.1
    }

    pub(crate) fn clock(&self) -> f64 {
        self.clock
    }

    /// What draws the face at `moment`, and that moment in its own time.
    pub(crate) fn source(&self, face: &Face, moment: f64) -> (Arc<dyn FrameSource>, f64) {
        match &self.footage {
            Some((footage, start)) => (footage.clone(), moment - start),
            None => (face.0.clone(), moment),
        }
    }

    fn take_character(&mut self, seed: u64, traits: BigFive) {
        if self.character != (seed, traits) && self.activity != Activity::Speaking {
            self.character = (seed, traits);
            self.track = PoseTrack::new(seed, traits);
            self.track.act(self.clock, self.activity);
        }
    }

    pub(super) fn act(&mut self, activity: Activity) {
        if self.activity != activity {
            if self.activity == Activity::Speaking {
                self.track.hush(self.clock);
                self.footage = None;
            }
            self.track.forget_before(self.clock);
            self.track.act(self.clock, activity);
            self.activity = activity;
        }
    }
}

impl Default for Animation {
    fn default() -> Self {
        Self {
            track: PoseTrack::new(0, BigFive::default()),
            clock: 0.,
            audio_clock: None,
            footage: None,
            activity: Activity::Idle,
            character: default(),
            fading: None,
        }
    }
}

pub(super) fn take_character(faces: Query<(&mut Animation, &Member, &Casting), Changed<Casting>>) {
    for (mut face, member, casting) in faces {
        face.take_character(derive_seed(0, &member.id), casting.traits);
    }
}

pub(super) fn tick(time: Res<Time>, faces: Query<&mut Animation>) {
    for face in faces {
        let face = face.into_inner();
        let free_running = face.clock + time.delta_secs_f64();
        face.clock = face
            .audio_clock
            .take()
            .unwrap_or(free_running)
            .max(face.clock);
        match &mut face.fading {
            Some((_, at)) if matches!(face.activity, Activity::Speaking | Activity::Listening) => {
                *at = face.clock + LINGER
            }
            Some((emotion, at)) if *at <= face.clock => {
                face.track
                    .feel(face.clock, EmotionWeights::NEUTRAL.mix(*emotion, MOOD));
                face.fading = None;
            }
            _ => {}
        }
    }
}

/// Activity is derived afresh each frame, so a turn that is dropped leaves nobody mid-word.
pub(super) fn follow_turns(
    mut left: RemovedComponents<InConversation>,
    mut have_barked: RemovedComponents<CurrentTurn>,
    mut loners: Query<&mut Animation, Without<InConversation>>,
    faces: Query<(Entity, &mut Animation, &InConversation, Has<Hearing>)>,
    conversations: Query<&CurrentTurn>,
    turns: Query<(&Turn, Option<&Playback>)>,
) {
    for entity in left.read().chain(have_barked.read()) {
        if let Ok(mut face) = loners.get_mut(entity) {
            face.act(Activity::Idle);
        }
    }
    for (entity, mut face, conversation, hearing) in faces {
        let turn = conversations.get(conversation.0).ok();
        let turn = turn.and_then(|turn| turns.get(**turn).ok());
        let turn = turn.map(|(turn, playback)| {
            (
                turn.speaker == entity,
                playback.is_some_and(Playback::has_started),
            )
        });
        face.act(match turn {
            Some((true, true)) => Activity::Speaking,
            Some((false, true)) => Activity::Listening,
            Some((true, false)) => Activity::Thinking,
            _ if hearing => Activity::Thinking,
            _ => Activity::Idle,
        });
    }
}
