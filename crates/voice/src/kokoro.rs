//! Kokoro: one larger model, and a style vector for each voice.

mod model;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use loqui_g2p::Dialect;
use resonant_mind::{Error, ErrorKind};
use resonant_store::Store;

use self::model::{Melody, Model, STYLE};
use crate::{
    delivery::Delivery,
    dictionary::{self, MAX_WORD_SYMBOLS},
    name::Blend,
    profile::Profile,
    said::Said,
};

/// The letters say American or British, and female or male. Those that its makers grade best come first.
#[rustfmt::skip]
pub(crate) const NAMES: [&str; 28] = [
    "af_heart", "am_michael", "af_bella", "am_fenrir", "bf_emma", "bm_george", "af_sarah", "am_puck",
    "af_kore", "bm_fable", "af_alloy", "af_aoede", "af_jessica", "af_nicole", "af_nova", "af_river",
    "af_sky", "am_adam", "am_echo", "am_eric", "am_liam", "am_onyx", "am_santa", "bf_alice",
    "bf_isabella", "bf_lily", "bm_daniel", "bm_lewis",
];
/// How many of them are handed out.
pub(crate) const BEST: usize = 10;

pub(crate) struct Kokoro {
    threads: usize,
    /// The model, and the folder of styles.
    loaded: Mutex<Option<(Model, PathBuf)>>,
}

impl Kokoro {
    pub fn new(hardware_threads: usize) -> Self {
        Self {
            threads: (hardware_threads / 2).clamp(2, 4),
            loaded: Mutex::default(),
        }
    }

    pub fn prepare(&self, store: &Store, blend: &Blend) -> Result<(), Error> {
        self.with_model(store, |_| dictionary::of(dialect(blend)).map(drop))
    }

    /// Each sentence of spelt-out English.
    pub fn say(
        &self,
        store: &Store,
        blend: &Blend,
        spoken: &str,
        delivery: Delivery,
    ) -> Result<Vec<Said>, Error> {
        let sentences = dictionary::sentences(spoken, dialect(blend), |word, _| {
            let sounds = word
                .phonemes
                .chars()
                .filter(|&c| c.is_alphabetic() || c == ' ');
            sounds.take(MAX_WORD_SYMBOLS).collect()
        })?;
        let mean = |measure: fn(Profile) -> f32| -> f32 {
            let parts = blend
                .iter()
                .filter_map(|&(it, share)| Some(measure(Profile::of(it)?) * share));
            parts.sum()
        };
        let melody = Melody {
            middle: mean(|it| it.pitch),
            shift: delivery.pitch,
            widening: delivery.widening(mean(|it| it.range)),
        };
        let voice = |symbols: &String| {
            self.with_model(store, |(model, styles)| {
                let style = style(styles, blend, symbols.chars().count())?;
                model.say(symbols, style, melody, delivery.duration)
            })
        };
        sentences.iter().map(voice).collect()
    }

    fn with_model<T>(
        &self,
        store: &Store,
        work: impl FnOnce(&mut (Model, PathBuf)) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut slot = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(loaded) = &mut *slot {
            return work(loaded);
        }
        // Some mirrors of the hub leave the styles out. Their makers publish them in a package too.
        let styles = (store.fetch("kokoro-voices"))
            .or_else(|first| store.fetch("kokoro-voices-packaged").map_err(|_| first))?;
        work(slot.insert((Model::load(store, self.threads)?, styles)))
    }
}

/// That of the voice with the largest share.
fn dialect(blend: &Blend) -> Dialect {
    let leading = blend.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1));
    (leading.and_then(|it| Dialect::for_kokoro_voice(it.0))).unwrap_or(Dialect::American)
}

/// A voice's file has a style for each length of sentence.
fn style(folder: &Path, blend: &Blend, symbols: usize) -> Result<Vec<f32>, Error> {
    let mut style = vec![0.; STYLE];
    for (name, share) in blend {
        let path = folder.join(format!("{name}.bin"));
        let bytes = fs::read(&path).map_err(ErrorKind::ModelCorrupt.about(path.display()))?;
        let row = bytes
            .as_chunks()
            .0
            .iter()
            .skip(symbols.saturating_sub(1) * STYLE);
        for (sum, value) in style.iter_mut().zip(row) {
            *sum += share * f32::from_le_bytes(*value);
        }
    }
    Ok(style)
}
