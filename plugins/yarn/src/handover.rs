//! Handing the talk to an agent's mind, and taking it back.

use std::sync::{
    Arc, PoisonError,
    atomic::{AtomicBool, Ordering},
};

use bevy::prelude::*;
use bevy_resonant_minds::{
    Scripted, WaysOut,
    mind::{DirectionKind, WayOut},
    prelude::*,
};
use bevy_yarnspinner::prelude::*;

use crate::{
    Script,
    run::{Handover, Run},
};

const OUTCOMES: [&str; 3] = ["deal", "confession", "farewell"];

type Arguments = In<(String, Option<String>)>;

pub(crate) fn add_commands(runner: &mut DialogueRunner, scene: Entity, commands: &mut Commands) {
    let way_out = move |In((name, words)): Arguments, mut runs: Query<&mut Run>| {
        if words.is_none() && !OUTCOMES.contains(&name.as_str()) {
            error!("the way out {name} needs the player's words, or to be one of {OUTCOMES:?}");
        } else if let Ok(mut run) = runs.get_mut(scene) {
            run.ways_out.push((name, words));
        }
    };
    let improvise = move |In((name, goal)): Arguments,
                          mut runs: Query<(&mut Run, &Members)>,
                          agents: Query<(Entity, &Member), With<Agent>>| {
        let is_over = Arc::new(AtomicBool::new(true));
        if let Ok((mut run, members)) = runs.get_mut(scene)
            && let Some((agent, _)) = agents
                .iter_many(members.iter())
                .find(|it| it.1.name == name)
        {
            is_over.store(false, Ordering::Relaxed);
            let is_over = is_over.clone();
            run.handover = Some(Handover {
                agent,
                goal,
                is_over,
            });
        } else {
            error!("{name} cannot improvise, as no agent in the conversation has that name");
        }
        is_over
    };
    let (way_out, improvise) = (
        commands.register_system(way_out),
        commands.register_system(improvise),
    );
    for system in [way_out.entity(), improvise.entity()] {
        commands.entity(system).insert(ChildOf(scene));
    }
    (runner.commands_mut().add_command("way_out", way_out)).add_command("improvise", improvise);
}

/// What a script has made of an agent, so that it can be undone.
#[derive(Clone, Component, PartialEq)]
pub(crate) enum Part {
    Performs,
    /// With this goal.
    Improvises(Option<String>),
}

pub(crate) fn cast(
    mut commands: Commands,
    scripts: Query<Option<&Run>, With<Script>>,
    agents: Query<
        (Entity, Option<&InConversation>, Option<&Part>, &mut Goals),
        Or<(With<InConversation>, With<Part>)>,
    >,
) {
    for (agent, joined, old, mut goals) in agents {
        let script = joined.and_then(|it| scripts.get(it.0).ok());
        let handover = script.flatten().and_then(|it| it.handover.as_ref());
        let new = script.map(|_| match handover.filter(|it| it.agent == agent) {
            Some(handover) => Part::Improvises(handover.goal.clone()),
            None => Part::Performs,
        });
        if new.as_ref() == old {
            continue;
        }
        let mut agent = commands.entity(agent);
        agent.try_remove::<(Part, Scripted)>();
        if let Some(Part::Improvises(goal)) = old {
            goals.retain(|it| Some(it) != goal.as_ref());
            agent.try_remove::<WaysOut>();
        }
        match new {
            Some(Part::Performs) => _ = agent.try_insert((Part::Performs, Scripted)),
            Some(Part::Improvises(goal)) => {
                goals.splice(..0, goal.clone());
                let ways = script.flatten().into_iter().flat_map(|it| &it.ways_out);
                let ways =
                    ways.filter_map(|(name, words)| Some(WayOut::new(name, words.as_ref()?)));
                agent.try_insert((Part::Improvises(goal), WaysOut(ways.collect())));
            }
            None => {}
        }
    }
}

impl Run {
    /// Resumes the script, if `agent` is improvising and that is one of the ways out.
    fn reach(&mut self, agent: Entity, name: &str) -> bool {
        let is_a_way = self.ways_out.iter().any(|it| it.0 == name);
        let Some(handover) = self.handover.take_if(|it| is_a_way && it.agent == agent) else {
            return false;
        };
        self.ways_out.clear();
        *self.reached.lock().unwrap_or_else(PoisonError::into_inner) = name.into();
        handover.is_over.store(true, Ordering::Relaxed);
        true
    }
}

pub(crate) fn take_way_out(taken: On<WayOutTaken>, runs: Query<&mut Run>) {
    for mut run in runs {
        run.reach(taken.entity, &taken.name);
    }
}

pub(crate) fn notice_outcome(
    said: On<LineFinished>,
    mut commands: Commands,
    mut runs: Query<&mut Run>,
) {
    let Ok(mut run) = runs.get_mut(said.conversation) else {
        return;
    };
    let confesses = (said.direction.iter()).any(|it| it.kind == DirectionKind::Confess);
    let outcomes = OUTCOMES
        .iter()
        .zip([said.deal.is_some(), confesses, said.farewell]);
    if (outcomes.filter(|it| it.1)).any(|it| run.reach(said.entity, it.0)) && said.farewell {
        commands.entity(said.conversation).try_remove::<Ended>();
    }
}
