//! The portrait's own pixels, warped and shaded.

use glam::{Affine2, Vec2, Vec3, Vec4, Vec4Swizzles};
use resonant_mind::Frame;

use super::{
    blend::{Blend, mouth_share},
    layer::Canvas,
    mesh::{Mesh, Posed},
    opening::MOUTH,
    raster::{Corner, GAINS, Source, UNIT_GAIN},
    survey::Survey,
};
use crate::{
    curve::{mix, smoothstep},
    portrait::{
        basis::{BASIS, SHADING_CORNER, SHADING_HEIGHT, SHADING_STEPS, SHADING_WIDTH},
        grid::luma,
    },
};

/// How far from the dark seam an open mouth samples its upper and lower lip.
const SEAM_CLEARANCE: [f32; 2] = [-1., 1.8];
/// Texels for each pixel. Bilinear sampling at twice the size is as sharp as bicubic, and cheaper.
const ZOOM: usize = 2;

/// Shading is summed with this many fractional bits.
const SHADING_BITS: u32 = 6;

/// Working memory for [`Skin::draw`].
#[derive(Default)]
pub(super) struct Scratch {
    corners: Vec<Corner>,
    shading: Vec<u16>,
}

pub(super) struct Skin {
    texels: Vec<u8>,
    side: usize,
    to_texels: Affine2,
    /// Red, green and blue gains for each quarter step of shading.
    gains: [[u16; 4]; GAINS],
}

impl Skin {
    pub fn new(survey: &Survey, still: &Frame) -> Self {
        let side = still.width() as usize;
        let pixels = bleed(&bleed(still.pixels().as_chunks().0, side), side);
        let doubled = double_and_transpose(&pixels, side);
        Self {
            texels: double_and_transpose(&doubled, side).into_flattened(),
            side: side * ZOOM,
            to_texels: Affine2::from_scale(Vec2::splat(ZOOM as f32)) * survey.to_frame,
            gains: gains(survey),
        }
    }

    /// To paint out what the layers will draw.
    pub fn canvas(&mut self) -> Canvas<'_> {
        Canvas::new(&mut self.texels, self.side, self.to_texels)
    }

    pub fn bytes(&self) -> usize {
        self.texels.len()
    }

    pub fn draw(
        &self,
        canvas: &mut Canvas,
        mesh: &Mesh,
        posed: &Posed,
        blend: &Blend,
        Scratch { corners, shading }: &mut Scratch,
    ) {
        sum_shading(blend, shading);
        let parted = smoothstep(1., 5., MOUTH.gap(&posed.vertices, 20));
        let to_pixels = canvas.to_pixels;
        let corner = |vertex: usize| {
            let mut source = mesh.rest[vertex];
            if vertex < 2 * MOUTH.last() {
                let from_middle = ((vertex % MOUTH.last()) as f32 - 20.).abs();
                let clearance = SEAM_CLEARANCE[vertex / MOUTH.last()];
                source.y += clearance * parted * smoothstep(20., 12., from_middle);
            }
            let [texel, shade] = [
                self.to_texels.transform_point2(source),
                BASIS.vertices[vertex] - SHADING_CORNER,
            ];
            Corner {
                at: to_pixels.transform_point2(posed.vertices[vertex]),
                source: Vec4::new(texel.x, texel.y, shade.x, shade.y),
            }
        };
        corners.clear();
        corners.extend((0..mesh.rest.len()).map(corner));
        let source = Source {
            texels: &self.texels,
            side: self.side,
            shading,
            gains: &self.gains,
        };
        let radii = Vec2::new(SHADING_WIDTH as f32, SHADING_HEIGHT as f32) / 2.;
        let in_shading = |c: &&Corner| (c.source.zw() * radii.recip() - 1.).length_squared() < 1.;
        for triangle in &mesh.triangles {
            let corners = triangle.map(|vertex| &corners[usize::from(vertex)]);
            if corners.iter().any(in_shading) {
                source.draw::<true>(canvas.pixels, canvas.side, corners);
            } else {
                source.draw::<false>(canvas.pixels, canvas.side, corners);
            }
        }
    }
}

