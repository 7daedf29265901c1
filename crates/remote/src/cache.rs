//! Finished speech and video on disk, each in a file that is named by what it was made from.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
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
    /// Stands for the address of the service that made it. Release 0.1.0 recorded none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    maker: Option<String>,
    performance: T,
}

#[derive(Debug)]
pub(crate) struct Cache {
    settings: CacheSettings,
    /// None for the embedded voices.
    service: Option<Service>,
    /// The bytes that may be written before the folder is measured again.
    allowance: Mutex<u64>,
}

impl Cache {
    pub fn new(settings: &CacheSettings, service: Option<&Service>) -> Self {
        Self {
            settings: settings.clone(),
            service: service.cloned(),
            allowance: Mutex::new(0),
        }
    }

    pub fn voice(self, voice: Arc<dyn Voice>) -> Arc<dyn Voice> {
        Arc::new(CachedVoice(self, voice))
    }

    /// Shipped folders depend on these names. The service's address is no part of them, since a
    /// shipped game's settings may lack it.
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
        let (path, stored) = self.find::<T>(key);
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
            maker: self.maker(),
            performance: make()?,
        };
        if let Err(cause) = self.store(&path, &entry) {
            tracing::warn!("cannot write {}: {cause}", path.display());
        }
        open(entry.performance).ok_or(Error::new(ErrorKind::BadAnswer, "it cannot be cached"))
    }

    /// The entry for `key`, and where it belongs. The first service to make one has the plain name, and
    /// each other a name of its own.
    fn find<T: DeserializeOwned>(&self, key: &str) -> (PathBuf, Option<Entry<T>>) {
        let read = |name: &str| {
            let path = self.settings.folder.join(name).with_extension(EXTENSION);
            let stored = fs::read(&path).ok();
            let stored = stored.and_then(|it| serde_json::from_slice::<Entry<T>>(&it).ok());
            (path, stored.filter(|it| it.version == VERSION))
        };
        let maker = self.maker();
        let own = read(&format!("{key}-{}", maker.as_deref().unwrap_or_default()));
        if own.1.is_some() {
            return own;
        }
        let plain = read(key);
        let made_by = plain.1.as_ref().and_then(|it| it.maker.as_ref());
        match made_by.is_some_and(|it| Some(it) != maker.as_ref()) && !self.settings.baked {
            true => own,
            false => plain,
        }
    }

    fn maker(&self) -> Option<String> {
        let address = self.service.as_ref()?.url.as_deref().unwrap_or_default();
        let digest = Sha256::digest(address.trim_end_matches('/'));
        Some(hex::encode(&digest[..4]))
    }

    fn store(&self, path: &Path, entry: &impl Serialize) -> io::Result<()> {
        let (folder, bytes) = (&self.settings.folder, serde_json::to_vec(entry)?);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(&bytes)?;
        file.persist(path)?;

        let mut allowance = self
            .allowance
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        *allowance = match allowance.checked_sub(bytes.len() as u64) {
            Some(left) => left,
            None => self.evict()?,
        };
        Ok(())
    }

    /// Deletes what was used longest ago if the folder is too large, and gives a new allowance. That is
    /// only a part of the limit, since others write there too.
    fn evict(&self) -> io::Result<u64> {
        let own = fs::read_dir(&self.settings.folder)?
            .flatten()
            .map(|it| it.path());
        let own = own.filter(|it| it.extension().is_some_and(|it| it == EXTENSION));
        let mut files = Vec::from_iter(own.filter_map(|path| {
            let facts = path.metadata().ok()?;
            Some((facts.modified().ok()?, facts.len(), path))
        }));
        files.sort();
        let limit = self.settings.megabytes.saturating_mul(1 << 20);
        let (mut size, slack) = (files.iter().map(|file| file.1).sum::<u64>(), limit / 16);
        let wanted = if size > limit { limit - slack } else { limit };
        for (_, bytes, path) in files {
            if size > wanted {
                size -= bytes;
                // Another process may have got there first.
                fs::remove_file(path).ok();
            }
        }
        Ok(slack.min(limit - size))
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
