use std::{fmt, slice, sync::Arc};

use resonant_mind::{Acquaintance, Baseline, EmotionAdapter, Error, Media, Observation, Senses};
use resonant_store::Store;

use crate::{
    fusion::{Cue, fuse},
    hearing::Hearing,
    sight::{self, Sight},
    sound::{self, Sound},
    tone::Prosody,
};

/// Senses that run on this machine. Whisper hears the words, and the emotion is read from the face,
/// the tone of voice and the words.
pub struct EmbeddedSenses {
    hearing: Hearing,
    sight: Sight,
    adapter: Option<Arc<dyn EmotionAdapter>>,
}

impl EmbeddedSenses {
    /// The longest sound that is heard, in seconds. A longer one is an error.
    pub const MAX_SECONDS: f32 = sound::MAX_SECONDS;
    /// The most frames that are looked at. More are thinned out evenly.
    pub const MAX_FRAMES: usize = sight::MAX_FRAMES;

    /// Loads the models, downloading those that `store` lacks.
    pub fn load(store: &Store) -> Result<Self, Error> {
        Ok(Self {
            hearing: Hearing::load(store)?,
            sight: Sight::load(store)?,
            adapter: None,
        })
    }

    /// Lets the words count towards the emotion, as `adapter` reads them.
    #[must_use]
    pub fn with_adapter(mut self, adapter: Arc<dyn EmotionAdapter>) -> Self {
        self.adapter = Some(adapter);
        self
    }

    /// Learns the face and the voice of someone who is at rest in `media`, as far as it has them.
    pub fn meet(&self, media: &Media) -> Result<Acquaintance, Error> {
        let mut known = Acquaintance::default();
        known.face = self.sight.rest(&media.frames)?.unwrap_or_default();
        if let (_, Some(prosody)) = self.listen(media)? {
            known.voice = Baseline::exactly(&prosody.0);
        }
        Ok(known)
    }

    /// The words, and how they were said. Noise has no words, and so no tone.
    fn listen(&self, media: &Media) -> Result<(String, Option<Prosody>), Error> {
        let sound = media.audio.as_ref().map_or(Ok(None), Sound::new)?;
        let words = match (&media.words, &sound) {
            (Some(words), _) => words.clone(),
            (None, Some(sound)) => self.hearing.transcribe(sound, media.language)?,
            (None, None) => String::new(),
        };
        let sound = sound.filter(|_| !words.is_empty());
        let prosody = sound.and_then(|sound| Prosody::measure(&sound, &words));
        Ok((words, prosody))
    }
}

impl Senses for EmbeddedSenses {
    fn perceive(&self, media: &Media) -> Result<Observation, Error> {
        self.perceive_known(media, &mut Acquaintance::default())
    }

    fn perceive_known(
        &self,
        media: &Media,
        known: &mut Acquaintance,
    ) -> Result<Observation, Error> {
        let (speech, prosody) = self.listen(media)?;
        let words = match self.adapter.as_ref().filter(|_| !speech.is_empty()) {
            Some(adapter) if adapter.shows_feeling(&speech)? => {
                Cue::of_words(adapter.weights(&speech)?)
            }
            _ => None,
        };
        if let Some(frame) = &media.at_rest
            && let Some(rest) = self.sight.rest(slice::from_ref(frame))?
        {
            known.face = rest;
        }
        let seen = self.sight.watch(&media.frames, &mut known.face)?;
        let face = seen.as_ref().map(|seen| seen.cue);
        let voice = prosody.and_then(|prosody| prosody.read(&known.voice));
        if let Some(prosody) = prosody {
            prosody.teach(&mut known.voice, fuse(&[face, words]).map(|it| it.0));
        }

        let mut observation = Observation::of_words(speech);
        observation.expression = seen.map(|seen| seen.expression).unwrap_or_default();
        let fused = fuse(&[face, voice, words]);
        if let Some((weights, _)) = fused {
            (observation.emotion, observation.weights) = (weights.describe(), weights);
        }
        observation.confidence = Some(fused.map_or(0., |it| it.1));
        let cues = &mut observation.cues;
        [cues.face, cues.voice, cues.words] = [face, voice, words].map(|it| Some(it?.weights));
        Ok(observation)
    }
}

impl fmt::Debug for EmbeddedSenses {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("EmbeddedSenses").finish_non_exhaustive()
    }
}
