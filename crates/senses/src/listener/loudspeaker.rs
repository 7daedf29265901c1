//! What the game is playing, on the microphone's clock.

use std::ptr;

use resonant_mind::Audio;

use crate::{
    sound::{SAMPLE_RATE, finite},
    spectrum::{HOP, SIZE},
};

/// Each sound, and how many 16 kHz samples of it have been played.
#[derive(Default)]
pub(super) struct Loudspeaker(Vec<(Audio, i64)>);

impl Loudspeaker {
    /// `playing` gives each sound's place as it will be `ahead` samples from now. Only a new sound
    /// is placed by it: from then on, counting samples is steadier than the game's clock.
    pub fn follow(&mut self, playing: &[(&Audio, f32)], ahead: usize) {
        /// A sound that is further than this from its count has been started again.
        const ADRIFT: u64 = SAMPLE_RATE as u64 / 4;
        let place = |&(audio, seconds): &(&Audio, f32)| {
            let told = i64::from((seconds * SAMPLE_RATE as f32) as i32) - ahead as i64;
            let known = self.0.iter().find(|(known, counted)| {
                ptr::eq(known.samples(), audio.samples()) && counted.abs_diff(told) < ADRIFT
            });
            (audio.clone(), known.map_or(told, |it| it.1))
        };
        self.0 = playing.iter().map(place).collect();
    }

    /// Moves on a hop, and gives the mix of the latest samples.
    pub fn step(&mut self) -> [f32; SIZE] {
        let mut mix = [0.; SIZE];
        for (audio, played) in &mut self.0 {
            *played += HOP as i64;
            let step = f64::from(audio.sample_rate()) / SAMPLE_RATE as f64;
            // Only the spectrum under 4 kHz is used, for which a straight line will do.
            for (sum, n) in mix.iter_mut().zip(*played - SIZE as i64..) {
                let at = n as f64 * step;
                if n >= 0
                    && let Some(&[a, b, ..]) = audio.samples().get(at as usize..)
                {
                    *sum += finite(a + (b - a) * at.fract() as f32).clamp(-1., 1.);
                }
            }
        }
        mix
    }
}
