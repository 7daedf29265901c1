mod ahead;
mod deadline;
mod minds;
mod upkeep;

use std::time::Duration;

use bevy::{
    ecs::{schedule::ScheduleConfigs, system::ScheduleSystem},
    platform::time::Instant,
    prelude::*,
};
use resonant_mind::{Ensemble, Error, MemberId, Prompts, Proposal, Thinking, Thought};

pub(crate) use self::{
    ahead::Forethought,
    minds::{Brief, Minds},
    upkeep::Upkeep,
};
pub use self::{ahead::ThinkAhead, deadline::Deadline};
use crate::{
    Stalled, TheoryOfMind, actions,
    bridge::{self, Bridge, Job},
    conversation::{self, Floor},
    events::{Drafted, Failed, Inferred, Proposed},
    failure::{self, ReportExt},
    is_playing,
    perceive::Unestimated,
    trace::CallLog,
    turn::{Approved, Settled, Turn, TurnIn, UnderReview},
};

pub(crate) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    (
        upkeep::receive,
        conversation::give_floor.run_if(is_playing),
        start,
        receive,
        deadline::enforce.run_if(is_playing),
        upkeep::notice,
        upkeep::start,
        ahead::think,
    )
        .chain()
}

/// How an agent decides what to say.
#[derive(Clone, Component, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reasoning {
    /// How much it thinks. By default it deliberates, unless that would keep a player waiting for a
    /// model on the CPU: then it thinks quickly.
    pub thinking: Option<Thinking>,
    /// How many replies it drafts when it deliberates, and how it weighs them.
    pub ensemble: Ensemble,
}

impl From<Thinking> for Reasoning {
    fn from(thinking: Thinking) -> Self {
        Self {
            thinking: Some(thinking),
            ..default()
        }
    }
}

/// Makes an agent wait after [`Proposed`] until the game calls
/// [`approve`](crate::DialogueCommandsExt::approve). It then starts no sentence before its line is
/// whole.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_resonant_minds::prelude::*;
/// fn review(proposed: On<Proposed>, mut commands: Commands) {
///     let line = match proposed.line.text.contains("dragon") {
///         true => Line::new("I'd rather not say.").with_emotion("uneasy"),
///         false => proposed.line.clone(),
///     };
///     commands.entity(proposed.entity).approve(line);
/// }
/// ```
#[derive(Clone, Component, Copy, Debug, Default)]
pub struct NeedsReview;

/// The templates that every agent's prompts are made from.
#[derive(Clone, Debug, Default, Resource)]
pub struct PromptTemplates(pub Prompts);

/// The speaker is deciding what to say.
#[derive(Component, Debug)]
pub(crate) struct Deciding {
    job: Job<(Step, Instant)>,
    partner: Option<MemberId>,
    /// The best reply so far.
    favoured: Option<Proposal>,
    /// Whether that reply is being spoken already.
    is_settled: bool,
    waited: Duration,
    calls: Option<CallLog>,
}

enum Step {
    Thought(Thought),
    Decided(Proposal),
}

impl Deciding {
    fn new(brief: Brief, bridge: &Bridge) -> Self {
        let partner = brief.view.partner().map(|partner| partner.id.clone());
        let models = brief.models.clone();
        let calls = brief.is_traced.then(CallLog::default);
        let log = calls.clone();
        let job = brief.spawn(bridge, |mut reasoner, mut view, outbox| async move {
            if let Some(log) = log {
                reasoner.model = log.around(reasoner.model);
            }
            let recall = models.recall().await;
            let view =
                bridge::blocking(move || recall.bring_to_mind(&mut view).map(|()| view)).await?;
            let thoughts = outbox.clone();
            let tell = move |thought| thoughts.send((Step::Thought(thought), Instant::now()));
            let proposal = reasoner.propose(view, tell).await?;
            outbox.send((Step::Decided(proposal), Instant::now()));
            Ok(())
        });
        Self {
            job,
            partner,
            favoured: None,
            is_settled: false,
            waited: default(),
            calls,
        }
    }
}

fn start(
    mut commands: Commands,
    bridge: Res<Bridge>,
    minds: Minds,
    turns: Query<
        (Entity, &mut Turn, &TurnIn),
        (Without<Deciding>, Without<UnderReview>, Without<Approved>),
    >,
) {
    for (entity, mut turn, &TurnIn(conversation)) in turns {
        let Some(mut brief) = minds.brief(turn.speaker, conversation, 0) else {
            commands.entity(entity).try_despawn();
            continue;
        };
        brief.view.refusal = turn.refusal.take();
        let under_way = turn.forethought.take().and_then(|it| it.if_still(&brief));
        let deciding = under_way.unwrap_or_else(|| Deciding::new(brief, &bridge));
        turn.calls.extend(deciding.calls.clone());
        commands.entity(entity).try_insert(deciding);
    }
}

