use std::borrow::Cow;

use glam::{Affine2, IVec3, Vec2, Vec4};
use resonant_mind::Frame;

use super::grid::Grid;
use crate::curve::mix;

/// A picture and its halvings, to cut any square from it without aliasing.
pub(super) struct Pyramid<'a> {
    levels: Vec<Cow<'a, Frame>>,
}

impl<'a> Pyramid<'a> {
    /// `None` for a picture with no pixels.
    pub fn new(picture: &'a Frame) -> Option<Self> {
        let mut levels = vec![Cow::Borrowed(picture)];
        while let Some(last) = levels.last().filter(|l| l.width().max(l.height()) > 256) {
            levels.push(Cow::Owned(halve(last)));
        }
        (!picture.pixels().is_empty()).then_some(Self { levels })
    }

    pub fn size(&self) -> Vec2 {
        let picture = &self.levels[0];
        Vec2::new(picture.width() as f32, picture.height() as f32)
    }

    pub fn contains(&self, point: Vec2) -> bool {
        point.cmpge(Vec2::splat(-0.5)).all() && point.cmple(self.size() - 0.5).all()
    }

    /// A square of premultiplied colours from 0 to 1, quickly. The picture's border is repeated.
    pub fn cut(&self, side: usize, to_picture: Affine2) -> Grid<Vec4> {
        let (level, to_level) = self.level(to_picture, 1.);
        let corners = [(-1., -1.), (1., -1.), (-1., 1.), (1., 1.)]
            .map(|c| to_level.transform_vector2(Vec2::from(c) / 4.));
        Grid::from_fn(side, side, |at| {
            let centre = to_level.transform_point2(at);
            let taps = corners.map(|corner| centre + corner);
            opaque_mean(level, taps)
                .unwrap_or_else(|| taps.iter().map(|&it| bilinear(level, it)).sum::<Vec4>() / 4.)
        })
    }

    /// Like [`Self::cut`], but through a Catmull-Rom filter, which keeps the picture sharp.
    pub fn cut_sharp(&self, side: usize, to_picture: Affine2) -> Grid<Vec4> {
        let (level, to_level) = self.level(to_picture, 1.2);
        let stretch = to_level.x_axis.length().clamp(1., 3.);
        let taps = |centre: f32| {
            let first = (centre - 2. * stretch).ceil() as i32;
            (first..=(centre + 2. * stretch).floor() as i32)
                .map(move |i| (i, catmull_rom((i as f32 - centre).abs() / stretch)))
        };
        let mut columns = Vec::new();
        Grid::from_fn(side, side, |at| {
            let centre = to_level.transform_point2(at);
            columns.clear();
            columns.extend(taps(centre.x));
            let (mut sum, mut total) = (Vec4::ZERO, 0.);
            for (y, row_weight) in taps(centre.y) {
                for &(x, weight) in &columns {
                    sum += texel(level, x, y) * (weight * row_weight);
                    total += weight * row_weight;
                }
            }
            let alpha = (sum.w / total).clamp(0., 1.);
            (sum / total).clamp(Vec4::ZERO, Vec4::splat(alpha))
        })
    }

    /// [`Self::cut_sharp`], as a frame.
    pub fn cut_frame(&self, side: u32, to_picture: Affine2) -> Frame {
        let mut frame = Frame::default();
        let pixels = frame.canvas(side, side).as_chunks_mut().0;
        for (pixel, colour) in pixels
            .iter_mut()
            .zip(self.cut_sharp(side as usize, to_picture).cells)
        {
            *pixel = straight_bytes(colour);
        }
        frame
    }

    /// The upright square of `span` pixels whose top left is `corner`. It is clear outside the picture.
    pub fn cut_square(&self, side: u32, corner: Vec2, span: f32) -> Frame {
        let step = span / side as f32;
        let to_picture =
            Affine2::from_scale_angle_translation(Vec2::splat(step), 0., corner + step / 2. - 0.5);
        let mut pixels = self.cut_frame(side, to_picture).into_pixels();
        for (index, pixel) in (0..).zip(pixels.as_chunks_mut::<4>().0) {
            let at = Vec2::new((index % side) as f32, (index / side) as f32);
            if !self.contains(to_picture.transform_point2(at)) {
                *pixel = [0; 4];
            }
        }
        Frame::from_rgba(side, side, pixels).unwrap_or_default()
    }

    /// The smallest level that has `detail` texels for each pixel of the cut.
    fn level(&self, to_picture: Affine2, detail: f32) -> (&Frame, Affine2) {
        let halvings = (to_picture.x_axis.length() / detail).log2() as usize;
        let index = halvings.min(self.levels.len() - 1);
        let scale = Vec2::splat(0.5_f32.powi(index as i32));
        let shrink = Affine2::from_scale_angle_translation(scale, 0., scale / 2. - 0.5);
        (&self.levels[index], shrink * to_picture)
    }
}

