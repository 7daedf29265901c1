//! Keeps each player's suggestions in step with the talk. They are written while the agent still speaks.

use bevy::prelude::*;
use resonant_mind::{Line, Menu, Proposal};

use crate::{
    Agent, Conversation, Ended, Goals, InConversation, Member, Members, Memory, Scripted, Secrets,
    Stalled, Wares, WaysOut,
    agent::Suggestions,
    bridge::{Bridge, Job},
    conversation::Floor,
    events::Suggested,
    express::Playback,
    failure::ReportExt,
    reason::Minds,
    turn::{Approved, CurrentTurn, Turn},
};

#[derive(Component, Debug, Default)]
pub(crate) struct Suggesting {
    /// The agent who would be answered, and how many lines will have been spoken by then.
    moment: Option<(Entity, u32)>,
    menu: Option<Menu>,
    job: Option<Job<Vec<Line>>>,
    /// They wait here until the agent's line has begun.
    ready: Option<Vec<Line>>,
}

impl Suggesting {
    pub fn is_writing(&self) -> bool {
        self.job.is_some()
    }
}

pub(crate) fn offer(
    mut commands: Commands,
    bridge: Res<Bridge>,
    minds: Minds,
    players: Query<(
        Entity,
        &Member,
        Option<&InConversation>,
        &mut Suggestions,
        &mut Suggesting,
    )>,
    conversations: Query<
        (
            &Conversation,
            &Members,
            &Floor,
            Option<&CurrentTurn>,
            Has<Stalled>,
        ),
        Without<Ended>,
    >,
    turns: Query<(&Turn, &Approved, &Playback)>,
    improvisers: Query<(), (With<Agent>, With<Member>, Without<Scripted>)>,
    changed: Query<
        (),
        Or<(
            Changed<Memory>,
            Changed<Goals>,
            Changed<Secrets>,
            Changed<Wares>,
            Changed<WaysOut>,
        )>,
    >,
) {
    for (entity, player, joined, mut shown, mut state) in players {
        let place = joined.and_then(|it| Some((it.0, conversations.get(it.0).ok()?)));
        let mut coming: Option<(&Proposal, &Playback)> = None;
        let moment = place.and_then(|(_, (rules, members, floor, turn, is_stalled))| {
            if !floor.queue.is_empty() {
                return None;
            }
            if let Some(turn) = turn {
                let (turn, approved, playback) = turns.get(**turn).ok()?;
                coming = Some((approved, playback));
                let goes_on = rules
                    .ending(&approved.line, floor.turns + 1, members)
                    .is_none();
                let is_theirs = goes_on && improvisers.contains(turn.speaker);
                return is_theirs.then_some((turn.speaker, floor.turns + 1));
            }
            let last = floor.last.map(|it| it.0);
            let awaits_reply = last == Some(entity) && !(is_stalled || floor.is_held);
            let mut agents = last.into_iter().chain(members.iter());
            let agent = agents.find(|&it| members.contains(&it) && improvisers.contains(it));
            agent.filter(|_| !awaits_reply).map(|it| (it, floor.turns))
        });

        let is_due = moment != state.moment || moment.is_some_and(|it| changed.contains(it.0));
        if is_due {
            let brief = moment
                .zip(place)
                .and_then(|((agent, _), (conversation, place))| {
                    let mut brief =
                        minds.brief(agent, conversation, place.2, coming.is_some().into())?;
                    coming
                        .iter()
                        .for_each(|it| brief.view.history.perform(it.0));
                    brief.view.others = vec![player.0.clone()];
                    Some(brief)
                });
            let menu = brief
                .as_ref()
                .map(|it| it.view.menu(&it.prompts))
                .transpose();
            let menu = menu.map_err(|it| commands.report_once(entity, it));
            let menu = menu.unwrap_or_default();
            if menu != state.menu || moment != state.moment {
                (state.job, state.ready) = (None, None);
                shown.set_if_neq(default());
                match brief.zip(menu.clone()) {
                    Some((brief, menu)) if menu.has_room() => {
                        state.job = Some(brief.spawn(&bridge, |reasoner, view, out| async move {
                            reasoner.suggest(&view, menu).await.map(|it| out.send(it))
                        }));
                    }
                    other => state.ready = other.map(|it| it.1.lines(Vec::new())),
                }
            }
            (state.moment, state.menu) = (moment, menu);
        }

        if let Some(written) = state.job.as_ref().and_then(Job::poll) {
            // If the language model has failed, the next turn will say so.
            let authored = || Some(state.menu.clone()?.lines(Vec::new()));
            (state.ready, state.job) = (written.ok().or_else(authored), None);
        }
        if let Some((conversation, _)) = place
            && let Some(lines) =
                (state.ready).take_if(|_| coming.is_none_or(|it| it.1.has_started()))
        {
            shown.0.clone_from(&lines);
            commands.trigger(Suggested {
                entity,
                conversation,
                lines,
            });
        }
    }
}
