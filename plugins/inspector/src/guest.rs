//! Sharing the game's window, cameras and keyboard.

use bevy::{
    camera::{CameraOutputMode, RenderTarget, visibility::RenderLayers},
    input::{InputSystems, common_conditions::input_just_pressed, keyboard::Key},
    input_focus::InputFocusSystems,
    prelude::*,
    render::{Extract, RenderApp, render_resource::BlendState, sync_world::MainEntity},
    window::WindowRef,
};
use bevy_egui::{
    EguiContext, EguiGlobalSettings, EguiInputSet, EguiManagedTextures, EguiPlugin,
    EguiPreUpdateSet, PrimaryEguiContext, egui,
    input::{EguiWantsInput, absorb_bevy_input_system},
    render::EguiCameraView,
};

use crate::state::{Inspector, is_open};

pub(crate) fn install(app: &mut App, key: KeyCode) {
    if !app.is_plugin_added::<EguiPlugin>() {
        app.add_plugins(EguiPlugin::default());
        let mut settings = app.world_mut().resource_mut::<EguiGlobalSettings>();
        settings.auto_create_primary_context = false;
    }
    if let Some(renderer) = app.get_sub_app_mut(RenderApp) {
        renderer.add_systems(ExtractSchedule, forget_views);
    }
    let toggle = |mut inspector: ResMut<Inspector>| inspector.open = !inspector.open;
    app.init_resource::<Lodging>()
        .configure_sets(
            PreUpdate,
            InputFocusSystems::Dispatch.after(EguiPreUpdateSet::ProcessInput),
        )
        .add_systems(
            PreUpdate,
            (
                (
                    toggle.run_if(input_just_pressed(key)),
                    move_out.run_if(|lodging: Res<Lodging>| lodging.camera.is_some()),
                    move_in.run_if(is_open),
                )
                    .chain()
                    .after(InputSystems)
                    .before(EguiPreUpdateSet::InitContexts),
                (absorb_bevy_input_system, absorb_text)
                    .run_if(is_open)
                    .in_set(EguiInputSet::WriteEguiEvents),
            ),
        );
}

/// Where the inspector has put an egui context of its own, because the game had none.
#[derive(Default, Resource)]
struct Lodging {
    camera: Option<Entity>,
    /// The window's size, the scroll positions and the like, from when it was last open.
    memory: Option<egui::Memory>,
}

/// A camera that only draws the inspector over the others.
#[derive(Component)]
struct Overlay;

type Cameras<'w, 's> =
    Query<'w, 's, (Entity, &'static Camera, &'static RenderTarget), Without<Overlay>>;

/// The camera that draws last, if it covers the window. Borrowing it spares the game a second camera,
/// which would upset any `Single<&Camera>`.
fn host(cameras: &Cameras) -> Option<Entity> {
    let on_window = cameras.iter().filter(|(_, camera, target)| {
        camera.is_active && matches!(target, RenderTarget::Window(WindowRef::Primary))
    });
    let (entity, camera, _) = on_window.max_by_key(|(_, camera, _)| camera.order)?;
    camera.viewport.is_none().then_some(entity)
}

fn move_in(
    mut commands: Commands,
    mut lodging: ResMut<Lodging>,
    contexts: Query<(), With<PrimaryEguiContext>>,
    cameras: Cameras,
) {
    if !contexts.is_empty() {
        return;
    }
    let mut context = EguiContext::default();
    if let Some(memory) = lodging.memory.take() {
        context.get_mut().memory_mut(|it| *it = memory);
    }
    let camera = host(&cameras).unwrap_or_else(|| commands.spawn(overlay()).id());
    commands
        .entity(camera)
        .insert((context, PrimaryEguiContext));
    lodging.camera = Some(camera);
}

fn move_out(
    mut commands: Commands,
    mut lodging: ResMut<Lodging>,
    inspector: Res<Inspector>,
    mut contexts: Query<(&mut EguiContext, Has<Overlay>)>,
    mut textures: ResMut<EguiManagedTextures>,
    cameras: Cameras,
) {
    let Some(camera) = lodging.camera else {
        return;
    };
    if let Ok((mut context, is_overlay)) = contexts.get_mut(camera) {
        if inspector.open && host(&cameras) == (!is_overlay).then_some(camera) {
            return;
        }
        lodging.memory = Some(context.get_mut().memory(Clone::clone));
        let mut camera = commands.entity(camera);
        match is_overlay {
            true => camera.despawn(),
            false => drop(camera.remove_with_requires::<PrimaryEguiContext>()),
        }
    }
    textures.retain(|(owner, _), _| *owner != camera);
    lodging.camera = None;
}

/// `bevy_egui` leaves its view on a camera that has lost its context, and then panics over it.
fn forget_views(
    mut commands: Commands,
    views: Query<(Entity, &MainEntity), With<EguiCameraView>>,
    contexts: Extract<Query<(), With<EguiContext>>>,
) {
    for (view, _) in views.iter().filter(|(_, it)| !contexts.contains(it.id())) {
        commands.entity(view).try_remove::<EguiCameraView>();
    }
}

fn overlay() -> impl Bundle {
    let camera = Camera {
        order: isize::MAX,
        clear_color: ClearColorConfig::Custom(Color::NONE),
        output_mode: CameraOutputMode::Write {
            blend_state: Some(BlendState::ALPHA_BLENDING),
            clear_color: ClearColorConfig::None,
        },
        ..default()
    };
    (Overlay, Camera2d, camera, RenderLayers::none())
}

/// What `bevy_egui` leaves for the game to read.
fn absorb_text(
    wants: Res<EguiWantsInput>,
    mut keys: ResMut<ButtonInput<Key>>,
    mut composed: ResMut<Messages<Ime>>,
) {
    if wants.wants_any_keyboard_input() {
        keys.reset_all();
        composed.clear();
    }
}
