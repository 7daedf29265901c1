//! What a game needs from the model folder, for the commands that fill or examine one.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use anyhow::Result;
use clap::{Args, ValueEnum};
use resonant_authoring::{is_named_as, read_persona};
use resonant_emotion::TextAdapter;
use resonant_face::{
    Animated, Artwork, DEFAULT_RESOLUTION, Landmarker, STOCK_PORTRAITS, decode_picture,
    stock_portrait,
};
use resonant_language::ModelChoice;
use resonant_mind::{Error, Frame, Persona, Voice};
use resonant_senses::EmbeddedSenses;
use resonant_store::Store;
use resonant_voice::EmbeddedVoices;
use walkdir::WalkDir;

use crate::{harness::ModelOptions, warned};

const USUAL_ASSETS: &str = "assets";

#[derive(Args)]
pub struct GameOptions {
    #[command(flatten)]
    model: ModelOptions,
    /// The game's assets, whose personas name voices and portraits [default: assets, if it is there]
    #[arg(long, value_name = "DIR")]
    assets: Option<PathBuf>,
    /// What the game does not use
    #[arg(long, value_delimiter = ',', value_name = "PART,...")]
    without: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// The language model
    Language,
    /// Speech
    Voices,
    /// Talking portraits
    Faces,
    /// Perception from sound and pixels
    Senses,
}

#[allow(clippy::large_enum_variant, reason = "a command has only a few")]
pub enum Need {
    Language(ModelChoice),
    Emotion,
    Senses,
    Voice(String),
    StockPortraits,
    Portrait(PathBuf),
}

impl GameOptions {
    /// `cast` is the voices for personas that name none.
    pub fn needs(&self, cast: Vec<String>) -> Result<Vec<Need>> {
        let (personas, uses) = (self.personas()?, |part| !self.without.contains(&part));
        let mut needs = vec![Need::Emotion];
        if uses(Part::Senses) {
            needs.push(Need::Senses);
        }
        if uses(Part::Voices) {
            let named = personas.iter().filter_map(|it| it.voice.clone());
            let voices = BTreeSet::from_iter(named.chain(cast));
            needs.extend(voices.into_iter().map(Need::Voice));
        }
        if uses(Part::Faces) {
            let own = BTreeSet::from_iter(personas.iter().filter_map(Persona::portrait_path));
            needs.push(Need::StockPortraits);
            needs.extend(own.into_iter().map(|path| Need::Portrait(path.into())));
        }
        // It is the slowest to get, so a mistake elsewhere shows first.
        if uses(Part::Language) {
            needs.push(Need::Language(self.model.choice()));
        }
        Ok(needs)
    }

    fn personas(&self) -> Result<Vec<Persona>> {
        let usual = Some(Path::new(USUAL_ASSETS)).filter(|it| it.is_dir());
        let walk = |folder| WalkDir::new(folder).follow_links(true).sort_by_file_name();
        let mut personas = Vec::new();
        for entry in self.assets.as_deref().or(usual).into_iter().flat_map(walk) {
            let path = entry?.into_path();
            if is_named_as("persona", &path) {
                personas.push(warned(read_persona(&path)?));
            }
        }
        Ok(personas)
    }
}

impl Need {
    /// Gets it from `store`. Every model but the language one is loaded, to see that it works.
    pub fn meet(&self, store: &Store) -> Result<(), Error> {
        match self {
            Self::Language(ModelChoice::Embedded(model)) => model.fetch(store).map(drop),
            Self::Language(_) => Ok(()),
            Self::Emotion => TextAdapter::load(store).map(drop),
            Self::Senses => EmbeddedSenses::load(store).map(drop),
            Self::Voice(name) => EmbeddedVoices::new(store.clone()).prepare(name),
            Self::StockPortraits => Landmarker::load(store).and(self.pictures(store)).map(drop),
            Self::Portrait(path) => animate(path, store).map(drop),
        }
    }

    /// What a portrait's artist may want to know, such as why it only sways.
    pub fn note(&self, store: &Store) -> Option<String> {
        let Self::Portrait(path) = self else {
            return None;
        };
        let face = animate(path, store).ok()?;
        let notes = Vec::from_iter(face.fault.iter().map(Error::to_string).chain(face.notes));
        (!notes.is_empty()).then(|| notes.join(". "))
    }

    /// Those in which a face is looked for.
    pub fn pictures(&self, store: &Store) -> Result<Vec<Frame>, Error> {
        match self {
            Self::StockPortraits => (STOCK_PORTRAITS.iter())
                .map(|id| stock_portrait(store, id))
                .collect(),
            Self::Portrait(path) => {
                let artwork = Artwork::read(path);
                artwork
                    .picture()
                    .into_iter()
                    .map(|it| decode_picture(it?))
                    .collect()
            }
            _ => Ok(Vec::new()),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Language(ModelChoice::Embedded(model)) => {
                format!("the language model {}", model.name)
            }
            Self::Language(_) => "the language model's server".into(),
            Self::Emotion => "the emotion model and ONNX Runtime".into(),
            Self::Senses => "hearing and sight".into(),
            Self::Voice(name) => format!("the voice {name}"),
            Self::StockPortraits => "the face models and stock portraits".into(),
            Self::Portrait(path) => format!("the portrait {}", path.display()),
        }
    }
}

fn animate(path: &Path, store: &Store) -> Result<Animated, Error> {
    Animated::new(&Artwork::read(path), DEFAULT_RESOLUTION, || {
        Landmarker::load(store)
    })
}
