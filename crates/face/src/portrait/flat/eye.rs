//! An eye, its lids and its brow.

use glam::{Vec2, Vec4};

use super::{
    Marks, SPAN,
    acting::Acting,
    cover,
    ink::{Area, Hull, Patch, Study, contrast, darkest},
    outline::{fringe, outline},
};
use crate::{
    curve::{mix, smoothstep},
    portrait::grid::{luma, percentile},
};

/// A line's soft edge reaches this far past what was taken for ink.
pub(super) const MARGIN: f32 = 3.;
const BROW_TRAVEL: f32 = 0.075 * SPAN;

pub(super) struct Eye {
    hull: Hull,
    skin: Patch,
    /// Hair that hangs in front of the lid.
    fringe: Patch,
    /// The x of the outer corner and of the inner.
    corners: [f32; 2],
    pub line: Vec4,
    lash: f32,
    /// A brow under a fringe moves less, since the hair moves with it.
    brow_travel: f32,
    reach: Area,
}

impl Eye {
    pub fn new(study: &Study, marks: &Marks, side: usize) -> Self {
        let colour = |at| study.colours.nearest(at);
        let is_ink = |at| contrast(colour(at), study.skin) > 1.;
        let hull = outline(study, marks, side);
        let (area, size) = (hull.area, hull.area.size());
        let inside = area.points().filter(|&at| hull.depth(at, 0.) >= 0.);
        let upper = inside.filter(|&at| at.y < hull.column(at.x)[0] + 0.2 * size.y);
        let line = darkest(upper.map(colour));
        let is_line = |at| luma(colour(at)) < mix(luma(line), luma(study.skin), 0.3);
        let run = |x: f32| {
            let down = (0..12).map(|y| Vec2::new(x, hull.column(x)[0] + y as f32));
            down.skip_while(|&at| !is_line(at))
                .take_while(|&at| is_line(at))
                .count() as f32
        };
        let runs = (2..=8).map(|tenth| run(area.low.x + size.x * tenth as f32 / 10.));

        let is_bare = |at| hull.depth(at, MARGIN) < 0. && contrast(colour(at), study.skin) < 0.9;
        let brow = Area::around([
            area.low - Vec2::Y * 0.25 * SPAN,
            area.low + Vec2::X * size.x,
        ]);
        let hair =
            brow.points().filter(|&at| is_ink(at)).count() as f32 / brow.size().element_product();
        let mut corners = [area.low.x, area.high.x];
        corners.rotate_left(side);
        Self {
            skin: study.ground(area, is_bare, study.skin),
            fringe: fringe(study, &hull, brow, line),
            corners,
            line,
            lash: percentile(runs, 0.3).clamp(3., (0.14 * size.x).clamp(4., 6.5)),
            brow_travel: BROW_TRAVEL * mix(1., 0.4, smoothstep(0.35, 0.6, hair)),
            reach: Area::around([area.low - Vec2::Y * 0.3 * SPAN, area.high]).grown(0.26 * SPAN),
            hull,
        }
    }

    pub fn bytes(&self) -> usize {
        self.skin.bytes() + self.fringe.bytes()
    }

    pub fn reaches(&self, at: Vec2) -> bool {
        self.reach.holds(at)
    }

    /// How far what shows at `at` has moved, with the brow or as the eye widens.
    pub fn pull(&self, at: Vec2, acting: &Acting) -> Vec2 {
        let area = self.hull.area;
        let (from_centre, half) = (at - area.centre(), area.size() / 2.);
        let inward = from_centre.x * (self.corners[1] - self.corners[0]).signum();
        let lift = mix(
            acting.brow[0],
            acting.brow[1],
            (0.5 + inward / (0.36 * SPAN)).clamp(0., 1.),
        );
        let above = (area.low.y - at.y) / SPAN;
        let hold = smoothstep(-0.1, 0.1, above)
            * smoothstep(0.55, 0.24, above)
            * smoothstep(
                half.x + 0.25 * SPAN,
                half.x + 0.06 * SPAN,
                from_centre.x.abs(),
            );
        let swell = smoothstep(1.9, 1., (from_centre / half.max(Vec2::splat(12.))).length());
        from_centre * Vec2::new(0.06, 0.12) * (acting.stare * swell)
            - Vec2::Y * (self.brow_travel * lift * hold)
    }

    pub fn draw(&self, colour: Vec4, at: Vec2, acting: &Acting, blur: f32) -> Vec4 {
        let area = self.hull.area;
        if !area.grown(MARGIN + 2.).holds(at) {
            return colour;
        }
        let inward = (at.x - self.corners[0]) / (self.corners[1] - self.corners[0]);
        let (height, across) = (area.size().y, 2. * inward - 1.);
        let arch = 1. - across * across;
        // A smiling eye shuts in an arch, and any other in a sag.
        let sag =
            mix(0.16, -0.16, smoothstep(0.3, 0.7, acting.smile)) * area.size().x.min(2. * height);
        let shut = area.low.y + 0.62 * height + sag * (arch - 0.6);
        let droop = mix(acting.lid[0], acting.lid[1], inward);
        let [top, bottom] = self.hull.column(at.x);
        let is_drooping = smoothstep(0., 0.14, acting.lid[0].max(acting.lid[1]));
        let held = area.low.y + height * (droop - 0.07 * arch);
        let held = mix(area.low.y - MARGIN - self.lash, held, is_drooping);
        let upper = mix(held, shut, acting.blink);
        let cheek = acting.squint * (1.5 * arch - 0.3) * height;
        let lower = area.high.y + MARGIN * (1. - smoothstep(0., 0.1, acting.squint)) + blur - cheek;
        let lower = mix(lower, shut, smoothstep(0.6, 1., acting.blink));

        let within = smoothstep(-1., 1., self.hull.depth(at, MARGIN)) * (1. - self.fringe.at(at).w);
        let hidden = cover((upper - at.y).max(at.y - lower), blur) * within;
        let colour = mix(colour, self.skin.at(at) * colour.w, hidden);
        // The lash line thins towards its ends, and shows only where the lid crosses the eye.
        let weight = self.lash * (0.5 + 0.5 * arch.max(0.).sqrt()) / 2.;
        let ends = (1. - across.abs()) * area.size().x / 2.;
        let crossing = (upper - top + 1.)
            .min(bottom + 1. - upper)
            .max(60. * (acting.blink - 0.9));
        let stroke = (weight - (at.y - upper).abs()).min(ends + 1.).min(crossing);
        let rim = (0.25 * self.lash - (at.y - lower).abs())
            .min(bottom - lower)
            .min(ends);
        let rim = rim.min(lower - upper - self.lash);
        mix(colour, self.line * colour.w, cover(stroke.max(rim), blur))
    }
}
