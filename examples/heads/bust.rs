//! Dresses MakeHuman's bare mesh with colours, eyes, brows and teeth.

use std::{
    collections::HashMap,
    f32::consts::{PI, TAU},
};

use bevy::prelude::*;
use fastrand::Rng;

use crate::makehuman::Figure;

/// What has one material. Its vertices are the same, in the same order, for every shape of the face.
#[derive(Default)]
pub struct Part {
    pub roughness: f32,
    pub positions: Vec<Vec3>,
    pub colours: Vec<Vec3>,
    /// How far each vertex follows the head's bone.
    pub head_shares: Vec<f32>,
    pub triangles: Vec<[usize; 3]>,
}

const SKIN: Vec3 = Vec3::new(0.55, 0.29, 0.18);
const HAIR: Vec3 = Vec3::new(0.022, 0.012, 0.007);

/// The bust, with the figure's vertices at `at`.
pub fn parts(figure: &Figure, at: &[Vec3]) -> [Part; 4] {
    let [mut skin, mut shirt, mut hairs, mut wet] = [0.62, 0.95, 0.9, 0.2].map(|roughness| Part {
        roughness,
        ..default()
    });
    skin.add_group(figure, at, "body", 5.5, |vertex| {
        skin_colour(figure, vertex)
    });
    skin.add_group(figure, at, "helper-tongue", 0., |vertex| {
        Vec3::new(0.3, 0.06, 0.06) * step(0.9, 1.45, figure.base[vertex].z)
    });
    shirt.add_group(figure, at, "helper-tights", 3.6, |_| {
        Vec3::new(0.03, 0.075, 0.12)
    });
    for (side, sign) in [("l", 1.), ("r", -1.)] {
        add_eye(&mut wet, figure, at, &format!("helper-{side}-eye"));
        add_brow(&mut hairs, figure, at, sign);
        add_lashes(&mut hairs, figure, at, side);
    }
    add_teeth(&mut wet, figure, at, "helper-upper-teeth", 1.);
    add_teeth(&mut wet, figure, at, "helper-lower-teeth", -1.);
    [skin, shirt, hairs, wet]
}

fn skin_colour(figure: &Figure, vertex: usize) -> Vec3 {
    let [ear, eyelid, lip, mouth] = figure.masks.each_ref().map(|mask| mask[vertex]);
    let place = figure.base[vertex].with_x(figure.base[vertex].x.abs());
    let Vec3 { x, y, z } = place;
    let near = |spot: [f32; 3], radius| step(radius, 0., place.distance(spot.into()));
    let flush = 0.5 * near([0.45, 6.9, 1.3], 0.4) + 0.5 * near([0., 6.9, 1.68], 0.25) + 0.6 * ear;
    let stubble =
        step(6.8, 6.6, y - 0.3 * step(0.3, 0.7, x)) * step(5.95, 6.2, y) * step(0.45, 0.8, z);
    let hairline = 6.75 + 0.65 * step(-0.1, 0.45, z) + 0.57 * step(0.75, 1.1, z);
    let scalp = step(-0.07, 0.09, y - hairline) * (1. - ear);
    [
        (Vec3::new(0.58, 0.2, 0.15), flush),
        (Vec3::new(0.2, 0.15, 0.13), 0.35 * stubble),
        (Vec3::new(0.33, 0.16, 0.12), 0.45 * eyelid),
        (HAIR, scalp),
        (Vec3::new(0.42, 0.14, 0.115), 0.85 * lip),
        (Vec3::new(0.2, 0.03, 0.03) * step(1.15, 1.55, z), mouth),
    ]
    .into_iter()
    .fold(SKIN, |colour, (paint, amount)| {
        colour.lerp(paint, amount.min(1.))
    })
}

/// A ball that turns as the helper does.
fn add_eye(part: &mut Part, figure: &Figure, at: &[Vec3], helper: &str) {
    let front = figure.tip(helper, Vec3::Z);
    let ray = |at: &[Vec3]| at[front] - figure.middle(helper, at);
    let turn = Quat::from_rotation_arc(ray(&figure.rest).normalize(), ray(at).normalize());
    let (centre, radius) = (figure.middle(helper, at), ray(&figure.rest).length());
    let white = Vec3::new(0.66, 0.6, 0.56);
    let rings = [
        (0., Vec3::ZERO),
        (0.14, Vec3::ZERO),
        (0.17, Vec3::new(0.16, 0.09, 0.03)),
        (0.33, Vec3::new(0.07, 0.07, 0.035)),
        (0.4, Vec3::splat(0.012)),
        (0.45, white),
        (0.7, white),
        (1., white * Vec3::new(0.8, 0.6, 0.58)),
        (1.4, white * Vec3::new(0.5, 0.25, 0.25)),
        (2., white * 0.2),
    ];
    part.add_ball(&rings, 24, |point| centre + turn * point * radius);
}

/// The helper is a long flap, which is drawn in towards the lid.
fn add_lashes(part: &mut Part, figure: &Figure, at: &[Vec3], side: &str) {
    let (first, eye) = (
        part.positions.len(),
        figure.middle(&format!("helper-{side}-eye"), at),
    );
    part.add_group(
        figure,
        at,
        &format!("helper-{side}-eyelashes-2"),
        0.,
        |_| HAIR,
    );
    for place in &mut part.positions[first..] {
        *place = place.lerp(eye + (*place - eye).clamp_length_max(0.175), 0.7);
    }
}

