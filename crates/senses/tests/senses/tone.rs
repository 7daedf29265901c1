use resonant_mind::{Acquaintance, Emotion, Media, Senses};
use resonant_senses::training::{Prosody, acted};

use crate::{SENSES, say};

const LINE: &str = "The mill is a long way down the river road, and the ferry is further.";

fn spoken(line: &str, voice: &str, emotion: Emotion) -> Media {
    let mut media = Media::default();
    (media.audio, media.words) = (Some(say(line, voice, emotion).audio), Some(line.into()));
    media
}

#[test]
fn each_emotion_moves_the_voice_the_way_that_actors_do() {
    use Emotion::*;
    // Under these, a row's move is within what one line varies by. The benchmark measures sizes.
    const CLEAR: [f32; 5] = [1., 2., 1.5, 0.08, 1.5];
    for voice in ["john", "af_heart"] {
        let measure = |emotion| {
            Prosody::of(&say(LINE, voice, emotion).audio, LINE)
                .unwrap()
                .unwrap()
                .0
        };
        let rest = measure(Neutral);
        for emotion in [Happiness, Sadness, Anger, Fear, Disgust, Surprise] {
            let (now, [row, _]) = (measure(emotion), acted(emotion));
            for i in (0..5).filter(|&i| row[i].abs() > CLEAR[i]) {
                let moved = now[i] - rest[i];
                assert!(
                    moved * row[i] > 0.,
                    "{voice}, {emotion}, measure {i}: {moved}"
                );
            }
        }
    }
}

#[test]
fn a_voice_is_read_once_its_rest_has_been_learnt() {
    let angry = spoken(LINE, "kristin", Emotion::Anger);
    assert_eq!(SENSES.perceive(&angry).unwrap().cues.voice, None);

    let mut known = Acquaintance::default();
    for line in ["We open the gate at dawn.", "The stable is behind the inn."] {
        let calm = spoken(line, "kristin", Emotion::Neutral);
        SENSES.perceive_known(&calm, &mut known).unwrap();
    }
    let heard = SENSES.perceive_known(&angry, &mut known).unwrap();
    assert_eq!(heard.weights.strongest(), Emotion::Anger, "{heard:?}");
    assert!(heard.was_heard() && !heard.was_seen());
    assert!(heard.confidence.is_some_and(|it| it > 0. && it < 0.5));
}
