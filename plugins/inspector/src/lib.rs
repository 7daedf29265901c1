//! An egui persona editor and mind viewer for Resonant Minds.
//!
//! Add [`InspectorPlugin`] and press F1. It edits the personas and scenarios in the asset folder, chats
//! with them, and shows why an agent said what it did.
//!
//! ```no_run
//! # use bevy::prelude::*;
//! # use bevy_resonant_minds::prelude::*;
//! # use resonant_inspector::InspectorPlugin;
//! App::new()
//!     .add_plugins((DefaultPlugins, ResonantMindsPlugins, InspectorPlugin::default()))
//!     .run();
//! ```
//!
//! # Files
//!
//! The folder is checked every second. New values on disk are taken up, unless there are unsaved edits: then
//! the writer chooses **Keep mine** or **Take theirs**. If a file cannot be read, its last good version
//! stays. If the game quits with unsaved edits, they are kept beside the file, as `mara.persona-unsaved.ron`.
//! The choice of model is kept in `resonant-inspector.json`. A key is never written down, and the game's own
//! key is not sent to an address that is typed.
//!
//! # In a game
//!
//! - What is typed or clicked in the window does not reach `ButtonInput` or the keyboard and mouse messages.
//!   Gamepads and touches still do.
//! - It uses the game's primary egui context, or else borrows the camera that draws last. With a split
//!   screen or no camera, it spawns one while it is open.
//! - Once closed, it has no entity, texture or thread, and reads no files.
//! - A test chat's stand-in raises the same events as any agent. It has `Unsaved`, by which an observer can
//!   pass over it.
//! - The [`Inspector`] resource opens it and selects an agent from code.
//! - egui's fonts cover Latin, Greek and Cyrillic. Other scripts are kept and saved, and show once
//!   [`InspectorPlugin::with_font`] has a font for them.

mod audition;
mod cast;
mod chore;
mod desk;
mod edit;
mod emotion_pad;
mod errands;
mod generation;
mod guest;
mod live;
mod marking;
mod mind;
mod model_settings;
mod notices;
mod shelf;
mod stage;
mod state;
#[cfg(test)]
mod tests;
mod widgets;
mod work;

use bevy::{asset::io::file::FileAssetReader, prelude::*};
use bevy_egui::{EguiContext, EguiPrimaryContextPass, PrimaryEguiContext, egui};

pub use self::state::Inspector;
use self::{desk::Desk, state::is_open};

/// It stands beside the asset folder, so that it is not shipped.
const SETTINGS: &str = "resonant-inspector.json";

/// The inspector window. Add it after `DefaultPlugins`, and after `EguiPlugin` if the game has that.
#[derive(Debug)]
pub struct InspectorPlugin {
    key: KeyCode,
    font: Option<&'static [u8]>,
}

impl InspectorPlugin {
    /// Sets the key that opens and closes it. The default is F1.
    #[must_use]
    pub fn with_key(self, key: KeyCode) -> Self {
        Self { key, ..self }
    }

    /// Adds a TTF or OTF file, for the scripts that egui's own fonts lack.
    #[must_use]
    pub fn with_font(self, font: &'static [u8]) -> Self {
        Self {
            font: Some(font),
            ..self
        }
    }
}

impl Default for InspectorPlugin {
    fn default() -> Self {
        Self {
            key: KeyCode::F1,
            font: None,
        }
    }
}

impl Plugin for InspectorPlugin {
    fn build(&self, app: &mut App) {
        let assets = app.get_added_plugins::<AssetPlugin>();
        let assets = assets.first().map_or("assets", |it| &it.file_path);
        let assets = FileAssetReader::get_base_path().join(assets);
        desk::install(app, assets, FileAssetReader::get_base_path().join(SETTINGS));
        guest::install(app, self.key);

        let font = self.font;
        let show = move |world: &mut World| {
            let mut contexts = world.query_filtered::<&mut EguiContext, With<PrimaryEguiContext>>();
            let Ok(mut context) = contexts.single_mut(world) else {
                return;
            };
            let context = context.get_mut().clone();
            if let Some(font) = font {
                context.add_font(fallback(font));
            }
            world.resource_scope(|world, mut desk: Mut<Desk>| desk.show_window(&context, world));
        };
        app.add_systems(EguiPrimaryContextPass, show.run_if(is_open));
    }
}

fn fallback(font: &'static [u8]) -> egui::epaint::text::FontInsert {
    use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
    let families = [egui::FontFamily::Proportional, egui::FontFamily::Monospace];
    let families = families.map(|family| InsertFontFamily {
        family,
        priority: FontPriority::Lowest,
    });
    let data = egui::FontData::from_static(font);
    FontInsert::new("resonant fallback", data, families.into())
}
