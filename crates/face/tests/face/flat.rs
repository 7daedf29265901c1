use std::fs;

use resonant_face::{
    Animated, Corrections, FacePoint, Pose, STOCK_PORTRAITS, Style, decode_picture,
};
use resonant_mind::{Emotion, Frame, Viseme};

use crate::common::{FACES, LANDMARKER, animate, difference, draw, pixel, small, stock};

fn picture(name: &str) -> Frame {
    decode_picture(&fs::read(format!("{FACES}/{name}.png")).unwrap()).unwrap()
}

/// Two dots and a dash on a disc, with nothing around it.
fn doodle() -> Frame {
    let colour = |i: u32| {
        let (x, y) = ((i % 256) as f32 - 128., (i / 256) as f32 - 128.);
        match () {
            _ if (x.abs() - 32.).hypot(y + 16.) < 10. || x.abs() < 20. && (y - 36.).abs() < 2. => {
                [30, 20, 60, 255]
            }
            _ if x.hypot(y) < 100. => [240, 190, 150, 255],
            _ => [0; 4],
        }
    };
    Frame::from_rgba(256, 256, (0..256 * 256).flat_map(colour).collect()).unwrap()
}

#[test]
fn a_cartoon_is_found_unaided_and_blinks_and_speaks_in_its_own_colours() {
    let face = Animated::rig(&doodle(), &small(), || Ok(&*LANDMARKER)).unwrap();
    assert_eq!(face.style, Some(Style::Flat));
    let mut pose = Pose::default();
    assert!(difference(&draw(&*face.source, &pose), &doodle(), [128.; 2], [120; 2]) < 0.1);

    (pose.blink, pose.visemes[Viseme::Aa as usize]) = (1., 1.);
    let frame = draw(&*face.source, &pose);
    assert_eq!(pixel(&frame, 96., 106.), [240, 190, 150, 255], "the lid");
    assert!(
        (110..122).any(|y| pixel(&frame, 96., y as f32)[1] < 80),
        "its line"
    );
    assert!(pixel(&frame, 128., 168.)[1] < 130, "the open mouth");
    assert_eq!(pixel(&frame, 5., 5.)[3], 0);
}

#[test]
fn each_emotion_looks_unlike_the_others() {
    let face = animate(format!("{FACES}/ilse.png")).unwrap();
    assert_eq!(face.style, Some(Style::Flat));
    let frames = Emotion::ALL.map(|it| draw(&*face.source, &Pose::feeling(it.into())));
    for (index, frame) in frames.iter().enumerate() {
        assert!(
            frames[..index]
                .iter()
                .all(|it| difference(it, frame, [128.; 2], [50; 2]) > 0.5)
        );
    }
}

#[test]
fn photographs_are_still_warped() {
    for id in STOCK_PORTRAITS {
        let face = Animated::rig(&stock(id), &small().with_resolution(64), || {
            Ok(&*LANDMARKER)
        });
        assert_eq!(face.unwrap().style, Some(Style::Photo), "{id}");
    }
}

#[test]
fn a_creature_moves_with_its_speech_and_keeps_its_alpha() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(format!("{FACES}/wolf.png"), folder.path().join("wolf.png")).unwrap();
    let face = animate(folder.path().join("wolf.png")).unwrap();
    assert_eq!((face.style, face.fault), (Some(Style::Still), None));
    let mut pose = Pose::default();
    let rest = draw(&*face.source, &pose);
    pose.visemes[Viseme::Aa as usize] = 1.;
    let speaking = draw(&*face.source, &pose);
    assert!(rest != speaking && pixel(&speaking, 2., 2.)[3] == 0);
}

#[test]
fn any_points_give_a_face_or_an_error() {
    use FacePoint::*;
    let (mut random, mut rigged) = (fastrand::Rng::with_seed(5), 0);
    let pictures = [
        picture("fenn"),
        picture("wolf"),
        Frame::from_rgba(512, 512, vec![0; 1 << 20]).unwrap(),
    ];
    for round in 0..36 {
        let mut said = Corrections::default();
        said.style = Some(Style::Flat);
        let places = [
            (LeftEyeOuter, 190., 230.),
            (RightEyeOuter, 320., 230.),
            (MouthLeft, 230., 310.),
            (MouthRight, 280., 310.),
        ];
        let more = [LeftEyeTop, RightEyeInner, LeftEyeBottom].map(|it| (it, 256., 256.));
        for (point, x, y) in places.into_iter().chain(more.into_iter().take(round % 4)) {
            said = said.with(
                point,
                [x, y].map(|it| it + (random.f32() - 0.5) * 8. * round as f32),
            );
        }
        let settings = small().with_resolution(64).with_corrections(said);
        if let Ok(face) = Animated::rig(&pictures[round % 3], &settings, || Ok(&*LANDMARKER)) {
            let mut pose = Pose::feeling(Emotion::ALL[round % 8].into());
            (pose.blink, pose.visemes[round % 15]) = (random.f32(), 1.);
            assert_eq!(draw(&*face.source, &pose).width(), 64);
            rigged += 1;
        }
    }
    assert!(rigged >= 12);
}
