//! Cuts a reply down to what is worth saying, and safe to.

use minijinja::{Value, context};

use super::MOST_LINES;
use crate::{
    Candidate, Error, Prompts, Proposal, View,
    guard::{Guard, Phrases},
    text,
};

pub(super) struct Editor {
    /// For the reply's templates.
    pub context: Value,
    names: Vec<String>,
    /// Names and fillers that have been used. A small model starts every line with those that it sees.
    worn_openers: Vec<String>,
    earlier: Vec<String>,
    cliches: Phrases,
    introductions: Phrases,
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
        let mut evasions = Vec::from_iter(evasions.lines());
        let first = seed as usize % evasions.len().max(1);
        evasions.rotate_left(first);
        let last_said = |it: &str| earlier.iter().rposition(|line| line.words() == it);
        let evasion = evasions.iter().min_by_key(|it| last_said(it));
        let names = Vec::from_iter(view.names().into_iter().map(String::from));
        let fillers = Phrases::new(prompts, "reply.fillers")?;
        let first_names = names[1..].iter().filter_map(|name| name.split(' ').next());
        let openers = (names[1..].iter().map(String::as_str)).chain(first_names);
        let is_worn = |it: &&str| {
            earlier
                .iter()
                .any(|line| text::has_phrase(line.words(), it))
        };
        let worn = openers.chain(fillers.iter()).filter(is_worn);
        Ok(Self {
            worn_openers: worn.map(String::from).collect(),
            names,
            introductions: Phrases::new(prompts, "reply.introductions")?,
            cliches: Phrases::new(prompts, "reply.cliches")?,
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

    /// The candidates that these emotions and raw lines make. One that the guard has cut is vetoed
    /// if another is whole. If none is left, and one has leaked or the agent is pressed, an evasion is
    /// added, so that a leak can never win and a cover is not parroted.
    pub fn candidates<'a>(&self, written: impl Iterator<Item = &'a [String]>) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        let mut leaks = Vec::new();
        for values in written {
            let [emotion, raw] = values else { continue };
            let spoken = text::spoken_part(raw, &self.names);
            if spoken.is_empty() {
                continue;
            }
            let kept = self.keep(&spoken);
            let lost_its_price = self.guard.has_price(&spoken) && !self.guard.has_price(&kept);
            let has_leak = (text::sentences(&spoken).iter()).any(|it| self.guard.forbids(it));
            leaks.push(has_leak || lost_its_price);
            candidates.push(Candidate {
                vetoed: kept.is_empty() || lost_its_price,
                text: if kept.is_empty() { spoken } else { kept },
                emotion: emotion.trim().to_lowercase(),
                scores: None,
            });
        }
        if (candidates.iter().zip(&leaks)).any(|(it, leaks)| !it.vetoed && !leaks) {
            (candidates.iter_mut().zip(&leaks)).for_each(|(it, leaks)| it.vetoed |= leaks);
        }
        let is_cornered = leaks.contains(&true) || self.guard.is_pressed && !leaks.is_empty();
        if is_cornered && candidates.iter().all(|candidate| candidate.vetoed) {
            candidates.push(self.evasion.clone());
        }
        candidates
    }

    /// What can be said already of a reply that is still being written.
    pub fn settled(&self, raw: &str) -> String {
        self.keep(&text::settled_part(raw, &self.names))
    }

    /// 1 for a line that is all new, falling fast with the share of it that was said before.
    pub fn freshness(&self, line: &str) -> f32 {
        (1. - text::echoed_share(line, &self.earlier)).powi(3)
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

    fn speaks_of_itself(&self, sentence: &str) -> bool {
        let name = &self.names[0];
        text::has_phrase(sentence, name)
            && sentence.contains(name.as_str())
            && !self.introductions.are_in(sentence)
            && sentence.len() > name.len() + 1
    }

    /// It stops at a leak, which the rest would only dwell on, and skips what repeats a recent line,
    /// recites a goal, sounds like an assistant or has the speaker in the third person.
    fn keep(&self, spoken: &str) -> String {
        let safe = text::sentences(spoken).into_iter();
        let fresh = safe
            .take_while(|it| !self.guard.forbids(it))
            .filter(|sentence| {
                !self.earlier.iter().any(|old| text::repeats(sentence, old))
                    && !self.goals.iter().any(|goal| text::recites(sentence, goal))
                    && !self.cliches.are_in(sentence)
                    && !self.speaks_of_itself(sentence)
            })
            .map(|sentence| text::without_openers(sentence, &self.worn_openers));
        Vec::from_iter(fresh).join(" ")
    }
}
