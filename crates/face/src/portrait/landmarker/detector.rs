//! Where the faces are. The model only sees faces that fill a fifth of its view or more, so the
//! search moves on to smaller windows until it finds one.

use glam::Vec2;
use resonant_mind::Error;

use super::network::{Crop, Network};
use crate::portrait::pyramid::Pyramid;

/// The model's anchor grids: cells a side, and anchors in each cell.
const ANCHORS: [(usize, usize); 2] = [(16, 2), (8, 6)];
const INPUT_SIDE: f32 = 128.;
/// In pixels. A face in a smaller window has too little detail to use.
const SMALLEST_WINDOW: f32 = 200.;
/// The mesh model's crop, in detected face sizes.
const MARGIN: f32 = 1.5;
const MOST_CANDIDATES: usize = 6;

/// Sets of windows that each cover a picture, in the order to try them.
pub(super) fn searches(size: Vec2) -> impl Iterator<Item = Vec<Crop>> {
    let window = |centre: Vec2, across| Crop {
        centre: centre - 0.5,
        across,
        mirrored: false,
    };
    let whole = size.max_element();
    let tiles = move |side: f32| {
        let slack = (size - side).max(Vec2::ZERO);
        let steps = (slack / (side * 0.6)).ceil();
        let cells = (0..=steps.y as u32).flat_map(|y| (0..=steps.x as u32).map(move |x| (x, y)));
        cells
            .map(|(x, y)| Vec2::new(x as f32, y as f32) / steps.max(Vec2::ONE) - 0.5)
            .map(|place| window(size / 2. + place * slack, Vec2::X * side))
            .collect()
    };
    // These catch a face that overflows the picture, or lies on its side.
    let unusual = [Vec2::X * 1.6, Vec2::Y, Vec2::NEG_Y].map(|axis| window(size / 2., axis * whole));
    let sides = [2., 4., 8.].into_iter().map(move |parts| whole / parts);
    [tiles(whole)]
        .into_iter()
        .chain(sides.filter(|&side| side >= SMALLEST_WINDOW).map(tiles))
        .chain([unusual.to_vec()])
}

/// A crop around each face in the windows, largest first.
pub(super) fn detect(
    model: &Network,
    picture: &Pyramid,
    windows: &[Crop],
) -> Result<Vec<Crop>, Error> {
    let mut found = Vec::new();
    for &window in windows {
        let [boxes, scores] = model.run(picture, window, -1.)?;
        let to_picture = model.to_picture(window);
        for ((anchor, values), score) in anchors().zip(boxes.as_chunks::<16>().0).zip(scores) {
            let [x, y, width, _, left_x, left_y, right_x, right_y, ..] = *values;
            let eye_line = Vec2::new(right_x - left_x, right_y - left_y).normalize_or(Vec2::X);
            let crop = Crop {
                centre: to_picture.transform_point2(anchor + Vec2::new(x, y)),
                across: to_picture.transform_vector2(eye_line * width * MARGIN),
                mirrored: false,
            };
            if score > 0. && picture.contains(crop.centre) {
                found.push((score, crop));
            }
        }
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut faces: Vec<Crop> = Vec::new();
    for (_, crop) in found {
        let apart = |face: &Crop| face.centre.distance(crop.centre) > 0.3 * face.across.length();
        if faces.iter().all(apart) {
            faces.push(crop);
        }
    }
    faces.sort_by(|a, b| b.across.length().total_cmp(&a.across.length()));
    faces.truncate(MOST_CANDIDATES);
    Ok(faces)
}

fn anchors() -> impl Iterator<Item = Vec2> {
    ANCHORS.into_iter().flat_map(|(cells, each)| {
        (0..cells * cells * each).map(move |i| {
            let cell = Vec2::new((i / each % cells) as f32, (i / each / cells) as f32);
            (cell + 0.5) * INPUT_SIDE / cells as f32
        })
    })
}
