//! Voices a line a sentence at a time, even while it is being written, and plays each as soon as
//! the one before has ended.

use std::collections::VecDeque;

use bevy::prelude::*;
use resonant_face::{Activity, PoseTrack};
use resonant_mind::{EmotionWeights, Error, Identity, Line, Speech, SpeechRequest, text};

use super::{Animation, Face, filming, head::Rigging};
use crate::{
    Member, Members, Models, Performance, ThinkAhead,
    bridge::{self, Bridge, Job, Outbox},
    casting::Casting,
    events::{LineStarted, SentenceStarted},
    failure::ReportExt,
    perceive::{Ears, Overheard, Utterance},
    performance::Footage,
    turn::{Approved, Settled, Turn, TurnIn},
};

/// How fast a line with no voice goes by.
const READ_CHARS_A_SECOND: f32 = 16.;

#[derive(Component, Debug, Default)]
pub(crate) struct Playback {
    /// None until the emotion has been read.
    weights: Option<EmotionWeights>,
    felt: Option<EmotionWeights>,
    pub performed: Vec<Performance>,
    voicing: Option<Job<Voiced>>,
    /// How many bytes of the line have been sent to the voice.
    sent: usize,
    ready: VecDeque<Sentence>,
    has_started: bool,
    is_announced: bool,
    is_over: bool,
    was_cut: bool,
    is_skipped: bool,
}

#[derive(Clone, Debug)]
struct Sentence {
    text: String,
    speech: Option<Speech>,
    footage: Option<Footage>,
}

enum Voiced {
    Emotion {
        shown: EmotionWeights,
        felt: EmotionWeights,
    },
    Sentence(Sentence),
    /// The line goes on without whatever failed.
    Fault(Error),
    Whole,
}

impl Playback {
    pub fn weights(&self) -> EmotionWeights {
        self.weights.unwrap_or_default()
    }

    /// None if no model reads emotions.
    pub fn felt(&self) -> Option<EmotionWeights> {
        self.felt
    }

    /// Has the line end as soon as its text is whole, as though all of it had been heard.
    pub fn skip(&mut self) {
        if self.has_started && !self.was_cut {
            (self.is_skipped, self.voicing, self.sent) = (true, None, usize::MAX);
            // Listeners then take it in directly.
            self.performed.clear();
            self.ready.clear();
        }
    }

    pub fn has_started(&self) -> bool {
        self.has_started
    }

    pub fn is_over(&self) -> bool {
        self.is_over
    }

    pub fn was_cut(&self) -> bool {
        self.was_cut
    }

    pub fn is_skipped(&self) -> bool {
        self.is_skipped
    }

    pub fn cut_at(&mut self, clock: f64) {
        (self.was_cut, self.is_over) = (true, true);
        (self.voicing, self.sent) = (None, usize::MAX);
        self.ready.clear();
        self.performed.iter_mut().for_each(|it| it.cut_at(clock));
    }

    /// The words that have been performed, as shown and as voiced.
    pub fn heard(&self) -> [String; 2] {
        let spoken =
            |it: &Performance| it.speech.as_ref().map_or(&it.text, |it| &it.spoken).clone();
        let all = |part: &dyn Fn(&Performance) -> String| {
            Vec::from_iter(self.performed.iter().map(part))
                .join(" ")
                .trim()
                .to_owned()
        };
        [all(&|it| it.text.clone()), all(&spoken)]
    }

    /// All that has left the speaker.
    pub fn utterance(&self, speaker: Entity, identity: &Identity, line: &Line) -> Utterance {
        Utterance::new(
            speaker,
            identity,
            line,
            self.weights(),
            self.performed.clone(),
        )
    }

    /// The whole line as it will have been performed, once all of it has a voice.
    fn rehearse(&self, line: &str) -> Option<Vec<Performance>> {
        let last = self.performed.last();
        let last = last.filter(|_| self.voicing.is_none() && self.sent == line.len())?;
        let (mut track, mut start) = (last.track.clone(), last.end());
        let rest = self.ready.iter().cloned().map(|sentence| {
            let performance = perform(sentence, &mut track, start, last.frames.clone().map(Face));
            start = performance.end();
            performance
        });
        Some(self.performed.iter().cloned().chain(rest).collect())
    }
}

