use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, PoisonError},
};

use resonant_emotion::TextAdapter;
use resonant_face::{Activity, Animated, FrameSource, Landmarker, PoseTrack, RigSettings};
use resonant_mind::{BigFive, Error, ErrorKind, Frame, Line, Media, Senses, SpeechRequest, Voice};
use resonant_remote::protocol::{Blob, Film, Filmed, Perceive, Perceived, Speak, Spoken};
use resonant_senses::EmbeddedSenses;
use resonant_store::Store;
use resonant_voice::EmbeddedVoices;
use serde_json::{Value, json};

const MOST_SECONDS: f32 = 60.;
const MOST_FRAMES: usize = 32;
const RIGS_KEPT: usize = 16;
/// The face has this long to take on its emotion before the video starts.
const LEAD_IN: f64 = 1.;

pub struct BackEnds {
    voices: EmbeddedVoices,
    senses: EmbeddedSenses,
    landmarker: Landmarker,
    rigs: Mutex<VecDeque<(Blob, Arc<dyn FrameSource>)>>,
    fps: f32,
}

fn bad(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::BadInput, cause.into())
}

fn within(is_within: bool, limit: String) -> Result<(), Error> {
    is_within
        .then_some(())
        .ok_or_else(|| bad(format!("the limit is {limit}")))
}

impl BackEnds {
    pub fn load(fps: f32) -> Result<Self, Error> {
        let store = Store::default();
        Ok(Self {
            senses: EmbeddedSenses::load(&store)?
                .with_adapter(Arc::new(TextAdapter::load(&store)?)),
            landmarker: Landmarker::load(&store)?,
            voices: EmbeddedVoices::new(store),
            rigs: Mutex::default(),
            fps,
        })
    }

    pub fn info(&self) -> Value {
        json!({ "version": 1, "routes": ["speak", "video", "perceive"], "voices": self.voices.names() })
    }

    pub fn speak(&self, asked: Speak) -> Result<Spoken, Error> {
        within(
            asked.text.chars().count() <= Line::MAX_CHARS,
            format!("{} characters", Line::MAX_CHARS),
        )?;
        // Any other name could have this machine download a model, or open a file.
        if !self.voices.names().contains(&asked.voice) {
            return Err(bad(format!(
                "/v1/info lists no voice called {:.40}",
                asked.voice
            )));
        }
        let mut request = SpeechRequest::new(asked.text, asked.voice, asked.emotion);
        request.pronunciations = asked.pronunciations;
        Ok((&self.voices.speak(&request)?).into())
    }

    pub fn film(&self, asked: Film) -> Result<Filmed, Error> {
        let speech = asked.speech.speech("").map_err(bad)?;
        within(
            speech.audio.seconds() <= MOST_SECONDS,
            format!("{MOST_SECONDS} s of sound"),
        )?;
        let rig = self.rig(asked.portrait)?;
        let mut track = PoseTrack::new(speech.audio.samples().len() as u64, BigFive::default());
        track.feel(0., asked.emotion);
        track.act(0., Activity::Speaking);
        track.speak(LEAD_IN, &speech);

        let mut frame = Frame::default();
        let frames = (0..(speech.audio.seconds() * self.fps).ceil() as u32).map(|index| {
            let time = LEAD_IN + f64::from(index) / f64::from(self.fps);
            rig.draw(time, &track.pose(time), &mut frame);
            Blob::jpeg(&frame).map_err(bad)
        });
        Ok(Filmed {
            fps: self.fps,
            frames: frames.collect::<Result<_, _>>()?,
        })
    }

    pub fn perceive(&self, asked: Perceive) -> Result<Perceived, Error> {
        within(
            asked.frames.len() <= MOST_FRAMES,
            format!("{MOST_FRAMES} frames"),
        )?;
        let mut media = Media::default();
        media.audio = asked.audio.map(Blob::audio).transpose().map_err(bad)?;
        let seconds = media.audio.as_ref().map_or(0., |it| it.seconds());
        within(
            seconds <= MOST_SECONDS,
            format!("{MOST_SECONDS} s of sound"),
        )?;
        media.frames = (asked
            .frames
            .iter()
            .map(Blob::frame)
            .collect::<Result<_, _>>())
        .map_err(bad)?;
        media.at_rest = asked
            .at_rest
            .map(|it| it.frame())
            .transpose()
            .map_err(bad)?;
        media.words = asked.words;
        let mut known = asked.known.unwrap_or_default();
        let seen = self.senses.perceive_known(&media, &mut known)?;
        Ok(Perceived::new(seen, known))
    }

    fn rig(&self, portrait: Blob) -> Result<Arc<dyn FrameSource>, Error> {
        let rigs = || self.rigs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, rig)) = rigs().iter().find(|(known, _)| *known == portrait) {
            return Ok(rig.clone());
        }
        let picture = portrait.frame().map_err(bad)?;
        let settings =
            RigSettings::default().with_resolution(picture.width().min(picture.height()));
        let rig = Animated::rig(&picture, &settings, || Ok(&self.landmarker))?.source;
        let mut rigs = rigs();
        rigs.truncate(RIGS_KEPT - 1);
        rigs.push_front((portrait, rig.clone()));
        Ok(rig)
    }
}
