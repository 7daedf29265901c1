//! An entity event for each stage of a turn, in the order that they happen.
//!
//! Observe one on an agent, or on the app to hear of every agent.

use bevy::prelude::*;
use resonant_face::Gesture;
use resonant_mind::{Bdie, EmotionWeights, Line, MemberId, Observation, Proposal, Speech};

use crate::Performance;
pub use crate::{
    actions::{Acted, Intends},
    failure::Failed,
    filter::LineBlocked,
    script::{LineDropped, WayOutTaken},
};

/// A player has begun to speak into their `Microphone`.
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct SpeechBegan {
    /// The player.
    pub entity: Entity,
}

/// A player has finished speaking into their `Microphone`. If words
/// [were heard](Observation::was_heard), they are the player's next line.
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct SpeechHeard {
    /// The player.
    pub entity: Entity,
    /// What the senses made of it.
    pub observation: Observation,
}

/// An agent has heard and seen someone's line.
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct Perceived {
    /// The agent.
    pub entity: Entity,
    /// Who spoke.
    pub speaker: Entity,
    /// What the agent made of it.
    pub observation: Observation,
}

/// An agent has estimated its partner's mind.
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct Inferred {
    /// The agent.
    pub entity: Entity,
    /// The estimate.
    pub estimate: Bdie,
}

/// One of an agent's candidate replies has grown. The text is raw, and is not for players.
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct Drafted {
    /// The agent.
    pub entity: Entity,
    /// Which candidate.
    pub index: usize,
    /// All of its text so far.
    pub text: String,
}

/// An agent has weighed its replies and chosen one. With [`NeedsReview`](crate::NeedsReview), it now
/// waits for the game.
#[derive(Clone, Debug, Deref, EntityEvent)]
#[non_exhaustive]
pub struct Proposed {
    /// The agent.
    pub entity: Entity,
    /// What it means to say, and what else it considered.
    #[deref]
    pub proposal: Proposal,
}

/// An agent or a player is speaking a line, and all its text is known.
///
/// An agent starts on its first sentence as soon as nothing can change that, so the first
/// [`SentenceStarted`] may come a moment before this and before [`Proposed`].
#[derive(Clone, Debug, Deref, EntityEvent)]
#[non_exhaustive]
pub struct LineStarted {
    /// The speaker.
    pub entity: Entity,
    /// The conversation.
    pub conversation: Entity,
    /// The line.
    #[deref]
    pub line: Line,
    /// The emotion that shows.
    pub weights: EmotionWeights,
}

/// An agent has started one sentence of its line.
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct SentenceStarted {
    /// The agent.
    pub entity: Entity,
    /// The conversation.
    pub conversation: Entity,
    /// Its place in the line, from 0.
    pub index: usize,
    /// The sentence, as a player reads it.
    pub text: String,
    /// Its sound and its face.
    pub performance: Performance,
}

/// An agent's face has reacted to a sentence that it is hearing.
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct Reacted {
    /// The listener.
    pub entity: Entity,
    /// The conversation.
    pub conversation: Entity,
    /// What it feels, in words.
    pub emotion: String,
    /// The same, as weights.
    pub weights: EmotionWeights,
    /// What its head does.
    pub gesture: Option<Gesture>,
}

/// A listener is making a small sound in the speaker's pause.
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct Backchanneled {
    /// The listener.
    pub entity: Entity,
    /// The conversation.
    pub conversation: Entity,
    /// The sound, which is already quieter than speech.
    pub speech: Speech,
}

/// A line has been spoken to its end, or was interrupted, and what was heard of it enters history.
#[derive(Clone, Debug, Deref, EntityEvent)]
#[non_exhaustive]
pub struct LineFinished {
    /// The speaker.
    pub entity: Entity,
    /// The conversation.
    pub conversation: Entity,
    /// The line.
    #[deref]
    pub line: Line,
    /// The same words, as they were voiced.
    pub spoken: String,
    /// Whether it was cut short.
    pub interrupted: bool,
}

/// A player's [`Suggestions`](crate::Suggestions) are ready.
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct Suggested {
    /// The player.
    pub entity: Entity,
    /// The conversation.
    pub conversation: Entity,
    /// What they might say.
    pub lines: Vec<Line>,
}

/// A secret's own rule has released it, so the agent may now tell it.
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct SecretReleased {
    /// The agent.
    pub entity: Entity,
    /// The secret's id.
    pub id: String,
    /// The one whose trust earned it. With none, anyone may be told.
    pub to: Option<MemberId>,
}

/// A conversation is over.
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct ConversationEnded {
    /// The conversation.
    pub entity: Entity,
    /// Why.
    pub reason: crate::Ended,
}
