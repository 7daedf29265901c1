//! From a direction to a line: drafts, their checks, one redraft, and an authored line as a last resort.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
};

use futures_util::future::try_join_all;
use minijinja::{Value, context};

use super::{
    EMOTION_TOKENS, ENDS_OF_A_QUOTE, ENDS_OF_AN_EMOTION, OnThought, Plan, Reasoner, Thought,
    editor::Editor, log::Log,
};
use crate::{
    Call, Candidate, Draft, Error, ErrorKind, Proposal, Recollection, Shape, Stage, Stream, Text,
    Thinking, View, text,
};

/// A lone draft should be the likeliest line. Rivals, and a second try, have to differ.
const LONE_TEMPERATURE: f32 = 0.35;
const VARIED_TEMPERATURE: f32 = 0.7;
/// A line is long enough at this share of its limit. What a small model adds to that is mostly invented.
const ENOUGH: f32 = 0.05;
/// For this many of its lines, an agent does not address the partner by name again.
const LINES_BETWEEN_NAMES: usize = 3;
const CHARACTERS_A_TOKEN: usize = 4;
/// For a context that has no room for the longest line.
const SHORT_LINE_TOKENS: usize = 36;

/// The sentences of each draft that have been passed on.
type SoFar = Arc<Mutex<Vec<Candidate>>>;

impl Reasoner {
    /// Finds the words for a plan, and tells `on_thought` of each step.
    pub async fn word(
        &self,
        plan: Plan,
        on_thought: impl Fn(Thought) + Send + Sync + 'static,
    ) -> Result<Proposal, Error> {
        let tell: OnThought = Arc::new(on_thought);
        let editor = Arc::new(Editor::new(plan, self)?);
        let view = &editor.plan.view;
        let mut drafts = self.draft(&editor, &tell, false).await?;
        if drafts.is_empty() && editor.plan.line().direction.is_none() {
            let message = "the language model wrote nothing to say";
            return Err(Error::new(ErrorKind::ModelFailed, message));
        }
        if drafts.iter().all(|it| it.vetoed) {
            drafts.extend(self.draft(&editor, &tell, true).await?);
        }
        if drafts.iter().all(|it| it.vetoed) {
            drafts.push(editor.authored.clone());
            return Ok(editor.proposal(drafts, self.ensemble));
        }

        let on_scores = |candidates: &[Candidate], is_certain| {
            let so_far = editor.proposal(candidates.into(), self.ensemble);
            tell(match is_certain {
                true => Thought::Settled(so_far),
                false => Thought::Favoured(so_far),
            });
        };
        let is_alone = self.drafts() == 1 || drafts.len() == 1;
        on_scores(&drafts, is_alone);
        let candidates = match self.thinking {
            _ if is_alone => drafts,
            Thinking::Paper => self.judge_as_paper(view, drafts, on_scores).await?,
            _ => self.judge(view, &editor, drafts, on_scores).await?,
        };
        let mut proposal = editor.proposal(candidates, self.ensemble);
        let winner = proposal.chosen.map(|it| (it, &proposal.candidates[it]));
        if let Some((draft, line)) = winner.filter(|it| self.may_take_leave(it.1)) {
            on_scores(&proposal.candidates, true);
            proposal.line.farewell = self.takes_leave(&editor, draft, line).await?;
        }
        Ok(proposal)
    }

    /// One round of drafts, checked.
    async fn draft(
        &self,
        editor: &Arc<Editor>,
        tell: &OnThought,
        is_retry: bool,
    ) -> Result<Vec<Candidate>, Error> {
        let (view, context) = (&editor.plan.view, &editor.context);
        let so_far = SoFar::new(vec![Candidate::default(); self.drafts()].into());
        let stream = follow(editor.clone(), so_far.clone(), tell.clone());
        let write = |tokens| self.write(view, context, tokens, &stream, is_retry);
        let written = match self.thinking {
            Thinking::Paper => self.draft_as_paper(view, context, is_retry).await,
            _ => match write(editor.longest.div_ceil(CHARACTERS_A_TOKEN)).await {
                Err(error) if error.kind() == ErrorKind::ContextFull => {
                    write(SHORT_LINE_TOKENS).await
                }
                written => written,
            },
        }?;
        let drafts = written.iter().filter_map(|values| editor.candidate(values));
        let mut drafts = try_join_all(drafts.map(|it| self.check(editor, it))).await?;

        // What was voiced is never taken back, so the line ends there if the rest will not do.
        if let [voiced] = &so_far.lock().unwrap_or_else(PoisonError::into_inner)[..] {
            (drafts.iter_mut()).for_each(|it| it.vetoed |= !it.text.starts_with(&voiced.text));
            if drafts.iter().all(|it| it.vetoed) && !voiced.text.is_empty() {
                drafts.push(voiced.clone());
            }
        }
        Ok(drafts)
    }

