//! What an emotion does to a voice. The voices make these changes, and the senses listen for them.

use crate::Emotion;

/// How far actors' voices move from their own neutral, at normal and at strong intensity: medians of
/// 16 speakers of RAVDESS (Livingstone and Russo).
///
/// A row holds pitch and its range in semitones, loudness in dB, the share that is added to the
/// duration, and brightness in dB.
#[rustfmt::skip]
pub fn acted_voice(emotion: Emotion) -> [[f32; 5]; 2] {
    match emotion {
        Emotion::Happiness => [[1.9, 0.7, 5., 0., 1.8], [9.7, 1.1, 15., 0.15, 3.9]],
        Emotion::Sadness => [[-0.1, -2.1, -2., 0.09, -0.9], [5., -0.1, 4., 0.19, 0.1]],
        Emotion::Anger => [[3.2, 0.3, 10., 0.17, 2.5], [10.5, 1.4, 23., 0.23, 6.]],
        Emotion::Fear => [[3.9, -1.4, 5., -0.01, -0.7], [12., -1., 20., -0.02, 3.6]],
        Emotion::Disgust => [[-0.2, 0.6, 1., 0.19, 0.], [2.7, 1.1, 6., 0.34, 0.3]],
        Emotion::Surprise => [[3.6, 3.3, 5., -0.06, 0.1], [6.5, 4.6, 11., -0.01, 1.2]],
        // RAVDESS has no contempt, which is taken as half of disgust.
        Emotion::Contempt => acted_voice(Emotion::Disgust).map(|row| row.map(|it| it / 2.)),
        Emotion::Neutral => [[0.; 5]; 2],
    }
}
