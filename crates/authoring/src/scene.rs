use std::{
    fs, io,
    path::{Path, PathBuf},
};

use resonant_mind::{Error, ErrorKind, Persona, Scenario};

use crate::{Parsed, read};

/// A scenario together with the personas that it names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene {
    /// The scenario.
    pub scenario: Scenario,
    /// Each role's persona, as [`read_persona`] gives it.
    pub personas: Vec<Persona>,
}

impl Scene {
    /// A scene from its parts.
    pub fn new(scenario: Scenario, personas: Vec<Persona>) -> Self {
        Self { scenario, personas }
    }

    /// Reads every scenario in a folder, in the order of their names. A folder with none is an error.
    pub fn read_folder(folder: &Path) -> Result<Parsed<Vec<Self>>, Error> {
        read_each(folder, "scenario", Self::read)
    }

    /// Reads a scenario's file and each of its personas'.
    pub fn read(path: &Path) -> Result<Parsed<Self>, Error> {
        let Parsed {
            value: scenario,
            mut warnings,
        } = read::<Scenario>(path)?;
        let mut personas = Vec::new();
        for (role, number) in scenario.roles.iter().zip(1..) {
            let persona = read_persona(&beside(path, &role.persona))
                .map_err(|error| error.about(format_args!("{}: role {number}", path.display())))?;
            warnings.extend(persona.warnings);
            personas.push(persona.value);
        }
        Ok(Parsed {
            value: Self { scenario, personas },
            warnings,
        })
    }
}

/// Reads a persona, and makes its portrait's path one that can be opened from the working folder.
pub fn read_persona(path: &Path) -> Result<Parsed<Persona>, Error> {
    let mut persona = read::<Persona>(path)?;
    if let Some(picture) = persona.value.portrait_path() {
        persona.value.portrait = Some(beside(path, picture).to_string_lossy().into());
    }
    Ok(persona)
}

/// Reads every persona in a folder, as [`Scene::read_folder`] does scenarios.
pub fn read_personas(folder: &Path) -> Result<Parsed<Vec<Persona>>, Error> {
    read_each(folder, "persona", read_persona)
}

fn read_each<T>(
    folder: &Path,
    kind: &str,
    read: fn(&Path) -> Result<Parsed<T>, Error>,
) -> Result<Parsed<Vec<T>>, Error> {
    let list = || fs::read_dir(folder)?.map(|it| Ok(it?.path())).collect();
    let paths: io::Result<Vec<_>> = list();
    let mut paths = paths.map_err(ErrorKind::Io.about(folder.display()))?;
    paths.retain(|path| is_named_as(kind, path));
    if paths.is_empty() {
        let message = format!(
            "{} has no .{kind}.ron or .{kind}.json file",
            folder.display()
        );
        return Err(Error::new(ErrorKind::BadFile, message));
    }
    paths.sort();
    let (mut value, mut warnings) = (Vec::new(), Vec::new());
    for path in paths {
        let parsed = read(&path)?;
        value.push(parsed.value);
        warnings.extend(parsed.warnings);
    }
    Ok(Parsed { value, warnings })
}

/// Whether the file's name is that of a `kind` of document, such as `persona`.
pub fn is_named_as(kind: &str, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let ends_in = |format| name.to_lowercase().ends_with(&format!(".{kind}.{format}"));
    // macOS leaves a hidden twin beside each file on other systems' disks.
    !name.starts_with('.') && ["ron", "json"].into_iter().any(ends_in)
}

/// A file that was written on Windows works anywhere.
fn beside(file: &Path, relative: &str) -> PathBuf {
    file.parent()
        .unwrap_or(file)
        .join(relative.replace('\\', "/"))
}
