//! A conversation of stand-ins, which the game's agents and saves know nothing of.

use std::time::Duration;

use bevy::prelude::*;
use bevy_resonant_minds::{Deadline, StableId, Trace, Transcript, mind::MemberId, prelude::*};
use resonant_authoring::Document;

use crate::{
    shelf::DraftId,
    work::{Focus, StandIn, Work},
};

pub(super) struct Rehearsal {
    of: Focus,
    conversation: Entity,
    agents: Vec<Entity>,
    /// They join with their first line, so that a mere preview wakes no language model.
    player: Option<Entity>,
    preview_turn: Option<usize>,
}

impl Rehearsal {
    pub fn chat(id: DraftId, work: &mut Work, world: &mut World) -> Option<Self> {
        let persona = work.live.asset(id, work.personas.drafts.get(&id)?, world);
        let mut chat = Self::new(Focus::Persona(id), Conversation::new(""), world);
        chat.cast(persona, Goals::default(), world);
        Some(chat)
    }

    pub fn play(id: DraftId, work: &mut Work, world: &mut World) -> Result<Self, String> {
        let draft = (work.scenarios.drafts.get(&id)).ok_or("The scenario has gone.")?;
        if let Some(problem) = draft.value.problems().first() {
            return Err(format!("The scenario cannot be played: {}.", problem.cause));
        }
        let mut parts = Vec::new();
        for role in &draft.value.roles {
            let persona = work.personas.named_from(&draft.folder, &role.persona);
            let persona = persona.ok_or_else(|| format!("{} cannot be read.", role.persona))?;
            let asset = (work.live).asset(persona, &work.personas.drafts[&persona], world);
            parts.push((asset, Goals::from(role.goal.as_str())));
        }
        let mut play = Self::new(Focus::Scenario(id), (&draft.value).into(), world);
        for (persona, goals) in parts {
            play.cast(persona, goals, world);
        }
        Ok(play)
    }

    fn new(of: Focus, conversation: Conversation, world: &mut World) -> Self {
        Self {
            of,
            conversation: world.spawn((conversation, Trace::default(), StandIn)).id(),
            agents: Vec::new(),
            player: None,
            preview_turn: None,
        }
    }

    fn cast(&mut self, persona: Handle<PersonaAsset>, goals: Goals, world: &mut World) {
        let seat = self.seat(&self.agents.len().to_string());
        // A writer would rather wait than be given the line that covers for a slow reply.
        let patience = Deadline::after(Duration::MAX);
        let agent = (
            Agent::new(persona),
            goals,
            TalkingHead::default(),
            patience,
            seat,
        );
        self.agents.push(world.spawn(agent).id());
    }

    /// The id keeps a stand-in from taking the one that the game's own agent would get.
    fn seat(&self, name: &str) -> impl Bundle + use<> {
        let id = StableId(MemberId::new(format!("rehearsal/{name}")));
        let conversation = self.conversation;
        (
            StandIn,
            id,
            InConversation(conversation),
            ChildOf(conversation),
        )
    }

    pub fn conversation(&self) -> Entity {
        self.conversation
    }

    pub fn preview_turn(&self) -> Option<usize> {
        self.preview_turn
    }

    /// The agent of a test chat.
    pub fn soloist(&self) -> Option<Entity> {
        let first = self.agents.first().copied();
        first.filter(|_| matches!(self.of, Focus::Persona(_)))
    }

    /// A game may despawn anything, as when it changes level.
    pub fn is_of(&self, focus: Option<Focus>, world: &World) -> bool {
        let mut all = (self.agents.iter().chain(&self.player)).chain([&self.conversation]);
        Some(self.of) == focus && all.all(|&it| world.get_entity(it).is_ok())
    }

    pub fn direct(&self, thinking: Thinking, setting: &str, goal: &str, world: &mut World) {
        for &agent in &self.agents {
            if let Some(reasoning) = world.get_mut::<Reasoning>(agent) {
                (reasoning.map_unchanged(|it| &mut it.thinking)).set_if_neq(Some(thinking));
            }
        }
        let Some(soloist) = self.soloist() else {
            return;
        };
        if let Some(goals) = world.get_mut::<Goals>(soloist) {
            let wanted = Vec::from_iter((!goal.trim().is_empty()).then(|| goal.to_owned()));
            goals.map_unchanged(|it| &mut it.0).set_if_neq(wanted);
        }
        if let Some(conversation) = world.get_mut::<Conversation>(self.conversation) {
            (conversation.map_unchanged(|it| &mut it.setting)).set_if_neq(setting.into());
        }
    }

    pub fn say(&mut self, text: String, world: &mut World) {
        self.make_way(world);
        let player = (Player::named("Stranger"), self.seat("player"));
        let player = *self.player.get_or_insert_with(|| world.spawn(player).id());
        world.entity_mut(player).say(text);
    }

    pub fn preview(&mut self, line: Line, world: &mut World) {
        if let Some(soloist) = self.soloist() {
            self.make_way(world);
            let transcript = world.get::<Transcript>(self.conversation);
            self.preview_turn = transcript.map(|it| it.turns.len());
            world.entity_mut(soloist).say(line);
        }
    }

    /// Stops whatever is being said, and unsays a preview.
    fn make_way(&mut self, world: &mut World) {
        let mut conversation = world.entity_mut(self.conversation);
        conversation.interrupt().remove::<Ended>();
        if let Some(turn) = self.preview_turn.take() {
            // It is refused only if the preview never began, and then there is nothing to unsay.
            let _ = Trace::rewind(conversation, turn, None);
        }
    }

    pub fn end(self, world: &mut World) {
        for entity in [self.conversation].into_iter().chain(self.agents) {
            let _ = world.try_despawn(entity);
        }
    }
}
