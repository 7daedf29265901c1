use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
    str::FromStr,
    time::Duration,
};

use resonant_mind::{Error, ErrorKind, Spelt, read_keyword};
use serde::{Deserialize, Deserializer, de};

const VERSION: u32 = 1;

/// Which stages other machines do. A stage with none stays embedded.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Services {
    #[serde(deserialize_with = "resonant_mind::read_version")]
    version: u32,
    /// Voices the lines.
    pub speech: Option<Service>,
    /// Voices a listener's small sounds. Without it, `speech` does.
    pub backchannels: Option<Service>,
    /// Reads words and feeling from sound and pictures.
    pub perception: Option<Service>,
    /// Films the speaker.
    pub video: Option<Service>,
    /// Keeps finished speech and video on disk.
    pub cache: Option<CacheSettings>,
}

impl Services {
    /// Reads a TOML file. The cache's folder is relative to it.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = resonant_authoring::read_text(path)?;
        let mut services: Self = text.parse().map_err(|it: Error| it.about(path.display()))?;
        if let Some(cache) = &mut services.cache {
            cache.folder = path.parent().unwrap_or(path).join(&cache.folder);
        }
        Ok(services)
    }
}

impl FromStr for Services {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            #[serde(
                default = "resonant_mind::first_version",
                deserialize_with = "resonant_mind::read_version"
            )]
            version: u32,
        }
        // The parser's own display quotes the line, where a key may have been typed.
        let explain = |cause: toml::de::Error| {
            let before = text.get(..cause.span().map_or(0, |it| it.start));
            let line = before.unwrap_or_default().matches('\n').count() + 1;
            Error::new(
                ErrorKind::BadFile,
                format!("line {line}: {}", cause.message()),
            )
        };
        match toml::from_str::<Header>(text).map_err(explain)?.version {
            VERSION => toml::from_str(text).map_err(explain),
            version => {
                let message = format!("version {version} is unknown to this release");
                Err(Error::new(ErrorKind::BadFile, message))
            }
        }
    }
}

/// The API that a [`Service`] has.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ServiceKind {
    /// `/audio/speech` for speech, and `/audio/transcriptions` for perception.
    OpenAi,
    /// A chat model that takes pictures and sound, for perception.
    #[serde(rename = "openai-chat")]
    OpenAiChat,
    /// ElevenLabs, for speech.
    ElevenLabs,
    /// `resonant serve`, or any worker with its protocol, for every stage.
    Worker,
}

/// One service.
#[derive(Clone, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Service {
    /// Its API.
    #[serde(deserialize_with = "kind")]
    pub kind: ServiceKind,
    /// The API's base. Without one it is the vendor's, or a worker's on this machine.
    pub url: Option<String>,
    /// The service's name for the model.
    pub model: Option<String>,
    /// The environment variable that holds its key or token. No other is ever read.
    pub key_variable: Option<String>,
    /// How long a whole answer may take, in a file in seconds. After that the embedded model steps in.
    #[serde(default = "usual_timeout", deserialize_with = "seconds")]
    pub timeout: Duration,
    /// The service's voice for each name that personas use. Any other name is sent as it is.
    #[serde(default)]
    pub voices: BTreeMap<String, String>,
    #[serde(skip)]
    pub(crate) key: Option<String>,
}

fn kind<'de, D: Deserializer<'de>>(from: D) -> Result<ServiceKind, D::Error> {
    read_keyword(&String::deserialize(from)?)
}

fn usual_timeout() -> Duration {
    Duration::from_secs(20)
}

fn seconds<'de, D: Deserializer<'de>>(from: D) -> Result<Duration, D::Error> {
    Duration::try_from_secs_f64(Spelt::deserialize(from)?.0)
        .map_err(|_| de::Error::custom("`timeout` must be a number of seconds"))
}

impl Service {
    /// One with the defaults of its kind.
    pub fn new(kind: ServiceKind) -> Self {
        Self {
            kind,
            url: None,
            model: None,
            key_variable: None,
            timeout: usual_timeout(),
            voices: BTreeMap::new(),
            key: None,
        }
    }

    /// Sets [`Self::url`].
    #[must_use]
    pub fn with_url(mut self, url: impl Into<String>) -> Self {
        self.url = Some(url.into());
        self
    }

    /// Sets the key, which is never printed or saved.
    #[must_use]
    pub fn with_key(mut self, key: impl Into<String>) -> Self {
        self.key = Some(key.into());
        self
    }

    pub(crate) fn voice_for<'a>(&'a self, name: &'a str) -> &'a str {
        self.voices.get(name).map_or(name, String::as_str)
    }
}

impl fmt::Debug for Service {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut service = f.debug_struct("Service");
        (service
            .field("kind", &self.kind)
            .field("model", &self.model))
        .finish_non_exhaustive()
    }
}

/// Where finished speech and video are kept.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CacheSettings {
    /// The folder.
    pub folder: PathBuf,
    /// Past this size, what was used longest ago is deleted.
    #[serde(default = "usual_megabytes", deserialize_with = "megabytes")]
    pub megabytes: u64,
    /// For a shipped game: no service is asked and nothing is written. What is not in the folder is
    /// left to the embedded models.
    #[serde(default)]
    pub baked: bool,
}

fn usual_megabytes() -> u64 {
    1024
}

fn megabytes<'de, D: Deserializer<'de>>(from: D) -> Result<u64, D::Error> {
    Spelt::deserialize(from).map(|it| it.0)
}

impl CacheSettings {
    /// A cache of the usual size, 1,024 MB.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            megabytes: usual_megabytes(),
            baked: false,
        }
    }
}
