//! The triangle mesh over one portrait, and how a pose moves it.

use std::{array, f32::consts::PI};

use glam::{Affine2, Vec2};

use super::{
    blend::{Blend, OwnExpression, mouth_share},
    opening::{EYE_OPENINGS, Follower, MOUTH, Opening},
    survey::Survey,
};
use crate::{
    curve::{mix, smoothstep},
    portrait::{
        basis::{BASIS, MIDLINE, Shape},
        topology::{CHIN, FACE_OVAL, LOWER_LIP, UPPER_LIP},
    },
};

/// The upper lid's share of a blink.
pub(super) const UPPER_LID_SHARE: f32 = 0.88;
/// The head tilts about this point.
const NECK: Vec2 = Vec2::new(MIDLINE, 340.);
/// How far the outline of the face stands in front of the head's axis.
const FACE_HEIGHT: f32 = 26.;

pub(super) struct Mesh {
    /// Where the vertices are on the portrait.
    pub rest: Vec<Vec2>,
    /// Only those that can move.
    pub triangles: Vec<[u16; 3]>,
    bonds: Vec<Bond>,
    lips: Vec<Follower>,
    lids: [Vec<Follower>; 2],
    own: OwnExpression,
    /// What closes the gap that the portrait's lips still have once its smile is gone.
    own_gap: [f32; 41],
    chin: usize,
}

/// How one vertex takes part in each movement.
struct Bond {
    mouth: f32,
    expression: f32,
    head: f32,
    /// Towards the viewer.
    height: f32,
}

/// The mesh in one pose, in the space of the tilted head.
#[derive(Default)]
pub(super) struct Posed {
    pub vertices: Vec<Vec2>,
    /// From here to face space.
    pub tilt: Affine2,
    /// How far the skull has moved behind the mouth.
    pub skull: Vec2,
    pub jaw_drop: f32,
}

impl Mesh {
    pub fn new(survey: &Survey) -> Self {
        let knots = [&survey.points[..], &BASIS.anchors].concat();
        let mut rest: Vec<Vec2> = (BASIS.bindings.iter())
            .map(|(from, weights)| {
                (0..3)
                    .map(|i| knots[usize::from(from[i])] * weights[i])
                    .sum()
            })
            .collect();
        for opening in [MOUTH, EYE_OPENINGS[0], EYE_OPENINGS[1]] {
            opening.trace(&survey.points, &mut rest);
        }
        let bonds = bonds(survey, &rest);
        let moves = |corners: &[u16; 3]| corners.iter().any(|&i| bonds[usize::from(i)].head > 0.);
        let own = own_expression(survey);
        let smile = &BASIS.offsets[Shape::Happiness as usize];
        Self {
            triangles: BASIS.triangles.iter().copied().filter(moves).collect(),
            lips: MOUTH.followers([26., 48.]),
            lids: EYE_OPENINGS.map(|eye| eye.followers([14., 14.])),
            own_gap: array::from_fn(|place| {
                MOUTH.gap(&rest, place) - own.smile * MOUTH.gap(smile, place)
            }),
            chin: BASIS.vertex_at(CHIN),
            own,
            rest,
            bonds,
        }
    }

    pub fn own_expression(&self) -> OwnExpression {
        self.own
    }

    /// The middle of the line where the lips meet when the face is at rest and does not smile.
    pub fn seam(&self) -> Vec2 {
        let [upper, _] = MOUTH.pair(20);
        let smile = BASIS.offsets[Shape::Happiness as usize][upper] * self.own.smile;
        self.rest[upper] - smile + Vec2::Y * 0.3 * self.own_gap[20]
    }

    pub fn bytes(&self) -> usize {
        let followers = self.lips.len() + self.lids[0].len() + self.lids[1].len();
        self.rest.len() * size_of::<(Vec2, Bond)>()
            + size_of_val(&self.triangles[..])
            + followers * size_of::<Follower>()
    }

    pub fn pose(&self, blend: &Blend, posed: &mut Posed) {
        let vertices = &mut posed.vertices;
        vertices.clone_from(&self.rest);
        for (offsets, [upper, lower]) in BASIS.offsets.iter().zip(blend.weights) {
            if upper != 0. || lower != 0. {
                for ((vertex, offset), bond) in vertices.iter_mut().zip(offsets).zip(&self.bonds) {
                    *vertex += *offset * (mix(upper, lower, bond.mouth) * bond.expression);
                }
            }
        }
        let in_a_smile = BASIS.offsets[Shape::Happiness as usize][self.chin].y;
        posed.jaw_drop = vertices[self.chin].y - self.rest[self.chin].y
            + (self.own.smile - blend.own_smile) * in_a_smile;
        self.fit_lips(blend, vertices);
        for (eye, followers) in EYE_OPENINGS.into_iter().zip(&self.lids) {
            self.fit_lids(eye, followers, blend, vertices);
        }

        let turn = Vec2::new(blend.head.x.sin(), -blend.head.y.sin());
        let lift = Vec2::Y * -0.8 * blend.breath;
        posed.tilt =
            Affine2::from_angle_translation(blend.head.z, NECK) * Affine2::from_translation(-NECK);
        let untilt = posed.tilt.inverse();
        for (vertex, bond) in vertices.iter_mut().zip(&self.bonds) {
            let moved = *vertex + turn * bond.height + lift;
            *vertex = mix(untilt.transform_point2(*vertex), moved, bond.head);
        }
        posed.skull = turn * (self.bonds[MOUTH.pair(20)[0]].height - 8.) + lift;
    }

