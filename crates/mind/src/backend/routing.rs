use std::{collections::HashMap, sync::Arc};

use crate::{Answer, Call, Draft, Field, LanguageModel, Stage, Stream, Wording};

/// Sends each [`Stage`] to a model of its own, and the rest to one.
#[derive(Clone, Debug)]
pub struct ByStage {
    usual: Arc<dyn LanguageModel>,
    stages: HashMap<Stage, Arc<dyn LanguageModel>>,
}

impl ByStage {
    /// Everything goes to `usual`.
    pub fn new(usual: Arc<dyn LanguageModel>) -> Self {
        let stages = HashMap::new();
        Self { usual, stages }
    }

    /// Sends `stage` to `model`.
    #[must_use]
    pub fn with(mut self, stage: Stage, model: Arc<dyn LanguageModel>) -> Self {
        self.stages.insert(stage, model);
        self
    }

    fn of(&self, stage: Stage) -> &dyn LanguageModel {
        &**self.stages.get(&stage).unwrap_or(&self.usual)
    }
}

impl LanguageModel for ByStage {
    fn generate(
        &self,
        call: Call,
        drafts: Vec<Draft>,
        stream: Option<Stream>,
    ) -> Answer<'_, Vec<Vec<String>>> {
        self.of(call.stage).generate(call, drafts, stream)
    }

    fn fill(&self, call: Call, fields: Vec<Field>) -> Answer<'_, Vec<String>> {
        self.of(call.stage).fill(call, fields)
    }

    fn weigh(&self, call: Call, fields: Vec<Field>) -> Answer<'_, Vec<Vec<f32>>> {
        self.of(call.stage).weigh(call, fields)
    }

    fn judge(
        &self,
        call: Call,
        texts: Vec<Wording>,
        questions: Vec<Wording>,
    ) -> Answer<'_, Vec<Vec<f32>>> {
        self.of(call.stage).judge(call, texts, questions)
    }

    fn warm(&self, call: Call) -> Answer<'_, ()> {
        self.of(call.stage).warm(call)
    }

    fn is_slow(&self) -> bool {
        [Stage::TheoryOfMind, Stage::Candidates, Stage::Judges]
            .into_iter()
            .any(|stage| self.of(stage).is_slow())
    }
}
