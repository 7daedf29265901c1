use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Deal, Deed, Direction, DirectionKind, EmotionWeights, Move, Reading};

/// Identifies a member of a conversation from one run of the game to the next.
#[derive(Clone, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(transparent)]
pub struct MemberId(String);

impl MemberId {
    /// An id from any text that is unique in the game.
    pub fn new(id: impl Into<String>) -> Self {
        Self(id.into())
    }
}

impl fmt::Display for MemberId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// All that one member of a conversation knows of another without being told.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Identity {
    /// Their stable id.
    pub id: MemberId,
    /// What they are called.
    pub name: String,
}

impl Identity {
    /// An identity from its parts.
    pub fn new(id: MemberId, name: impl Into<String>) -> Self {
        let name = name.into();
        Self { id, name }
    }
}

/// One turn's worth of speech.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Line {
    /// The words, as a player reads them.
    pub text: String,
    /// The game's own name for it, which events hand back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Whom it is said to, if anyone in particular.
    pub addressee: Option<MemberId>,
    /// Whether only the addressee hears it.
    pub whispered: bool,
    /// The emotion that the speaker feels, in words. Nobody else learns it.
    pub felt: String,
    /// The emotion that the speaker's voice and face show, in words.
    pub shown: String,
    /// The exact emotion to show, in place of whatever [`Line::shown`] would be read as.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weights: Option<EmotionWeights>,
    /// What the speaker does along with saying it.
    pub deed: Option<Deed>,
    /// What the speaker decided that it is to do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub direction: Option<Direction>,
    /// The deal that it closes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deal: Option<Deal>,
    /// What the game says that it means. See [`Line::meaning`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meant: Option<Reading>,
    /// Whether the speaker takes leave with it, which ends a conversation of two.
    pub farewell: bool,
}

impl Line {
    /// The most characters that a line may have.
    pub const MAX_CHARS: usize = 2000;

    /// Plain words, to nobody in particular.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    /// Sets its [`id`](Self::id).
    #[must_use]
    pub fn with_id(mut self, id: impl Into<String>) -> Self {
        self.id = Some(id.into());
        self
    }

    /// Sets the emotion that is both felt and shown.
    #[must_use]
    pub fn with_emotion(mut self, emotion: impl Into<String>) -> Self {
        self.felt = emotion.into();
        self.shown.clone_from(&self.felt);
        self
    }

    /// Sets the emotion exactly.
    #[must_use]
    pub fn with_weights(mut self, weights: EmotionWeights) -> Self {
        self.weights = Some(weights);
        self.with_emotion(weights.describe())
    }

    /// Gives it its [`Move`], or a [`Reading::offer`], as a button does. That is certain, and costs
    /// no call.
    #[must_use]
    pub fn meaning(mut self, reading: impl Into<Reading>) -> Self {
        self.meant = Some(reading.into());
        self
    }

    /// What its addressee takes it for with no need of a model: what it was given to mean, or the
    /// price that it names.
    pub fn reading(&self) -> Option<Reading> {
        let priced = self.direction.as_ref().and_then(|it| {
            let kind = match it.kind {
                DirectionKind::Agree => Move::Close,
                _ => it.asking_price().map(|_| Move::Offer)?,
            };
            Some(Reading {
                price: it.price,
                ..kind.into()
            })
        });
        self.meant.clone().or(priced)
    }

    /// Ends it at the words that were `heard`. It then does nothing, but a price in them stands.
    pub fn cut_to(&mut self, heard: String) {
        let was_named = |it: f64| crate::text::numbers(&heard).contains(&it);
        (self.direction).take_if(|it| !it.asking_price().is_some_and(was_named));
        (self.deed, self.deal, self.meant, self.farewell) = (None, None, None, false);
        self.text = match crate::text::ends_sentence(&heard) {
            true => heard,
            false => heard + "—",
        };
    }

    /// Sets whom it is said to.
    #[must_use]
    pub fn to(mut self, addressee: MemberId) -> Self {
        self.addressee = Some(addressee);
        self
    }

    /// Has only `addressee` hear it.
    #[must_use]
    pub fn whispered_to(mut self, addressee: MemberId) -> Self {
        self.whispered = true;
        self.to(addressee)
    }

    /// Whether it reaches `listener`.
    pub fn reaches(&self, listener: &MemberId) -> bool {
        !self.whispered || self.addressee.as_ref() == Some(listener)
    }

    /// Has the speaker take leave with it.
    #[must_use]
    pub fn as_farewell(mut self) -> Self {
        self.farewell = true;
        self
    }
}

impl From<&str> for Line {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<String> for Line {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}
