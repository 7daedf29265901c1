//! Finds where a person starts and stops speaking in a live sound.

mod echo;
mod loudspeaker;

use std::{collections::VecDeque, fmt, mem};

use earshot::Detector;
use resonant_mind::{Audio, Error};

use self::{echo::Echo, loudspeaker::Loudspeaker};
use crate::{
    sound::{SAMPLE_RATE, Stream, WINDOW},
    spectrum::{HOP, HOPS_A_SECOND, SIZE},
};

/// Speech has begun when the first number of the last so many hops are the person's voice.
const ONSET: [usize; 2] = [6, 12];
/// The detector's score for a voice.
const VOICE: f32 = 0.5;
/// The share of a hop's power that must be neither echo nor steady noise.
const OWN: f32 = 0.3;
/// Hops that are kept from before an onset was noticed: 0.4 s.
const LEAD_IN: usize = 25;
/// People let go of a button before their last word is out: 0.25 s.
const LEAD_OUT: usize = 16;

/// When a [`Listener`] takes sound for speech.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Gate {
    /// Whenever it hears a voice that is not the game's own.
    Voice,
    /// Now: the button is down.
    Open,
    /// Not now: the button is up.
    Shut,
}

/// What a [`Listener`] has noticed.
#[derive(Clone, Debug)]
pub enum Heard {
    /// Someone has begun to speak.
    Onset,
    /// They have finished, or have gone on for 30 s, and this is their sound.
    Utterance(Audio),
}

/// Cuts a microphone's sound into utterances, and is not set off by the game's own voices.
///
/// It needs no model file, and is light enough to run in a frame.
pub struct Listener {
    /// The silence that ends an utterance, in seconds.
    pub pause: f32,
    stream: Stream,
    loudspeaker: Loudspeaker,
    echo: Echo,
    detector: Box<Detector>,
    /// Samples that do not yet fill a hop.
    waiting: Vec<f32>,
    /// The lead-in, and then the utterance.
    kept: Vec<f32>,
    /// Whether each of the last hops was the person's voice.
    recent: VecDeque<bool>,
    /// Hops since the person was last heard, during an utterance.
    quiet: Option<usize>,
}

impl Listener {
    /// The default of [`Self::pause`].
    pub const PAUSE: f32 = 0.8;

    /// Takes the next `piece` of sound, at any rate from 2 kHz.
    ///
    /// `playing` is each sound that the game is playing, with how many seconds of it have been
    /// played by the end of `piece`. Its echo may come up to half a second later.
    pub fn hear(
        &mut self,
        piece: &Audio,
        gate: Gate,
        playing: &[(&Audio, f32)],
    ) -> Result<Vec<Heard>, Error> {
        if piece.samples().is_empty() {
            return Ok(Vec::new());
        }
        let mut samples = mem::take(&mut self.waiting);
        self.stream.push(piece, &mut samples)?;
        self.loudspeaker.follow(playing, samples.len());
        let (hops, rest) = samples.as_chunks();
        self.waiting = rest.into();
        Ok(hops.iter().filter_map(|hop| self.step(hop, gate)).collect())
    }

    /// Whether an utterance is under way.
    pub fn is_speaking(&self) -> bool {
        self.quiet.is_some()
    }

    /// The root mean square of the latest sound, from 0 to 1.
    pub fn level(&self) -> f32 {
        (self.latest().iter().map(|s| s * s).sum::<f32>() / SIZE as f32).sqrt()
    }

    fn latest(&self) -> &[f32; SIZE] {
        self.kept.last_chunk().unwrap_or(&[0.; SIZE])
    }

    fn step(&mut self, hop: &[f32; HOP], gate: Gate) -> Option<Heard> {
        self.kept.extend(hop.map(|sample| sample.clamp(-1., 1.)));
        let latest = *self.latest();
        let own = self.echo.own_share(&latest, &self.loudspeaker.step());
        // A person who goes on over the game passes for its echo, so only an onset is checked.
        let is_own = own > OWN || self.is_speaking();
        let is_voice = self.detector.predict_f32(&latest[HOP..]) > VOICE && is_own;
        self.recent.push_front(is_voice);
        self.recent.truncate(ONSET[1]);
        let voiced = self.recent.iter().filter(|&&it| it).count();
        let (starts, goes_on, pause) = match gate {
            Gate::Voice => {
                let pause = (self.pause * HOPS_A_SECOND) as usize;
                (voiced >= ONSET[0], is_voice && voiced > 1, pause)
            }
            Gate::Open | Gate::Shut => (gate == Gate::Open, gate == Gate::Open, LEAD_OUT),
        };

        let Some(quiet) = &mut self.quiet else {
            (self.kept).drain(..self.kept.len().saturating_sub(LEAD_IN * HOP));
            self.quiet = starts.then_some(0);
            return starts.then_some(Heard::Onset);
        };
        *quiet = if goes_on { 0 } else { *quiet + 1 };
        if *quiet <= pause && self.kept.len() + HOP <= WINDOW {
            return None;
        }
        self.quiet = None;
        let utterance = Audio::new(mem::take(&mut self.kept), SAMPLE_RATE as u32);
        Some(Heard::Utterance(utterance))
    }
}

impl Default for Listener {
    fn default() -> Self {
        Self {
            pause: Self::PAUSE,
            stream: Stream::default(),
            loudspeaker: Loudspeaker::default(),
            echo: Echo::default(),
            detector: Detector::default_boxed(),
            waiting: Vec::new(),
            kept: Vec::new(),
            recent: VecDeque::new(),
            quiet: None,
        }
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Listener")
            .field("is_speaking", &self.is_speaking())
            .finish_non_exhaustive()
    }
}
