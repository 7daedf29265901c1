//! An upper lid that comes down over the eye, made of the portrait's own lid.

use glam::{Vec2, Vec4};

use super::{
    layer::{Canvas, over, with_alpha},
    mesh::Posed,
    opening::Outline,
    survey::{Survey, around},
};
use crate::{
    curve::{mix, smoothstep},
    portrait::{
        basis::BASIS,
        grid::{Grid, luma, percentile},
        topology::EYES,
    },
};

const COLUMNS: usize = 64;
/// Rows of the strips for each unit above the lid's edge.
const ZOOM: f32 = 2.;
const STRIP_HEIGHT: f32 = 13.;
const LASH_LENGTH: f32 = 4.5;

pub(super) struct Lid {
    /// The portrait above the lid's edge: across the eye, and up from the edge.
    own: Grid<Vec4>,
    /// The same without its crease and lashes, so that make-up stays.
    unfolded: Grid<Vec4>,
    /// The closed lid's roundness and grain: across the eye, and down the lid.
    relief: Grid<Vec4>,
    /// Coverage: across the eye, and down from just above the edge.
    lashes: Grid<f32>,
    lash_colour: Vec4,
    /// A vertex between the lid and the brow.
    above: usize,
}

impl Lid {
    pub fn new(survey: &Survey, outline: &Outline, side: usize) -> Self {
        let across = |cell: Vec2| cell.x / (COLUMNS - 1) as f32;
        let own = Grid::from_fn(COLUMNS, (STRIP_HEIGHT * ZOOM) as usize, |cell| {
            let [top, _] = outline.edges(across(cell));
            let x = outline.left + across(cell) * outline.width;
            survey.face.sample(Vec2::new(x, top - cell.y / ZOOM))
        });
        let lumas = || own.cells.iter().map(|&colour| luma(colour));
        let (dark, light) = (percentile(lumas(), 0.2), percentile(lumas(), 0.7) + 0.01);
        let plain = own.map(|cell, colour| {
            let clear_of_lashes = smoothstep(1.5, 4., cell.y / ZOOM);
            with_alpha(
                colour,
                clear_of_lashes * mix(0.05, 1., smoothstep(dark, light, luma(colour))),
            )
        });

        let relief = Grid::from_fn(COLUMNS, 32, |cell| {
            let (u, v) = (across(cell) * 2. - 1., cell.y / 31.);
            let highlight = 0.12 * (-(u / 0.5).powi(2) - ((v - 0.58) / 0.24).powi(2)).exp();
            let underside = 0.26 * smoothstep(0.65, 1., v);
            let crease = 0.12 * (-((v - 0.27) / 0.06).powi(2)).exp()
                + 0.04 * (-((v - 0.42) / 0.04).powi(2)).exp();
            // The skin under the eye has the same fine folds; they are borrowed upside down.
            let under_eye = outline.edges(across(cell))[1] + 6. + (1. - v) * 20.;
            let cheek = Vec2::new(outline.left + across(cell) * outline.width, under_eye);
            let light = |step: Vec2| luma(survey.face.sample(cheek + step)) + 0.02;
            let nearby = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|step| light(step * 2.));
            let grain = (4. * light(Vec2::ZERO) / nearby.iter().sum::<f32>())
                .powf(2.2)
                .clamp(0.8, 1.2);
            let folds = 0.035 * (v * 34. + 2.5 * (u * 4.).sin()).sin() * smoothstep(0.9, 0.5, v);
            let shade = (1. + highlight - underside - crease - 0.1 * u * u + folds) * grain;
            // Skin reddens in its shadows, where plain darkening would turn it olive.
            Vec4::from([0.75, 1.05, 1.1, 0.].map(|power| shade.powf(power)))
        });

