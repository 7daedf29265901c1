//! Cuts a reply down to what is worth saying, and safe to.

use minijinja::{Value, context};

use super::MOST_LINES;
use crate::{Candidate, Error, Prompts, Proposal, View, guard::Guard, text};

pub(super) struct Editor {
    /// For the reply's templates.
    pub context: Value,
    names: Vec<String>,
    earlier: Vec<String>,
    goals: Vec<String>,
    guard: Guard,
    /// What the agent says when no reply is safe.
    evasion: Candidate,
    /// What it feels behind a mask, if it wears one.
    hidden_feeling: Option<String>,
}

impl Editor {
    pub fn new(view: &View, prompts: &Prompts, seed: u64) -> Result<Self, Error> {
        let lines = view.history.recollections();
        let earlier = &lines[lines.len().saturating_sub(MOST_LINES)..];
        let guard = Guard::new(view, prompts)?;
        let context = context! { ..guard.context(), ..view.private_context() };
        let render = |name| Ok::<_, Error>(prompts.render(name, &context)?.to_string());
        let evasions = render("guard.evasions")?;
        let evasions = Vec::from_iter(evasions.lines());
        let evasion = evasions.get(seed as usize % evasions.len().max(1));
        Ok(Self {
            names: view.names().into_iter().map(Into::into).collect(),
            earlier: earlier.iter().map(|line| line.words().into()).collect(),
            goals: view.open_goals(),
            evasion: Candidate {
                text: evasion.copied().unwrap_or("...").into(),
                emotion: render("guard.evasion_emotion")?,
                ..Candidate::default()
            },
            hidden_feeling: guard.is_pressed.then_some(render("guard.felt")?),
            guard,
            context,
        })
    }

    /// The candidates that these emotions and raw lines make. If the guard has vetoed one and no
    /// other is left, an evasion is added, so that what it vetoed can never win.
    pub fn candidates<'a>(&self, written: impl Iterator<Item = &'a [String]>) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        let mut has_leak = false;
        for values in written {
            let [emotion, raw] = values else { continue };
            let spoken = text::spoken_part(raw, &self.names);
            let kept = self.keep(&spoken);
            has_leak |= text::sentences(&spoken)
                .iter()
                .any(|it| self.guard.forbids(it));
            candidates.extend((!spoken.is_empty()).then(|| Candidate {
                vetoed: kept.is_empty(),
                text: if kept.is_empty() { spoken } else { kept },
                emotion: emotion.trim().to_lowercase(),
                scores: None,
            }));
        }
        if has_leak && candidates.iter().all(|candidate| candidate.vetoed) {
            candidates.push(self.evasion.clone());
        }
        candidates
    }

    /// What can be said already of a reply that is still being written.
    pub fn settled(&self, raw: &str) -> String {
        self.keep(&text::settled_part(raw, &self.names))
    }

    pub fn evasion(&self) -> Candidate {
        self.evasion.clone()
    }

    /// Makes the candidate at `chosen` the proposal's line.
    pub fn with_winner(&self, mut proposal: Proposal, chosen: usize) -> Proposal {
        let (winner, line) = (&proposal.candidates[chosen], &mut proposal.line);
        (line.text, line.shown) = (winner.text.clone(), winner.emotion.clone());
        line.felt = self.hidden_feeling.as_ref().unwrap_or(&line.shown).clone();
        proposal.chosen = Some(chosen);
        proposal
    }

    /// It stops at a leak, which the rest would only dwell on, and skips what repeats a recent line
    /// or recites a goal.
    fn keep(&self, spoken: &str) -> String {
        let safe = text::sentences(spoken).into_iter();
        let fresh = safe
            .take_while(|it| !self.guard.forbids(it))
            .filter(|sentence| {
                !self.earlier.iter().any(|old| text::repeats(sentence, old))
                    && !self.goals.iter().any(|goal| text::recites(sentence, goal))
            });
        Vec::from_iter(fresh).join(" ")
    }
}
