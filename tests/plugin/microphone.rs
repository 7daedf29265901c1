//! On the real voices and senses, with files for devices.

use std::{sync::LazyLock, time::Duration};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_resonant_minds::{
    Animation, EmbeddedVoices, Headless, Microphone, Slides, SoundSource, Store, Tape, Webcam,
    face::{Activity, FrameSource, Landmarker, Pose, Rig, stock_portrait},
    mind::{Audio, Error, Frame, SpeechRequest, Voice},
    prelude::*,
};

use crate::inn::Inn;

const FRAME: f32 = 0.02;
const SPEECH: &str = "The bridge is down, so you will have to take the ferry. It leaves at six, and it does not wait.";

static MODELS: LazyLock<Models> = LazyLock::new(Models::default);

/// Mara, and a player whose microphone also picks her up from the loudspeaker.
fn inn() -> (Inn, [Entity; 2], Tape) {
    let mut inn = Inn::with(10, |_| Headless::new(MODELS.clone()));
    let models = MODELS.clone().with_language_model(inn.model.clone());
    inn.insert_resource(models);
    let mut persona = Persona::named("Mara");
    persona.voice = Some("kristin".into());
    let mara = inn.app.spawn_agent(persona, InConversation(inn.scene));
    let (tom, tape) = (inn.player("Tom"), Tape::default());
    inn.world_mut()
        .entity_mut(tom)
        .insert(Microphone::new(tape.clone()));
    let room = tape.clone();
    inn.add_observer(move |sentence: On<SentenceStarted>| {
        let sound = &sentence.performance.speech().unwrap().audio;
        let late = [0.; 2000]
            .into_iter()
            .chain(sound.samples().iter().map(|it| it * 0.3));
        room.play(&Audio::new(Vec::from_iter(late), sound.sample_rate()))
            .unwrap();
    });
    (inn, [mara, tom], tape)
}

fn step(inn: &mut Inn) {
    let frame = TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(FRAME));
    inn.insert_resource(frame).update();
}

fn pass(inn: &mut Inn, seconds: f32) {
    (0..(seconds / FRAME) as usize).for_each(|_| step(inn));
}

fn is_speaking(world: &World, agent: Entity) -> bool {
    world.get::<Animation>(agent).unwrap().activity() == Activity::Speaking
}

/// `RESONANT_RECORDING` names a WAV file to interrupt with.
#[test]
#[expect(clippy::print_stdout, reason = "the docs quote this figure")]
fn speaking_interrupts_an_agent_at_once_and_is_answered() {
    let request = SpeechRequest::new("Wait, how much does it cost?", "john", default());
    let recording = match std::env::var_os("RESONANT_RECORDING") {
        Some(path) => resonant_senses::read_wav(path).unwrap(),
        None => {
            EmbeddedVoices::new(Store::default())
                .speak(&request)
                .unwrap()
                .audio
        }
    };
    let peak = recording
        .samples()
        .iter()
        .fold(0., |peak, it| it.abs().max(peak));
    let lead_in = recording
        .samples()
        .iter()
        .position(|it| it.abs() > peak / 10.);
    let lead_in = lead_in.unwrap() as f32 / recording.sample_rate() as f32;

    let (mut inn, [mara, _], tape) = inn();
    inn.say(mara, SPEECH);
    inn.run_until(|world| is_speaking(world, mara));
    pass(&mut inn, 1.);
    tape.play(&recording).unwrap();
    let mut waited = -lead_in;
    while is_speaking(inn.world(), mara) {
        step(&mut inn);
        waited += FRAME;
    }
    pass(&mut inn, recording.seconds() + 1.);
    inn.run_to_rest();

    let heard = &inn.turns()[1].text;
    println!(
        "She stopped {:.0} ms after the onset of {heard:?}",
        waited * 1000.
    );
    assert!((0.0..0.3).contains(&waited));
    assert_eq!(inn.speakers(), ["Mara", "Tom", "Mara"]);
    assert!(inn.turns()[0].text.ends_with('—') && heard.split(' ').count() >= 5);
    assert!(
        inn.turns()[2]
            .observation
            .as_ref()
            .unwrap()
            .confidence
            .is_some()
    );
}

#[test]
fn an_agents_own_voice_does_not_interrupt_it() {
    let (mut inn, [mara, _], _) = inn();
    inn.say(mara, SPEECH);
    inn.run_to_rest();
    pass(&mut inn, 2.);
    inn.run_to_rest();
    assert_eq!(inn.memory(mara), [SPEECH]);
}

#[derive(Debug)]
struct Unplugged;

impl SoundSource for Unplugged {
    fn read(&mut self, _: Duration) -> Result<Audio, Error> {
        Err(Error::new(ErrorKind::Io, "unplugged"))
    }
}

#[test]
fn a_microphone_that_fails_is_reported_once_and_removed() {
    let (mut inn, [_, tom], _) = inn();
    inn.world_mut()
        .entity_mut(tom)
        .insert(Microphone::new(Unplugged));
    inn.run_to_rest();
    assert_eq!(inn.failures().len(), 1);
    assert!(inn.get::<Microphone>(tom).is_none());
}

#[test]
fn a_typed_line_is_read_with_the_face_only_while_the_camera_is_on() {
    let store = Store::default();
    let portrait = stock_portrait(&store, "P005").unwrap();
    let rig = Rig::new(&Landmarker::load(&store).unwrap(), &portrait).unwrap();
    let (mut pose, mut smile, slides) = (Pose::default(), Frame::default(), Slides::default());
    pose.emotion = Emotion::Happiness.into();
    rig.draw(0., &pose, &mut smile);
    slides.show(smile);

    let (mut inn, [_, tom], _) = inn();
    inn.world_mut().entity_mut(tom).insert(Webcam::new(slides));
    pass(&mut inn, 1.);
    for _ in 0..2 {
        inn.say(tom, "The cart is outside.");
        inn.run_to_rest();
        inn.world_mut().entity_mut(tom).remove::<Webcam>();
    }
    let [filmed, unfilmed] = [1, 3].map(|turn| inn.turns()[turn].observation.clone().unwrap());
    assert_eq!(filmed.speech, "The cart is outside.");
    assert_eq!(filmed.weights.strongest(), Emotion::Happiness);
    assert!(filmed.was_seen() && !unfilmed.was_seen());
}
