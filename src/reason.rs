use bevy::{ecs::system::SystemParam, prelude::*};
use resonant_mind::{
    Bdie, Ensemble, Error, MemberId, Priority, Prompts, Proposal, Reasoner, Thinking, Thought,
    View, derive_seed,
};

use crate::{
    Agent, Conversation, Goals, Member, Members, Memory, Models, PersonaAsset, Player, Stalled,
    TheoryOfMind,
    bridge::{Bridge, Job},
    conversation::Floor,
    events::{Drafted, Failed, Inferred, Proposed},
    failure::{self, ReportExt},
    turn::{Approved, Turn, TurnIn, UnderReview},
};

/// How an agent decides what to say.
#[derive(Clone, Component, Copy, Debug, Default)]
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
/// [`approve`](crate::DialogueCommandsExt::approve).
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

/// Gathers what one agent reasons from. Of anyone else, it reads only the [`Member`].
#[derive(SystemParam)]
pub(crate) struct Minds<'w, 's> {
    models: Res<'w, Models>,
    templates: Res<'w, PromptTemplates>,
    personas: Res<'w, Assets<PersonaAsset>>,
    agents: Query<
        'w,
        's,
        (
            &'static Agent,
            &'static Goals,
            &'static Memory,
            &'static TheoryOfMind,
            &'static Reasoning,
        ),
    >,
    members: Query<'w, 's, (&'static Member, Has<Player>)>,
    conversations: Query<'w, 's, (&'static Conversation, &'static Members, &'static Floor)>,
}

impl Minds<'_, '_> {
    /// The agent's view, and its reasoner once the language model has loaded.
    pub fn of(
        &self,
        entity: Entity,
        conversation: Entity,
    ) -> Option<(
        View,
        impl Future<Output = Result<Reasoner, Error>> + Send + use<>,
    )> {
        let (agent, goals, memory, theory, &reasoning) = self.agents.get(entity).ok()?;
        let (rules, members, floor) = self.conversations.get(conversation).ok()?;
        let others = || {
            self.members
                .iter_many(members.iter().filter(|&member| member != entity))
        };
        let persona = (**self.personas.get(&agent.persona)?).clone();
        let mut view = View::new(
            persona,
            &rules.setting,
            others().map(|(other, _)| other.0.clone()).collect(),
        );
        view.goals.clone_from(goals);
        view.history.clone_from(memory);
        view.estimate = view
            .partner()
            .and_then(|partner| theory.of(&partner.id))
            .cloned();
        view.closing = rules
            .max_turns
            .is_some_and(|most| floor.turns > 0 && floor.turns + members.len() as u32 >= most);

        let with_player = others().any(|(_, is_player)| is_player);
        let id = &self.members.get(entity).ok()?.0.id;
        let seed = derive_seed(
            rules.seed,
            format_args!("{id}/{}/{}", floor.turns, floor.failures),
        );
        let (language, prompts) = (self.models.language.clone(), self.templates.0.clone());
        let reasoner = async move {
            let mut reasoner = Reasoner::new(language.get().await?, prompts);
            let hurried = with_player && reasoner.model.is_slow();
            reasoner.thinking = reasoning.thinking.unwrap_or(if hurried {
                Thinking::Quick
            } else {
                Thinking::Deliberate
            });
            reasoner.ensemble = reasoning.ensemble;
            reasoner.priority = if with_player {
                Priority::Player
            } else {
                Priority::Normal
            };
            reasoner.seed = seed;
            Ok(reasoner)
        };
        Some((view, reasoner))
    }
}

/// The speaker is deciding what to say.
#[derive(Component, Debug)]
pub(crate) struct Deciding {
    job: Job<Step>,
    partner: Option<MemberId>,
}

enum Step {
    Thought(Thought),
    /// A quick thinker leaves its estimate of the partner until it is speaking.
    Decided(Box<Proposal>, Option<Box<(Reasoner, View)>>),
}

/// An agent is estimating a partner's mind, for its next turn.
#[derive(Component, Debug)]
pub(crate) struct Estimating(MemberId, Job<Bdie>);

pub(crate) fn start(
    mut commands: Commands,
    bridge: Res<Bridge>,
    minds: Minds,
    turns: Query<
        (Entity, &Turn, &TurnIn),
        (Without<Deciding>, Without<UnderReview>, Without<Approved>),
    >,
    newcomers: Query<&Members, Changed<Members>>,
) {
    // The model loads while the player types a first line.
    if newcomers.iter().any(|members| members.len() > 1) {
        minds.models.language.warm_up(&bridge);
    }
    for (entity, turn, &TurnIn(conversation)) in turns {
        let Some((view, reasoner)) = minds.of(turn.speaker, conversation) else {
            commands.entity(entity).try_despawn();
            continue;
        };
        let partner = view.partner().map(|partner| partner.id.clone());
        let job = bridge.spawn(|outbox| async move {
            let (reasoner, thoughts) = (reasoner.await?, outbox.clone());
            let proposal = reasoner
                .propose(view.clone(), move |thought| {
                    thoughts.send(Step::Thought(thought))
                })
                .await?;
            let estimate_later = reasoner.thinking == Thinking::Quick && view.is_answering();
            outbox.send(Step::Decided(
                Box::new(proposal),
                estimate_later.then(|| Box::new((reasoner, view))),
            ));
            Ok(())
        });
        commands
            .entity(entity)
            .try_insert(Deciding { job, partner });
    }
}

pub(crate) fn receive(
    mut commands: Commands,
    bridge: Res<Bridge>,
    turns: Query<(Entity, &mut Turn, &TurnIn, &Deciding)>,
    mut speakers: Query<(&mut TheoryOfMind, Has<NeedsReview>)>,
    mut floors: Query<&mut Floor>,
) {
    for (turn_entity, mut turn, &TurnIn(conversation), Deciding { job, partner }) in turns {
        let entity = turn.speaker;
        let Ok((mut theory, needs_review)) = speakers.get_mut(entity) else {
            continue;
        };
        while let Some(step) = job.poll() {
            match step {
                Ok(Step::Thought(Thought::Inferred(estimate))) => {
                    theory.0.extend(partner.clone().zip(Some(estimate.clone())));
                    commands.trigger(Inferred { entity, estimate });
                }
                Ok(Step::Thought(Thought::Drafted(index, text))) => commands.trigger(Drafted {
                    entity,
                    index,
                    text,
                }),
                Ok(Step::Thought(_)) => {}
                Ok(Step::Decided(proposal, later)) => {
                    let (proposal, later) = (*proposal, later.map(|later| *later));
                    turn.reasoning_time = turn.since.elapsed();
                    if let Some(((reasoner, view), partner)) = later.zip(partner.clone()) {
                        let job = bridge.run(async move { reasoner.infer(&view).await });
                        commands.entity(entity).try_insert(Estimating(partner, job));
                    }
                    let mut turn = commands.entity(turn_entity);
                    match needs_review {
                        true => turn.try_insert(UnderReview(proposal.clone())),
                        false => turn.try_insert(Approved(proposal.clone())),
                    }
                    .try_remove::<Deciding>();
                    commands.trigger(Proposed { entity, proposal });
                }
                Err(error) => {
                    if let Ok(mut floor) = floors.get_mut(conversation) {
                        floor.failures += 1;
                        floor.silent_since = None;
                    }
                    commands.entity(turn_entity).try_despawn();
                    commands.entity(conversation).try_insert(Stalled);
                    let failed = Failed {
                        entity,
                        error,
                        lost_turn_in: Some(conversation),
                    };
                    commands.queue(|world: &mut World| failure::raise(world, failed));
                }
            }
        }
    }
}

pub(crate) fn receive_estimates(
    mut commands: Commands,
    agents: Query<(Entity, &Estimating, &mut TheoryOfMind)>,
) {
    for (entity, Estimating(partner, job), mut theory) in agents {
        let Some(outcome) = job.poll() else { continue };
        commands.entity(entity).try_remove::<Estimating>();
        match outcome {
            Ok(estimate) => {
                theory.0.insert(partner.clone(), estimate.clone());
                commands.trigger(Inferred { entity, estimate });
            }
            Err(error) => commands.report(entity, error),
        }
    }
}
