use bevy::{
    camera::Viewport,
    input::{
        ButtonState, InputPlugin,
        keyboard::{Key, KeyboardInput},
    },
    window::PrimaryWindow,
};
use bevy_egui::{EguiPlugin, EguiPrimaryContextPass, PrimaryEguiContext};
use bevy_resonant_minds::{ConversationPlugin, Memory, Trace, Transcript};

use super::*;
use crate::InspectorPlugin;

#[test]
fn a_test_chat_touches_neither_the_games_agent_nor_its_save() {
    let mut studio = Studio::with(&[(MARA, MARAS_FILE)]);
    let [_, mara, _] = studio.spawn_mara();
    let before = SavedMinds::capture(studio.world());
    studio.click("Test chat");
    studio.chat("Who are you?");

    assert!(studio.last_prompt().contains("Who are you?"));
    assert_eq!(
        studio.world().get::<Memory>(mara).unwrap().recollections(),
        []
    );
    assert_eq!(SavedMinds::capture(studio.world()), before);
}

#[test]
fn closing_leaves_only_what_the_game_had() {
    let mut studio = Studio::with(&[(MARA, MARAS_FILE)]);
    let [inn, mara, _] = studio.spawn_mara();
    studio.click("Test chat");
    assert!(studio.world().entity(inn).contains::<Trace>());
    studio.world().resource_mut::<Inspector>().open = false;
    studio.settle();

    let world = studio.world();
    let agents = Vec::from_iter(world.query_filtered::<Entity, With<Agent>>().iter(world));
    assert_eq!(agents, [mara]);
    assert_eq!(world.query::<&Transcript>().iter(world).count(), 0);

    studio.write("late.persona.ron", r#"(name: "Late")"#);
    studio.settle();
    assert_eq!(
        studio.world().resource::<Desk>().work.personas.drafts.len(),
        1
    );
}

/// A game with a window and no renderer.
fn game(has_egui: bool) -> App {
    let mut app = App::new();
    app.insert_resource(Models::text_only(ScriptedModel::default()))
        .add_plugins((MinimalPlugins, AssetPlugin::default(), InputPlugin))
        .add_plugins((WindowPlugin::default(), ConversationPlugin))
        .init_asset::<Image>()
        .init_asset::<Shader>();
    if has_egui {
        app.add_plugins(EguiPlugin::default());
    }
    app.add_plugins(InspectorPlugin::default());
    app
}

/// Returns whether the game saw it.
fn tap(app: &mut App, key_code: KeyCode) -> bool {
    let world = app.world_mut();
    let window = world
        .query_filtered::<Entity, With<PrimaryWindow>>()
        .single(world);
    let window = window.unwrap();
    [ButtonState::Pressed, ButtonState::Released].map(|state| {
        app.world_mut().write_message(KeyboardInput {
            key_code,
            logical_key: Key::Character("w".into()),
            state,
            text: None,
            repeat: false,
            window,
        });
        app.update();
        app.world()
            .resource::<ButtonInput<KeyCode>>()
            .pressed(key_code)
    })[0]
}

fn hosts(app: &mut App) -> Vec<Entity> {
    let world = app.world_mut();
    let mut contexts = world.query_filtered::<Entity, With<PrimaryEguiContext>>();
    contexts.iter(world).collect()
}

fn camera(app: &mut App, order: isize, viewport: Option<Viewport>) -> Entity {
    let camera = Camera {
        order,
        viewport,
        ..default()
    };
    app.world_mut().spawn(camera).id()
}

#[test]
fn it_draws_on_the_last_camera_and_only_while_open() {
    let mut app = game(false);
    let [low, top] = [0, 1].map(|order| camera(&mut app, order, None));
    app.update();
    assert_eq!(hosts(&mut app), []);
    tap(&mut app, KeyCode::F1);
    assert_eq!(hosts(&mut app), [top]);

    app.world_mut().despawn(top);
    app.update();
    assert_eq!(hosts(&mut app), [low]);
    tap(&mut app, KeyCode::F1);
    assert_eq!(hosts(&mut app), []);
    assert!(app.world().entity(low).contains::<Camera>());
}

#[test]
fn a_split_screen_gets_a_camera_over_all_of_it() {
    let mut app = game(false);
    let halves = [0, 1].map(|order| camera(&mut app, order, Some(default())));
    tap(&mut app, KeyCode::F1);
    let [overlay] = hosts(&mut app)[..] else {
        panic!("there is one context");
    };
    assert!(!halves.contains(&overlay));
    tap(&mut app, KeyCode::F1);
    assert!(app.world().get_entity(overlay).is_err());
}

#[test]
fn it_shares_the_games_own_context() {
    let mut app = game(true);
    // With two cameras at startup, `bevy_egui` may give each a primary context.
    let [first, _] = [0, 1].map(|order| {
        let camera = camera(&mut app, order, None);
        app.update();
        camera
    });
    for _ in 0..2 {
        tap(&mut app, KeyCode::F1);
        assert_eq!(hosts(&mut app), [first]);
    }
}

#[test]
fn typing_reaches_the_game_only_while_it_is_closed() {
    let mut app = game(true);
    camera(&mut app, 0, None);
    let keep_typing = |mut contexts: bevy_egui::EguiContexts| {
        egui::Window::new("").show(contexts.ctx_mut().unwrap(), |ui| {
            ui.text_edit_singleline(&mut String::new()).request_focus();
        });
    };
    app.add_systems(EguiPrimaryContextPass, keep_typing)
        .update();

    assert!(tap(&mut app, KeyCode::KeyW));
    tap(&mut app, KeyCode::F1);
    assert!(!tap(&mut app, KeyCode::KeyW));
    tap(&mut app, KeyCode::F1);
    assert!(tap(&mut app, KeyCode::KeyW));
}
