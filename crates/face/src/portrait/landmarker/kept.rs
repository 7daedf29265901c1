//! The part of a rig that a network finds, kept in a bundle so that players get the very fit that the
//! author saw. The rest follows from it and the picture, at whatever resolution the game asks for.

use std::{fs, path::PathBuf};

use resonant_mind::{Error, ErrorKind, Frame};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Landmarker, Landmarks};

const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
struct Kept {
    version: u32,
    points: Vec<[f32; 3]>,
    irises: [([f32; 2], f32); 2],
    presence: f32,
}

impl Landmarker {
    /// Writes the landmarks of `picture` into the store's folder, if it has a face.
    #[doc(hidden)]
    pub fn keep(&self, picture: &Frame) -> Result<(), Error> {
        let Some(found) = self.find(picture)? else {
            return Ok(());
        };
        let kept = Kept {
            version: VERSION,
            points: found.points.into(),
            irises: found.irises.map(|(at, radius)| (at.into(), radius)),
            presence: found.presence,
        };
        let unwritable = format!("cannot write to {}", self.kept.display());
        let json = serde_json::to_vec(&kept).map_err(ErrorKind::Io.about(&unwritable))?;
        fs::create_dir_all(&self.kept).map_err(ErrorKind::Io.about(&unwritable))?;
        resonant_authoring::replace_file(&self.path_for(picture), &json)
    }

    /// A file that does not read is no loss, since the networks find the face again.
    pub(in crate::portrait) fn kept(&self, picture: &Frame) -> Option<Landmarks> {
        let path = self.kept.is_dir().then(|| self.path_for(picture))?;
        let kept: Kept = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        (kept.version == VERSION).then_some(Landmarks {
            points: kept.points.try_into().ok()?,
            irises: kept.irises.map(|(at, radius)| (at.into(), radius)),
            presence: kept.presence,
        })
    }

    fn path_for(&self, picture: &Frame) -> PathBuf {
        let digest = Sha256::digest(picture.pixels());
        let hash = String::from_iter(digest[..8].iter().map(|byte| format!("{byte:02x}")));
        let (width, height) = (picture.width(), picture.height());
        self.kept.join(format!("{width}x{height}-{hash}.rig.json"))
    }
}
