use std::{
    env, fmt,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    sync::Arc,
    thread,
};

use resonant_mind::{Error, ErrorKind};
use sha2::{Digest, Sha256};

use crate::{
    InstallStep, Progress, Quitting,
    bundle::SEAL,
    checksums, hub,
    manifest::{Entry, Source},
    npm,
    progress::{Listener, Reporter},
    shards, wheel,
};

const NAME: &str = "resonant-models";
pub(crate) const STAGING: &str = ".staging";

/// A folder of models. Cheap to clone.
///
/// The methods that fetch block until they are done, and are safe to call from several threads or
/// processes at once.
#[derive(Clone)]
pub struct Store {
    pub(crate) folder: PathBuf,
    pub(crate) hub: String,
    pub(crate) downloads: bool,
    pub(crate) repairs: bool,
    /// Another store, whose models are copied in place of downloads.
    pub(crate) source: Option<Arc<Store>>,
    pub(crate) listener: Option<Listener>,
}

impl Store {
    /// A store in `folder`, which is created when something is first downloaded. One that
    /// `resonant bundle` wrote is [offline](Store::offline).
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self {
            hub: env::var("HF_ENDPOINT").unwrap_or_else(|_| hub::HUGGING_FACE.into()),
            downloads: !folder.join(SEAL).exists(),
            repairs: false,
            source: None,
            listener: None,
            folder,
        }
    }

    /// Uses a mirror of huggingface.co. The `HF_ENDPOINT` environment variable does the same.
    #[must_use]
    pub fn with_hub(mut self, url: impl Into<String>) -> Self {
        self.hub = url.into();
        self
    }

    /// Never downloads: a model that is not in the folder is an error.
    #[must_use]
    pub fn offline(mut self) -> Self {
        self.downloads = false;
        self
    }

    /// Installs a damaged model afresh, where otherwise it is an error.
    #[must_use]
    pub fn repairing(mut self) -> Self {
        self.repairs = true;
        self
    }

    /// Calls `listener` as each installation advances, about once for each percent.
    #[must_use]
    pub fn with_progress(mut self, listener: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        self.listener = Some(Arc::new(listener));
        self
    }

    /// Whether it may download.
    pub fn is_online(&self) -> bool {
        self.downloads
    }

    /// Whether the manifest's model `id` is in the folder, or may be downloaded.
    #[doc(hidden)]
    pub fn offers(&self, id: &str) -> bool {
        let is_here = |entry: &Entry| self.folder.join(entry.folder_name()).exists();
        self.downloads || Entry::find(id).is_ok_and(is_here)
    }

    /// Where the models are kept.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The folder that holds the files of the manifest's model `id`, under their bare names.
    #[doc(hidden)]
    pub fn fetch(&self, id: &str) -> Result<PathBuf, Error> {
        let entry = Entry::find(id)?;
        self.install(id, &entry.folder_name(), |staging, reporter| {
            self.download(entry, staging, reporter)?;
            write_notice(&entry.notice(), staging)
        })
    }

    /// The folder that holds the manifest's model `id` in another form, made once by `convert`.
    ///
    /// `convert` gets the folder of downloaded files, an empty folder to write files in, and a
    /// function that takes the bytes done and the bytes in all. The downloaded files are not kept.
    /// Change `form`, which is part of the folder's name, whenever the conversion's output changes.
    #[doc(hidden)]
    pub fn fetch_converted(
        &self,
        id: &str,
        form: &str,
        convert: impl FnOnce(&Path, &Path, &dyn Fn(u64, u64)) -> Result<(), Error>,
    ) -> Result<PathBuf, Error> {
        let entry = Entry::find(id)?;
        let name = format!("{}-{form}", entry.folder_name());
        self.install(id, &name, |staging, reporter| {
            let sources = staging.join("sources");
            fs::create_dir_all(&sources).map_err(ErrorKind::Io.about(sources.display()))?;
            self.download(entry, &sources, reporter)?;
            reporter.report(InstallStep::Converting, 0, 0);
            convert(&sources, staging, &|done, total| {
                reporter.report(InstallStep::Converting, done, total);
            })?;
            fs::remove_dir_all(&sources).map_err(ErrorKind::Io.about(sources.display()))?;
            write_notice(&entry.notice(), staging)
        })
    }

    /// A file outside the manifest, from the main branch of a hub repository such as `owner/name`.
    /// For one shard of a GGUF model, it gets them all and gives the first.
    pub fn fetch_from_hub(&self, repo: &str, path: &str) -> Result<PathBuf, Error> {
        let plain = |part: &str| {
            let allowed = |c: char| c.is_ascii_alphanumeric() || "._-+".contains(c);
            !part.is_empty() && !part.starts_with('.') && part.chars().all(allowed)
        };
        let id = format!("{repo}/{path}");
        if !id.split('/').all(plain) {
            let message = format!("{id:?} is not a hub name such as owner/repo/model.gguf");
            return Err(Error::new(ErrorKind::BadInput, message));
        }
        let paths = shards::of(path);
        let file_name = bare_name(&paths[0]);
        let whole = Sha256::digest(format!("{repo}/{}", paths.join(" ")));
        let name = format!("{file_name}-{}", hex::encode(&whole[..4]));
        let folder = self.install(file_name, &name, |staging, reporter| {
            if let Some(entry) = Entry::of_file(repo, path) {
                self.download(entry, staging, reporter)?;
                return write_notice(&entry.notice(), staging);
            }
            for path in &paths {
                self.download_file([repo, "main", path], staging, &|done, total| {
                    reporter.report(InstallStep::Downloading, done, total);
                })?;
            }
            let notice =
                format!("{path} from huggingface.co/{repo}.\nLicence: see its model card\n");
            write_notice(&notice, staging)
        })?;
        Ok(folder.join(file_name))
    }

    /// The folder `name`, with `files` that the program itself carries. Where this store may not be
    /// written to, it is in the user's cache folder.
    #[doc(hidden)]
    pub fn unpack(
        &self,
        name: &str,
        files: &[(String, &[u8])],
        notice: &str,
    ) -> Result<PathBuf, Error> {
        let install = |store: &Self| {
            store.clone().repairing().install(name, name, |staging, _| {
                for (file, bytes) in files {
                    fs::write(staging.join(file), bytes).map_err(unwritable(staging))?;
                }
                write_notice(notice, staging)
            })
        };
        install(self).or_else(|error| match self.source {
            Some(_) => Err(error),
            None => install(&Self::new(cache_folder())),
        })
    }

    /// Gives the folder `name`, after `fill` has written it if it is not there yet.
    fn install(
        &self,
        model: &str,
        name: &str,
        fill: impl FnOnce(&Path, &Reporter) -> Result<(), Error>,
    ) -> Result<PathBuf, Error> {
        let folder = self.folder.join(name);
        // No lock is taken for a model that is there, so a shipped folder may be read-only.
        if folder.exists() {
            match checksums::verify(&folder) {
                Err(_) if self.repairs && self.downloads => {}
                verdict => return verdict.map(|()| folder),
            }
        } else if !self.downloads {
            let message = format!("{} is missing, and downloads are off", folder.display());
            return Err(Error::new(ErrorKind::ModelMissing, message));
        }

        let unwritable = || unwritable(&self.folder);
        let reporter = Reporter::new(self.listener.as_ref(), model);
        let staging = self.folder.join(STAGING).join(name);
        fs::create_dir_all(self.folder.join(STAGING)).map_err(unwritable())?;
        let lock = File::create(staging.with_added_extension("lock")).map_err(unwritable())?;
        while let Err(refusal) = lock.try_lock() {
            if let TryLockError::Error(cause) = refusal {
                return Err(unwritable()(cause));
            }
            reporter.report(InstallStep::Waiting, 0, 0);
            Quitting::check()?;
            thread::sleep(Quitting::GLANCE);
        }
        if folder.exists() {
            match checksums::verify(&folder) {
                Err(error) if error.kind() == ErrorKind::ModelCorrupt => {}
                verdict => return verdict.map(|()| folder),
            }
            fs::remove_dir_all(&folder).map_err(unwritable())?;
        }
        // What an interrupted run left in the staging folder is resumed.
        fs::create_dir_all(&staging).map_err(unwritable())?;
        match &self.source {
            Some(source) => {
                let original = source.install(model, name, fill)?;
                copy_files(&original, &staging).map_err(unwritable())?;
            }
            None => fill(&staging, &reporter)?,
        }
        checksums::record(&staging).map_err(unwritable())?;
        fs::rename(&staging, &folder).map_err(unwritable())?;
        Ok(folder)
    }

    fn download(&self, entry: &Entry, into: &Path, reporter: &Reporter) -> Result<(), Error> {
        match &entry.source {
            Source::Hub {
                repo,
                revision,
                files,
            } => {
                let total = files.iter().map(|file| file.bytes).sum();
                let mut before = 0;
                for file in files {
                    let path = into.join(bare_name(&file.path));
                    reporter.report(InstallStep::Downloading, before, total);
                    self.download_file([repo, revision, &file.path], into, &|done, _| {
                        reporter.report(InstallStep::Downloading, before + done, total);
                    })?;
                    checksums::check_download(&path, &file.sha256)?;
                    before += file.bytes;
                }
                Ok(())
            }
            Source::Wheel {
                requirement,
                platform,
                bytes,
                sha256,
                members,
            } => {
                reporter.report(InstallStep::Downloading, 0, *bytes);
                let scratch =
                    tempfile::tempdir().map_err(ErrorKind::Io.about("a temporary folder"))?;
                let wheel = wheel::download(requirement, platform, scratch.path())?;
                checksums::check_download(&wheel, sha256)?;
                reporter.report(InstallStep::Downloading, *bytes, *bytes);
                wheel::unpack(&wheel, members, into).map_err(ErrorKind::Io.about(into.display()))
            }
            Source::Npm {
                package,
                sha256,
                folder,
            } => {
                reporter.report(InstallStep::Downloading, 0, 0);
                let scratch =
                    tempfile::tempdir().map_err(ErrorKind::Io.about("a temporary folder"))?;
                let archive = npm::download(package, scratch.path())?;
                checksums::check_download(&archive, sha256)?;
                npm::unpack(&archive, folder, into).map_err(ErrorKind::Io.about(into.display()))
            }
        }
    }

    fn download_file(
        &self,
        [repo, revision, path]: [&str; 3],
        into: &Path,
        report: &dyn Fn(u64, u64),
    ) -> Result<(), Error> {
        let hub = self.hub.trim_end_matches('/');
        let url = format!("{hub}/{repo}/resolve/{revision}/{path}");
        let token = hub::token_for(hub);
        hub::download(&url, token.as_deref(), &into.join(bare_name(path)), report)
    }
}

