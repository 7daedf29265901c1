//! Stand-ins for the models, which now and then fail, crash or hang.

use std::future;

use bevy_resonant_minds::{
    face::{FrameSource, Pose},
    mind::{
        Answer, Audio, Call, Draft, Error, ErrorKind, Field, Frame, LanguageModel, ScriptedModel,
        Speech, SpeechRequest, Stream, Voice, Wording,
    },
};

pub const PANIC: &str = "an injected crash";

#[derive(Debug)]
pub struct Flaky;

fn now_and_then() -> Result<(), Error> {
    match fastrand::u32(..1000) {
        0 => std::panic::panic_any(PANIC),
        1..=5 => Err(Error::new(ErrorKind::ServerUnreachable, "injected")),
        6..=10 => Err(Error::new(ErrorKind::ContextFull, "injected")),
        _ => Ok(()),
    }
}

/// A fresh one, since a scripted model keeps every prompt that it is given.
async fn model() -> Result<ScriptedModel, Error> {
    if fastrand::u32(..300) == 0 {
        future::pending::<()>().await;
    }
    now_and_then().map(|()| ScriptedModel::default())
}

impl LanguageModel for Flaky {
    fn generate(
        &self,
        call: Call,
        drafts: Vec<Draft>,
        stream: Option<Stream>,
    ) -> Answer<'_, Vec<Vec<String>>> {
        Box::pin(async { model().await?.generate(call, drafts, stream).await })
    }

    fn fill(&self, call: Call, fields: Vec<Field>) -> Answer<'_, Vec<String>> {
        Box::pin(async { model().await?.fill(call, fields).await })
    }

    fn judge(
        &self,
        call: Call,
        texts: Vec<Wording>,
        questions: Vec<Wording>,
    ) -> Answer<'_, Vec<Vec<f32>>> {
        Box::pin(async { model().await?.judge(call, texts, questions).await })
    }
}

impl Voice for Flaky {
    fn names(&self) -> Vec<String> {
        vec!["hum".into()]
    }

    fn prepare(&self, _: &str) -> Result<(), Error> {
        Ok(())
    }

    fn speak(&self, request: &SpeechRequest) -> Result<Speech, Error> {
        now_and_then()?;
        let hum = Vec::from_iter((0..3200).map(|at| (at as f32 / 10.).sin() / 100.));
        Ok(Speech::new(
            &request.text,
            Audio::new(hum, 16_000),
            Vec::new(),
        ))
    }
}

impl FrameSource for Flaky {
    fn draw(&self, time: f64, _: &Pose, frame: &mut Frame) {
        frame.canvas(128, 128).fill(time as u8);
    }
}
