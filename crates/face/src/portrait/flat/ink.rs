//! Telling what is drawn on a face from the skin that it is drawn on.

use std::mem;

use glam::{Vec2, Vec4};

use super::{Marks, SPAN};
use crate::portrait::grid::{Grid, luma, percentile};

/// Of the study.
pub(super) const SIDE: usize = 352;

/// An upright picture of the face.
pub(super) struct Study {
    pub colours: Grid<Vec4>,
    pub skin: Vec4,
}

impl Study {
    pub fn new(colours: Grid<Vec4>, marks: &Marks) -> Self {
        let skin = usual(cheeks(marks).points().map(|at| colours.nearest(at)));
        Self { colours, skin }
    }

    /// What lies under `area`, were all that is not `bare` rubbed out.
    pub fn ground(&self, area: Area, bare: impl Fn(Vec2) -> bool, otherwise: Vec4) -> Patch {
        let area = area.grown(10.);
        let [width, height] = (area.size() + 2.).to_array().map(|it| it as usize);
        let known = Grid::from_fn(width, height, |at| match bare(at + area.low) {
            true => self.colours.nearest(at + area.low),
            false => otherwise * 1e-5,
        });
        let [near, far] = [2., 9.].map(|sigma| known.blur(Vec2::splat(sigma)));
        Patch {
            corner: area.low,
            colours: near.map(|at, near| {
                let sum = near + far.nearest(at) * 0.03;
                sum / sum.w.max(1e-9)
            }),
        }
    }
}

pub(super) struct Patch {
    corner: Vec2,
    colours: Grid<Vec4>,
}

impl Patch {
    /// Opaque at these points of `area` and close by, and otherwise clear.
    pub fn over(area: Area, points: impl Iterator<Item = Vec2>) -> Self {
        let (corner, size) = (area.low.ceil(), area.size().as_usizevec2() + 2);
        let mut colours = Grid::from_fn(size.x, size.y, |_| Vec4::ZERO);
        for at in points.map(|it| (it - corner).as_usizevec2()) {
            colours.cells[at.y * size.x + at.x] = Vec4::W;
        }
        let colours = colours.blur(Vec2::ONE).map(|_, it| (it * 2.5).min(Vec4::W));
        Self { corner, colours }
    }

    pub fn at(&self, at: Vec2) -> Vec4 {
        self.colours.sample(at - self.corner)
    }

    pub fn bytes(&self) -> usize {
        self.colours.bytes()
    }
}

/// How unlike `skin` a colour is. Shade and blush stay under 1.
pub(super) fn contrast(colour: Vec4, skin: Vec4) -> f32 {
    let light = luma(skin).max(0.12);
    let tint = |it: Vec4| it.truncate() - luma(it);
    let shade = (luma(colour) - luma(skin)).abs() / (0.25 * light);
    shade.max(tint(colour).distance(tint(skin)) / 0.17) + 4. * (skin.w - colour.w).abs()
}

/// The white of an eye or of teeth, which may hardly differ from pale skin.
pub(super) fn is_white(colour: Vec4, skin: Vec4) -> bool {
    let warmth = |it: Vec4| it.x - it.z;
    luma(colour) > 0.72 && warmth(colour) < (0.45 * warmth(skin)).min(warmth(skin) - 0.03)
}

/// The median of each channel.
pub(super) fn usual(colours: impl Iterator<Item = Vec4> + Clone) -> Vec4 {
    // Rust 1.95 misaligns the result, and crashes, if this is `Vec4::from` of a mapped array.
    let median = |i: usize| percentile(colours.clone().map(|it| it[i]), 0.5);
    Vec4::new(median(0), median(1), median(2), median(3))
}

/// The colour of the lines among `colours`, without their soft edges.
pub(super) fn darkest(colours: impl Iterator<Item = Vec4> + Clone) -> Vec4 {
    let level = percentile(colours.clone().map(luma), 0.2);
    usual(colours.filter(|it| luma(*it) <= level)).with_w(1.)
}

/// Whether enough of the cheeks is all but the colour of the skin a little way off.
pub(super) fn is_flat(colours: &Grid<Vec4>, marks: &Marks) -> bool {
    /// Photographs and paintings have a twentieth at most, and softly shaded anime about half.
    const SHARE: f32 = 0.16;
    let is_even = |&at: &Vec2| {
        let here = colours.nearest(at);
        let step = |by| (colours.nearest(at + by * 6.) - here).abs().max_element();
        step(Vec2::X).max(step(Vec2::Y)) <= 0.016 * luma(here)
    };
    let cheeks = cheeks(marks).points();
    cheeks.clone().filter(is_even).count() as f32 > SHARE * cheeks.count() as f32
}