/// The folder that `RESONANT_MODELS` names; otherwise `resonant-models` beside the executable, if
/// it is there; otherwise `resonant-models` in the user's cache folder.
impl Default for Store {
    fn default() -> Self {
        let chosen = env::var_os("RESONANT_MODELS").filter(|folder| !folder.is_empty());
        let shipped = || Some(env::current_exe().ok()?.with_file_name(NAME)).filter(|f| f.is_dir());
        Self::new(
            chosen
                .map(PathBuf::from)
                .or_else(shipped)
                .unwrap_or_else(cache_folder),
        )
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Store").field(&self.folder).finish()
    }
}

fn cache_folder() -> PathBuf {
    dirs::cache_dir().unwrap_or_default().join(NAME)
}

fn bare_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn write_notice(notice: &str, folder: &Path) -> Result<(), Error> {
    fs::write(folder.join("NOTICE"), notice).map_err(unwritable(folder))
}

fn copy_files(from: &Path, to: &Path) -> io::Result<()> {
    fs::read_dir(from)?.try_for_each(|file| {
        let file = file?;
        io::copy(
            &mut File::open(file.path())?,
            &mut File::create(to.join(file.file_name()))?,
        )
        .map(drop)
    })
}

pub(crate) fn unwritable(folder: &Path) -> impl FnOnce(io::Error) -> Error {
    ErrorKind::Io.about(format!("cannot write to {}", folder.display()))
}
