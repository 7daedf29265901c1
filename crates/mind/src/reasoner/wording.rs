//! From a direction to a line: drafts, their checks, one redraft, and an authored line as a last resort.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use futures_channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use futures_util::{
    StreamExt,
    future::{join, try_join, try_join_all},
};
use minijinja::{Value, context};

use super::{
    EMOTION_TOKENS, ENDS_OF_A_QUOTE, ENDS_OF_AN_EMOTION, OnThought, Plan, Reasoner, Thought,
    editor::Editor, log::Log,
};
use crate::{
    Call, Candidate, ContentLevel, Draft, Error, ErrorKind, Proposal, Recollection, Shape, Stage,
    Stream, Text, Thinking, View, text,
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

/// How the whole sentences of a draft have fared while it was being written.
#[derive(Default)]
struct Opening {
    /// What has been passed on to be spoken.
    voiced: Option<Candidate>,
    /// What the filter has stopped.
    blocked: Option<String>,
}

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
        let mut candidates = match drafts.iter().all(|it| it.vetoed) {
            true => drafts,
            false => self.choose_among(&editor, drafts, &tell).await?,
        };
        if candidates.iter().all(|it| it.vetoed) {
            // An answer may be the partner's own words.
            let told = editor.plan.line().direction.as_ref();
            let quotes = told.is_some_and(|it| it.fact.is_some());
            let is_fit = !quotes || self.may_show(view, &editor.authored.text, "").await?;
            candidates.push(
                if is_fit {
                    &editor.authored
                } else {
                    &editor.evasion
                }
                .clone(),
            );
            return Ok(editor.proposal(candidates, self.ensemble));
        }

        let mut proposal = editor.proposal(candidates, self.ensemble);
        let winner = proposal.chosen.map(|it| (it, &proposal.candidates[it]));
        if let Some((draft, line)) = winner.filter(|it| self.may_take_leave(it.1)) {
            tell(Thought::Settled(proposal.clone()));
            proposal.line.farewell = self.takes_leave(&editor, draft, line).await?;
        }
        Ok(proposal)
    }

    /// Scores rival drafts. The filter reads them meanwhile, and none is told of until it has.
    async fn choose_among(
        &self,
        editor: &Editor,
        drafts: Vec<Candidate>,
        tell: &OnThought,
    ) -> Result<Vec<Candidate>, Error> {
        let (view, fit) = (&editor.plan.view, OnceLock::<Vec<bool>>::new());
        let filtered = |candidates: &[Candidate]| {
            let all = candidates.iter().zip(fit.get().into_iter().flatten());
            Vec::from_iter(all.map(|(it, &is_fit)| if is_fit { it.clone() } else { blank() }))
        };
        let on_scores = |candidates: &[Candidate], is_certain: bool| {
            let shown = filtered(candidates);
            if shown.iter().any(|it| !it.vetoed) {
                let is_certain = is_certain && shown == candidates;
                let so_far = editor.proposal(shown, self.ensemble);
                tell(match is_certain {
                    true => Thought::Settled(so_far),
                    false => Thought::Favoured(so_far),
                });
            }
        };
        let is_alone = self.drafts() == 1 || drafts.len() == 1;
        let filtering = async {
            let verdicts = drafts.iter().map(|it| async {
                let is_read = !it.vetoed && self.drafts() > 1;
                Ok::<_, Error>(!is_read || self.may_show(view, &it.text, &it.emotion).await?)
            });
            fit.set(try_join_all(Vec::from_iter(verdicts)).await?).ok();
            on_scores(&drafts, is_alone);
            Ok(())
        };
        let judging = async {
            match self.thinking {
                _ if is_alone => Ok(drafts.clone()),
                Thinking::Paper => self.judge_as_paper(view, drafts.clone(), on_scores).await,
                _ => self.judge(view, editor, drafts.clone(), on_scores).await,
            }
        };
        Ok(filtered(&try_join(filtering, judging).await?.1))
    }

    /// One round of drafts, checked.
    async fn draft(
        &self,
        editor: &Arc<Editor>,
        tell: &OnThought,
        is_retry: bool,
    ) -> Result<Vec<Candidate>, Error> {
        let (view, context) = (&editor.plan.view, &editor.context);
        let (sender, sentences) = mpsc::unbounded();
        let stream = follow(editor.clone(), sender.clone(), tell.clone());
        let write = |tokens| self.write(view, context, tokens, &stream, is_retry);
        let writing = async {
            let written = match self.thinking {
                Thinking::Paper => self.draft_as_paper(view, context, is_retry).await,
                _ => match write(editor.longest.div_ceil(CHARACTERS_A_TOKEN)).await {
                    Err(error) if error.kind() == ErrorKind::ContextFull => {
                        write(SHORT_LINE_TOKENS).await
                    }
                    written => written,
                },
            };
            sender.close_channel();
            written
        };
        let (written, opening) = join(writing, self.pass_on(editor, sentences, tell)).await;
        let (written, opening) = (written?, opening?);
        let drafts = written.iter().filter_map(|values| editor.candidate(values));
        let drafts = drafts.map(|it| self.vet(editor, it, &opening));
        let mut drafts = try_join_all(drafts).await?;

        // What was voiced is never taken back, so the line ends there if the rest will not do.
        if let Some(voiced) = opening.voiced {
            (drafts.iter_mut()).for_each(|it| it.vetoed |= !it.text.starts_with(&voiced.text));
            if drafts.iter().all(|it| it.vetoed) {
                drafts.push(voiced);
            }
        }
        Ok(drafts)
    }

    /// Tells of each draft's whole sentences. A lone draft has no rival, so they are settled once the
    /// filter has passed them. Rivals' are worth no call of its own.
    async fn pass_on(
        &self,
        editor: &Editor,
        mut sentences: UnboundedReceiver<Candidate>,
        tell: &OnThought,
    ) -> Result<Opening, Error> {
        let (mut opening, is_alone) = (Opening::default(), self.drafts() == 1);
        let is_free = self.filter.level == ContentLevel::Unjudged && self.filter.banned.is_empty();
        while let Some(so_far) = sentences.next().await {
            let proposal = editor.proposal(vec![so_far.clone()], Default::default());
            if !is_alone {
                if is_free {
                    tell(Thought::Favoured(proposal));
                }
            } else if (self.may_show(&editor.plan.view, &so_far.text, &so_far.emotion)).await? {
                tell(Thought::Settled(proposal));
                opening.voiced = Some(so_far);
            } else {
                opening.blocked = Some(so_far.text);
                break;
            }
        }
        Ok(opening)
    }

    /// Checks a draft, and has the filter read a lone one.
    async fn vet(
        &self,
        editor: &Editor,
        draft: Candidate,
        opening: &Opening,
    ) -> Result<Candidate, Error> {
        let draft = self.check(editor, draft).await?;
        let has_passed = opening.voiced.iter().any(|it| it.text == draft.text);
        let is_shown = match &opening.blocked {
            Some(start) if draft.text.starts_with(start) => false,
            _ if has_passed || draft.vetoed || self.drafts() > 1 => true,
            _ => (self.may_show(&editor.plan.view, &draft.text, &draft.emotion)).await?,
        };
        Ok(if is_shown { draft } else { blank() })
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
        let handed =
            ["answer", "confession", "cover", "cue"].map(|it| context.get_attr(it).ok()?.len());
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

/// Stands in for a draft that the filter has stopped.
fn blank() -> Candidate {
    Candidate {
        vetoed: true,
        ..Candidate::default()
    }
}

/// Reports each draft as it grows, and sends on its sentences as they become whole and need no check.
fn follow(editor: Arc<Editor>, sentences: UnboundedSender<Candidate>, tell: OnThought) -> Stream {
    let drafts = Mutex::new(BTreeMap::new());
    Arc::new(move |draft, field, value| {
        let mut drafts = drafts.lock().unwrap_or_else(PoisonError::into_inner);
        let (line, sent): &mut (String, Candidate) = drafts.entry(draft).or_default();
        match field {
            0 => return sent.emotion = value.trim().to_lowercase(),
            1 => {
                value.clone_into(line);
                tell(Thought::Drafted(draft, value.trim().into()));
            }
            _ => {}
        }
        let is_more = |it: &String| it.len() > sent.text.len() && it.starts_with(&sent.text);
        if let Some(whole) = editor.settled(line, field > 1, is_more) {
            sent.text = whole;
            sentences.unbounded_send(sent.clone()).ok();
        }
    })
}
