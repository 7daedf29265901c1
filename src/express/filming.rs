//! A generator's video of a sentence, which stands in for the animated face while that is spoken.

use std::{fs, sync::Arc};

use resonant_face::{FrameSource, Pose, Shot, VideoGenerator};
use resonant_mind::{EmotionWeights, Error, ErrorKind, Frame, Speech};

use super::Face;
use crate::{assets::Picture, performance::Footage};

/// It blocks. A line that was not baked has no footage, and no fault. Nor has a sprite, whose pixels are its artist's.
pub(super) fn film(
    generator: &dyn VideoGenerator,
    (face, picture): (&Face, &Picture),
    speech: Speech,
    emotion: EmotionWeights,
) -> Result<Option<Footage>, Error> {
    if speech.audio.samples().is_empty() || face.0.picture_number(&Pose::default()).is_some() {
        return Ok(None);
    }
    let mut portrait = Frame::default();
    face.0.draw(0., &Pose::default(), &mut portrait);
    let mut shot = Shot::new(portrait, speech, emotion);
    match picture {
        Picture::Stock(id) => shot.likeness = id.as_bytes().into(),
        Picture::Loaded(picture) => {
            let bytes = picture.artwork.picture().and_then(Result::ok);
            shot.likeness = bytes.map_or(shot.likeness, Vec::from);
        }
        Picture::File(path) => shot.likeness = fs::read(path).unwrap_or(shot.likeness),
    }
    match generator.film(&shot) {
        Err(error) if error.kind() == ErrorKind::NotBaked => Ok(None),
        footage => Ok(Some(CutOut::like(&shot.portrait, footage?))),
    }
}

/// Video has no alpha, so it is given the portrait's.
#[derive(Debug)]
struct CutOut(Footage, Vec<u8>);

impl CutOut {
    fn like(portrait: &Frame, footage: Footage) -> Footage {
        let alpha = Vec::from_iter(portrait.pixels().chunks(4).map(|it| it[3]));
        match alpha.iter().all(|&it| it == u8::MAX) {
            true => footage,
            false => Arc::new(Self(footage, alpha)),
        }
    }
}

impl FrameSource for CutOut {
    fn draw(&self, time: f64, pose: &Pose, frame: &mut Frame) {
        self.0.draw(time, pose, frame);
        let (width, height) = (frame.width(), frame.height());
        let mut pixels = std::mem::take(frame).into_pixels();
        (pixels.chunks_mut(4).zip(&self.1)).for_each(|(pixel, &alpha)| pixel[3] = alpha);
        *frame = Frame::from_rgba(width, height, pixels).unwrap_or_default();
    }
}
