use bevy::prelude::*;
use resonant_mind::{Error, ErrorKind, Line};

use crate::{
    Bark, Ended, InConversation, Player,
    barks::Barking,
    commit,
    conversation::Floor,
    events::Failed,
    express::Playback,
    failure,
    reason::Forethought,
    script::{Receipt, Request, Words},
    turn::{Approved, CurrentTurn, Turn, UnderReview},
};

/// Commands for the members of a conversation.
pub trait DialogueCommandsExt: sealed::Sealed {
    /// Has a player or an agent say `line`, once whoever has the floor is done. An agent performs it
    /// with its voice and face.
    ///
    /// A line past [`Line::MAX_CHARS`], one outside a running conversation, or one from a member who
    /// is neither, raises [`Failed`].
    fn say(&mut self, line: impl Into<Line>) -> &mut Self;

    /// Has an agent say one line in its own words, as `say` would, that does what `direction` asks,
    /// such as "Warn him about the bridge."
    fn direct(&mut self, direction: impl Into<String>) -> &mut Self;

    /// Has an agent that is in no conversation remark on an event. The remark raises the events of any
    /// line, with the agent as their `conversation`, and enters no memory. It replaces one that has not begun.
    fn bark(&mut self, bark: impl Into<Bark>) -> &mut Self;

    /// Lets an agent with [`NeedsReview`](crate::NeedsReview) speak: the line that it proposed, or
    /// another in its place.
    fn approve(&mut self, line: impl Into<Line>) -> &mut Self;

    /// Stops whichever agent is thinking or speaking in this conversation, or in this member's: its
    /// model, its voice and its lips. History keeps only the words that were heard.
    ///
    /// Agents' authored lines that were waiting are dropped. Where there is a player, agents then
    /// wait for the next line; among themselves they carry on.
    fn interrupt(&mut self) -> &mut Self;

    /// Jumps to the end of the line that is being spoken in this conversation, or in this member's.
    /// All of it counts as heard.
    fn skip(&mut self) -> &mut Self;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::EntityCommands<'_> {}
    impl Sealed for super::EntityWorldMut<'_> {}
}

impl DialogueCommandsExt for EntityWorldMut<'_> {
    fn say(&mut self, line: impl Into<Line>) -> &mut Self {
        let line = line.into();
        request(self, line.clone(), Words::Written(line.into()))
    }

    fn direct(&mut self, direction: impl Into<String>) -> &mut Self {
        let direction = direction.into();
        request(self, Line::new(&direction), Words::Directed(direction))
    }

    fn bark(&mut self, bark: impl Into<Bark>) -> &mut Self {
        let bark = bark.into();
        let receipt = Receipt::new(self.world(), self.id(), None, &bark.event);
        self.insert(Barking::new(bark, receipt))
    }

    fn approve(&mut self, line: impl Into<Line>) -> &mut Self {
        with_line(self, line.into(), |world, speaker, conversation, line| {
            const NOTHING: &str = "the agent has no line under review";
            let turn = **world.get::<CurrentTurn>(conversation).ok_or(NOTHING)?;
            world
                .get::<Turn>(turn)
                .filter(|turn| turn.speaker == speaker)
                .ok_or(NOTHING)?;
            let UnderReview(mut proposal) = world.entity_mut(turn).take().ok_or(NOTHING)?;
            proposal.chosen = proposal.chosen.filter(|_| line.text == proposal.line.text);
            proposal.line = line;
            world.entity_mut(turn).insert(Approved(proposal));
            Ok(())
        })
    }

    fn interrupt(&mut self) -> &mut Self {
        let conversation = self.get::<InConversation>().map_or(self.id(), |it| it.0);
        self.remove::<Barking>().world_scope(|world| {
            let Some(mut floor) = world.get_mut::<Floor>(conversation) else {
                let bark = world.get::<CurrentTurn>(conversation).map(|turn| **turn);
                return (bark.into_iter()).for_each(|it| commit::cut_short(world.entity_mut(it)));
            };
            floor.is_held = true;
            let mut queue = std::mem::take(&mut floor.queue);
            let is_player = |speaker| world.get::<Player>(speaker).is_some();
            queue.retain(|it| is_player(it.speaker));
            let turn = world.get::<CurrentTurn>(conversation).map(|turn| **turn);
            let turn = turn.filter(|&it| {
                world
                    .get::<Turn>(it)
                    .is_some_and(|it| !is_player(it.speaker))
            });
            if let Some(mut floor) = world.get_mut::<Floor>(conversation) {
                floor.queue = queue;
            }
            world.entity_mut(conversation).remove::<Forethought>();
            turn.into_iter()
                .for_each(|turn| commit::cut_short(world.entity_mut(turn)));
        });
        self
    }

    fn skip(&mut self) -> &mut Self {
        let conversation = self.get::<InConversation>().map_or(self.id(), |it| it.0);
        self.world_scope(|world| {
            let turn = world.get::<CurrentTurn>(conversation).map(|turn| **turn);
            if let Some(mut playback) = turn.and_then(|turn| world.get_mut::<Playback>(turn)) {
                playback.skip();
            }
        });
        self
    }
}

