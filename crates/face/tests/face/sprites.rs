use std::fs;

use image::{Rgba, RgbaImage};
use resonant_face::{Pose, PoseTrack, decode_picture};
use resonant_mind::{Audio, BigFive, Emotion, EmotionWeights, Speech, TimedViseme, Viseme};
use tempfile::TempDir;

use crate::common::{FACES, animate, draw, pixel};

const MOUTH: (u32, u32) = (2, 3);
const EYES: (u32, u32) = (2, 1);

/// A still of 5x6 pixels, as red as `shade`, with a half-clear left edge.
fn still(shade: u8) -> RgbaImage {
    RgbaImage::from_fn(5, 6, |x, _| {
        Rgba([shade, 7, 9, if x == 0 { 100 } else { 255 }])
    })
}

fn dot(on: &RgbaImage, (x, y): (u32, u32), green: u8) -> RgbaImage {
    let mut picture = on.clone();
    picture.put_pixel(x, y, Rgba([0, green, 0, 255]));
    picture
}

fn layer(at: (u32, u32), green: u8) -> RgbaImage {
    dot(&RgbaImage::new(5, 6), at, green)
}

fn folder(files: &[(&str, RgbaImage)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, picture) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        picture.save(path).unwrap();
    }
    folder
}

fn posed(emotion: Emotion, viseme: Viseme, blink: f32) -> Pose {
    let mut pose = Pose::feeling(emotion.into());
    (pose.visemes[viseme as usize], pose.blink) = (1., blink);
    pose
}

#[test]
fn stills_keep_their_pixels_and_the_nearest_stands_in() {
    let files = folder(&[
        ("Wolf_Neutral.PNG", still(1)),
        ("wolf angry.png", still(2)),
        ("wolf-cape.png", still(3)),
    ]);
    fs::write(files.path().join("._wolf_happy.png"), "").unwrap();
    let face = animate(files.path()).unwrap();
    for (emotion, shade) in [
        (Emotion::Anger, 2),
        (Emotion::Disgust, 2),
        (Emotion::Happiness, 1),
    ] {
        let frame = draw(&*face.source, &posed(emotion, Viseme::Aa, 1.));
        assert_eq!(
            (frame.width(), frame.pixels()),
            (5, &still(shade).into_raw()[..])
        );
    }
    assert_eq!(
        face.source.shows(Emotion::Happiness.into()),
        Some(EmotionWeights::NEUTRAL)
    );
    assert!(
        face.source.is_pixel_art() && face.notes.len() == 1 && face.notes[0].contains("wolf-cape")
    );
}

#[test]
fn layers_and_whole_variants_combine_and_a_smile_is_kept_at_rest() {
    let happy = dot(&still(1), MOUTH, 50);
    let files = folder(&[
        ("neutral.png", still(1)),
        ("happy.png", happy.clone()),
        ("happy_blink.png", dot(&happy, EYES, 60)),
        ("mouth/closed.png", layer(MOUTH, 70)),
        ("mouth/open.png", layer(MOUTH, 80)),
    ]);
    let face = animate(files.path()).unwrap().source;
    let seen = |emotion, viseme, blink| {
        let frame = draw(&*face, &posed(emotion, viseme, blink));
        [MOUTH, EYES].map(|(x, y)| pixel(&frame, x as f32, y as f32)[1])
    };
    assert_eq!(seen(Emotion::Neutral, Viseme::Sil, 1.), [70, 7]);
    assert_eq!(seen(Emotion::Happiness, Viseme::Sil, 0.), [50, 7]);
    assert_eq!(seen(Emotion::Happiness, Viseme::Pp, 0.), [70, 7]);
    assert_eq!(seen(Emotion::Happiness, Viseme::Ou, 1.), [80, 60]);
}

