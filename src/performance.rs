use std::sync::Arc;

use resonant_face::{FrameSource, Pose, PoseTrack};
use resonant_mind::{Audio, Frame, Speech, Viseme};

/// Frames whose time 0 is the start of a sentence.
pub(crate) type Footage = Arc<dyn FrameSource>;

/// One sentence as it is performed: its sound, its poses, and its frame at any moment.
///
/// It is a value, so perception, a recording or a game can each sample it in their own time.
#[derive(Clone, Debug)]
pub struct Performance {
    pub(crate) text: String,
    pub(crate) speech: Option<Speech>,
    pub(crate) seconds: f32,
    pub(crate) track: PoseTrack,
    /// When it starts on the track.
    pub(crate) start: f64,
    pub(crate) frames: Option<Arc<dyn FrameSource>>,
    pub(crate) footage: Option<Footage>,
}

impl Performance {
    /// The sound and its visemes, unless the speaker has no voice.
    pub fn speech(&self) -> Option<&Speech> {
        self.speech.as_ref()
    }

    /// How long it lasts.
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    /// The pose at `offset` seconds into it.
    pub fn pose(&self, offset: f32) -> Pose {
        self.track.pose(self.start + f64::from(offset))
    }

    /// Draws the frame at `offset` seconds into it, unless the speaker has no face.
    pub fn frame(&self, offset: f32) -> Option<Frame> {
        let mut frame = Frame::default();
        let (source, start) = match &self.footage {
            Some(footage) => (&**footage, 0.),
            None => (self.frames()?, self.start),
        };
        source.draw(start + f64::from(offset), &self.pose(offset), &mut frame);
        Some(frame)
    }

    /// Whether its frames are a video generator's.
    pub fn is_filmed(&self) -> bool {
        self.footage.is_some()
    }

    pub(crate) fn frames(&self) -> Option<&dyn FrameSource> {
        self.frames.as_deref()
    }

    /// Its sound, and how far into it `clock` is.
    #[cfg(feature = "senses")]
    pub(crate) fn sounding_at(&self, clock: f64) -> Option<(&Audio, f32)> {
        Some((&self.speech()?.audio, (clock - self.start) as f32))
    }

    /// Whether the speaker has said something, and is silent for long enough to get a sound in.
    pub(crate) fn is_pausing_at(&self, clock: f64) -> bool {
        const ROOM: f32 = 0.12;
        let now = (clock - self.start) as f32;
        let visemes = self.speech().map_or(&[][..], |speech| &speech.visemes);
        let mut silences = visemes.iter().skip(1).filter(|it| it.viseme == Viseme::Sil);
        // A voice with no timings is known to pause only at its end.
        silences.any(|it| it.start <= now && now + ROOM <= it.end)
            || now + 2. * ROOM >= self.seconds
    }

    /// Keeps only the words and the sound that came before `clock`.
    pub(crate) fn cut_at(&mut self, clock: f64) {
        let progress = self.progress(clock);
        let shorten = |text: &mut String| {
            let reached = (text.len() as f32 * progress) as usize;
            let word_ends = text
                .match_indices(' ')
                .map(|(at, _)| at)
                .chain([text.len()]);
            text.truncate(
                word_ends
                    .take_while(|&end| end <= reached)
                    .last()
                    .unwrap_or(0),
            );
        };
        shorten(&mut self.text);
        self.seconds *= progress;
        if let Some(speech) = &mut self.speech {
            let (samples, rate) = (speech.audio.samples(), speech.audio.sample_rate());
            let heard = (samples.len() as f64 * f64::from(progress)) as usize;
            speech.audio = Audio::new(&samples[..heard], rate);
            shorten(&mut speech.spoken);
        }
    }

    /// How much of it is over at `clock`, from 0 to 1.
    pub(crate) fn progress(&self, clock: f64) -> f32 {
        match clock < self.end() {
            true => ((clock - self.start) as f32 / self.seconds).clamp(0., 1.),
            false => 1.,
        }
    }

    pub(crate) fn end(&self) -> f64 {
        self.start + f64::from(self.seconds)
    }
}
