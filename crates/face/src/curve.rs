//! Easing curves.

use std::ops::{Add, Mul, Sub};

/// Rises smoothly from 0 to 1, or falls when `zero_at` is the larger.
#[inline(always)]
pub(crate) fn smoothstep(zero_at: f32, one_at: f32, x: f32) -> f32 {
    let t = ((x - zero_at) * (1. / (one_at - zero_at))).clamp(0., 1.);
    t * t * (3. - 2. * t)
}

#[inline(always)]
pub(crate) fn mix<T>(from: T, to: T, amount: f32) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
{
    from + (to - from) * amount
}

/// Rises from 0 over `rise`, stays at 1 for `hold`, then returns over `fall`.
pub(crate) fn pulse(x: f32, rise: f32, hold: f32, fall: f32) -> f32 {
    smoothstep(0., rise, x) * smoothstep(fall, 0., x - rise - hold)
}
