//! Speech, perception and video from other machines, chosen by [`Services`].
//!
//! ```
//! let services: resonant_remote::Services = r#"
//!     [speech]
//!     kind = "worker"
//!     url = "http://127.0.0.1:7860"
//! "#
//! .parse()?;
//! assert!(services.speech.is_some());
//! # Ok::<(), resonant_mind::Error>(())
//! ```
//!
//! Every call blocks, has a time limit and reads a bounded answer.
//!
//! | Kind | What is sent |
//! | --- | --- |
//! | `openai`, speech | The emotion goes as `instructions`, and Piper's names have OpenAI's voices. There are no timings, so the lips follow the sound |
//! | `elevenlabs` | The strongest emotion goes as an audio tag, to v3 and v4 models. Its timings for each letter become mouth shapes, by English spelling |
//! | `openai`, perception | Only the sound. The face and the tone are still read on this machine |
//! | `openai-chat` | The sound, a frame for each second up to eight, and the paper's three questions |
//! | `worker` | All, and it alone gets a persona's `pronunciations` |
//!
//! Video is asked for with the face at rest, a sentence's sound and its weights, while the sentence before
//! plays. Under 20 frames a second it is raised to 25 by ffmpeg, if that is there. Its frames are JPEG, so
//! they have no transparency. A listener's face is always the embedded one.
//!
//! | Fault | When |
//! | --- | --- |
//! | `ServerUnreachable` | No answer, one that breaks off, or one past the timeout. The service is then left alone for 10 s |
//! | `ServerRefused` | An error status, a redirect, or a `key_variable` that is not set. Nothing is sent again |
//! | `BadAnswer` | Over 128 MB; a file that is cut short; a rate outside 8 to 96 kHz; a sound that is far too long or short for its text; a video that is over 0.5 s from its sound's length |
//!
//! The cache keeps each sentence under a hash of the service's kind and model, the text, the voice, the
//! emotion to a tenth, and for video the portrait, its size and the sound. Services at two addresses do not
//! share entries. Past its size, what was used longest ago goes.

#![cfg_attr(
    not(all(feature = "elevenlabs", feature = "openai", feature = "worker")),
    allow(dead_code, reason = "each back end uses a part of what they share")
)]

mod cache;
mod client;
mod clip;
#[cfg(feature = "elevenlabs")]
mod elevenlabs;
mod interpolation;
#[cfg(feature = "openai")]
mod openai;
#[doc(hidden)]
pub mod protocol;
mod settings;
mod sound;
#[cfg(feature = "worker")]
mod worker;

use std::sync::Arc;

use resonant_face::VideoGenerator;
use resonant_mind::{Error, ErrorKind, Senses, Voice};

use self::cache::Cache;
pub use self::settings::{CacheSettings, Service, ServiceKind, Services};

impl Services {
    /// The voice for lines, behind the cache. Without a service it is `embedded`, if that is to be cached.
    pub fn voice(&self, embedded: Option<Arc<dyn Voice>>) -> Result<Option<Arc<dyn Voice>>, Error> {
        match (&self.speech, &self.cache) {
            (Some(service), _) => self.cached_voice(service).map(Some),
            (None, Some(cache)) => Ok(embedded.map(|it| Cache::new(cache, None).voice(it))),
            (None, None) => Ok(None),
        }
    }

    /// The voice for a listener's small sounds, if it is another.
    pub fn backchannel_voice(&self) -> Result<Option<Arc<dyn Voice>>, Error> {
        (self.backchannels.as_ref().map(|it| self.cached_voice(it))).transpose()
    }

    /// The senses. Those of [`ServiceKind::OpenAi`] give only words, and others may give no weights.
    pub fn senses(&self) -> Result<Option<Arc<dyn Senses>>, Error> {
        let senses = |service: &Service| -> Result<Arc<dyn Senses>, Error> {
            match service.kind {
                #[cfg(feature = "openai")]
                ServiceKind::OpenAi => Ok(Arc::new(openai::Transcriptions::new(service)?)),
                #[cfg(feature = "openai")]
                ServiceKind::OpenAiChat => Ok(Arc::new(openai::Chat::new(service)?)),
                #[cfg(feature = "worker")]
                ServiceKind::Worker => Ok(Arc::new(worker::Worker::new(service)?)),
                kind => Err(unable(kind, "perception")),
            }
        };
        self.perception.as_ref().map(senses).transpose()
    }

    /// The video generator, behind the cache.
    pub fn video(&self) -> Result<Option<Arc<dyn VideoGenerator>>, Error> {
        let Some(service) = &self.video else {
            return Ok(None);
        };
        let filmer = || -> Result<Box<dyn clip::Filmer>, Error> {
            match service.kind {
                #[cfg(feature = "worker")]
                ServiceKind::Worker => Ok(Box::new(worker::Worker::new(service)?)),
                kind => Err(unable(kind, "video")),
            }
        };
        let cache = self.cache.as_ref().map(|it| Cache::new(it, Some(service)));
        let filmer = filmer()?;
        Ok(Some(Arc::new(clip::Studio { filmer, cache })))
    }

    fn cached_voice(&self, service: &Service) -> Result<Arc<dyn Voice>, Error> {
        let voice = || -> Result<Arc<dyn Voice>, Error> {
            match service.kind {
                #[cfg(feature = "openai")]
                ServiceKind::OpenAi => Ok(Arc::new(openai::Speaker::new(service)?)),
                #[cfg(feature = "elevenlabs")]
                ServiceKind::ElevenLabs => Ok(Arc::new(elevenlabs::ElevenLabs::new(service)?)),
                #[cfg(feature = "worker")]
                ServiceKind::Worker => Ok(Arc::new(worker::Worker::new(service)?)),
                kind => Err(unable(kind, "speech")),
            }
        };
        Ok(match &self.cache {
            Some(cache) => Cache::new(cache, Some(service)).voice(voice()?),
            None => voice()?,
        })
    }
}

fn unable(kind: ServiceKind, stage: &str) -> Error {
    let (feature, is_built) = match kind {
        ServiceKind::OpenAi | ServiceKind::OpenAiChat => ("openai", cfg!(feature = "openai")),
        ServiceKind::ElevenLabs => ("elevenlabs", cfg!(feature = "elevenlabs")),
        ServiceKind::Worker => ("worker", cfg!(feature = "worker")),
    };
    match is_built {
        true => Error::new(ErrorKind::BadInput, format!("{kind:?} gives no {stage}")),
        false => {
            let message = format!("{stage} from {kind:?} needs the cargo feature `{feature}`");
            Error::new(ErrorKind::ModelMissing, message)
        }
    }
}
