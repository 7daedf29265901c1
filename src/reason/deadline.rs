use std::time::Duration;

use bevy::prelude::*;
use resonant_mind::{Error, ErrorKind, Line, Prompts, Thinking};

use super::{Deciding, Reasoning, deciding::conclude};
use crate::{
    Members, Models, Player,
    conversation::Floor,
    turn::{Turn, TurnIn},
};

/// How long an agent may think. Then it says the best reply that it has so far, or else an authored
/// line, and raises [`Failed`](crate::events::Failed) with [`ErrorKind::Late`].
///
/// Without this component, an agent has the default deadline toward a player, unless it thinks as
/// the paper does, and none toward other agents. Time that a model spends loading does not count.
#[derive(Clone, Component, Debug, Reflect)]
#[reflect(opaque, Component, Debug, Default)]
#[non_exhaustive]
pub struct Deadline {
    /// In real time, from the start of its turn.
    pub after: Duration,
    /// What it says when it has nothing yet, in rotation. With none, the turn is lost.
    pub lines: Vec<Line>,
}

impl Deadline {
    /// A deadline with the default lines, which are said in the agent's language.
    pub fn after(after: Duration) -> Self {
        let lines = late_lines(&Prompts::default());
        Self { after, lines }
    }

    /// Sets the authored lines.
    #[must_use]
    pub fn or_say(mut self, lines: impl IntoIterator<Item = impl Into<Line>>) -> Self {
        self.lines = lines.into_iter().map(Into::into).collect();
        self
    }
}

impl Default for Deadline {
    /// Forty seconds.
    fn default() -> Self {
        Self::after(Duration::from_secs(40))
    }
}

fn late_lines(prompts: &Prompts) -> Vec<Line> {
    let all = (prompts.text("language.late", &())).map_or(default(), |it| it.to_string());
    let lines = all
        .lines()
        .map(|it| Line::new(it).with_emotion("distracted"));
    lines.collect()
}

pub(super) fn enforce(
    mut commands: Commands,
    time: Res<Time<Real>>,
    models: Res<Models>,
    usual: Local<Deadline>,
    turns: Query<(Entity, &mut Turn, &TurnIn, &mut Deciding)>,
    speakers: Query<(&Reasoning, Option<&Deadline>)>,
    conversations: Query<(&Members, &Floor)>,
    players: Query<(), With<Player>>,
) {
    for (entity, mut turn, &TurnIn(conversation), mut deciding) in turns {
        let (Ok((reasoning, own)), Ok((members, floor)), false) = (
            speakers.get(turn.speaker),
            conversations.get(conversation),
            models.is_loading(),
        ) else {
            continue;
        };
        deciding.waited += time.delta();
        let has_usual = reasoning.thinking != Some(Thinking::Paper)
            && members.iter().any(|member| players.contains(member));
        let deadline = own.or(has_usual.then_some(&*usual));
        let Some(Deadline { after, lines }) = deadline.filter(|it| deciding.waited > it.after)
        else {
            continue;
        };
        let lines = match *lines == usual.lines {
            true => late_lines(&deciding.prompts),
            false => lines.clone(),
        };
        let authored = lines.get(floor.turns as usize / 2 % lines.len().max(1));
        let proposal = (deciding.favoured.take()).or(authored.cloned().map(Into::into));
        let message = format!("the reply was not whole after {after:?}");
        turn.reasoning_time = turn.since.elapsed();
        commands.queue(conclude(
            entity,
            proposal,
            Some(Error::new(ErrorKind::Late, message)),
        ));
    }
}
