//! The fair baseline for Theory of Mind: the same weights and policies, with no view of the partner's mind.

use std::sync::Arc;

use resonant_mind::{Answer, Call, Draft, Field, LanguageModel, Stage, Stream, Wording};

/// A model that leaves its estimates blank, and reads no stance or manner.
#[derive(Debug)]
pub struct Unaware(pub Arc<dyn LanguageModel>);

impl LanguageModel for Unaware {
    fn generate(
        &self,
        call: Call,
        drafts: Vec<Draft>,
        stream: Option<Stream>,
    ) -> Answer<'_, Vec<Vec<String>>> {
        self.0.generate(call, drafts, stream)
    }

    fn fill(&self, call: Call, fields: Vec<Field>) -> Answer<'_, Vec<String>> {
        match call.stage {
            Stage::TheoryOfMind => Box::pin(async move { Ok(vec![String::new(); fields.len()]) }),
            _ => self.0.fill(call, fields),
        }
    }

    fn weigh(&self, call: Call, fields: Vec<Field>) -> Answer<'_, Vec<Vec<f32>>> {
        Box::pin(async move {
            let mut all = self.0.weigh(call, fields.clone()).await?;
            for (odds, field) in all.iter_mut().zip(&fields) {
                if ["stance", "manner"].contains(&field.name.as_str()) {
                    odds.fill(0.);
                }
            }
            Ok(all)
        })
    }

    fn judge(
        &self,
        call: Call,
        texts: Vec<Wording>,
        questions: Vec<Wording>,
    ) -> Answer<'_, Vec<Vec<f32>>> {
        self.0.judge(call, texts, questions)
    }
}