/// A premultiplied colour as the bytes of a [`Frame`].
pub(super) fn straight_bytes(colour: Vec4) -> [u8; 4] {
    let straight = (colour.truncate() / colour.w.max(1e-6)).extend(colour.w);
    (straight * 255. + 0.5).to_array().map(|value| value as u8)
}

fn catmull_rom(x: f32) -> f32 {
    if x < 1. {
        (1.5 * x - 2.5) * x * x + 1.
    } else {
        ((-0.5 * x + 2.5) * x - 4.) * x + 2.
    }
}

#[inline]
fn bytes_at(picture: &Frame, x: i32, y: i32) -> [u8; 4] {
    let x = (x.max(0) as usize).min(picture.width() as usize - 1);
    let y = (y.max(0) as usize).min(picture.height() as usize - 1);
    picture.pixels().as_chunks().0[y * picture.width() as usize + x]
}

#[inline]
fn texel(picture: &Frame, x: i32, y: i32) -> Vec4 {
    let [r, g, b, a] = bytes_at(picture, x, y);
    Vec4::new(r.into(), g.into(), b.into(), 255.) * (f32::from(a) * (1. / (255. * 255.)))
}

#[inline]
pub(super) fn bilinear(picture: &Frame, at: Vec2) -> Vec4 {
    let at = at.clamp(Vec2::ZERO, Vec2::splat(1e8));
    let (x, y) = (at.x as i32, at.y as i32);
    let across = at.x - x as f32;
    let row = |y| mix(texel(picture, x, y), texel(picture, x + 1, y), across);
    mix(row(y), row(y + 1), at.y - y as f32)
}

/// [`bilinear`] as bytes. It is quick where the picture is one colour, as most of a drawing is.
#[inline]
pub(super) fn bytes_near(picture: &Frame, at: Vec2) -> [u8; 4] {
    let (x, y) = (at.x as i32, at.y as i32);
    let first = bytes_at(picture, x, y);
    let others = [(x + 1, y), (x, y + 1), (x + 1, y + 1)];
    match others
        .iter()
        .all(|&(x, y)| bytes_at(picture, x, y) == first)
    {
        true => first,
        false => straight_bytes(bilinear(picture, at)),
    }
}

/// The mean of four bilinear taps, in whole numbers and two channels at a time. `None` at the border, or
/// where the picture is not opaque.
#[inline]
fn opaque_mean(picture: &Frame, taps: [Vec2; 4]) -> Option<Vec4> {
    const ONE: u64 = 1 << 8;
    let (width, pixels) = (picture.width() as usize, picture.pixels().as_chunks().0);
    let (mut red_blue, mut green, mut alpha) = (0, 0, u8::MAX);
    for tap in taps {
        let [x, y] = (tap * ONE as f32 + 0.5).as_ivec2().to_array();
        let (x, y) = (u64::try_from(x).ok()?, u64::try_from(y).ok()?);
        let (column, across, down) = ((x / ONE) as usize, x % ONE, y % ONE);
        let start = (y / ONE) as usize * width + column;
        let block = pixels
            .get(start..start + width + 2)
            .filter(|_| column + 1 < width)?;
        for (row, height) in [(0, ONE - down), (width, down)] {
            for (offset, breadth) in [(0, ONE - across), (1, across)] {
                let [r, g, b, a]: [u8; 4] = block[row + offset];
                red_blue += (u64::from(r) | u64::from(b) << 32) * (height * breadth);
                green += u64::from(g) * (height * breadth);
                alpha &= a;
            }
        }
    }
    let sums = [red_blue as i32, green as i32, (red_blue >> 32) as i32];
    let colour = IVec3::from(sums).as_vec3() / (4 * 255 * ONE * ONE) as f32;
    (alpha == u8::MAX).then_some(colour.extend(1.))
}

fn halve(picture: &Frame) -> Frame {
    let mut half = Frame::default();
    if picture.pixels().is_empty() {
        return half;
    }
    let (width, height) = (picture.width().div_ceil(2), picture.height().div_ceil(2));
    let pixels = half.canvas(width, height).as_chunks_mut().0;
    for (y, row) in (0..).step_by(2).zip(pixels.chunks_mut(width as usize)) {
        for (x, pixel) in (0..).step_by(2).zip(row) {
            let block = [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)];
            let bytes = block.map(|(x, y)| bytes_at(picture, x, y));
            *pixel = if bytes.iter().all(|it| it[3] == u8::MAX) {
                let sum = |i: usize| bytes.iter().map(|it| u16::from(it[i])).sum::<u16>();
                [0, 1, 2, 3].map(|i| ((sum(i) + 2) / 4) as u8)
            } else {
                straight_bytes(
                    block
                        .iter()
                        .map(|&(x, y)| texel(picture, x, y))
                        .sum::<Vec4>()
                        / 4.,
                )
            };
        }
    }
    half
}
