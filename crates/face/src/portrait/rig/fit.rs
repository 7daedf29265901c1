//! Whether a face can be rigged, and how to frame it.

use glam::{Affine2, Vec2, Vec3};
use resonant_mind::Error;

use super::survey::Survey;
use crate::portrait::{
    Corrections, Landmarks,
    basis::BASIS,
    picture::bad_portrait,
    pyramid::Pyramid,
    topology::{CHIN, FOREHEAD, LOWER_LIP, OUTER_EYES, UPPER_LIP},
};

/// In degrees from facing the viewer.
const LARGEST_TURN: f32 = 35.;
/// In pixels between the outer corners of the eyes.
const SMALLEST_FACE: f32 = 24.;
/// In log-odds. Photographs and paintings score above 15.
const LEAST_PRESENCE: f32 = 5.;
/// Real lips score above 0.4, and a mouth that landed on plain skin near 0.
const LEAST_MOUTH_CONTRAST: f32 = 0.12;
/// The side of the frame, in face heights.
const FRAME: f32 = 1.85;
const TIGHTEST_FRAME: f32 = 1.2;

/// The face's landmarks after any corrections, or why it cannot be rigged.
pub(in crate::portrait) fn landmarks(
    found: Option<Landmarks>,
    picture: &Pyramid,
    corrections: &Corrections,
) -> Result<Landmarks, Error> {
    corrections.check(picture)?;
    let trusted = found
        .ok_or_else(|| bad_portrait("no face was found in the picture"))
        .and_then(|found| check(&found, picture).map(|()| found));
    let mut landmarks = trusted.or_else(|error| corrections.average_face().ok_or(error))?;
    corrections.apply(&mut landmarks);

    let points = landmarks.flat();
    let [left, right] = OUTER_EYES.map(|i| points[i]);
    if !points.iter().all(|point| point.is_finite()) || left.distance(right) < SMALLEST_FACE {
        return Err(bad_portrait(format!(
            "the face is too small: its eyes must span {SMALLEST_FACE} pixels"
        )));
    }
    let to_face = BASIS.place(&points).inverse();
    let at = |i: usize| to_face.transform_point2(points[i]);
    let [mouth_left, mouth_right] = [0, 10].map(|i| at(UPPER_LIP[0][i]));
    let in_order = mouth_left.x + 10. < mouth_right.x && at(OUTER_EYES[0]).y < mouth_left.y;
    if !in_order || (0..points.len()).any(|i| at(i).distance(BASIS.landmarks[i]) > 110.) {
        return Err(bad_portrait(
            "the points do not make a face; left and right are as seen in the picture",
        ));
    }
    Ok(landmarks)
}

fn check(landmarks: &Landmarks, picture: &Pyramid) -> Result<(), Error> {
    let [left, right] = OUTER_EYES.map(|i| Vec3::from(landmarks.points[i]));
    let turn = (right - left).normalize().z.abs().asin().to_degrees();
    if turn > LARGEST_TURN {
        return Err(bad_portrait(format!(
            "the face is turned {turn:.0} degrees towards profile, and the limit is {LARGEST_TURN}"
        )));
    }
    let points = landmarks.flat();
    let features = [OUTER_EYES[0], OUTER_EYES[1], LOWER_LIP[0][5]];
    if !features.iter().all(|&i| picture.contains(points[i])) {
        return Err(bad_portrait("an eye or the mouth is outside the picture"));
    }
    let mouth = Survey::new(picture, landmarks, Affine2::IDENTITY).mouth_contrast();
    if landmarks.presence < LEAST_PRESENCE || mouth < LEAST_MOUTH_CONTRAST {
        return Err(bad_portrait(
            "the face model fits this picture poorly, as it does most cartoons",
        ));
    }
    Ok(())
}

/// From a frame's pixels to the picture's: a square around the head, inside the picture if it fits.
pub(super) fn framing(landmarks: &Landmarks, size: Vec2, resolution: u32) -> Affine2 {
    let points = landmarks.flat();
    let (top, chin) = (points[FOREHEAD], points[CHIN]);
    let height = top.distance(chin);
    let side = (size.min_element()).clamp(height * TIGHTEST_FRAME, height * FRAME);
    // A tight frame gives up hair before it gives up the room that the jaw needs.
    let centre = top.lerp(chin, 0.46 + 0.14 * (FRAME - side / height)) + 0.5;
    let slack = size - side;
    let corner =
        (centre - side / 2.).clamp(slack.min(slack / 2.).min(Vec2::ZERO), slack.max(Vec2::ZERO));
    let step = side / resolution as f32;
    Affine2::from_scale_angle_translation(Vec2::splat(step), 0., corner + step / 2. - 0.5)
}

#[cfg(test)]
mod tests {
    use resonant_mind::Frame;

    use super::*;

    #[test]
    fn a_profile_is_refused() {
        let (sin, cos) = 60_f32.to_radians().sin_cos();
        let turned = |i: usize| {
            [
                BASIS.landmarks[i].x * cos,
                BASIS.landmarks[i].y,
                BASIS.landmarks[i].x * sin,
            ]
        };
        let landmarks = Landmarks {
            points: std::array::from_fn(turned),
            irises: Default::default(),
            presence: 20.,
        };
        let picture = Frame::from_rgba(1, 1, vec![255; 4]).unwrap();
        let error = check(&landmarks, &Pyramid::new(&picture).unwrap()).unwrap_err();
        assert!(error.to_string().contains("60 degrees towards profile"));
    }
}
