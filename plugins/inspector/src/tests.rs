//! The inspector as a writer uses it: by labels, clicks and keys, on the scripted model.

mod auditioning;
mod editing;
mod files;
mod marking;
mod sharing;
mod studying;

use std::{fs, path::PathBuf, thread, time::Duration};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_egui::egui::{self, accesskit::Role};
use bevy_resonant_minds::{
    Headless,
    mind::{ScriptedModel, Stage},
    prelude::*,
};
use egui_kittest::{Harness, Node, kittest::Queryable};
use tempfile::TempDir;

use crate::{Inspector, desk::Desk};

const MARA: &str = "personas/mara.persona.ron";
const MARAS_FILE: &str = r#"// Ask the writers first.
(
    name: "Mara",
    role: "innkeeper", // Not the owner.
    favourite_colour: "green",
)
"#;

struct Studio {
    ui: Harness<'static, Headless>,
    model: ScriptedModel,
    assets: TempDir,
}

impl Studio {
    /// An open inspector over an asset folder with these files.
    fn with(files: &[(&str, &str)]) -> Self {
        let (assets, model) = (TempDir::new().unwrap(), ScriptedModel::default());
        let plugin = AssetPlugin {
            file_path: assets.path().display().to_string(),
            watch_for_changes_override: Some(false),
            ..default()
        };
        let mut app = Headless::with_assets(Models::text_only(model.clone()), plugin);
        crate::desk::install(
            &mut app,
            assets.path().into(),
            assets.path().join("settings"),
        );
        app.world_mut().resource_mut::<Inspector>().open = true;
        // Faces have their own tests, and would download a portrait.
        app.add_observer(|head: On<Add, TalkingHead>, mut commands: Commands| {
            commands.entity(head.entity).remove::<TalkingHead>();
        });
        let show = |ui: &mut egui::Ui, app: &mut Headless| {
            let world = app.world_mut();
            if world.resource::<Inspector>().open {
                world.resource_scope(|world, mut desk: Mut<Desk>| desk.show(ui, world));
            }
        };
        let ui = Harness::builder()
            .with_size([1280., 1600.])
            .with_step_dt(0.6);
        let ui = ui.build_ui_state(show, app);
        let mut studio = Self { ui, model, assets };
        for (path, text) in files {
            studio.write(path, text);
        }
        studio.settle();
        studio
    }

    fn with_mara() -> Self {
        let mut studio = Self::with(&[(MARA, MARAS_FILE)]);
        studio.click("Mara");
        studio
    }

    /// Lets edits settle, the disk be read and written, and conversations come to rest.
    fn settle(&mut self) {
        for _ in 0..3 {
            self.ui.step();
            let app = self.ui.state_mut();
            let mut step = Duration::from_secs(2);
            while !step.is_zero() || app.world().resource::<Desk>().is_busy() {
                let step = std::mem::take(&mut step);
                (app.insert_resource(TimeUpdateStrategy::ManualDuration(step))).update();
                thread::yield_now();
            }
            app.run_to_rest();
        }
        self.ui.step();
    }

    fn world(&mut self) -> &mut World {
        self.ui.state_mut().world_mut()
    }

    fn path(&self, path: &str) -> PathBuf {
        self.assets.path().join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// The first button with that label.
    fn click(&mut self, label: &str) {
        let button = self
            .ui
            .get_all_by_role_and_label(Role::Button, label)
            .next();
        button.unwrap().click();
        self.settle();
    }

    fn field<'a>(&'a self, label: &'a str) -> Node<'a> {
        self.ui.get_by_label(label)
    }

    fn text_of(&self, label: &str) -> String {
        self.field(label).value().unwrap_or_default()
    }

    /// Replaces a field's text.
    fn fill(&mut self, label: &str, text: &str) {
        self.field(label).focus();
        self.ui.step();
        self.press(egui::Modifiers::COMMAND, egui::Key::A);
        match text {
            "" => self.ui.key_press(egui::Key::Backspace),
            text => self.field(label).type_text(text),
        }
        self.settle();
    }

    fn press(&mut self, modifiers: egui::Modifiers, key: egui::Key) {
        self.ui.key_press_modifiers(modifiers, key);
        self.settle();
    }

    fn chat(&mut self, line: &str) {
        self.fill("You", line);
        self.click("Send");
    }

    fn shows(&self, text: &str) -> bool {
        self.ui.query_all_by_label_contains(text).next().is_some()
    }

    /// An agent of the game's, from Mara's file, in a conversation with a player.
    fn spawn_mara(&mut self) -> [Entity; 3] {
        let world = self.world();
        let (persona, inn) = (
            world.load_asset(MARA),
            world.spawn(Conversation::new("An inn.")).id(),
        );
        let mara = world.spawn((Agent::new(persona), InConversation(inn))).id();
        let tom = world
            .spawn((Player::named("Tom"), InConversation(inn)))
            .id();
        world.resource_mut::<Inspector>().selected = Some(mara);
        self.settle();
        [inn, mara, tom]
    }

    fn last_prompt(&self) -> String {
        let mut asked = self.model.asked().into_iter();
        asked.rfind(|it| it.0 != Stage::Filter).unwrap().1
    }
}
