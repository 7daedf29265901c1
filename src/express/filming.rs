//! A generator's video of a sentence, which stands in for the animated face while that is spoken.

use std::fs;

use resonant_face::{Pose, Shot, VideoGenerator};
use resonant_mind::{EmotionWeights, Error, ErrorKind, Frame, Speech};

use super::Face;
use crate::{assets::Picture, performance::Footage};

/// It blocks. A line that was not baked has no footage, and no fault.
pub(super) fn film(
    generator: &dyn VideoGenerator,
    (face, picture): (&Face, &Picture),
    speech: Speech,
    emotion: EmotionWeights,
) -> Result<Option<Footage>, Error> {
    if speech.audio.samples().is_empty() {
        return Ok(None);
    }
    let mut portrait = Frame::default();
    face.0.draw(0., &Pose::default(), &mut portrait);
    let mut shot = Shot::new(portrait, speech, emotion);
    match picture {
        Picture::Stock(id) => shot.likeness = id.as_bytes().into(),
        Picture::Loaded(picture) => shot.likeness.clone_from(&picture.bytes),
        Picture::File(path) => shot.likeness = fs::read(path).unwrap_or(shot.likeness),
        Picture::Unreadable(_) => {}
    }
    match generator.film(&shot) {
        Err(error) if error.kind() == ErrorKind::NotBaked => Ok(None),
        footage => footage.map(Some),
    }
}
