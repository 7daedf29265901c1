//! A 3D head, driven through its morph targets, talks with a portrait on a quad.
//!
//! The lines are authored, so no language model is loaded. The head is a glTF file, which is built
//! from MakeHuman's CC0 data on the first run; a game would bring its own.

mod bust;
mod glb;
mod makehuman;

use bevy::{
    asset::io::AssetSourceBuilder,
    core_pipeline::tonemapping::Tonemapping,
    light::{
        CascadeShadowConfigBuilder, DirectionalLightShadowMap, cluster::GlobalClusterSettings,
    },
    prelude::*,
};
use bevy_resonant_minds::{
    FacePose, MorphHead, Reactive, ShowsFace, Store,
    mind::{Error, ScriptedModel},
    prelude::*,
};

/// The portrait and the head take turns.
const LINES: [(&str, &str); 6] = [
    (
        "delighted",
        "There you are! I hear they gave you a whole extra dimension.",
    ),
    (
        "proud and happy",
        "They did. I have fifty-two blend shapes, and a back to my head.",
    ),
    (
        "scornful",
        "And yet nobody could find you a decent haircut.",
    ),
    (
        "furious",
        "Fine words, from a photograph that is nailed to a wall!",
    ),
    ("shocked", "A wall? Is that why I never get to go anywhere?"),
    (
        "sad and sorry",
        "Oh. I am sorry. I thought that somebody had told you.",
    ),
];

fn main() -> Result<AppExit, Error> {
    let folder =
        Store::default().fetch_converted("makehuman-head", "bust1", |sources, into, _| {
            glb::write(&makehuman::Figure::read(sources)?, &into.join("bust.glb"))
        })?;
    let source = AssetSourceBuilder::platform_default(&folder.to_string_lossy(), None);
    Ok(App::new()
        .register_asset_source("store", source)
        .insert_resource(Models::default().with_language_model(ScriptedModel::default()))
        .add_plugins((DefaultPlugins, ResonantMindsPlugins))
        .add_systems(Startup, (set_stage, cast))
        .add_systems(Update, turn_head.in_set(ResonantMindsSystems::Present))
        .add_observer(|line: On<LineStarted>, mut subtitle: Single<&mut Text>| {
            subtitle.0.clone_from(&line.text);
        })
        .add_observer(
            |_: On<ConversationEnded>, mut exit: MessageWriter<AppExit>| {
                exit.write(AppExit::Success);
            },
        )
        .run())
}

fn cast(
    mut commands: Commands,
    assets: Res<AssetServer>,
    mut personas: ResMut<Assets<PersonaAsset>>,
    mut meshes: ResMut<Assets<Mesh>>,
) {
    let scene = Conversation::new("A gallery.").with_max_turns(LINES.len() as u32);
    let scene = commands.spawn(scene).id();
    let mut agent = |name, voice: &str, portrait: Option<&str>| {
        let mut persona = Persona::named(name);
        (persona.voice, persona.portrait) = (Some(voice.into()), portrait.map(Into::into));
        (Agent::new(personas.add(persona)), InConversation(scene))
    };

    let portrait = commands
        .spawn((
            agent("Ilse", "kristin", Some("stock:P002")),
            TalkingHead::default(),
            Mesh3d(meshes.add(Rectangle::from_length(0.36))),
            Transform::from_xyz(-0.2, 0.01, -0.05).with_rotation(Quat::from_rotation_y(0.3)),
            children![(
                Mesh3d(meshes.add(Cuboid::new(0.39, 0.39, 0.02))),
                MeshMaterial3d(assets.add(StandardMaterial::from(Color::srgb(0.4, 0.27, 0.14)))),
                Transform::from_xyz(0., 0., -0.011),
            )],
        ))
        .queue(show_own_face)
        .id();
    let head = commands
        .spawn((
            agent("Tom", "john", None),
            WorldAssetRoot(assets.load("store://bust.glb#Scene0")),
            MorphHead::default(),
            FacePose::default(),
            Transform::from_xyz(0.18, -0.005, 0.22).with_rotation(Quat::from_rotation_y(-0.4)),
        ))
        .id();
    // Listeners would ask the language model how to react.
    for agent in [portrait, head] {
        commands.entity(agent).remove::<Reactive>();
    }
    for ((emotion, text), speaker) in LINES.into_iter().zip([portrait, head].repeat(3)) {
        commands
            .entity(speaker)
            .say(Line::new(text).with_emotion(emotion));
    }
}

/// Puts an agent's texture on its own mesh. `ShowsFace` stops the frames while that is off camera.
fn show_own_face(mut agent: EntityWorldMut) {
    let material = StandardMaterial {
        base_color_texture: agent.get::<TalkingHead>().map(|head| head.image().clone()),
        unlit: true,
        ..default()
    };
    let material = agent
        .resource_mut::<Assets<StandardMaterial>>()
        .add(material);
    agent.insert((MeshMaterial3d(material), ShowsFace(agent.id())));
}

fn turn_head(pose: Single<&FacePose>, bones: Query<(&Name, &mut Transform)>) {
    for (_, mut bone) in bones
        .into_iter()
        .filter(|(name, _)| name.as_str() == "Head")
    {
        bone.rotation = pose.head_rotation();
    }
}

fn set_stage(mut commands: Commands, mut clusters: ResMut<GlobalClusterSettings>) {
    // These two keep a software renderer moving.
    clusters.gpu_clustering = None;
    commands.insert_resource(DirectionalLightShadowMap { size: 1024 });

    commands.insert_resource(ClearColor(Color::srgb(0.2, 0.22, 0.26)));
    commands.spawn((
        Camera3d::default(),
        Projection::from(PerspectiveProjection {
            fov: 0.36,
            ..default()
        }),
        Tonemapping::None,
        AmbientLight {
            brightness: 220.,
            ..default()
        },
        Transform::from_xyz(0., 0., 1.4),
    ));
    let lights = [
        (Vec3::new(-1., 0.75, 1.2), 2900., true),
        (Vec3::new(1., 0.1, 1.), 800., false),
    ];
    for (from, illuminance, shadow_maps_enabled) in lights {
        commands.spawn((
            DirectionalLight {
                illuminance,
                shadow_maps_enabled,
                shadow_depth_bias: 0.004,
                ..default()
            },
            CascadeShadowConfigBuilder {
                num_cascades: 1,
                minimum_distance: 0.9,
                maximum_distance: 1.6,
                ..default()
            }
            .build(),
            Transform::from_translation(from).looking_at(Vec3::ZERO, Vec3::Y),
        ));
    }
    commands.spawn((
        Text::default(),
        TextLayout::justify(Justify::Center),
        BackgroundColor(Color::BLACK.with_alpha(0.8)),
        Node {
            width: percent(100),
            align_self: AlignSelf::End,
            padding: px(16).all(),
            ..default()
        },
    ));
}
