//! Draws portraits in every emotion and viseme, to judge a rig by eye.
//!
//! `contact_sheet FOLDER PORTRAIT...` writes a sheet for each portrait, which is a path or a stock
//! id such as P002, a strip of consecutive frames of speech, and each emotion as a still.

use std::{env, error::Error, fs, path::Path};

use image::{RgbaImage, imageops};
use resonant_face::{
    Activity, FrameSource, Landmarker, Pose, PoseTrack, Rig, decode_picture, stock_portrait,
};
use resonant_mind::{BigFive, Emotion, EmotionWeights, Frame, SpeechRequest, Viseme, Voice};
use resonant_store::Store;
use resonant_voice::EmbeddedVoices;

const COLUMNS: u32 = 8;

#[expect(clippy::print_stderr, reason = "this is a command")]
fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let folder = arguments
        .next()
        .ok_or("usage: contact_sheet FOLDER PORTRAIT...")?;
    fs::create_dir_all(&folder)?;
    let store = Store::default();
    let landmarker = Landmarker::load(&store)?;
    let (poses, strip) = (poses(), strip(&EmbeddedVoices::new(store.clone()))?);
    for portrait in arguments {
        let picture = match fs::read(&portrait) {
            Ok(bytes) => decode_picture(&bytes)?,
            Err(_) => stock_portrait(&store, &portrait)?,
        };
        let name = Path::new(&portrait)
            .file_stem()
            .unwrap_or_default()
            .display();
        match Rig::new(&landmarker, &picture) {
            Ok(rig) => {
                sheet(&rig, &poses)?.save(format!("{folder}/{name}.png"))?;
                sheet(&rig, &strip)?.save(format!("{folder}/{name}.strip.png"))?;
                for emotion in Emotion::ALL {
                    still(&rig, &Pose::feeling(emotion.into()))?
                        .save(format!("{folder}/{name}.{emotion}.png"))?;
                }
            }
            Err(error) => eprintln!("{portrait}: {error}"),
        }
    }
    Ok(())
}

fn still(rig: &Rig, pose: &Pose) -> Result<RgbaImage, &'static str> {
    let mut frame = Frame::default();
    rig.draw(0., pose, &mut frame);
    RgbaImage::from_raw(frame.width(), frame.height(), frame.into_pixels()).ok_or("a short frame")
}

fn sheet(rig: &Rig, poses: &[Pose]) -> Result<RgbaImage, &'static str> {
    let (side, rows) = (rig.resolution(), (poses.len() as u32).div_ceil(COLUMNS));
    let mut sheet = RgbaImage::new(COLUMNS * side, rows * side);
    for (index, pose) in (0..).zip(poses) {
        let [x, y] = [index % COLUMNS, index / COLUMNS].map(|cell| i64::from(cell * side));
        imageops::replace(&mut sheet, &still(rig, pose)?, x, y);
    }
    Ok(sheet)
}

/// A line at 25 frames a second, during which the face starts to smile.
fn strip(voice: &impl Voice) -> Result<Vec<Pose>, Box<dyn Error>> {
    let line = SpeechRequest::new(
        "Maybe five blue boats.",
        &voice.names()[0],
        EmotionWeights::NEUTRAL,
    );
    let mut track = PoseTrack::new(1, BigFive::default());
    track.act(0., Activity::Speaking);
    track.speak(0., &voice.speak(&line)?);
    track.feel(0.6, Emotion::Happiness.into());
    Ok((0..40)
        .map(|frame| track.pose(f64::from(frame) / 25.))
        .collect())
}

/// The emotions, the visemes, two mixes, speech with feeling, a blink, a glance and a turn.
fn poses() -> Vec<Pose> {
    let with = |emotion: Emotion, change: &dyn Fn(&mut Pose)| {
        let mut pose = Pose::feeling(emotion.into());
        change(&mut pose);
        pose
    };
    let saying = |emotion, viseme| with(emotion, &|pose| pose.visemes[viseme as usize] = 1.);
    let mixed = |a: Emotion, b: Emotion| Pose::feeling(EmotionWeights::from(a).mix(b.into(), 0.5));
    let mut poses = Emotion::ALL
        .map(|emotion| Pose::feeling(emotion.into()))
        .to_vec();
    poses.extend(
        Viseme::ALL[1..]
            .iter()
            .map(|&viseme| saying(Emotion::Neutral, viseme)),
    );
    poses.extend([
        mixed(Emotion::Happiness, Emotion::Sadness),
        mixed(Emotion::Anger, Emotion::Surprise),
        saying(Emotion::Happiness, Viseme::Pp),
        saying(Emotion::Happiness, Viseme::Oh),
        saying(Emotion::Anger, Viseme::Aa),
        with(Emotion::Neutral, &|pose| pose.blink = 0.5),
        with(Emotion::Neutral, &|pose| pose.blink = 1.),
        with(Emotion::Anger, &|pose| pose.blink = 1.),
        with(Emotion::Neutral, &|pose| pose.gaze = [0.3, 0.15]),
        with(Emotion::Neutral, &|pose| pose.head = [0.2, -0.08, 0.05]),
    ]);
    poses
}
