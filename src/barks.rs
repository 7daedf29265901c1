//! Remarks outside any conversation. One is performed as a turn whose conversation is the agent itself.

use std::{
    collections::{BTreeMap, VecDeque},
    hash::{BuildHasher, RandomState},
    time::Duration,
};

use bevy::prelude::*;
use resonant_mind::{Line, Priority};
use serde::{Deserialize, Serialize};

use crate::{
    InConversation, Member,
    bridge::{Bridge, Job},
    conversation::Floor,
    events::LineFinished,
    express::Playback,
    failure::ReportExt,
    reason::Minds,
    script::Receipt,
    turn::{Approved, CurrentTurn, Turn, TurnIn},
};

/// How many of its remarks an agent does not repeat.
const REMEMBERED: usize = 32;

/// Something for an agent to remark on, through [`bark`](crate::DialogueCommandsExt::bark).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bark {
    /// What has happened, such as "Tom kicks a chicken."
    pub event: String,
    /// If the remark has not begun after this much game time, it is dropped. The default is 10 s.
    pub within: Duration,
}

impl Bark {
    /// Sets [`within`](Self::within).
    #[must_use]
    pub fn within(self, within: Duration) -> Self {
        Self { within, ..self }
    }
}

impl<T: Into<String>> From<T> for Bark {
    fn from(event: T) -> Self {
        Self {
            event: event.into(),
            within: Duration::from_secs(10),
        }
    }
}

/// An agent's remarks: those that are ready, and those that it has lately made. It is a serde value, so a
/// game can ship or save its pools.
#[derive(Clone, Component, Debug, Default, Deserialize, Reflect, Serialize)]
#[reflect(opaque, Component, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Barks {
    /// By event. A bark takes the first, with no model call.
    pub pools: BTreeMap<String, VecDeque<Line>>,
    said: VecDeque<String>,
    #[serde(skip)]
    wanted: VecDeque<String>,
}

impl Barks {
    /// The most that one call of [`Barks::write_ahead`] asks for.
    pub const MAX_AHEAD: usize = 100;

    /// Has up to `count` more remarks on `event` written, whenever the model has nothing else to do.
    pub fn write_ahead(&mut self, event: impl Into<String>, count: usize) {
        (self.wanted).extend(vec![event.into(); count.min(Self::MAX_AHEAD)]);
    }

    fn write(
        &self,
        (entity, event): (Entity, &str),
        minds: &Minds,
        bridge: &Bridge,
    ) -> Option<Job<Option<Line>>> {
        let pooled = self.pools.get(event).into_iter().flatten();
        let earlier = (self.said.iter().cloned()).chain(pooled.map(|it| it.text.clone()));
        let (earlier, event) = (Vec::from_iter(earlier), event.to_owned());
        let brief = minds.alone(entity, RandomState::new().hash_one(()))?;
        Some(brief.spawn(bridge, |mut reasoner, view, out| async move {
            reasoner.priority = Priority::Background;
            let line = reasoner.bark(&view, &event, &earlier).await;
            line.map(|it| out.send(it))
        }))
    }
}

/// The remark that an agent is to make next.
#[derive(Component, Debug)]
pub(crate) struct Barking {
    bark: Bark,
    receipt: Option<Receipt>,
    job: Option<Job<Option<Line>>>,
}

impl Barking {
    pub fn new(bark: Bark, receipt: Receipt) -> Self {
        Self {
            bark,
            receipt: Some(receipt),
            job: None,
        }
    }
}

/// On a remark's turn: the time left for it to begin.
#[derive(Component, Debug)]
pub(crate) struct Aside(Duration);

#[derive(Component, Debug)]
pub(crate) struct Pooling(Job<Option<Line>>);

pub(crate) fn start(
    mut commands: Commands,
    time: Res<Time>,
    bridge: Res<Bridge>,
    minds: Minds,
    agents: Query<(
        Entity,
        &mut Barking,
        Option<&mut Barks>,
        (Has<Member>, Has<InConversation>, Has<CurrentTurn>),
    )>,
) {
    for (entity, mut barking, barks, (is_cast, has_company, is_speaking)) in agents {
        let left = barking.bark.within.checked_sub(time.delta());
        let Some((left, mut barks)) = left.filter(|_| !has_company).zip(barks) else {
            commands.entity(entity).try_remove::<Barking>();
            continue;
        };
        barking.bark.within = left;
        if !is_cast || is_speaking {
            continue;
        }
        let event = barking.bark.event.as_str();
        let pooled = barks.pools.get_mut(event).and_then(VecDeque::pop_front);
        let outcome = match (pooled, &barking.job) {
            (Some(line), _) => Some(Ok(Some(line))),
            (_, Some(job)) => job.poll(),
            _ => {
                barking.job = barks.write((entity, event), &minds, &bridge);
                None
            }
        };
        let Some(outcome) = outcome else { continue };
        commands.entity(entity).try_remove::<Barking>();
        let line = outcome.map_err(|it| commands.report_once(entity, it));
        if let Some((line, receipt)) = line.unwrap_or_default().zip(barking.receipt.take()) {
            let forgotten = (barks.said.len() + 1).saturating_sub(REMEMBERED);
            barks.said.drain(..forgotten);
            barks.said.push_back(line.text.clone());
            let turn = (Turn::new(entity, &Floor::default(), 1), TurnIn(entity));
            commands.spawn((turn, Approved(line.into()), Aside(left), receipt));
        }
    }
}

pub(crate) fn pool(
    mut commands: Commands,
    bridge: Res<Bridge>,
    minds: Minds,
    agents: Query<
        (Entity, &mut Barks, Option<&Pooling>),
        Or<(Changed<Barks>, Changed<Member>, With<Pooling>)>,
    >,
) {
    for (entity, mut barks, pooling) in agents {
        if let Some(Pooling(job)) = pooling {
            let Some(outcome) = job.poll() else { continue };
            commands.entity(entity).try_remove::<Pooling>();
            match (outcome, barks.wanted.pop_front()) {
                (Ok(line), Some(event)) => barks.pools.entry(event).or_default().extend(line),
                (Err(error), _) => {
                    barks.wanted.clear();
                    commands.report_once(entity, error);
                }
                _ => {}
            }
        }
        let next = barks.wanted.front();
        if let Some(job) = next.and_then(|it| barks.write((entity, it), &minds, &bridge)) {
            commands.entity(entity).try_insert(Pooling(job));
        }
    }
}

pub(crate) fn finish(
    mut commands: Commands,
    time: Res<Time>,
    turns: Query<(
        Entity,
        &Turn,
        &Approved,
        &Playback,
        &mut Aside,
        &mut Receipt,
    )>,
    in_company: Query<(), With<InConversation>>,
) {
    for (entity, turn, approved, playback, mut aside, mut receipt) in turns {
        aside.0 = aside.0.saturating_sub(time.delta());
        let is_late = aside.0.is_zero() && !playback.has_started();
        if !(is_late || playback.is_over() || in_company.contains(turn.speaker)) {
            continue;
        }
        commands.entity(entity).try_despawn();
        if playback.has_started() {
            receipt.settle();
            commands.trigger(LineFinished {
                entity: turn.speaker,
                conversation: turn.speaker,
                line: approved.line.clone(),
                spoken: playback.heard()[1].clone(),
                interrupted: playback.was_cut() || !playback.is_over(),
            });
        }
    }
}
