use std::{
    array,
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
};

use glam::{Vec2, Vec3};
use resonant_authoring::{Document, Problem};
use resonant_mind::{Error, ErrorKind, Spelt, read_keyword};
use serde::{Deserialize, Deserializer, Serialize};

use super::{
    Landmarks,
    basis::{BASIS, similarity},
    picture::bad_portrait,
    pyramid::Pyramid,
    topology::{EYES, LOWER_LIP, UPPER_LIP},
};
use crate::Artwork;

const VERSION: u32 = 1;

/// What an artist says of a picture: where its features are, or that it is a sprite sheet.
///
/// Any number of points improves a face that was found. A face that was not found, or was refused,
/// needs at least the outer corners of both eyes and both corners of the mouth.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Corrections {
    /// The version of this format, which is 1.
    #[serde(deserialize_with = "resonant_mind::read_version")]
    pub version: u32,
    /// Places in the upright picture, in pixels from its top left corner.
    #[serde(deserialize_with = "points")]
    pub points: BTreeMap<FacePoint, [f32; 2]>,
    /// How to animate it, if the guess is wrong.
    #[serde(deserialize_with = "style", skip_serializing_if = "Option::is_none")]
    pub style: Option<Style>,
    /// The cells of a sprite sheet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<Sheet>,
}

/// A way to animate one picture.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Style {
    /// A photograph or a realistic painting is warped.
    Photo,
    /// Anime or a cartoon gets lids and a mouth in its own line and colours.
    Flat,
    /// Anything else moves as a whole.
    Still,
}

/// A picture that holds a face's stills and layers.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Sheet {
    /// A cell's width and height in pixels.
    #[serde(deserialize_with = "cell")]
    pub cell: [u32; 2],
    /// What each cell would be called as a file, in reading order. An empty name skips one.
    pub names: Vec<String>,
}

fn points<'de, D: Deserializer<'de>>(field: D) -> Result<BTreeMap<FacePoint, [f32; 2]>, D::Error> {
    let points = BTreeMap::<_, [Spelt<f64>; 2]>::deserialize(field)?.into_iter();
    Ok(points
        .map(|(point, at)| (point, at.map(|it| it.0 as f32)))
        .collect())
}

fn style<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Style>, D::Error> {
    let name = Option::<String>::deserialize(field)?.filter(|it| !it.is_empty());
    name.as_deref().map(read_keyword).transpose()
}

fn cell<'de, D: Deserializer<'de>>(field: D) -> Result<[u32; 2], D::Error> {
    let sides = <[Spelt<u64>; 2]>::deserialize(field)?;
    Ok(sides.map(|it| it.0.try_into().unwrap_or(u32::MAX)))
}

/// A point that [`Corrections`] can place. Left and right are as seen in the picture.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
#[non_exhaustive]
pub enum FacePoint {
    LeftEyeOuter = 33,
    LeftEyeTop = 159,
    LeftEyeInner = 133,
    LeftEyeBottom = 145,
    LeftBrow = 105,
    LeftCheekEdge = 234,
    RightEyeOuter = 263,
    RightEyeTop = 386,
    RightEyeInner = 362,
    RightEyeBottom = 374,
    RightBrow = 334,
    RightCheekEdge = 454,
    NoseTip = 1,
    MouthLeft = 61,
    MouthRight = 291,
    /// The top edge of the upper lip.
    MouthTop = 0,
    /// Where the lips meet.
    MouthMiddle = 13,
    /// The bottom edge of the lower lip.
    MouthBottom = 17,
    Chin = 152,
}

/// As it is spelt in a file.
impl fmt::Display for FacePoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl Document for Corrections {
    fn problems(&self) -> Vec<Problem> {
        if self.version == VERSION {
            return Vec::new();
        }
        let cause = format!(
            "the corrections are version {}, and only version {VERSION} is known",
            self.version
        );
        vec![Problem::new("version", cause)]
    }
}

impl Default for Corrections {
    fn default() -> Self {
        Self {
            version: VERSION,
            points: BTreeMap::new(),
            style: None,
            sheet: None,
        }
    }
}

impl Corrections {
    /// The file that holds the corrections to `picture`: `mara.png.face.json` for `mara.png`.
    pub fn path_beside(picture: &Path) -> PathBuf {
        Artwork::corrections_of(picture)
    }

