//! Measurements of one portrait, in face space.

use std::array;

use glam::{Affine2, Vec2, Vec4};

use crate::{
    curve::{mix, smoothstep},
    portrait::{
        Landmarks,
        basis::{BASIS, MIDLINE},
        grid::{Grid, luma, percentile},
        pyramid::Pyramid,
        topology::{CHEEKS, LANDMARKS, LOWER_LIP, UPPER_LIP},
    },
};

pub(super) struct Survey<'a> {
    framed: &'a Pyramid<'a>,
    pub to_frame: Affine2,
    pub points: [Vec2; LANDMARKS],
    /// Away from the viewer.
    pub depths: [f32; LANDMARKS],
    pub irises: [(Vec2, f32); 2],
    /// The portrait, one cell a unit.
    pub face: Grid<Vec4>,
    /// The colours of the left and right cheek.
    pub cheeks: [Vec4; 2],
    pub mouth_is_open: bool,
}

impl<'a> Survey<'a> {
    pub fn new(framed: &'a Pyramid, landmarks: &Landmarks, picture_to_frame: Affine2) -> Self {
        let flat = landmarks.flat();
        let to_picture = BASIS.place(&flat);
        let (to_face, scale) = (to_picture.inverse(), to_picture.x_axis.length());
        let to_frame = picture_to_frame * to_picture;
        let face = framed.cut(448, to_frame);
        let points = flat.map(|point| to_face.transform_point2(point));
        let cheeks = CHEEKS.map(|corners| {
            let middle = corners.iter().map(|&i| points[i]).sum::<Vec2>() / 3.;
            around(middle, 10).map(|at| face.nearest(at)).sum::<Vec4>()
                / around(middle, 10).count() as f32
        });
        let mut survey = Self {
            framed,
            to_frame,
            depths: landmarks.points.map(|point| point[2] / scale),
            irises: (landmarks.irises)
                .map(|(at, radius)| (to_face.transform_point2(at), radius / scale)),
            mouth_is_open: lips_are_parted(&face, &points),
            points,
            face,
            cheeks,
        };
        if !survey.mouth_is_open {
            survey.snap_lips();
        }
        survey
    }

    /// A square of face space from `corner`, `zoom` cells a unit.
    pub fn patch(&self, corner: Vec2, units: f32, zoom: f32) -> Grid<Vec4> {
        let to_face = Affine2::from_scale_angle_translation(Vec2::splat(1. / zoom), 0., corner);
        (self.framed).cut_sharp((units * zoom) as usize, self.to_frame * to_face)
    }

    pub fn skin_colour(&self) -> Vec4 {
        (self.cheeks[0] + self.cheeks[1]) / 2.
    }

    /// The luma that `fraction` of the face's middle lies below.
    pub fn luma_at(&self, fraction: f32) -> f32 {
        let middle = around(Vec2::new(MIDLINE, 250.), 75);
        percentile(middle.map(|at| luma(self.face.nearest(at))), fraction)
    }

    /// The contrast of the cheeks' finest detail, as a share of their brightness.
    pub fn grain(&self) -> f32 {
        let light = |at| luma(self.face.nearest(at));
        let cheeks = CHEEKS
            .iter()
            .flatten()
            .flat_map(|&i| around(self.points[i], 8));
        let contrasts = cheeks.map(|at| {
            let ring =
                [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|step| light(at + step * 2.));
            (light(at) - ring.iter().sum::<f32>() / 4.).abs() / (light(at) + 0.05)
        });
        percentile(contrasts, 0.7)
    }

    /// From 0 to 1: whether a bar crosses the bridge of the nose, as glasses do.
    pub fn glasses(&self) -> f32 {
        let middle = self.points[168];
        let light = |x: i32, y: f32| luma(self.face.sample(middle + Vec2::new(x as f32, y))) + 0.05;
        let edge = |y: f32| {
            let steps = (-7..=7).map(|x| (light(x, y + 2.) / light(x, y - 2.)).ln());
            percentile(steps, 0.5)
        };
        let edges = || (-14..=20).map(|y| edge(y as f32));
        smoothstep(
            0.22,
            0.34,
            percentile(edges(), 1.).min(-percentile(edges(), 0.)),
        )
    }

