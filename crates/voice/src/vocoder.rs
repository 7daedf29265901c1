//! Gives a sound another melody with the WORLD vocoder (Morise), which leaves the formants and the
//! timing where they were.

use std::{error::Error, ops::Range};

use world_rs::{
    cheaptrick::{cheaptrick, initialize_cheaptrick_option},
    d4c::{d4c, initialize_d4c_option},
    dio::{DioOption, dio, initialize_dio_option},
    stonemask::stone_mask,
    synthesis::synthesis,
};

use crate::delivery::Delivery;

const FRAME_SECONDS: f64 = 0.008;
/// Breathiness changes slowly and costs the most to measure, so this many frames share one reading.
const FRAMES_A_READING: usize = 8;
/// A shorter run of voiced frames is a click or a creak.
const SHORTEST_RUN: usize = 4;
/// A pitch that is more semitones than this from the middle is a tracking error, and is not widened.
const REACH: f32 = 8.;

pub(crate) type Fault = Box<dyn Error>;

/// A sound and its pitch.
pub(crate) struct Analysis {
    samples: Vec<f64>,
    rate: f64,
    times: Vec<f64>,
    /// In hertz for each frame, or 0.
    pitches: Vec<f64>,
}

impl Analysis {
    pub fn new(samples: &[f32], rate: u32) -> Result<Self, Fault> {
        let samples = Vec::from_iter(samples.iter().map(|&sample| f64::from(sample)));
        let options = DioOption {
            f0_floor: 60.,
            f0_ceil: 520.,
            frame_period: FRAME_SECONDS * 1000.,
            speed: (rate as i32 / 4000).clamp(1, 12),
            allowed_range: 0.15,
            ..initialize_dio_option()
        };
        let rate = f64::from(rate);
        let rough = dio(&samples, rate, &options)?;
        let times = rough.temporal_positions;
        let pitches = stone_mask(
            &samples,
            samples.len(),
            rate,
            &times,
            &rough.f0,
            times.len(),
        )?;
        Ok(Self {
            samples,
            rate,
            times,
            pitches,
        })
    }

    /// The median pitch and the span from its 10th to its 90th percentile, in semitones above 1 Hz.
    pub fn melody(&self) -> Option<[f32; 2]> {
        let voiced = self.runs().flat_map(|run| &self.pitches[run]);
        let mut notes = Vec::from_iter(voiced.map(|&hertz| semitones(hertz)));
        notes.sort_by(f32::total_cmp);
        let last = notes.len().checked_sub(1)?;
        let [low, middle, high] = [1, 5, 9].map(|tenths| notes[last * tenths / 10]);
        Some([middle, high - low])
    }

    /// The power at each frequency up to half the rate, for each voiced frame.
    pub fn envelopes(&self) -> Result<Vec<Vec<f64>>, Fault> {
        let runs = self.runs().map(|run| self.envelopes_of(run));
        Ok(runs.collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn envelopes_of(&self, run: Range<usize>) -> Result<Vec<Vec<f64>>, Fault> {
        let (times, pitches) = (&self.times[run.clone()], &self.pitches[run]);
        let options = initialize_cheaptrick_option(self.rate);
        Ok(cheaptrick(
            &self.samples,
            self.rate,
            times,
            pitches,
            &options,
        )?)
    }

    /// The stretches of voiced frames.
    fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        let runs = self.pitches.chunk_by(|a, b| (*a > 0.) == (*b > 0.));
        runs.filter_map(move |run| {
            end += run.len();
            (run[0] > 0. && run.len() >= SHORTEST_RUN).then(|| end - run.len()..end)
        })
    }

    /// A voiced stretch, sung at other pitches.
    fn sing(&self, run: Range<usize>, pitches: &[f64]) -> Result<Vec<f64>, Fault> {
        let envelopes = self.envelopes_of(run.clone())?;
        let size = initialize_cheaptrick_option(self.rate).fft_size;
        let middles = |all: &[f64]| {
            Vec::from_iter((all[run.clone()].chunks(FRAMES_A_READING)).map(|it| it[it.len() / 2]))
        };
        let (times, old) = (middles(&self.times), middles(&self.pitches));
        let mut options = initialize_d4c_option();
        // The frames are already known to be voiced.
        options.threshold = 0.;
        let readings = d4c(&self.samples, self.rate, &times, &old, size, &options)?;
        let breath =
            Vec::from_iter((0..run.len()).map(|it| readings[it / FRAMES_A_READING].clone()));

        let length = ((run.len() - 1) as f64 * FRAME_SECONDS * self.rate) as usize;
        let (size, period) = (size as usize, FRAME_SECONDS * 1000.);
        Ok(synthesis(
            pitches,
            run.len(),
            &envelopes,
            &breath,
            size,
            period,
            self.rate,
            length,
        )?)
    }
}

/// Only voiced stretches are replaced, so consonants stay as crisp as they were.
pub(crate) fn repitch(samples: &mut [f32], rate: u32, delivery: Delivery) -> Result<(), Fault> {
    let analysis = Analysis::new(samples, rate)?;
    let Some([middle, range]) = analysis.melody() else {
        return Ok(());
    };
    let widening = delivery.widening(range);
    let moved = |&hertz: &f64| {
        let interval = (semitones(hertz) - middle).clamp(-REACH, REACH);
        hertz * f64::from((delivery.pitch + interval * (widening - 1.)) / 12.).exp2()
    };
    let fade = (FRAME_SECONDS * analysis.rate) as f32;
    for run in analysis.runs() {
        let start = (analysis.times[run.start] * analysis.rate) as usize;
        let pitches = Vec::from_iter(analysis.pitches[run.clone()].iter().map(moved));
        let sung = analysis.sing(run, &pitches)?;
        for (index, (old, new)) in samples.iter_mut().skip(start).zip(&sung).enumerate() {
            // The two are out of phase, so their powers add.
            let share = (index.min(sung.len() - 1 - index) as f32 / fade).min(1.);
            *old = *old * (1. - share).sqrt() + *new as f32 * share.sqrt();
        }
    }
    Ok(())
}

fn semitones(hertz: f64) -> f32 {
    12. * hertz.log2() as f32
}