/// Has the listeners perceive a line as it will have been performed, while it is still being spoken.
pub(super) fn rehearse(
    mut commands: Commands,
    think_ahead: Res<ThinkAhead>,
    models: Res<Models>,
    ears: Ears,
    turns: Query<(Entity, &Turn, &TurnIn, &Approved, &Playback), Without<Overheard>>,
    conversations: Query<&Members>,
    identities: Query<&Member>,
) {
    for (entity, &Turn { speaker, .. }, &TurnIn(conversation), proposal, playback) in turns {
        if think_ahead.0
            && models.may_think_ahead()
            && let Ok(members) = conversations.get(conversation)
            && let audience = ears.audience(members, speaker, &proposal.line)
            && !audience.is_empty()
            && let Ok(identity) = identities.get(speaker)
            && let Some(whole) = playback.rehearse(&proposal.line.text)
        {
            let said = Utterance::new(speaker, identity, &proposal.line, playback.weights(), whole);
            let hearings = audience.into_iter().map(|it| (it, ears.hear(it, &said)));
            (commands.entity(entity)).try_insert(Overheard(hearings.collect()));
        }
    }
}

pub(super) fn voice(
    mut commands: Commands,
    models: Res<Models>,
    bridge: Res<Bridge>,
    turns: Query<(&Turn, AnyOf<(&Approved, &Settled)>, &mut Playback)>,
    castings: Query<(&Casting, Option<&Face>, Has<Rigging>)>,
) {
    for (turn, (approved, settled), mut playback) in turns {
        while let Some(voiced) = playback.voicing.as_ref().and_then(Job::poll) {
            match voiced {
                Ok(Voiced::Emotion { shown, felt }) => {
                    playback.weights = Some(shown);
                    playback.felt = Some(felt).filter(|_| models.emotion.is_some());
                }
                Ok(Voiced::Sentence(sentence)) => playback.ready.push_back(sentence),
                Ok(Voiced::Fault(error)) => commands.report_once(turn.speaker, error),
                Ok(Voiced::Whole) => playback.voicing = None,
                Err(error) => {
                    commands.report(turn.speaker, error);
                    (playback.voicing, playback.weights) = (None, Some(playback.weights()));
                }
            }
        }
        let Some(line) = approved.map(|it| &it.line).or(settled.map(|it| &it.line)) else {
            continue;
        };
        playback.weights = playback.weights.or(line.weights);
        let unsent = line.text.get(playback.sent..).unwrap_or_default();
        if playback.voicing.is_some() || unsent.is_empty() && playback.weights.is_some() {
            continue;
        }
        // A player has no casting: the player has already read or said the line.
        let casting = castings.get(turn.speaker).ok();
        if casting.is_none() && (playback.weights.is_some() || line.shown.is_empty()) {
            (playback.weights, playback.sent) = (Some(playback.weights()), line.text.len());
            continue;
        }
        if models.video.is_some() && casting.is_some_and(|(.., is_rigging)| is_rigging) {
            continue;
        }
        let casting = casting.map(|(casting, face, _)| (casting.clone(), face.cloned()));
        let (words, emotion) = (
            unsent.to_owned(),
            playback
                .weights
                .ok_or([line.shown.clone(), line.felt.clone()]),
        );
        let models = models.clone();
        playback.voicing =
            Some(bridge.spawn(|out| give_voice(words, emotion, casting, models, out)));
        playback.sent = line.text.len();
    }
}

