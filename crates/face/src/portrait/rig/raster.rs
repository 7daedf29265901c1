//! The inner loops: triangles to spans, and spans to pixels.

use std::sync::LazyLock;

use bytemuck::cast;
use glam::{Vec2, Vec4};
use wide::{f32x4, u8x16, u16x8};

use crate::portrait::basis::{SHADING_HEIGHT, SHADING_WIDTH};

/// Places are resolved to sixteenths of a texel.
const FINE: usize = 16;
/// Entries in a table of gains: four for each step of shading, with no change in the middle.
pub(super) const GAINS: usize = 1024;
/// The gain that changes nothing.
pub(super) const UNIT_GAIN: u16 = 4096;

/// For each place between four texels, the weights of the upper pair and of the lower.
static BILINEAR: LazyLock<[[u16x8; 2]; FINE * FINE]> = LazyLock::new(|| {
    std::array::from_fn(|place| {
        let (x, y) = (place % FINE, place / FINE);
        [FINE - y, y].map(|row| cast([FINE - x, x].map(|column| [(row * column) as u16; 4])))
    })
});

#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub at: Vec2,
    /// Its place in the texture, then in the shading.
    pub source: Vec4,
}

/// What triangles are filled from.
pub(super) struct Source<'a> {
    /// A square of RGBA texels.
    pub texels: &'a [u8],
    pub side: usize,
    /// Steps of shading from 0 to 255.
    pub shading: &'a [u16],
    pub gains: &'a [[u16; 4]; GAINS],
}

impl Source<'_> {
    /// Draws one triangle into a square of pixels.
    pub fn draw<const SHADED: bool>(
        &self,
        pixels: &mut [[u8; 4]],
        side: usize,
        corners: [&Corner; 3],
    ) {
        let ends = [self.side, self.side, SHADING_WIDTH, SHADING_HEIGHT];
        let last = f32x4::from(ends.map(|end| ((end - 1) * FINE - 1) as i32 as f32));
        let (bilinear, shading) = (&*BILINEAR, bytemuck::cast_slice(self.shading));
        spans(pixels, side, corners, |span, mut at, step| {
            for pixel in span {
                let place = at.fast_max(f32x4::ZERO).fast_min(last).fast_trunc_int();
                let [x, y, s, t] = cast::<_, [u32; 4]>(place).map(|fine| fine as usize);
                let texels =
                    &self.texels[(y / FINE * self.side + x / FINE) * 4..][..self.side * 4 + 8];
                let [upper, lower] = bilinear[y % FINE * FINE + x % FINE];
                let columns = widen(texels) * upper + widen(&texels[self.side * 4..]) * lower;
                let [left, right]: [u64; 2] = cast(columns);
                let colour = columns + cast::<_, u16x8>([right, left]);
                let gains = if SHADED {
                    self.gains[shade(shading, s, t)]
                } else {
                    [UNIT_GAIN; 4]
                };
                let colour =
                    cast((colour.mul_keep_high(cast([gains; 2])) + u16x8::splat(8)) >> 4_u32);
                *pixel = cast::<_, [[u8; 4]; 4]>(u8x16::narrow_i16x8(colour, colour))[0];
                at += step;
            }
        });
    }
}

/// The first two texels, as 16-bit lanes.
#[inline(always)]
fn widen(texels: &[u8]) -> u16x8 {
    let pair = u64::from_ne_bytes(texels.first_chunk().copied().unwrap_or_default());
    u16x8::from_u8x16_low(cast([pair, 0]))
}

/// The index of the gains at a place. Two neighbouring cells are blended as halves of one word.
#[inline(always)]
fn shade(shading: &[u8], x: usize, y: usize) -> usize {
    let cells = &shading[(y / FINE * SHADING_WIDTH + x / FINE) * 2..][..SHADING_WIDTH * 2 + 4];
    let pair = |at: usize| u32::from_le_bytes([0, 1, 2, 3].map(|byte| cells[at + byte]));
    let (across, down, fine) = ((x % FINE) as u32, (y % FINE) as u32, FINE as u32);
    let columns = pair(0) * (fine - down) + pair(SHADING_WIDTH * 2) * down;
    (columns.wrapping_mul((fine - across) << 16 | across) >> 22) as usize
}

/// Calls `span` with each row of pixels in a triangle, the first one's source and the step to the
/// next, in sixteenths. Triangles that share an edge neither overlap nor leave a crack.
#[inline(always)]
fn spans(
    pixels: &mut [[u8; 4]],
    side: usize,
    mut corners: [&Corner; 3],
    mut span: impl FnMut(&mut [[u8; 4]], f32x4, f32x4),
) {
    for i in [0, 1, 0] {
        let (a, b) = (corners[i], corners[i + 1]);
        [corners[i], corners[i + 1]] = if a.at.y <= b.at.y { [a, b] } else { [b, a] };
    }
    let [a, b, c] = corners;
    let (ab, ac, bc) = (b.at - a.at, c.at - a.at, c.at - b.at);
    let area = ab.perp_dot(ac);
    if area.abs() < 1e-3 {
        return;
    }
    let [to_b, to_c] = [b, c].map(|corner| (corner.source - a.source) * (FINE as f32 / area));
    let (across, down) = (to_b * ac.y - to_c * ab.y, to_c * ab.x - to_b * ac.x);
    let origin = a.source * FINE as f32 + 0.5;
    let next_whole = |places: [f32; 4]| {
        let inside = f32x4::from(places).fast_max(f32x4::splat(-0.25));
        let rounded =
            (inside.fast_min(f32x4::splat(side as i32 as f32 - 0.25)) + 0.5).fast_round_int();
        rounded.to_array()
    };
    let [top, middle, bottom, _] = next_whole([a.at.y, b.at.y, c.at.y, 0.]);
    let [long_slope, upper_slope, lower_slope] = [ac, ab, bc].map(|edge| edge.x / edge.y);
    for row in top..bottom {
        let y = row as f32;
        let (from, slope) = if row < middle {
            (a.at, upper_slope)
        } else {
            (b.at, lower_slope)
        };
        let edges = [
            a.at.x + long_slope * (y - a.at.y),
            from.x + slope * (y - from.y),
            0.,
            0.,
        ];
        let [long, short, ..] = next_whole(edges);
        let (left, right) = (long.min(short), long.max(short));
        let first = origin + across * (left as f32 - a.at.x) + down * (y - a.at.y);
        let start = row as usize * side;
        if let Some(pixels) = pixels.get_mut(start + left as usize..start + right as usize) {
            span(pixels, first.to_array().into(), across.to_array().into());
        }
    }
}