    /// How much darker the line between the lips is than the lips, as a share of their brightness.
    pub fn mouth_contrast(&self) -> f32 {
        let contrasts = (1..10).map(|i| {
            let [top, bottom] = [UPPER_LIP, LOWER_LIP].map(|lip| self.points[lip[0][i]]);
            let column = (0..=12)
                .map(|step| (top - Vec2::Y * 4.).lerp(bottom + Vec2::Y * 5., step as f32 / 12.));
            let lumas = column.map(|at| luma(self.face.sample(at)) + 0.02);
            1. - percentile(lumas.clone(), 0.) / percentile(lumas, 1.)
        });
        percentile(contrasts, 0.5)
    }

    /// Moves the inner lips to the darkest line near them, and respaces the rows behind.
    fn snap_lips(&mut self) {
        let points = &mut self.points;
        let middle: [Vec2; 11] =
            array::from_fn(|i| points[UPPER_LIP[0][i]].midpoint(points[LOWER_LIP[0][i]]));
        let shift = |step: usize| step as f32 / 4. - 5.;
        let shifts: [f32; 11] = array::from_fn(|i| {
            let (before, after) = (middle[i.saturating_sub(1)], middle[(i + 1).min(10)]);
            let stretch = [0.4, 0.2]
                .into_iter()
                .flat_map(|t| [before, after].map(|p| middle[i].lerp(p, t)));
            let light: [f32; 41] = array::from_fn(|step| {
                let line = stretch.clone().map(|at| at + Vec2::Y * shift(step));
                line.map(|at| luma(self.face.sample(at))).sum()
            });
            let mean = light.iter().sum::<f32>() / 41. + 1e-3;
            let cost = |&step: &usize| light[step] / mean + 0.004 * shift(step).powi(2);
            (0..41)
                .min_by(|a, b| cost(a).total_cmp(&cost(b)))
                .map_or(0., shift)
        });
        for i in 0..11_usize {
            let neighbours = (shifts[i.saturating_sub(1)] + shifts[(i + 1).min(10)]) / 2.;
            let seam = middle[i] + Vec2::Y * mix(shifts[i], neighbours, 0.3);
            let inside = (1..10).contains(&i);
            for (rows, sign) in [(UPPER_LIP, -1.), (LOWER_LIP, 1.)] {
                points[rows[0][i]] = seam + Vec2::Y * (sign * 0.3 * f32::from(inside));
                for (row, fraction) in [(1, 0.3), (2, 0.63)].into_iter().filter(|_| inside) {
                    points[rows[row][i]] = seam.lerp(points[rows[3][i]], fraction);
                }
            }
        }
    }
}

/// The model often leaves a small gap between shut lips, so one only counts if teeth show in it.
fn lips_are_parted(face: &Grid<Vec4>, points: &[Vec2]) -> bool {
    let edges = |i: usize| [UPPER_LIP, LOWER_LIP].map(|lip| points[lip[0][i]]);
    let teeth = (3..8).map(|i| {
        let [top, bottom] = edges(i);
        let (middle, reach) = (top.midpoint(bottom), top.distance(bottom) / 2. + 2.5);
        let light = |y: f32| luma(face.sample(middle + Vec2::Y * y)) + 0.02;
        let darkest = |side: f32| {
            percentile(
                (0..=6).map(|step| light(side * mix(1., reach, step as f32 / 6.))),
                0.,
            )
        };
        light(0.) / darkest(-1.).max(darkest(1.))
    });
    let [top, bottom] = edges(5);
    let gap = bottom.y - top.y;
    gap > 7.5 || (gap > 3. && percentile(teeth, 0.5) > 1.2)
}

/// The whole steps from `middle` that lie within `radius`.
pub(super) fn around(middle: Vec2, radius: i32) -> impl Iterator<Item = Vec2> + Clone {
    let steps = (-radius..=radius).flat_map(move |y| (-radius..=radius).map(move |x| (x, y)));
    steps
        .filter(move |(x, y)| x * x + y * y <= radius * radius)
        .map(move |(x, y)| middle + Vec2::new(x as f32, y as f32))
}
