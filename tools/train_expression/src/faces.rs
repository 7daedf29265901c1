//! Measures each stock person in photographs and as a rendered face.

use std::{array, fs};

use anyhow::{Context, Result};
use fastrand::Rng;
use resonant_face::{
    Activity, FrameSource, Landmarker, Pose, PoseTrack, Rig, decode_picture, stock_portrait,
};
use resonant_mind::{BigFive, Emotion, EmotionWeights, Frame, Speech, SpeechRequest, Voice};
use resonant_senses::training::Measures;
use resonant_store::Store;
use resonant_voice::EmbeddedVoices;

/// Each emotion's cell in a sheet of four by four, row by row. Contempt is captioned "Smug".
const CELLS: [usize; 8] = [8, 2, 1, 4, 3, 5, 6, 0];
const FIRST_CELL: [usize; 2] = [110, 10];
const CELL_PITCH: [usize; 2] = [567, 432];
const CELL_SIDE: usize = 480;
const FRAMES_A_CLIP: usize = 8;
const LINES: [&str; 6] = [
    "I have seen what happens to people who stay here.",
    "Who would move a boat so soon?",
    "My father made that map, far away from home.",
    "Please leave these three keys with me.",
    "Oh, go on, you know the road to town.",
    "That barrel has been half empty since March.",
];

/// The order in which rendered samples take turns.
pub const STRENGTHS: [&str; 3] = ["strong", "mild", "blended"];

/// Everything measured of one person.
pub struct Person {
    /// Their studio portrait.
    pub portrait: Measures,
    /// Their expression sheet, in the order of [`Emotion::ALL`].
    pub cells: Vec<Sample>,
    /// Their rendered face at rest.
    pub rendered: Measures,
    /// Their rendered face, silent.
    pub stills: Vec<Sample>,
    /// Their rendered face, saying a line.
    pub clips: Vec<Sample>,
}

/// Frames of a face, and what it was meant to show.
pub struct Sample {
    pub frames: Vec<Measures>,
    pub emotion: EmotionWeights,
}

pub struct Studio {
    store: Store,
    landmarker: Landmarker,
    lines: Vec<Speech>,
}

impl Studio {
    pub fn new(store: Store) -> Result<Self> {
        let piper = EmbeddedVoices::new(store.clone());
        let say = |line| piper.speak(&SpeechRequest::new(line, "john", EmotionWeights::NEUTRAL));
        Ok(Self {
            landmarker: Landmarker::load(&store)?,
            lines: LINES.into_iter().map(say).collect::<Result<_, _>>()?,
            store,
        })
    }

    pub fn person(&self, id: &str, random: &mut Rng) -> Result<Person> {
        let portrait = stock_portrait(&self.store, id)?;
        let sheets = self.store.fetch("expression-sheets")?;
        let sheet = decode_picture(&fs::read(sheets.join(format!("{id}.jpg")))?)?;
        let rig = Rig::new(&self.landmarker, &portrait)?;

        let cells = Emotion::ALL.map(|emotion| {
            let cell = cut_cell(&sheet, CELLS[emotion as usize]);
            self.sample([cell], emotion.into())
        });
        let stills = emotions(random).into_iter().map(|emotion| {
            let frame = draw(&rig, &Pose::feeling(emotion));
            self.sample([frame], emotion)
        });
        let clips = emotions(random).into_iter().map(|emotion| {
            let poses = self.talk(emotion, random);
            self.sample(poses.map(|pose| draw(&rig, &pose)), emotion)
        });
        Ok(Person {
            portrait: self.measure(&portrait)?,
            cells: cells.into_iter().collect::<Result<_>>()?,
            rendered: self.measure(&draw(&rig, &Pose::default()))?,
            stills: stills.collect::<Result<_>>()?,
            clips: clips.collect::<Result<_>>()?,
        })
    }

    /// Poses sampled evenly over a line, with the blinks, glances and nods of a game's face.
    fn talk(&self, emotion: EmotionWeights, random: &mut Rng) -> [Pose; FRAMES_A_CLIP] {
        const START: f64 = 2.;
        let line = &self.lines[random.usize(..self.lines.len())];
        let mut track = PoseTrack::new(random.u64(..), BigFive::default());
        track.feel(0., emotion);
        track.act(START, Activity::Speaking);
        track.speak(START, line);
        let step = f64::from(line.audio.seconds()) / FRAMES_A_CLIP as f64;
        let phase = random.f64();
        array::from_fn(|i| track.pose(START + (i as f64 + phase) * step))
    }

    fn sample<const N: usize>(
        &self,
        frames: [Frame; N],
        emotion: EmotionWeights,
    ) -> Result<Sample> {
        let frames = frames.iter().map(|frame| self.measure(frame));
        let frames = frames.collect::<Result<_>>()?;
        Ok(Sample { frames, emotion })
    }

    fn measure(&self, frame: &Frame) -> Result<Measures> {
        let landmarks = self.landmarker.find(frame)?.context("no face found")?;
        Ok(Measures::new(frame, &landmarks))
    }
}

/// Each emotion strong, mild, and blended with another. Neutral's turn gives three near-rest faces.
fn emotions(random: &mut Rng) -> Vec<EmotionWeights> {
    let mut between = |low: f32, high: f32| low + (high - low) * random.f32();
    let three = |emotion: Emotion| {
        let other = Emotion::ALL[(emotion as usize + between(1., 7.) as usize) % 7];
        let blend = match emotion {
            Emotion::Neutral => EmotionWeights::NEUTRAL.mix(other.into(), between(0., 0.15)),
            _ => EmotionWeights::from(emotion).mix(other.into(), between(0.2, 0.5)),
        };
        let at = |full, strength| EmotionWeights::NEUTRAL.mix(full, strength);
        [
            at(emotion.into(), between(0.65, 1.)),
            at(emotion.into(), between(0.25, 0.45)),
            at(blend, between(0.6, 1.)),
        ]
    };
    Emotion::ALL.into_iter().flat_map(three).collect()
}

fn draw(rig: &Rig, pose: &Pose) -> Frame {
    let mut frame = Frame::default();
    rig.draw(0., pose, &mut frame);
    frame
}

fn cut_cell(sheet: &Frame, index: usize) -> Frame {
    let left = FIRST_CELL[0] + index % 4 * CELL_PITCH[0];
    let top = FIRST_CELL[1] + index / 4 * CELL_PITCH[1];
    let rows = sheet.pixels().chunks(sheet.width() as usize * 4).skip(top);
    let mut cell = Frame::default();
    let canvas = cell.canvas(CELL_SIDE as u32, CELL_SIDE as u32);
    for (into, row) in canvas.chunks_mut(CELL_SIDE * 4).zip(rows) {
        into.copy_from_slice(&row[left * 4..][..CELL_SIDE * 4]);
    }
    cell
}
