//! Loading a model on first use, off the main thread.

use std::sync::{
    Arc, Mutex, OnceLock, PoisonError,
    atomic::{AtomicUsize, Ordering},
};

use bevy::prelude::*;
use resonant_mind::Error;
use resonant_store::{InstallStep, Progress, Store};

use crate::bridge::{self, Bridge};

/// A store, and what is being loaded from it.
#[derive(Clone)]
pub(super) struct Shelf {
    pub store: Store,
    pub progress: Arc<Mutex<Vec<Progress>>>,
    pub loading: Arc<AtomicUsize>,
}

impl Shelf {
    pub fn new(store: Store) -> Self {
        let progress = Arc::<Mutex<Vec<Progress>>>::default();
        let under_way = progress.clone();
        let store = store.with_progress(move |news| {
            let mut under_way = under_way.lock().unwrap_or_else(PoisonError::into_inner);
            under_way.retain(|old| old.model != news.model);
            under_way.extend(Some(news.clone()).filter(|news| news.step != InstallStep::Ended));
            under_way.sort_by(|a, b| a.model.cmp(&b.model));
        });
        Self {
            store,
            progress,
            loading: default(),
        }
    }

    pub fn lazy<T: ?Sized + Send + Sync + 'static>(
        &self,
        load: impl Fn(&Store) -> Result<Arc<T>, Error> + Send + Sync + 'static,
    ) -> Lazy<T> {
        let shelf = self.clone();
        let load = move || {
            let _loading = Loading::begin(&shelf.loading);
            load(&shelf.store)
        };
        Lazy(Arc::new(Slot {
            model: OnceLock::new(),
            load: Mutex::new(Box::new(load)),
        }))
    }

    pub fn ready<T: ?Sized + Send + Sync + 'static>(&self, model: Arc<T>) -> Lazy<T> {
        self.lazy(move |_| Ok(model.clone()))
    }
}

/// Counts as one load until it is dropped, which a panic does too.
struct Loading<'a>(&'a AtomicUsize);

impl<'a> Loading<'a> {
    fn begin(count: &'a AtomicUsize) -> Self {
        count.fetch_add(1, Ordering::Relaxed);
        Self(count)
    }
}

impl Drop for Loading<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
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
        if let Some(model) = self.0.model.get() {
            return Ok(model.clone());
        }
        let lazy = self.clone();
        bridge::blocking(move || lazy.load()).await
    }

    /// Another model, which is made from this one.
    #[cfg(feature = "emotion")]
    pub fn map<U: ?Sized>(&self, make: impl Fn(Arc<T>) -> Arc<U> + Send + 'static) -> Lazy<U> {
        let source = self.clone();
        Lazy(Arc::new(Slot {
            model: OnceLock::new(),
            load: Mutex::new(Box::new(move || source.load().map(&make))),
        }))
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Deadlines stand still while anything is loading.
    #[test]
    fn a_loader_that_panics_is_no_longer_loading() {
        let shelf = Shelf::new(Store::default());
        let model: Lazy<()> = shelf.lazy(|_| panic!("a damaged file"));
        assert!(bridge::block_on(model.get()).is_err());
        assert_eq!(shelf.loading.load(Ordering::Relaxed), 0);
    }
}