fn request<'a, 'w>(
    member: &'a mut EntityWorldMut<'w>,
    line: Line,
    words: Words,
) -> &'a mut EntityWorldMut<'w> {
    let receipt = Receipt::new(member.world(), member.id(), line.id.clone(), &line.text);
    with_line(member, line, |world, speaker, conversation, _| {
        if world.get::<Ended>(conversation).is_some() {
            return Err("the conversation has ended");
        }
        let mut floor = world
            .get_mut::<Floor>(conversation)
            .ok_or("`InConversation` names no conversation")?;
        floor.queue.push_back(Request {
            speaker,
            words,
            receipt,
        });
        Ok(())
    })
}

fn with_line<'a, 'w>(
    member: &'a mut EntityWorldMut<'w>,
    line: Line,
    act: impl FnOnce(&mut World, Entity, Entity, Line) -> Result<(), &'static str>,
) -> &'a mut EntityWorldMut<'w> {
    let (entity, conversation) = (member.id(), member.get::<InConversation>().copied());
    member.world_scope(|world| {
        let length = line.text.chars().count();
        let outcome = match conversation {
            _ if length > Line::MAX_CHARS => Err(format!(
                "it has {length} characters, and the limit is {}",
                Line::MAX_CHARS
            )),
            Some(InConversation(conversation)) => {
                act(world, entity, conversation, line).map_err(Into::into)
            }
            None => Err("the speaker is in no conversation".into()),
        };
        if let Err(cause) = outcome {
            let error = Error::new(
                ErrorKind::BadInput,
                format!("the line cannot be said: {cause}"),
            );
            failure::raise(
                world,
                Failed {
                    entity,
                    error,
                    lost_turn_in: None,
                },
            );
        }
    });
    member
}

impl DialogueCommandsExt for EntityCommands<'_> {
    fn say(&mut self, line: impl Into<Line>) -> &mut Self {
        let line = line.into();
        self.queue_silenced(|mut member: EntityWorldMut| {
            member.say(line);
        })
    }

    fn direct(&mut self, direction: impl Into<String>) -> &mut Self {
        let direction = direction.into();
        self.queue_silenced(|mut member: EntityWorldMut| {
            member.direct(direction);
        })
    }

    fn bark(&mut self, bark: impl Into<Bark>) -> &mut Self {
        let bark = bark.into();
        self.queue_silenced(|mut member: EntityWorldMut| {
            member.bark(bark);
        })
    }

    fn approve(&mut self, line: impl Into<Line>) -> &mut Self {
        let line = line.into();
        self.queue_silenced(|mut member: EntityWorldMut| {
            member.approve(line);
        })
    }

    fn interrupt(&mut self) -> &mut Self {
        self.queue_silenced(|mut member: EntityWorldMut| {
            member.interrupt();
        })
    }

    fn skip(&mut self) -> &mut Self {
        self.queue_silenced(|mut member: EntityWorldMut| {
            member.skip();
        })
    }
}
