//! Scoring the replies.

use minijinja::{Value, context};

use super::{Reasoner, editor::Editor, log::Log, tally::Tally};
use crate::{Candidate, Error, Scores, Segment, Stage, Text, View, Wording, text};

const COHERENCE: usize = 2;

impl Reasoner {
    /// `on_scores` gets the candidates whenever there are scores still to come, and whether those
    /// can no longer change the winner.
    pub(super) async fn judge(
        &self,
        view: &View,
        editor: &Editor,
        mut candidates: Vec<Candidate>,
        on_scores: impl Fn(&[Candidate], bool),
    ) -> Result<Vec<Candidate>, Error> {
        let context = editor.context.clone();
        let texts = (candidates.iter().enumerate())
            .map(|(draft, candidate)| self.put_forward(draft, candidate, &context))
            .collect::<Result<Vec<_>, _>>()?;
        let opposites = (self.prompts.render("judges.opposite_stems", &context)?).to_string();
        let questions = self.ensemble.weights.named().into_iter().map(|(judge, _)| {
            let mut question = self.wording(&format!("judges.{judge}"), &context)?;
            question.is_stem_opposite = text::has_phrase(&opposites, judge);
            Ok(question)
        });
        let questions = questions.collect::<Result<Vec<_>, Error>>()?;
        // The same as the candidates answered, so that their stems follow it in the cache.
        let request = self.reply_request(&context)?;

        let mut tally = Tally::new(&candidates, self.ensemble.weights);
        let mut was_certain = false;
        // A server answers all at once as fast as it answers one, but a slow model does not.
        while let Some((replies, judges)) = tally.next_round(self.model.is_slow()) {
            if !was_certain {
                was_certain = tally.is_certain();
                on_scores(&candidates, was_certain);
            }
            let verdicts = self
                .ask(
                    (Stage::Judges, view, Log::Private),
                    request.clone(),
                    |call| {
                        let pick = |all: &[Wording], picked: &[usize]| {
                            picked.iter().map(|&index| all[index].clone()).collect()
                        };
                        (self.model).judge(call, pick(&texts, &replies), pick(&questions, &judges))
                    },
                )
                .await?;
            for (row, &reply) in replies.iter().enumerate() {
                for (column, &judge) in judges.iter().enumerate() {
                    let score = verdicts.get(row).and_then(|scores| scores.get(column));
                    // A small judge likes a line the better for having heard it before.
                    let freshness = match judge {
                        COHERENCE => editor.freshness(&candidates[reply].text),
                        _ => 1.,
                    };
                    tally.enter(reply, judge, score.map_or(0., |it| it * freshness));
                }
                let [empathy, strategy, coherence] = tally.scores(reply);
                candidates[reply].scores = Some(Scores::new(empathy, strategy, coherence));
            }
        }
        Ok(candidates)
    }

    /// Its stem is the reply just as the model wrote it, which is still in the model's cache.
    pub(super) fn put_forward(
        &self,
        draft: usize,
        Candidate { text, emotion, .. }: &Candidate,
        context: &Value,
    ) -> Result<Wording, Error> {
        let fields = self.fields_of(draft, context, 0)?;
        let values = [format!(" {emotion}"), text.clone()].map(Segment::Untrusted);
        let stem: Text = (fields.iter().zip(values))
            .flat_map(|(field, value)| field.stem.segments().iter().cloned().chain([value]))
            .collect();
        let context =
            context! { text => text.as_str(), emotion => emotion.as_str(), ..context.clone() };
        let description = self.prompts.render("judges.candidate", &context)?;
        Ok(Wording::new(description, stem))
    }

    pub(super) fn wording(&self, name: &str, context: &Value) -> Result<Wording, Error> {
        let stem = self.prompts.render(&format!("{name}_stem"), context)?;
        Ok(Wording::new(self.prompts.render(name, context)?, stem))
    }
}
