use std::sync::LazyLock;

use resonant_face::{
    Activity, FrameSource, Landmarker, Pose, PoseTrack, Rig, decode_picture, stock_portrait,
};
use resonant_mind::{BigFive, Emotion, EmotionWeights, Frame, Media, Observation, Senses, Speech};
use resonant_store::Store;

use crate::{SENSES, say};

static RIG: LazyLock<Rig> = LazyLock::new(|| {
    let store = Store::default();
    let portrait = stock_portrait(&store, "P002").unwrap();
    Rig::new(&Landmarker::load(&store).unwrap(), &portrait).unwrap()
});
static LINE: LazyLock<Speech> = LazyLock::new(|| {
    say(
        "The wagon will be here by noon.",
        "kristin",
        Emotion::Neutral,
    )
});

fn draw(pose: &Pose) -> Frame {
    let mut frame = Frame::default();
    RIG.draw(0., pose, &mut frame);
    frame
}

/// Eight frames of the line, with no sound.
fn talking(emotion: EmotionWeights) -> Media {
    let mut track = PoseTrack::new(3, BigFive::default());
    track.feel(0., emotion);
    track.act(1., Activity::Speaking);
    track.speak(1., &LINE);
    let time = |i| 1. + (f64::from(i) + 0.5) / 8. * f64::from(LINE.audio.seconds());
    let mut media = Media::default();
    media.frames = (0..8).map(|i| draw(&track.pose(time(i)))).collect();
    media.at_rest = Some(draw(&Pose::default()));
    media
}

fn see(frames: Vec<Frame>, at_rest: Option<Frame>) -> Observation {
    let mut media = Media::default();
    (media.frames, media.at_rest) = (frames, at_rest);
    SENSES.perceive(&media).unwrap()
}

#[test]
fn the_same_sound_with_other_pixels_is_another_observation() {
    let [happy, angry] = [Emotion::Happiness, Emotion::Anger].map(|emotion| {
        let mut media = talking(emotion.into());
        media.audio = Some(LINE.audio.clone());
        let observation = SENSES.perceive(&media).unwrap();
        assert_eq!(observation.weights.strongest(), emotion, "{observation:?}");
        assert!(observation.emotion.contains(emotion.name()));
        observation
    });
    assert!(happy.speech.contains("by noon"), "{happy:?}");
    assert_eq!(happy.speech, angry.speech);
    assert!(happy.expression.contains("smile"), "{happy:?}");
    assert!(angry.expression.contains("lowered brows"), "{angry:?}");
}

#[test]
fn talking_is_no_emotion_and_mild_emotion_is_read_as_mild() {
    let [none, mild, full] = [0., 0.35, 1.].map(|strength| {
        let emotion = EmotionWeights::NEUTRAL.mix(Emotion::Surprise.into(), strength);
        SENSES.perceive(&talking(emotion)).unwrap()
    });
    assert_eq!(none.emotion, "neutral", "{none:?}");
    assert_eq!(full.emotion, "surprise", "{full:?}");
    let surprise = mild.weights[Emotion::Surprise];
    assert!((0.1..0.6).contains(&surprise), "{mild:?}");
}

#[test]
fn a_face_at_rest_is_still_even_if_it_blinks() {
    let rest = draw(&Pose::default());
    let mut blinking = Pose::default();
    blinking.blink = 1.;
    let frames = vec![rest.clone(), draw(&blinking), rest.clone()];
    let seen = see(frames, Some(rest));
    assert_eq!(
        (&*seen.emotion, &*seen.expression),
        ("neutral", "a still face")
    );
}

/// These people trained the reader, so this guards the path from a photograph, not its accuracy.
#[test]
fn photographs_are_read_with_no_face_at_rest() {
    let sheets = Store::default().fetch("expression-sheets").unwrap();
    let sheet = decode_picture(&std::fs::read(sheets.join("P005.jpg")).unwrap()).unwrap();
    let first_row = [
        Emotion::Neutral,
        Emotion::Happiness,
        Emotion::Sadness,
        Emotion::Anger,
    ];
    for (column, emotion) in first_row.into_iter().enumerate() {
        let rows = sheet.pixels().chunks(sheet.width() as usize * 4).take(450);
        let cell = rows.flat_map(|row| &row[(column * 567 + 100) * 4..][..500 * 4]);
        let cell = Frame::from_rgba(500, 450, cell.copied().collect()).unwrap();
        let seen = see(vec![cell], None);
        assert_eq!(seen.weights.strongest(), emotion, "{seen:?}");
    }
}

#[test]
fn frames_with_no_face_are_not_seen() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut noise = |width: u32, height: u32| {
        let pixels = (0..width * height * 4).map(|_| random.u8(..)).collect();
        Frame::from_rgba(width, height, pixels).unwrap()
    };
    let faceless = vec![
        Frame::default(),
        noise(1, 1),
        noise(3, 200),
        noise(128, 128),
    ];
    let rest = draw(&Pose::default());
    let mut nothing = Observation::default();
    nothing.confidence = Some(0.);
    assert_eq!(see(faceless.clone(), Some(rest)), nothing);
    assert_eq!(see(Vec::new(), None), nothing);

    // Among frames with a face they are passed over, and as the face at rest, ignored.
    let smile = draw(&Pose::feeling(Emotion::Happiness.into()));
    let mixed = [faceless, vec![smile.clone()]].concat();
    assert_eq!(see(mixed, Some(noise(64, 64))), see(vec![smile], None));
}
