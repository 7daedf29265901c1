use resonant_face::{Activity, Gesture, Pose, PoseTrack};
use resonant_mind::{Audio, BigFive, Emotion, Speech, TimedViseme, Viseme};

use crate::speech::{SPOKEN, babble, without_timings};

const ACTIVITIES: [Activity; 4] = [
    Activity::Idle,
    Activity::Listening,
    Activity::Thinking,
    Activity::Speaking,
];

fn new_track(seed: u64) -> PoseTrack {
    PoseTrack::new(seed, BigFive::default())
}

fn frames(track: &PoseTrack, from: f64, seconds: u32) -> impl Iterator<Item = Pose> {
    (0..seconds * 25).map(move |frame| track.pose(from + f64::from(frame) / 25.))
}

fn numbers(pose: &Pose) -> Vec<f32> {
    let single = [
        pose.loudness,
        pose.speaking,
        pose.blink,
        pose.brows,
        pose.breath,
    ];
    [
        &pose.emotion.to_array()[..],
        &pose.visemes,
        &pose.gaze,
        &pose.head,
        &single,
    ]
    .concat()
}

fn distance(a: &Pose, b: &Pose) -> f32 {
    let pairs = numbers(a).into_iter().zip(numbers(b));
    pairs.map(|(a, b)| (a - b).abs()).fold(0., f32::max)
}

fn do_something(track: &mut PoseTrack, at: f64, choice: u64, speech: &Speech) {
    let pick = choice as usize / 8;
    match choice % 8 {
        0 | 1 => track.feel(at, Emotion::ALL[pick % 8].into()),
        2 | 3 => track.act(at, ACTIVITIES[pick % 4]),
        4 | 5 => track.speak(at, speech),
        6 => track.hush(at),
        _ => track.gesture(at, [Gesture::Nod, Gesture::Shake][pick % 2]),
    }
}

#[test]
fn events_leave_the_past_alone_and_never_pop() {
    let (mut random, speech) = (fastrand::Rng::with_seed(1), babble(1, 6));
    let (mut track, mut now) = (new_track(1), 0.);
    for _ in 0..1500 {
        now += random.f64();
        let before = track.clone();
        do_something(&mut track, now, random.u64(..), &speech);
        let past = now - random.f64();
        assert!(distance(&track.pose(past), &before.pose(past)) < 1e-6);
        for time in [now, now + random.f64()] {
            let jump = distance(&track.pose(time - 0.0005), &track.pose(time + 0.0005));
            assert!(jump < 0.09, "{jump} in a millisecond at {time}");
        }
    }
}

#[test]
fn forgetting_changes_no_later_pose_and_bounds_memory() {
    let (mut random, speech) = (fastrand::Rng::with_seed(2), babble(2, 4));
    let (mut whole, mut forgetful, mut now) = (new_track(2), new_track(2), 0.);
    for _ in 0..600 {
        now += random.f64();
        let choice = random.u64(..);
        do_something(&mut whole, now, choice, &speech);
        do_something(&mut forgetful, now, choice, &speech);
        forgetful.forget_before(now);
        let later = now + random.f64();
        assert_eq!(forgetful.pose(later), whole.pose(later));
    }
    assert!(format!("{forgetful:?}").len() * 20 < format!("{whole:?}").len());
}

#[test]
fn some_frame_shows_even_the_briefest_closure() {
    let mut random = fastrand::Rng::with_seed(3);
    for contact in [Viseme::Pp, Viseme::Ff] {
        let sounds = [
            (Viseme::Aa, 0., 0.3),
            (contact, 0.3, 0.32),
            (Viseme::Oh, 0.32, 0.6),
        ];
        let visemes = sounds.map(|(viseme, start, end)| TimedViseme::new(viseme, start, end));
        let mut track = new_track(3);
        track.speak(
            0.,
            &Speech::new("", Audio::new([0.1; 4800], 8000), visemes.into()),
        );
        for _ in 0..50 {
            assert!(
                frames(&track, random.f64() / 25., 1)
                    .any(|pose| pose.visemes[contact as usize] > 0.99)
            );
        }
    }
}

#[test]
fn lips_round_before_a_rounded_vowel() {
    let sounds = [
        (Viseme::Ih, 0., 0.2),
        (Viseme::Kk, 0.2, 0.3),
        (Viseme::Ou, 0.3, 0.5),
    ];
    let visemes = sounds.map(|(viseme, start, end)| TimedViseme::new(viseme, start, end));
    let mut track = new_track(4);
    track.speak(
        0.,
        &Speech::new("", Audio::new([0.1; 4000], 8000), visemes.into()),
    );
    let during_k = track.pose(0.25).visemes;
    assert!(during_k[Viseme::Ou as usize] > 0.25, "{during_k:?}");
    assert!(during_k[Viseme::Ou as usize] > 2. * during_k[Viseme::Ih as usize]);
}

#[test]
fn hush_stops_the_lips() {
    let mut track = new_track(5);
    track.speak(0., &babble(5, 20));
    track.speak(3., &babble(6, 20));
    track.hush(1.);
    assert!(frames(&track, 0., 1).any(|pose| pose.visemes[Viseme::Aa as usize] > 0.5));
    assert!(frames(&track, 1.15, 6).all(|pose| pose.visemes == [0.; 15]));
}

