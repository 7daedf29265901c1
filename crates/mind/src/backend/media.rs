use std::{fmt, sync::Arc};

/// Mono sound, with samples from -1 to 1. Cheap to clone.
#[derive(Clone, PartialEq)]
pub struct Audio {
    samples: Arc<[f32]>,
    sample_rate: u32,
}

impl Audio {
    /// Sound at `sample_rate` samples a second.
    pub fn new(samples: impl Into<Arc<[f32]>>, sample_rate: u32) -> Self {
        Self {
            samples: samples.into(),
            sample_rate: sample_rate.max(1),
        }
    }

    /// The samples.
    pub fn samples(&self) -> &[f32] {
        &self.samples
    }

    /// Samples a second.
    pub fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    /// The same sound at another rate, by straight lines between samples. That is enough to join
    /// voices whose rates differ a little.
    #[must_use]
    pub fn at_rate(&self, sample_rate: u32) -> Self {
        let step = f64::from(self.sample_rate) / f64::from(sample_rate.max(1));
        let samples = (0..).map_while(|index: u32| {
            let at = f64::from(index) * step;
            let before = self.samples.get(at as usize)?;
            let after = self.samples.get(at as usize + 1).unwrap_or(before);
            Some(before + (after - before) * at.fract() as f32)
        });
        Self::new(Vec::from_iter(samples), sample_rate)
    }

    /// The length in seconds.
    pub fn seconds(&self) -> f32 {
        self.samples.len() as f32 / self.sample_rate as f32
    }
}

impl fmt::Debug for Audio {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "Audio({:.2} s at {} Hz)",
            self.seconds(),
            self.sample_rate
        )
    }
}

/// A mouth shape. These are the fifteen visemes that most game rigs use.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Viseme {
    /// Silence.
    Sil,
    /// p, b, m.
    Pp,
    /// f, v.
    Ff,
    /// "th".
    Th,
    /// t, d.
    Dd,
    /// k, g, "ng".
    Kk,
    /// "ch", "j", "sh".
    Ch,
    /// s, z.
    Ss,
    /// n, l.
    Nn,
    /// r.
    Rr,
    /// The vowel of "car".
    Aa,
    /// The vowel of "bed".
    E,
    /// The vowels of "tip" and "see".
    Ih,
    /// The vowel of "toe".
    Oh,
    /// The vowel of "boot", and w.
    Ou,
}

impl Viseme {
    /// Every viseme, in the order of its discriminant.
    pub const ALL: [Self; 15] = {
        use Viseme::*;
        [Sil, Pp, Ff, Th, Dd, Kk, Ch, Ss, Nn, Rr, Aa, E, Ih, Oh, Ou]
    };
}

/// A viseme and when it sounds, in seconds from the start of its audio.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TimedViseme {
    /// The mouth shape.
    pub viseme: Viseme,
    /// When the sound starts.
    pub start: f32,
    /// When the sound ends.
    pub end: f32,
    /// Whether this is the vowel of a stressed syllable.
    pub stressed: bool,
}

impl TimedViseme {
    /// An unstressed sound.
    pub fn new(viseme: Viseme, start: f32, end: f32) -> Self {
        Self {
            viseme,
            start,
            end,
            stressed: false,
        }
    }
}

/// A voiced piece of text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Speech {
    /// The words as they were voiced, with numbers and abbreviations spelt out.
    pub spoken: String,
    /// The sound.
    pub audio: Audio,
    /// The mouth shapes, in order. Empty when the voice gives no timings.
    pub visemes: Vec<TimedViseme>,
}

impl Speech {
    /// Speech from its parts.
    pub fn new(spoken: impl Into<String>, audio: Audio, visemes: Vec<TimedViseme>) -> Self {
        Self {
            spoken: spoken.into(),
            audio,
            visemes,
        }
    }
}

/// A picture: 8-bit sRGB with straight alpha, four bytes a pixel, row by row from the top.
#[derive(Clone, Default, Eq, PartialEq)]
pub struct Frame {
    width: u32,
    height: u32,
    pixels: Vec<u8>,
}

impl Frame {
    /// Wraps RGBA bytes. `None` when their number does not match the size.
    pub fn from_rgba(width: u32, height: u32, pixels: Vec<u8>) -> Option<Self> {
        (pixels.len() as u128 == u128::from(width) * u128::from(height) * 4).then_some(Self {
            width,
            height,
            pixels,
        })
    }

    /// Sets the size, keeping the allocation, and gives the bytes to draw into.
    pub fn canvas(&mut self, width: u32, height: u32) -> &mut [u8] {
        (self.width, self.height) = (width, height);
        self.pixels.resize(width as usize * height as usize * 4, 0);
        &mut self.pixels
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The RGBA bytes.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// Takes the RGBA bytes.
    pub fn into_pixels(self) -> Vec<u8> {
        self.pixels
    }
}

impl fmt::Debug for Frame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Frame({}x{})", self.width, self.height)
    }
}
