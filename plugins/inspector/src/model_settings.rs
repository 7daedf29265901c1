//! The Models tab: which language model the agents think with.

use std::{fs, mem, path::PathBuf, time::Instant};

use bevy::prelude::*;
use bevy_egui::egui::{Button, Grid, ProgressBar, ScrollArea, TextEdit, Ui};
use bevy_resonant_minds::{ModelChoice, mind::Error, prelude::*};
use resonant_authoring::{read_text, replace_file};
use serde::{Deserialize, Serialize};

use crate::{
    chore::Chore,
    notices::Notices,
    widgets::{GOOD, section},
};

#[derive(Default)]
pub(crate) struct ModelSettings {
    /// The choice that the fields were filled in from.
    shown: Option<ModelChoice>,
    fields: Fields,
    testing: Chore<String>,
    outcome: Option<Result<String, Error>>,
    file: PathBuf,
    is_saved: bool,
    writing: Chore<()>,
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(default)]
struct Fields {
    is_server: bool,
    embedded: String,
    url: String,
    model: String,
    #[serde(skip)]
    key: String,
}

impl ModelSettings {
    pub fn kept_in(file: PathBuf) -> Self {
        Self { file, ..default() }
    }

    /// `models`, with the choice of an earlier run if there is one.
    pub fn saved(&mut self, models: &Models) -> Result<Option<Models>, Error> {
        self.is_saved = self.file.exists();
        if !self.is_saved {
            return Ok(None);
        }
        let (text, file) = (read_text(&self.file)?, self.file.display());
        let fields: Fields =
            serde_json::from_str(&text).map_err(ErrorKind::BadFile.about(&file))?;
        info!("the language model is the one that the inspector saved in {file}");
        Ok(Some(
            models
                .clone()
                .with_language(fields.choice(models.language())),
        ))
    }

    pub fn is_busy(&self) -> bool {
        self.writing.is_busy()
    }

    pub fn tend(&mut self, notices: &mut Notices) {
        if let Some(Err(error)) = self.writing.poll() {
            notices.complain(error);
        }
    }

    fn save(&mut self) {
        let (mut fields, file) = (self.fields.clone(), self.file.clone());
        // A password or a query in an address may be a key.
        let has_secret = fields.url.contains(['@', '?']);
        fields.url = if has_secret { default() } else { fields.url };
        self.is_saved |= !(has_secret && fields.is_server);
        self.writing = Chore::start(move || {
            if has_secret && fields.is_server {
                let cause = "An address with a password or a query is not saved.";
                return Err(Error::new(ErrorKind::BadInput, cause));
            }
            let json = serde_json::to_vec_pretty(&fields);
            replace_file(&file, &json.map_err(ErrorKind::Io.about(file.display()))?)
        });
    }

    pub fn show(&mut self, ui: &mut Ui, world: &mut World) {
        let models = world.resource::<Models>().clone();
        if self.shown.as_ref() != models.language() {
            self.shown = models.language().cloned();
            self.fields.fill_in(models.language());
        }
        self.outcome = self.testing.poll().or(self.outcome.take());
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            section(ui, "Language model");
            if models.language().is_none() {
                ui.weak("The game has put in a model of its own.");
            }
            let before = self.fields.clone();
            self.fields.show(ui);
            if self.fields != before {
                (self.outcome, self.testing) = default();
            }
            ui.add_space(6.);
            self.buttons(ui, &models, world);
            downloads(ui, &models);
        });
    }

    fn buttons(&mut self, ui: &mut Ui, models: &Models, world: &mut World) {
        let choice = self.fields.choice(models.language());
        let is_in_use = models.language() == Some(&choice);
        let chosen = || match is_in_use {
            true => models.clone(),
            false => models.clone().with_language(choice.clone()),
        };
        ui.horizontal(|ui| {
            if (ui.add_enabled(!self.testing.is_busy(), Button::new("Test"))).clicked() {
                let models = chosen();
                self.testing = Chore::with_models(world, move || test(&models));
                self.outcome = None;
            }
            if ui.add_enabled(!is_in_use, Button::new("Use it")).clicked() {
                let old = mem::replace(&mut *world.resource_mut::<Models>(), chosen());
                // Freeing a model takes longer than a frame.
                bevy_resonant_minds::run_errand(world, move || drop(old));
                (world.resource_mut::<Notices>()).tell("The next turn uses the new model.");
                self.save();
            }
            let forget = ui.add_enabled(self.is_saved, Button::new("Forget it"));
            if (forget.on_hover_text("The next run uses the game's own model")).clicked() {
                let file = self.file.clone();
                let remove =
                    move || fs::remove_file(&file).map_err(ErrorKind::Io.about(file.display()));
                (self.writing, self.is_saved) = (Chore::start(remove), false);
            }
            if self.testing.is_busy() {
                ui.spinner();
            }
        });
        match &self.outcome {
            Some(Ok(answer)) => drop(ui.colored_label(GOOD, answer)),
            Some(Err(error)) => {
                drop(ui.colored_label(ui.visuals().error_fg_color, error.to_string()))
            }
            None => {}
        }
        ui.weak("The choice is saved for later runs with the inspector. A key never is.");
    }
}

