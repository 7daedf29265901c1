use crate::curve::{mix, smoothstep};

/// Random values looked up by index or time, so that they never repeat and need no state.
#[derive(Clone, Copy, Debug)]
pub(super) struct Noise(pub u64);

impl Noise {
    /// Another, unrelated noise for each `name`.
    pub fn fork(self, name: &str) -> Self {
        name.bytes()
            .fold(self, |noise, byte| noise.nth(byte.into()))
    }

    /// Another, unrelated noise for each `index`. This is SplitMix64.
    pub fn nth(self, index: i64) -> Self {
        let step = (index as u64).wrapping_add(1);
        let mut z = (self.0).wrapping_add(step.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(z ^ (z >> 31))
    }

    /// From 0 to 1.
    pub fn unit(self, index: i64) -> f32 {
        (self.nth(index).0 >> 40) as f32 / (1 << 24) as f32
    }

    /// From -1 to 1.
    pub fn signed(self, index: i64) -> f32 {
        self.unit(index) * 2. - 1.
    }

    /// A smooth wander from -1 to 1 that turns about once in `period` seconds.
    pub fn drift(self, time: f64, period: f32) -> f32 {
        let octave = |noise: Self, period: f32| {
            let (index, since) = noise.beat(time, period, 0.4);
            let length = (noise.start(index + 1, 0.4) - noise.start(index, 0.4)) as f32 * period;
            let values = noise.fork("value");
            let amount = smoothstep(0., length, since);
            mix(values.signed(index), values.signed(index + 1), amount)
        };
        0.72 * octave(self.nth(0), period) + 0.28 * octave(self.nth(1), period * 0.37)
    }

    /// The latest of an endless row of events, `period` apart on average: its index, and the
    /// seconds since it. Each is late by up to `jitter` of a period.
    pub fn beat(self, time: f64, period: f32, jitter: f32) -> (i64, f32) {
        let place = (time / f64::from(period)).clamp(-1e15, 1e15);
        let slot = place.floor() as i64;
        let index = slot - i64::from(self.start(slot, jitter) > place);
        (index, (place - self.start(index, jitter)) as f32 * period)
    }

    fn start(self, index: i64, jitter: f32) -> f64 {
        index as f64 + f64::from(self.unit(index) * jitter)
    }
}
