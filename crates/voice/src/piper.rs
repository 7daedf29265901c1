mod graph;
mod model;
mod phonemes;

use std::{
    fmt,
    sync::{Arc, Mutex, PoisonError},
};

use resonant_mind::{Audio, Error, ErrorKind, Speech, SpeechRequest, Voice};
use resonant_store::Store;

use self::model::{Model, SAMPLE_RATE};
use crate::{delivery::Delivery, spell_out, visemes::timed_visemes};

/// Women and men in turn, clearest first. The last costs several times as much to run.
const NAMES: [&str; 5] = ["kristin", "john", "ljspeech", "norman", "cori"];
const MAX_LOADED: usize = 4;

/// A voice, empty until it has loaded. Its own lock lets other voices speak meanwhile.
type Slot = Arc<Mutex<Option<Model>>>;

/// The Piper voices, run by ONNX Runtime.
///
/// A voice is downloaded and loaded when it is first needed, and the four that spoke last stay in
/// memory. Names match in any letter case. The same request always gives the same samples.
pub struct Piper {
    store: Store,
    /// The most recently used comes last.
    loaded: Mutex<Vec<(&'static str, Slot)>>,
}

impl Piper {
    /// The most characters that one request may hold.
    pub const MAX_CHARACTERS: usize = 2000;

    /// Voices from `store`. Nothing is loaded yet.
    pub fn new(store: Store) -> Self {
        Self {
            store,
            loaded: Mutex::default(),
        }
    }

    fn with_model<T>(
        &self,
        name: &'static str,
        work: impl FnOnce(&mut Model) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let slot = self.slot(name);
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        let model = match &mut *slot {
            Some(model) => model,
            empty => empty.insert(Model::load(&self.store, name)?),
        };
        work(model)
    }

    fn slot(&self, name: &'static str) -> Slot {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = match loaded.iter().position(|&(other, _)| other == name) {
            Some(index) => loaded.remove(index).1,
            None => Slot::default(),
        };
        if loaded.len() == MAX_LOADED {
            loaded.remove(0);
        }
        loaded.push((name, slot.clone()));
        slot
    }
}

impl Voice for Piper {
    fn names(&self) -> Vec<String> {
        NAMES.map(String::from).into()
    }

    fn prepare(&self, voice: &str) -> Result<(), Error> {
        self.with_model(known_name(voice)?, |_| phonemes::prepare())
    }

    fn speak(&self, request: &SpeechRequest) -> Result<Speech, Error> {
        let name = known_name(&request.voice)?;
        if request.text.chars().nth(Self::MAX_CHARACTERS).is_some() {
            let limit = Self::MAX_CHARACTERS;
            let message = format!("a voice says at most {limit} characters at a time");
            return Err(Error::new(ErrorKind::BadInput, message));
        }
        let spoken = spell_out(&request.text);
        let delivery = Delivery::new(request.emotion);
        let (mut samples, mut symbols) = (Vec::new(), Vec::new());
        for sentence in phonemes::sentences(&spoken)? {
            let mut said =
                self.with_model(name, |model| model.say(&sentence, delivery.duration))?;
            let voiced = said.samples.len();
            delivery.finish(&mut said.samples, SAMPLE_RATE);
            symbols.extend(said.symbols);
            symbols.push(('.', said.samples.len() - voiced));
            samples.extend(said.samples);
        }
        let visemes = timed_visemes(&symbols, SAMPLE_RATE);
        let audio = Audio::new(samples, SAMPLE_RATE);
        Ok(Speech::new(spoken, audio, visemes))
    }
}

impl fmt::Debug for Piper {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Piper").field(&self.store).finish()
    }
}

fn known_name(voice: &str) -> Result<&'static str, Error> {
    let matches = |name: &&str| name.eq_ignore_ascii_case(voice.trim());
    NAMES.into_iter().find(matches).ok_or_else(|| {
        let known = NAMES.join(", ");
        let message = format!("there is no voice called {voice:?}; the voices are {known}");
        Error::new(ErrorKind::BadInput, message)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_voice_unused_for_longest_is_dropped() {
        let piper = Piper::new(Store::default());
        let [first, second] = [0, 1].map(|index| Arc::downgrade(&piper.slot(NAMES[index])));
        for index in [2, 3, 0, 4] {
            piper.slot(NAMES[index]);
        }
        assert!(first.upgrade().is_some());
        assert!(second.upgrade().is_none());
    }
}
