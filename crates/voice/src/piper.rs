//! Piper's voices: one small model each.

mod espeak;
mod graph;
mod model;
mod phonemes;

use std::{
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use loqui_g2p::Dialect;
use resonant_mind::{Error, ErrorKind};
use resonant_store::Store;

use self::model::Model;
use crate::{delivery::Delivery, dictionary, said::Said, vocoder};

/// Women and men in turn, clearest first. The last costs several times as much to run.
pub(crate) const NAMES: [&str; 5] = ["kristin", "john", "ljspeech", "norman", "cori"];
/// Enough for the whole cast to speak in turn.
const MAX_LOADED: usize = NAMES.len();

/// A voice, empty until it has loaded. Its own lock lets other voices speak meanwhile.
type Slot = Arc<Mutex<Option<Model>>>;

/// The voices that spoke last, with the most recent at the end.
#[derive(Default)]
pub(crate) struct Piper(Mutex<Vec<(String, Slot)>>);

impl Piper {
    pub fn prepare(&self, store: &Store, name: &str) -> Result<(), Error> {
        self.with_model(store, name, |_| dictionary::of(Dialect::British).map(drop))
    }

    /// Each sentence of spelt-out English.
    pub fn say(
        &self,
        store: &Store,
        name: &str,
        spoken: &str,
        delivery: Delivery,
    ) -> Result<Vec<Said>, Error> {
        self.voice(store, name, &phonemes::sentences(spoken)?, delivery)
    }

    pub fn say_any_language(
        &self,
        store: &Store,
        name: &str,
        text: &str,
        phonemiser: &Path,
        delivery: Delivery,
    ) -> Result<Vec<Said>, Error> {
        let language = self.with_model(store, name, |model| Ok(model.language().to_owned()))?;
        let sentences = espeak::sentences(phonemiser, &language, text)?;
        self.voice(store, name, &sentences, delivery)
    }

    fn voice(
        &self,
        store: &Store,
        name: &str,
        sentences: &[String],
        delivery: Delivery,
    ) -> Result<Vec<Said>, Error> {
        let voice = |ipa: &String| {
            let mut said = self.with_model(store, name, |it| it.say(ipa, delivery.duration))?;
            if delivery.moves_pitch() {
                vocoder::repitch(&mut said.samples, said.sample_rate, delivery)
                    .map_err(ErrorKind::ModelFailed.about("the vocoder failed"))?;
            }
            Ok(said)
        };
        sentences.iter().map(voice).collect()
    }

    fn with_model<T>(
        &self,
        store: &Store,
        name: &str,
        work: impl FnOnce(&mut Model) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let slot = self.slot(name);
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let model = match &mut *slot {
            Some(model) => model,
            empty => empty.insert(Model::load(store, name)?),
        };
        work(model)
    }

    fn slot(&self, name: &str) -> Slot {
        let mut loaded = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = match loaded.iter().position(|(other, _)| other == name) {
            Some(index) => loaded.remove(index).1,
            None => Slot::default(),
        };
        if loaded.len() == MAX_LOADED {
            loaded.remove(0);
        }
        loaded.push((name.into(), slot.clone()));
        slot
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_voice_unused_for_longest_is_dropped() {
        let piper = Piper::default();
        let [first, second] = [0, 1].map(|index| Arc::downgrade(&piper.slot(NAMES[index])));
        for name in [NAMES[2], NAMES[3], NAMES[0], NAMES[4], "another"] {
            piper.slot(name);
        }
        assert!(first.upgrade().is_some());
        assert!(second.upgrade().is_none());
    }
}
