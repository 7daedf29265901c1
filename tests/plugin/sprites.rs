use std::{fs, path::Path, time::Duration};

use bevy::{image::ImageSampler, prelude::*, time::TimeUpdateStrategy};
use bevy_resonant_minds::{
    Face, FaceTexturePlugin, Headless,
    mind::{Error, Media, Observation, Secret, Senses},
    prelude::*,
};

use crate::{
    faces::{draw, wait_for},
    inn::{Ah, AngerOrFear, Inn},
};

fn write(folder: &Path, name: &str, red: u8) {
    let picture = image::RgbaImage::from_pixel(3, 4, image::Rgba([red, 0, 0, 90]));
    picture.save(folder.join(name)).unwrap();
}

#[test]
fn one_line_in_a_persona_names_a_folder_whose_files_reload() {
    let assets = tempfile::tempdir().unwrap();
    let folder = assets.path().join("faces/wolf");
    fs::create_dir_all(&folder).unwrap();
    write(&folder, "neutral.png", 1);
    let persona = r#"(name: "Wolf", portrait: "faces/wolf")"#;
    fs::write(assets.path().join("wolf.persona.ron"), persona).unwrap();
    let assets = AssetPlugin {
        file_path: assets.path().to_str().unwrap().into(),
        watch_for_changes_override: Some(true),
        ..default()
    };
    let mut inn = Inn::with(1, |models| Headless::with_assets(models, assets));
    let agent = Agent::new(inn.world().load_asset("wolf.persona.ron"));
    let wolf = inn.world_mut().spawn((agent, TalkingHead::default())).id();
    wait_for(&mut inn, |inn| inn.get::<Face>(wolf).is_some());
    let red = |inn: &Inn| draw(inn, wolf, Emotion::Happiness).pixels()[0];
    assert_eq!(red(&inn), 1);
    for shade in [2, 3] {
        write(&folder, "Happy.PNG", shade);
        wait_for(&mut inn, |inn| red(inn) == shade);
    }
    fs::remove_file(folder.join("Happy.PNG")).unwrap();
    wait_for(&mut inn, |inn| red(inn) == 1);
}

#[derive(Debug)]
struct Deaf;

impl Senses for Deaf {
    fn perceive(&self, _: &Media) -> Result<Observation, Error> {
        Ok(Observation::of_words("Out."))
    }
}

#[test]
fn a_tell_shows_in_a_texture_written_only_on_change_and_the_partner_sees_the_mask() {
    let folder = tempfile::tempdir().unwrap();
    for (red, name) in (1..).zip(["neutral.png", "afraid.png", "angry.png"]) {
        write(folder.path(), name, red);
    }
    let mut inn = Inn::with(3, |it| {
        Headless::new(
            it.with_voice(Ah)
                .with_emotion_adapter(AngerOrFear)
                .with_senses(Deaf),
        )
    });
    inn.init_asset::<Image>().add_plugins(FaceTexturePlugin);
    let mut persona = Persona::named("Mara");
    persona
        .secrets
        .push(Secret::new("wine", "She hides wine in the cellar."));
    persona.portrait = Some(folder.path().to_str().unwrap().into());
    let mara = inn.spawn_agent(persona, TalkingHead::default());
    inn.run_to_rest();
    let texture = inn.get::<TalkingHead>(mara).unwrap().image().clone();

    #[derive(Default, Resource)]
    struct Written(Vec<Vec<u8>>);
    let note = move |mut events: MessageReader<AssetEvent<Image>>,
                     images: Res<Assets<Image>>,
                     mut all: ResMut<Written>| {
        for _ in events.read() {
            let image = images.get(&texture).unwrap();
            assert_eq!(
                (image.size(), &image.sampler),
                (uvec2(3, 4), &ImageSampler::nearest())
            );
            all.0.push(image.data.as_ref().unwrap()[..4].into());
        }
    };
    inn.init_resource::<Written>().add_systems(Last, note);
    for _ in 0..20 {
        (inn.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
            50,
        ))))
        .update();
        inn.run_to_rest();
    }

    let (scene, tom) = (inn.scene, inn.agent("Tom", Perception::Media));
    (inn.world_mut()
        .entity_mut(mara)
        .insert(InConversation(scene)))
    .remove::<bevy_resonant_minds::Reactive>();
    inn.model.fill_in("move", "pry");
    inn.model.queue([("angry", "Out. Now.")]);
    inn.say(tom, "Open the cellar.");
    inn.run_to_rest();
    assert_eq!(
        inn.world().resource::<Written>().0[..3],
        [1, 2, 3].map(|red| [red, 0, 0, 90])
    );
    let seen = inn.turns()[2].observation.as_ref().unwrap();
    assert_eq!(
        (seen.emotion.as_str(), seen.weights[Emotion::Fear]),
        ("anger", 0.)
    );
}
