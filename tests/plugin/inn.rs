//! The scene that most tests start from.

use std::{fs, sync::Arc};

use bevy::{
    log::{Level, tracing, tracing_subscriber},
    prelude::*,
};
use bevy_resonant_minds::{
    Face, Headless, Memory, Suggestions, Transcript, TurnRecord,
    face::{FrameSource, Pose},
    mind::{
        Audio, EmotionAdapter, Error, Frame, ScriptedModel, Speech, SpeechRequest, Stage,
        TimedViseme, Viseme, Voice,
    },
    prelude::*,
};

#[derive(Deref, DerefMut)]
pub struct Inn {
    #[deref]
    pub app: Headless,
    pub model: ScriptedModel,
    pub scene: Entity,
}

#[derive(Default, Resource)]
struct Failures(Vec<Failed>);

/// Each such event since [`Inn::note`].
#[derive(Resource)]
struct Noted<E>(Vec<E>);

impl Inn {
    pub fn new(max_turns: u32) -> Self {
        Self::with(max_turns, Headless::new)
    }

    /// `build` makes the app from models that hold only the scripted one.
    pub fn with(max_turns: u32, build: impl FnOnce(Models) -> Headless) -> Self {
        let model = ScriptedModel::default();
        let mut app = build(Models::text_only(model.clone()));
        app.init_resource::<Failures>().add_observer(
            |failed: On<Failed>, mut all: ResMut<Failures>| all.0.push(failed.event().clone()),
        );
        let conversation = Conversation::new("An inn.")
            .with_max_turns(max_turns)
            .with_seed(1);
        let scene = app
            .world_mut()
            .spawn((conversation, Transcript::default()))
            .id();
        Self { app, model, scene }
    }

    pub fn agent(&mut self, name: &str, rest: impl Bundle) -> Entity {
        self.app
            .spawn_agent(Persona::named(name), (InConversation(self.scene), rest))
    }

    pub fn player(&mut self, name: &str) -> Entity {
        self.app
            .world_mut()
            .spawn((Player::named(name), InConversation(self.scene)))
            .id()
    }

    pub fn say(&mut self, member: Entity, line: impl Into<Line>) {
        self.world_mut().entity_mut(member).say(line);
    }

    pub fn get<C: Component>(&self, entity: Entity) -> Option<&C> {
        self.world().get(entity)
    }

    pub fn turns(&self) -> &[TurnRecord] {
        &self.get::<Transcript>(self.scene).unwrap().turns
    }

    pub fn speakers(&self) -> Vec<&str> {
        self.turns()
            .iter()
            .map(|turn| turn.speaker.as_str())
            .collect()
    }

    pub fn memory(&self, agent: Entity) -> Vec<&str> {
        self.get::<Memory>(agent)
            .unwrap()
            .recollections()
            .iter()
            .map(|line| line.words())
            .collect()
    }

    pub fn prompts(&self, stage: Stage) -> Vec<String> {
        let asked = self.model.asked().into_iter();
        asked
            .filter(|(asker, _)| *asker == stage)
            .map(|(_, prompt)| prompt)
            .collect()
    }

    /// Has `player` say `line`, and gives the last turn once all is quiet.
    pub fn reply_to(&mut self, player: Entity, line: impl Into<Line>) -> TurnRecord {
        self.say(player, line);
        self.run_to_rest();
        self.turns().last().unwrap().clone()
    }

    pub fn suggestions(&self, player: Entity) -> Vec<&str> {
        let all = self.get::<Suggestions>(player).unwrap();
        all.iter().map(|it| it.text.as_str()).collect()
    }

    /// The same as [`Inn::reply_to`], with the suggestion that has those words.
    pub fn choose(&mut self, player: Entity, words: &str) -> TurnRecord {
        let all = self.get::<Suggestions>(player).unwrap();
        let line = all.iter().find(|it| it.text.contains(words));
        self.reply_to(player, line.unwrap_or_else(|| panic!("{all:?}")).clone())
    }

    pub fn note<E: Event + Clone>(&mut self) {
        (self.insert_resource(Noted::<E>(Vec::new())))
            .add_observer(|it: On<E>, mut all: ResMut<Noted<E>>| all.0.push(it.event().clone()));
    }

    pub fn noted<E: Event>(&self) -> &[E] {
        &self.world().resource::<Noted<E>>().0
    }

    pub fn failures(&self) -> &[Failed] {
        &self.world().resource::<Failures>().0
    }
}

/// The warnings that `work` logs on this thread.
pub fn warnings(work: impl FnOnce()) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    let logger = tracing_subscriber::fmt().with_max_level(Level::WARN);
    tracing::subscriber::with_default(logger.with_writer(file.reopen().unwrap()).finish(), work);
    fs::read_to_string(file).unwrap()
}

/// Says every sentence as half a second of silence and then half a second of "ah".
#[derive(Debug)]
pub struct Ah;

impl Voice for Ah {
    fn names(&self) -> Vec<String> {
        vec!["low".into(), "high".into()]
    }

    fn prepare(&self, _: &str) -> Result<(), Error> {
        Ok(())
    }

    fn speak(&self, request: &SpeechRequest) -> Result<Speech, Error> {
        if !self.names().contains(&request.voice) {
            return Err(Error::new(
                ErrorKind::BadInput,
                format!("no voice is called {}", request.voice),
            ));
        }
        let sound = (0..8000).map(|sample| {
            if sample < 4000 {
                0.
            } else {
                (sample as f32 * 0.2).sin() * 0.3
            }
        });
        let visemes = vec![
            TimedViseme::new(Viseme::Sil, 0., 0.5),
            TimedViseme::new(Viseme::Aa, 0.5, 1.),
        ];
        Ok(Speech::new(
            &request.voice,
            Audio::new(Vec::from_iter(sound), 8000),
            visemes,
        ))
    }
}

/// Reads "angry" as anger, and all else as fear.
#[derive(Debug)]
pub struct AngerOrFear;

impl EmotionAdapter for AngerOrFear {
    fn weights(&self, description: &str) -> Result<EmotionWeights, Error> {
        Ok(if description == "angry" {
            Emotion::Anger
        } else {
            Emotion::Fear
        }
        .into())
    }
}

/// One pixel, as red as the mouth is open.
#[derive(Debug)]
struct Gauge;

impl FrameSource for Gauge {
    fn draw(&self, _: f64, pose: &Pose, frame: &mut Frame) {
        let open = (pose.visemes[Viseme::Aa as usize] * 255.) as u8;
        frame.canvas(1, 1).copy_from_slice(&[open, 0, 0, 255]);
    }
}

pub fn gauge() -> impl Bundle {
    (TalkingHead::default(), Face(Arc::new(Gauge)))
}
