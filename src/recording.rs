mod ffmpeg;

use std::path::Path;

use bevy::prelude::*;
use resonant_face::Pose;
use resonant_mind::{Audio, Error, ErrorKind, Frame};

use crate::{
    Animation, Face, Members, ResonantMindsSystems,
    events::{Backchanneled, SentenceStarted},
    turn::CurrentTurn,
};

pub(crate) const FRAMES_A_SECOND: f64 = 25.;
/// The side of each face in a video.
const TILE: usize = 512;

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(note_sentence)
        .add_observer(note_backchannel)
        .add_systems(Update, note_poses.in_set(ResonantMindsSystems::Present));
}

/// Put this on a [`Conversation`](crate::Conversation) to record its faces and voices.
///
/// It keeps poses, not pixels, and draws the frames when it is saved.
#[derive(Clone, Component, Debug, Default, Reflect)]
#[reflect(opaque, Component, Debug, Default)]
pub struct Recording {
    seconds: f64,
    /// For each video frame, each face with its clock and its pose.
    frames: Vec<Vec<(Face, f64, Pose)>>,
    sounds: Vec<(f64, Audio)>,
    /// The turn that is speaking, and the index of its latest sound.
    sentence: Option<(Entity, usize)>,
}

impl Recording {
    /// Checks that videos can be saved, which takes the `ffmpeg` program.
    pub fn check_encoder() -> Result<(), Error> {
        ffmpeg::check().map(drop)
    }

    /// Saves the faces side by side at 25 frames a second, with the voices. It blocks until it is done.
    pub fn save_video(&self, path: &Path) -> Result<(), Error> {
        let faces = self.frames.iter().map(Vec::len).max().unwrap_or(0);
        if faces == 0 {
            return Err(Error::new(
                ErrorKind::BadInput,
                "nothing was recorded that has a face",
            ));
        }
        let mut tile = Frame::default();
        let frames = self.frames.iter().map(|shots| {
            let mut picture = vec![0; faces * TILE * TILE * 4];
            for (column, (Face(source), time, pose)) in shots.iter().enumerate() {
                source.draw(*time, pose, &mut tile);
                paste(&tile, &mut picture, column, faces);
            }
            picture
        });
        ffmpeg::encode(path, (faces * TILE, TILE), frames, &self.audio())
    }

    /// All the voices, mixed, as long as the video.
    pub fn audio(&self) -> Audio {
        let rate = self
            .sounds
            .iter()
            .map(|(_, sound)| sound.sample_rate())
            .max()
            .unwrap_or(22_050);
        let mut mix =
            vec![0.; (self.frames.len() as f64 / FRAMES_A_SECOND * f64::from(rate)) as usize];
        for (start, sound) in &self.sounds {
            let from_start = mix.iter_mut().skip((start * f64::from(rate)) as usize);
            from_start
                .zip(sound.at_rate(rate).samples())
                .for_each(|(mixed, sample)| *mixed += sample);
        }
        Audio::new(mix, rate)
    }

    /// How long it is.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    fn add_sound(&mut self, audio: &Audio, time: &Time) {
        // This frame's time is added after the sound starts.
        let start = self.seconds + time.delta_secs_f64();
        self.sounds.push((start, audio.clone()));
    }

    pub(crate) fn truncate(&mut self, seconds: f64) {
        self.seconds = self.seconds.min(seconds);
        (self.frames).truncate((self.seconds * FRAMES_A_SECOND).round() as usize);
        self.sounds.retain(|(start, _)| *start < seconds);
        self.sentence = self.sentence.filter(|it| it.1 < self.sounds.len());
    }

    /// A sentence stops sounding when its turn does, as when that is skipped or interrupted.
    fn hush(&mut self, current: Option<Entity>) {
        if let Some((_, index)) = self.sentence.take_if(|it| Some(it.0) != current) {
            let (start, sound) = &mut self.sounds[index];
            let heard = ((self.seconds - *start) * f64::from(sound.sample_rate())).round() as usize;
            if let Some(heard) = sound.samples().get(..heard) {
                *sound = Audio::new(heard, sound.sample_rate());
            }
        }
    }
}

/// Scales `tile` into its column.
fn paste(tile: &Frame, picture: &mut [u8], column: usize, columns: usize) {
    const BACKDROP: [u16; 3] = [34, 30, 40];
    let (width, height) = (tile.width() as usize, tile.height() as usize);
    let (side, pixels) = (width.max(height), tile.pixels().as_chunks::<4>().0);
    for (y, row) in picture.chunks_mut(columns * TILE * 4).enumerate() {
        for (x, to) in row[column * TILE * 4..][..TILE * 4]
            .chunks_mut(4)
            .enumerate()
        {
            let x = (x * side / TILE)
                .checked_sub((side - width) / 2)
                .filter(|&x| x < width);
            let at = x.zip((y * side / TILE).checked_sub(side - height));
            let from = at.and_then(|(x, y)| pixels.get(y * width + x));
            let from = from.unwrap_or(&[0; 4]).map(u16::from);
            for (i, under) in BACKDROP.into_iter().enumerate() {
                to[i] = ((from[i] * from[3] + under * (255 - from[3])) / 255) as u8;
            }
            to[3] = u8::MAX;
        }
    }
}

fn note_sentence(
    sentence: On<SentenceStarted>,
    time: Res<Time>,
    mut recordings: Query<(&mut Recording, &CurrentTurn)>,
) {
    if let Ok((mut recording, turn)) = recordings.get_mut(sentence.conversation)
        && let Some(speech) = sentence.performance.speech()
    {
        recording.sentence = Some((**turn, recording.sounds.len()));
        recording.add_sound(&speech.audio, &time);
    }
}

fn note_backchannel(
    sound: On<Backchanneled>,
    time: Res<Time>,
    mut recordings: Query<&mut Recording>,
) {
    if let Ok(mut recording) = recordings.get_mut(sound.conversation) {
        recording.add_sound(&sound.speech.audio, &time);
    }
}

fn note_poses(
    time: Res<Time>,
    recordings: Query<(&mut Recording, &Members, Option<&CurrentTurn>)>,
    faces: Query<(&Face, &Animation)>,
) {
    for (mut recording, members, turn) in recordings {
        recording.seconds += time.delta_secs_f64();
        recording.hush(turn.map(|it| **it));
        // Nothing is kept while time stands at zero, when the faces may not be ready.
        let due = (recording.seconds * FRAMES_A_SECOND).round() as usize
            + usize::from(recording.seconds > 0.);
        if recording.frames.len() < due {
            let shots = faces.iter_many(members.iter());
            let shots = shots.map(|(face, animation)| {
                let (source, time) = animation.source(face, animation.clock());
                (Face(source), time, animation.pose())
            });
            recording.frames.resize(due, shots.collect());
        }
    }
}
