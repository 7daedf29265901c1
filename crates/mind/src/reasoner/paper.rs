//! The paper's own calls, with its temperatures and token caps: each reasons step by step in JSON,
//! and waits for the one before.

use minijinja::{Value, context};

use super::{ANALYSIS_TEMPERATURE, EMOTION_TOKENS, ENDS_OF_A_QUOTE, Reasoner, log::Log};
use crate::{Bdie, Candidate, Error, Field, Scores, Segment, Shape, Stage, View, text};

/// One kind of call: its section in the templates, its temperature and its token cap.
struct Settings(&'static str, Stage, Log, f32, usize);

const THEORY_OF_MIND: Settings = Settings(
    "analysis",
    Stage::TheoryOfMind,
    Log::Public,
    ANALYSIS_TEMPERATURE,
    800,
);
const CANDIDATES: Settings = Settings("drafts", Stage::Candidates, Log::Private, 0.9, 500);
const JUDGE: Settings = Settings(
    "verdict",
    Stage::Judges,
    Log::Private,
    ANALYSIS_TEMPERATURE,
    200,
);
const FACET_TOKENS: usize = 150;
/// So that three replies fit the paper's cap.
const LINE_TOKENS: usize = 80;
const SCORE_TOKENS: usize = 4;
/// For a key and its punctuation.
const KEY_TOKENS: usize = 8;

impl Reasoner {
    pub(super) async fn infer_as_paper(&self, view: &View) -> Result<Bdie, Error> {
        let context = view.public_context();
        let fields = Bdie::default()
            .facets()
            .map(|(name, _)| self.key(name, name, &context, FACET_TOKENS));
        let fields = fields.into_iter().collect::<Result<_, _>>()?;
        let values = (self.think_aloud(THEORY_OF_MIND, view, &context, fields, false)).await?;
        Ok(Bdie::from_facets(values.iter().map(|it| it.trim().into())))
    }

    /// Each draft's tone, line and whether it takes leave.
    pub(super) async fn draft_as_paper(
        &self,
        view: &View,
        context: &Value,
        is_retry: bool,
    ) -> Result<Vec<Vec<String>>, Error> {
        let context = context! { count => self.drafts(), ..context.clone() };
        let mut fields = Vec::new();
        for number in 1..=self.drafts() {
            let context = context! { number, ..context.clone() };
            let key = |name, tokens| self.key(&format!("{name}_{number}"), name, &context, tokens);
            fields.push(key("tone", EMOTION_TOKENS)?);
            fields.push(key("line", LINE_TOKENS)?);
            fields.push(key("leaves", SCORE_TOKENS)?.shaped(Shape::no_or_yes()));
        }
        let values = (self.think_aloud(CANDIDATES, view, &context, fields, is_retry)).await?;
        Ok(values.chunks(3).map(Vec::from).collect())
    }

    pub(super) async fn judge_as_paper(
        &self,
        view: &View,
        mut candidates: Vec<Candidate>,
        on_scores: impl Fn(&[Candidate], bool),
    ) -> Result<Vec<Candidate>, Error> {
        for index in 0..candidates.len() {
            let Candidate { text, emotion, .. } = &candidates[index];
            let mut scores = [0.; 3];
            for (score, (judge, _)) in scores.iter_mut().zip(self.ensemble.weights.named()) {
                let context = context! {
                    judge, text => text.as_str(), emotion => emotion.as_str(), ..view.private_context()
                };
                let field = self.key("score", "score", &context, SCORE_TOKENS)?;
                let fields = vec![field.shaped(Shape::Integer)];
                let values = (self.think_aloud(JUDGE, view, &context, fields, false)).await?;
                *score = text::score(&values.concat());
            }
            candidates[index].scores = Some(Scores::new(scores[0], scores[1], scores[2]));
            on_scores(&candidates, false);
        }
        Ok(candidates)
    }

    /// The values of `fields`, which follow a chain of thought that may use the rest of the cap.
    async fn think_aloud(
        &self,
        Settings(template, stage, log, temperature, cap): Settings,
        view: &View,
        context: &Value,
        mut fields: Vec<Field>,
        is_retry: bool,
    ) -> Result<Vec<String>, Error> {
        let taken: usize = (fields.iter().map(|it| it.max_tokens + KEY_TOKENS)).sum();
        let spare = cap.saturating_sub(taken + KEY_TOKENS).max(LINE_TOKENS);
        fields.insert(0, self.key("reasoning", "reasoning", context, spare)?);
        for (index, field) in fields.iter_mut().enumerate() {
            let before = if index == 0 { "{" } else { "\", " };
            let quote = if field.shape != Shape::Integer {
                " \""
            } else {
                ""
            };
            let stem = format!("{before}\"{}\":{quote}", field.name);
            field.stem = [Segment::Trusted(stem)].into_iter().collect();
        }
        let mut request = self.prompts.render(&format!("paper.{template}"), context)?;
        if stage == Stage::Candidates {
            request = self.notes(context)?.then(request);
        }
        let written = self
            .ask((stage, view, log), request, |mut call| {
                (call.temperature, call.max_tokens) = (temperature, Some(cap));
                call.is_retry = is_retry;
                call.seed ^= u64::from(is_retry);
                self.model.generate(call, vec![fields.clone()], None)
            })
            .await?;
        Ok(written.into_iter().flatten().skip(1).collect())
    }

    fn key(&self, key: &str, about: &str, context: &Value, tokens: usize) -> Result<Field, Error> {
        let description = self.prompts.render(&format!("paper.{about}"), context)?;
        Ok(Field::new(key, description, "".into(), tokens).ending_at(ENDS_OF_A_QUOTE))
    }
}
