//! The drafts of one kind of document, kept in step with the asset folder.

mod disk;
mod draft;

use std::{
    collections::{BTreeMap, VecDeque},
    path::{Path, PathBuf},
};

use bevy_resonant_minds::mind::{Error, Persona, Scenario};
use resonant_authoring::Document;

use self::disk::{Found, Report, Stamps};
pub(crate) use self::draft::{Clash, Draft};
use crate::{chore::Chore, notices::Notices};

const SECONDS_BETWEEN_SCANS: f64 = 1.;

pub(crate) trait Shelved: Document + Clone + PartialEq + Send + Sync + 'static {
    /// As in `mara.persona.ron`. New files go in a folder of its plural.
    const KIND: &str;

    fn title(&self) -> &str;
}

impl Shelved for Persona {
    const KIND: &str = "persona";

    fn title(&self) -> &str {
        &self.name
    }
}

impl Shelved for Scenario {
    const KIND: &str = "scenario";

    fn title(&self) -> &str {
        &self.title
    }
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub(crate) struct DraftId(u64);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Save {
    UnlessChanged,
    Overwriting,
}

pub(crate) struct Shelf<T: Shelved> {
    pub root: PathBuf,
    pub drafts: BTreeMap<DraftId, Draft<T>>,
    /// Files that have never been read, with the reason.
    pub unreadable: BTreeMap<PathBuf, Error>,
    last_id: u64,
    stamps: Stamps,
    /// Scans and saves take turns, so a scan never reports a file as it was before a save.
    disk: Chore<Report<T>>,
    saves: VecDeque<(DraftId, Save)>,
    next_scan: f64,
    has_scanned: bool,
}

impl<T: Shelved> Shelf<T> {
    pub fn new(root: PathBuf) -> Self {
        Self {
            root: path_clean::clean(root),
            drafts: BTreeMap::new(),
            unreadable: BTreeMap::new(),
            last_id: 0,
            stamps: Stamps::new(),
            disk: Chore::default(),
            saves: VecDeque::new(),
            next_scan: 0.,
            has_scanned: false,
        }
    }

    pub fn usual_folder(&self) -> PathBuf {
        self.root.join(format!("{}s", T::KIND))
    }

    pub fn add(&mut self, draft: Draft<T>) -> DraftId {
        self.last_id += 1;
        self.drafts.insert(DraftId(self.last_id), draft);
        DraftId(self.last_id)
    }

    pub fn find(&self, path: &Path) -> Option<DraftId> {
        let mut drafts = self.drafts.iter();
        drafts.find_map(|(id, draft)| (draft.path() == Some(path)).then_some(*id))
    }

    /// The draft that a file in `folder` means by `path`.
    pub fn named_from(&self, folder: &Path, path: &str) -> Option<DraftId> {
        self.find(&path_clean::clean(folder.join(path.replace('\\', "/"))))
    }

    /// A path as it reads from the asset folder.
    pub fn short<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    pub fn save(&mut self, id: DraftId, how: Save) {
        self.saves.push_back((id, how));
    }

    pub fn has_scanned(&self) -> bool {
        self.has_scanned
    }

    pub fn is_busy(&self) -> bool {
        self.disk.is_busy() || !self.saves.is_empty()
    }

    pub fn scan_when_due(&mut self, now: f64) {
        if now >= self.next_scan && !self.is_busy() {
            let (root, stamps) = (self.root.clone(), self.stamps.clone());
            self.disk = Chore::start(move || Ok(disk::scan(&root, stamps)));
            self.next_scan = now + SECONDS_BETWEEN_SCANS;
        }
    }

    /// Takes in what the disk has reported, and starts the next save.
    pub fn tend(&mut self, notices: &mut Notices) {
        if let Some(report) = self.disk.poll() {
            self.receive(report, notices);
        }
        self.start_save();
    }

    /// Blocks until every save that was asked for is done.
    pub fn finish(&mut self, notices: &mut Notices) {
        while self.is_busy() {
            if let Some(report) = self.disk.wait() {
                self.receive(report, notices);
            }
            self.start_save();
        }
    }

    fn start_save(&mut self) {
        if !self.disk.is_busy()
            && let Some((id, how)) = self.saves.pop_front()
            && let Some(draft) = self.drafts.get(&id)
        {
            let (value, file) = (draft.value.clone(), draft.file().cloned());
            let folder = draft.folder.clone();
            self.disk = Chore::start(move || disk::save(id, value, file, &folder, how));
        }
    }

    fn receive(&mut self, report: Result<Report<T>, Error>, notices: &mut Notices) {
        match report {
            Ok(Report::Scanned(stamps, changes)) => {
                (self.stamps, self.has_scanned) = (stamps, true);
                for (path, found) in changes {
                    self.reconcile(path, found);
                }
            }
            Ok(Report::Saved(id, sent, file)) => {
                notices.tell(format_args!("Saved {}.", self.short(file.path()).display()));
                if let Some(draft) = self.drafts.get_mut(&id) {
                    draft.note_saved(&sent, file);
                }
            }
            Ok(Report::Conflict(path, found)) => {
                let name = self.short(&path).display();
                notices.complain(format_args!(
                    "{name} has changed on disk. It was not saved."
                ));
                self.reconcile(path, found);
            }
            Err(error) => notices.complain(error),
        }
    }

    fn reconcile(&mut self, path: PathBuf, found: Found<T>) {
        self.unreadable.remove(&path);
        let known = self.find(&path);
        let draft = known.and_then(|id| self.drafts.get_mut(&id));
        match (draft, found) {
            (None, Found::Read(file)) => drop(self.add(Draft::open(file))),
            (None, Found::Unreadable(error)) => drop(self.unreadable.insert(path, error)),
            (None, Found::Gone) => {}
            (Some(draft), Found::Read(file)) => draft.meet(file),
            (Some(draft), Found::Unreadable(error)) => draft.clash = Some(Clash::Unreadable(error)),
            (Some(draft), Found::Gone) if draft.is_unsaved() => draft.clash = Some(Clash::Deleted),
            (Some(_), Found::Gone) => self.drafts.retain(|id, _| Some(*id) != known),
        }
    }
}

/// How a file in `folder` names `target`, on any system.
pub(crate) fn path_from(folder: &Path, target: &Path) -> String {
    let path = pathdiff::diff_paths(target, folder).unwrap_or(target.into());
    path.to_string_lossy().replace('\\', "/")
}
