use std::fmt;

use bevy::{ecs::system::SystemParam, prelude::*};
use resonant_mind::{
    Error, MemberId, Meter, Priority, Prompts, Reasoner, Thinking, View, derive_seed,
};

use super::{KeepsCalls, PromptTemplates, Reasoning};
use crate::{
    Actions, Agent, Conversation, Facts, Feelings, Goals, KnowsSecrets, Lore, Member, Members,
    Memory, Models, News, PersonaAsset, Player, Secrets, Spending, TheoryOfMind,
    bridge::{Bridge, Job, Outbox},
    conversation::Floor,
};

/// Gathers what one agent reasons from. Of anyone else, it reads only the [`Member`].
#[derive(SystemParam)]
pub(crate) struct Minds<'w, 's> {
    models: Res<'w, Models>,
    templates: Res<'w, PromptTemplates>,
    spending: Res<'w, Spending>,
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
    inner_lives: Query<
        'w,
        's,
        (
            &'static Feelings,
            &'static Secrets,
            &'static News,
            Has<KnowsSecrets>,
        ),
    >,
    extras: Query<
        'w,
        's,
        (
            Option<&'static Facts>,
            Option<&'static Lore>,
            Option<&'static Actions>,
        ),
    >,
    members: Query<'w, 's, (&'static Member, Has<Player>)>,
    conversations: Query<'w, 's, (&'static Conversation, &'static Members, Has<KeepsCalls>)>,
}

impl Minds<'_, '_> {
    /// What the agent reasons from, `lines_ahead` lines from now.
    pub fn brief(
        &self,
        entity: Entity,
        conversation: Entity,
        floor: &Floor,
        lines_ahead: u32,
    ) -> Option<Brief> {
        let (agent, goals, memory, theory, &reasoning) = self.agents.get(entity).ok()?;
        let (rules, members, is_traced) = self.conversations.get(conversation).ok()?;
        let others = || (self.members).iter_many(members.iter().filter(|&it| it != entity));
        let persona = (**self.personas.get(&agent.persona)?).clone();
        let identities = others().map(|(other, _)| other.0.clone()).collect();
        let turns = floor.turns + lines_ahead;
        let mut view = View::new(persona, &rules.setting, identities);
        view.goals.clone_from(goals);
        view.history.clone_from(memory);
        let (feelings, secrets, news, knows_secrets) = self.inner_lives.get(entity).ok()?;
        let (facts, lore, actions) = self.extras.get(entity).ok()?;
        view.facts
            .extend(facts.into_iter().flat_map(|it| it.0.clone()));
        view.knowledge
            .extend(lore.into_iter().flat_map(|it| it.0.clone()));
        view.knowledge
            .extend(news.iter().map(|it| it.as_str().into()));
        view.released.clone_from(&secrets.released);
        view.confidants.clone_from(&secrets.confidants);
        (view.knows_secrets, view.mood) = (knows_secrets, feelings.mood);
        view.actions
            .extend(actions.into_iter().flat_map(Actions::allowed));
        let with_player = others().any(|(_, is_player)| is_player);
        (view.turns, view.leads) = (turns as usize, !with_player);
        view.closing =
            (rules.max_turns).is_some_and(|most| turns > 0 && turns + members.len() as u32 >= most);
        view.has_last_word = view.closing && rules.max_turns == Some(turns + 1);

        let id = self.members.get(entity).ok()?.0.id.clone();
        let mut brief = Brief {
            view,
            theory: theory.clone(),
            feelings: feelings.clone(),
            reasoning,
            with_player,
            seed: derive_seed(rules.seed, format_args!("{id}/{turns}/{}", floor.failures)),
            id,
            models: self.models.clone(),
            prompts: self.templates.0.clone(),
            meter: (**self.spending).clone(),
            is_traced,
        };
        brief.turn_to_partner();
        Some(brief)
    }

    /// Whether the models or the templates have just been replaced.
    pub fn are_new(&self) -> bool {
        self.models.is_changed() || self.templates.is_changed()
    }
}

/// All that one piece of an agent's reasoning depends on.
#[derive(Clone)]
pub(crate) struct Brief {
    pub view: View,
    theory: TheoryOfMind,
    feelings: Feelings,
    reasoning: Reasoning,
    with_player: bool,
    id: MemberId,
    seed: u64,
    pub models: Models,
    prompts: Prompts,
    meter: Meter,
    pub is_traced: bool,
}

impl Brief {
    /// Takes up the estimate of, and the feelings toward, whomever the view now answers.
    pub fn turn_to_partner(&mut self) {
        if let Some(partner) = self.view.partner().map(|it| it.id.clone()) {
            let estimate = self.theory.of(&partner);
            self.view.estimate = estimate.filter(|it| **it != default()).cloned();
            self.view.relationship = self.feelings.toward(&partner);
        }
    }

    /// Whether both would lead to the same thoughts on the same models.
    pub fn matches(&self, other: &Self) -> bool {
        (&self.view, self.reasoning, self.seed) == (&other.view, other.reasoning, other.seed)
    }

    /// Runs `work` once the language model has loaded.
    pub fn spawn<T, F>(
        self,
        bridge: &Bridge,
        work: impl FnOnce(Reasoner, View, Outbox<T>) -> F + Send + 'static,
    ) -> Job<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let turnstile = bridge.turnstile();
        bridge.spawn(|outbox| async move {
            let place = turnstile.await;
            let mut reasoner = Reasoner::new(self.models.language.get().await?, self.prompts);
            let is_slow = reasoner.model.is_slow();
            // A server's answers do not depend on the order of its calls.
            let _place = place.filter(|_| is_slow);
            reasoner.thinking =
                self.reasoning
                    .thinking
                    .unwrap_or(match self.with_player && is_slow {
                        true => Thinking::Quick,
                        false => Thinking::Deliberate,
                    });
            reasoner.priority = match self.with_player {
                true => Priority::Player,
                false => Priority::Normal,
            };
            reasoner.ensemble = self.reasoning.ensemble;
            reasoner.longest_line = self.reasoning.longest_line;
            (reasoner.seed, reasoner.meter, reasoner.agent) =
                (self.seed, self.meter, Some(self.id));
            work(reasoner, self.view, outbox).await
        })
    }
}

impl fmt::Debug for Brief {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Brief")
            .field(&self.id)
            .finish_non_exhaustive()
    }
}
