//! Keeps what an agent reasons from up to date between turns.

use bevy::{platform::collections::HashSet, prelude::*};
use resonant_mind::Goal;

use super::Upkeep;
use crate::{
    Agent, Feelings, Goals, InConversation, Member, Members, Memory, PersonaAsset, Secrets,
    events::SecretReleased,
    perceive::{Hearing, Unestimated},
};

pub(super) fn release_secrets(
    mut commands: Commands,
    personas: Res<Assets<PersonaAsset>>,
    agents: Query<
        (Entity, &Agent, &Feelings, &mut Secrets),
        (
            With<InConversation>,
            Or<(
                Changed<Secrets>,
                Changed<Feelings>,
                Changed<Member>,
                Changed<InConversation>,
            )>,
        ),
    >,
) {
    for (entity, agent, feelings, mut secrets) in agents {
        let persona = personas.get(&agent.persona);
        for secret in persona.iter().flat_map(|it| &it.secrets) {
            for to in secrets.newly_earned(secret, feelings) {
                let id = secret.id.clone();
                match &to {
                    Some(confidant) => secrets.release_to(&id, confidant.clone()),
                    None => secrets.release(&id),
                }
                commands.trigger(SecretReleased { entity, id, to });
            }
        }
    }
}

/// Tells the author, once, of each goal whose limit may not be what they meant.
pub(super) fn check_goals(
    personas: Res<Assets<PersonaAsset>>,
    agents: Query<(&Agent, &Member, &Goals), Or<(Changed<Goals>, Changed<Member>)>>,
    mut told: Local<HashSet<String>>,
) {
    for (agent, member, goals) in agents {
        let persona = personas.get(&agent.persona);
        for goal in goals.iter().chain(persona.iter().flat_map(|it| &it.goals)) {
            if let Some(fault) = Goal::parse(goal)
                .fault
                .filter(|_| told.insert(goal.clone()))
            {
                warn!("{}'s goal {goal:?}: {fault}", member.name);
            }
        }
    }
}

/// Turns each agent's memory to the thread that it shares with its company.
pub(super) fn meet(
    mut commands: Commands,
    agents: Query<(Entity, &InConversation, &mut Memory), Without<Hearing>>,
    conversations: Query<Ref<Members>>,
    identities: Query<Ref<Member>>,
) {
    for (entity, &InConversation(conversation), mut memory) in agents {
        let Ok(members) = conversations.get(conversation) else {
            continue;
        };
        let others = || identities.iter_many(members.iter().filter(|&it| it != entity));
        let is_due =
            members.is_changed() || memory.is_changed() || others().any(|it| it.is_added());
        if is_due
            && memory
                .bypass_change_detection()
                .meet(others().map(|it| it.id.clone()))
        {
            memory.set_changed();
            // A summary that is under way is of the other thread.
            commands
                .entity(entity)
                .try_remove::<(Upkeep, Unestimated)>();
        }
    }
}
