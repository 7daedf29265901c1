//! Where an eye ends, among the hair, glasses and outlines that touch it.

use glam::{Vec2, Vec4};

use super::{
    Marks, SPAN,
    eye::MARGIN,
    ink::{Area, Hull, Patch, Study, contrast, is_white, usual},
};
use crate::{curve::mix, portrait::grid::percentile};

pub(super) fn outline(study: &Study, marks: &Marks, side: usize) -> Hull {
    let colour = |at| study.colours.nearest(at);
    let is_ink = |at| contrast(colour(at), study.skin) > 1.;
    let (outer, inward) = (marks.outer[side], [1., -1.][side]);
    let search = search(marks, side);
    let bounds = bounds(study, search, outer, inward);
    let is_near = |at: &Vec2| {
        let off = ((*at - bounds.centre()) / (bounds.size() / 2.)).abs();
        off.powf(if at.y < bounds.centre().y { 4. } else { 3. })
            .element_sum()
            <= 1.
    };
    let drawn = (bounds.within(search).points())
        .filter(|&at| is_ink(at) || is_white(colour(at), study.skin));
    let least = [(0., 0.), (8., -3.), (8., 3.)].map(|(x, y)| outer + Vec2::new(x * inward, y));
    let mut all = Vec::from_iter(drawn.filter(is_near).chain(least));

    // An eye that touches nothing, or only its brow, is taken whole, to the tips of its lashes.
    let (rough, mut room) = (Hull::new(&all), bounds.grown(0.14 * SPAN));
    room.low.y = bounds.low.y - 2.;
    let is_loose = |blot: &Vec<Vec2>| {
        let (all, edge) = (Area::around(blot.iter().copied()), room.grown(-1.));
        let mut top = blot.iter().filter(|at| at.y < edge.low.y);
        (all.low.x > edge.low.x && all.high.cmplt(edge.high).all())
            && top.all(|at| (bounds.low.x..bounds.high.x).contains(&at.x))
            && blot.iter().any(|&at| rough.depth(at, 1.) > 0.)
    };
    all.extend(room.blots(is_ink).into_iter().filter(is_loose).flatten());
    // In a turned face, the far eye may touch the silhouette.
    let is_inland = |at: &Vec2| colour(*at - Vec2::X * inward * 3. * MARGIN).w > 0.5;
    let inland = Vec::from_iter(all.iter().copied().filter(is_inland));
    Hull::new(if inland.len() > all.len() / 2 {
        &inland
    } else {
        &all
    })
}

/// As far as the marks let the eye reach. One eye's top or bottom serves for both.
fn search(marks: &Marks, side: usize) -> Area {
    let (outer, inward) = (marks.outer[side], [SPAN, -SPAN][side]);
    let marked = |pair: [Option<Vec2>; 2], slack| {
        (pair[side].map(|it| it.y)).or(pair[1 - side].map(|it| it.y + slack))
    };
    let top = marked(marks.top, -2.).unwrap_or(outer.y - 0.17 * SPAN) - 1.;
    let floor = mix(outer.y, marks.mouth[side].y, 0.85).min(outer.y + 0.28 * SPAN);
    let floor = marked(marks.bottom, 2.).unwrap_or(floor);
    let inner = marks.inner[side].map_or(outer.x + 0.44 * inward, |it| it.x);
    Area::around([
        Vec2::new(outer.x - 0.025 * inward, top.min(outer.y - 3.)),
        Vec2::new(inner, floor.max(outer.y + 3.)),
    ])
    .within(Area::around([outer]).grown(0.5 * SPAN))
}

fn bounds(study: &Study, search: Area, outer: Vec2, inward: f32) -> Area {
    let colour = |at| study.colours.nearest(at);
    let is_ink = |at| contrast(colour(at), study.skin) > 1. || is_white(colour(at), study.skin);
    // Glasses and creases are thin lines, and an eye has body.
    let has_body = |at: Vec2| {
        [Vec2::X, Vec2::Y]
            .iter()
            .all(|it| is_ink(at + it * 2.) && is_ink(at - it * 2.))
    };
    let core = Area::around(
        [(0.04, -0.05), (0.24, 0.05)].map(|(x, y)| outer + Vec2::new(x * inward, y) * SPAN),
    );
    let blots = search.blots(|at| is_ink(at) && has_body(at));
    let parts = blots
        .iter()
        .filter(|blot| blot.iter().any(|&at| core.holds(at)));
    let ink = Vec::from_iter(parts.flatten().copied());

    // Hair comes from above, and the face's edge runs down the outer side.
    let depth = |at: &Vec2| (at.x - outer.x) * inward;
    let low_half = ink
        .iter()
        .filter(|at| at.y >= mix(search.low.y, outer.y, 0.6));
    let width = percentile(low_half.map(depth), 0.995).max(8.) + 3.;
    let middle = ink
        .iter()
        .filter(|at| (0.4 * width..width).contains(&depth(at)));
    let [high, low] = [0., 0.995].map(|it| percentile(middle.clone().map(|at| at.y), it));
    Area::around([
        Vec2::new(outer.x, (high - 2.).min(outer.y - 3.).max(search.low.y)),
        Vec2::new(
            outer.x + width * inward,
            (low + 2.).max(outer.y + 3.).min(search.high.y),
        ),
    ])
    .grown(4.)
}

/// Opaque where hair, of the colour that it has over the `brow`, comes in over the eye.
pub(super) fn fringe(study: &Study, eye: &Hull, brow: Area, lashes: Vec4) -> Patch {
    let colour = |at| study.colours.nearest(at);
    let hair = usual(
        brow.points()
            .map(colour)
            .filter(|&it| contrast(it, study.skin) > 1.),
    );
    let is_hair = |at| {
        let [own, rivals @ ..] = [hair, lashes, study.skin].map(|it| it.distance(colour(at)));
        own < 0.35 && rivals.iter().all(|&it| it > own + 0.1)
    };
    let area = eye.area.grown(4. * MARGIN);
    let mut locks = area.blots(is_hair);
    locks.retain(|lock| lock.iter().any(|&at| !area.grown(-1.).holds(at)));
    Patch::over(area, locks.into_iter().flatten())
}
