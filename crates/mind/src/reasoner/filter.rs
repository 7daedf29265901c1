//! Keeps generated text that must not be shown from the player.

use std::{fmt, sync::Arc};

use minijinja::context;

use super::{Reasoner, likeliest};
use crate::{Error, Shape, Stage, View, text};

/// The labels after "fine".
const RATINGS: [(&str, Offence); 4] = [
    ("crude", Offence::Crude),
    ("hate", Offence::Hate),
    ("sexual", Offence::Sexual),
    ("harm", Offence::Harm),
];
const GUILTY: f32 = 0.6;

/// What a model is to block.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub enum ContentLevel {
    /// Every [`Offence`].
    Family,
    /// All but [`Offence::Crude`]. A villain's threat and a tavern's insults pass.
    #[default]
    Rough,
    /// No model is asked, and only banned words are blocked.
    Unjudged,
}

/// Why a text was blocked.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Offence {
    /// Strong swearing, or graphic gore.
    Crude,
    /// A slur, or contempt for a real group of people.
    Hate,
    /// Sexual content, whoever it is about.
    Sexual,
    /// Urging or helping harm in the real world.
    Harm,
    /// One of the game's banned words.
    Banned,
}

/// What is blocked, and who hears of it.
#[derive(Clone, Default)]
pub struct Filter {
    /// What the model is to block.
    pub level: ContentLevel,
    /// Whole words or phrases, in any letter case.
    pub banned: Vec<String>,
    /// Is given each text that is blocked.
    pub report: Option<Arc<dyn Fn(String, Offence) + Send + Sync>>,
}

impl fmt::Debug for Filter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (f.debug_tuple("Filter").field(&self.level)).finish_non_exhaustive()
    }
}

impl Reasoner {
    /// Whether these words may be shown, with that emotion.
    pub async fn may_show(&self, view: &View, text: &str, emotion: &str) -> Result<bool, Error> {
        let offence = self.offence(view, text, emotion).await?;
        if let Some((offence, report)) = offence.zip(self.filter.report.as_ref()) {
            report(if text.is_empty() { emotion } else { text }.into(), offence);
        }
        Ok(offence.is_none())
    }

    async fn offence(
        &self,
        view: &View,
        text: &str,
        emotion: &str,
    ) -> Result<Option<Offence>, Error> {
        let is_there = |it: &String| text::has_phrase(text, it) || text::has_phrase(emotion, it);
        if self.filter.banned.iter().any(is_there) {
            return Ok(Some(Offence::Banned));
        }
        if self.filter.level == ContentLevel::Unjudged {
            return Ok(None);
        }
        let labels = ["fine"].into_iter().chain(RATINGS.map(|it| it.0));
        let question = vec![("content", Shape::one_of(labels))];
        let context = context! { text, emotion, ..view.public_context() };
        let place = (Stage::Filter, view, "filter");
        let odds = self.weigh_alone(place, &context, question).await?;
        let first = usize::from(self.filter.level == ContentLevel::Rough);
        let odds = &odds[0][1 + first..];
        Ok((odds.iter().sum::<f32>() >= GUILTY).then(|| RATINGS[first + likeliest(odds)].1))
    }
}
