//! A portrait prepared for animation.
//!
//! A frame is the portrait warped through a triangle mesh and multiplied by expression shading,
//! with the irises, closing lids and the inside of the mouth drawn over it.

mod blend;
mod eye;
pub(super) mod fit;
mod frown;
mod layer;
mod lid;
mod mesh;
mod mouth;
mod opening;
mod raster;
mod skin;
mod survey;

use std::{cell::RefCell, fmt};

use glam::Affine2;
use resonant_mind::{Error, ErrorKind, Frame};

use self::{
    blend::Blend,
    eye::Eye,
    frown::Frown,
    layer::Canvas,
    mesh::{Mesh, Posed},
    mouth::Mouth,
    skin::Skin,
    survey::Survey,
};
use super::{Corrections, Landmarker, Landmarks, picture::empty, pyramid::Pyramid};
use crate::{DEFAULT_RESOLUTION, FrameSource, Pose};

/// How to rig a portrait.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RigSettings {
    /// The side of each frame, from 64 to 2048 pixels.
    pub resolution: u32,
    /// An artist's corrections to the automatic fit.
    pub corrections: Corrections,
}

impl Default for RigSettings {
    fn default() -> Self {
        Self {
            resolution: DEFAULT_RESOLUTION,
            corrections: Corrections::default(),
        }
    }
}

impl RigSettings {
    /// Sets the side of each frame.
    #[must_use]
    pub fn with_resolution(self, resolution: u32) -> Self {
        Self { resolution, ..self }
    }

    /// Sets the corrections.
    #[must_use]
    pub fn with_corrections(self, corrections: Corrections) -> Self {
        Self {
            corrections,
            ..self
        }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let side = self.resolution;
        if !(64..=2048).contains(&side) {
            let message = format!("a face's resolution runs from 64 to 2048, and {side} does not");
            return Err(Error::new(ErrorKind::BadInput, message));
        }
        Ok(())
    }
}

/// A portrait that can take any [`Pose`]. It draws square frames, cropped around the head.
pub struct Rig {
    /// The frame wherever nothing moves.
    still: Frame,
    /// From face space to the frame's pixels.
    to_frame: Affine2,
    mesh: Mesh,
    skin: Skin,
    eyes: [Eye; 2],
    mouth: Mouth,
    frown: Frown,
}

/// Working memory, which each drawing thread allocates once.
#[derive(Default)]
struct Scratch {
    posed: Posed,
    skin: skin::Scratch,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Rig {
    /// Rigs the largest face in `picture`.
    ///
    /// No face, a profile or a face that the model fits poorly is an [`ErrorKind::BadPortrait`].
    pub fn new(landmarker: &Landmarker, picture: &Frame) -> Result<Self, Error> {
        Self::with_settings(landmarker, picture, &RigSettings::default())
    }

    /// Rigs `picture` as `settings` say.
    pub fn with_settings(
        landmarker: &Landmarker,
        picture: &Frame,
        settings: &RigSettings,
    ) -> Result<Self, Error> {
        settings.check()?;
        let pyramid = Pyramid::new(picture).ok_or_else(empty)?;
        let found = landmarker.locate(picture, &pyramid)?;
        let landmarks = fit::landmarks(found, &pyramid, &settings.corrections)?;
        Self::around(landmarks, &pyramid, settings.resolution)
    }

    pub(super) fn around(
        landmarks: Landmarks,
        picture: &Pyramid,
        side: u32,
    ) -> Result<Self, Error> {
        let to_picture = fit::framing(&landmarks, picture.size(), side);
        let still = picture.cut_frame(side, to_picture);

        let framed = Pyramid::new(&still).ok_or_else(empty)?;
        let survey = Survey::new(&framed, &landmarks, to_picture.inverse());
        let mesh = Mesh::new(&survey);
        let mut skin = Skin::new(&survey, &still);
        let eyes = [0, 1].map(|side| Eye::new(&survey, &mesh, side, &mut skin));
        let mouth = Mouth::new(&survey, &mesh, &mut skin);
        Ok(Self {
            to_frame: survey.to_frame,
            frown: Frown::new(&survey, &mesh),
            still,
            mesh,
            skin,
            eyes,
            mouth,
        })
    }

    /// The side of each frame, in pixels.
    pub fn resolution(&self) -> u32 {
        self.still.width()
    }

    /// Where the middle of the resting mouth is in a frame, in pixels.
    pub fn mouth_position(&self) -> [f32; 2] {
        self.to_frame.transform_point2(self.mesh.seam()).into()
    }

    /// The memory that this rig holds, in bytes.
    pub fn bytes(&self) -> usize {
        let eyes: usize = self.eyes.iter().map(Eye::bytes).sum();
        size_of::<Self>()
            + self.still.pixels().len()
            + self.mesh.bytes()
            + self.skin.bytes()
            + self.frown.bytes()
            + eyes
    }
}

impl FrameSource for Rig {
    fn draw(&self, _time: f64, pose: &Pose, frame: &mut Frame) {
        let side = self.resolution();
        let bytes = frame.canvas(side, side);
        bytes.copy_from_slice(self.still.pixels());
        let blend = Blend::new(pose, self.mesh.own_expression());
        SCRATCH.with_borrow_mut(|Scratch { posed, skin }| {
            self.mesh.pose(&blend, posed);
            let mut canvas = Canvas::new(bytes, side as usize, self.to_frame * posed.tilt);
            self.skin.draw(&mut canvas, &self.mesh, posed, &blend, skin);
            self.frown.draw(&mut canvas, posed, blend.unfrowning);
            for eye in &self.eyes {
                eye.draw(&mut canvas, posed, &blend);
            }
            self.mouth.draw(&mut canvas, posed, &blend);
        });
    }
}

impl fmt::Debug for Rig {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Rig({0}x{0})", self.resolution())
    }
}
