use std::path::{Path, PathBuf};

use resonant_mind::{Error, Persona, Scenario};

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

/// A file that was written on Windows works anywhere.
fn beside(file: &Path, relative: &str) -> PathBuf {
    file.parent()
        .unwrap_or(file)
        .join(relative.replace('\\', "/"))
}
