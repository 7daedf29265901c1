use glam::{Affine2, Vec2, Vec4};
use wide::f32x4;

/// Pixels to draw on by their place in face space.
pub(super) struct Canvas<'a> {
    pub pixels: &'a mut [[u8; 4]],
    pub side: usize,
    pub to_pixels: Affine2,
}

impl<'a> Canvas<'a> {
    pub fn new(bytes: &'a mut [u8], side: usize, to_pixels: Affine2) -> Self {
        Self {
            pixels: bytes.as_chunks_mut().0,
            side,
            to_pixels,
        }
    }

    /// The width of a pixel in face space.
    pub fn pixel(&self) -> f32 {
        1. / self.to_pixels.x_axis.length()
    }

    /// Lays the premultiplied colours that `layer` gives over the pixels in a box. Alpha is kept.
    #[inline]
    pub fn paint(&mut self, [low, high]: [Vec2; 2], layer: impl Fn(Vec2) -> Option<Vec4>) {
        let corners = [low, high, low.with_x(high.x), high.with_x(low.x)];
        let corners = corners.map(|corner| self.to_pixels.transform_point2(corner));
        let whole = |at: Vec2| at.as_usizevec2().min(glam::USizeVec2::splat(self.side));
        let first = whole(corners.into_iter().fold(Vec2::MAX, Vec2::min) + 1.);
        let end = whole(corners.into_iter().fold(Vec2::MIN, Vec2::max) + 1.).max(first);
        let to_face = self.to_pixels.inverse();
        for y in first.y..end.y {
            let mut at = to_face.transform_point2(Vec2::new(first.x as f32, y as f32));
            for pixel in &mut self.pixels[y * self.side..][first.x..end.x] {
                if let Some(colour) = layer(at) {
                    let under = Vec4::from(pixel.map(f32::from));
                    let over = (under * (1. - colour.w) + colour * 255.).with_w(under.w);
                    let whole = f32x4::from(over.clamp(Vec4::ZERO, Vec4::splat(255.)).to_array());
                    *pixel = whole
                        .fast_round_int()
                        .to_array()
                        .map(|channel| channel as u8);
                }
                at += to_face.x_axis;
            }
        }
    }
}

/// A colour, premultiplied by `alpha`.
#[inline]
pub(super) fn with_alpha(colour: Vec4, alpha: f32) -> Vec4 {
    colour.with_w(1.) * alpha
}

#[inline]
pub(super) fn over(front: Vec4, back: Vec4) -> Vec4 {
    front + back * (1. - front.w)
}
