//! Rubs out the drawn mouth, and draws another like it.

use std::array;

use glam::{Vec2, Vec4};

use super::{
    Marks, SPAN,
    acting::Acting,
    cover,
    ink::{Area, Hull, Patch, Study, contrast, darkest, is_white, usual},
};
use crate::{
    curve::{mix, smoothstep},
    portrait::grid::{luma, percentile},
};

const FRINGE: f32 = 4.;
/// Points along each lip.
const STEPS: usize = 15;
const BLOOD: Vec4 = Vec4::new(0.42, 0.1, 0.14, 1.);
const TONGUE: Vec4 = Vec4::new(0.9, 0.45, 0.47, 1.);

pub(super) struct Mouth {
    hull: Hull,
    skin: Patch,
    centre: Vec2,
    /// From the centre to the right corner.
    half: Vec2,
    /// How far the middle of the drawn line hangs below its corners.
    own_smile: f32,
    is_drawn_open: bool,
    most_open: f32,
    weight: f32,
    line: Vec4,
    /// The colour of painted lips, and their thickness.
    lips: Option<(Vec4, f32)>,
    inside: Vec4,
    tongue: Vec4,
}

/// The mouth in one frame.
pub(super) struct Shape {
    /// The upper lip's edge and then the lower's, each from left to right.
    edges: [[Vec2; STEPS]; 2],
    open: f32,
    teeth: f32,
    reach: Area,
}

impl Shape {
    pub fn reaches(&self, at: Vec2) -> bool {
        self.reach.holds(at)
    }
}

impl Mouth {
    pub fn new(study: &Study, marks: &Marks, lashes: Vec4) -> Self {
        let colour = |at| study.colours.nearest(at);
        let [left, right] = marks.mouth;
        let (centre, half) = (left.midpoint(right), (right - left) / 2.);
        let corners = Area::around([left, right]);
        // It may be in a beard or a muzzle.
        let near = corners
            .grown(0.13 * SPAN)
            .points()
            .filter(|at| (at.x - centre.x).abs() > 0.8 * half.x);
        let skin = usual(near.map(colour));
        let strength = |at| contrast(colour(at), skin);
        let faintest =
            (percentile(corners.grown(6.).points().map(strength), 0.97) * 0.3).clamp(0.25, 1.);
        let is_ink = |at| strength(at) > faintest || is_white(colour(at), skin);

        let tallest = Vec2::new(0., 8. + half.x);
        let search = Area::around([corners.low - tallest * 0.5, corners.high + tallest]).grown(5.);
        let band = Area::around([
            corners.low - Vec2::Y * 3.,
            corners.high + Vec2::Y * (3. + 0.15 * half.x),
        ]);
        let blots = search.blots(is_ink);
        let touching = blots
            .iter()
            .filter(|blot| blot.iter().any(|&at| band.holds(at)));
        let mut ink = Vec::from_iter(touching.flatten().copied());
        // What runs out of the search is the jaw's line, a nose or a moustache, and stays.
        if !ink.iter().all(|&at| search.grown(-1.).holds(at)) {
            ink.retain(|&at| band.grown(2.).holds(at) || (at - centre).length() < 0.7 * half.x);
        }
        let hull = Hull::new(&[&ink[..], &[left, right]].concat());

        let column = |x: f32| ink.iter().filter(move |at| at.x == x.round());
        let samples = (-3..=3).map(|i| centre.x + half.x * i as f32 / 4.5);
        let thickness = percentile(samples.map(|x| column(x).count() as f32), 0.5);
        let inks = ink.iter().map(|&at| colour(at));
        let line = if ink.len() < 12 {
            lashes
        } else {
            darkest(inks.clone())
        };
        let is_line = |it: &Vec4| luma(*it) < mix(luma(line), luma(skin), 0.35);
        let share = |count: usize| count as f32 / ink.len().max(1) as f32;
        let dark = share(inks.clone().filter(is_line).count());
        let white = share(inks.clone().filter(|&it| is_white(it, skin)).count());
        let is_thick = thickness > 9.;
        let is_drawn_open = thickness > 13. && (white > 0.1 || dark > 0.55 && luma(line) < 0.2)
            || thickness > 1.1 * half.x.max(12.);
        let has_lips = is_thick && !is_drawn_open && dark < 0.7;
        let middle = ink
            .iter()
            .filter(|at| (at.x - centre.x).abs() < 0.4 * half.x && is_line(&colour(**at)));
        let own_smile = match is_drawn_open {
            true => 0.25 * half.x,
            false => percentile(middle.map(|at| at.y - centre.y), 0.5),
        };

        let below = (4..70).map(|y| Vec2::new(centre.x, hull.column(centre.x)[1] + y as f32));
        let chin = below
            .take_while(|&at| strength(at) < 1.5)
            .last()
            .map_or(0., |it| it.y - centre.y);
        let is_bare = |at| hull.depth(at, FRINGE) < 0. && strength(at) < 1.;
        // A picture with no colour gets none.
        let hue = smoothstep(
            0.01,
            0.06,
            skin.truncate().max_element() - skin.truncate().min_element(),
        );
        let tinted = |it: Vec4| mix(Vec4::splat(luma(it)).with_w(1.), it, hue);
        let line = if luma(line) > 0.6 * luma(skin) {
            mix(line, lashes, 0.4)
        } else {
            line
        };
        Self {
            skin: study.ground(hull.area, is_bare, skin),
            hull,
            centre,
            half,
            own_smile,
            is_drawn_open,
            most_open: (0.62 * chin).clamp(0.13 * SPAN, 0.22 * SPAN),
            weight: if is_drawn_open || has_lips {
                3.
            } else {
                (thickness * dark.sqrt()).clamp(1.8, 9.)
            },
            line,
            lips: has_lips.then(|| (usual(inks), (0.4 * thickness).min(9.))),
            inside: tinted(mix(line, BLOOD * luma(skin).sqrt(), 0.6).with_w(1.)),
            tongue: tinted((TONGUE * mix(0.6, 1., luma(skin))).with_w(1.)),
        }
    }