/// `emotion` is the weights if they are known, and otherwise the words for what shows and what
/// is felt.
async fn give_voice(
    words: String,
    emotion: Result<EmotionWeights, [String; 2]>,
    casting: Option<(Casting, Option<Face>)>,
    models: Models,
    outbox: Outbox<Voiced>,
) -> Result<(), Error> {
    let fault = |error| outbox.send(Voiced::Fault(error));
    let weights = match emotion {
        Ok(weights) => weights,
        Err([shown, felt]) => {
            let read = async |words| models.weigh_emotion(words).await.map_err(fault).ok();
            let is_masked = felt != shown && !felt.is_empty();
            let shown = read(shown).await.unwrap_or_default();
            let felt = if is_masked {
                read(felt).await.unwrap_or(shown)
            } else {
                shown
            };
            outbox.send(Voiced::Emotion { shown, felt });
            shown
        }
    };
    for (sentence, (casting, face)) in text::sentences(&words)
        .into_iter()
        .zip(casting.iter().cycle())
    {
        let mut request = SpeechRequest::new(sentence, &casting.voice, weights);
        request.pronunciations.clone_from(&casting.pronunciations);
        let mut speech = None;
        if let Some(voice) = models.voice.clone().filter(|_| !casting.is_mute) {
            speech = (bridge::blocking(move || voice.speak(&request))
                .await
                .map_err(fault))
            .ok();
        }
        let mut footage = None;
        if let (Some(video), Some(face), Some(speech)) =
            (models.video.clone(), face.clone(), speech.clone())
        {
            let picture = casting.picture.clone();
            let film = move || filming::film(&*video, (&face, &picture), speech, weights);
            footage = bridge::blocking(film).await.map_err(fault).ok().flatten();
        }
        let text = sentence.into();
        outbox.send(Voiced::Sentence(Sentence {
            text,
            speech,
            footage,
        }));
    }
    outbox.send(Voiced::Whole);
    Ok(())
}

pub(super) fn play(
    mut commands: Commands,
    turns: Query<(&Turn, &TurnIn, Option<&Approved>, &mut Playback)>,
    mut faces: Query<(&mut Animation, Option<&Face>, Has<Rigging>)>,
) {
    for (
        &Turn {
            speaker: entity, ..
        },
        &TurnIn(conversation),
        approved,
        mut playback,
    ) in turns
    {
        let mut face = faces.get_mut(entity).ok();
        let is_held = face.as_ref().is_some_and(|(animation, _, is_rigging)| {
            (playback.performed.last()).map_or(*is_rigging, |last| animation.clock < last.end())
        });
        let is_voiced = approved.is_some() && playback.voicing.is_none();
        let moves_on = !is_held && (is_voiced || !playback.ready.is_empty());
        let weights = playback.weights();
        if moves_on && !playback.has_started {
            playback.has_started = true;
            if let Some((animation, ..)) = &mut face {
                animation.mask(playback.felt.unwrap_or(weights), weights);
                animation.act(Activity::Speaking);
            }
        }
        if let Some(proposal) = approved.filter(|_| playback.has_started && !playback.is_announced)
        {
            playback.is_announced = true;
            let line = proposal.line.clone();
            commands.trigger(LineStarted {
                entity,
                conversation,
                line,
                weights,
            });
        }
        if !moves_on {
            continue;
        }
        let Some((sentence, (mut animation, face, _))) = playback.ready.pop_front().zip(face)
        else {
            playback.is_over |= is_voiced;
            continue;
        };
        let start = animation.clock;
        let performance = perform(sentence, &mut animation.track, start, face.cloned());
        animation.footage = performance.footage.clone().map(|it| (it, start));
        let (index, text) = (playback.performed.len(), performance.text.clone());
        playback.performed.push(performance.clone());
        commands.trigger(SentenceStarted {
            entity,
            conversation,
            index,
            text,
            performance,
        });
    }
}

fn perform(
    Sentence {
        text,
        speech,
        footage,
    }: Sentence,
    track: &mut PoseTrack,
    start: f64,
    face: Option<Face>,
) -> Performance {
    speech.iter().for_each(|speech| track.speak(start, speech));
    let reading_time = text.chars().count() as f32 / READ_CHARS_A_SECOND;
    Performance {
        seconds: (speech.as_ref()).map_or(reading_time, |speech| speech.audio.seconds()),
        text,
        speech,
        track: track.clone(),
        start,
        frames: face.map(|face| face.0),
        footage,
    }
}