#[test]
fn silence_without_timings_leaves_the_mouth_shut() {
    let mut track = new_track(6);
    track.speak(
        0.,
        &Speech::new("", Audio::new([0.; 8000], 8000), Vec::new()),
    );
    assert!(frames(&track, 0., 1).all(|pose| pose.visemes == [0.; 15]));
    track.speak(2., &without_timings(&babble(6, 5)));
    assert!(frames(&track, 2., 2).any(|pose| pose.visemes.iter().sum::<f32>() > 0.8));
}

#[test]
fn sound_alone_closes_the_lips_on_most_of_p_b_and_m_and_opens_them_on_vowels() {
    let mut track = new_track(12);
    track.speak(0., &without_timings(&SPOKEN));
    let closed = |viseme| {
        let sounds = SPOKEN.visemes.iter().filter(|sound| sound.viseme == viseme);
        let middles = sounds.map(|sound| f64::from(sound.start + sound.end) / 2.);
        let closures: Vec<f32> = middles
            .map(|time| track.pose(time).visemes[Viseme::Pp as usize])
            .collect();
        closures.iter().sum::<f32>() / closures.len() as f32
    };
    let [consonants, vowels] = [Viseme::Pp, Viseme::Aa].map(closed);
    assert!(
        consonants > 0.5 && vowels < 0.25,
        "{consonants} and {vowels}"
    );
}

#[test]
fn nonsense_gives_finite_poses() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let mut wild = || {
            if random.bool() {
                f32::from_bits(random.u32(..))
            } else {
                random.f32()
            }
        };
        let traits = BigFive {
            openness: wild(),
            extraversion: wild(),
            neuroticism: wild(),
            ..BigFive::default()
        };
        let samples: Vec<f32> = (0..900).map(|_| wild()).collect();
        let visemes = Viseme::ALL.map(|viseme| TimedViseme::new(viseme, wild(), wild()));
        let times = [wild(), wild(), wild(), wild()].map(f64::from);
        let audio = Audio::new(samples, [0, 99, 100, 8000, u32::MAX][random.usize(..5)]);
        let speech = Speech::new("", audio, visemes[..15 * random.usize(..2)].to_vec());
        let mut track = PoseTrack::new(random.u64(..), traits);
        for time in times {
            do_something(&mut track, time, random.u64(..), &speech);
        }
        for time in times {
            let pose = track.pose(time + 0.1);
            assert!(numbers(&pose).iter().all(|x| x.abs() <= 1.001), "{pose:?}");
            assert!(pose.arkit().iter().all(|x| (0.0..=1.).contains(x)));
        }
    }
}

#[test]
fn the_anxious_blink_more_and_nobody_blinks_on_a_loop() {
    let gaps = |neuroticism| {
        let track = PoseTrack::new(
            8,
            BigFive {
                neuroticism,
                ..BigFive::default()
            },
        );
        let shut: Vec<bool> = frames(&track, 0., 300)
            .map(|pose| pose.blink > 0.9)
            .collect();
        let starts: Vec<usize> = (1..shut.len())
            .filter(|&i| shut[i] && !shut[i - 1])
            .collect();
        starts
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .collect::<Vec<_>>()
    };
    let (calm, mut anxious) = (gaps(0.), gaps(1.));
    assert!(calm.len() >= 50 && anxious.len() > calm.len() * 3 / 2 && anxious.len() < 150);
    anxious.sort_unstable();
    anxious.dedup();
    assert!(anxious.len() > 40);
}

#[test]
fn a_thinker_looks_away_and_a_listener_does_not() {
    let averted = |activity| {
        let mut track = new_track(9);
        track.act(-2., activity);
        frames(&track, 0., 100)
            .filter(|pose| (pose.gaze[0] + pose.head[0]).abs() > 0.1)
            .count()
    };
    assert!(averted(Activity::Thinking) > 2200);
    assert!(averted(Activity::Listening) < 400);
}

#[test]
fn extraverts_move_more() {
    let motion = |extraversion| {
        let track = PoseTrack::new(
            10,
            BigFive {
                extraversion,
                ..BigFive::default()
            },
        );
        frames(&track, 0., 100)
            .map(|pose| pose.head[2].abs())
            .sum::<f32>()
    };
    assert!(motion(0.9) > 1.5 * motion(0.1));
}

#[test]
fn a_nod_dips_and_a_shake_turns() {
    for (gesture, axis) in [(Gesture::Shake, 0), (Gesture::Nod, 1)] {
        let (plain, mut track) = (new_track(11), new_track(11));
        track.gesture(1., gesture);
        let most = |axis: usize| {
            let pairs = frames(&track, 1., 2).zip(frames(&plain, 1., 2));
            pairs
                .map(|(a, b)| (a.head[axis] - b.head[axis]).abs())
                .fold(0., f32::max)
        };
        assert!(most(axis) > 0.08 && most(1 - axis) == 0.);
        assert_eq!(track.pose(2.2), plain.pose(2.2));
    }
}