fn sum_shading(blend: &Blend, steps: &mut Vec<u16>) {
    steps.resize(SHADING_WIDTH * SHADING_HEIGHT, 0);
    for (y, steps) in steps
        .as_chunks_mut::<SHADING_WIDTH>()
        .0
        .iter_mut()
        .enumerate()
    {
        let share = mouth_share(SHADING_CORNER.y + y as f32);
        let mut sums = [1_i16 << (SHADING_BITS - 1); SHADING_WIDTH];
        for (shading, [upper, lower]) in BASIS.shading.iter().zip(blend.weights) {
            let weight = mix(upper, lower, share);
            // Folds that the portrait has are never exactly where the basis has them.
            let weight = if weight < 0. { weight * 0.4 } else { weight };
            let weight = (weight * (1 << SHADING_BITS) as f32) as i16;
            if let Some(row) = shading
                .as_chunks::<SHADING_WIDTH>()
                .0
                .get(y)
                .filter(|_| weight != 0)
            {
                for (sum, &step) in sums.iter_mut().zip(row) {
                    *sum = sum.saturating_add(i16::from(step).wrapping_mul(weight));
                }
            }
        }
        for (step, sum) in steps.iter_mut().zip(sums) {
            *step = ((sum >> SHADING_BITS).clamp(-128, 127) + 128) as u16;
        }
    }
}

/// Shadows are deeper on textured skin, and warm and shallow on pale skin, where grey looks sooty.
fn gains(survey: &Survey) -> [[u16; 4]; GAINS] {
    let skin = survey.skin_colour();
    let pale = smoothstep(0.55, 0.8, luma(skin));
    let strength = mix(0.8, 1.1, smoothstep(0.005, 0.025, survey.grain()));
    let deepest = mix(1.1, 0.6, pale);
    // Light that bounces inside a fold takes on the skin's hue.
    let hue = (skin.truncate() + 0.02) / (luma(skin) + 0.02);
    let channels =
        (Vec3::ONE - (hue - 1.) * mix(0.5, 1.3, pale)).clamp(Vec3::splat(0.7), Vec3::splat(1.3));
    std::array::from_fn(|index| {
        let log = strength * (index as f32 - GAINS as f32 / 2.) / (4. * SHADING_STEPS);
        let gains = (channels * deepest * (log / deepest).tanh())
            .exp()
            .extend(1.);
        (gains * f32::from(UNIT_GAIN))
            .to_array()
            .map(|gain| gain as u16)
    })
}

/// Gives clear pixels the colour of a neighbour, so that filtering leaves no dark fringe on a cut-out.
fn bleed(pixels: &[[u8; 4]], width: usize) -> Vec<[u8; 4]> {
    let coloured = |index: usize| {
        let nearby = [
            index,
            index + 1,
            index.wrapping_sub(1),
            index + width,
            index.wrapping_sub(width),
        ];
        let found = nearby
            .iter()
            .filter_map(|&i| pixels.get(i))
            .find(|&&pixel| pixel != [0; 4]);
        found.map_or([0; 4], |&[r, g, b, _]| [r, g, b, pixels[index][3]])
    };
    (0..pixels.len()).map(coloured).collect()
}

/// Doubles the rows' length through a Catmull-Rom filter. Even texels keep their exact colour.
fn double_and_transpose(pixels: &[[u8; 4]], width: usize) -> Vec<[u8; 4]> {
    let height = pixels.len() / width;
    let mut doubled = vec![[0; 4]; pixels.len() * 2];
    for (y, row) in pixels.chunks_exact(width).enumerate() {
        for (x, &pixel) in row.iter().enumerate() {
            let taps = [x.saturating_sub(1), x, x + 1, x + 2]
                .map(|x| row[x.min(width - 1)].map(i32::from));
            let between =
                |c: usize| (9 * (taps[1][c] + taps[2][c]) - taps[0][c] - taps[3][c] + 8) >> 4;
            doubled[2 * x * height + y] = pixel;
            doubled[(2 * x + 1) * height + y] =
                std::array::from_fn(|c| between(c).clamp(0, 255) as u8);
        }
    }
    doubled
}
