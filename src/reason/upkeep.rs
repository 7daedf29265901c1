//! What an agent does while nobody in its conversation waits for it: it estimates the mind of a
//! speaker whom it did not deliberate on, old lines are summarised, and the model reads the next turn's prompts so far.

use bevy::prelude::*;
use resonant_mind::{
    Bdie, Error, Identity, Line, MemberId, Observation, Priority, Proposal, Reasoner, Summary,
    Thinking, View,
};

use super::{Deciding, Minds, Reasoning};
use crate::{
    Agent, Conversation, Ended, Goals, InConversation, Lore, Member, Members, Memory, Scripted,
    Secrets, Stalled, TheoryOfMind, Typing, Wares,
    bridge::{self, Bridge, Job, Outbox},
    conversation::Floor,
    events::Inferred,
    failure::ReportExt,
    perceive::{Hearing, Unestimated},
    suggestions::Suggesting,
    turn::{Approved, CurrentTurn, Turn},
};

/// The agent's prompts may have changed since the model last read them.
#[derive(Component, Debug, Default)]
#[component(storage = "SparseSet")]
pub(super) struct Stale;

#[derive(Component, Debug)]
#[component(storage = "SparseSet")]
pub(crate) struct Upkeep {
    job: Job<Progress>,
    changes_the_view: bool,
}

impl Upkeep {
    /// Whether an estimate or a summary is still to come.
    pub fn changes_the_view(&self) -> bool {
        self.changes_the_view
    }
}

/// The lines that will be in the next prompt, and are not in history yet.
#[derive(Default)]
struct Coming {
    own: Option<Proposal>,
    typed: Option<(Identity, Observation)>,
}

enum Progress {
    Inferred(MemberId, Bdie),
    Summarised(Summary),
    OnlyWarmingLeft,
    /// With any fault but one in warming, which the next turn will meet and report.
    Done(Option<Error>),
}

pub(super) fn notice(
    mut commands: Commands,
    minds: Minds,
    changed: Query<
        Entity,
        (
            With<InConversation>,
            With<Agent>,
            Or<(
                Changed<Member>,
                Changed<Memory>,
                Changed<Goals>,
                Changed<Secrets>,
                Changed<Lore>,
                Changed<Wares>,
                Changed<Reasoning>,
            )>,
        ),
    >,
    conversations: Query<(Ref<Members>, Ref<Conversation>), Without<Ended>>,
    agents: Query<(), With<Agent>>,
    typists: Query<(), Changed<Typing>>,
) {
    let regrouped = (conversations.iter())
        .filter(|(members, rules)| {
            let is_typing = || members.iter().any(|it| typists.contains(it));
            members.is_changed() || rules.is_changed() || minds.are_new() || is_typing()
        })
        .flat_map(|(members, _)| members.into_inner().iter());
    for agent in regrouped.filter(|&it| agents.contains(it)).chain(changed) {
        commands.entity(agent).try_insert(Stale);
    }
}

