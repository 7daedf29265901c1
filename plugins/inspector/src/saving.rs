use std::{
    fs,
    path::{Path, PathBuf},
};

use bevy::{
    asset::{AssetPath, io::AssetSourceId},
    prelude::*,
    tasks::{IoTaskPool, Task, futures::check_ready},
};
use bevy_egui::egui::{Button, Ui};
use bevy_resonant_minds::mind::{Error, Persona};

#[derive(Resource)]
pub(crate) struct Saver {
    asset_folder: PathBuf,
    saving: Option<Task<Result<String, Error>>>,
    outcome: Result<String, Error>,
}

impl Saver {
    pub fn new(asset_folder: PathBuf) -> Self {
        Self {
            asset_folder,
            saving: None,
            outcome: Ok(String::new()),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, persona: &Persona, path: Option<&AssetPath>) {
        if let Some(outcome) = self.saving.as_mut().and_then(check_ready) {
            (self.saving, self.outcome) = (None, outcome);
        }
        let path = path
            .filter(|path| *path.source() == AssetSourceId::Default)
            .map(AssetPath::path);
        ui.horizontal_wrapped(|ui| {
            let save_button =
                ui.add_enabled(path.is_some() && self.saving.is_none(), Button::new("Save"));
            if let Some(path) = path.filter(|_| save_button.clicked()) {
                let (persona, path) = (persona.clone(), self.asset_folder.join(path));
                self.saving = Some(IoTaskPool::get().spawn(async move { save(&persona, &path) }));
            }
            ui.weak(path.map_or("This persona has no file.".into(), Path::to_string_lossy));
            match &self.outcome {
                Ok(message) => ui.label(message),
                Err(error) => ui.colored_label(ui.visuals().error_fg_color, error.to_string()),
            }
        });
    }
}

/// The new file has no comments and no unknown fields, so one that may have either is kept.
fn save(persona: &Persona, path: &Path) -> Result<String, Error> {
    let old = fs::read(path).unwrap_or_default();
    let understood =
        resonant_authoring::parse::<Persona>(&old, path).is_ok_and(|old| old.warnings.is_empty());
    let commented = old.windows(2).any(|pair| matches!(pair, b"//" | b"/*"));
    let mut message = format!("Saved {}.", persona.name);
    if !old.is_empty() && (commented || !understood) {
        let mut backups = (1..).map(|number| path.with_added_extension(format!("{number}.bak")));
        let backup = backups
            .find(|backup| !backup.exists())
            .expect("the names are endless");
        resonant_authoring::replace_file(&backup, &old)?;
        let name = backup.file_name().unwrap_or_default().display();
        message += &format!(" The old file, with its comments and unknown fields, is now {name}.");
    }
    resonant_authoring::write(persona, path)?;
    Ok(message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saving_keeps_a_commented_file_and_only_that() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.persona.ron");
        let commented = "// Ask the writers.\n(name: \"Ann\")";
        fs::write(&path, commented).unwrap();
        for name in ["Bea", "Cy"] {
            save(&Persona::named(name), &path).unwrap();
            assert_eq!(
                resonant_authoring::read::<Persona>(&path)
                    .unwrap()
                    .value
                    .name,
                name
            );
        }
        assert_eq!(
            fs::read_to_string(path.with_added_extension("1.bak")).unwrap(),
            commented
        );
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
