use bevy::prelude::*;
use bevy_kira_audio::{AudioChannel, AudioSource};
use bevy_resonant_minds::{
    Animation, FaceTexturePlugin, Headless, Reactive, Recording, SpeechChannel,
    SpeechPlaybackPlugin, face::Activity, prelude::*,
};

use crate::inn::{Ah, AngerOrFear, Inn, gauge};

fn voiced(max_turns: u32) -> Inn {
    Inn::with(max_turns, |models| {
        Headless::new(models.with_voice(Ah).with_emotion_adapter(AngerOrFear))
    })
}

#[test]
fn one_texture_follows_the_speech() {
    let mut inn = voiced(1);
    inn.init_asset::<Image>().add_plugins(FaceTexturePlugin);
    let mara = inn.agent("Mara", gauge());
    inn.world_mut().flush();
    let texture = inn.get::<TalkingHead>(mara).unwrap().image().clone();
    inn.say(mara, "One. Two.");

    let mut open_at = Vec::new();
    inn.run_until(|world| {
        let image = world.resource::<Assets<Image>>().get(&texture);
        if image.is_some_and(|image| image.data.as_ref().unwrap()[0] > 100) {
            open_at.push(world.resource::<Time>().elapsed_secs());
        }
        false
    });
    let open_during = |from, to| open_at.iter().any(|at| (from..to).contains(at));
    assert!(
        open_during(0.65, 0.85) && open_during(1.65, 1.85),
        "{open_at:?}"
    );
    assert!(
        !open_during(0., 0.3) && !open_during(1.2, 1.3),
        "{open_at:?}"
    );
    assert_eq!(inn.get::<TalkingHead>(mara).unwrap().image(), &texture);
}

#[test]
fn the_listener_shows_an_emotion_of_its_own() {
    let mut inn = voiced(1);
    inn.model.queue([("angry", "Out. Now. Go.")]);
    let (mara, tom) = (inn.agent("Mara", ()), inn.agent("Tom", Reactive));
    assert!(inn.run_until(|world| world.resource::<Time>().elapsed_secs() > 2.5));

    let shown = [mara, tom].map(|agent| inn.get::<Animation>(agent).unwrap());
    assert_eq!(
        shown.map(|face| face.pose().emotion.strongest()),
        [Emotion::Anger, Emotion::Fear]
    );
    assert_eq!(
        shown.map(Animation::activity),
        [Activity::Speaking, Activity::Listening]
    );
    assert_eq!(inn.turns()[0].listeners[0].name, "Tom");
}

#[test]
fn characters_who_name_no_voice_get_different_ones() {
    let mut inn = voiced(2);
    inn.agent("Mara", ());
    let mut tom = Persona::named("Tom");
    tom.voice = Some("low".into());
    let joined = InConversation(inn.scene);
    inn.spawn_agent(tom, joined);
    inn.run_to_rest();
    assert_eq!(
        [&inn.turns()[0].spoken, &inn.turns()[1].spoken],
        ["high", "low"]
    );
}

#[test]
fn a_recording_has_each_sentence_at_its_time() {
    let mut inn = voiced(1);
    let (scene, mara) = (inn.scene, inn.agent("Mara", gauge()));
    inn.world_mut()
        .entity_mut(scene)
        .insert(Recording::default());
    inn.say(mara, "One. Two.");
    inn.run_to_rest();

    let audio = inn.get::<Recording>(scene).unwrap().audio();
    let sounding = audio
        .samples()
        .chunks(4000)
        .map(|half_second| half_second.iter().any(|sample| *sample != 0.));
    assert_eq!(Vec::from_iter(sounding.take(4)), [false, true, false, true]);
}

/// It holds with or without a sound device.
#[test]
fn speech_ends_when_it_goes_through_kira() {
    let mut inn = voiced(2);
    inn.add_plugins(SpeechPlaybackPlugin);
    inn.agent("Mara", ());
    inn.agent("Tom", ());
    inn.run_to_rest();
    assert_eq!(inn.get(inn.scene), Some(&Ended::OutOfTurns));
}

#[test]
fn a_recording_loses_the_sound_that_was_skipped_or_interrupted() {
    for is_skipped in [false, true] {
        let mut inn = voiced(9);
        let (scene, mara) = (inn.scene, inn.agent("Mara", gauge()));
        (inn.world_mut().entity_mut(scene)).insert(Recording::default());
        inn.say(mara, "Never mind that.");
        assert!(inn.run_until(|world| world.resource::<Time>().elapsed_secs() > 0.4));
        let mut agent = inn.world_mut().entity_mut(mara);
        match is_skipped {
            true => agent.skip(),
            false => agent.interrupt(),
        };
        inn.say(mara, "Two.");
        inn.run_to_rest();

        // Each sentence sounds in its second half alone.
        let audio = inn.get::<Recording>(scene).unwrap().audio();
        let sounding = audio.samples().iter().filter(|it| **it != 0.).count();
        assert!((3900..=4000).contains(&sounding), "{sounding}");
    }
}

#[test]
fn a_sound_that_fails_does_not_mute_the_next() {
    #[derive(Default, Resource)]
    struct Sounds(usize);

    let mut inn = voiced(9);
    // A device takes each sound from the channel, whether or not it can play it.
    let lose_sounds = |mut channel: ResMut<AudioChannel<SpeechChannel>>| *channel = default();
    let count = |mut events: MessageReader<AssetEvent<AudioSource>>, mut sounds: ResMut<Sounds>| {
        let is_new = |it: &&AssetEvent<_>| matches!(it, AssetEvent::Added { .. });
        sounds.0 += events.read().filter(is_new).count();
    };
    (inn.add_plugins(SpeechPlaybackPlugin)
        .init_resource::<Sounds>())
    .add_systems(
        Update,
        (lose_sounds, count).in_set(ResonantMindsSystems::Present),
    );
    let mara = inn.agent("Mara", ());
    inn.say(mara, "One. Two. Three.");
    inn.run_to_rest();
    assert_eq!(inn.world().resource::<Sounds>().0, 3);
}
