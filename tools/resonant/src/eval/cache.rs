//! Answers that were worked out before. A run that is started again replays them, and so resumes.

use std::{
    collections::HashMap,
    fmt::Debug,
    fs::File,
    io::{Read, Write},
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context, Result};
use bevy_resonant_minds::{ModelChoice, Store};
use resonant_mind::{
    Answer, Call, Draft, Error, ErrorKind, Field, LanguageModel, Priority, Stream, Wording,
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// A file with a line of JSON for each answer, which only grows.
#[derive(Clone, Debug)]
pub struct Cache(Arc<Mutex<(File, HashMap<String, Value>)>>);

impl Cache {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join("cache.jsonl");
        let open = || {
            let mut file = (File::options().read(true).append(true).create(true)).open(&path)?;
            file.try_lock().context("another run is using it")?;
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            // A kill may have cut the last line short. That one is asked again.
            let lines = bytes.split(|&byte| byte == b'\n');
            let answers = lines.filter_map(|line| serde_json::from_slice(line).ok());
            anyhow::Ok((file, answers.collect()))
        };
        let cache = open().with_context(|| path.display().to_string())?;
        Ok(Self(Arc::new(Mutex::new(cache))))
    }

    /// The earlier answer to `question`, or else that of `work`. A failure is not kept.
    pub async fn remember<T: DeserializeOwned + Serialize>(
        &self,
        question: String,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let digest = Sha256::digest(question);
        let key = String::from_iter(digest[..16].iter().map(|byte| format!("{byte:02x}")));
        let known = self.contents().1.get(&key).cloned();
        if let Some(Ok(answer)) = known.map(serde_json::from_value) {
            return Ok(answer);
        }
        let answer = work.await?;
        let keep = || {
            let (file, answers) = &mut *self.contents();
            let value = serde_json::to_value(&answer)?;
            file.write_all(format!("\n{}", serde_json::json!([key, value])).as_bytes())?;
            answers.insert(key, value);
            anyhow::Ok(())
        };
        keep().map_err(ErrorKind::Io.about("cannot write the cache"))?;
        Ok(answer)
    }

    fn contents(&self) -> MutexGuard<'_, (File, HashMap<String, Value>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A language model that is never asked the same thing twice. It neither streams nor warms, so that
/// a replayed call is like the first.
#[derive(Clone, Debug)]
pub struct Cached {
    /// For the report.
    pub name: String,
    server: String,
    model: Arc<dyn LanguageModel>,
    cache: Cache,
}

impl Cached {
    pub fn load(choice: &ModelChoice, store: &Store, cache: Cache) -> Result<Self> {
        let (name, server) = match choice {
            ModelChoice::Server(it) => (it.name.clone(), it.url.clone()),
            ModelChoice::Embedded(it) => (format!("{} (embedded)", it.name), String::new()),
            _ => anyhow::bail!("this kind of model cannot be evaluated"),
        };
        let model = choice.load(store)?;
        Ok(Self {
            name,
            server,
            model,
            cache,
        })
    }

    fn ask<'a, A: Debug + Send + 'a, T: DeserializeOwned + Send + Serialize + 'a>(
        &'a self,
        mut call: Call,
        asked: A,
        ask: fn(&'a dyn LanguageModel, Call, A) -> Answer<'a, T>,
    ) -> Answer<'a, T> {
        let settings = (&self.name, &self.server, call.temperature, call.seed);
        let question = format!("{settings:?}{}{}{asked:?}", call.prompt, call.request);
        // Nothing has to be able to cut in, so the model may read in larger steps.
        call.priority = Priority::Player;
        let work = async move { ask(&*self.model, call, asked).await };
        Box::pin(self.cache.remember(question, work))
    }
}

impl LanguageModel for Cached {
    fn generate(
        &self,
        call: Call,
        drafts: Vec<Draft>,
        _: Option<Stream>,
    ) -> Answer<'_, Vec<Vec<String>>> {
        self.ask(call, drafts, |it, call, drafts| {
            it.generate(call, drafts, None)
        })
    }

    fn fill(&self, call: Call, fields: Vec<Field>) -> Answer<'_, Vec<String>> {
        self.ask(call, fields, LanguageModel::fill)
    }

    fn weigh(&self, call: Call, fields: Vec<Field>) -> Answer<'_, Vec<Vec<f32>>> {
        self.ask(call, ("odds", fields), |it, call, asked| {
            it.weigh(call, asked.1)
        })
    }

    fn judge(
        &self,
        call: Call,
        texts: Vec<Wording>,
        questions: Vec<Wording>,
    ) -> Answer<'_, Vec<Vec<f32>>> {
        self.ask(call, (texts, questions), |it, call, asked| {
            it.judge(call, asked.0, asked.1)
        })
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::harness;

    #[test]
    fn answers_outlive_a_kill_in_mid_write_and_failures_do_not() {
        let (folder, runtime) = (tempfile::tempdir().unwrap(), harness::runtime().unwrap());
        let ask = |question: &str, answer: Option<u32>| {
            let cache = Cache::open(folder.path()).unwrap();
            let answer = answer.ok_or(Error::new(ErrorKind::ModelFailed, "no"));
            (runtime.block_on(cache.remember(question.into(), async { answer }))).ok()
        };
        assert_eq!(ask("a", None), None);
        assert_eq!((ask("a", Some(1)), ask("b", Some(22))), (Some(1), Some(22)));

        let path = folder.path().join("cache.jsonl");
        let bytes = fs::read(&path).unwrap();
        fs::write(&path, &bytes[..bytes.len() - 2]).unwrap();
        assert_eq!((ask("a", None), ask("b", Some(3))), (Some(1), Some(3)));
        assert_eq!(ask("b", None), Some(3));
    }
}
