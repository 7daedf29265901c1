use std::sync::Arc;

use bevy::prelude::*;
use resonant_mind::{ContentLevel, Filter, Offence};

use crate::postbox::Postbox;

/// What generated text may not hold: replies, barks, suggestions and the words for emotions. The game's
/// own lines are not read.
///
/// ```
/// # use bevy_resonant_minds::{ContentFilter, mind::ContentLevel};
/// let resource = ContentFilter::at(ContentLevel::Family).banning(["Mordor"]);
/// ```
#[derive(Clone, Debug, Default, Resource)]
#[non_exhaustive]
pub struct ContentFilter {
    /// What the language model is to block.
    pub level: ContentLevel,
    /// Whole words or phrases that are blocked at any level, in any letter case.
    pub banned: Vec<String>,
}

impl ContentFilter {
    /// One with no banned words.
    pub fn at(level: ContentLevel) -> Self {
        let banned = Vec::new();
        Self { level, banned }
    }

    /// Adds to the banned words.
    #[must_use]
    pub fn banning(mut self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.banned.extend(words.into_iter().map(Into::into));
        self
    }

    pub(crate) fn for_agent(&self, entity: Entity, postbox: Postbox) -> Filter {
        let report = move |text, offence| {
            postbox.post(LineBlocked {
                entity,
                text,
                offence,
            });
        };
        Filter {
            level: self.level,
            banned: self.banned.clone(),
            report: Some(Arc::new(report)),
        }
    }
}

/// The [`ContentFilter`] has stopped something that an agent wrote. It was neither shown nor voiced.
#[derive(Clone, Debug, EntityEvent)]
#[non_exhaustive]
pub struct LineBlocked {
    /// The agent.
    pub entity: Entity,
    /// The words, for the game's own records.
    pub text: String,
    /// Why.
    pub offence: Offence,
}
