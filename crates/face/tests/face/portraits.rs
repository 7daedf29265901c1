use std::{fs, io::Cursor};

use image::{ExtendedColorType, ImageEncoder, ImageFormat, RgbaImage, codecs::png::PngEncoder};
use resonant_face::{
    Corrections, FacePoint, Landmarker, MAX_PICTURE_SIDE, Pose, Rig, RigSettings, STOCK_PORTRAITS,
    StillPicture, decode_picture, stock_portrait,
};
use resonant_mind::{Emotion, Error, ErrorKind, Frame, Viseme};
use resonant_store::Store;

use crate::common::*;

fn edited(change: impl Fn(usize, [u8; 4]) -> [u8; 4]) -> Frame {
    let pixels = PORTRAIT.pixels().as_chunks().0.iter().enumerate();
    Frame::from_rgba(512, 512, pixels.flat_map(|(i, &p)| change(i, p)).collect()).unwrap()
}

fn corrected(picture: &Frame, corrections: &Corrections) -> Result<Rig, Error> {
    let settings = RigSettings::default().with_corrections(corrections.clone());
    Rig::with_settings(&LANDMARKER, picture, &settings)
}

fn refusal(picture: &Frame, corrections: &Corrections) -> String {
    let error = corrected(picture, corrections).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadPortrait);
    error.to_string()
}

/// The gap between the lips that the landmarker sees, in eye spans.
fn lip_gap(frame: &Frame) -> f32 {
    let points = points(frame);
    let between =
        |a: usize, b: usize| (points[a][0] - points[b][0]).hypot(points[a][1] - points[b][1]);
    between(13, 14) / between(33, 263)
}

fn saying(viseme: Viseme) -> Pose {
    let mut pose = Pose::default();
    pose.visemes[viseme as usize] = 1.;
    pose
}

#[test]
fn every_stock_portrait_opens_and_shuts_its_mouth() {
    for id in STOCK_PORTRAITS {
        let rig = Rig::with_settings(&LANDMARKER, &stock(id), &small()).unwrap();
        let [open, shut] = [Viseme::Aa, Viseme::Pp].map(|viseme| draw(&rig, &saying(viseme)));
        // Beards hide an open mouth from the landmarker, so the cavity is looked for directly.
        let [x, y] = rig.mouth_position();
        let [cavity, lip] =
            [&open, &draw(&rig, &Pose::default())].map(|frame| pixel(frame, x, y + 4.)[0]);
        assert!(cavity < lip / 2, "{id}: {cavity} against {lip}");
        assert!(lip_gap(&shut) < 0.03, "{id}");
    }
}

#[test]
fn landmarks_follow_a_face_that_is_moved_shrunk_and_tilted() {
    let upright = points(&PORTRAIT);
    for (size, middle, scale, degrees) in [
        ([1500, 500], [1250., 260.], 0.6, 0_f32),
        ([400, 900], [200., 250.], 0.8, 30.),
        ([512, 512], [256., 256.], 1., -90.),
        ([300, 340], [150., 190.], 1.2, -10.),
    ] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let source = |x: f32, y: f32| {
            let [x, y] = [(x - middle[0]) / scale, (y - middle[1]) / scale];
            [256. + cos * x + sin * y, 256. - sin * x + cos * y]
        };
        let picture = remap(&PORTRAIT, size, source);
        let found = points(&picture);
        for i in [33, 263, 1, 61, 291] {
            let [x, y] = source(found[i][0], found[i][1]);
            let error = (x - upright[i][0]).hypot(y - upright[i][1]);
            assert!(error < 6., "point {i} is {error} off in {size:?}");
        }
        let rig = Rig::with_settings(&LANDMARKER, &picture, &small()).unwrap();
        assert!(lip_gap(&draw(&rig, &saying(Viseme::Aa))) > 0.09, "{size:?}");
    }
}

#[test]
fn the_largest_face_is_taken() {
    let pair = remap(&PORTRAIT, [900, 512], |x, y| {
        if x < 388. {
            [x * 1.4, y * 1.4]
        } else {
            [x - 388., y]
        }
    });
    assert!(points(&pair)[1][0] > 500.);
}

#[test]
fn a_grey_portrait_gets_a_grey_mouth() {
    let rig = Rig::with_settings(
        &LANDMARKER,
        &edited(|_, [_, g, _, a]| [g, g, g, a]),
        &small(),
    )
    .unwrap();
    for pose in [saying(Viseme::Th), Pose::feeling(Emotion::Happiness.into())] {
        let frame = draw(&rig, &pose);
        assert!(
            frame
                .pixels()
                .chunks(4)
                .all(|p| p[0].abs_diff(p[1]).max(p[1].abs_diff(p[2])) <= 2)
        );
    }
}