    pub fn bytes(&self) -> usize {
        self.skin.bytes()
    }

    /// `None` while the artist's own mouth will do.
    pub fn shape(&self, acting: &Acting) -> Option<Shape> {
        let change = acting.open * 2. + acting.smile.abs() + acting.sneer.abs() + acting.wide.abs();
        if change < 0.12 && !self.is_drawn_open {
            return None;
        }
        let open = self.most_open * acting.open * smoothstep(0.04, 0.12, acting.open);
        // A dash of a mouth needs more room to speak in, and a grin needs less.
        let room = mix(
            self.half.x,
            self.half.x.max(0.11 * SPAN),
            (3. * change).min(1.),
        );
        let room = mix(room, room.min(0.24 * SPAN), (1.5 * acting.open).min(1.));
        let half = match acting.wide {
            ..0. => mix(room, (0.45 * room).min(0.075 * SPAN), -acting.wide),
            _ => room * (1. + 0.3 * acting.wide),
        };
        let pucker = 1. + acting.wide.min(0.);
        let own = self.own_smile.clamp(-0.5 * half, 0.5 * half);
        let curve = 0.36 * half.min(0.2 * SPAN) * acting.smile;
        let smile = mix(
            own,
            curve + own.max(0.) * f32::from(curve > 0.) * 0.5,
            acting.smile.abs().min(1.),
        );
        let smile = smile * pucker * (1. - 0.4 * acting.open.min(1.));
        // A smile opens downwards from a flat top, and a frown upwards.
        let rise = (0.3 - 0.3 * acting.smile * pucker).clamp(0., 0.55);
        let edge = |share: f32| {
            array::from_fn(|step| {
                let (arch, across) =
                    (std::f32::consts::PI * step as f32 / (STEPS - 1) as f32).sin_cos();
                let x = -across;
                let slant = x * half * self.half.y / self.half.x
                    - acting.sneer * 0.3 * half.min(30.) * (x * x * x + x) / 2.;
                let seam = 0.5 * own + smile * (0.5 - x * x) + slant;
                self.centre
                    + Vec2::new(
                        x * half,
                        seam + share * open * arch.max(0.).powf(mix(1., 1.25, pucker)),
                    )
            })
        };
        let edges: [[Vec2; STEPS]; 2] = [edge(-rise), edge(1. - rise)];
        let drawn = [self.hull.area.low, self.hull.area.high];
        Some(Shape {
            reach: Area::around(edges.as_flattened().iter().copied().chain(drawn)).grown(12.),
            edges,
            open,
            teeth: acting.teeth,
        })
    }

    pub fn draw(&self, colour: Vec4, at: Vec2, shape: &Shape, blur: f32) -> Vec4 {
        let rubbed = smoothstep(-1.5, 1.5, self.hull.depth(at, FRINGE));
        let mut drawn = mix(colour, self.skin.at(at) * colour.w, rubbed);
        let mut lay =
            |paint: Vec4, depth: f32| drawn = mix(drawn, paint * colour.w, cover(depth, blur));

        let segments = shape.edges.iter().flat_map(|edge| edge.windows(2));
        let away = segments
            .map(|it| distance(at, it[0], it[1]))
            .fold(f32::MAX, f32::min);
        let [left, right] = [0, STEPS - 1].map(|it| shape.edges[0][it].x);
        let across = (2. * (at.x - left) / (right - left) - 1.).clamp(-1., 1.);
        let [top, bottom] = shape.edges.each_ref().map(|edge| height(edge, at.x));
        let is_inside = across.abs() < 1. && (top..bottom).contains(&at.y);
        let depth = if is_inside { away } else { -away };
        if let Some((lips, thickness)) = self.lips {
            lay(lips, depth + thickness * (1. - 0.75 * across * across));
        }
        lay(self.inside, depth.min(shape.open));
        let floor = shape.edges[1][STEPS / 2].y;
        let tongue = at.y - (floor - shape.open * (0.42 - 0.45 * across * across));
        lay(self.tongue, depth.min(tongue).min(shape.open - 7.));
        let teeth = top + shape.teeth * shape.open - at.y;
        lay(
            Vec4::new(0.99, 0.98, 0.97, 1.),
            depth.min(teeth).min(shape.teeth * shape.open - 2.),
        );
        // A heavy line thins as the mouth opens, or it would fill it.
        let weight = mix(
            self.weight,
            self.weight.min(3.5),
            smoothstep(0., 10., shape.open),
        );
        lay(self.line, weight / 2. - away);
        drawn
    }
}

fn distance(at: Vec2, from: Vec2, to: Vec2) -> f32 {
    let along = (at - from).dot(to - from) / from.distance_squared(to).max(1e-6);
    at.distance(from.lerp(to, along.clamp(0., 1.)))
}

fn height(edge: &[Vec2; STEPS], x: f32) -> f32 {
    let next = edge.partition_point(|it| it.x < x).clamp(1, STEPS - 1);
    let (from, to) = (edge[next - 1], edge[next]);
    mix(
        from.y,
        to.y,
        ((x - from.x) / (to.x - from.x).max(1e-3)).clamp(0., 1.),
    )
}
