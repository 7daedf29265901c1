//! A turn's reasoning, as it runs: it decides, the game has its say on any deed, and it finds the words.

use std::time::Duration;

use bevy::{platform::time::Instant, prelude::*};
use resonant_mind::{Error, MemberId, Plan, Prompts, Proposal, Reasoner, Thought};

use super::{Brief, CallLog, NeedsReview, upkeep::Stale};
use crate::{
    Scripted, Stalled, TheoryOfMind, actions,
    bridge::{self, Bridge, Job, Outbox},
    conversation::Floor,
    events::{Drafted, Failed, Inferred, Proposed, WayOutTaken},
    failure::{self, ReportExt},
    perceive::Unestimated,
    turn::{Approved, Settled, Turn, TurnIn, UnderReview},
};

/// The speaker is deciding what to say.
#[derive(Component, Debug)]
pub(crate) struct Deciding {
    job: Job<(Step, Instant)>,
    partner: Option<MemberId>,
    /// The best reply so far.
    pub(super) favoured: Option<Proposal>,
    /// Whether that reply is being spoken already.
    is_settled: bool,
    pub(super) waited: Duration,
    pub(super) calls: CallLog,
    pub(super) prompts: Prompts,
}

enum Step {
    Thought(Thought),
    /// The job ends here, so that no model waits on the game.
    Intends(Box<(Reasoner, Plan)>),
    Decided(Proposal),
    WayOut(String),
}

impl Deciding {
    pub(super) fn new(brief: Brief, bridge: &Bridge) -> Self {
        let partner = brief.view.partner().map(|partner| partner.id.clone());
        let (models, calls) = (brief.models.clone(), CallLog::default());
        let prompts = brief.prompts.clone();
        let log = brief.is_traced.then(|| calls.clone());
        let job = brief.spawn(bridge, |mut reasoner, mut view, outbox| async move {
            if let Some(log) = log {
                reasoner.model = log.around(reasoner.model);
            }
            let recall = models.recall().await;
            let view =
                bridge::blocking(move || recall.bring_to_mind(&mut view).map(|()| view)).await?;
            let plan = reasoner.decide(view, &teller(outbox.clone())).await?;
            if let Some(name) = plan.way_out() {
                outbox.send((Step::WayOut(name.into()), Instant::now()));
                return Ok(());
            }
            if plan.line().deed.is_none() && plan.line().deal.is_none() {
                return word(reasoner, plan, outbox).await;
            }
            outbox.send((Step::Intends(Box::new((reasoner, plan))), Instant::now()));
            Ok(())
        });
        Self {
            job,
            partner,
            favoured: None,
            is_settled: false,
            waited: default(),
            calls,
            prompts,
        }
    }
}

fn teller(outbox: Outbox<(Step, Instant)>) -> impl Fn(Thought) {
    move |thought| outbox.send((Step::Thought(thought), Instant::now()))
}

async fn word(
    reasoner: Reasoner,
    plan: Plan,
    outbox: Outbox<(Step, Instant)>,
) -> Result<(), Error> {
    let proposal = reasoner.word(plan, teller(outbox.clone())).await?;
    outbox.send((Step::Decided(proposal), Instant::now()));
    Ok(())
}

pub(super) fn receive(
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
                    let settled = Settled(proposal.clone());
                    commands.entity(turn_entity).try_insert(settled);
                    (deciding.favoured, deciding.is_settled) = (Some(proposal), true);
                }
                Step::Thought(Thought::Favoured(proposal) | Thought::Settled(proposal)) => {
                    deciding.favoured = Some(proposal)
                }
                Step::WayOut(name) => {
                    commands.entity(turn_entity).try_despawn();
                    commands.entity(entity).try_insert(Scripted);
                    commands.trigger(WayOutTaken { entity, name });
                }
                Step::Intends(intent) => commands.queue(vet(turn_entity, entity, *intent)),
                Step::Decided(proposal) => {
                    commands.queue(conclude(turn_entity, Some(proposal), None))
                }
            }
        }
    }
}

/// Lets the game refuse the plan's deed or deal, and then has it worded either way.
fn vet(
    turn: Entity,
    speaker: Entity,
    (reasoner, mut plan): (Reasoner, Plan),
) -> impl Command<Out = ()> {
    move |world: &mut World| {
        if world.get::<Deciding>(turn).is_none() {
            return;
        }
        if let Some(reason) = actions::vet(world, speaker, plan.line()) {
            plan.refuse(reason);
        }
        world.flush();
        world.resource_scope(|world, bridge: Mut<Bridge>| {
            let Some(mut deciding) = world.get_mut::<Deciding>(turn) else {
                return;
            };
            let turnstile = bridge.turnstile();
            deciding.job = bridge.spawn(|outbox| async move {
                let _place = turnstile.await.filter(|_| reasoner.model.is_slow());
                word(reasoner, plan, outbox).await
            });
        });
    }
}

/// Ends a turn's deciding. With no proposal, the fault costs the turn.
pub(super) fn conclude(
    turn: Entity,
    proposal: Option<Proposal>,
    fault: Option<Error>,
) -> impl Command<Out = ()> {
    move |world: &mut World| {
        let Ok(mut turn) = world.get_entity_mut(turn) else {
            return;
        };
        let Some(deciding) = turn.take::<Deciding>() else {
            return;
        };
        let Ok((own, &TurnIn(conversation))) = turn.get_components::<(&Turn, &TurnIn)>() else {
            return;
        };
        let entity = own.speaker;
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
        commands.entity(entity).try_insert(Stale);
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
