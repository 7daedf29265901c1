//! Images of any element.

use std::ops::{Add, Mul, Sub};

use glam::{Vec2, Vec4};
use wide::f32x4;

use crate::curve::mix;

/// What can be interpolated.
pub(super) trait Value:
    Copy + Default + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self>
{
}

impl<T: Copy + Default + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> Value for T {}

/// Cells row by row from the top. Their centres are at whole coordinates.
#[derive(Clone)]
pub(super) struct Grid<T> {
    pub width: usize,
    pub height: usize,
    pub cells: Vec<T>,
}

impl<T: Copy> Grid<T> {
    pub fn from_fn(width: usize, height: usize, mut cell: impl FnMut(Vec2) -> T) -> Self {
        let mut cells = Vec::with_capacity(width * height);
        for y in 0..height {
            cells.extend((0..width).map(|x| cell(Vec2::new(x as f32, y as f32))));
        }
        Self {
            width,
            height,
            cells,
        }
    }

    pub fn map<U: Copy>(&self, mut cell: impl FnMut(Vec2, T) -> U) -> Grid<U> {
        Grid::from_fn(self.width, self.height, |at| cell(at, self.nearest(at)))
    }

    pub fn nearest(&self, at: Vec2) -> T {
        let x = ((at.x + 0.5) as usize).min(self.width - 1);
        self.cells[((at.y + 0.5) as usize).min(self.height - 1) * self.width + x]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[..])
    }
}

impl<T: Value> Grid<T> {
    /// Interpolates between cells, repeating the border.
    #[inline]
    pub fn sample(&self, at: Vec2) -> T {
        let last = Vec2::new(self.width as i32 as f32, self.height as i32 as f32) - 1.001;
        let inside = f32x4::from([at.x, at.y, 0., 0.])
            .fast_max(f32x4::ZERO)
            .fast_min([last.x, last.y, 0., 0.].into());
        let ([across, down, ..], [x, y, ..]) =
            (inside.to_array(), inside.fast_trunc_int().to_array());
        let cells = &self.cells[y as usize * self.width + x as usize..][..self.width + 2];
        let row = |first: usize| mix(cells[first], cells[first + 1], across - x as f32);
        mix(row(0), row(self.width), down - y as f32)
    }

    /// A Gaussian blur.
    pub fn blur(&self, sigma: Vec2) -> Self {
        self.blur_along(Vec2::X, sigma.x)
            .blur_along(Vec2::Y, sigma.y)
    }

    fn blur_along(&self, axis: Vec2, sigma: f32) -> Self {
        let reach = (sigma * 2.5).ceil() as i32;
        let weight = |i: i32| (-0.5 * (i as f32 / sigma).powi(2)).exp();
        let total: f32 = (-reach..=reach).map(weight).sum();
        let taps: Vec<_> = (-reach..=reach)
            .map(|i| (axis * i as f32, weight(i) / total))
            .collect();
        self.map(|at, _| {
            let add = |sum, &(step, weight): &(Vec2, f32)| sum + self.nearest(at + step) * weight;
            taps.iter().fold(T::default(), add)
        })
    }
}

impl Grid<Vec4> {
    /// Blurs premultiplied colours and divides by their weight, so that known colours spread.
    pub fn spread(&self, sigma: Vec2) -> Grid<Vec4> {
        let total: Vec4 = self.cells.iter().sum();
        let mean = total / total.w.max(1e-9);
        self.blur(sigma)
            .map(|_, sum| (sum + mean * 1e-3) / (sum.w + 1e-3))
    }
}

pub(super) fn luma(colour: Vec4) -> f32 {
    colour.dot(Vec4::new(0.299, 0.587, 0.114, 0.))
}

/// The value that `fraction` of the values lie below, or 0 when there are none.
pub(super) fn percentile(values: impl IntoIterator<Item = f32>, fraction: f32) -> f32 {
    let mut values: Vec<f32> = values.into_iter().collect();
    let Some(last) = values.len().checked_sub(1) else {
        return 0.;
    };
    *values
        .select_nth_unstable_by((last as f32 * fraction) as usize, f32::total_cmp)
        .1
}
