//! Speech whose true timing is known.

use std::{f32::consts::TAU, sync::LazyLock};

use resonant_mind::{Audio, EmotionWeights, Speech, SpeechRequest, TimedViseme, Viseme, Voice};
use resonant_store::Store;
use resonant_voice::EmbeddedVoices;

/// Real speech, in the voice that the hearing network was not trained on.
pub static SPOKEN: LazyLock<Speech> = LazyLock::new(|| {
    let piper = EmbeddedVoices::new(Store::default());
    let text = "My father's map shows a path, but Bob says the mad captain must be far past the harbour by March.";
    piper
        .speak(&SpeechRequest::new(
            text,
            &piper.names()[0],
            EmotionWeights::NEUTRAL,
        ))
        .unwrap()
});

const RATE: u32 = 16_000;

/// Syllables of "ba" of uneven length, with pauses: a buzz through two formants, and its visemes.
pub fn babble(seed: u64, syllables: usize) -> Speech {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut visemes, mut time) = (Vec::new(), 0.);
    for _ in 0..syllables {
        let pause = (random.f32() < 0.2).then_some((Viseme::Sil, 0.3));
        let sounds = [
            (Viseme::Pp, 0.06 + 0.06 * random.f32()),
            (Viseme::Aa, 0.1 + 0.15 * random.f32()),
        ];
        for (viseme, seconds) in pause.into_iter().chain(sounds) {
            let mut sound = TimedViseme::new(viseme, time, time + seconds);
            sound.stressed = viseme == Viseme::Aa && random.bool();
            visemes.push(sound);
            time += seconds;
        }
    }
    let mut samples = vec![0.; ((time + 0.1) * RATE as f32) as usize];
    for vowel in visemes.iter().filter(|sound| sound.viseme == Viseme::Aa) {
        let [first, end] = [vowel.start, vowel.end].map(|time| (time * RATE as f32) as usize);
        for (index, sample) in samples[first..end].iter_mut().enumerate() {
            let since_pulse = (index % 128) as f32 / RATE as f32;
            let ring = |hertz: f32| (since_pulse * hertz * TAU).sin() * (-since_pulse * 350.).exp();
            *sample = 0.35 * ring(750.) + 0.2 * ring(1200.) + 0.04 * ring(2500.);
        }
    }
    Speech::new("", Audio::new(samples, RATE), visemes)
}

pub fn without_timings(speech: &Speech) -> Speech {
    Speech::new("", speech.audio.clone(), Vec::new())
}
