//! The inner loops: triangles to spans, and spans to pixels, in fixed point.

use glam::{IVec4, Vec2, Vec4};

use crate::portrait::basis::{SHADING_HEIGHT, SHADING_WIDTH};

const ONE: f32 = 65536.;
/// Entries in a table of gains. Its middle is no change.
pub(super) const GAINS: usize = 1024;
/// Shading is summed with this many fractional bits.
pub(super) const SHADING_BITS: u32 = 6;

#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub at: Vec2,
    /// Its place in the texture, then in the shading.
    pub source: Vec4,
}

/// Calls `span` with each row of pixels in a triangle, the first one's source and the step to the
/// next, in 16.16 fixed point. Triangles that share an edge neither overlap nor leave a crack.
#[inline]
pub(super) fn fill(
    pixels: &mut [[u8; 4]],
    side: usize,
    [mut a, mut b, mut c]: [Corner; 3],
    mut span: impl FnMut(&mut [[u8; 4]], IVec4, IVec4),
) {
    let order = |a: Corner, b: Corner| if a.at.y <= b.at.y { (a, b) } else { (b, a) };
    (a, b) = order(a, b);
    (b, c) = order(b, c);
    (a, b) = order(a, b);
    let (ab, ac, bc) = (b.at - a.at, c.at - a.at, c.at - b.at);
    let area = ab.perp_dot(ac);
    if area.abs() < 1e-3 {
        return;
    }
    let (to_b, to_c) = (
        (b.source - a.source) * (ONE / area),
        (c.source - a.source) * (ONE / area),
    );
    let (across, down) = (to_b * ac.y - to_c * ab.y, to_c * ab.x - to_b * ac.x);
    let step = across.as_ivec4();
    // `f32::ceil` is a library call on baseline x86-64.
    let ceil = |x: f32| (4096 - (4096. - x.max(0.)) as i32).min(side as i32);
    let long_slope = ac.x / ac.y;
    for (from, to, slope) in [(a.at, b.at, ab.x / ab.y), (b.at, c.at, bc.x / bc.y)] {
        for row in ceil(from.y)..ceil(to.y) {
            let y = row as f32;
            let long = ceil(a.at.x + long_slope * (y - a.at.y));
            let short = ceil(from.x + slope * (y - from.y));
            let (left, right) = (long.min(short), long.max(short));
            if left < right {
                let first = a.source * ONE + across * (left as f32 - a.at.x) + down * (y - a.at.y);
                let row = &mut pixels[row as usize * side..];
                span(
                    &mut row[left as usize..right as usize],
                    first.as_ivec4(),
                    step,
                );
            }
        }
    }
}

/// A square texture's colour at a place in 16.16 fixed point, as 16-bit lanes: red, blue, green, alpha.
#[inline(always)]
pub(super) fn bilinear(texels: &[[u8; 4]], side: usize, x: i32, y: i32) -> u64 {
    const LANES: u64 = 0x00ff_00ff_00ff_00ff;
    let last = ((side as i32 - 1) << 16) - 1;
    let (x, y) = (x.max(0).min(last) as usize, y.max(0).min(last) as usize);
    let texels = &texels[(y >> 16) * side + (x >> 16)..][..side + 2];
    let spread = |texel| {
        let texel = u64::from(u32::from_le_bytes(texel));
        (texel | texel << 24) & LANES
    };
    let lerp = |a: u64, b: u64, t: usize| {
        let moved = b.wrapping_sub(a).wrapping_mul((t as u64 >> 8) & 255);
        (a << 8)
            .wrapping_add(moved)
            .wrapping_add(0x0080_0080_0080_0080)
            >> 8
            & LANES
    };
    let row = |first: usize| lerp(spread(texels[first]), spread(texels[first + 1]), x);
    lerp(row(0), row(side), y)
}

#[inline(always)]
pub(super) fn pack(lanes: u64) -> [u8; 4] {
    ((lanes | lanes >> 24) as u32).to_le_bytes()
}

/// The index into a table of gains for a place in the shading, in 16.16 fixed point.
#[inline(always)]
pub(super) fn shade(shading: &[i16], x: i32, y: i32) -> usize {
    let x = x.clamp(0, ((SHADING_WIDTH as i32 - 1) << 16) - 1);
    let y = y.clamp(0, ((SHADING_HEIGHT as i32 - 1) << 16) - 1);
    let cells =
        &shading[(y >> 16) as usize * SHADING_WIDTH + (x >> 16) as usize..][..SHADING_WIDTH + 2];
    let lerp = |a: i32, b: i32, t: i32| {
        (a << 6).wrapping_add(b.wrapping_sub(a).wrapping_mul(t >> 10 & 63))
    };
    let row = |first: usize| lerp(cells[first].into(), cells[first + 1].into(), x);
    let half_steps = lerp(row(0), row(SHADING_WIDTH), y) >> (12 + SHADING_BITS - 1);
    (half_steps + GAINS as i32 / 2).clamp(0, GAINS as i32 - 1) as usize
}

/// Multiplies red, green and blue by gains of which 256 is no change.
#[inline(always)]
pub(super) fn pack_shaded(lanes: u64, gains: [u16; 4]) -> [u8; 4] {
    let channel = |shift: u32, gain: u16| {
        ((u32::from((lanes >> shift) as u8) * u32::from(gain)) >> 8).min(255)
    };
    let alpha = (lanes >> 48) as u32;
    (channel(0, gains[0]) | channel(32, gains[1]) << 8 | channel(16, gains[2]) << 16 | alpha << 24)
        .to_le_bytes()
}