fn cheeks(marks: &Marks) -> Area {
    let (eyes, mouth) = (
        marks.between_eyes(),
        marks.mouth[0].midpoint(marks.mouth[1]),
    );
    let reach = Vec2::X * 0.34 * SPAN;
    Area::around([
        eyes.lerp(mouth, 0.45) - reach,
        eyes.lerp(mouth, 0.85) + reach,
    ])
    .within(Area::around([Vec2::ZERO, Vec2::splat(SIDE as f32)]))
}

/// An upright box, with its edges.
#[derive(Clone, Copy, Debug)]
pub(super) struct Area {
    pub low: Vec2,
    pub high: Vec2,
}

impl Area {
    pub fn around(points: impl IntoIterator<Item = Vec2>) -> Self {
        let ends = (Vec2::MAX, Vec2::MIN);
        let (low, high) =
            (points.into_iter()).fold(ends, |(low, high), it| (low.min(it), high.max(it)));
        Self { low, high }
    }

    pub fn grown(self, by: f32) -> Self {
        let (low, high) = (self.low - by, self.high + by);
        Self { low, high }
    }

    pub fn within(self, other: Self) -> Self {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        Self { low, high }
    }

    pub fn size(self) -> Vec2 {
        (self.high - self.low).max(Vec2::ZERO)
    }

    pub fn centre(self) -> Vec2 {
        self.low.midpoint(self.high)
    }

    pub fn holds(self, point: Vec2) -> bool {
        point.cmpge(self.low).all() && point.cmple(self.high).all()
    }

    /// The whole points in it.
    pub fn points(self) -> impl Iterator<Item = Vec2> + Clone {
        let (low, high) = (self.low.ceil().as_ivec2(), self.high.floor().as_ivec2());
        (low.y..=high.y)
            .flat_map(move |y| (low.x..=high.x).map(move |x| Vec2::new(x as f32, y as f32)))
    }

    /// Its connected sets of points that are `inked`.
    pub fn blots(self, inked: impl Fn(Vec2) -> bool) -> Vec<Vec<Vec2>> {
        let corner = self.low.ceil();
        let width = self.size().x as usize + 1;
        let index = |at: Vec2| (at.y - corner.y) as usize * width + (at.x - corner.x) as usize;
        let mut is_met = vec![false; width * (self.size().y as usize + 1)];
        let mut is_new =
            |at| self.holds(at) && !mem::replace(&mut is_met[index(at)], true) && inked(at);
        let mut blots = Vec::new();
        for start in self.points() {
            let (mut blot, mut done) = (Vec::from_iter(Some(start).filter(|&it| is_new(it))), 0);
            while let Some(&at) = blot.get(done) {
                blot.extend(
                    Self::around([at])
                        .grown(1.)
                        .points()
                        .filter(|&it| is_new(it)),
                );
                done += 1;
            }
            blots.extend(Some(blot).filter(|it| !it.is_empty()));
        }
        blots
    }
}

/// The convex outline of some points.
pub(super) struct Hull {
    pub area: Area,
    /// The top and bottom of each column.
    columns: Grid<Vec2>,
}

impl Hull {
    /// There must be a point.
    pub fn new(points: &[Vec2]) -> Self {
        let area = Area::around(points.iter().map(|it| it.round()));
        let mut ends = vec![Vec2::new(f32::MAX, f32::MIN); area.size().x as usize + 1];
        for point in points {
            let end = &mut ends[(point.x.round() - area.low.x) as usize];
            *end = Vec2::new(end.x.min(point.y), end.y.max(point.y));
        }
        let known = Vec::from_iter(ends.iter().enumerate().filter(|it| it.1.x <= it.1.y));
        let columns = Grid::from_fn(ends.len() + 1, 2, |at| {
            let x = (at.x as usize).min(ends.len() - 1);
            let before = known.iter().filter(|it| it.0 <= x);
            let pairs = before.flat_map(|a| known.iter().filter(|b| b.0 >= x).map(move |b| (a, b)));
            pairs.fold(ends[x], |most, (a, b)| {
                let between = a.1.lerp(*b.1, (x - a.0) as f32 / (b.0 - a.0).max(1) as f32);
                Vec2::new(most.x.min(between.x), most.y.max(between.y))
            })
        });
        Self { area, columns }
    }

    pub fn column(&self, x: f32) -> [f32; 2] {
        self.columns
            .sample(Vec2::new(x - self.area.low.x, 0.))
            .into()
    }

    /// How far inside the outline `at` is, were that grown by `margin`.
    pub fn depth(&self, at: Vec2, margin: f32) -> f32 {
        let from_column = |aside: f32| {
            let x = (at.x + aside).clamp(self.area.low.x, self.area.high.x);
            let [top, bottom] = self.column(x);
            Vec2::new(x - at.x, at.y - at.y.clamp(top, bottom.max(top))).length()
        };
        let asides = [-0.8, -0.4, 0., 0.4, 0.8].map(|it| from_column(it * margin));
        margin - asides.into_iter().fold(f32::MAX, f32::min)
    }
}
