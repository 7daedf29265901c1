mod loading;
#[cfg(feature = "services")]
pub(crate) mod services;

use std::{
    fmt,
    sync::{Arc, PoisonError, atomic::Ordering},
};

use bevy::prelude::*;
use resonant_face::VideoGenerator;
use resonant_language::ModelChoice;
use resonant_mind::{
    Author, ByStage, Call, Embedder, EmotionAdapter, EmotionWeights, Error, Field, LanguageModel,
    Prompt, Recall, Senses, Stage, Voice,
};
use resonant_store::{Progress, Store};

pub(crate) use self::loading::Lazy;
use self::loading::Shelf;
use crate::{
    Agent, Stalled,
    bridge::{self, Bridge},
    failure::Reported,
};

/// The models that agents use. Each is downloaded and loaded when first needed, off the main thread.
///
/// Replace the resource at any time to change models; [`Stalled`] conversations then try again.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_resonant_minds::prelude::*;
/// # let mut app = App::new();
/// let server = ServerModel::new("http://localhost:11434/v1", "llama3.2");
/// app.insert_resource(Models::default().with_language(server));
/// ```
#[derive(Clone, Resource)]
pub struct Models {
    shelf: Shelf,
    pub(crate) language: Language,
    pub(crate) emotion: Option<Lazy<dyn EmotionAdapter>>,
    recall: Option<Lazy<Recall>>,
    pub(crate) voice: Option<Arc<dyn Voice>>,
    pub(crate) backchannel_voice: Option<Arc<dyn Voice>>,
    pub(crate) video: Option<Arc<dyn VideoGenerator>>,
    pub(crate) senses: Option<Lazy<dyn Senses>>,
    /// Whether a stage's own model, or a service that perceives, charges for work that is thrown away.
    has_billed_part: bool,
    #[cfg(feature = "services")]
    covered: services::Covered,
    #[cfg(feature = "portrait")]
    pub(crate) landmarker: Lazy<resonant_face::Landmarker>,
}

impl Models {
    /// The default of every model whose cargo feature is on, kept in `store`.
    pub fn new(store: Store) -> Self {
        let shelf = Shelf::new(store);
        let models = Self {
            language: Language {
                usual: shelf.lazy(|store| ModelChoice::default().load(store)),
                choice: Some(default()),
                stages: Vec::new(),
            },
            emotion: None,
            recall: None,
            voice: None,
            backchannel_voice: None,
            video: None,
            senses: None,
            has_billed_part: false,
            #[cfg(feature = "services")]
            covered: default(),
            #[cfg(feature = "portrait")]
            landmarker: shelf.lazy(|store| resonant_face::Landmarker::load(store).map(Arc::new)),
            shelf,
        };
        #[cfg(feature = "emotion")]
        let adapter =
            (models.shelf).lazy(|store| resonant_emotion::TextAdapter::load(store).map(Arc::new));
        #[cfg(feature = "senses")]
        let senses = {
            #[cfg(feature = "emotion")]
            let adapter = adapter.clone();
            models.shelf.lazy(move |store| {
                let senses = resonant_senses::EmbeddedSenses::load(store)?;
                #[cfg(feature = "emotion")]
                let senses = senses.with_adapter(adapter.load()?);
                Ok(Arc::new(senses) as _)
            })
        };
        Self {
            #[cfg(feature = "emotion")]
            emotion: Some(adapter.map(|adapter| adapter as _)),
            #[cfg(feature = "emotion")]
            recall: Some(adapter.map(|adapter| Arc::new(Recall::new(adapter)))),
            #[cfg(feature = "voice")]
            voice: Some(Arc::new(resonant_voice::EmbeddedVoices::new(
                models.store().clone(),
            ))),
            #[cfg(feature = "senses")]
            senses: Some(senses),
            ..models
        }
    }

    /// Only this language model: no voice, no emotion weights, no embeddings and no senses.
    pub fn text_only(model: impl LanguageModel + 'static) -> Self {
        let mut models = Self::default().with_language_model(model).without_voice();
        (models.emotion, models.recall, models.senses) = (None, None, None);
        models
    }

    /// Chooses an [`EmbeddedModel`](crate::EmbeddedModel) or a [`ServerModel`](crate::ServerModel).
    #[must_use]
    pub fn with_language(mut self, choice: impl Into<ModelChoice>) -> Self {
        let choice = choice.into();
        self.language.choice = Some(choice.clone());
        self.language.usual = self.shelf.lazy(move |store| choice.load(store));
        self
    }

    /// Chooses another model for some stages, such as a cheap one for the judges.
    ///
    /// ```
    /// # use bevy_resonant_minds::{mind::Stage, prelude::*};
    /// let openai = |model| ServerModel::new("https://api.openai.com/v1", model);
    /// let models = Models::default()
    ///     .with_language(openai("gpt-6-luna"))
    ///     .with_language_for([Stage::Judges, Stage::Reaction], EmbeddedModel::new("fast"));
    /// ```
    #[must_use]
    pub fn with_language_for(
        mut self,
        stages: impl IntoIterator<Item = Stage>,
        choice: impl Into<ModelChoice>,
    ) -> Self {
        let choice = choice.into();
        self.has_billed_part |= !choice.may_think_ahead();
        let model = self.shelf.lazy(move |store| choice.load(store));
        (self.language.stages).extend(stages.into_iter().map(|stage| (stage, model.clone())));
        self
    }

    /// Uses a language model of your own.
    #[must_use]
    pub fn with_language_model(mut self, model: impl LanguageModel + 'static) -> Self {
        self.language.choice = None;
        self.language.usual = self.shelf.ready(Arc::new(model));
        self
    }