    /// Keeps the lips from crossing, and makes them touch for the sounds that need it.
    fn fit_lips(&self, blend: &Blend, vertices: &mut [Vec2]) {
        // The part of the portrait's smile that the blend leaves must not part the lips either.
        let smile = &BASIS.offsets[Shape::Happiness as usize];
        let changes: [f32; 41] = array::from_fn(|place| {
            let gap = MOUTH.gap(vertices, place);
            let free = gap - self.own_gap[place] - blend.own_smile * MOUTH.gap(smile, place);
            let bitten = 4.6 * smoothstep(17., 6., (place as f32 - 20.).abs());
            mix(free.max(0.), bitten, blend.bite) * (1. - blend.closure) - gap
        });
        for follower in &self.lips {
            let share = if follower.is_lower { 0.7 } else { -0.3 };
            vertices[follower.vertex].y += changes[follower.place] * share * follower.share;
        }
    }

    /// Scales the lids' movement to the size of this eye.
    fn fit_lids(&self, eye: Opening, followers: &[Follower], blend: &Blend, vertices: &mut [Vec2]) {
        let tallest = eye.gap(&self.rest, 16).max(1.);
        let changes: [Vec2; 33] = array::from_fn(|place| {
            let (rest, moved) = (eye.gap(&self.rest, place).max(0.), eye.gap(vertices, place));
            let scaled = rest + (moved - rest) * 0.9 * tallest / (tallest * 0.5 + 9.);
            let wanted = scaled.clamp(rest * 0.55, rest * 1.4);
            let arch = (place as f32 / 32. * PI).sin();
            let extra = (blend.lids * arch).max(Vec2::splat(-0.25 * wanted));
            let blink = (wanted + extra.x + extra.y) * blend.blink * (1. - UPPER_LID_SHARE);
            Vec2::new(-0.6, 0.4) * (wanted - moved) + Vec2::new(-extra.x, extra.y - blink)
        });
        for follower in followers {
            let change = changes[follower.place][usize::from(follower.is_lower)];
            vertices[follower.vertex].y += change * follower.share;
        }
    }
}

fn bonds(survey: &Survey, rest: &[Vec2]) -> Vec<Bond> {
    let (points, depths) = (&survey.points, &survey.depths);
    let oval = FACE_OVAL.map(|i| points[i]);
    let centre = oval.iter().sum::<Vec2>() / oval.len() as f32;
    // The plane of the outline, which leans when the portrait is turned.
    let level = FACE_OVAL.iter().map(|&i| depths[i]).sum::<f32>() / oval.len() as f32;
    let lean = (depths[454] - depths[234]) / (points[454].x - points[234].x).max(1.);
    let relief = |i: usize| (level + lean * (points[i].x - centre.x) - depths[i]).max(0.);
    let glasses = survey.glasses();
    let eyes = EYE_OPENINGS.map(|eye| eye.corners(rest).iter().sum::<Vec2>() / 2.);

    let bond = |(&at, layout): (&Vec2, &Vec2)| {
        let edges = oval.iter().zip(oval.iter().cycle().skip(1));
        let outside = edges
            .map(|(&a, &b)| (at - a).perp_dot((b - a).normalize_or_zero()))
            .fold(0., f32::max);
        // Hair and neck follow the face further than the background beside it.
        let down = (at - centre).normalize_or_zero().y;
        let reach = 36. + 52. * down.min(0.).powi(2) + 32. * down.max(0.).powi(6);
        let border = ((*layout - Vec2::new(MIDLINE, 250.)) / Vec2::new(0.8, 1.)).length();
        let head = smoothstep(reach, 4., outside) * smoothstep(230., 200., border);

        let (mut sum, mut total) = (0., 0.);
        for (i, point) in points.iter().enumerate() {
            let weight = (point.distance_squared(at) / 200. + 1.).powi(-3);
            (sum, total) = (sum + relief(i) * weight, total + weight);
        }
        let in_lens = |eye: Vec2| ((at - eye - Vec2::Y * 8.) / Vec2::new(52., 32.)).length();
        let lens = in_lens(eyes[0]).min(in_lens(eyes[1]));
        let rim = glasses * smoothstep(1.45, 1.05, lens);
        Bond {
            mouth: mouth_share(layout.y),
            expression: head * (1. - 0.85 * rim),
            head,
            height: FACE_HEIGHT + 0.8 * mix(sum / total, relief(168), 0.7 * rim),
        }
    };
    rest.iter().zip(&BASIS.vertices).map(bond).collect()
}

fn own_expression(survey: &Survey) -> OwnExpression {
    let smile = |points: &[Vec2]| {
        let [left, right] = [0, 10].map(|i| points[UPPER_LIP[3][i]]);
        let middle = points[UPPER_LIP[0][5]].midpoint(points[LOWER_LIP[0][5]]);
        middle.y - left.midpoint(right).y + 0.3 * left.distance(right)
    };
    let inner_brows =
        |points: &[Vec2]| (points[55].y + points[285].y - points[133].y - points[362].y) / 2.;
    let beyond_average =
        |measure: &dyn Fn(&[Vec2]) -> f32| measure(&survey.points) - measure(&BASIS.landmarks);
    OwnExpression {
        smile: ((beyond_average(&smile) - 4.) / 16.).clamp(0., 1.),
        frown: ((beyond_average(&inner_brows) - 2.) / 5.).clamp(0., 0.8),
    }
}
