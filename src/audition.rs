use bevy::prelude::*;
use resonant_mind::{Error, ErrorKind, Persona};

use crate::{
    Conversation, DialogueCommandsExt, Headless, InConversation, Player, Transcript, TurnRecord,
};

/// Puts a writer's lines to a persona, each to a fresh mind, so that only an edit changes an answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Audition {
    /// Who answers.
    pub persona: Persona,
    /// The scene of each line. Its seed is fixed by default.
    pub scene: Conversation,
    /// What the persona calls the writer.
    pub player: String,
}

impl Audition {
    /// The most lines in a file of them.
    pub const MAX_LINES: usize = 1000;

    /// One in a neutral scene.
    pub fn of(persona: Persona) -> Self {
        Self {
            persona,
            scene: Conversation::new("Two people meet and talk.").with_seed(0),
            player: "Stranger".into(),
        }
    }

    /// The lines of a file that has one a line.
    pub fn lines(text: &str) -> Result<Vec<&str>, Error> {
        let lines = text.split(['\n', '\r']).map(str::trim);
        let lines = Vec::from_iter(lines.filter(|it| !it.is_empty()));
        let (count, most) = (lines.len(), Self::MAX_LINES);
        let message = format!("it has {count} lines, and the limit is {most}");
        (count <= most)
            .then_some(lines)
            .ok_or(Error::new(ErrorKind::BadInput, message))
    }

    /// The turn that answers `line`. The agent also gets `rest`. It blocks.
    pub fn ask(&self, app: &mut Headless, line: &str, rest: impl Bundle) -> TurnRecord {
        let scene = (self.scene.clone(), Transcript::default());
        let scene = app.world_mut().spawn(scene).id();
        let seat = (InConversation(scene), ChildOf(scene));
        app.spawn_agent(self.persona.clone(), (seat.clone(), rest));
        (app.world_mut().spawn((Player::named(&self.player), seat))).say(line);
        let answer = |world: &World| world.get::<Transcript>(scene)?.turns.get(1).cloned();
        app.run_until(|world| {
            answer(world).is_some_and(|it| !it.spoken.is_empty() || it.error.is_some())
        });
        let turn = answer(app.world());
        app.world_mut().despawn(scene);
        turn.unwrap_or_else(|| TurnRecord {
            speaker: self.persona.name.clone(),
            error: Some("the line could not be said".into()),
            ..default()
        })
    }
}
