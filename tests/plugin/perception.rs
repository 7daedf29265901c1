//! On the real landmarks, renderer and senses.

use std::sync::Arc;

use bevy_resonant_minds::{
    Face, Headless, Store,
    face::{FrameSource, Landmarker, Pose, Rig, stock_portrait},
    mind::{Frame, Observation, Stage},
    prelude::*,
};

use crate::inn::Inn;

/// Draws a portrait with an emotion that nothing else in the app knows of.
#[derive(Debug)]
struct Mask(Arc<Rig>, Emotion);

impl FrameSource for Mask {
    fn draw(&self, time: f64, pose: &Pose, frame: &mut Frame) {
        let mut masked = *pose;
        if *pose != Pose::default() {
            masked.emotion = self.1.into();
        }
        self.0.draw(time, &masked, frame);
    }
}

fn observe(mask: Mask, perception: Perception) -> (Observation, String) {
    let mut inn = Inn::with(2, |_| Headless::new(Models::default()));
    let models = Models::default()
        .with_language_model(inn.model.clone())
        .without_voice();
    inn.insert_resource(models);
    let mara = inn.agent("Mara", Face(Arc::new(mask)));
    inn.agent("Tom", perception);
    inn.say(
        mara,
        Line::new("The room is on the second floor.").with_emotion("calm"),
    );
    inn.run_to_rest();
    assert!(inn.failures().is_empty(), "{:?}", inn.failures());
    (
        inn.turns()[1].observation.clone().unwrap(),
        inn.prompts(Stage::TheoryOfMind).remove(0),
    )
}

#[test]
fn changing_only_the_partners_pixels_changes_the_observation_and_the_prompt() {
    let store = Store::default();
    let portrait = stock_portrait(&store, "P002").unwrap();
    let rig = Arc::new(Rig::new(&Landmarker::load(&store).unwrap(), &portrait).unwrap());
    let observe = |emotion, perception| observe(Mask(rig.clone(), emotion), perception);

    let [(smile, smile_prompt), (scowl, scowl_prompt)] =
        [Emotion::Happiness, Emotion::Anger].map(|emotion| observe(emotion, Perception::Media));
    assert_eq!(
        (smile.weights.strongest(), scowl.weights.strongest()),
        (Emotion::Happiness, Emotion::Anger)
    );
    assert_eq!(smile.speech, scowl.speech);
    assert_ne!(smile.expression, scowl.expression);
    assert_ne!(smile_prompt, scowl_prompt);
    for (observation, prompt) in [(smile, smile_prompt), (scowl, scowl_prompt)] {
        assert!(
            prompt.contains(&observation.emotion) && prompt.contains(&observation.expression),
            "{prompt}"
        );
    }

    assert_eq!(
        observe(Emotion::Happiness, Perception::Direct),
        observe(Emotion::Anger, Perception::Direct)
    );
}