    async fn write(
        &self,
        view: &View,
        context: &Value,
        tokens: usize,
        stream: &Stream,
        is_retry: bool,
    ) -> Result<Vec<Vec<String>>, Error> {
        let drafts = (0..self.drafts()).map(|draft| {
            let mut fields = self.fields_of(draft, context, tokens)?;
            fields[1].worn_name = view.worn_name();
            Ok(fields)
        });
        let drafts = drafts.collect::<Result<Vec<_>, Error>>()?;
        let temperature = match drafts.len() > 1 || is_retry {
            true => VARIED_TEMPERATURE,
            false => LONE_TEMPERATURE,
        };
        let generate = |mut call: Call| {
            (call.temperature, call.is_retry) = (temperature, is_retry);
            call.seed ^= u64::from(is_retry);
            (self.model).generate(call, drafts.clone(), Some(stream.clone()))
        };
        let request = self.reply_request(context)?;
        (self.ask((Stage::Candidates, view, Log::Private), request, generate)).await
    }

    pub(super) fn notes(&self, context: &Value) -> Result<Text, Error> {
        let notes = self.prompts.render("reply.notes", context)?;
        Ok(notes.then(self.prompts.render("reply.direction", context)?))
    }

    pub(super) fn reply_request(&self, context: &Value) -> Result<Text, Error> {
        Ok((self.notes(context)?).then(self.prompts.render("reply.request", context)?))
    }

    /// The emotion, the line, and perhaps whether it takes leave.
    pub(super) fn fields_of(
        &self,
        draft: usize,
        context: &Value,
        tokens: usize,
    ) -> Result<Draft, Error> {
        let context = context! { draft, ..context.clone() };
        let field = |name, tokens| self.field("reply", name, &context, tokens);
        let mut line = field("line", tokens)?.ending_at(ENDS_OF_A_QUOTE);
        line.start = self.prompts.render("reply.line_start", &context)?;
        let handed = ["answer", "confession", "cover"].map(|it| context.get_attr(it).ok()?.len());
        let handed = handed.into_iter().flatten().sum::<usize>() / CHARACTERS_A_TOKEN;
        let started = line.start.to_string().len() / CHARACTERS_A_TOKEN;
        let usual = ((tokens as f32 * ENOUGH) as usize).saturating_sub(started);
        line.enough_tokens = handed.max(usual).min(tokens / 2);
        let emotion = field("emotion", EMOTION_TOKENS)?.ending_at(ENDS_OF_AN_EMOTION);
        let mut fields = vec![emotion, line];
        if self.drafts_tell_of_leaving() {
            fields.push(field("leaves", 2)?.shaped(Shape::no_or_yes()));
        }
        Ok(fields)
    }
}

impl View {
    /// The partner's name, if the agent has used it lately.
    fn worn_name(&self) -> Option<String> {
        let name = &self.partner()?.name;
        let own = self.history.recollections().iter().rev();
        let own = own.filter(|it| matches!(it, Recollection::Said { .. }));
        let mut latest = own.take(LINES_BETWEEN_NAMES);
        latest
            .any(|it| text::has_phrase(it.words(), name))
            .then(|| name.clone())
    }
}

/// Reports each draft as it grows, and its sentences as they become whole and safe. A lone draft has
/// no rival, so its sentences are settled at once.
fn follow(editor: Arc<Editor>, so_far: SoFar, tell: OnThought) -> Stream {
    let lines = Mutex::new(BTreeMap::new());
    Arc::new(move |draft, field, value| {
        let mut so_far = so_far.lock().unwrap_or_else(PoisonError::into_inner);
        let mut lines = lines.lock().unwrap_or_else(PoisonError::into_inner);
        let is_alone = so_far.len() == 1;
        let Some(candidate) = so_far.get_mut(draft) else {
            return;
        };
        let line: &mut String = lines.entry(draft).or_default();
        match field {
            0 => return candidate.emotion = value.trim().to_lowercase(),
            1 => {
                value.clone_into(line);
                tell(Thought::Drafted(draft, value.trim().into()));
            }
            _ => {}
        }
        let is_more =
            |it: &String| it.len() > candidate.text.len() && it.starts_with(&candidate.text);
        if let Some(whole) = editor.settled(line, field > 1, is_more) {
            candidate.text = whole;
            let proposal = editor.proposal(vec![candidate.clone()], Default::default());
            tell(match is_alone {
                true => Thought::Settled(proposal),
                false => Thought::Favoured(proposal),
            });
        }
    })
}
