//! An iris that moves rigidly behind the lids.

use glam::{Vec2, Vec4};

use super::{
    blend::Blend,
    layer::{Canvas, with_alpha},
    lid::Lid,
    mesh::{Mesh, Posed},
    opening::{EYE_OPENINGS, Opening, Outline},
    skin::Skin,
    survey::Survey,
};
use crate::{
    curve::{mix, smoothstep},
    portrait::grid::{Grid, luma, percentile},
};

/// How far the iris moves for each radian of gaze.
const EYEBALL_RADIUS: f32 = 22.;
/// Half the side of the square around the pupil that holds the whole eye.
const REACH: f32 = 32.;

pub(super) struct Eye {
    opening: Opening,
    /// From the middle of the eye's corners to the pupil.
    pupil: Vec2,
    radius: f32,
    /// A whole disc around the pupil, `zoom` cells a unit.
    iris: Grid<Vec4>,
    zoom: f32,
    lid: Lid,
}

impl Eye {
    /// Lifts the iris out of `skin`, and paints the white of the eye in its place.
    pub fn new(survey: &Survey, mesh: &Mesh, side: usize, skin: &mut Skin) -> Self {
        let opening = EYE_OPENINGS[side];
        let outline = opening.outline(&mesh.rest);
        let (pupil, radius) = limbus(survey, &outline, survey.irises[side]);

        let corner = pupil - REACH;
        let sclera = sclera(
            &survey.patch(corner, 2. * REACH, 1.),
            corner,
            &outline,
            radius,
        );
        skin.canvas().paint([corner, pupil + REACH], |at| {
            let hidden = smoothstep(radius + 3., radius + 1.2, at.distance(pupil));
            Some(with_alpha(
                sclera.sample(at - corner),
                hidden * outline.coverage(at, 0.6),
            ))
        });

        let zoom = (2. * survey.to_frame.x_axis.length()).clamp(1., 6.);
        let [a, b] = opening.corners(&mesh.rest);
        Self {
            opening,
            pupil: pupil - a.midpoint(b),
            radius,
            iris: iris(survey, &outline, pupil, radius, zoom),
            zoom,
            lid: Lid::new(survey, &outline, side),
        }
    }

    pub fn bytes(&self) -> usize {
        self.iris.bytes() + self.lid.bytes()
    }

    pub fn draw(&self, canvas: &mut Canvas, posed: &Posed, blend: &Blend) {
        let outline = self.opening.outline(&posed.vertices);
        let [a, b] = self.opening.corners(&posed.vertices);
        let pupil = a.midpoint(b) + self.pupil + blend.gaze * Vec2::new(1., -0.8) * EYEBALL_RADIUS;
        let (reach, softness) = (self.radius + 2., 0.8 * canvas.pixel().max(0.8));
        canvas.paint([pupil - reach, pupil + reach], |at| {
            let disc = smoothstep(self.radius + 1.2, self.radius - 0.6, at.distance(pupil));
            let alpha = disc * outline.coverage(at, softness);
            (alpha > 0.).then(|| {
                let [top, _] = outline.edges(outline.across(at.x));
                let colour = self.iris.sample((at - pupil + reach) * self.zoom);
                with_alpha(colour * mix(0.6, 1., smoothstep(0., 3., at.y - top)), alpha)
            })
        });
        if blend.blink > 0. {
            self.lid.draw(canvas, &outline, posed, blend.blink);
        }
    }
}

/// The circle near the model's iris across which the eye brightens most.
fn limbus(survey: &Survey, outline: &Outline, (centre, radius): (Vec2, f32)) -> (Vec2, f32) {
    let rays = [-0.15, 0.1, 0.35, 0.6].map(Vec2::from_angle);
    let contrast = |&(pupil, reach): &(Vec2, f32)| {
        let both_sides = rays.into_iter().flat_map(|ray| [ray, ray.with_x(-ray.x)]);
        let steps = both_sides.map(|ray| {
            let [inside, outside] = [-0.8, 1.2].map(|step| pupil + ray * (reach + step));
            let light = |at| luma(survey.face.sample(at)).sqrt();
            (light(outside) - light(inside)) * outline.coverage(outside, 1.)
        });
        steps.sum::<f32>() - 0.01 * (pupil.distance_squared(centre) + (reach - radius).abs())
    };
    let radii = (-2..=7).map(|step| (radius + step as f32 / 2.).clamp(3., REACH - 6.));
    let circles = radii
        .flat_map(|reach| (-4..=4).map(move |step| (centre + Vec2::X * step as f32 / 2., reach)));
    circles
        .max_by(|a, b| contrast(a).total_cmp(&contrast(b)))
        .unwrap_or((centre, radius))
}

/// The white of the eye without its iris, from the brighter of what shows beside it.
fn sclera(patch: &Grid<Vec4>, corner: Vec2, outline: &Outline, radius: f32) -> Grid<Vec4> {
    let white = patch.map(|at, colour| {
        let shows = outline.coverage(corner + at, 1.5) > 0.9;
        with_alpha(
            colour,
            f32::from(shows && at.distance(Vec2::splat(REACH)) > radius + 1.5),
        )
    });
    let seen = white.cells.iter().filter(|colour| colour.w > 0.);
    let bright = percentile(seen.map(|&colour| luma(colour)), 0.5);
    let white = white.map(|_, colour| colour * f32::from(luma(colour) >= bright));
    white.spread(Vec2::new(7., 4.)).map(|at, colour| {
        let [top, _] = outline.edges(outline.across(corner.x + at.x));
        colour * mix(0.5, 1.03, smoothstep(0., 5., corner.y + at.y - top))
    })
}

/// The iris, whose parts behind the lids take the median colour at their radius.
fn iris(survey: &Survey, outline: &Outline, pupil: Vec2, radius: f32, zoom: f32) -> Grid<Vec4> {
    let corner = pupil - radius - 2.;
    let patch = survey.patch(corner, 2. * radius + 5., zoom);
    let places = patch.map(|cell, _| {
        let at = corner + cell / zoom;
        let [top, bottom] = outline.edges(outline.across(at.x));
        let seen = smoothstep(1., 2.5, at.y - top) * smoothstep(0.3, 1.5, bottom - at.y);
        (at.distance(pupil), seen)
    });
    let mut colour = Vec4::splat(0.03);
    let rings: Vec<Vec4> = (0..2 * radius as usize + 8)
        .map(|ring| {
            let mut seen: Vec<Vec4> = (places.cells.iter().zip(&patch.cells))
                .filter(|((distance, seen), _)| {
                    *seen > 0.9 && (distance - ring as f32 / 2.).abs() < 0.6
                })
                .map(|(_, &colour)| colour)
                .collect();
            seen.sort_by(|a, b| luma(*a).total_cmp(&luma(*b)));
            colour = seen.get(seen.len() / 2).copied().unwrap_or(colour);
            colour
        })
        .collect();
    patch.map(|cell, colour| {
        let (distance, seen) = places.nearest(cell);
        mix(
            rings[((distance * 2. + 0.5) as usize).min(rings.len() - 1)],
            colour,
            seen,
        )
    })
}
