//! Writing the replies, and cutting each down to what is worth saying.

use std::sync::{Arc, Mutex, PoisonError};

use minijinja::{Value, context};

use super::{
    EMOTION_TOKENS, ENDS_OF_A_QUOTE, ENDS_OF_AN_EMOTION, LINE_TOKENS, MOST_LINES, OnThought,
    Reasoner, with_winner,
};
use crate::{Candidate, Draft, Error, Proposal, Stage, Stream, Thought, View, text, view::Log};

const REPLY_TEMPERATURE: f32 = 0.7;

impl Reasoner {
    /// `proposal` has no candidates yet.
    pub(super) async fn draft(
        &self,
        view: &View,
        proposal: &Proposal,
        on_thought: &OnThought,
    ) -> Result<Vec<Candidate>, Error> {
        let context = view.private_context();
        let drafts = (0..self.drafts()).map(|draft| self.fields_of(draft, &context));
        let drafts = drafts.collect::<Result<Vec<_>, Error>>()?;
        let editor = Arc::new(Editor::new(view));
        let stream = follow(drafts.len(), editor.clone(), proposal, on_thought);
        let request = self.prompts.render("reply.request", &context)?;
        let written = self
            .ask(
                (Stage::Candidates, view, Log::Private),
                request,
                |mut call| {
                    call.temperature = REPLY_TEMPERATURE;
                    (self.model).generate(call, drafts.clone(), Some(stream.clone()))
                },
            )
            .await?;
        let candidates = written.iter().filter_map(|values| match &values[..] {
            [emotion, line] => editor.candidate(emotion, line),
            _ => None,
        });
        Ok(candidates.collect())
    }

    /// The emotion, and then the line.
    pub(super) fn fields_of(&self, draft: usize, context: &Value) -> Result<Draft, Error> {
        let context = context! { draft, ..context.clone() };
        let field = |name, tokens| self.field("reply", name, &context, tokens);
        Ok(vec![
            field("emotion", EMOTION_TOKENS)?.ending_at(ENDS_OF_AN_EMOTION),
            field("line", LINE_TOKENS)?.ending_at(ENDS_OF_A_QUOTE),
        ])
    }
}

/// Reports each draft as it grows, and its sentences as they become whole. A lone draft has no
/// rival, so its sentences are settled at once.
fn follow(drafts: usize, editor: Arc<Editor>, proposal: &Proposal, tell: &OnThought) -> Stream {
    let (proposal, tell) = (proposal.clone(), tell.clone());
    let so_far = Mutex::new(vec![Candidate::default(); drafts]);
    Arc::new(move |draft, field, value| {
        let mut so_far = so_far.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(candidate) = so_far.get_mut(draft) else {
            return;
        };
        if field == 0 {
            candidate.emotion = value.trim().to_lowercase();
            return;
        }
        tell(Thought::Drafted(draft, value.trim().into()));
        let whole = editor.fresh(&text::settled_part(value, &editor.names));
        if whole.len() > candidate.text.len() {
            candidate.text = whole;
            let mut proposal = proposal.clone();
            proposal.candidates = vec![candidate.clone()];
            tell(match drafts {
                1 => Thought::Settled(with_winner(proposal, 0)),
                _ => Thought::Favoured(with_winner(proposal, 0)),
            });
        }
    })
}

/// Knows what a reply must not repeat.
pub(super) struct Editor {
    names: Vec<String>,
    earlier: Vec<String>,
    goals: Vec<String>,
}

impl Editor {
    pub fn new(view: &View) -> Self {
        let lines = view.history.recollections();
        let earlier = &lines[lines.len().saturating_sub(MOST_LINES)..];
        Self {
            names: view.names().into_iter().map(Into::into).collect(),
            earlier: earlier.iter().map(|line| line.words().into()).collect(),
            goals: [&view.goals[..], &view.persona.goals].concat(),
        }
    }

    /// None if there is nothing in it to say.
    pub fn candidate(&self, emotion: &str, raw: &str) -> Option<Candidate> {
        let spoken = text::spoken_part(raw, &self.names);
        let fresh = self.fresh(&spoken);
        (!spoken.is_empty()).then(|| Candidate {
            vetoed: fresh.is_empty(),
            text: if fresh.is_empty() { spoken } else { fresh },
            emotion: emotion.trim().to_lowercase(),
            scores: None,
        })
    }

    /// Without the sentences that repeat a recent line or recite a goal.
    fn fresh(&self, spoken: &str) -> String {
        let mut sentences = text::sentences(spoken);
        sentences.retain(|sentence| {
            !self.earlier.iter().any(|old| text::repeats(sentence, old))
                && !self.goals.iter().any(|goal| text::recites(sentence, goal))
        });
        sentences.join(" ")
    }
}
