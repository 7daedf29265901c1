//! From a picture to a [`Face`].

use resonant_mind::Error;

use super::Face;
use crate::{Models, assets::Picture};

/// The best face that a picture gives.
pub(super) struct Portrait {
    pub face: Option<Face>,
    /// What kept it from being better.
    pub fault: Option<Error>,
    pub bytes: usize,
}

impl Portrait {
    #[cfg(feature = "portrait")]
    pub fn new(picture: &Picture, resolution: u32, models: &Models) -> Result<Self, Error> {
        use resonant_face::{Animated, Artwork, RigSettings, stock_portrait};

        let landmarker = || models.landmarker.load();
        let animated = match picture {
            Picture::Stock(id) => {
                let settings = RigSettings::default().with_resolution(resolution);
                Animated::rig(&stock_portrait(models.store(), id)?, &settings, landmarker)
            }
            Picture::Loaded(picture) => Animated::new(&picture.artwork, resolution, landmarker),
            Picture::File(path) => Animated::new(&Artwork::read(path), resolution, landmarker),
        }?;
        (animated.notes.iter()).for_each(|note| bevy::log::warn!("{note}"));
        Ok(Self {
            face: Some(Face(animated.source)),
            fault: animated.fault,
            bytes: animated.bytes,
        })
    }

    #[cfg(not(feature = "portrait"))]
    pub fn new(_: &Picture, _: u32, _: &Models) -> Result<Self, Error> {
        let message =
            "a talking head needs the cargo feature `portrait`, or a `Face` of the game's own";
        Err(Error::new(resonant_mind::ErrorKind::ModelMissing, message))
    }
}

impl From<Error> for Portrait {
    fn from(fault: Error) -> Self {
        Self {
            face: None,
            fault: Some(fault),
            bytes: 0,
        }
    }
}
