//! A flat anime or cartoon picture.
//!
//! Its brows are bent, and its lids and mouth are drawn afresh in the picture's own line and colours.
//! Lengths are in the pixels of an upright study of the face, across whose eyes there are [`SPAN`].

mod acting;
mod eye;
mod finder;
mod ink;
mod marks;
mod mouth;
mod outline;

use std::fmt;

use glam::{Affine2, Vec2};
use resonant_mind::{EmotionWeights, Error, Frame};

pub(super) use self::marks::Marks;
use self::{acting::Acting, eye::Eye, ink::Study, mouth::Mouth};
use super::{
    pyramid::{Pyramid, bilinear, bytes_near, straight_bytes},
    still,
};
use crate::{FrameSource, Pose};

const SPAN: f32 = 160.;
/// The side of the frame in eye spans, at most and at least.
const FRAME: [f32; 2] = [4.4, 2.];

pub(super) struct Flat {
    still: Frame,
    to_study: Affine2,
    to_frame: Affine2,
    eyes: [Eye; 2],
    mouth: Mouth,
}

impl Flat {
    pub fn new(picture: &Pyramid, marks: &Marks, side: u32) -> Result<Self, Error> {
        marks.check()?;
        let (size, to_picture) = (picture.size(), marks.to_picture());
        let unit = marks.span();
        let span = size.min_element().clamp(unit * FRAME[1], unit * FRAME[0]);
        let slack = size - span;
        let corner = (marks.between_eyes() - span * Vec2::new(0.5, 0.45))
            .clamp(slack.min(Vec2::ZERO), slack.max(Vec2::ZERO));
        let step = Vec2::splat(span / side as f32);
        let framing = Affine2::from_scale_angle_translation(step, 0., corner + step / 2. - 0.5);
        let to_study = to_picture.inverse() * framing;

        let marks = marks.moved(to_picture.inverse());
        let study = Study::new(picture.cut_sharp(ink::SIDE, to_picture), &marks);
        let eyes = [0, 1].map(|side| Eye::new(&study, &marks, side));
        Ok(Self {
            still: picture.cut_square(side, corner, span),
            to_frame: to_study.inverse(),
            to_study,
            mouth: Mouth::new(&study, &marks, eyes[0].line),
            eyes,
        })
    }

    pub fn bytes(&self) -> usize {
        let eyes: usize = self.eyes.iter().map(Eye::bytes).sum();
        self.still.pixels().len() + eyes + self.mouth.bytes()
    }
}

impl FrameSource for Flat {
    fn draw(&self, _time: f64, pose: &Pose, frame: &mut Frame) {
        let acting = Acting::new(pose);
        let lips = self.mouth.shape(&acting);
        // Edges are as soft as the frame's pixels are large.
        let blur = self.to_study.x_axis.length().max(1.);
        still::paint(frame, self.still.width(), pose, 0., |at| {
            let seen = self.to_study.transform_point2(at);
            let eyes = self.eyes.iter().filter(|it| it.reaches(seen));
            let lips = lips.as_ref().filter(|it| it.reaches(seen));
            if lips.is_none() && eyes.clone().next().is_none() {
                return bytes_near(&self.still, at);
            }
            let from = seen - eyes.clone().map(|it| it.pull(seen, &acting)).sum::<Vec2>();
            let colour = bilinear(&self.still, self.to_frame.transform_point2(from));
            let colour = eyes.fold(colour, |colour, it| it.draw(colour, from, &acting, blur));
            straight_bytes(lips.map_or(colour, |it| self.mouth.draw(colour, seen, it, blur)))
        });
    }

    fn shows(&self, emotion: EmotionWeights) -> Option<EmotionWeights> {
        Some(emotion)
    }
}

impl fmt::Debug for Flat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Flat({0}x{0})", self.still.width())
    }
}

/// How much of a pixel is covered, `depth` inside an edge.
fn cover(depth: f32, blur: f32) -> f32 {
    (depth / blur + 0.5).clamp(0., 1.)
}