fn receive(
    mut commands: Commands,
    turns: Query<(Entity, &mut Turn, &mut Deciding)>,
    mut speakers: Query<(&mut TheoryOfMind, Has<NeedsReview>)>,
) {
    for (turn_entity, mut turn, mut deciding) in turns {
        let entity = turn.speaker;
        let Ok((mut theory, needs_review)) = speakers.get_mut(entity) else {
            continue;
        };
        while let Some(step) = deciding.job.poll() {
            let (step, at) = match step {
                Ok(step) => step,
                Err(error) => {
                    // What has been said cannot be taken back, so the line ends there.
                    let spoken = deciding.favoured.take().filter(|_| deciding.is_settled);
                    commands.queue(conclude(turn_entity, spoken, Some(error)));
                    break;
                }
            };
            if let Step::Decided(proposal) | Step::Thought(Thought::Settled(proposal)) = &step {
                let settled = deciding.favoured.as_ref().filter(|_| deciding.is_settled);
                if settled.is_none_or(|settled| settled.line.text != proposal.line.text) {
                    turn.reasoning_time = at.saturating_duration_since(turn.since);
                }
            }
            match step {
                Step::Thought(Thought::Inferred(estimate)) => {
                    (theory.0).extend(deciding.partner.clone().zip(Some(estimate.clone())));
                    commands.entity(entity).try_remove::<Unestimated>();
                    commands.trigger(Inferred { entity, estimate });
                }
                Step::Thought(Thought::Drafted(index, text)) => commands.trigger(Drafted {
                    entity,
                    index,
                    text,
                }),
                Step::Thought(Thought::Settled(proposal)) if !needs_review => {
                    let settled = Settled(proposal.line.clone());
                    commands.entity(turn_entity).try_insert(settled);
                    (deciding.favoured, deciding.is_settled) = (Some(proposal), true);
                }
                Step::Thought(Thought::Favoured(proposal) | Thought::Settled(proposal)) => {
                    deciding.favoured = Some(proposal)
                }
                Step::Thought(_) => {}
                Step::Decided(proposal) => {
                    commands.queue(conclude(turn_entity, Some(proposal), None))
                }
            }
        }
    }
}

/// Ends a turn's deciding. With no proposal, the fault costs the turn. If the game refuses its deed,
/// deciding starts again.
fn conclude(
    turn: Entity,
    proposal: Option<Proposal>,
    fault: Option<Error>,
) -> impl Command<Out = ()> {
    move |world: &mut World| {
        let deciding = world
            .get::<Turn>(turn)
            .filter(|_| world.get::<Deciding>(turn).is_some());
        let deed = proposal.as_ref().and_then(|it| it.line.deed.as_ref());
        let intent = deciding.map(|it| it.speaker).zip(deed);
        let refusal = intent.and_then(|(speaker, deed)| actions::vet(world, speaker, deed));
        world.flush();
        let Ok(mut turn) = world.get_entity_mut(turn) else {
            return;
        };
        let (
            Some(deciding),
            Ok((
                &Turn {
                    speaker: entity, ..
                },
                &TurnIn(conversation),
            )),
        ) = (
            turn.take::<Deciding>(),
            turn.get_components::<(&Turn, &TurnIn)>(),
        )
        else {
            return;
        };
        if let Some(mut own) = turn.get_mut::<Turn>().filter(|_| refusal.is_some()) {
            own.refusal = refusal;
            return;
        }
        let Some(proposal) = proposal else {
            turn.despawn();
            return stall(world, entity, conversation, fault);
        };
        let is_reviewed = !deciding.is_settled && turn.world().get::<NeedsReview>(entity).is_some();
        match is_reviewed {
            true => turn.insert(UnderReview(proposal.clone())),
            false => turn.insert(Approved(proposal.clone())),
        };
        let mut commands = world.commands();
        commands.entity(entity).try_insert(upkeep::Stale);
        fault
            .into_iter()
            .for_each(|error| commands.report(entity, error));
        commands.trigger(Proposed { entity, proposal });
        world.flush();
    }
}

fn stall(world: &mut World, entity: Entity, conversation: Entity, fault: Option<Error>) {
    if let Some(mut floor) = world.get_mut::<Floor>(conversation) {
        floor.failures += 1;
        floor.silent_since = None;
        world.entity_mut(conversation).insert(Stalled);
    }
    if let Some(error) = fault {
        let lost_turn_in = Some(conversation);
        failure::raise(
            world,
            Failed {
                entity,
                error,
                lost_turn_in,
            },
        );
    }
}
