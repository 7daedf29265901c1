//! A shelf's reading and writing, which runs off the main thread.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    time::SystemTime,
};

use bevy_resonant_minds::mind::Error;
use resonant_authoring::{OpenFile, Parsed, Saving, free_path, is_named_as};
use walkdir::WalkDir;

use super::{DraftId, Save, Shelved};

/// Each file's time of change and length.
pub(super) type Stamps = HashMap<PathBuf, (Option<SystemTime>, u64)>;

pub(super) enum Report<T: Shelved> {
    Scanned(Stamps, Vec<(PathBuf, Found<T>)>),
    /// With the value that was sent to be saved.
    Saved(DraftId, T, OpenFile<T>),
    Conflict(PathBuf, Found<T>),
}

pub(super) enum Found<T: Shelved> {
    Read(Parsed<OpenFile<T>>),
    Unreadable(Error),
    Gone,
}

impl<T: Shelved> Found<T> {
    fn at(path: &Path) -> Self {
        match OpenFile::open(path) {
            Ok(file) => Self::Read(file),
            Err(_) if !path.exists() => Self::Gone,
            Err(error) => Self::Unreadable(error),
        }
    }
}

/// Reads the files that have come, gone or changed since `old`.
pub(super) fn scan<T: Shelved>(root: &Path, old: Stamps) -> Report<T> {
    let entries = WalkDir::new(root).follow_links(true).into_iter().flatten();
    let stamps = Stamps::from_iter(entries.filter_map(|entry| {
        let is_ours = is_named_as(T::KIND, entry.path());
        let file = is_ours.then(|| entry.metadata().ok())??;
        Some((entry.into_path(), (file.modified().ok(), file.len())))
    }));
    let gone = old.keys().filter(|path| !stamps.contains_key(*path));
    let changed = (stamps.keys()).filter(|path| old.get(*path) != stamps.get(*path));
    let changes = gone.chain(changed).map(|it| (it.clone(), Found::at(it)));
    let changes = changes.collect();
    Report::Scanned(stamps, changes)
}

pub(super) fn save<T: Shelved>(
    id: DraftId,
    value: T,
    file: Option<OpenFile<T>>,
    folder: &Path,
    how: Save,
) -> Result<Report<T>, Error> {
    let Some(mut file) = file else {
        let path = free_path(folder, value.title(), &format!(".{}.ron", T::KIND));
        let file = OpenFile::create(&path, &value)?;
        return Ok(Report::Saved(id, value, file));
    };
    if how == Save::Overwriting {
        file.overwrite(&value)?;
    } else if file.save(&value)? == Saving::Conflict {
        match Found::at(file.path()) {
            // Only comments or layout have changed, so there is nothing to settle.
            Found::Read(fresh) if fresh.value.saved() == file.saved() => {
                return save(id, value, Some(fresh.value), folder, how);
            }
            found => return Ok(Report::Conflict(file.path().into(), found)),
        }
    }
    Ok(Report::Saved(id, value, file))
}
