use resonant_mind::{Audio, Emotion};
use resonant_senses::{Gate, Heard, Listener};

use crate::say;

const RATE: usize = 22_050;
const GAME: &str = "The bridge is down, so you will have to take the ferry. It leaves at six, and it does not wait.";

/// The times at which speech was found to begin, and the number of utterances.
fn listen(
    picked_up: &[f32],
    played: Option<&Audio>,
    gate: impl Fn(f32) -> Gate,
) -> (Vec<f32>, usize) {
    let (mut listener, mut onsets, mut utterances) = (Listener::default(), Vec::new(), 0);
    for (index, frame) in picked_up.chunks(RATE / 50).enumerate() {
        let now = (index + 1) as f32 / 50.;
        let playing = Vec::from_iter(played.map(|audio| (audio, now)));
        for heard in (listener.hear(&Audio::new(frame, RATE as u32), gate(now), &playing)).unwrap()
        {
            match heard {
                Heard::Onset => onsets.push(now),
                Heard::Utterance(_) => utterances += 1,
            }
        }
    }
    (onsets, utterances)
}

fn add(mix: &mut [f32], sound: &Audio, at: f32, gain: f32) {
    let from = mix.iter_mut().skip((at * RATE as f32) as usize);
    from.zip(sound.samples())
        .for_each(|(sum, sample)| *sum += sample * gain);
}

/// Eight seconds of a room with some hiss, in which the game's voice comes back late, with reflections.
fn room(game: &Audio, random: &mut fastrand::Rng) -> Vec<f32> {
    let mut mix = Vec::from_iter((0..8 * RATE).map(|_| (random.f32() - 0.5) * 0.002));
    let (delay, gain) = (0.02 + random.f32() * 0.3, 0.05 + random.f32() * 0.35);
    add(&mut mix, game, delay, gain);
    for _ in 0..12 {
        let late = random.f32() * 0.2;
        add(
            &mut mix,
            game,
            delay + late,
            gain * 0.4 * (-15. * late).exp() * (random.f32() * 2. - 1.),
        );
    }
    mix
}

#[test]
fn the_games_own_voice_is_no_speech_and_a_person_over_it_is() {
    let mut random = fastrand::Rng::with_seed(1);
    for [npc, player] in [
        ["john", "kristin"],
        ["kristin", "john"],
        ["ljspeech", "kristin"],
    ] {
        let game = say(GAME, npc, Emotion::Neutral).audio;
        let person = say("Wait, how much does it cost?", player, Emotion::Neutral).audio;
        let lead_in = person
            .samples()
            .iter()
            .position(|it| it.abs() > 0.01)
            .unwrap();
        for _ in 0..4 {
            let mut mix = room(&game, &mut random);
            assert_eq!(
                listen(&mix, Some(&game), |_| Gate::Voice),
                (vec![], 0),
                "{npc}"
            );

            let at = 1. + random.f32() * 2.;
            add(&mut mix, &person, at, 1.);
            let (onsets, utterances) = listen(&mix, Some(&game), |_| Gate::Voice);
            let late = onsets[0] - at - lead_in as f32 / RATE as f32;
            assert!(
                (0.0..0.3).contains(&late) && utterances == 1,
                "{npc}: {late} s, {onsets:?}"
            );
        }
    }
}

#[test]
fn with_push_to_talk_only_the_button_counts() {
    let mut mix = vec![0.; 8 * RATE];
    add(&mut mix, &say(GAME, "john", Emotion::Neutral).audio, 0., 1.);
    assert_eq!(listen(&mix, None, |_| Gate::Shut), (vec![], 0));
    let held = |now| {
        if (2.0..4.).contains(&now) {
            Gate::Open
        } else {
            Gate::Shut
        }
    };
    let (onsets, utterances) = listen(&mix, None, held);
    assert!(
        matches!(onsets[..], [2.0..2.05]) && utterances == 1,
        "{onsets:?}"
    );
}
