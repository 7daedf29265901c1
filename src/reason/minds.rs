use std::fmt;

use bevy::{ecs::system::SystemParam, prelude::*};
use resonant_mind::{
    Error, Filter, MemberId, Meter, Priority, Prompts, Reasoner, Thinking, View, derive_seed,
};

use super::{KeepsCalls, PromptTemplates, Reasoning};
use crate::{
    Actions, Agent, ContentFilter, Conversation, Facts, Feelings, Goals, KnowsSecrets, Lore,
    Member, Members, Memory, Models, News, PersonaAsset, Player, Secrets, Spending, Suggestions,
    TheoryOfMind, Wares, WaysOut,
    bridge::{Bridge, Job, Outbox},
    casting::Casting,
    conversation::Floor,
    postbox::Postbox,
};

/// Gathers what one agent reasons from. Of anyone else, it reads only the [`Member`].
#[derive(SystemParam)]
pub(crate) struct Minds<'w, 's> {
    models: Res<'w, Models>,
    templates: Res<'w, PromptTemplates>,
    spending: Res<'w, Spending>,
    filter: Res<'w, ContentFilter>,
    postbox: Res<'w, Postbox>,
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
            &'static Casting,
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
            Option<&'static Wares>,
            Option<&'static WaysOut>,
        ),
    >,
    members: Query<'w, 's, (&'static Member, Has<Player>)>,
    suggesting: Query<'w, 's, (), With<Suggestions>>,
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
        let (rules, members, is_traced) = self.conversations.get(conversation).ok()?;
        let others = || (self.members).iter_many(members.iter().filter(|&it| it != entity));
        let turns = floor.turns + lines_ahead;
        let mut brief = self.alone(entity, 0)?;
        let moment = format!("{}/{turns}/{}", brief.id, floor.failures);
        (brief.seed, brief.is_traced) = (derive_seed(rules.seed, moment), is_traced);
        brief.with_player = others().any(|(_, is_player)| is_player);

        let view = &mut brief.view;
        view.history.clone_from(self.agents.get(entity).ok()?.2);
        view.setting.clone_from(&rules.setting);
        view.others = others().map(|(other, _)| other.0.clone()).collect();
        view.is_suggesting = members.iter().any(|it| self.suggesting.contains(it));
        (view.turns, view.leads) = (turns as usize, !brief.with_player);
        view.closing =
            (rules.max_turns).is_some_and(|most| turns > 0 && turns + members.len() as u32 >= most);
        view.has_last_word = view.closing && rules.max_turns == Some(turns + 1);
        brief.turn_to_partner();
        Some(brief)
    }

    /// What it reasons from with nobody there, and no talk in mind.
    pub fn alone(&self, entity: Entity, seed: u64) -> Option<Brief> {
        let (agent, goals, _, theory, &reasoning, casting) = self.agents.get(entity).ok()?;
        let persona = (**self.personas.get(&agent.persona)?).clone();
        let mut view = View::new(persona, "", Vec::new());
        view.goals.clone_from(goals);
        let (feelings, secrets, news, knows_secrets) = self.inner_lives.get(entity).ok()?;
        let (facts, lore, actions, wares, ways_out) = self.extras.get(entity).ok()?;
        view.facts = facts.map_or_else(default, |it| it.0.clone());
        view.wares = wares.map_or_else(default, |it| it.0.clone());
        view.ways_out = ways_out.map_or_else(default, |it| it.0.clone());
        view.actions = actions.map_or_else(default, Actions::allowed);
        view.knowledge = lore.map_or_else(default, |it| it.0.clone());
        (view.knowledge).extend(news.iter().map(|it| it.as_str().into()));
        view.released.clone_from(&secrets.released);
        view.confidants.clone_from(&secrets.confidants);
        (view.knows_secrets, view.mood) = (knows_secrets, feelings.mood);
        view.language = casting.language;
        Some(Brief {
            view,
            theory: theory.clone(),
            feelings: feelings.clone(),
            reasoning,
            with_player: false,
            seed,
            id: self.members.get(entity).ok()?.0.id.clone(),
            models: self.models.clone(),
            prompts: self.templates.0.clone().in_language(casting.language),
            filter: self.filter.for_agent(entity, self.postbox.clone()),
            meter: (**self.spending).clone(),
            is_traced: false,
        })
    }

    /// Whether the models, the templates or the filter have just been replaced.
    pub fn are_new(&self) -> bool {
        self.models.is_changed() || self.templates.is_changed() || self.filter.is_changed()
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
    pub prompts: Prompts,
    filter: Filter,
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
            reasoner.filter = self.filter;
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
