//! The client's side of our own protocol.

use resonant_face::Shot;
use resonant_mind::{
    Acquaintance, Error, ErrorKind, Media, Observation, Senses, Speech, SpeechRequest, Voice,
};

use crate::{
    Service,
    client::Client,
    clip::{self, Filmer},
    interpolation,
    protocol::{Blob, Film, Filmed, Perceive, Perceived, Speak, Spoken},
    sound,
};

#[derive(Debug)]
pub(crate) struct Worker {
    client: Client,
    service: Service,
}

impl Worker {
    pub fn new(service: &Service) -> Result<Self, Error> {
        Ok(Self {
            client: Client::new(service, "http://127.0.0.1:7860")?,
            service: service.clone(),
        })
    }
}

impl Voice for Worker {
    fn names(&self) -> Vec<String> {
        self.service.voices.keys().cloned().collect()
    }

    fn prepare(&self, _: &str) -> Result<(), Error> {
        Ok(())
    }

    fn speak(&self, request: &SpeechRequest) -> Result<Speech, Error> {
        let speak = Speak {
            text: request.text.clone(),
            voice: self.service.voice_for(&request.voice).into(),
            emotion: request.emotion,
            pronunciations: request.pronunciations.clone(),
        };
        let spoken: Spoken = self.client.json(&["v1", "speak"], None, &speak)?;
        let read = || {
            let speech = spoken.speech(&request.text)?;
            sound::check_length(&speech.audio, &request.text).map(|()| speech)
        };
        read().map_err(|cause| self.client.unusable(cause))
    }
}

impl Senses for Worker {
    fn perceive(&self, media: &Media) -> Result<Observation, Error> {
        self.perceive_known(media, &mut Acquaintance::default())
    }

    fn perceive_known(
        &self,
        media: &Media,
        known: &mut Acquaintance,
    ) -> Result<Observation, Error> {
        let jpeg = |frame| Blob::jpeg(frame).map_err(ErrorKind::BadInput.about("a frame"));
        let perceive = Perceive {
            audio: media.audio.as_ref().map(Blob::wav),
            frames: media.frames.iter().map(jpeg).collect::<Result<_, _>>()?,
            at_rest: media.at_rest.as_ref().map(jpeg).transpose()?,
            words: media.words.clone(),
            known: Some(known.clone()),
        };
        let seen: Perceived = self.client.json(&["v1", "perceive"], None, &perceive)?;
        if let Some(learnt) = &seen.known {
            known.clone_from(learnt);
        }
        Ok(seen.observation())
    }
}

impl Filmer for Worker {
    fn film(&self, shot: &Shot) -> Result<Filmed, Error> {
        let started = std::time::Instant::now();
        let film = Film {
            portrait: Blob::jpeg(&shot.portrait)
                .map_err(ErrorKind::BadInput.about("a portrait"))?,
            speech: (&shot.speech).into(),
            emotion: shot.emotion,
        };
        let filmed = self.client.json(&["v1", "video"], None, &film)?;
        let filmed = clip::fitted(filmed, shot).map_err(|cause| self.client.unusable(cause))?;
        Ok(interpolation::smoothed(
            filmed,
            started + self.client.timeout,
        ))
    }
}