        let inward = EYES[side].inward;
        let lashes = Grid::from_fn(2 * COLUMNS, 16, |cell| {
            let (u, below) = (cell.x / (COLUMNS as f32 - 0.5) - 1., cell.y / ZOOM - 2.);
            let outer = 0.5 - 0.5 * u * inward;
            let line = (-((below - 0.2) / mix(0.8, 1.4, outer)).powi(2)).exp();
            // Two combs of unrelated spacing make uneven lashes that fan outwards.
            let root = u * outline.width / 2. - below * (u - 0.25 * inward) * 0.9;
            let comb = 0.5 + 0.3 * (root * 3.1).sin() + 0.2 * (root * 1.27 + 1.).sin();
            let length = LASH_LENGTH * mix(0.35, 1., outer) * mix(0.6, 1.1, comb);
            let hairs = comb * smoothstep(length, 0., below) * smoothstep(-0.5, 0.5, below);
            (0.85 * line + 0.8 * hairs).min(0.92) * smoothstep(1., 0.85, u.abs())
        });
        // A lid that was in the brow's shadow comes out into the light that the cheek has.
        let below = outline.edges(0.5)[1] + 20.;
        let unfolded = plain.spread(Vec2::new(4., 4.)).map(|cell, colour| {
            let middle = Vec2::new(outline.left + across(cell) * outline.width, below);
            let cheek = around(middle, 4)
                .map(|at| survey.face.nearest(at))
                .sum::<Vec4>()
                / 49.;
            let shadowed = smoothstep(1., 0.6, luma(colour) / (luma(cheek) + 0.01));
            mix(
                colour,
                cheek * 0.9,
                0.45 * shadowed * smoothstep(14., 5., cell.y / ZOOM),
            )
        });
        Self {
            lash_colour: unfolded.sample(Vec2::new(32., 8.)) * 0.15,
            own,
            unfolded,
            relief,
            lashes,
            above: BASIS.vertex_at(EYES[side].upper[2][4]),
        }
    }

    pub fn bytes(&self) -> usize {
        self.own.bytes() + self.unfolded.bytes() + self.relief.bytes() + self.lashes.bytes()
    }

    pub fn draw(&self, canvas: &mut Canvas, outline: &Outline, posed: &Posed, blink: f32) {
        // A lowered brow leaves less skin to unfold.
        let room = outline.edges(0.5)[0] - posed.vertices[self.above].y;
        let height = (0.7 * room).clamp(5., 10.);
        let softness = 0.7 * canvas.pixel().max(0.8);
        let [low, high] = outline.bounds(0.);
        canvas.paint(
            [low - Vec2::Y * height, high + Vec2::Y * LASH_LENGTH],
            |at| {
                let across = outline.across(at.x);
                let [top, bottom] = outline.edges(across);
                let edge = mix(top, bottom + 0.4, blink);
                let (root, above_edge) = (top - height, edge - at.y);
                if !(0.0..1.).contains(&across) || at.y < root || above_edge < -LASH_LENGTH {
                    return None;
                }
                let (column, down) = (across * (COLUMNS - 1) as f32, (at.y - root) / (edge - root));
                // The rim keeps its thickness, and the skin above it stretches.
                let stretched = mix(
                    above_edge,
                    (1. - down) * height,
                    smoothstep(0., 7., above_edge),
                );
                let cell = Vec2::new(column, stretched * ZOOM);
                let unfolded =
                    self.unfolded.sample(cell) * self.relief.sample(Vec2::new(column, down * 31.));
                let travel = edge - top;
                let unfolding = 0.85 * smoothstep(0., 6., travel) * smoothstep(0., 2.5, above_edge);
                let alpha = smoothstep(0., 0.6 * height, at.y - root)
                    * smoothstep(-softness, softness, above_edge)
                    * smoothstep(0., 2.5, travel)
                    * smoothstep(0.5, 0.44, (across - 0.5).abs());
                let skin = with_alpha(mix(self.own.sample(cell), unfolded, unfolding), alpha);

                let on_eyeball =
                    smoothstep(-4., 0., above_edge) * smoothstep(0., 1., bottom - at.y);
                let shadow = Vec4::W
                    * (0.45 * on_eyeball * f32::from(above_edge < 1.) * smoothstep(0., 3., travel));
                let lashes = self
                    .lashes
                    .sample(Vec2::new(2. * column, (2. - above_edge) * ZOOM));
                let lashes = lashes * smoothstep(0.05, 0.7, blink) * f32::from(above_edge < 2.);
                Some(over(
                    with_alpha(self.lash_colour, lashes),
                    over(skin, shadow),
                ))
            },
        );
    }
}