/// Single hairs, each tied to the skin nearest to its root.
fn add_brow(part: &mut Part, figure: &Figure, at: &[Vec3], side: f32) {
    let on_brow =
        |vertex: &usize| figure.base[*vertex].distance(Vec3::new(0.33 * side, 7.5, 1.42)) < 0.4;
    let mut skin = Vec::from_iter((0..figure.groups["body"].len()).filter(on_brow));
    // The socket's lining lies right behind the brow.
    let eye = figure.middle(
        if side > 0. {
            "helper-l-eye"
        } else {
            "helper-r-eye"
        },
        &figure.base,
    );
    skin.retain(|&vertex| {
        figure.base[vertex].y > 7.39
            && figure.base[vertex].distance(eye) > 0.24
            && figure.base[vertex].z > eye.z - 0.03
    });
    let mut random = Rng::with_seed(1);
    for _ in 0..340 {
        let (along, across) = (random.f32(), random.f32() - 0.5);
        let height =
            7.44 + 0.04 * (along * 2.7).sin() - 0.01 * along + across * (0.06 - 0.04 * along);
        let root = Vec2::new(side * (0.1 + 0.4 * along), height);
        let (mut offset, mut total) = (Vec3::ZERO, 0.);
        for &vertex in &skin {
            let gap = root - figure.base[vertex].xy();
            let weight = (gap.length_squared() + 1e-3).powi(-3);
            (offset, total) = (
                offset + weight * (at[vertex] + gap.extend(0.)),
                total + weight,
            );
        }
        let root = offset / total + Vec3::new(0.01 * side * along, 0., 0.02);
        let slope = 0.9 * (1. - along).powi(3) - 0.35 * along + 0.4 * (random.f32() - 0.5);
        let lie = Vec3::new(side * slope.cos(), slope.sin(), -0.7 * along * along) * 0.06;
        let width = lie.cross(Vec3::Z) * 0.06;
        let corners = [root - width, root + width, root + lie]
            .map(|corner| part.add_vertex(corner, HAIR, 1.));
        part.triangles.push(corners);
    }
}

/// An arch behind the helper's biting edge. `up` is where the roots are.
fn add_teeth(part: &mut Part, figure: &Figure, at: &[Vec3], helper: &str, up: f32) {
    let edge = at[figure.tip(helper, Vec3::new(0., -up, 1.))].with_x(0.);
    let width = if up > 0. { 0.039 } else { 0.032 };
    for place in -6..6 {
        let angle = (place as f32 + 0.5) * width * 1.85 / 0.26;
        let turn = Quat::from_rotation_y(angle);
        let centre = edge + Vec3::new(0., 0.055 * up, -0.28) + turn * Vec3::Z * 0.26;
        let ivory = Vec3::new(0.7, 0.64, 0.53) * step(1.7, 0., angle.abs()) * (0.85 + 0.15 * up);
        let rings = [0., 0.6, 1.1, 1.6, 2.3, PI].map(|ring| (ring, ivory));
        part.add_ball(&rings, 12, |point| {
            let squared = point.signum() * point.abs().powf(0.45);
            centre + turn * (squared * Vec3::new(width, 0.06, 0.018))
        });
    }
}

impl Part {
    pub fn normals(&self) -> Vec<Vec3> {
        let mut normals = vec![Vec3::ZERO; self.positions.len()];
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|corner| self.positions[corner]);
            let area = (b - a).cross(c - a);
            triangle.iter().for_each(|&corner| normals[corner] += area);
        }
        Vec::from_iter(normals.iter().map(|normal| normal.normalize_or(Vec3::Z)))
    }

    fn add_vertex(&mut self, position: Vec3, colour: Vec3, head_share: f32) -> usize {
        self.positions.push(position);
        self.colours.push(colour);
        self.head_shares.push(head_share);
        self.positions.len() - 1
    }

    fn add_quad(&mut self, [a, b, c, d]: [usize; 4]) {
        self.triangles.extend([[a, b, c], [a, c, d]]);
    }

    /// Adds what there is of `group` above `floor`.
    fn add_group(
        &mut self,
        figure: &Figure,
        at: &[Vec3],
        group: &str,
        floor: f32,
        colour: impl Fn(usize) -> Vec3,
    ) {
        let mut added = HashMap::new();
        for quad in figure.groups[group]
            .iter()
            .filter(|quad| figure.base[quad[0]].y > floor)
        {
            let quad = quad.map(|vertex| {
                let Vec3 { y, z, .. } = figure.base[vertex];
                let add =
                    || self.add_vertex(at[vertex], colour(vertex), step(6.2, 6.8, y + 0.45 * z));
                *added.entry(vertex).or_insert_with(add)
            });
            self.add_quad(quad);
        }
    }

    /// `rings` are angles from +Z with their colours, and `place` moves a point of the unit sphere.
    fn add_ball(&mut self, rings: &[(f32, Vec3)], spokes: usize, place: impl Fn(Vec3) -> Vec3) {
        let first = self.positions.len();
        for (ring, &(angle, colour)) in rings.iter().enumerate() {
            for spoke in 0..spokes {
                let round = Vec2::from_angle(TAU * spoke as f32 / spokes as f32) * angle.sin();
                self.add_vertex(place(round.extend(angle.cos())), colour, 1.);
                if ring > 0 {
                    let [here, next] =
                        [spoke, (spoke + 1) % spokes].map(|spoke| first + ring * spokes + spoke);
                    self.add_quad([here - spokes, here, next, next - spokes]);
                }
            }
        }
    }
}

/// Eases from 0 at `from` to 1 at `to`.
fn step(from: f32, to: f32, x: f32) -> f32 {
    SmoothStepCurve.sample_clamped((x - from) / (to - from))
}
