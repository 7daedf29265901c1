//! Generated video, kept as JPEG and decoded a frame at a time.

use std::{fmt, ops::RangeInclusive, sync::Arc};

use image::{DynamicImage, imageops::FilterType};
use resonant_face::{FrameSource, Pose, Shot, VideoGenerator};
use resonant_mind::{Error, Frame};

use crate::{
    cache::{self, Cache},
    protocol::{Blob, Filmed},
};

const RATES: RangeInclusive<f32> = 5.0..=60.;
/// How many seconds longer or shorter than its sound a video may be.
const SLACK: f32 = 0.5;

pub(crate) trait Filmer: fmt::Debug + Send + Sync {
    fn film(&self, shot: &Shot) -> Result<Filmed, Error>;
}

#[derive(Debug)]
pub(crate) struct Studio {
    pub filmer: Box<dyn Filmer>,
    pub cache: Option<Cache>,
}

impl VideoGenerator for Studio {
    fn film(&self, shot: &Shot) -> Result<Arc<dyn FrameSource>, Error> {
        let filmed = match &self.cache {
            None => self.filmer.film(shot)?,
            Some(cache) => {
                let (width, height) = (shot.portrait.width(), shot.portrait.height());
                let size = format!("{width}x{height} {}", cache::coarse(shot.emotion));
                let sound = Blob::wav(&shot.speech.audio);
                let key = cache.key(&[b"video", &shot.likeness, size.as_bytes(), &sound.0]);
                cache.get_or_make(&key, Some, || self.filmer.film(shot))?
            }
        };
        Ok(Arc::new(Clip(filmed, shot.portrait.clone())))
    }
}

/// The video at the portrait's size, if every frame can be read and it lasts as long as the sound.
pub(crate) fn fitted(mut filmed: Filmed, shot: &Shot) -> Result<Filmed, String> {
    if !RATES.contains(&filmed.fps) {
        return Err(format!(
            "the video has {} frames a second, and not 5 to 60",
            filmed.fps
        ));
    }
    let (seconds, wanted) = (
        filmed.frames.len() as f32 / filmed.fps,
        shot.speech.audio.seconds(),
    );
    if filmed.frames.is_empty() || (seconds - wanted).abs() > SLACK {
        return Err(format!(
            "the video lasts {seconds:.1} s, and its sound {wanted:.1} s"
        ));
    }
    let (width, height) = (shot.portrait.width(), shot.portrait.height());
    for frame in &mut filmed.frames {
        let picture = frame.picture()?;
        if picture.dimensions() != (width, height) || !frame.0.starts_with(b"\xff\xd8") {
            let picture =
                DynamicImage::from(picture).resize_to_fill(width, height, FilterType::Triangle);
            *frame = Blob::of_picture(&picture.into_rgb8())?;
        }
    }
    Ok(filmed)
}

/// With the portrait, for a frame that has been damaged on disk.
struct Clip(Filmed, Frame);

impl FrameSource for Clip {
    fn draw(&self, time: f64, _: &Pose, frame: &mut Frame) {
        let Self(Filmed { fps, frames }, portrait) = self;
        let shown = frames
            .get((time * f64::from(*fps)).round() as usize)
            .or(frames.last());
        *frame = (shown.and_then(|it| it.frame().ok())).unwrap_or_else(|| portrait.clone());
    }
}

impl fmt::Debug for Clip {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "Clip({} frames at {} fps)",
            self.0.frames.len(),
            self.0.fps
        )
    }
}
