use std::{num::NonZero, sync::Arc, thread};

use resonant_mind::{Error, ErrorKind, Language, LanguageModel};
use resonant_store::Store;

use crate::ServerModel;

/// Which language model to use.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ModelChoice {
    /// One that runs inside the game.
    Embedded(EmbeddedModel),
    /// One on an OpenAI-compatible server.
    Server(ServerModel),
}

impl ModelChoice {
    /// The choice that the flags `--model`, `--server` and `--key-variable` describe.
    #[doc(hidden)]
    pub fn from_flags(
        model: Option<&str>,
        server: Option<&str>,
        key_variable: Option<&str>,
    ) -> Self {
        match server {
            // A server that holds one model ignores the name.
            Some(url) => Self::Server(ServerModel {
                key_variable: key_variable.map(String::from),
                ..ServerModel::new(url, model.unwrap_or("default"))
            }),
            None => model.map(EmbeddedModel::new).unwrap_or_default().into(),
        }
    }

    /// Whether it is a preset whose publisher does not list `language`.
    pub fn lacks(&self, language: Language) -> bool {
        let listed = match self {
            Self::Embedded(model) => match model.name.as_str() {
                "default" => "ar cs de en es fr it ja ko nl pt zh",
                "fast" | "small" | "tiny" => "en",
                _ => return false,
            },
            Self::Server(_) => return false,
        };
        !listed.split(' ').any(|it| it == language.code())
    }

    /// Whether it may be given work that is sometimes thrown away.
    #[doc(hidden)]
    pub fn may_think_ahead(&self) -> bool {
        match self {
            Self::Embedded(_) => true,
            Self::Server(model) => model.may_think_ahead(),
        }
    }

    /// Downloads and loads the model, blocking until it is ready. A server is not contacted yet.
    pub fn load(
        &self,
        #[cfg_attr(
            not(feature = "embedded"),
            expect(unused_variables, reason = "servers have no files")
        )]
        store: &Store,
    ) -> Result<Arc<dyn LanguageModel>, Error> {
        let feature = match self {
            #[cfg(feature = "embedded")]
            Self::Embedded(model) => {
                return Ok(Arc::new(crate::embedded::Embedded::load(model, store)?));
            }
            #[cfg(feature = "server")]
            Self::Server(model) => return Ok(Arc::new(crate::server::Server::new(model)?)),
            #[allow(unreachable_patterns, reason = "reachable when a feature is off")]
            Self::Embedded(_) => "embedded",
            #[allow(unreachable_patterns, reason = "reachable when a feature is off")]
            Self::Server(_) => "server",
        };
        let message = format!("this language model needs the cargo feature `{feature}`");
        Err(Error::new(ErrorKind::ModelMissing, message))
    }
}

impl Default for ModelChoice {
    fn default() -> Self {
        EmbeddedModel::default().into()
    }
}

impl From<EmbeddedModel> for ModelChoice {
    fn from(model: EmbeddedModel) -> Self {
        Self::Embedded(model)
    }
}

impl From<ServerModel> for ModelChoice {
    fn from(model: ServerModel) -> Self {
        Self::Server(model)
    }
}

/// A GGUF chat model that llama.cpp runs inside the game.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EmbeddedModel {
    /// One of [`Self::PRESETS`], a GGUF file's path, or `hf:owner/repo/file.gguf`.
    pub name: String,
    /// The tokens that are cached, over all agents. No prompt can be longer.
    pub context_tokens: u32,
    /// The threads that it computes on.
    pub threads: usize,
    /// The most layers that go to a GPU. By default all do that fit beside the game, and with 0 no GPU
    /// is touched.
    pub gpu_layers: u32,
}

impl EmbeddedModel {
    /// The models that go by a short name. A later release may add to them.
    pub const PRESETS: &[&str] = &["default", "fast", "quality", "small", "tiny"];

    /// The model that `name` names; see [`EmbeddedModel::name`].
    pub fn new(name: impl Into<String>) -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            name: name.into(),
            context_tokens: 6144,
            // Hyperthreads add nothing to matrix products.
            threads: (cores / 2).clamp(2, 8).min(cores),
            gpu_layers: u32::MAX,
        }
    }

    /// The GGUF file, downloaded and converted first if need be. llama.cpp's back ends go into the
    /// store too.
    #[cfg(feature = "embedded")]
    pub fn fetch(&self, store: &Store) -> Result<std::path::PathBuf, Error> {
        resonant_llama::fetch(store)?;
        crate::embedded::locate(&self.name, store).map(|it| it.path)
    }
}

impl Default for EmbeddedModel {
    fn default() -> Self {
        Self::new("default")
    }
}
