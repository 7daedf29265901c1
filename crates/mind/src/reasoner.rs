mod acting;
mod drafting;
mod editor;
mod inference;
mod judging;
mod paper;
mod tally;
mod upkeep;

use std::sync::Arc;

use futures_util::future::try_join;
use minijinja::Value;

use self::editor::Editor;
use crate::{
    Bdie, Call, Candidate, Ensemble, Error, ErrorKind, Field, LanguageModel, MemberId, Meter,
    Priority, Prompts, Proposal, Stage, Text, Thinking, Thought, View, derive_seed, log::Log,
};

/// The most past lines that a prompt holds, however far the summary lags.
const MOST_LINES: usize = 24;
const ANALYSIS_TEMPERATURE: f32 = 0.3;
const EMOTION_TOKENS: usize = 8;
const LINE_TOKENS: usize = 36;
const ENDS_OF_AN_EMOTION: &str = ",.;:!?()\"\n";
const ENDS_OF_A_QUOTE: &str = "\"”\n";

type OnThought = Arc<dyn Fn(Thought) + Send + Sync>;

/// Reasons for one turn of one agent. Reasoning changes nothing, so it can be dropped at any time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reasoner {
    /// The model to ask.
    pub model: Arc<dyn LanguageModel>,
    /// The templates of its prompts.
    pub prompts: Prompts,
    /// How much to think.
    pub thinking: Thinking,
    /// How replies are weighed.
    pub ensemble: Ensemble,
    /// The turn's seed, from which each stage derives its own.
    pub seed: u64,
    /// Who goes first when calls have to queue.
    pub priority: Priority,
    /// Counts what the calls use.
    pub meter: Meter,
    /// Whose cached prompts the calls extend. Without it, the persona's name tells.
    pub agent: Option<MemberId>,
}

impl Reasoner {
    /// One that deliberates.
    pub fn new(model: Arc<dyn LanguageModel>, prompts: Prompts) -> Self {
        Self {
            model,
            prompts,
            thinking: Thinking::Deliberate,
            ensemble: Ensemble::default(),
            seed: 0,
            priority: Priority::default(),
            meter: Meter::default(),
            agent: None,
        }
    }

    /// Decides what to say next, and tells `on_thought` of each step.
    pub async fn propose(
        &self,
        mut view: View,
        on_thought: impl Fn(Thought) + Send + Sync + 'static,
    ) -> Result<Proposal, Error> {
        // A line that may claim a deed cannot be spoken until it is known whether it does.
        let may_act = !view.actions.is_empty() || view.refusal.is_some();
        let on_thought: OnThought = Arc::new(move |thought| {
            if !(may_act && matches!(thought, Thought::Settled(_) | Thought::Favoured(_))) {
                on_thought(thought);
            }
        });
        let mut proposal = Proposal::default();
        proposal.line.addressee = view.partner().map(|partner| partner.id.clone());
        proposal.line.whispered =
            view.is_answering() && view.history.unanswered().is_some_and(|it| it.1.whispered);
        if self.thinking == Thinking::Quick {
            proposal.estimate.clone_from(&view.estimate);
            proposal.estimate_is_earlier = true;
        } else if self.thinking != Thinking::Plain && view.is_answering() {
            let estimate = self.infer(&view).await?;
            on_thought(Thought::Inferred(estimate.clone()));
            proposal.estimate = Some(estimate).filter(|it| *it != Bdie::default());
        }
        view.history.answer_with(&proposal);

        let editor = Arc::new(Editor::new(&view, &self.prompts, self.seed)?);
        let choose = |proposal: Proposal| {
            let chosen = self.ensemble.choose(&proposal.candidates)?;
            Some(editor.with_winner(proposal, chosen))
        };
        proposal.candidates = match self.thinking {
            Thinking::Paper => self.draft_as_paper(&view, &editor).await?,
            _ => self.draft(&view, &editor, &proposal, &on_thought).await?,
        };
        let Some(favourite) = choose(proposal.clone()) else {
            let message = "the language model wrote nothing to say";
            return Err(Error::new(ErrorKind::ModelFailed, message));
        };
        let drafts = proposal.candidates.clone();
        on_thought(match drafts.len() {
            1 => Thought::Settled(favourite),
            _ => Thought::Favoured(favourite),
        });

        let on_scores = |candidates: &[Candidate], is_certain| {
            let mut so_far = proposal.clone();
            so_far.candidates = candidates.into();
            if let Some(so_far) = choose(so_far) {
                on_thought(match is_certain {
                    true => Thought::Settled(so_far),
                    false => Thought::Favoured(so_far),
                });
            }
        };
        let judged = async {
            match self.thinking {
                _ if drafts.len() == 1 => Ok(drafts.clone()),
                Thinking::Paper => self.judge_as_paper(&view, drafts.clone(), on_scores).await,
                _ => self.judge(&view, &editor, drafts.clone(), on_scores).await,
            }
        };
        let (candidates, farewells) = try_join(judged, self.farewells(&view, &drafts)).await?;
        proposal.candidates = candidates;
        let mut proposal = choose(proposal).unwrap_or_default();
        proposal.line.farewell = proposal.chosen.is_some_and(|chosen| farewells[chosen]);
        let Some(refusal) = &view.refusal else {
            proposal.line.deed = self.deed(&view, &proposal.line.text).await?;
            return Ok(proposal);
        };
        let refused = std::slice::from_ref(&refusal.action);
        if self
            .commitment(&view, refused, &proposal.line.text)
            .await?
            .is_some()
        {
            let evasion = proposal.candidates.len();
            proposal
                .candidates
                .iter_mut()
                .for_each(|it| it.vetoed = true);
            proposal.candidates.push(editor.evasion());
            proposal.line.farewell = false;
            proposal = editor.with_winner(proposal, evasion);
        }
        Ok(proposal)
    }

    /// How many replies it drafts.
    fn drafts(&self) -> usize {
        match self.thinking {
            Thinking::Plain | Thinking::Quick => 1,
            _ => self.ensemble.candidates.clamp(1, Ensemble::MAX_CANDIDATES),
        }
    }

    fn field(
        &self,
        section: &str,
        name: &str,
        context: &Value,
        max_tokens: usize,
    ) -> Result<Field, Error> {
        let render = |suffix| (self.prompts).render(&format!("{section}.{name}{suffix}"), context);
        Ok(Field::new(name, render("")?, render("_stem")?, max_tokens))
    }

    /// A call on one of the agent's logs, with `lines` past lines at most.
    fn call(&self, stage: Stage, view: &View, log: Log, lines: usize) -> Result<Call, Error> {
        self.meter.check()?;
        let owner = format!("{:?}/{}/{log:?}", self.agent, view.persona.name);
        Ok(Call {
            temperature: ANALYSIS_TEMPERATURE,
            seed: derive_seed(self.seed, stage as u8),
            priority: self.priority,
            meter: self.meter.clone(),
            log: derive_seed(0, owner),
            ..Call::new(stage, view.log(log, &self.prompts, lines)?, Text::default())
        })
    }

    /// Makes `request` with as many past lines as the model has room for.
    async fn ask<T, F>(
        &self,
        (stage, view, log): (Stage, &View, Log),
        request: Text,
        ask: impl Fn(Call) -> F,
    ) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        let mut lines = MOST_LINES;
        loop {
            let mut call = self.call(stage, view, log, lines)?;
            call.request = request.clone();
            let held = view.history.recent(lines).len();
            match ask(call).await {
                Err(error) if error.kind() == ErrorKind::ContextFull && held > 1 => {
                    lines = held / 2
                }
                answer => return answer,
            }
        }
    }
}