#[test]
fn what_cannot_be_put_together_is_named() {
    let cause = |files: &[_]| animate(folder(files).path()).unwrap_err().to_string();
    assert!(cause(&[]).contains("no PNG"));
    assert!(cause(&[("hat.png", still(1)), ("cape.png", still(1))]).contains("`neutral`"));
    assert!(
        cause(&[("sad.png", still(1)), ("blink.png", RgbaImage::new(2, 2))])
            .contains("`blink` is 2x2")
    );

    let files = folder(&[("sheet.png", still(1))]);
    for cell in ["[0, 0]", "[5, 6]", "[4294967295, 1]"] {
        let manifest = format!(r#"{{ "sheet": {{ "cell": {cell}, "names": ["sad", "happy"] }} }}"#);
        fs::write(files.path().join("sheet.png.face.json"), manifest).unwrap();
        let cause = animate(files.path().join("sheet.png"))
            .unwrap_err()
            .to_string();
        assert!(
            cause.contains("sheet.png.face.json") && cause.contains("2 names"),
            "{cause}"
        );
    }
}

#[test]
fn a_sheet_is_cut_in_reading_order() {
    let sheet = decode_picture(&fs::read(format!("{FACES}/mara.png")).unwrap()).unwrap();
    let face = animate(format!("{FACES}/mara.png")).unwrap();
    let sad = draw(&*face.source, &Pose::feeling(Emotion::Sadness.into()));
    let is_cell = |i: u16| {
        let (x, y) = (f32::from(i % 64), f32::from(i / 64));
        pixel(&sad, x, y) == pixel(&sheet, 128. + x, y)
    };
    assert!(face.notes.is_empty() && (0..64 * 64).all(is_cell));
}

#[test]
fn the_mouth_is_within_a_frame_of_its_sound_and_shut_in_silence() {
    const FRAME: f32 = 0.04;
    let mouths = ["A", "B", "C", "D", "E", "F", "G", "H", "X"].map(|it| format!("mouth_{it}.png"));
    let mut files = Vec::from_iter(
        (10..)
            .zip(&mouths)
            .map(|(green, it)| (it.as_str(), layer(MOUTH, green))),
    );
    files.push(("neutral.png", still(1)));
    let face = animate(folder(&files).path()).unwrap().source;
    let mouth = |pose: &Pose| pixel(&draw(&*face, pose), 2., 3.)[1];

    let mut random = fastrand::Rng::with_seed(4);
    let (mut sounds, mut end) = (Vec::new(), 0.);
    for _ in 0..300 {
        let (viseme, start) = (Viseme::ALL[random.usize(..15)], end);
        end += 0.03 + random.f32() * if viseme == Viseme::Sil { 0.5 } else { 0.15 };
        sounds.push(TimedViseme::new(viseme, start, end));
    }
    let mut track = PoseTrack::new(1, BigFive::default());
    track.speak(
        1.,
        &Speech::new("", Audio::new(vec![0.2; 8000], 8000), sounds.clone()),
    );
    for time in (-25..(end / FRAME) as i32 + 25).map(|it| it as f32 * FRAME) {
        let near = sounds
            .iter()
            .filter(|it| it.start - FRAME <= time && time <= it.end + FRAME);
        let silence = (time < FRAME || time > end - FRAME).then_some(Viseme::Sil);
        let mut due = near.map(|it| it.viseme).chain(silence);
        let shown = mouth(&track.pose(f64::from(time) + 1.));
        assert!(
            due.any(|it| mouth(&posed(Emotion::Neutral, it, 0.)) == shown),
            "at {time}"
        );
    }
}

#[test]
fn a_change_of_expression_is_one_cut() {
    let face = animate(format!("{FACES}/osric")).unwrap().source;
    let mut track = PoseTrack::new(1, BigFive::default());
    track.feel(0., [0., 0., 0.55, 0.45, 0., 0., 0., 0.].into());
    track.feel(1., [0., 0., 0., 0.45, 0., 0., 0.55, 0.].into());
    let expression = |frame: u8| {
        face.picture_number(&track.pose(0.6 + f64::from(frame) / 25.))
            .unwrap()
            >> 16
    };
    let mut shown = Vec::from_iter((0..50).map(expression));
    shown.dedup();
    assert_eq!(shown, [Emotion::Happiness as u64, Emotion::Fear as u64]);
}