pub(super) fn start(
    mut commands: Commands,
    bridge: Res<Bridge>,
    minds: Minds,
    stale: Query<
        (Entity, Option<&InConversation>, Has<Unestimated>),
        (With<Stale>, Without<Upkeep>, Without<Scripted>),
    >,
    conversations: Query<
        (&Members, &Floor, Option<&CurrentTurn>),
        (Without<Ended>, Without<Stalled>),
    >,
    turns: Query<(&Turn, Option<Ref<Approved>>)>,
    busy: Query<(), Or<(With<Deciding>, With<Hearing>)>>,
    typists: Query<(&Member, &Typing)>,
    choosers: Query<&Suggesting>,
) {
    for (entity, conversation, owes_estimate) in stale {
        let place = conversation.and_then(|it| Some((it.0, conversations.get(it.0).ok()?)));
        let mut brief = None;
        let mut coming = Coming::default();
        if let Some((conversation, (members, floor, turn))) = place {
            let turn = turn.map(|turn| **turn);
            if members.iter().chain(turn).any(|it| busy.contains(it)) {
                continue;
            }
            let own = turn.and_then(|it| turns.get(it).ok().filter(|it| it.0.speaker == entity));
            let own = own.and_then(|it| it.1);
            // A player waits for suggestions, which start later in the frame that approves a line.
            let is_new = own.as_ref().is_some_and(Ref::is_added);
            if (choosers.iter_many(members.iter())).any(|it| is_new || it.is_writing()) {
                continue;
            }
            brief = minds.brief(entity, conversation, floor, 0);
            coming.own = own.map(|it| it.0.clone());
            let mut typed = typists.iter_many(members.iter());
            let typed = typed.find(|it| (1..=Line::MAX_CHARS).contains(&it.1.len()));
            coming.typed = typed.map(|(who, text)| (who.0.clone(), Observation::of_words(&text.0)));
        }
        commands.entity(entity).try_remove::<(Stale, Unestimated)>();
        let Some(brief) = brief.filter(|brief| !brief.view.others.is_empty()) else {
            continue;
        };
        let changes_the_view = owes_estimate || brief.view.history.needs_summary();
        let models = brief.models.clone();
        let job = brief.spawn(&bridge, move |reasoner, view, outbox| async move {
            let (recall, known) = (models.recall().await, view.clone());
            bridge::blocking(move || recall.prepare(&known)).await?;
            let outcome = keep_up(reasoner, view, owes_estimate, coming, &outbox).await;
            outbox.send(Progress::Done(outcome.err()));
            Ok(())
        });
        (commands.entity(entity)).try_insert(Upkeep {
            job,
            changes_the_view,
        });
    }
}

async fn keep_up(
    mut reasoner: Reasoner,
    mut view: View,
    owes_estimate: bool,
    coming: Coming,
    outbox: &Outbox<Progress>,
) -> Result<(), Error> {
    reasoner.priority = match reasoner.priority {
        Priority::Player => Priority::Normal,
        _ => Priority::Background,
    };
    if owes_estimate
        && reasoner.thinking != Thinking::Plain
        && let Some(partner) = view.partner().map(|partner| partner.id.clone())
        && view.is_answering()
    {
        let estimate = reasoner.infer(&view).await?;
        outbox.send(Progress::Inferred(partner, estimate.clone()));
        view.estimate = Some(estimate).filter(|it| *it != default());
    }
    let mut is_crowded = view.history.needs_summary();
    loop {
        if is_crowded {
            let Some(summary) = reasoner.summarise(&view).await? else {
                return Ok(());
            };
            view.history.condense(summary.clone());
            outbox.send(Progress::Summarised(summary));
        }
        outbox.send(Progress::OnlyWarmingLeft);
        let mut soon = view.clone();
        (coming.own.iter()).for_each(|line| soon.history.perform(line));
        if let Some((who, words)) = coming.typed.clone() {
            soon.history.hear(who, words);
        }
        if reasoner.warm_up(&soon).await.unwrap_or(true) || is_crowded {
            return Ok(());
        }
        is_crowded = true;
    }
}

pub(super) fn receive(
    mut commands: Commands,
    agents: Query<(
        Entity,
        &mut Upkeep,
        &mut TheoryOfMind,
        &mut Memory,
        Has<InConversation>,
    )>,
) {
    for (entity, mut upkeep, mut theory, mut memory, is_in_conversation) in agents {
        if !is_in_conversation {
            commands.entity(entity).try_remove::<Upkeep>();
        }
        while let Some(news) = upkeep.job.poll() {
            match news.unwrap_or(Progress::Done(None)) {
                Progress::Inferred(partner, estimate) => {
                    theory.0.insert(partner, estimate.clone());
                    commands.trigger(Inferred { entity, estimate });
                }
                // The job goes on to warm the new prompts, so this must not mark them stale.
                Progress::Summarised(summary) => memory.bypass_change_detection().condense(summary),
                Progress::OnlyWarmingLeft => upkeep.changes_the_view = false,
                Progress::Done(fault) => {
                    commands.entity(entity).try_remove::<Upkeep>();
                    fault
                        .into_iter()
                        .for_each(|it| commands.report_once(entity, it));
                }
            }
        }
    }
}