#[test]
fn alpha_is_kept() {
    let cut_out = edited(|i, p| {
        if (i % 512).abs_diff(256) > 125 {
            [0; 4]
        } else {
            p
        }
    });
    let rig = Rig::with_settings(&LANDMARKER, &cut_out, &small()).unwrap();
    let frame = draw(&rig, &saying(Viseme::Aa));
    let [x, y] = rig.mouth_position();
    assert_eq!(
        [pixel(&frame, 2., 128.)[3], pixel(&frame, x, y + 4.)[3]],
        [0, 255]
    );
}

#[test]
fn glasses_keep_their_shape() {
    let [x, y, _] = points(&PORTRAIT)[168];
    let on_frame = |i: usize| {
        let [dx, dy] = [((i % 512) as f32 - x).abs(), (i / 512) as f32 - y];
        let rim = ((dx - 38.) / 30.).hypot((dy - 8.) / 21.);
        (rim - 1.).abs() < 0.08 || (dx < 9. && dy.abs() < 2.)
    };
    let rig = Rig::new(
        &LANDMARKER,
        &edited(|i, p| if on_frame(i) { [0, 0, 120, 255] } else { p }),
    )
    .unwrap();
    let frame_pixels = |emotion: Emotion| -> Vec<bool> {
        let frame = draw(&rig, &Pose::feeling(emotion.into()));
        frame
            .pixels()
            .chunks(4)
            .map(|p| p[2] / 2 > p[0].max(20))
            .collect()
    };
    let rest = frame_pixels(Emotion::Neutral);
    for emotion in [Emotion::Happiness, Emotion::Anger, Emotion::Surprise] {
        let stayed = frame_pixels(emotion)
            .iter()
            .zip(&rest)
            .filter(|(a, b)| **a && **b)
            .count();
        let all = rest.iter().filter(|&&on| on).count();
        assert!(
            all > 500 && stayed * 4 > all * 3,
            "{emotion}: {stayed} of {all}"
        );
    }
}

#[test]
fn a_toothy_smile_can_shut_its_mouth() {
    let smiling = draw(&*RIG, &Pose::feeling(Emotion::Happiness.into()));
    let rig = Rig::new(&LANDMARKER, &smiling).unwrap();
    assert!(lip_gap(&smiling) > 0.06);
    for pose in [
        Pose::default(),
        saying(Viseme::Pp),
        Pose::feeling(Emotion::Anger.into()),
    ] {
        assert!(lip_gap(&draw(&rig, &pose)) < 0.03, "{pose:?}");
    }
}

#[test]
fn pictures_with_no_face_are_refused_and_shown_still() {
    let mut random = fastrand::Rng::with_seed(1);
    for [width, height] in [[0, 0], [0, 9], [1, 1], [3000, 2], [300, 300]] {
        let noise = (0..width * height * 4).map(|_| random.u8(..)).collect();
        let picture = Frame::from_rgba(width, height, noise).unwrap();
        assert!(LANDMARKER.find(&picture).unwrap().is_none());
        refusal(&picture, &Corrections::default());
        assert_eq!(
            draw(&StillPicture::new(&picture), &Pose::default())
                .pixels()
                .len(),
            512 * 512 * 4
        );
    }
}

#[test]
fn a_fit_whose_mouth_lands_on_plain_skin_is_refused() {
    let found = points(&PORTRAIT);
    let ([x, y, _], skin) = (found[13], pixel(&PORTRAIT, found[205][0], found[205][1]));
    let on_mouth =
        |i: usize| (((i % 512) as f32 - x) / 42.).hypot(((i / 512) as f32 - y) / 18.) < 1.;
    let mouthless = edited(|i, p| if on_mouth(i) { skin } else { p });
    assert!(refusal(&mouthless, &Corrections::default()).contains("fits this picture poorly"));
}

#[test]
fn corrections_rig_a_face_that_the_model_cannot_see() {
    let blank = edited(|_, _| [220, 170, 140, 255]);
    assert!(refusal(&blank, &Corrections::default()).contains("no face"));
    let file = r#"{ "version": "1", "style": "Photo",
                    "points": { "left_eye_outer": [180, 200], "right_eye_outer": [330.0, 200],
                                "mouth_left": ["220", "300"], "mouth_right": [290, 300] } }"#;
    let corrections: Corrections = serde_json::from_str(file).unwrap();
    let rig = corrected(&blank, &corrections).unwrap();
    let [x, y] = rig.mouth_position();
    assert!(pixel(&draw(&rig, &saying(Viseme::Aa)), x, y + 11.)[1] < 110);

    let outside = corrections.clone().with(FacePoint::Chin, [9e9, 0.]);
    assert!(refusal(&blank, &outside).contains("outside the picture"));
    let mirrored = corrections.clone().with(FacePoint::MouthLeft, [340., 300.]);
    assert!(refusal(&blank, &mirrored).contains("do not make a face"));
    let mut future = corrections;
    future.version = 2;
    assert!(refusal(&blank, &future).contains("version 2"));
}

