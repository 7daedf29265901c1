//! Sources that play files, for tests.

use std::{
    collections::VecDeque,
    fmt,
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use hound::{SampleFormat, WavReader};
use resonant_mind::{Audio, Error, ErrorKind, Frame};

use super::{PictureSource, SoundSource};
use crate::sound::{self, MAX_SECONDS, SAMPLE_RATE};

/// Stands in for a microphone. It is silent until something is played into it, and keeps time with
/// its reader, so it works on manual time. Its clones are the same tape.
#[derive(Clone, Default)]
pub struct Tape(Arc<Mutex<Reel>>);

#[derive(Default)]
struct Reel {
    ahead: VecDeque<f32>,
    /// The part of a sample that is owed to the reader.
    owed: f64,
}

impl Tape {
    /// Plays `audio` from now, over whatever is playing.
    pub fn play(&self, audio: &Audio) -> Result<(), Error> {
        let samples = sound::resampled(audio, 1.)?;
        let ahead = &mut lock(&self.0).ahead;
        ahead.resize(ahead.len().max(samples.len()), 0.);
        (ahead.iter_mut().zip(samples)).for_each(|(sum, sample)| *sum += sample);
        Ok(())
    }

    /// Plays a WAV file of up to 10 minutes.
    pub fn play_file(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.play(&read_wav(path)?)
    }
}

impl SoundSource for Tape {
    fn read(&mut self, elapsed: Duration) -> Result<Audio, Error> {
        let mut reel = lock(&self.0);
        let due = reel.owed + elapsed.as_secs_f64().min(MAX_SECONDS.into()) * SAMPLE_RATE as f64;
        reel.owed = due.fract();
        let samples = (0..due as usize).map(|_| reel.ahead.pop_front().unwrap_or_default());
        Ok(Audio::new(Vec::from_iter(samples), SAMPLE_RATE as u32))
    }
}

impl fmt::Debug for Tape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Tape").finish_non_exhaustive()
    }
}

/// Stands in for a camera, and shows one picture until it is given another. Its clones are the
/// same slides.
#[derive(Clone, Debug, Default)]
pub struct Slides(Arc<Mutex<Option<Frame>>>);

impl Slides {
    /// Shows `picture` from now.
    pub fn show(&self, picture: Frame) {
        *lock(&self.0) = Some(picture);
    }
}

impl PictureSource for Slides {
    fn read(&mut self, _: Duration) -> Result<Option<Frame>, Error> {
        Ok(lock(&self.0).clone())
    }
}

/// Reads a WAV file of up to 10 minutes, with its channels mixed into one.
pub fn read_wav(path: impl AsRef<Path>) -> Result<Audio, Error> {
    let read = || -> Result<_, Box<dyn std::error::Error>> {
        let mut reader = WavReader::open(&path)?;
        let spec = reader.spec();
        if reader.duration() as f32 > MAX_SECONDS * spec.sample_rate as f32 {
            return Err(format!("it lasts longer than {MAX_SECONDS} s").into());
        }
        let full_scale = (f32::from(spec.bits_per_sample) - 1.).exp2();
        let scaled = |sample: i32| sample as f32 / full_scale;
        let samples: Result<Vec<f32>, _> = match spec.sample_format {
            SampleFormat::Float => reader.samples().collect(),
            SampleFormat::Int => reader.samples().map(|it| it.map(scaled)).collect(),
        };
        let mean = |channels: &[f32]| channels.iter().sum::<f32>() / channels.len() as f32;
        let mono = Vec::from_iter(samples?.chunks(spec.channels.max(1).into()).map(mean));
        Ok(Audio::new(mono, spec.sample_rate))
    };
    read().map_err(ErrorKind::BadInput.about(path.as_ref().display()))
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
