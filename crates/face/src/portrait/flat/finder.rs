//! Finds a cartoon's face: an area of skin with two like holes side by side, and a third below them.

use std::{cmp::Reverse, collections::BTreeMap};

use glam::{Affine2, Vec2, Vec4};

use super::{
    Marks,
    ink::{Area, contrast, is_white},
};
use crate::portrait::{
    grid::{Grid, luma},
    pyramid::Pyramid,
};

const SIDE: usize = 640;
/// The commonest colours that might be skin are each tried.
const SKINS: usize = 4;
/// The largest holes in the skin are paired.
const HOLES: usize = 24;

struct Hole {
    area: Area,
    points: Vec<Vec2>,
    darkest: f32,
}

impl Marks {
    pub fn find(picture: &Pyramid) -> Option<Self> {
        let to_picture =
            Affine2::from_scale(Vec2::splat(picture.size().max_element() / SIDE as f32));
        let colours = picture.cut(SIDE, to_picture);
        let whole = Area::around([
            Vec2::ZERO,
            to_picture.inverse().transform_point2(picture.size()) - 1.,
        ]);
        let face = skins(&colours, whole).find_map(|skin| face_on(&colours, whole, skin))?;
        Some(face.moved(to_picture))
    }
}

fn skins(colours: &Grid<Vec4>, whole: Area) -> impl Iterator<Item = Vec4> {
    let mut bins = BTreeMap::<_, Vec4>::new();
    for it in whole.points().map(|at| colours.nearest(at)) {
        let is_warm = it.x > it.y && it.y > it.z && (0.06..0.6).contains(&(it.x - it.z));
        if it.w > 0.99 && (is_warm && luma(it) > 0.25 || it.min_element() > 0.95) {
            *bins.entry((it * 12.).as_ivec4().to_array()).or_default() += it;
        }
    }
    let mut bins = Vec::from_iter(bins.into_values());
    bins.sort_by_key(|it| Reverse(it.w as usize));
    bins.into_iter().take(SKINS).map(|it| it / it.w)
}

fn face_on(colours: &Grid<Vec4>, whole: Area, skin: Vec4) -> Option<Marks> {
    let is_ink =
        |at| contrast(colours.nearest(at), skin) > 0.8 || is_white(colours.nearest(at), skin);
    let hole = |points: Vec<Vec2>| Hole {
        area: Area::around(points.iter().copied()),
        darkest: (points.iter().map(|&at| luma(colours.nearest(at)))).fold(1., f32::min)
            / luma(skin),
        points,
    };
    let mut holes = Vec::from_iter(whole.blots(is_ink).into_iter().map(hole));
    holes.retain(|it| it.points.len() > 8 && it.area.size().max_element() < 0.4 * SIDE as f32);
    holes.sort_by_key(|it| Reverse(it.points.len()));
    holes.truncate(HOLES);

    let eyes = holes.iter().filter(|it| {
        let size = it.area.size();
        it.darkest < 0.5
            && (0.45..2.2).contains(&(size.y / size.x))
            && it.points.len() as f32 > 0.4 * size.element_product()
    });
    let mut pairs = eyes
        .clone()
        .flat_map(|left| eyes.clone().map(move |right| [left, right]));
    pairs.find_map(|eyes| {
        let [left, right] = eyes.map(|it| it.area);
        let (span, between) = (
            right.high.x - left.low.x,
            left.centre().midpoint(right.centre()),
        );
        let likeness = left.size() / right.size();
        let is_pair = span > 30.
            && (0.2..0.8).contains(&((right.low.x - left.high.x) / span))
            && (left.centre().y - right.centre().y).abs() < 0.1 * span
            && (0.6..1.67).contains(&likeness.x)
            && (0.75..1.33).contains(&likeness.y);
        let mouths = holes.iter().filter(|it| {
            let (drop, size) = ((it.area.centre() - between) / span, it.area.size() / span);
            is_pair
                && drop.x.abs() < 0.2
                && (0.35..0.9).contains(&drop.y)
                && (0.15..1.).contains(&size.x)
                && size.y < 0.7 * size.x
        });
        let mouth = mouths.max_by_key(|it| it.area.size().x as u32)?;
        // Skin runs from each eye to the mouth, as it does not to a collar or on a spotted beast.
        let cheeks = [left, right].map(|it| Vec2::new(it.centre().x, it.high.y + 0.08 * span));
        let ends = |it: &Hole| {
            let end = |x: f32| {
                Area::around(it.points.iter().copied().filter(|at| (at.x - x).abs() < 2.))
                    .centre()
                    .with_x(x)
            };
            [it.area.low.x, it.area.high.x].map(end)
        };
        let is_joined = cheeks.into_iter().zip(ends(mouth)).all(|(cheek, corner)| {
            let path = (0..60).map(|step| cheek.lerp(corner, step as f32 / 64.));
            path.filter(|&at| is_ink(at)).count() < 3
        });
        let chin = mouth.area.centre().with_y(mouth.area.high.y + 0.04 * span);
        let is_line = mouth.darkest < 0.8 && !is_ink(chin);
        (is_joined && is_line).then(|| Marks {
            outer: [
                Vec2::new(left.low.x, left.centre().y),
                Vec2::new(right.high.x, right.centre().y),
            ],
            mouth: ends(mouth),
            top: [left, right].map(|it| Some(it.centre().with_y(it.low.y))),
            ..Marks::default()
        })
    })
}