#[test]
fn a_correction_moves_the_mouth() {
    let [x, y, _] = points(&PORTRAIT)[13];
    let lowered = Corrections::default().with(FacePoint::MouthMiddle, [x, y + 10.]);
    let rig = corrected(&PORTRAIT, &lowered).unwrap();
    assert!(rig.mouth_position()[1] > RIG.mouth_position()[1] + 6.);
}

#[test]
fn any_corrections_give_a_rig_or_an_error() {
    use FacePoint::*;
    let (mut random, found) = (fastrand::Rng::with_seed(2), points(&PORTRAIT));
    let mut rigged = 0;
    for round in 0..8 {
        let mut corrections = Corrections::default();
        for point in [
            LeftEyeOuter,
            LeftEyeTop,
            LeftEyeInner,
            RightEyeBottom,
            MouthLeft,
            MouthMiddle,
            Chin,
        ] {
            let place = [0, 1].map(|axis| {
                found[point as usize][axis] + (random.f32() - 0.5) * 15. * round as f32
            });
            corrections = corrections.with(point, place);
        }
        let settings = small().with_resolution(64).with_corrections(corrections);
        if let Ok(rig) = Rig::with_settings(&LANDMARKER, &PORTRAIT, &settings) {
            let mut pose = saying(Viseme::Aa);
            pose.blink = 0.5;
            assert_eq!(draw(&rig, &pose).width(), 64);
            rigged += 1;
        }
    }
    assert!(rigged >= 3);
}

#[test]
fn three_formats_decode_and_damaged_files_do_not_panic() {
    let picture = image::RgbImage::from_pixel(24, 16, image::Rgb([200, 100, 50]));
    let mut random = fastrand::Rng::with_seed(3);
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let mut file = Cursor::new(Vec::new());
        picture.write_to(&mut file, format).unwrap();
        let file = file.into_inner();
        assert!(pixel(&decode_picture(&file).unwrap(), 23., 15.)[0].abs_diff(200) < 4);
        for _ in 0..40 {
            let mut damaged = file[..random.usize(1..=file.len())].to_vec();
            *random.choice(&mut damaged).unwrap() = random.u8(..);
            if let Err(error) = decode_picture(&damaged) {
                assert_eq!(error.kind(), ErrorKind::BadPortrait);
            }
        }
    }
}

#[test]
fn exif_turns_a_picture_upright() {
    const QUARTER_TURN: &[u8] = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let mut file = Vec::new();
    let mut encoder = PngEncoder::new(&mut file);
    encoder.set_exif_metadata(QUARTER_TURN.into()).unwrap();
    encoder
        .write_image(&[10, 200], 2, 1, ExtendedColorType::L8)
        .unwrap();
    let frame = decode_picture(&file).unwrap();
    assert_eq!(
        (frame.width(), pixel(&frame, 0., 1.)),
        (1, [200, 200, 200, 255])
    );
}

#[test]
fn limits_and_unknown_ids_are_named() {
    let mut file = Cursor::new(Vec::new());
    RgbaImage::new(MAX_PICTURE_SIDE + 1, 1)
        .write_to(&mut file, ImageFormat::Png)
        .unwrap();
    assert!(
        decode_picture(file.get_ref())
            .unwrap_err()
            .to_string()
            .contains("8192")
    );
    assert!(
        stock_portrait(&Store::default(), "P011")
            .unwrap_err()
            .to_string()
            .contains("P001, P002")
    );
    let error =
        Rig::with_settings(&LANDMARKER, &PORTRAIT, &small().with_resolution(0)).unwrap_err();
    assert!(error.to_string().contains("64 to 2048"));
}

#[test]
fn a_bundle_keeps_a_fit_and_a_damaged_one_is_found_again() {
    let folder = tempfile::tempdir().unwrap();
    let keep = |bundle: &Store| Landmarker::load(bundle)?.keep(&PORTRAIT);
    // ONNX Runtime starts from the usual folder.
    let usual = RIG.mouth_position();
    Store::default().bundle(folder.path(), keep).unwrap();
    let shipped = Landmarker::load(&Store::new(folder.path())).unwrap();
    let mouth = || Rig::new(&shipped, &PORTRAIT).unwrap().mouth_position();
    assert_eq!(mouth(), usual);

    let mut files = fs::read_dir(folder.path().join("rigs")).unwrap();
    let path = files.next().unwrap().unwrap().path();
    let mut kept: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    for point in kept["points"].as_array_mut().unwrap() {
        point[1] = (point[1].as_f64().unwrap() + 5.).into();
    }
    fs::write(&path, kept.to_string()).unwrap();
    assert_ne!(mouth(), usual);
    fs::write(&path, "{").unwrap();
    assert_eq!(mouth(), usual);
}
