use std::{
    path::Path,
    sync::{Mutex, PoisonError},
};

use glam::{Affine2, Vec2, Vec3};
use ort::{session::Session, value::Tensor};
use resonant_mind::{Error, ErrorKind};
use resonant_store::Store;

use crate::{curve::mix, portrait::pyramid::Pyramid};

/// A square of a picture, at any angle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crop {
    pub centre: Vec2,
    /// From the middle of its left side to the middle of its right.
    pub across: Vec2,
    pub mirrored: bool,
}

/// A model that looks at a square and gives two tensors.
#[derive(Debug)]
pub(super) struct Network {
    session: Mutex<Session>,
    side: usize,
}

impl Network {
    pub fn load(store: &Store, path: &Path, side: usize) -> Result<Self, Error> {
        let session = (store.onnx_session(1)?.commit_from_file(path))
            .map_err(ErrorKind::ModelCorrupt.about(path.display()))?;
        let session = Mutex::new(session);
        Ok(Self { session, side })
    }

    /// Runs the model on colours from `black` to 1.
    pub fn run(&self, picture: &Pyramid, crop: Crop, black: f32) -> Result<[Vec<f32>; 2], Error> {
        let to_picture = self.to_picture(crop) * Affine2::from_translation(Vec2::splat(0.5));
        let mut input = Vec::with_capacity(self.side * self.side * 3);
        for colour in picture.cut(self.side, to_picture).cells {
            let on_grey = colour.truncate() + 0.5 * (1. - colour.w);
            input.extend(on_grey.to_array().map(|value| mix(black, 1., value)));
        }
        let run = || -> ort::Result<_> {
            let input = Tensor::from_array(([1, self.side, self.side, 3], input))?;
            let mut session = self.session.lock().unwrap_or_else(PoisonError::into_inner);
            let outputs =
                tracing::trace_span!("onnx").in_scope(|| session.run(ort::inputs![input]))?;
            let output = |i: usize| outputs[i].try_extract_tensor::<f32>().map(|t| t.1.to_vec());
            Ok([output(0)?, output(1)?])
        };
        run().map_err(ErrorKind::ModelFailed.about("cannot look for a face"))
    }

    /// An output of x, y, z triples, in the picture's pixels.
    pub fn points(&self, output: &[f32], crop: Crop) -> Vec<Vec3> {
        let to_picture = self.to_picture(crop);
        let step = to_picture.x_axis.length();
        let place = |&[x, y, z]: &[f32; 3]| {
            let flat = to_picture.transform_point2(Vec2::new(x, y));
            flat.extend(z * step)
        };
        output.as_chunks().0.iter().map(place).collect()
    }

    /// From the model's coordinates, which start at its input's corner.
    pub fn to_picture(&self, crop: Crop) -> Affine2 {
        let down = crop.across.perp() * if crop.mirrored { -1. } else { 1. };
        let corner = crop.centre - (crop.across + down) / 2.;
        let side = self.side as f32;
        Affine2::from_cols(crop.across / side, down / side, corner)
    }
}
