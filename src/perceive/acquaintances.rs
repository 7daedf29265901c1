use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
};

use bevy::prelude::*;
use resonant_mind::{Acquaintance, Error, Media, MemberId, Observation, Senses};

/// How each person whom an observer has met looks and sounds at rest. The jobs that perceive add to it.
#[derive(Clone, Component, Debug, Default)]
pub(crate) struct Acquaintances(Arc<Mutex<BTreeMap<MemberId, Acquaintance>>>);

impl Acquaintances {
    /// It blocks.
    pub fn perceive(
        &self,
        senses: &dyn Senses,
        person: MemberId,
        media: &Media,
    ) -> Result<Observation, Error> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        senses.perceive_known(media, all.entry(person).or_default())
    }
}
