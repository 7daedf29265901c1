//! Finds a face and its landmarks with MediaPipe's models.

mod detector;
mod kept;
mod network;
mod onnx;
mod tflite;

use std::{
    array, fs,
    path::{Path, PathBuf},
};

use glam::{Vec2, Vec3};
use resonant_mind::{Error, ErrorKind, Frame};
use resonant_store::Store;

use self::network::{Crop, Network};
pub use self::tflite::to_onnx;
use super::{
    pyramid::Pyramid,
    topology::{EYES, LANDMARKS, OUTER_EYES},
};

const MODELS: [&str; 3] = [
    "face_detection_short_range",
    "face_landmark",
    "iris_landmark",
];
/// Sides of the crops whose results are averaged, in face sizes.
const REFINING_CROPS: [f32; 3] = [1.45, 1.5, 1.55];
/// The side of an eye's crop, in eye widths.
const EYE_CROP: f32 = 2.3;

/// Finds faces. It runs on the calling thread; calls from several threads take turns.
#[derive(Debug)]
pub struct Landmarker {
    detector: Network,
    mesh: Network,
    iris: Network,
    /// Where a bundle keeps the landmarks of its portraits.
    kept: PathBuf,
}

/// The points of one face.
#[derive(Clone, Debug)]
pub struct Landmarks {
    pub(super) points: [[f32; 3]; LANDMARKS],
    /// The centre and radius of the left and right iris.
    pub(super) irises: [(Vec2, f32); 2],
    /// The mesh model's log-odds that this is a face.
    pub(super) presence: f32,
}

impl Landmarks {
    /// MediaPipe's face mesh in the frame's pixels: x to the right, y down, z away from the viewer.
    pub fn points(&self) -> &[[f32; 3]; LANDMARKS] {
        &self.points
    }

    pub(super) fn flat(&self) -> [Vec2; LANDMARKS] {
        self.points.map(|[x, y, _]| Vec2::new(x, y))
    }
}

impl Landmarker {
    /// Loads the models, which the store downloads and converts on first use.
    pub fn load(store: &Store) -> Result<Self, Error> {
        let folder = store.fetch_converted("mediapipe-face", "onnx1", |from, to, _| {
            MODELS.iter().try_for_each(|name| convert(name, from, to))
        })?;
        let load = |name, side| Network::load(store, &folder.join(format!("{name}.onnx")), side);
        Ok(Self {
            detector: load(MODELS[0], 128)?,
            mesh: load(MODELS[1], 192)?,
            iris: load(MODELS[2], 64)?,
            kept: store.folder().join("rigs"),
        })
    }

    /// The landmarks of the largest face in `frame`, or `None` when it shows no face.
    #[doc(hidden)]
    pub fn find(&self, frame: &Frame) -> Result<Option<Landmarks>, Error> {
        Pyramid::new(frame).map_or(Ok(None), |picture| self.find_in(&picture))
    }

    /// The fit that a bundle has kept, or else a fresh one.
    pub(super) fn locate(
        &self,
        frame: &Frame,
        picture: &Pyramid,
    ) -> Result<Option<Landmarks>, Error> {
        (self.kept(frame)).map_or_else(|| self.find_in(picture), |kept| Ok(Some(kept)))
    }

    pub(super) fn find_in(&self, picture: &Pyramid) -> Result<Option<Landmarks>, Error> {
        for windows in detector::searches(picture.size()) {
            for crop in detector::detect(&self.detector, picture, &windows)? {
                if let Some(landmarks) = self.fit(picture, crop)? {
                    return Ok(Some(landmarks));
                }
            }
        }
        Ok(None)
    }

    /// Fits the mesh to what the detector took for a face.
    fn fit(&self, picture: &Pyramid, crop: Crop) -> Result<Option<Landmarks>, Error> {
        let run = |crop: Crop| -> Result<_, Error> {
            let [points, presence] = self.mesh.run(picture, crop, 0.)?;
            Ok((self.mesh.points(&points, crop), presence[0]))
        };
        let (first, presence) = run(crop)?;
        if presence < -5. {
            return Ok(None);
        }
        let (mut fits, mut presence) = (Vec::new(), 0.);
        for margin in REFINING_CROPS {
            let (points, odds) = run(crop_around(&first, margin))?;
            presence += odds / REFINING_CROPS.len() as f32;
            fits.push(points);
        }
        let mut points: [Vec3; LANDMARKS] =
            array::from_fn(|i| fits.iter().map(|fit| fit[i]).sum::<Vec3>() / fits.len() as f32);
        let span = points[OUTER_EYES[0]].distance(points[OUTER_EYES[1]]);
        if !(presence > 0. && span > 1. && points.iter().all(|point| point.is_finite())) {
            return Ok(None);
        }
        let irises = self.refine_eyes(picture, &mut points)?;
        Ok(Some(Landmarks {
            points: points.map(Into::into),
            irises,
            presence,
        }))
    }

    fn refine_eyes(
        &self,
        picture: &Pyramid,
        points: &mut [Vec3],
    ) -> Result<[(Vec2, f32); 2], Error> {
        let mut irises = [(Vec2::ZERO, 0.); 2];
        for (eye, found) in EYES.iter().zip(&mut irises) {
            let [outer, inner] = [0, 8].map(|i| points[eye.upper[0][i]].truncate());
            // The model knows left eyes only, so the right one is mirrored.
            let crop = Crop {
                centre: outer.midpoint(inner),
                across: (inner - outer) * EYE_CROP,
                mirrored: eye.inward < 0.,
            };
            let [lids, iris] = self.iris.run(picture, crop, 0.)?;
            let order =
                (0..3).flat_map(|ring| eye.lower[ring].iter().chain(&eye.upper[ring][1..8]));
            for (&index, point) in order.zip(self.iris.points(&lids, crop)) {
                points[index] = point.with_z(points[index].z);
            }
            let iris = self.iris.points(&iris, crop);
            let radii = iris[1..].iter().map(|p| (p - iris[0]).truncate().length());
            *found = (iris[0].truncate(), radii.sum::<f32>() / 4.);
        }
        Ok(irises)
    }
}

/// An upright square around a face's points.
fn crop_around(points: &[Vec3], margin: f32) -> Crop {
    let eye_line = points[OUTER_EYES[1]] - points[OUTER_EYES[0]];
    let right = eye_line.truncate().normalize_or(Vec2::X);
    let upright = || (points.iter()).map(|p| right.with_y(-right.y).rotate(p.truncate()));
    let low = upright().fold(Vec2::MAX, Vec2::min);
    let high = upright().fold(Vec2::MIN, Vec2::max);
    Crop {
        centre: right.rotate(low.midpoint(high)),
        across: right * (high - low).max_element() * margin,
        mirrored: false,
    }
}

fn convert(name: &str, from: &Path, to: &Path) -> Result<(), Error> {
    let source = from.join(format!("{name}.tflite"));
    let bytes = fs::read(&source).map_err(ErrorKind::Io.about(source.display()))?;
    let model = to_onnx(&bytes).ok_or_else(|| {
        let message = format!("{name}.tflite is damaged or uses an unknown operator");
        Error::new(ErrorKind::ModelCorrupt, message)
    })?;
    let target = to.join(format!("{name}.onnx"));
    fs::write(&target, model).map_err(ErrorKind::Io.about(target.display()))
}
