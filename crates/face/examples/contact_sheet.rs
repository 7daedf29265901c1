//! Draws portraits in every emotion and viseme, to judge a rig by eye.
//!
//! `contact_sheet FOLDER PORTRAIT...` writes a sheet for each portrait, which is a picture, a folder or a
//! stock id such as P002, a strip of consecutive frames of speech, and each emotion as a still.

use std::{env, error::Error, fs, path::Path};

use image::{RgbaImage, imageops};
use resonant_face::{
    Activity, Animated, Artwork, FrameSource, Landmarker, Pose, PoseTrack, RigSettings,
    stock_portrait,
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
        let (path, settings) = (Path::new(&portrait), RigSettings::default());
        let face = match path.exists() {
            true => Animated::new(&Artwork::read(path), settings.resolution, || {
                Ok(&landmarker)
            })?,
            false => Animated::rig(&stock_portrait(&store, &portrait)?, &settings, || {
                Ok(&landmarker)
            })?,
        };
        eprintln!(
            "{portrait}: {:?} {:?} {:?}",
            face.style, face.fault, face.notes
        );
        let (face, name) = (
            &*face.source,
            path.file_stem().unwrap_or_default().display(),
        );
        sheet(face, &poses)?.save(format!("{folder}/{name}.png"))?;
        sheet(face, &strip)?.save(format!("{folder}/{name}.strip.png"))?;
        for emotion in Emotion::ALL {
            still(face, &Pose::feeling(emotion.into()))?
                .save(format!("{folder}/{name}.{emotion}.png"))?;
        }
    }
    Ok(())
}

fn still(face: &dyn FrameSource, pose: &Pose) -> Result<RgbaImage, &'static str> {
    let mut frame = Frame::default();
    face.draw(0., pose, &mut frame);
    RgbaImage::from_raw(frame.width(), frame.height(), frame.into_pixels()).ok_or("a short frame")
}

fn sheet(face: &dyn FrameSource, poses: &[Pose]) -> Result<RgbaImage, &'static str> {
    let (width, height) = still(face, &Pose::default())?.dimensions();
    let mut sheet = RgbaImage::new(
        COLUMNS * width,
        (poses.len() as u32).div_ceil(COLUMNS) * height,
    );
    for (index, pose) in (0..).zip(poses) {
        let [x, y] = [index % COLUMNS * width, index / COLUMNS * height].map(i64::from);
        imageops::replace(&mut sheet, &still(face, pose)?, x, y);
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

/// A column for each emotion. The rows are five mouths, and then a blink.
fn poses() -> Vec<Pose> {
    let mouths = [Viseme::Sil, Viseme::Aa, Viseme::Ih, Viseme::Ou, Viseme::Pp];
    let rows = mouths
        .map(|it| (it, 0.))
        .into_iter()
        .chain([(Viseme::Sil, 1.)]);
    let row = |(viseme, blink)| {
        Emotion::ALL.map(|emotion| {
            let mut pose = Pose::feeling(emotion.into());
            pose.visemes[viseme as usize] = f32::from(viseme != Viseme::Sil);
            pose.blink = blink;
            pose
        })
    };
    rows.flat_map(row).collect()
}
