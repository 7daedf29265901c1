use std::{
    collections::HashMap,
    fs::{self, File},
    path::{Path, PathBuf},
};

use resonant_mind::{Error, ErrorKind, Persona, Scenario};

use crate::{
    OpenFile, Scene,
    disk::create_file,
    naming::{file_stem, next_free_name},
};

const PERSONA: &str = ".persona.json";
const SCENARIO: &str = ".scenario.json";
const PICTURE: &str = ".png";

/// Personas and scenarios that were converted, and have no files yet.
#[derive(Clone, Debug)]
pub struct Imported {
    pub(super) characters: Vec<Character>,
    /// Each scenario, and the index of each role's character.
    pub(super) scenes: Vec<(Scenario, Vec<usize>)>,
}

#[derive(Clone, Debug)]
pub(super) struct Character {
    pub persona: Persona,
    /// A PNG.
    pub picture: Option<Vec<u8>>,
}

impl Imported {
    /// Writes everything into `folder`, which is made if need be, and returns the personas' files
    /// and then the scenarios'. A card's picture is written beside its persona.
    ///
    /// A name that is taken gets a number, so nothing is overwritten. After a failure, none of the
    /// new files remain.
    pub fn write(&self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        let mut output = Output {
            folder,
            copies: HashMap::new(),
            documents: Vec::new(),
            pictures: Vec::new(),
        };
        if let Err(error) = output.write(self) {
            for path in output.documents.iter().chain(output.pictures.iter().rev()) {
                // The first failure is the one to report.
                let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
            }
            return Err(error);
        }
        Ok(output.documents)
    }
}

/// Copies of scenes, to write elsewhere with their pictures.
impl FromIterator<Scene> for Imported {
    fn from_iter<I: IntoIterator<Item = Scene>>(all: I) -> Self {
        let (mut characters, mut scenes) = (Vec::<Character>::new(), Vec::new());
        for Scene { scenario, personas } in all {
            let cast = personas.into_iter().map(|persona| {
                let known = characters.iter().position(|it| it.persona == persona);
                known.unwrap_or_else(|| {
                    let picture = None;
                    characters.push(Character { persona, picture });
                    characters.len() - 1
                })
            });
            scenes.push((scenario, cast.collect()));
        }
        Self { characters, scenes }
    }
}

struct Output<'a> {
    folder: &'a Path,
    /// The last number that was tried with each stem.
    copies: HashMap<(String, String), u64>,
    documents: Vec<PathBuf>,
    pictures: Vec<PathBuf>,
}

impl Output<'_> {
    fn write(&mut self, imported: &Imported) -> Result<(), Error> {
        let mut files = Vec::new();
        for Character { persona, picture } in &imported.characters {
            let mut persona = persona.clone();
            if let Some(picture) = picture {
                let name = self.free_name(&persona.name, PICTURE);
                create_file(&self.folder.join(&name), &picture[..])?;
                self.pictures.push(self.folder.join(&name));
                persona.portrait = Some(name);
            } else if let Some(original) = persona.portrait_path() {
                persona.portrait = Some(self.copy_picture(original.as_ref(), &persona.name)?);
            }
            let name = self.free_name(&persona.name, PERSONA);
            let file = OpenFile::create(&self.folder.join(&name), &persona)?;
            self.documents.push(file.path().into());
            files.push(name);
        }
        for (scenario, cast) in &imported.scenes {
            let mut scenario = scenario.clone();
            for (role, &character) in scenario.roles.iter_mut().zip(cast) {
                role.persona = files[character].clone();
            }
            let name = self.free_name(&scenario.title, SCENARIO);
            let file = OpenFile::create(&self.folder.join(name), &scenario)?;
            self.documents.push(file.path().into());
        }
        Ok(())
    }

    /// An artist's corrections go with it.
    fn copy_picture(&mut self, original: &Path, title: &str) -> Result<String, Error> {
        let extension = original.extension().map(|it| format!(".{}", it.display()));
        let name = self.free_name(title, &extension.unwrap_or_default());
        let copy = self.folder.join(&name);
        let corrections = [original, &copy].map(|it| it.with_added_extension("face.json"));
        let corrections = Some(corrections).filter(|[from, _]| from.exists());
        for [from, to] in [[original.into(), copy]].into_iter().chain(corrections) {
            self.copy(&from, to, 2)?;
        }
        Ok(name)
    }

    /// A sprite face is a folder, and has no pictures more than `depth` folders down.
    fn copy(&mut self, from: &Path, to: PathBuf, depth: u8) -> Result<(), Error> {
        let unreadable = || ErrorKind::BadPortrait.about(from.display());
        if !from.is_dir() {
            create_file(&to, File::open(from).map_err(unreadable())?)?;
            self.pictures.push(to);
        } else if depth > 0 {
            self.pictures.push(to.clone());
            for entry in fs::read_dir(from).map_err(unreadable())? {
                let name = entry.map_err(unreadable())?.file_name();
                self.copy(&from.join(&name), to.join(name), depth - 1)?;
            }
        }
        Ok(())
    }

    fn free_name(&mut self, title: &str, ending: &str) -> String {
        let stem = file_stem(title);
        let tried = self
            .copies
            .entry((stem.clone(), ending.into()))
            .or_default();
        next_free_name(self.folder, &stem, ending, tried)
    }
}
