//! The inside of the mouth: shared sprites, in the portrait's light and palette.

use glam::{Vec2, Vec4};

use super::{
    blend::Blend,
    layer::{Canvas, over, with_alpha},
    mesh::{Mesh, Posed},
    opening::MOUTH,
    skin::Skin,
    survey::Survey,
};
use crate::{
    curve::{mix, smoothstep},
    portrait::{
        basis::{BASIS, Shape},
        grid::luma,
        topology::{LOWER_LIP, UPPER_LIP},
    },
};

/// The middle of the biting edge in the sprite of the teeth, which has two texels a unit.
const BITE: Vec2 = Vec2::new(119.5, 70.);
/// The upper teeth's edge, below the resting seam.
const OVERBITE: f32 = 3.2;
/// The hue of the skin that the sprites were photographed in.
const DONOR_HUE: Vec4 = Vec4::new(1.3, 0.915, 0.67, 1.);
const LOWER_TEETH: Vec4 = Vec4::new(0.88, 0.81, 0.75, 1.);
const TONGUE: Vec4 = Vec4::new(0.72, 0.37, 0.36, 1.);

pub(super) struct Mouth {
    middle: Vec2,
    /// Of the teeth, against the donor's.
    size: f32,
    /// Multiplies the sprites' colours, once they have lost saturation.
    light: Vec4,
    saturation: f32,
    /// How much brighter the light is for each unit to the right.
    side_light: f32,
    black: Vec4,
}

impl Mouth {
    /// Also paints out whatever shows between the portrait's own lips.
    pub fn new(survey: &Survey, mesh: &Mesh, skin: &mut Skin) -> Self {
        let outline = MOUTH.outline(&mesh.rest);
        if survey.mouth_is_open {
            let lip = survey.face.sample(survey.points[LOWER_LIP[2][5]]);
            skin.canvas().paint(outline.bounds(2.), |at| {
                Some(with_alpha(
                    lip * 0.35,
                    (2. * outline.coverage(at, 1.2)).min(1.),
                ))
            });
        }

        let colour = survey.skin_colour();
        let hue = ((colour + 0.02) / (luma(colour) + 0.02)).with_w(1.);
        let chroma = hue.truncate().max_element() - hue.truncate().min_element();
        let warmth = smoothstep(0.02, 0.3, hue.x - hue.z);
        // Grey or unnatural skin lends its own palette; natural skin only the colour of its light.
        let cast = mix(
            hue.powf(0.6),
            (hue / DONOR_HUE).powf(0.3) * Vec4::new(1.06, 1.01, 0.99, 1.),
            warmth,
        );
        let exposure = (survey.luma_at(0.92) * 0.95 + 0.1).clamp(0.25, 0.78) / 0.82;
        let [left, right] = survey.cheeks.map(|cheek| luma(cheek) + 0.05);
        let width = |points: &[Vec2]| points[UPPER_LIP[3][0]].distance(points[UPPER_LIP[3][10]]);
        let relative_width = width(&survey.points) / width(&BASIS.landmarks);
        Self {
            middle: mesh.seam(),
            size: mix(
                1.02,
                relative_width / (1. + 0.25 * mesh.own_expression().smile),
                0.5,
            ),
            light: cast * exposure,
            saturation: smoothstep(0.02, 0.45, chroma) * mix(0.5, 1., warmth),
            side_light: ((right - left) / (right + left) / 45.).clamp(-0.016, 0.016),
            black: hue * survey.luma_at(0.003) * 0.5,
        }
    }

