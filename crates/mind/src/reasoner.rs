use std::sync::Arc;

use minijinja::{Value, context};

use crate::{
    Author, Bdie, Call, Candidate, Ensemble, Error, ErrorKind, Field, Identity, LanguageModel,
    Line, Priority, Prompt, Prompts, Proposal, Scores, Stage, Stream, Text, Thinking, Thought,
    View, derive_seed, text,
};

/// The most past lines that a prompt holds.
const REMEMBERED_LINES: usize = 16;
const ANALYSIS_TEMPERATURE: f32 = 0.3;
const REPLY_TEMPERATURE: f32 = 0.7;
const FACET_TOKENS: usize = 24;
const EMOTION_TOKENS: usize = 8;
const LINE_TOKENS: usize = 44;
const ENDS_OF_A_FACET: &str = ";\"\n";
const ENDS_OF_AN_EMOTION: &str = ",.;:!?()\"\n";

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
}

impl Reasoner {
    /// Deliberates as the paper does.
    pub fn new(model: Arc<dyn LanguageModel>, prompts: Prompts) -> Self {
        Self {
            model,
            prompts,
            thinking: Thinking::Deliberate,
            ensemble: Ensemble::default(),
            seed: 0,
            priority: Priority::default(),
        }
    }

    /// Decides what to say next, and tells `on_thought` of each step.
    pub async fn propose(
        &self,
        mut view: View,
        on_thought: impl Fn(Thought) + Send + Sync + 'static,
    ) -> Result<Proposal, Error> {
        let estimate = match self.thinking {
            Thinking::Deliberate if view.is_answering() => {
                let estimate = self.infer(&view).await?;
                on_thought(Thought::Inferred(estimate.clone()));
                Some(estimate)
            }
            Thinking::Quick => view.estimate.clone(),
            _ => None,
        };
        if let Some(estimate) = &estimate {
            view.history.infer(estimate.clone());
        }

        let mut candidates = self.draft(&view, on_thought).await?;
        if candidates.len() > 1 {
            self.weigh(&view, &mut candidates).await?;
        }
        let chosen = self.ensemble.choose(&candidates).ok_or_else(|| {
            Error::new(
                ErrorKind::ModelFailed,
                "the language model wrote nothing to say",
            )
        })?;
        let Candidate { text, emotion, .. } = &candidates[chosen];
        let mut line = Line::new(text).with_emotion(emotion);
        line.addressee = view.partner().map(|partner| partner.id.clone());
        line.farewell = self.takes_leave(&view, text).await?;
        Ok(Proposal {
            line,
            estimate,
            candidates,
            chosen: Some(chosen),
        })
    }

    /// Estimates the partner's mind from the scene, the history and what was observed.
    pub async fn infer(&self, view: &View) -> Result<Bdie, Error> {
        let context = view.public_context();
        let facets = Bdie::default().facets().map(|(name, _)| {
            let field = self.field("theory_of_mind", name, &context, FACET_TOKENS)?;
            Ok(field.ending_at(ENDS_OF_A_FACET))
        });
        let fields = facets.into_iter().collect::<Result<Vec<_>, Error>>()?;
        let request = self.prompts.render("theory_of_mind.request", &context)?;
        let values = fitting(|lines| {
            let call = self.call(
                Stage::TheoryOfMind,
                view.public_log(&self.prompts, lines)?,
                &request,
            );
            Ok(self.model.fill(call, fields.clone()))
        })
        .await?;

        let mut facets = fields.iter().zip(values).map(|(field, value)| {
            let sentence = text::sentences(&value).first().copied().unwrap_or_default();
            // A model that was only told the stem, and not made to continue it, may repeat it.
            let stem = field.stem.to_string();
            let rest = sentence.strip_prefix(&stem).unwrap_or(sentence).trim();
            if !rest.contains(char::is_alphanumeric) {
                return String::new();
            }
            format!("{stem} {}", text::closed(rest))
        });
        let mut next = || facets.next().unwrap_or_default();
        Ok(Bdie {
            belief: next(),
            desire: next(),
            intention: next(),
            emotion: next(),
        })
    }

    /// Names what the agent feels on hearing `speaker` say `words`.
    pub async fn react(
        &self,
        view: &View,
        speaker: &Identity,
        words: &str,
    ) -> Result<String, Error> {
        let context =
            context! { speaker => speaker.name.as_str(), text => words, ..view.private_context() };
        let field = self.field("reaction", "emotion", &context, EMOTION_TOKENS)?;
        let fields = vec![field.ending_at(ENDS_OF_AN_EMOTION)];
        let request = self.prompts.render("reaction.request", &context)?;
        let values = fitting(|lines| {
            let call = self.call(
                Stage::Reaction,
                view.private_log(&self.prompts, lines)?,
                &request,
            );
            Ok(self.model.fill(call, fields.clone()))
        })
        .await?;
        Ok(values.concat().trim().to_lowercase())
    }

