use std::{
    fmt,
    sync::{
        Arc, Mutex, OnceLock, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
};

use bevy::prelude::*;
use resonant_language::ModelChoice;
use resonant_mind::{EmotionAdapter, Error, LanguageModel, Senses, Voice};
use resonant_store::{Progress, Step, Store};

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
    pub(crate) language: Lazy<dyn LanguageModel>,
    pub(crate) emotion: Option<Lazy<dyn EmotionAdapter>>,
    pub(crate) voice: Option<Arc<dyn Voice>>,
    pub(crate) senses: Option<Lazy<dyn Senses>>,
    #[cfg(feature = "portrait")]
    pub(crate) landmarker: Lazy<resonant_face::Landmarker>,
}

impl Models {
    /// The default of every model whose cargo feature is on, kept in `store`.
    pub fn new(store: Store) -> Self {
        let shelf = Shelf::new(store);
        let models = Self {
            language: shelf.lazy(|store| ModelChoice::default().load(store)),
            emotion: None,
            voice: None,
            senses: None,
            #[cfg(feature = "portrait")]
            landmarker: shelf.lazy(|store| resonant_face::Landmarker::load(store).map(Arc::new)),
            shelf,
        };
        Self {
            #[cfg(feature = "emotion")]
            emotion: Some(
                models
                    .shelf
                    .lazy(|store| Ok(Arc::new(resonant_emotion::TextAdapter::load(store)?) as _)),
            ),
            #[cfg(feature = "voice")]
            voice: Some(Arc::new(resonant_voice::Piper::new(models.store().clone()))),
            #[cfg(feature = "senses")]
            senses: Some(
                models
                    .shelf
                    .lazy(|store| Ok(Arc::new(resonant_senses::LocalSenses::load(store)?) as _)),
            ),
            ..models
        }
    }

    /// Only this language model: no voice, no emotion weights and no senses.
    pub fn text_only(model: impl LanguageModel + 'static) -> Self {
        let mut models = Self::default().with_language_model(model).without_voice();
        (models.emotion, models.senses) = (None, None);
        models
    }

    /// Chooses an [`EmbeddedModel`](crate::EmbeddedModel) or a [`ServerModel`](crate::ServerModel).
    #[must_use]
    pub fn with_language(mut self, choice: impl Into<ModelChoice>) -> Self {
        let choice = choice.into();
        self.language = self.shelf.lazy(move |store| choice.load(store));
        self
    }

    /// Uses a language model of your own.
    #[must_use]
    pub fn with_language_model(mut self, model: impl LanguageModel + 'static) -> Self {
        self.language = self.shelf.ready(Arc::new(model));
        self
    }

    /// Uses an emotion adapter of your own.
    #[must_use]
    pub fn with_emotion_adapter(mut self, adapter: impl EmotionAdapter + 'static) -> Self {
        self.emotion = Some(self.shelf.ready(Arc::new(adapter)));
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
        self.voice = None;
        self
    }

    /// Uses senses of your own.
    #[must_use]
    pub fn with_senses(mut self, senses: impl Senses + 'static) -> Self {
        self.senses = Some(self.shelf.ready(Arc::new(senses)));
        self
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

/// A store, and what is being loaded from it.
#[derive(Clone)]
struct Shelf {
    store: Store,
    progress: Arc<Mutex<Vec<Progress>>>,
    loading: Arc<AtomicUsize>,
}

impl Shelf {
    fn new(store: Store) -> Self {
        let progress = Arc::<Mutex<Vec<Progress>>>::default();
        let under_way = progress.clone();
        let store = store.with_progress(move |news| {
            let mut under_way = under_way.lock().unwrap_or_else(PoisonError::into_inner);
            under_way.retain(|old| old.model != news.model);
            under_way.extend(Some(news.clone()).filter(|news| news.step != Step::Ended));
            under_way.sort_by(|a, b| a.model.cmp(&b.model));
        });
        Self {
            store,
            progress,
            loading: default(),
        }
    }

    fn lazy<T: ?Sized + Send + Sync + 'static>(
        &self,
        load: impl Fn(&Store) -> Result<Arc<T>, Error> + Send + Sync + 'static,
    ) -> Lazy<T> {
        let shelf = self.clone();
        let load = move || {
            shelf.loading.fetch_add(1, Ordering::Relaxed);
            let model = load(&shelf.store);
            shelf.loading.fetch_sub(1, Ordering::Relaxed);
            model
        };
        Lazy(Arc::new(Slot {
            model: OnceLock::new(),
            load: Mutex::new(Box::new(load)),
        }))
    }

    fn ready<T: ?Sized + Send + Sync + 'static>(&self, model: Arc<T>) -> Lazy<T> {
        self.lazy(move |_| Ok(model.clone()))
    }
}

/// A model that loads on first use. A failure is not remembered, so the next use tries again.
pub(crate) struct Lazy<T: ?Sized>(Arc<Slot<T>>);

struct Slot<T: ?Sized> {
    model: OnceLock<Arc<T>>,
    load: Mutex<Box<dyn Fn() -> Result<Arc<T>, Error> + Send>>,
}

impl<T: ?Sized + Send + Sync + 'static> Lazy<T> {
    /// Blocks until the model is ready.
    pub fn load(&self) -> Result<Arc<T>, Error> {
        let load = self.0.load.lock().unwrap_or_else(PoisonError::into_inner);
        let model = self.0.model.get().cloned().map_or_else(&*load, Ok)?;
        Ok(self.0.model.get_or_init(|| model).clone())
    }

    pub async fn get(&self) -> Result<Arc<T>, Error> {
        let lazy = self.clone();
        bridge::blocking(move || lazy.load()).await
    }

    /// Starts loading now. Whoever needs the model will meet any error again, and report it.
    pub fn warm_up(&self, bridge: &Bridge) {
        if self.0.model.get().is_none() {
            let lazy = self.clone();
            bridge.detach(move || drop(lazy.load()));
        }
    }
}

impl<T: ?Sized> Clone for Lazy<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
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
