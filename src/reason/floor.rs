//! Starts each turn: with a line that the game gave, or with an agent's deciding.

use bevy::prelude::*;
use resonant_mind::{Error, ErrorKind};

use super::{Deciding, Forethought, Minds};
use crate::{
    Agent, Conversation, Ended, Member, Members, Player, Stalled,
    bridge::Bridge,
    conversation::{Floor, Seating},
    failure::ReportExt,
    perceive::Hearing,
    script::Words,
    turn::{Approved, CurrentTurn, Turn, TurnIn},
};

pub(super) fn give(
    mut commands: Commands,
    bridge: Res<Bridge>,
    minds: Minds,
    seating: Seating,
    conversations: Query<
        (
            Entity,
            &Conversation,
            &Members,
            &mut Floor,
            Option<&mut Forethought>,
            Has<Stalled>,
        ),
        (Without<CurrentTurn>, Without<Ended>),
    >,
    busy: Query<(), Or<(With<Hearing>, (With<Agent>, Without<Member>))>>,
    voiceless: Query<(), (Without<Agent>, Without<Player>)>,
) {
    for (entity, conversation, members, mut floor, forethought, is_stalled) in conversations {
        if members.iter().any(|member| busy.contains(member)) {
            continue;
        }
        let present = seating.present(members);
        let has_player = present.iter().any(|&member| seating.is_player(member));
        let next = floor.again.take().or_else(|| match floor.last {
            _ if has_player && floor.is_held => None,
            None if has_player => conversation.opener,
            None => conversation.opener.or(present.first().copied()),
            Some((speaker, expected)) => seating.after(members, &floor, speaker, expected),
        });
        let next = next.filter(|&next| !seating.is_player(next) && present.contains(&next));
        let next = next.filter(|&next| !seating.is_scripted(next));
        floor.queue.retain(|request| {
            let speaker = request.speaker;
            if voiceless.contains(speaker) {
                let message =
                    "the line cannot be said: the speaker is neither an `Agent` nor a `Player`";
                commands.report(speaker, Error::new(ErrorKind::BadInput, message));
            }
            members.contains(&speaker) && !voiceless.contains(speaker)
        });
        let forethought = forethought.and_then(|mut it| {
            commands.entity(entity).try_remove::<Forethought>();
            it.take()
        });

        if let Some(speaker) = floor.queue.front().map(|it| it.speaker) {
            // One who has only just been spawned is seated next frame.
            let Some(request) = floor.queue.pop_front_if(|_| present.contains(&speaker)) else {
                continue;
            };
            let turn = Turn::new(speaker, &floor, present.len());
            let turn = (turn, TurnIn(entity), request.receipt);
            match request.words {
                Words::Written(line) => _ = commands.spawn((turn, Approved((*line).into()))),
                Words::Directed(cue) => {
                    if let Some(mut brief) = minds.brief(speaker, entity, &floor, 0) {
                        brief.view.cue = Some(cue);
                        let deciding = Deciding::new(brief, &bridge);
                        commands.spawn((turn, deciding.calls.clone(), deciding));
                    }
                }
            }
            commands.entity(entity).try_remove::<Stalled>();
            floor.is_held = false;
        } else if let Some(speaker) = next.filter(|_| !is_stalled && present.len() > 1)
            && let Some(brief) = minds.brief(speaker, entity, &floor, 0)
        {
            let under_way = forethought.filter(|(then, _)| then.matches(&brief));
            let deciding = under_way.map_or_else(|| Deciding::new(brief, &bridge), |it| it.1);
            let turn = Turn::new(speaker, &floor, present.len());
            commands.spawn((turn, TurnIn(entity), deciding.calls.clone(), deciding));
        }
    }
}
