use bevy::prelude::*;
use resonant_face::Pose;
use resonant_mind::{
    Audio, EmotionWeights, Frame, Identity, Line, Media, MemberId, Move, Observation, Reading,
};

use super::GLANCES;
use crate::Performance;

/// All that leaves a speaker.
#[derive(Clone, Debug)]
pub(crate) struct Utterance {
    pub speaker: Entity,
    pub identity: Identity,
    pub words: String,
    shown: String,
    pub whispered: bool,
    weights: EmotionWeights,
    reading: Option<Reading>,
    addressee: Option<MemberId>,
    performances: Vec<Performance>,
}

impl Utterance {
    pub fn new(
        speaker: Entity,
        identity: &Identity,
        line: &Line,
        weights: EmotionWeights,
        performances: Vec<Performance>,
    ) -> Self {
        Self {
            speaker,
            identity: identity.clone(),
            words: line.text.clone(),
            shown: line.shown.clone(),
            whispered: line.whispered,
            weights,
            reading: line.reading(),
            addressee: line.addressee.clone(),
            performances,
        }
    }

    /// What it means, if that was given. An offer to someone else is only talk to `listener`.
    pub(super) fn reading_by(&self, listener: &MemberId) -> Option<Reading> {
        let is_to_them = self.addressee.as_ref().is_none_or(|it| it == listener);
        (self.reading.clone()).map(|it| if is_to_them { it } else { Move::Tell.into() })
    }

    pub(super) fn observed_directly(&self) -> Observation {
        let mut observation = Observation::of_words(&self.words);
        observation.emotion.clone_from(&self.shown);
        (observation.weights, observation.whispered) = (self.weights, self.whispered);
        observation
    }

    pub(super) fn has_media(&self) -> bool {
        self.performances
            .iter()
            .any(|part| part.speech().is_some() || part.frames().is_some())
    }

    /// What its face shows, if that is a drawing or a 3D model. The senses were made for photographs.
    pub(super) fn drawn(&self, is_modelled: bool) -> Option<EmotionWeights> {
        match self.performances.first().and_then(Performance::frames) {
            Some(face) => face.shows(self.weights),
            None => is_modelled.then_some(self.weights),
        }
    }

    /// Draws its own frames, so that what is perceived never depends on what was displayed.
    pub(super) fn media(&self) -> Media {
        let mut media = Media::default();
        let sounds: Option<Vec<_>> = self
            .performances
            .iter()
            .map(|part| Some(&part.speech()?.audio))
            .collect();
        media.audio = sounds.filter(|sounds| !sounds.is_empty()).map(|sounds| {
            // A line may have had two voices, if the first failed.
            let rate = sounds.iter().map(|it| it.sample_rate()).max().unwrap_or(1);
            let sounds = Vec::from_iter(sounds.iter().map(|it| it.at_rate(rate)));
            Audio::new(
                Vec::from_iter(sounds.iter().map(Audio::samples)).concat(),
                rate,
            )
        });

        if self.drawn(false).is_some() {
            return media;
        }
        let length: f32 = self.performances.iter().map(Performance::seconds).sum();
        for glance in 0..GLANCES {
            let mut offset = length * (glance as f32 + 0.5) / GLANCES as f32;
            for part in &self.performances {
                if offset < part.seconds() {
                    media.frames.extend(part.frame(offset));
                    break;
                }
                offset -= part.seconds();
            }
        }
        media.at_rest = self
            .performances
            .first()
            .and_then(Performance::frames)
            .map(|source| {
                let mut frame = Frame::default();
                source.draw(0., &Pose::default(), &mut frame);
                frame
            });
        media
    }
}