    /// Uses an emotion adapter of your own.
    #[must_use]
    pub fn with_emotion_adapter(mut self, adapter: impl EmotionAdapter + 'static) -> Self {
        self.emotion = Some(self.shelf.ready(Arc::new(adapter)));
        self
    }

    /// Finds lore and old lines with an embedder of your own.
    #[must_use]
    pub fn with_embedder(mut self, embedder: impl Embedder + 'static) -> Self {
        self.recall = Some(self.shelf.ready(Arc::new(Recall::new(Arc::new(embedder)))));
        self
    }

    /// Uses a voice of your own.
    #[must_use]
    pub fn with_voice(mut self, voice: impl Voice + 'static) -> Self {
        self.voice = Some(Arc::new(voice));
        self
    }

    /// Makes agents silent. A line then lasts as long as it takes to read.
    #[must_use]
    pub fn without_voice(mut self) -> Self {
        (self.voice, self.backchannel_voice) = (None, None);
        self
    }

    /// Has a generator of your own film each sentence of a [`TalkingHead`](crate::TalkingHead). Where
    /// it fails, the animated face carries the line.
    #[must_use]
    pub fn with_video(mut self, generator: impl VideoGenerator + 'static) -> Self {
        self.video = Some(Arc::new(generator));
        self
    }

    /// Uses senses of your own.
    #[must_use]
    pub fn with_senses(mut self, senses: impl Senses + 'static) -> Self {
        self.senses = Some(self.shelf.ready(Arc::new(senses)));
        self
    }

    /// The language model that was chosen, unless it is one of your own.
    pub fn language(&self) -> Option<&ModelChoice> {
        self.language.choice.as_ref()
    }

    /// Loads the language model and has it write a few words, to see that it works. It blocks, so call
    /// it on a thread of your own.
    pub fn test_language(&self) -> Result<String, Error> {
        let prompt = Prompt::default().with(Author::System, "You are an innkeeper.".into());
        let call = Call::new(Stage::Candidates, prompt, "Greet a guest.".into());
        let greeting = Field::new("greeting", "a short greeting".into(), "".into(), 16).brief();
        self.ask_language(async |model| Ok(model.fill(call, vec![greeting]).await?.concat()))
    }

    /// Loads the language model and runs `work` with it, for calls of your own. It blocks too.
    pub fn ask_language<T>(
        &self,
        work: impl AsyncFnOnce(Arc<dyn LanguageModel>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        bridge::block_on(work(self.language.usual.load()?))
    }

    /// The weights of an emotion in words. Without an adapter or words, they are neutral. It blocks.
    pub fn emotion_weights(&self, description: &str) -> Result<EmotionWeights, Error> {
        match self.emotion.as_ref().filter(|_| !description.is_empty()) {
            Some(adapter) => adapter.load()?.weights(description),
            None => Ok(EmotionWeights::NEUTRAL),
        }
    }

    /// The names that a persona's `voice` may have.
    pub fn voices(&self) -> Vec<String> {
        self.voice
            .as_ref()
            .map(|voice| voice.names())
            .unwrap_or_default()
    }

    /// Where the models are kept.
    pub fn store(&self) -> &Store {
        &self.shelf.store
    }

    /// The downloads and conversions that are under way, for a loading screen.
    pub fn progress(&self) -> Vec<Progress> {
        self.shelf
            .progress
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    /// Whether a model is being downloaded or read into memory.
    pub fn is_loading(&self) -> bool {
        self.shelf.loading.load(Ordering::Relaxed) > 0
    }

    pub(crate) fn may_think_ahead(&self) -> bool {
        !self.has_billed_part && self.language().is_none_or(ModelChoice::may_think_ahead)
    }

    /// It goes by words alone if the embedder cannot load, which reading an emotion will report.
    pub(crate) async fn recall(&self) -> Recall {
        match &self.recall {
            Some(recall) => recall
                .get()
                .await
                .map_or_else(|_| default(), |it| (*it).clone()),
            None => default(),
        }
    }

    pub(crate) async fn weigh_emotion(&self, words: String) -> Result<EmotionWeights, Error> {
        let models = self.clone();
        bridge::blocking(move || models.emotion_weights(&words)).await
    }
}

/// The language model, and those that some stages use instead.
#[derive(Clone)]
pub(crate) struct Language {
    usual: Lazy<dyn LanguageModel>,
    choice: Option<ModelChoice>,
    stages: Vec<(Stage, Lazy<dyn LanguageModel>)>,
}

impl Language {
    pub async fn get(&self) -> Result<Arc<dyn LanguageModel>, Error> {
        let mut models = ByStage::new(self.usual.get().await?);
        for (stage, model) in &self.stages {
            models = models.with(*stage, model.get().await?);
        }
        Ok(Arc::new(models))
    }
}

impl Default for Models {
    fn default() -> Self {
        Self::new(Store::default())
    }
}

impl fmt::Debug for Models {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Models")
            .field("store", self.store())
            .finish_non_exhaustive()
    }
}

/// Gives everything that failed on the old models another chance on the new.
pub(crate) fn adopt(
    mut commands: Commands,
    models: Res<Models>,
    bridge: Res<Bridge>,
    mut reported: ResMut<Reported>,
    stalled: Query<Entity, With<Stalled>>,
    mut agents: Query<&mut Agent>,
    mut in_use: Local<Option<Models>>,
) {
    if !models.is_changed() {
        return;
    }
    // Freeing a model takes longer than a frame.
    if let Some(old) = in_use.replace(models.clone()) {
        bridge.detach(|| drop(old));
    }
    *reported = default();
    agents.iter_mut().for_each(|mut agent| agent.set_changed());
    for conversation in stalled {
        commands.entity(conversation).try_remove::<Stalled>();
    }
}
