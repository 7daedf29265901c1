//! The few points that place a flat face.

use glam::{Affine2, Vec2};
use resonant_mind::Error;

use super::{
    SPAN,
    ink::{self, Area, Study, contrast},
};
use crate::{
    Corrections, FacePoint,
    portrait::{Landmarks, picture::bad_portrait, pyramid::Pyramid},
};

/// In the study, from its top left.
const BETWEEN_EYES: Vec2 = Vec2::new(ink::SIDE as f32 / 2., 0.65 * SPAN);
/// In the picture's pixels.
const LEAST_SPAN: f32 = 12.;

/// Each pair is left and then right.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::portrait) struct Marks {
    pub outer: [Vec2; 2],
    pub mouth: [Vec2; 2],
    pub top: [Option<Vec2>; 2],
    pub inner: [Option<Vec2>; 2],
    pub bottom: [Option<Vec2>; 2],
}

impl Marks {
    /// The artist's points, and the `found` ones in place of any that are missing.
    pub fn given(said: &Corrections, found: Option<Self>) -> Option<Self> {
        use FacePoint::*;
        let pair = |points: [FacePoint; 2], found: Option<[Option<Vec2>; 2]>| {
            let given = |side: usize| Some(Vec2::from(*said.points.get(&points[side])?) - 0.5);
            [0, 1].map(|side| given(side).or_else(|| found?[side]))
        };
        let both = |[left, right]: [Option<Vec2>; 2]| Some([left?, right?]);
        Some(Self {
            outer: both(pair(
                [LeftEyeOuter, RightEyeOuter],
                found.map(|it| it.outer.map(Some)),
            ))?,
            mouth: both(pair(
                [MouthLeft, MouthRight],
                found.map(|it| it.mouth.map(Some)),
            ))?,
            top: pair([LeftEyeTop, RightEyeTop], found.map(|it| it.top)),
            inner: pair([LeftEyeInner, RightEyeInner], None),
            bottom: pair([LeftEyeBottom, RightEyeBottom], None),
        })
    }

    pub fn of_mesh(landmarks: &Landmarks) -> Self {
        use FacePoint::*;
        let points = landmarks.flat();
        Self {
            outer: [LeftEyeOuter, RightEyeOuter].map(|it| points[it as usize]),
            mouth: [MouthLeft, MouthRight].map(|it| points[it as usize]),
            ..Self::default()
        }
    }

    pub fn check(&self) -> Result<(), Error> {
        let [left, right] = self.moved(self.to_picture().inverse()).mouth;
        let drop = (left.midpoint(right) - BETWEEN_EYES) / SPAN;
        let is_a_face = self.span() >= LEAST_SPAN
            && (1.0..1.3 * SPAN).contains(&(right.x - left.x))
            && drop.x.abs() < 0.5
            && (0.1..1.2).contains(&drop.y);
        let cause = "the points do not make a face; left and right are as seen in the picture";
        is_a_face.then_some(()).ok_or_else(|| bad_portrait(cause))
    }

    /// Whether the cheeks are areas of even colour, which no photograph's are.
    pub fn is_on_flat_art(&self, picture: &Pyramid) -> bool {
        let to_picture = self.to_picture();
        self.span() >= LEAST_SPAN
            && ink::is_flat(
                &picture.cut(ink::SIDE, to_picture),
                &self.moved(to_picture.inverse()),
            )
    }

    /// Whether there is skin all round the mouth, as there is not when a guess has put it on the chin.
    pub fn has_room_for_mouth(&self, picture: &Pyramid) -> bool {
        let marks = self.moved(self.to_picture().inverse());
        let study = Study::new(picture.cut(ink::SIDE, self.to_picture()), &marks);
        let mouth = Area::around(marks.mouth).grown(0.07 * SPAN);
        let ring = mouth
            .grown(0.04 * SPAN)
            .points()
            .filter(|&at| !mouth.holds(at));
        let is_skin = |&at: &Vec2| contrast(study.colours.nearest(at), study.skin) < 1.;
        4 * ring.clone().filter(is_skin).count() > 3 * ring.count()
    }

    pub fn span(&self) -> f32 {
        self.outer[0].distance(self.outer[1])
    }

    pub fn between_eyes(&self) -> Vec2 {
        self.outer[0].midpoint(self.outer[1])
    }

    /// From the study.
    pub fn to_picture(self) -> Affine2 {
        let across = (self.outer[1] - self.outer[0]) / SPAN;
        Affine2::from_cols(across, across.perp(), self.between_eyes())
            * Affine2::from_translation(-BETWEEN_EYES)
    }

    pub fn moved(&self, by: Affine2) -> Self {
        let one = |point| by.transform_point2(point);
        let any = |pair: [Option<Vec2>; 2]| pair.map(|it| it.map(one));
        Self {
            outer: self.outer.map(one),
            mouth: self.mouth.map(one),
            top: any(self.top),
            inner: any(self.inner),
            bottom: any(self.bottom),
        }
    }
}