    /// Reads the file beside `picture`. Most pictures have none, and get no points.
    pub fn read_beside(picture: &Path) -> Result<Self, Error> {
        let path = Self::path_beside(picture);
        if !path.exists() {
            return Ok(Self::default());
        }
        Ok(resonant_authoring::read(&path)?.value)
    }

    /// Adds to a rig's refusal of `picture` the picture's name, and the file to write or to mend.
    pub fn explain(&self, refusal: Error, picture: &Path) -> Error {
        if refusal.kind() != ErrorKind::BadPortrait {
            return refusal;
        }
        let remedy = if self.points.is_empty() {
            "to place the eyes and mouth yourself, write"
        } else {
            "check the points in"
        };
        let file = Self::path_beside(picture);
        bad_portrait(format_args!(
            "{}: {refusal}; {remedy} {}",
            picture.display(),
            file.display()
        ))
    }

    /// Puts `point` at `place`.
    #[must_use]
    pub fn with(mut self, point: FacePoint, place: [f32; 2]) -> Self {
        self.points.insert(point, place);
        self
    }

    pub(super) fn check(&self, picture: &Pyramid) -> Result<(), Error> {
        if let Some(problem) = self.problems().pop() {
            return Err(bad_portrait(problem.cause));
        }
        match (self.points.iter()).find(|(_, place)| !picture.contains(Vec2::from(**place) - 0.5)) {
            Some((point, place)) => Err(bad_portrait(format!(
                "the correction puts `{point}` at {place:?}, outside the picture"
            ))),
            None => Ok(()),
        }
    }

    /// The average face laid over the points, when they are enough to place it.
    pub(super) fn average_face(&self) -> Option<Landmarks> {
        use FacePoint::*;
        let needed = [LeftEyeOuter, RightEyeOuter, MouthLeft, MouthRight];
        if !needed.iter().all(|point| self.points.contains_key(point)) {
            return None;
        }
        let pairs: Vec<_> = self
            .targets()
            .map(|(i, to)| (BASIS.landmarks[i], to))
            .collect();
        let place = similarity(&pairs);
        let points: [Vec2; _] = array::from_fn(|i| place.transform_point2(BASIS.landmarks[i]));
        let radius = 9.5 * place.x_axis.length();
        Some(Landmarks {
            irises: EYES.map(|eye| {
                (
                    points[eye.upper[0][4]].midpoint(points[eye.lower[0][4]]),
                    radius,
                )
            }),
            points: points.map(|point| point.extend(0.).into()),
            presence: f32::INFINITY,
        })
    }

    /// Moves the named points to their places, and the others with their neighbours.
    pub(super) fn apply(&self, landmarks: &mut Landmarks) {
        let before = landmarks.flat();
        let reach = BASIS.place(&before).x_axis.length() * 45.;
        let pulls: Vec<_> = self
            .targets()
            .map(|(i, to)| (before[i], to - before[i]))
            .collect();
        let moved = |point: Vec2| {
            let (mut sum, mut total) = (Vec2::ZERO, 1.);
            for &(from, pull) in &pulls {
                let weight = (reach / (from.distance(point) + reach * 0.02)).powi(3);
                (sum, total) = (sum + pull * weight, total + weight);
            }
            point + sum / total
        };
        for (point, flat) in landmarks.points.iter_mut().zip(before) {
            *point = Vec3::from((moved(flat), point[2])).into();
        }
        for (centre, radius) in &mut landmarks.irises {
            let [top, bottom] = [-*radius, *radius].map(|y| moved(*centre + Vec2::Y * y));
            (*centre, *radius) = (moved(*centre), top.distance(bottom) / 2.);
        }
        if self.points.contains_key(&FacePoint::MouthMiddle) {
            for (upper, lower) in UPPER_LIP[0].into_iter().zip(LOWER_LIP[0]) {
                landmarks.points[lower] = landmarks.points[upper];
            }
        }
    }

    fn targets(&self) -> impl Iterator<Item = (usize, Vec2)> {
        let points = self.points.iter();
        points.map(|(&point, &place)| (point as usize, Vec2::from(place) - 0.5))
    }
}
