use std::{fmt, num::NonZero, path::PathBuf, thread};

use resonant_mind::{Audio, Error, ErrorKind, Language, Speech, SpeechRequest, Voice};
use resonant_store::Store;

use crate::{
    delivery::Delivery,
    dictionary,
    kokoro::{self, Kokoro},
    name::Name,
    piper::{self, Piper},
    profile,
    said::Said,
    text::{check_script, spell_out},
    visemes::timed_visemes,
};

/// With fewer hardware threads, Kokoro and the language model would keep each other waiting.
const THREADS_FOR_KOKORO: usize = 8;

/// The Piper and Kokoro voices, run by ONNX Runtime.
///
/// A voice is downloaded and loaded when it is first needed. Names match in any letter case. The same
/// request always gives the same samples.
pub struct EmbeddedVoices {
    store: Store,
    piper: Piper,
    kokoro: Kokoro,
    prefers_kokoro: bool,
    phonemiser: PathBuf,
}

impl EmbeddedVoices {
    /// The most characters that one request may hold.
    pub const MAX_CHARACTERS: usize = 2000;

    /// Voices from `store`. Nothing is loaded yet.
    pub fn new(store: Store) -> Self {
        let threads = thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            piper: Piper::default(),
            kokoro: Kokoro::new(threads),
            prefers_kokoro: threads >= THREADS_FOR_KOKORO && store.offers("kokoro"),
            phonemiser: "espeak-ng".into(),
            store,
        }
    }

    /// Whether characters who name no voice get Kokoro's or Piper's. By default they get Kokoro's on a
    /// machine with eight hardware threads, unless a bundle lacks it.
    #[must_use]
    pub fn preferring_kokoro(mut self, prefers: bool) -> Self {
        self.prefers_kokoro = prefers;
        self
    }

    /// The eSpeak NG program, which only voices that go by their hub name need. By default it is looked
    /// for on the path.
    #[must_use]
    pub fn with_phonemiser(mut self, program: impl Into<PathBuf>) -> Self {
        self.phonemiser = program.into();
        self
    }

    fn sentences(
        &self,
        name: &Name,
        request: &SpeechRequest,
    ) -> Result<(String, Vec<Said>), Error> {
        let (store, delivery) = (&self.store, Delivery::new(request.emotion));
        let spoken = match name {
            Name::Hub(_) => request.text.trim().into(),
            _ => check_script(&request.text).map(|()| spell_out(&request.text))?,
        };
        let marked = || dictionary::mark(&spoken, &request.pronunciations);
        let sentences = match name {
            Name::Kokoro(blend) => self.kokoro.say(store, blend, &marked(), delivery),
            Name::Piper(name) => self.piper.say(store, name, &marked(), delivery),
            Name::Hub(name) => {
                let text = dictionary::respell(&spoken, &request.pronunciations);
                (self.piper).say_any_language(store, name, &text, &self.phonemiser, delivery)
            }
        };
        let finished = sentences?.into_iter().map(|said| delivery.finish(said));
        Ok((spoken, finished.collect()))
    }
}

impl Voice for EmbeddedVoices {
    fn names(&self) -> Vec<String> {
        let all = piper::NAMES.iter().chain(&kokoro::NAMES);
        all.map(ToString::to_string).collect()
    }

    fn cast(&self) -> Vec<String> {
        let names = match self.prefers_kokoro {
            true => &kokoro::NAMES[..kokoro::BEST],
            false => &piper::NAMES,
        };
        names.iter().map(ToString::to_string).collect()
    }

    fn speaks(&self, voice: &str, language: Language) -> bool {
        match Name::parse(voice) {
            // One who names no language is taken to speak their voice's.
            _ if language == Language::ENGLISH => true,
            Ok(Name::Hub(name)) => name.parse() == Ok(language),
            _ => false,
        }
    }

    fn prepare(&self, voice: &str) -> Result<(), Error> {
        match Name::parse(voice)? {
            Name::Kokoro(blend) => self.kokoro.prepare(&self.store, &blend),
            Name::Piper(name) => self.piper.prepare(&self.store, name),
            // Saying a word also shows whether eSpeak NG is there.
            Name::Hub(_) => {
                (self.speak(&SpeechRequest::new("a", voice, Default::default()))).map(drop)
            }
        }
    }

    fn speak(&self, request: &SpeechRequest) -> Result<Speech, Error> {
        let name = Name::parse(&request.voice)?;
        if request.text.chars().nth(Self::MAX_CHARACTERS).is_some() {
            let limit = Self::MAX_CHARACTERS;
            let message = format!("a voice says at most {limit} characters at a time");
            return Err(Error::new(ErrorKind::BadInput, message));
        }
        let (spoken, sentences) = self.sentences(&name, request)?;
        let rate = sentences.first().map_or(22_050, |said| said.sample_rate);
        let symbols = sentences.iter().flat_map(|said| said.symbols.clone());
        let visemes = timed_visemes(&Vec::from_iter(symbols), rate);
        let samples = Vec::from_iter(sentences.into_iter().flat_map(|said| said.samples));
        Ok(Speech::new(spoken, Audio::new(samples, rate), visemes))
    }

    fn matching(&self, clip: &Audio) -> Result<String, Error> {
        profile::nearest(clip)
    }
}

impl fmt::Debug for EmbeddedVoices {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("EmbeddedVoices").field(&self.store).finish()
    }
}
