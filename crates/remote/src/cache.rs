//! Finished speech and video on disk, each in a file that is named by what it was made from.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
    sync::Arc,
    time::SystemTime,
};

use resonant_mind::{Audio, EmotionWeights, Error, ErrorKind, Speech, SpeechRequest, Voice, text};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use crate::{CacheSettings, Service, ServiceKind, protocol::Spoken};

const VERSION: u32 = 1;
const EXTENSION: &str = "performance";

#[derive(Deserialize, Serialize)]
struct Entry<T> {
    version: u32,
    performance: T,
}

#[derive(Debug)]
pub(crate) struct Cache {
    settings: CacheSettings,
    /// None for the embedded voices.
    service: Option<Service>,
}

impl Cache {
    pub fn new(settings: &CacheSettings, service: Option<&Service>) -> Self {
        Self {
            settings: settings.clone(),
            service: service.cloned(),
        }
    }

    pub fn voice(self, voice: Arc<dyn Voice>) -> Arc<dyn Voice> {
        Arc::new(CachedVoice(self, voice))
    }

    /// Shipped folders depend on these names. The service's address is no part of them.
    pub fn key(&self, parts: &[&[u8]]) -> String {
        let kind = match self.service.as_ref().map(|it| it.kind) {
            None => "embedded",
            Some(ServiceKind::OpenAi | ServiceKind::OpenAiChat) => "openai",
            Some(ServiceKind::ElevenLabs) => "elevenlabs",
            Some(ServiceKind::Worker) => "worker",
        };
        let model = self.service.as_ref().and_then(|it| it.model.as_deref());
        let mut digest = Sha256::new();
        for part in [kind, model.unwrap_or_default()]
            .map(str::as_bytes)
            .iter()
            .chain(parts)
        {
            digest.update((part.len() as u64).to_le_bytes());
            digest.update(part);
        }
        hex::encode(&digest.finalize()[..16])
    }

    /// What `open` makes of the stored value, or of a new one. A baked folder that lacks it gives
    /// [`ErrorKind::NotBaked`].
    pub fn get_or_make<T: DeserializeOwned + Serialize, U>(
        &self,
        key: &str,
        open: impl Fn(T) -> Option<U>,
        make: impl FnOnce() -> Result<T, Error>,
    ) -> Result<U, Error> {
        let path = self.settings.folder.join(key).with_extension(EXTENSION);
        let stored = fs::read(&path).ok();
        let stored = stored.and_then(|it| serde_json::from_slice::<Entry<T>>(&it).ok());
        let stored = stored.filter(|it| it.version == VERSION);
        if let Some(value) = stored.and_then(|it| open(it.performance)) {
            if !self.settings.baked {
                let file = File::options().append(true).open(&path);
                // A file that cannot be touched is only evicted sooner.
                file.and_then(|it| it.set_modified(SystemTime::now())).ok();
            }
            return Ok(value);
        }
        if self.settings.baked {
            return Err(Error::new(ErrorKind::NotBaked, "the line was not baked"));
        }
        let entry = Entry {
            version: VERSION,
            performance: make()?,
        };
        if let Err(cause) = self.store(&path, &entry) {
            tracing::warn!("cannot write {}: {cause}", path.display());
        }
        open(entry.performance).ok_or(Error::new(ErrorKind::BadAnswer, "it cannot be cached"))
    }

    fn store(&self, path: &Path, entry: &impl Serialize) -> io::Result<()> {
        let folder = &self.settings.folder;
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(&serde_json::to_vec(entry)?)?;
        file.persist(path)?;

        let own = fs::read_dir(folder)?.flatten().map(|it| it.path());
        let own = own.filter(|it| it.extension().is_some_and(|it| it == EXTENSION));
        let mut files = Vec::from_iter(own.filter_map(|path| {
            let facts = path.metadata().ok()?;
            Some((facts.modified().ok()?, facts.len(), path))
        }));
        files.sort();
        let mut size: u64 = files.iter().map(|file| file.1).sum();
        for (_, bytes, path) in files {
            if size > self.settings.megabytes.saturating_mul(1 << 20) {
                size -= bytes;
                // Another process may have got there first.
                fs::remove_file(path).ok();
            }
        }
        Ok(())
    }
}

/// In tenths, since the adapter's last digits differ between processors.
pub(crate) fn coarse(emotion: EmotionWeights) -> String {
    let tenths = emotion
        .to_array()
        .map(|it| ((it * 10.).round() as u8).to_string());
    tenths.join(" ")
}

#[derive(Debug)]
struct CachedVoice(Cache, Arc<dyn Voice>);

impl Voice for CachedVoice {
    fn names(&self) -> Vec<String> {
        self.1.names()
    }

    fn cast(&self) -> Vec<String> {
        self.1.cast()
    }

    fn prepare(&self, voice: &str) -> Result<(), Error> {
        self.1.prepare(voice)
    }

    fn speaks(&self, voice: &str, language: resonant_mind::Language) -> bool {
        self.1.speaks(voice, language)
    }

    fn matching(&self, clip: &Audio) -> Result<String, Error> {
        self.1.matching(clip)
    }

    fn speak(&self, request: &SpeechRequest) -> Result<Speech, Error> {
        let (Self(cache, inner), words) = (self, &request.text);
        let voice =
            (cache.service.as_ref()).map_or(&*request.voice, |it| it.voice_for(&request.voice));
        let emotion = coarse(request.emotion);
        let used = request
            .pronunciations
            .iter()
            .filter(|(word, _)| text::has_phrase(words, word));
        let parts = ["speech", words, voice, &emotion].into_iter();
        let parts = parts.chain(used.flat_map(|(word, sound)| [&**word, &**sound]));
        let key = cache.key(&Vec::from_iter(parts.map(str::as_bytes)));
        let open = |spoken: Spoken| spoken.speech(words).ok();
        cache.get_or_make(&key, open, || Ok((&inner.speak(request)?).into()))
    }
}
