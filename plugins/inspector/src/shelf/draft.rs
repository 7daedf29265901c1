//! One document as it is being edited.

use std::path::{Path, PathBuf};

use bevy_egui::egui::util::undoer::Undoer;
use bevy_resonant_minds::mind::Error;
use resonant_authoring::{OpenFile, Parsed};

use super::Shelved;

pub(crate) struct Draft<T: Shelved> {
    pub value: T,
    /// What the paths in it start from, and where its first save goes.
    pub folder: PathBuf,
    /// What reading its file turned up, such as a misspelt field.
    pub warnings: Vec<String>,
    pub clash: Option<Clash<T>>,
    file: Option<OpenFile<T>>,
    /// What it began as.
    first: T,
    history: Undoer<T>,
}

/// What has happened to a draft's file that the writer must settle.
pub(crate) enum Clash<T: Shelved> {
    Changed(Parsed<OpenFile<T>>),
    Unreadable(Error),
    Deleted,
}

impl<T: Shelved> Draft<T> {
    pub fn new(value: T, folder: PathBuf) -> Self {
        Self {
            first: value.clone(),
            value,
            folder,
            warnings: Vec::new(),
            clash: None,
            file: None,
            history: Undoer::default(),
        }
    }

    pub fn open(
        Parsed {
            value, warnings, ..
        }: Parsed<OpenFile<T>>,
    ) -> Self {
        let folder = value.path().parent().unwrap_or(value.path()).into();
        let draft = Self::new(value.saved().clone(), folder);
        Self {
            warnings,
            file: Some(value),
            ..draft
        }
    }

    pub fn file(&self) -> Option<&OpenFile<T>> {
        self.file.as_ref()
    }

    pub fn path(&self) -> Option<&Path> {
        self.file().map(OpenFile::path)
    }

    pub fn is_unsaved(&self) -> bool {
        self.file().is_none_or(|file| *file.saved() != self.value)
    }

    /// Whether the writer's work would go with it. One that was only looked at has none.
    pub fn has_work_to_lose(&self) -> bool {
        self.value != *self.file().map_or(&self.first, OpenFile::saved)
    }

    /// Its name in a list, with the unsaved mark.
    pub fn label(&self) -> String {
        let name = self.path().and_then(Path::file_name).unwrap_or_default();
        let title = match (self.value.title().trim(), name.to_string_lossy()) {
            ("", name) if name.is_empty() => "Untitled".into(),
            ("", name) => name,
            (title, _) => title.into(),
        };
        format!("{title}{}", if self.is_unsaved() { " •" } else { "" })
    }

    /// Edits that follow each other closely become one step to undo.
    pub fn note_edits(&mut self, now: f64) {
        self.history.feed_state(now, &self.value);
    }

    pub fn can_undo(&self) -> bool {
        self.history.has_undo(&self.value)
    }

    pub fn can_redo(&self) -> bool {
        self.history.has_redo(&self.value)
    }

    pub fn undo(&mut self) {
        if let Some(value) = self.history.undo(&self.value) {
            self.value = value.clone();
        }
    }

    pub fn redo(&mut self) {
        if let Some(value) = self.history.redo(&self.value) {
            self.value = value.clone();
        }
    }

    pub fn revert(&mut self) {
        if let Some(saved) = self.file().map(|file| file.saved().clone()) {
            self.jump_to(saved);
        }
    }

    /// Settles a [`Clash::Changed`] in favour of the disk. Undo brings the edits back.
    pub fn take_theirs(&mut self) {
        if let Some(Clash::Changed(theirs)) = self.clash.take() {
            (self.file, self.warnings) = (Some(theirs.value), theirs.warnings);
            self.revert();
        }
    }

    /// Takes in its file as it now is, unless both sides have changed it.
    pub(super) fn meet(&mut self, theirs: Parsed<OpenFile<T>>) {
        let on_disk = theirs.value.saved();
        if self.file().is_some_and(|file| file.saved() == on_disk) {
            (self.file, self.warnings, self.clash) = (Some(theirs.value), theirs.warnings, None);
            return;
        }
        let loses_nothing = !self.is_unsaved() || *on_disk == self.value;
        self.clash = Some(Clash::Changed(theirs));
        if loses_nothing {
            self.take_theirs();
        }
    }

    pub(super) fn note_saved(&mut self, sent: &T, file: OpenFile<T>) {
        if self.value == *sent {
            self.value = file.saved().clone();
        }
        (self.file, self.clash) = (Some(file), None);
    }

    fn jump_to(&mut self, value: T) {
        self.history.add_undo(&self.value);
        self.value = value;
    }
}
