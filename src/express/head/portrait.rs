//! From a picture to a [`Face`].

use resonant_mind::{Error, ErrorKind};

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
    /// Broken corrections leave the automatic fit, and a face that cannot be rigged leaves a still.
    #[cfg(feature = "portrait")]
    pub fn new(picture: &Picture, resolution: u32, models: &Models) -> Result<Self, Error> {
        use std::{fs, sync::Arc};

        use resonant_face::{
            Corrections, Rig, RigSettings, StillPicture, decode_picture, stock_portrait,
        };

        let (path, frame, corrections) = match picture {
            Picture::Stock(id) => (
                None,
                stock_portrait(models.store(), id)?,
                Ok(Corrections::default()),
            ),
            Picture::Loaded(picture) => {
                let (path, file) = (picture.path.path(), picture.corrections.clone());
                let parse = |bytes: Vec<u8>| {
                    resonant_authoring::parse(&bytes, &Corrections::path_beside(path))
                };
                (
                    Some(path),
                    decode_picture(&picture.bytes).map_err(|error| error.about(&picture.path))?,
                    file.map_or(Ok(Corrections::default()), |bytes| Ok(parse(bytes?)?.value)),
                )
            }
            Picture::File(path) => {
                let bytes = fs::read(path).map_err(ErrorKind::BadPortrait.about(path.display()))?;
                let frame = decode_picture(&bytes).map_err(|error| error.about(path.display()))?;
                (Some(path.as_path()), frame, Corrections::read_beside(path))
            }
            Picture::Unreadable(error) => return Err(error.clone()),
        };
        let broken = corrections.as_ref().err().cloned();
        let settings = RigSettings::default()
            .with_resolution(resolution)
            .with_corrections(corrections.unwrap_or_default());
        let rig = (models.landmarker.load())
            .and_then(|landmarker| Rig::with_settings(&landmarker, &frame, &settings));
        Ok(match rig {
            Ok(rig) => Self {
                bytes: rig.bytes(),
                face: Some(Face(Arc::new(rig))),
                fault: broken,
            },
            Err(refusal) => Self {
                bytes: 4 * (resolution.min(2048) as usize).pow(2),
                face: Some(Face(Arc::new(StillPicture::with_resolution(
                    &frame, resolution,
                )))),
                fault: broken.or(Some(match path {
                    Some(path) => settings.corrections.explain(refusal, path),
                    None => refusal,
                })),
            },
        })
    }

    #[cfg(not(feature = "portrait"))]
    pub fn new(_: &Picture, _: u32, _: &Models) -> Result<Self, Error> {
        let message =
            "a talking head needs the cargo feature `portrait`, or a `Face` of the game's own";
        Err(Error::new(ErrorKind::ModelMissing, message))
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
