//! An egui persona editor and mind viewer for Resonant Minds.
//!
//! Add [`InspectorPlugin`] and press F1. An edit applies from the agent's next turn, and Save writes
//! the persona's file.

mod editor;
mod saving;

use bevy::{
    asset::io::file::FileAssetReader, input::common_conditions::input_just_pressed,
    input_focus::InputFocusSystems, prelude::*,
};
use bevy_egui::{
    EguiContexts, EguiGlobalSettings, EguiPlugin, EguiPreUpdateSet, EguiPrimaryContextPass, egui,
};
use bevy_resonant_minds::{Memory, prelude::*};

use self::saving::Saver;

/// The inspector window. Add it after `DefaultPlugins`, and after `EguiPlugin` if the game has that.
#[derive(Debug)]
#[non_exhaustive]
pub struct InspectorPlugin {
    /// The key that opens and closes it.
    pub key: KeyCode,
}

impl Default for InspectorPlugin {
    fn default() -> Self {
        Self { key: KeyCode::F1 }
    }
}

impl Plugin for InspectorPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<EguiPlugin>() {
            app.add_plugins(EguiPlugin::default());
            // What is typed in the inspector must not reach the game.
            app.world_mut()
                .resource_mut::<EguiGlobalSettings>()
                .enable_absorb_bevy_input_system = true;
            app.configure_sets(
                PreUpdate,
                InputFocusSystems::Dispatch.after(EguiPreUpdateSet::ProcessInput),
            );
        }
        let assets = app
            .get_added_plugins::<AssetPlugin>()
            .first()
            .map(|assets| assets.file_path.clone());
        let toggle = |mut inspector: ResMut<Inspector>| inspector.open = !inspector.open;
        app.insert_resource(Saver::new(
            FileAssetReader::get_base_path().join(assets.unwrap_or_default()),
        ))
        .init_resource::<Inspector>()
        .add_systems(Update, toggle.run_if(input_just_pressed(self.key)))
        .add_systems(
            EguiPrimaryContextPass,
            show.run_if(|inspector: Res<Inspector>| inspector.open),
        );
    }
}

/// The inspector's state.
#[derive(Debug, Default, Resource)]
#[non_exhaustive]
pub struct Inspector {
    /// Whether it is on show.
    pub open: bool,
    /// The agent that it shows. One that is despawned is dropped.
    pub selected: Option<Entity>,
}

fn show(
    mut contexts: EguiContexts,
    mut inspector: ResMut<Inspector>,
    mut saver: ResMut<Saver>,
    mut personas: ResMut<Assets<PersonaAsset>>,
    models: Res<Models>,
    mut agents: Query<(Entity, &Member, &Agent, &mut Goals, &TheoryOfMind, &Memory)>,
) {
    let Ok(context) = contexts.ctx_mut() else {
        return;
    };
    let Inspector { open, selected } = &mut *inspector;
    let mut cast: Vec<_> = agents
        .iter()
        .map(|(entity, member, ..)| (member.name.clone(), entity))
        .collect();
    cast.sort_by_key(|(_, entity)| entity.index_u32());
    *selected = selected
        .filter(|agent| agents.contains(*agent))
        .or(cast.first().map(|(_, agent)| *agent));

    let window = egui::Window::new("Resonant Minds")
        .open(open)
        .default_pos([16., 16.])
        .default_size([420., 620.]);
    window.show(context, |ui| {
        ui.horizontal_wrapped(|ui| {
            for (name, agent) in cast {
                ui.selectable_value(selected, Some(agent), name);
            }
        });
        let Some((entity, _, agent, mut goals, theory, memory)) =
            selected.and_then(|agent| agents.get_mut(agent).ok())
        else {
            ui.label("There are no agents.");
            return;
        };
        let Some(mut asset) = personas.get_mut(&agent.persona) else {
            return;
        };
        let mut persona = Persona::clone(&asset);
        saver.show(ui, &persona, agent.persona.path());
        ui.separator();
        egui::ScrollArea::vertical()
            .id_salt(entity)
            .auto_shrink(false)
            .show(ui, |ui| {
                editor::persona(ui, &mut persona, &models.voices());
                editor::list(
                    ui,
                    "Goals in this scene (not saved)",
                    &mut goals.0,
                    editor::paragraph,
                );
                ui.collapsing("Theory of Mind", |ui| {
                    for (partner, estimate) in theory.iter() {
                        ui.strong(partner.to_string());
                        estimate
                            .facets()
                            .into_iter()
                            .for_each(|(_, facet)| drop(ui.label(facet)));
                    }
                });
                ui.collapsing("Memory", |ui| {
                    memory
                        .recollections()
                        .iter()
                        .for_each(|line| drop(ui.label(line.words())));
                });
            });
        if persona != ***asset {
            *asset.persona_mut() = persona;
        }
    });
}
