use resonant_face::{Activity, FrameSource, Pose, PoseTrack};
use resonant_mind::{BigFive, Emotion, EmotionWeights, Frame, Speech, Viseme};

use crate::{
    common::*,
    speech::{SPOKEN, babble, without_timings},
};

#[test]
fn visemes_and_emotions_all_differ() {
    let mouth = RIG.mouth_position();
    let visemes = (0..15).map(|viseme| {
        let mut pose = Pose::default();
        pose.visemes[viseme] = 1.;
        pose
    });
    let emotions = Emotion::ALL[..7]
        .iter()
        .map(|&emotion| Pose::feeling(emotion.into()));
    let frames: Vec<Frame> = visemes
        .chain(emotions)
        .map(|pose| draw(&*RIG, &pose))
        .collect();
    for (i, a) in frames.iter().enumerate() {
        for (j, b) in frames[..i].iter().enumerate() {
            let difference = difference(a, b, mouth, [36, 20]);
            assert!(difference > 4., "{i} and {j} differ by {difference}");
        }
    }
}

#[test]
fn lips_close_on_p_whatever_the_feeling() {
    for emotion in Emotion::ALL {
        let mut pose = Pose::feeling(emotion.into());
        pose.visemes[Viseme::Pp as usize] = 1.;
        let points = points(&draw(&*RIG, &pose));
        assert!(points[14][1] - points[13][1] < 3., "{emotion}");
    }
}

#[test]
fn a_blink_covers_the_pupils_with_skin() {
    let open = draw(&*RIG, &Pose::default());
    let mut pose = Pose::default();
    pose.blink = 1.;
    let (shut, points) = (draw(&*RIG, &pose), points(&open));
    for [top, bottom] in [[159, 145], [386, 374]] {
        let [x, y] = [0, 1].map(|axis| 0.6 * points[top][axis] + 0.4 * points[bottom][axis]);
        let red = |frame| {
            (-4..4)
                .map(|dx| u32::from(pixel(frame, x + dx as f32, y)[0]))
                .sum::<u32>()
                / 8
        };
        assert!(red(&shut) > red(&open) + 50);
    }
}

#[test]
fn any_pose_draws_the_same_twice_and_leaves_the_background_alone() {
    let mut random = fastrand::Rng::with_seed(1);
    let rest = draw(&*RIG, &Pose::default());
    let mut reused = Frame::default();
    for round in 0..60 {
        let mut number = || match round % 2 {
            0 => random.f32() * 2. - 1.,
            _ => f32::from_bits(random.u32(..)),
        };
        let mut pose = Pose::feeling(EmotionWeights::new([(); 8].map(|()| number())));
        pose.visemes = pose.visemes.map(|_| number());
        (pose.head, pose.gaze) = (pose.head.map(|_| number()), pose.gaze.map(|_| number()));
        [
            pose.blink,
            pose.brows,
            pose.breath,
            pose.loudness,
            pose.speaking,
        ] = [(); 5].map(|()| number());
        RIG.draw(0., &pose, &mut reused);
        assert!(reused == draw(&*RIG, &pose));
        for side in [36., 476.] {
            assert_eq!(difference(&reused, &rest, [side, 256.], [4, 256]), 0.);
        }
    }
}

#[test]
fn drawing_allocates_nothing_and_a_rig_is_small() {
    let mut track = PoseTrack::new(1, BigFive::default());
    track.feel(0., Emotion::Happiness.into());
    track.speak(0., &babble(1, 12));
    let mut frame = draw(&*RIG, &Pose::default());
    let allocations = allocation_counter::measure(|| {
        for time in (0..125).map(|index| f64::from(index) / 25.) {
            RIG.draw(time, &track.pose(time), &mut frame);
        }
    });
    assert_eq!(allocations.count_total, 0);
    assert!(RIG.bytes() < 20_000_000);
}

#[test]
fn the_mouth_opens_with_the_sound_also_after_five_minutes() {
    // In real speech loudness and opening agree only loosely: "m" is loud and "h" is open.
    let babble = babble(2, 14);
    for (speech, timed, agreement) in [
        (&babble, true, 0.7),
        (&*SPOKEN, true, 0.35),
        (&*SPOKEN, false, 0.35),
    ] {
        let mut track = PoseTrack::new(2, BigFive::default());
        track.act(0., Activity::Speaking);
        let mut at = 0.;
        let given = if timed {
            speech.clone()
        } else {
            without_timings(speech)
        };
        let mut lags = Vec::new();
        while lags.len() < 2 {
            track.speak(at, &given);
            if at == 0. || at > 300. {
                lags.push(lag(&track, at, speech));
            }
            track.forget_before(at);
            at += f64::from(speech.audio.seconds());
        }
        for (milliseconds, correlation) in lags {
            #[expect(clippy::print_stdout, reason = "the manual quotes these")]
            {
                println!(
                    "{:?}, timed {timed}: {milliseconds} ms, r = {correlation:.2}",
                    speech.audio
                );
            }

            assert!(
                milliseconds.abs() <= 40 && correlation > agreement,
                "{timed}: {milliseconds} ms, r = {correlation}"
            );
        }
    }
}

/// How late the darkness between the lips is against the sound's level, and how well they agree.
fn lag(track: &PoseTrack, at: f64, speech: &Speech) -> (i32, f32) {
    let [x, y] = RIG.mouth_position();
    let times = || (0..(speech.audio.seconds() * 25.) as u32).map(|index| f64::from(index) / 25.);
    let openings: Vec<f32> = times()
        .map(|time| {
            let frame = draw(&*RIG, &track.pose(at + time));
            let area =
                (-12..36).flat_map(|dy| (-16..16).map(move |dx| [x + dx as f32, y + dy as f32]));
            area.filter(|&[x, y]| pixel(&frame, x, y)[1] < 60).count() as f32
        })
        .collect();
    let level = |time: f64| {
        let first = ((time - 0.012) * f64::from(speech.audio.sample_rate())) as usize;
        let window = speech.audio.samples().iter().skip(first).take(384);
        window.map(|sample| sample * sample).sum::<f32>().sqrt()
    };
    let agreement = |lag: i32| {
        let levels: Vec<f32> = times()
            .map(|time| level(time - f64::from(lag) / 1000.))
            .collect();
        (lag, correlation(&openings, &levels))
    };
    (-150..=150)
        .step_by(5)
        .map(agreement)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .unwrap()
}

fn correlation(a: &[f32], b: &[f32]) -> f32 {
    let covariance = |a: &[f32], b: &[f32]| {
        let [mean_a, mean_b] =
            [a, b].map(|values| values.iter().sum::<f32>() / values.len() as f32);
        a.iter()
            .zip(b)
            .map(|(a, b)| (a - mean_a) * (b - mean_b))
            .sum::<f32>()
    };
    covariance(a, b) / (covariance(a, a) * covariance(b, b)).sqrt()
}
