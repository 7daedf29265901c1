//! Draws portraits in every emotion and viseme, to judge a rig by eye.
//!
//! `contact_sheet FOLDER PORTRAIT...` writes a sheet for each portrait, which is a path or a stock
//! id such as P002, and each of its emotions as a still.

use std::{env, error::Error, fs, path::Path};

use image::{RgbaImage, imageops};
use resonant_face::{FrameSource, Landmarker, Pose, Rig, decode_picture, stock_portrait};
use resonant_mind::{Emotion, EmotionWeights, Frame, Viseme};
use resonant_store::Store;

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
            Ok(rig) => draw(&rig, &format!("{folder}/{name}"))?,
            Err(error) => eprintln!("{portrait}: {error}"),
        }
    }
    Ok(())
}

fn draw(rig: &Rig, stem: &str) -> Result<(), Box<dyn Error>> {
    let (poses, side) = (poses(), rig.resolution());
    let mut sheet = RgbaImage::new(
        COLUMNS * side,
        (poses.len() as u32).div_ceil(COLUMNS) * side,
    );
    for (index, pose) in (0..).zip(&poses) {
        let mut frame = Frame::default();
        rig.draw(0., pose, &mut frame);
        let tile = RgbaImage::from_raw(side, side, frame.into_pixels()).ok_or("a short frame")?;
        let [x, y] = [index % COLUMNS, index / COLUMNS].map(|cell| i64::from(cell * side));
        imageops::replace(&mut sheet, &tile, x, y);
        if let Some(emotion) = Emotion::ALL.get(index as usize) {
            tile.save(format!("{stem}.{emotion}.png"))?;
        }
    }
    Ok(sheet.save(format!("{stem}.png"))?)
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