    async fn draft(
        &self,
        view: &View,
        on_thought: impl Fn(Thought) + Send + Sync + 'static,
    ) -> Result<Vec<Candidate>, Error> {
        let count = match self.thinking {
            Thinking::Deliberate => self.ensemble.candidates.clamp(1, Ensemble::MAX_CANDIDATES),
            _ => 1,
        };
        let context = view.private_context();
        let drafts = (0..count).map(|draft| {
            let context = context! { draft, ..context.clone() };
            Ok(vec![
                self.field("reply", "emotion", &context, EMOTION_TOKENS)?
                    .ending_at(ENDS_OF_AN_EMOTION),
                self.field("reply", "line", &context, LINE_TOKENS)?
                    .ending_at("\"”\n"),
            ])
        });
        let drafts = drafts.collect::<Result<Vec<_>, Error>>()?;
        let request = self.prompts.render("reply.request", &context)?;
        let stream: Stream = Arc::new(move |draft, field, text| {
            if field == 1 {
                on_thought(Thought::Drafted(draft, text.trim().into()));
            }
        });
        let written = fitting(|lines| {
            let mut call = self.call(
                Stage::Candidates,
                view.private_log(&self.prompts, lines)?,
                &request,
            );
            call.temperature = REPLY_TEMPERATURE;
            Ok(self
                .model
                .generate(call, drafts.clone(), Some(stream.clone())))
        })
        .await?;

        let earlier = view.history.recent(REMEMBERED_LINES);
        let is_stale = |text: &str| {
            let mut goals = view.goals.iter().chain(&view.persona.goals);
            earlier
                .iter()
                .any(|earlier| text::repeats(text, earlier.words()))
                || goals.any(|goal| text::recites(text, goal))
        };
        let candidates = written.iter().filter_map(|values| {
            let [emotion, line] = &values[..] else {
                return None;
            };
            let text = text::spoken_part(line, &view.names());
            let mut fresh = text::sentences(&text);
            fresh.retain(|sentence| !is_stale(sentence));
            (!text.is_empty()).then(|| Candidate {
                vetoed: fresh.is_empty(),
                text: if fresh.is_empty() {
                    text.clone()
                } else {
                    fresh.join(" ")
                },
                emotion: emotion.trim().to_lowercase(),
                scores: None,
            })
        });
        Ok(candidates.collect())
    }

    async fn weigh(&self, view: &View, candidates: &mut [Candidate]) -> Result<(), Error> {
        let context = view.private_context();
        let texts = candidates.iter().map(|Candidate { text, emotion, .. }| {
            let context =
                context! { text => text.as_str(), emotion => emotion.as_str(), ..context.clone() };
            self.prompts.render("judges.candidate", &context)
        });
        let texts = texts.collect::<Result<Vec<_>, _>>()?;
        let questions = (self.ensemble.weights.named().into_iter())
            .map(|(judge, _)| self.prompts.render(&format!("judges.{judge}"), &context))
            .collect::<Result<Vec<_>, _>>()?;
        let request = self.prompts.render("judges.request", &context)?;
        let verdicts = fitting(|lines| {
            let call = self.call(
                Stage::Judges,
                view.private_log(&self.prompts, lines)?,
                &request,
            );
            Ok(self.model.judge(call, texts.clone(), questions.clone()))
        })
        .await?;
        for (candidate, verdict) in candidates.iter_mut().zip(verdicts) {
            // A score that is out of range must not win by it.
            let score = |judge| {
                verdict
                    .get(judge)
                    .copied()
                    .filter(|s| (0.0..=1.0).contains(s))
                    .unwrap_or(0.)
            };
            candidate.scores = Some(Scores::new(score(0), score(1), score(2)));
        }
        Ok(())
    }

    /// Ending a scene by mistake is worse than going on, so both the words and the model must agree.
    async fn takes_leave(&self, view: &View, words: &str) -> Result<bool, Error> {
        let context = context! { text => words, ..view.public_context() };
        let render = |name| self.prompts.render(name, &context);
        let phrases = render("farewell.phrases")?.to_string();
        if !phrases
            .split(',')
            .any(|phrase| text::has_phrase(words, phrase))
        {
            return Ok(false);
        }
        let prompt = Prompt::default().with(Author::System, render("farewell.system")?);
        let call = self.call(Stage::Farewell, prompt, &Text::default());
        let (texts, questions) = (
            vec![render("farewell.line")?],
            vec![render("farewell.question")?],
        );
        let verdict = self.model.judge(call, texts, questions).await?;
        Ok(verdict.concat().first().is_some_and(|&yes| yes > 0.5))
    }

    fn field(
        &self,
        section: &str,
        name: &'static str,
        context: &Value,
        max_tokens: usize,
    ) -> Result<Field, Error> {
        let description = self.prompts.render(&format!("{section}.{name}"), context)?;
        let stem = self
            .prompts
            .render(&format!("{section}.{name}_stem"), context)?;
        Ok(Field::new(name, description, stem, max_tokens))
    }

    fn call(&self, stage: Stage, prompt: Prompt, request: &Text) -> Call {
        Call {
            temperature: ANALYSIS_TEMPERATURE,
            seed: derive_seed(self.seed, stage as u8),
            priority: self.priority,
            ..Call::new(stage, prompt, request.clone())
        }
    }
}

/// Asks with as many past lines as the model has room for.
async fn fitting<T, F>(ask: impl Fn(usize) -> Result<F, Error>) -> Result<T, Error>
where
    F: Future<Output = Result<T, Error>>,
{
    let mut lines = REMEMBERED_LINES;
    loop {
        match ask(lines)?.await {
            Err(error) if error.kind() == ErrorKind::ContextFull && lines > 1 => lines /= 2,
            answer => return answer,
        }
    }
}
