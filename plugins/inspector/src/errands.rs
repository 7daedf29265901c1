//! What the writer starts and need not wait for: portraits, imports, exports and generation.

use std::{
    fs,
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use bevy_egui::egui::{Align2, Ui};
use bevy_resonant_minds::{
    Models, Recording, Transcript,
    mind::{Error, ErrorKind, Persona},
};
use egui_file_dialog::FileDialog;
use resonant_authoring::{free_path, replace_file};
use resonant_face::Artwork;

use crate::{
    chore::Chore,
    generation::Generated,
    marking::{Marking, Outcome},
    notices::Notices,
    shelf::{Draft, DraftId, path_from},
    work::{Focus, Work},
};

const PICTURES: [&str; 4] = ["png", "jpg", "jpeg", "webp"];

#[derive(Clone, Copy)]
pub(crate) enum Errand {
    Portrait(DraftId),
    Import,
    Transcript(Entity),
    Video(Entity),
}

enum Done {
    /// What to tell the writer, the most important last.
    Said(Vec<String>),
    Portrait(DraftId, String),
    Generated(DraftId, Box<Generated>),
}

#[derive(Default)]
pub(crate) struct Errands {
    asking: Option<(Errand, FileDialog)>,
    running: Vec<Chore<Done>>,
    last_folder: Option<PathBuf>,
    marking: Option<Marking>,
}

impl Errands {
    pub fn ask(&mut self, errand: Errand) {
        let mut dialog = FileDialog::new().anchor(Align2::CENTER_CENTER, [0., 0.]);
        if let Some(folder) = &self.last_folder {
            dialog = dialog.initial_directory(folder.clone());
        }
        dialog = match errand {
            Errand::Portrait(_) => dialog.title("Choose a PNG, JPEG or WebP portrait"),
            Errand::Import => dialog.title("Choose cards, Sotopia exports or a folder of them"),
            Errand::Transcript(_) => dialog.default_file_name("transcript.json"),
            Errand::Video(_) => dialog.default_file_name("conversation.mp4"),
        };
        match errand {
            Errand::Portrait(_) => dialog.pick_file(),
            Errand::Import => dialog.pick_multiple(),
            Errand::Transcript(_) | Errand::Video(_) => dialog.save_file(),
        }
        self.asking = Some((errand, dialog));
    }

    pub fn generate(&mut self, id: DraftId, sparse: Persona, world: &mut World) {
        let (models, name) = (world.resource::<Models>().clone(), &sparse.name);
        (world.resource_mut::<Notices>()).tell(format!("Writing the rest of {name}…"));
        let write = move || {
            Ok(Done::Generated(
                id,
                Generated::write(sparse, &models)?.into(),
            ))
        };
        self.running.push(Chore::with_models(world, write));
    }

    pub fn mark(&mut self, id: DraftId, draft: &Draft<Persona>) {
        let path = draft.value.portrait_path().map(|it| it.replace('\\', "/"));
        self.marking = path.map(|it| Marking::new(id, draft.folder.join(it)));
    }

    pub fn is_busy(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn show(&mut self, ui: &mut Ui, work: &mut Work, world: &mut World) {
        if let Some(mut marking) = self.marking.take() {
            match marking.tend(ui.ctx()) {
                Ok(None) => self.marking = Some(marking),
                Ok(Some(Outcome::Saved)) => {
                    work.live
                        .read_portrait(marking.draft, &work.personas, world);
                    (world.resource_mut::<Notices>())
                        .tell("The points are saved beside the picture.");
                }
                Ok(Some(Outcome::Closed)) => {}
                Err(error) => {
                    world.resource_mut::<Notices>().complain(error);
                    self.marking = Some(marking).filter(Marking::has_clicks);
                }
            }
        }
        if let Some((errand, dialog)) = &mut self.asking {
            dialog.update(ui.ctx());
            let picked = dialog.take_picked().map(|it| vec![it]);
            if let Some(paths) = picked.or_else(|| dialog.take_picked_multiple()) {
                let errand = *errand;
                self.last_folder = paths.first().and_then(|it| Some(it.parent()?.into()));
                self.run(errand, paths, work, world);
            }
        }

        let dropped = ui.input(|input| input.raw.dropped_files.clone());
        let dropped = Vec::from_iter(dropped.iter().map(|file| file.path().to_owned()));
        match (&dropped[..], work.focus) {
            ([], _) => {}
            ([file], Some(Focus::Persona(id))) if is_picture(file) || has_stills(file) => {
                self.run(Errand::Portrait(id), dropped, work, world);
            }
            _ => self.run(Errand::Import, dropped, work, world),
        }
    }

    pub fn tend(&mut self, work: &mut Work, notices: &mut Notices) {
        for outcome in self.running.iter_mut().filter_map(Chore::poll) {
            match outcome {
                Ok(Done::Said(lines)) => lines.iter().for_each(|line| notices.tell(line)),
                Ok(Done::Portrait(id, path)) => {
                    if let Some(draft) = work.personas.drafts.get_mut(&id) {
                        draft.value.portrait = Some(path);
                    }
                }
                Ok(Done::Generated(id, generated)) => {
                    if let Some(draft) = work.personas.drafts.get_mut(&id) {
                        generated.add_to(&mut draft.value, notices);
                    }
                }
                Err(error) => notices.complain(error),
            }
        }
        self.running.retain(Chore::is_busy);
    }

    fn run(&mut self, errand: Errand, paths: Vec<PathBuf>, work: &Work, world: &mut World) {
        let Some(path) = paths.first().cloned() else {
            return;
        };
        let root = work.personas.root.clone();
        let chore = match errand {
            Errand::Import => Some(Chore::start(move || import(&paths, &root))),
            Errand::Portrait(id) => work.personas.drafts.get(&id).map(|draft| {
                let folder = draft.folder.clone();
                Chore::start(move || Ok(Done::Portrait(id, bring_in(&path, &folder, &root)?)))
            }),
            Errand::Transcript(of) => world.get::<Transcript>(of).cloned().map(|transcript| {
                Chore::start(move || {
                    let json = serde_json::to_vec_pretty(&transcript);
                    replace_file(&path, &json.map_err(ErrorKind::Io.about(path.display()))?)?;
                    Ok(exported(&path))
                })
            }),
            Errand::Video(of) => world.get::<Recording>(of).cloned().map(|recording| {
                world.resource_mut::<Notices>().tell("Drawing the video…");
                Chore::start(move || recording.save_video(&path).map(|()| exported(&path)))
            }),
        };
        match chore {
            Some(chore) => self.running.push(chore),
            None => (world.resource_mut::<Notices>()).complain("What was chosen no longer exists."),
        }
    }
}

fn is_picture(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    PICTURES.iter().any(|it| extension.eq_ignore_ascii_case(it))
}

/// A folder of character cards has pictures too, but none is a face at rest.
fn has_stills(folder: &Path) -> bool {
    let is_neutral = |it: &PathBuf| {
        it.file_stem()
            .is_some_and(|it| it.eq_ignore_ascii_case("neutral"))
    };
    folder.is_dir() && Artwork::files_at(folder).is_ok_and(|all| all.iter().any(is_neutral))
}

fn exported(path: &Path) -> Done {
    Done::Said(vec![format!("Exported {}.", path.display())])
}

fn import(paths: &[PathBuf], root: &Path) -> Result<Done, Error> {
    let imported = resonant_authoring::import(paths)?;
    let count = imported.value.write(&root.join("imported"))?.len();
    let mut lines = imported.warnings;
    let caveat = match lines.is_empty() {
        true => "",
        false => " Messages says what was left out.",
    };
    let files = if count == 1 { "file" } else { "files" };
    lines.push(format!("Imported {count} {files} into imported/.{caveat}"));
    Ok(Done::Said(lines))
}

/// The picture's path from `folder`. A game loads only from its asset folder, so one from elsewhere is
/// copied in.
fn bring_in(picture: &Path, folder: &Path, root: &Path) -> Result<String, Error> {
    if !is_picture(picture) && !picture.is_dir() {
        let cause = format!("{} is not a PNG, JPEG or WebP file", picture.display());
        return Err(Error::new(ErrorKind::BadPortrait, cause));
    }
    let files = Artwork::files_at(picture)?;
    let bring = || -> std::io::Result<PathBuf> {
        fs::create_dir_all(folder)?;
        if let Ok(inside) = picture.canonicalize()?.strip_prefix(root.canonicalize()?) {
            return Ok(root.join(inside));
        }
        let stem = picture.file_stem().unwrap_or_default().to_string_lossy();
        let extension = picture
            .extension()
            .map(|it| format!(".{}", it.to_ascii_lowercase().display()));
        let copy = free_path(folder, &stem, &extension.unwrap_or_default());
        for file in &files {
            let to = match file.strip_prefix(picture) {
                Ok(_) if file == picture => copy.clone(),
                Ok(inside) => copy.join(inside),
                Err(_) => Artwork::corrections_of(&copy),
            };
            to.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::copy(file, to)?;
        }
        Ok(copy)
    };
    let inside = bring().map_err(ErrorKind::Io.about(picture.display()))?;
    Ok(path_from(folder, &inside))
}
