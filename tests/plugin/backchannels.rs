use bevy::prelude::*;
use bevy_resonant_minds::{
    Animation, Backchannels, Headless, Recording,
    mind::{Audio, Error, Speech, SpeechRequest, TimedViseme, Viseme, Voice},
    prelude::*,
};

use crate::inn::{AngerOrFear, Inn, gauge};

/// A steady level for 0.7 s, and then a pause of 0.3 s.
#[derive(Debug)]
struct Drone;

impl Voice for Drone {
    fn names(&self) -> Vec<String> {
        vec!["drone".into()]
    }

    fn prepare(&self, _: &str) -> Result<(), Error> {
        Ok(())
    }

    fn speak(&self, request: &SpeechRequest) -> Result<Speech, Error> {
        let samples = [vec![0.25; 700], vec![0.; 300]].concat();
        let visemes = [(Viseme::Aa, 0., 0.7), (Viseme::Sil, 0.7, 1.)];
        let visemes = visemes.map(|(viseme, start, end)| TimedViseme::new(viseme, start, end));
        Ok(Speech::new(
            &request.text,
            Audio::new(samples, 1000),
            visemes.into(),
        ))
    }
}

/// Each sound, with how open the speaker's mouth was as it began.
#[derive(Default, Resource)]
struct Sounds(Vec<(String, f32)>);

/// Mara says twelve sentences to a listener whom each of them frightens.
fn listen(temper: f32, habit: Backchannels) -> (Vec<(String, f32)>, Audio) {
    let mut inn = Inn::with(1, |models| {
        Headless::new(models.with_voice(Drone).with_emotion_adapter(AngerOrFear))
    });
    let (scene, mara) = (inn.scene, inn.agent("Mara", gauge()));
    let mut tom = Persona::named("Tom");
    (tom.traits.extraversion, tom.traits.neuroticism) = (temper, temper);
    inn.app
        .spawn_agent(tom, (InConversation(scene), gauge(), habit));
    inn.world_mut()
        .entity_mut(scene)
        .insert(Recording::default());
    inn.init_resource::<Sounds>().add_observer(
        move |sound: On<Backchanneled>, mut all: ResMut<Sounds>, faces: Query<&Animation>| {
            let open = faces.get(mara).unwrap().pose().visemes[Viseme::Aa as usize];
            all.0.push((sound.speech.spoken.clone(), open));
        },
    );
    inn.say(
        mara,
        "The wolves are at the gate again tonight. ".repeat(12),
    );
    inn.run_to_rest();
    let recorded = inn.get::<Recording>(scene).unwrap().audio();
    (
        inn.world_mut().remove_resource::<Sounds>().unwrap().0,
        recorded,
    )
}

#[test]
fn a_listener_gasps_in_the_pauses_and_under_the_speech_in_the_recording() {
    let (sounds, recorded) = listen(1., default());
    assert!(sounds.len() >= 4, "{sounds:?}");
    assert!(
        sounds
            .iter()
            .all(|(sound, open)| sound == "Oh!" && *open < 0.7),
        "{sounds:?}"
    );
    let has_level = |level: f32| {
        recorded
            .samples()
            .iter()
            .any(|it| (it - level).abs() < 1e-3)
    };
    assert!(has_level(0.1) && has_level(0.35));
}

#[test]
fn personality_and_the_game_decide_how_often() {
    let count = |temper, habit| listen(temper, habit).0.len();
    assert!(count(0.2, default()) < count(1., default()));
    assert_eq!(count(1., Backchannels::NEVER), 0);
}
