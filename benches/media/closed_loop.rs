//! One agent says plain words with an emotion, and another reads it from the sound and the pixels.

use bevy::prelude::*;
use bevy_resonant_minds::{
    Headless,
    mind::{MemberId, Observation, ScriptedModel},
    prelude::*,
};

use crate::LINES;

const VOICES: [&str; 4] = ["kristin", "john", "ljspeech", "norman"];

#[derive(Default, Resource)]
struct Latest(Option<Observation>);

pub fn run(portraits: &[String]) -> Result {
    let models = Models::default().with_language_model(ScriptedModel::default());
    let (mut lines, mut right) = (LINES.iter().cycle(), [0; 3]);
    let mut total = 0;
    for (index, portrait) in portraits.iter().enumerate() {
        let mut app = Headless::new(models.clone());
        app.init_resource::<Latest>()
            .add_observer(|failed: On<Failed>| -> Result { Err(failed.error.clone().into()) })
            .add_observer(|seen: On<Perceived>, mut latest: ResMut<Latest>| {
                latest.0 = Some(seen.observation.clone());
            });
        let room = InConversation(app.world_mut().spawn(Conversation::new("A room.")).id());
        let mut persona = Persona::named("Speaker");
        persona.portrait = Some(portrait.clone());
        persona.voice = Some(VOICES[index % VOICES.len()].into());
        let speaker = app.spawn_agent(persona, (TalkingHead::default(), room));
        app.spawn_agent(Persona::named("Watcher"), (Perception::Media, room));
        // The lines are said to a player, so that the watcher does not answer.
        app.world_mut().spawn((Player::named("Tom"), room));
        app.run_to_rest();

        let emotions = Emotion::ALL.into_iter().cycle().skip(index).take(16);
        for (emotion, line) in emotions.zip(&mut lines) {
            let line = Line::new(*line).with_weights(emotion.into());
            (app.world_mut().entity_mut(speaker)).say(line.to(MemberId::new("Tom")));
            app.run_to_rest();
            let seen = app.world_mut().resource_mut::<Latest>().0.take();
            let seen = seen.ok_or("nothing was perceived")?;
            let named = [Some(seen.weights), seen.cues.face, seen.cues.voice]
                .map(|it| it.map(|it| it.leading()));
            for (count, named) in right.iter_mut().zip(named) {
                *count += usize::from(named == Some(emotion));
            }
            total += 1;
            if named[0] != Some(emotion) {
                println!(
                    "{portrait}: {emotion} was read as {} {named:?}",
                    seen.emotion
                );
            }
        }
    }
    let [both, face, voice] = right;
    println!(
        "Of {total} lines: {both} from everything, {face} from the face, {voice} from the voice."
    );
    Ok(())
}