impl Fields {
    fn fill_in(&mut self, choice: Option<&ModelChoice>) {
        self.is_server = matches!(choice, Some(ModelChoice::Server(_)));
        self.key.clear();
        match choice {
            Some(ModelChoice::Embedded(model)) => self.embedded.clone_from(&model.name),
            Some(ModelChoice::Server(server)) => {
                (self.url, self.model) = (server.url.clone(), server.name.clone());
            }
            _ => {}
        }
    }

    fn show(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.radio_value(&mut self.is_server, false, "Inside the game");
            ui.radio_value(&mut self.is_server, true, "An OpenAI-compatible server");
        });
        let width = (ui.available_width() - 80.).min(520.);
        let row = |ui: &mut Ui, name, field: TextEdit| {
            let label = ui.label(name);
            (ui.add_sized([width, 20.], field)).labelled_by(label.id);
            ui.end_row();
        };
        Grid::new("model").spacing([12., 8.]).show(ui, |ui| {
            if self.is_server {
                row(ui, "Address", TextEdit::singleline(&mut self.url));
                row(ui, "Model", TextEdit::singleline(&mut self.model));
                let key = TextEdit::singleline(&mut self.key).password(true);
                row(ui, "Key", key.hint_text("if it needs another"));
                return;
            }
            let name = TextEdit::singleline(&mut self.embedded);
            row(
                ui,
                "Model",
                name.hint_text("a preset, a GGUF file or hf:owner/repo/file.gguf"),
            );
            ui.label("Presets");
            ui.horizontal(|ui| {
                for &preset in EmbeddedModel::PRESETS {
                    ui.selectable_value(&mut self.embedded, preset.into(), preset);
                }
            });
        });
    }

    /// The game's other settings are kept, but its key and headers never go to another address.
    fn choice(&self, current: Option<&ModelChoice>) -> ModelChoice {
        if !self.is_server {
            let mut model = match current {
                Some(ModelChoice::Embedded(model)) => model.clone(),
                _ => default(),
            };
            model.name = self.embedded.trim().into();
            return model.into();
        }
        let mut server = match current {
            Some(ModelChoice::Server(server)) if server.url == self.url.trim() => server.clone(),
            _ => ServerModel::new(self.url.trim(), ""),
        };
        server.name = self.model.trim().into();
        match self.key.trim() {
            "" => server.into(),
            key => server.with_key(key).into(),
        }
    }
}

impl Default for Fields {
    fn default() -> Self {
        Self {
            is_server: false,
            embedded: EmbeddedModel::default().name,
            url: "http://localhost:11434/v1".into(),
            model: default(),
            key: default(),
        }
    }
}

fn test(models: &Models) -> Result<String, Error> {
    let start = Instant::now();
    let greeting = models.test_language()?;
    let seconds = start.elapsed().as_secs_f32();
    Ok(format!(
        "It answered in {seconds:.1} s: {}",
        greeting.trim()
    ))
}

fn downloads(ui: &mut Ui, models: &Models) {
    section(ui, "Downloads");
    let downloads = models.progress();
    if downloads.is_empty() {
        ui.weak("None is under way. Each model is fetched when it is first needed.");
    }
    for progress in downloads {
        ui.add(ProgressBar::new(progress.fraction()).text(progress.to_string()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_stays_with_its_address() {
        let keyed = |model| ServerModel::new("https://one.example/v1", model).with_key("secret");
        let current = ModelChoice::from(keyed("a"));
        let mut fields = Fields::default();
        fields.fill_in(Some(&current));

        fields.model = "b".into();
        assert_eq!(fields.choice(Some(&current)), keyed("b").into());
        fields.url = "https://two.example/v1".into();
        let bare = ServerModel::new("https://two.example/v1", "b");
        assert_eq!(fields.choice(Some(&current)), bare.into());
    }
}
