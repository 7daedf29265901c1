//! Finding what answers a question. A small model words well what it is handed, and invents when it is not.

use minijinja::{Value, context, value::Serde};

use super::{Reasoner, distinct, likeliest, log::Log, option_for};
use crate::{Direction, DirectionKind, Error, Move, Shape, Stage, Thinking, View};

/// The options before the notes. The first leaves the agent free.
const NO_NOTE: [&str; 2] = ["personal", "unknown"];
const NOTED: f32 = 0.5;
/// Pleading ignorance of what it knows is the worse mistake.
const UNKNOWN: f32 = 0.6;
/// A note with less than this share of the notes' odds is handed over with the runner-up.
const ALONE: f32 = 0.85;

impl View {
    /// Its standing knowledge comes first, so that the model has read that already.
    fn notes(&self) -> Vec<&str> {
        let all = (self.standing_knowledge().iter()).chain(&self.recalled.nearby);
        Vec::from_iter(all.map(|it| it.trim()).filter(|it| !it.is_empty()))
    }

    /// For the lookup's templates.
    pub(super) fn lookup_context(&self) -> Value {
        context! {
            role => self.persona.role.as_str(),
            notes => Serde(self.notes()),
            heard => self.history.unanswered().map(|it| it.1.speech.as_str()),
            ..self.public_context()
        }
    }
}

impl Reasoner {
    /// An agent who has been told nothing of the world improvises, and so does the paper's.
    pub(super) fn looks_up(&self, view: &View) -> bool {
        let is_briefed = !(view.persona.knowledge.is_empty()
            && view.knowledge.is_empty()
            && view.facts.is_empty());
        is_briefed && self.reads(view) && self.thinking != Thinking::Paper
    }

    /// What to do about a question: answer it from a note, admit to not knowing, or talk freely.
    pub(super) async fn look_up(
        &self,
        view: &View,
        made: Move,
    ) -> Result<Option<Direction>, Error> {
        let is_briefed = self.looks_up(view) && made != Move::Recall;
        let has_notes =
            is_briefed || view.recalled.has_old_answers && self.thinking != Thinking::Paper;
        if !(matches!(made, Move::Ask | Move::AskPrice | Move::Recall) && has_notes) {
            return Ok(None);
        }
        let (notes, context) = (view.notes(), view.lookup_context());
        let starts = Vec::from_iter(notes.iter().map(|it| option_for(it)));
        let options = distinct(NO_NOTE.map(String::from).into_iter().chain(starts.clone()));
        let field = self.choice("lookup", "note", &context, Shape::one_of(&options))?;
        let request = self.prompts.render("lookup.request", &context)?;
        let odds = (self.weigh((Stage::Lookup, view, Log::Lookup), request, &[field])).await?;

        let (no_note, of_notes) = odds[0].split_at(NO_NOTE.len());
        let picked = picked(of_notes).into_iter();
        let picked = Vec::from_iter(picked.map(|at| &options[NO_NOTE.len() + at]));
        let answers = (notes.iter().zip(&starts)).filter(|it| picked.contains(&it.1));
        let fact = Vec::from_iter(answers.map(|it| *it.0)).join(" ");
        let is_unknown = is_briefed && made == Move::Ask && no_note[1] >= UNKNOWN;
        Ok(match fact.is_empty() {
            true => is_unknown.then(|| DirectionKind::Shrug.into()),
            false => Some(Direction {
                fact: Some(fact),
                ..DirectionKind::Answer.into()
            }),
        })
    }
}

/// The indices of the notes to hand over.
fn picked(odds: &[f32]) -> Vec<usize> {
    let (total, best) = (odds.iter().sum::<f32>(), likeliest(odds));
    if total < NOTED {
        return Vec::new();
    }
    let mut rest = odds.to_vec();
    rest[best] = 0.;
    let runner_up = (odds[best] < ALONE * total).then(|| likeliest(&rest));
    [best].into_iter().chain(runner_up).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_in_doubt_comes_with_the_runner_up() {
        assert_eq!(picked(&[0.02, 0.6, 0.03]), [1]);
        assert_eq!(picked(&[0.1, 0.5, 0.3]), [1, 2]);
        assert!(picked(&[0.1, 0.3]).is_empty() && picked(&[]).is_empty());
    }
}