    pub fn draw(&self, canvas: &mut Canvas, posed: &Posed, blend: &Blend) {
        let gap = MOUTH.gap(&posed.vertices, 20);
        let shows = smoothstep(0.5, 2.5, gap);
        if shows <= 0. {
            return;
        }
        let outline = MOUTH.outline(&posed.vertices);
        let origin = self.middle + posed.skull;
        let lower_lip = outline.edges(0.5)[1] - origin.y;
        let smile = blend.smile;
        let [disgust, fear, pucker] =
            [Shape::Disgust, Shape::Fear, Shape::Pucker].map(|s| blend.at_mouth(s));
        let upper_edge = OVERBITE + smile - 3. * disgust + 4. * fear - 2. * pucker;
        let upper_edge = mix(upper_edge, lower_lip + 0.8, blend.bite);
        let jaw = (posed.jaw_drop - 3. * smile - 2. * fear).max(0.);
        let lower_edge = upper_edge - 2. + 1.15 * jaw + 7. * pucker;
        let tongue_tip = mix(
            lower_lip - 3.,
            upper_edge - 1.5,
            smoothstep(0., 0.75, blend.tongue),
        );
        let tongue_shows = smoothstep(0., 0.4, blend.tongue);
        let tongue_out = smoothstep(0.65, 1., blend.tongue);
        let let_in = mix(0.55, 1., smoothstep(1., 7., gap).max(blend.bite));
        let (zoom, softness) = (2. / self.size, 1.1 * canvas.pixel().max(0.9));

        canvas.paint(outline.bounds(3.), |at| {
            let across = outline.across(at.x);
            let [top, bottom] = outline.edges(across);
            let from_lips = (at.y - top).min(bottom - at.y);
            if from_lips < -3. {
                return None;
            }
            let rim =
                0.24 * shows * smoothstep(-3., 0.5, from_lips) * smoothstep(0., 3., bottom - top);
            let alpha = shows * outline.coverage(at, softness);
            if alpha <= 0. {
                return Some(Vec4::W * rim);
            }
            let Vec2 { x, y } = at - origin;
            let cavity = Vec2::new(BITE.x + x * 1.8, 97.5 + (y - lower_lip.max(16.)) * 2.1);
            let mut inside = BASIS.cavity.sample(cavity) * (1. - 0.45 * pucker);

            let into_tongue = y - tongue_tip - x * x * (1. / 75.);
            let tongue = smoothstep(-1., 1.5, into_tongue) * tongue_shows;
            if tongue > 0. {
                let lit = mix(0.6, 1., smoothstep(0., 5., into_tongue)) * mix(0.65, 1., tongue_out);
                inside = over(with_alpha(TONGUE * lit, tongue), inside);
            }
            let down_tooth = y - lower_edge + x * x * (1. / 260.);
            if down_tooth > -2. {
                // The lower row curves back into the dark, and the upper row shades its tops.
                let lower = BASIS
                    .teeth
                    .sample(BITE + Vec2::new(x * zoom * 1.28, -down_tooth * 2.3));
                let lit =
                    smoothstep(46., 4., x.abs()) * mix(0.6, 1., smoothstep(0., 3., y - upper_edge));
                let lower = (lower * LOWER_TEETH * lit).with_w(lower.w);
                inside = over(lower * (1. - tongue_out * tongue), inside);
            }
            if y < upper_edge + 2. {
                inside = over(
                    BASIS
                        .teeth
                        .sample(BITE + Vec2::new(x, y - upper_edge) * zoom),
                    inside,
                );
            }

            let under_lip = mix(0.55, 1., smoothstep(-0.5, 4.5, at.y - top));
            let corners = 1. - 0.72 * smoothstep(0.24, 0.53, (across - 0.5).abs());
            let shade = under_lip * corners * let_in * (1. + self.side_light * x);
            // Shade inside the mouth is reddened by it, where plain darkening would be grey.
            let bounce = Vec4::ONE + Vec4::new(0.22, -0.06, -0.14, 0.) * (1. - shade).max(0.);
            let inside = inside * bounce;
            let inside =
                mix(Vec4::splat(luma(inside)), inside, self.saturation) * self.light * shade;
            let colour = self.black + inside * (1. - self.black);
            Some(over(with_alpha(colour, alpha), Vec4::W * rim))
        });
    }
}
