//! A VRM says a line in each emotion: `cargo run --example vrm -- path/to/model.vrm`.
//!
//! The lines are authored, so no language model is loaded. It needs the cargo feature `vrm`.

use std::{env, path};

use bevy::{
    asset::UnapprovedPathMode, core_pipeline::tonemapping::Tonemapping,
    light::cluster::GlobalClusterSettings, prelude::*,
};
use bevy_resonant_minds::{Scripted, VrmHead, mind::ScriptedModel, prelude::*};
use bevy_vrm1::prelude::*;

const LINES: [(&str, &str); 5] = [
    (
        "delighted",
        "You came! I have kept you a place by the fire.",
    ),
    ("shocked", "What do you mean, you are leaving tomorrow?"),
    ("furious", "After all that I have done for you!"),
    ("afraid", "The road is full of wolves at this time of year."),
    ("sad", "Go, then. I will leave a lamp in the window."),
];

fn main() -> AppExit {
    let anywhere = AssetPlugin {
        unapproved_path_mode: UnapprovedPathMode::Allow,
        ..default()
    };
    App::new()
        .insert_resource(Models::default().with_language_model(ScriptedModel::default()))
        .add_plugins((
            DefaultPlugins.set(anywhere),
            VrmPlugin,
            ResonantMindsPlugins,
        ))
        .add_systems(Startup, setup)
        .add_systems(Update, (follow_head, lower_arms))
        .run()
}

fn setup(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut clusters: ResMut<GlobalClusterSettings>,
) -> Result {
    // This keeps a software renderer moving.
    clusters.gpu_clustering = None;
    commands.spawn((Camera3d::default(), Tonemapping::None));
    commands.spawn(DirectionalLight::default());
    let file = path::absolute(env::args().nth(1).ok_or("name a .vrm file")?)?;
    commands
        .spawn((
            Agent::new(assets.load("personas/ilse.persona.ron")),
            Scripted,
            VrmHandle(assets.load(file)),
            VrmHead::default(),
        ))
        .observe(|loaded: On<Add, Initialized>, mut commands: Commands| {
            let stage = commands.spawn(Conversation::new("A stage.")).id();
            let mut agent = commands.entity(loaded.entity);
            agent.insert(InConversation(stage));
            for (emotion, text) in LINES {
                agent.say(Line::new(text).with_emotion(emotion));
            }
        });
    Ok(())
}

fn follow_head(
    head: Single<&HeadBoneEntity>,
    places: Query<&GlobalTransform>,
    mut camera: Single<&mut Transform, With<Camera3d>>,
) -> Result {
    camera.translation = places.get(head.0)?.translation() + Vec3::new(0., 0.06, 0.5);
    Ok(())
}

/// With no animation, a model stands with its arms out.
fn lower_arms(
    arms: Single<(&LeftUpperArmBoneEntity, &RightUpperArmBoneEntity)>,
    mut bones: Query<(&mut Transform, &RestTransform)>,
) {
    for (arm, angle) in [(arms.0.0, -1.2), (arms.1.0, 1.2)] {
        if let Ok((mut bone, rest)) = bones.get_mut(arm) {
            bone.rotation = Quat::from_rotation_z(angle) * rest.rotation;
        }
    }
}
