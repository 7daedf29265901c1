//! A picture that moves as a whole.

use glam::{Affine2, Vec2};
use resonant_mind::{EmotionWeights, Frame, Viseme};

use super::{
    picture::pixels,
    pyramid::{Pyramid, bytes_near},
};
use crate::{DEFAULT_RESOLUTION, FrameSource, Pose};

/// The share of the frame that a cut-out takes. The rest is room to move in.
const CUT_OUT: f32 = 0.96;

/// A picture with no face to rig. It breathes, leans as a head would, and swells with its vowels.
#[derive(Clone, Debug)]
pub struct StillPicture(Frame);

impl StillPicture {
    /// At the default resolution.
    pub fn new(picture: &Frame) -> Self {
        Self::with_resolution(picture, DEFAULT_RESOLUTION)
    }

    /// The middle square of `picture`, or all of a cut-out, `resolution` pixels a side, from 1 to 2048.
    pub fn with_resolution(picture: &Frame, resolution: u32) -> Self {
        let side = resolution.clamp(1, 2048);
        let is_cut_out = pixels(picture).iter().any(|it| it[3] == 0);
        let Some(picture) = Pyramid::new(picture) else {
            let mut clear = Frame::default();
            clear.canvas(side, side);
            return Self(clear);
        };
        let size = picture.size();
        // Heads are nearer the top of a tall picture, and a bust stands on the frame's foot.
        let (span, anchor) = match is_cut_out {
            true => (size.max_element() / CUT_OUT, Vec2::new(0.5, 1.)),
            false => (size.min_element(), Vec2::new(0.5, 0.25)),
        };
        Self(picture.cut_square(side, (size - span) * anchor, span))
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.pixels().len()
    }
}

impl FrameSource for StillPicture {
    fn draw(&self, _time: f64, pose: &Pose, frame: &mut Frame) {
        let vowels = [Viseme::Aa, Viseme::Oh, Viseme::E].map(|it| pose.visemes[it as usize]);
        let swell = 0.012 * vowels.iter().sum::<f32>();
        paint(frame, self.0.width(), pose, swell, |at| {
            bytes_near(&self.0, at)
        });
    }

    fn shows(&self, _: EmotionWeights) -> Option<EmotionWeights> {
        Some(EmotionWeights::NEUTRAL)
    }
}

/// Fills a square frame with `colour`, swaying about the middle of its foot as `pose` moves the head.
pub(super) fn paint(
    frame: &mut Frame,
    side: u32,
    pose: &Pose,
    swell: f32,
    colour: impl Fn(Vec2) -> [u8; 4],
) {
    let [turn, lift, tilt] = pose.head;
    let foot = Vec2::new(0.5, 1.) * side as f32;
    let height = 1. + swell + 0.003 * pose.breath + 0.12 * lift;
    let lean = Affine2::from_cols_array(&[1., 0., 0.12 * turn, 1. / height, 0., 0.]);
    let to_rest = Affine2::from_translation(foot)
        * lean
        * Affine2::from_angle(-0.4 * tilt)
        * Affine2::from_translation(-foot);
    let rows = frame
        .canvas(side, side)
        .as_chunks_mut()
        .0
        .chunks_mut(side as usize);
    for (y, row) in (0_u16..).zip(rows) {
        for (x, pixel) in (0_u16..).zip(row) {
            *pixel = colour(to_rest.transform_point2(Vec2::new(x.into(), y.into())));
        }
    }
}
