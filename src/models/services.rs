//! Models on other machines, each with the embedded one behind it.

use std::{
    fmt,
    sync::{Arc, Mutex, PoisonError},
};

use bevy::prelude::*;
use resonant_mind::{
    Acquaintance, Audio, EmotionAdapter, EmotionWeights, Error, ErrorKind, Media, Observation,
    Senses, Speech, SpeechRequest, Voice, derive_seed,
};
use resonant_remote::{ServiceKind, Services};

use super::{Lazy, Models};
use crate::{Agent, Member, failure::ReportExt};

/// Faults that an embedded model has made up for, and that have not been raised yet.
#[derive(Clone, Debug, Default)]
pub(super) struct Covered(Arc<Mutex<Vec<Error>>>);

impl Covered {
    fn note(&self, fault: Error) {
        let mut faults = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if fault.kind() != ErrorKind::NotBaked && !faults.contains(&fault) {
            faults.push(fault);
        }
    }
}

impl Models {
    /// Has other machines do the stages that `services` names. Where one fails or is late, the model
    /// that it replaces steps in, and [`Failed`](crate::events::Failed) is raised once.
    ///
    /// ```no_run
    /// # use bevy_resonant_minds::{Models, services::Services};
    /// let models = Models::default().with_services(&Services::read("services.toml")?)?;
    /// # Ok::<(), bevy_resonant_minds::mind::Error>(())
    /// ```
    pub fn with_services(mut self, services: &Services) -> Result<Self, Error> {
        let (spare, faults) = (self.voice.clone(), self.covered.clone());
        let backed = |voice| -> Arc<dyn Voice> {
            let (spare, faults) = (spare.clone(), faults.clone());
            Arc::new(BackedVoice {
                voice,
                spare,
                faults,
            })
        };
        self.voice = services.voice(spare.clone())?.map(backed).or(self.voice);
        self.backchannel_voice = services.backchannel_voice()?.map(backed);
        self.video = services.video()?.or(self.video);
        if let Some(senses) = services.senses()? {
            let kind = services.perception.as_ref().map(|it| it.kind);
            self.has_billed_part |= kind != Some(ServiceKind::Worker);
            self.senses = Some(self.shelf.ready(Arc::new(BackedSenses {
                senses,
                only_hears: kind == Some(ServiceKind::OpenAi),
                spare: self.senses,
                emotion: self.emotion.clone(),
                faults,
            })));
        }
        Ok(self)
    }
}

/// A service is everyone's, so one agent stands for them all.
pub(crate) fn report(
    mut commands: Commands,
    models: Res<Models>,
    agents: Query<Entity, (With<Agent>, With<Member>)>,
) {
    let faults = models.covered.0.lock();
    let mut faults = faults.unwrap_or_else(PoisonError::into_inner);
    if !faults.is_empty()
        && let Some(agent) = agents.iter().min()
    {
        (faults.drain(..)).for_each(|fault| commands.report_once(agent, fault));
    }
}

#[derive(Debug)]
struct BackedVoice {
    voice: Arc<dyn Voice>,
    spare: Option<Arc<dyn Voice>>,
    faults: Covered,
}

impl BackedVoice {
    /// A service that lists no names takes the embedded ones.
    fn listed(&self, list: impl Fn(&dyn Voice) -> Vec<String>) -> Vec<String> {
        let mut lists = [&self.voice]
            .into_iter()
            .chain(&self.spare)
            .map(|it| list(&**it));
        lists.find(|it| !it.is_empty()).unwrap_or_default()
    }
}

impl Voice for BackedVoice {
    fn names(&self) -> Vec<String> {
        self.listed(|it| it.names())
    }

    fn cast(&self) -> Vec<String> {
        self.listed(|it| it.cast())
    }

    fn prepare(&self, voice: &str) -> Result<(), Error> {
        self.voice.prepare(voice)
    }

    fn speaks(&self, voice: &str, language: resonant_mind::Language) -> bool {
        self.voice.speaks(voice, language)
    }

    fn matching(&self, clip: &Audio) -> Result<String, Error> {
        self.spare.as_ref().unwrap_or(&self.voice).matching(clip)
    }

    fn speak(&self, request: &SpeechRequest) -> Result<Speech, Error> {
        if !request.text.contains(char::is_alphanumeric) {
            return Ok(Speech::new("", Audio::new([], 22_050), Vec::new()));
        }
        self.voice.speak(request).or_else(|fault| {
            let Some(spare) = &self.spare else {
                return Err(fault);
            };
            self.faults.note(fault);
            match (spare.speak(request), spare.cast()) {
                // The voice is one that only the service has.
                (Err(error), cast) if error.kind() == ErrorKind::BadInput && !cast.is_empty() => {
                    let mut request = request.clone();
                    let choice = derive_seed(0, &request.voice) % cast.len() as u64;
                    request.voice = cast[choice as usize].clone();
                    spare.speak(&request)
                }
                (spoken, _) => spoken,
            }
        })
    }
}

struct BackedSenses {
    senses: Arc<dyn Senses>,
    /// Whether the spare is left to read the face and the tone.
    only_hears: bool,
    spare: Option<Lazy<dyn Senses>>,
    emotion: Option<Lazy<dyn EmotionAdapter>>,
    faults: Covered,
}

impl Senses for BackedSenses {
    fn perceive(&self, media: &Media) -> Result<Observation, Error> {
        self.perceive_known(media, &mut default())
    }

    fn perceive_known(
        &self,
        media: &Media,
        known: &mut Acquaintance,
    ) -> Result<Observation, Error> {
        match (self.senses.perceive_known(media, known), &self.spare) {
            (Ok(heard), Some(spare)) if self.only_hears => {
                let mut media = media.clone();
                media.words = Some(heard.speech);
                spare.load()?.perceive_known(&media, known)
            }
            (Ok(mut seen), _) => {
                let is_unweighed =
                    seen.weights == EmotionWeights::NEUTRAL && seen.confidence.is_none();
                if let Some(adapter) = self.emotion.as_ref().filter(|_| is_unweighed) {
                    seen.weights = adapter.load()?.weights(&seen.emotion)?;
                }
                Ok(seen)
            }
            (Err(fault), Some(spare)) => {
                self.faults.note(fault);
                spare.load()?.perceive_known(media, known)
            }
            (Err(fault), None) => Err(fault),
        }
    }
}

impl fmt::Debug for BackedSenses {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("BackedSenses")
            .field(&self.senses)
            .finish_non_exhaustive()
    }
}
