//! One rig for everyone who has the same picture, corrections and resolution.

use std::{fs, path::PathBuf, sync::Arc, time::SystemTime};

use resonant_face::Artwork;
use resonant_mind::ErrorKind;

use super::portrait::Portrait;
use crate::{
    Models,
    assets::Picture,
    bridge::{self, Bridge, Job},
};

/// The memory that is kept in rigs that no agent uses: about ten at the default resolution.
const SPARE_BYTES: usize = 64 << 20;
/// Each takes a core, and holds its whole picture decoded.
const RIGGED_AT_ONCE: usize = 2;

/// All that a face depends on.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Sitting {
    resolution: u32,
    picture: Picture,
    /// The age and length of each plain file, which stand in for its bytes.
    stamps: Vec<(PathBuf, SystemTime, u64)>,
}

impl Sitting {
    pub fn new(picture: &Picture, resolution: u32) -> Self {
        let stamp = |path| {
            let file = fs::metadata(&path).ok()?;
            Some((path, file.modified().ok()?, file.len()))
        };
        let files = match picture {
            Picture::File(path) => Artwork::files_at(path).unwrap_or_default(),
            _ => Vec::new(),
        };
        let stamps = files.into_iter().filter_map(stamp).collect();
        Self {
            resolution,
            picture: picture.clone(),
            stamps,
        }
    }
}

#[derive(Default)]
pub(crate) struct RigCache {
    under_way: Vec<(Sitting, Job<Portrait>)>,
    /// The last is the one that was asked for most recently.
    done: Vec<(Sitting, Portrait)>,
}

impl RigCache {
    pub(super) fn receive(&mut self) {
        self.under_way.retain(|(sitting, job)| {
            let Some(outcome) = job.poll() else {
                return true;
            };
            self.done
                .push((sitting.clone(), outcome.unwrap_or_else(Portrait::from)));
            false
        });
    }

    /// Ask each frame until it gives the portrait.
    pub(super) fn get_or_start(
        &mut self,
        sitting: &Sitting,
        models: &Models,
        bridge: &Bridge,
    ) -> Option<&Portrait> {
        if let Some(index) = self.done.iter().rposition(|(done, _)| done == sitting) {
            self.done[index..].rotate_left(1);
            return self.done.last().map(|(_, portrait)| portrait);
        }
        if self.under_way.len() < RIGGED_AT_ONCE
            && self.under_way.iter().all(|(other, _)| other != sitting)
        {
            let (
                models,
                Sitting {
                    picture,
                    resolution,
                    ..
                },
            ) = (models.clone(), sitting.clone());
            let job = bridge.run(bridge::blocking(move || {
                Portrait::new(&picture, resolution, &models)
            }));
            self.under_way.push((sitting.clone(), job));
        }
        None
    }

    /// Forgets the oldest spare rigs, and failures that another try may not meet.
    pub(super) fn trim(&mut self) {
        let mut spare = self.done.iter().map(spare_bytes).sum::<usize>();
        self.done.retain(|entry| {
            let lasting = (entry.1.fault.as_ref()).is_none_or(|fault| {
                matches!(fault.kind(), ErrorKind::BadPortrait | ErrorKind::BadFile)
            });
            let bytes = spare_bytes(entry);
            let kept = lasting && (bytes == 0 || spare <= SPARE_BYTES);
            spare = spare.saturating_sub(if kept { 0 } else { bytes });
            kept
        });
    }
}

/// The memory that only the cache keeps alive.
fn spare_bytes((sitting, portrait): &(Sitting, Portrait)) -> usize {
    /// Makes entries that have no face count too.
    const LEAST: usize = 64 << 10;
    match (&portrait.face, &sitting.picture) {
        (Some(face), _) if Arc::strong_count(&face.0) > 1 => 0,
        (_, Picture::Loaded(picture)) => LEAST + portrait.bytes + picture.artwork.bytes(),
        _ => LEAST + portrait.bytes,
    }
}

#[cfg(test)]
mod tests {
    use resonant_face::{FrameSource, Pose};
    use resonant_mind::{Error, Frame};

    use super::*;
    use crate::Face;

    #[derive(Debug)]
    struct Blank;

    impl FrameSource for Blank {
        fn draw(&self, _: f64, _: &Pose, _: &mut Frame) {}
    }

    #[test]
    fn rigs_in_use_and_the_newest_spares_are_kept() {
        let sitting = |number| Sitting::new(&Picture::Stock("P001".into()), number);
        let mut cache = RigCache::default();
        for number in 0..10 {
            let face = Some(Face(Arc::new(Blank)));
            let portrait = Portrait {
                face,
                fault: None,
                bytes: SPARE_BYTES * 2 / 5,
            };
            cache.done.push((sitting(number), portrait));
        }
        cache.done.push((
            sitting(10),
            Error::new(ErrorKind::ModelMissing, "offline").into(),
        ));
        let _in_use = cache.done[1].1.face.clone();
        cache.trim();
        let kept = cache.done.iter().map(|(sitting, _)| sitting.resolution);
        assert_eq!(Vec::from_iter(kept), [1, 8, 9]);
    }
}
