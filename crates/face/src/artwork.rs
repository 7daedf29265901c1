//! The files that a face is made from.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use resonant_mind::{Error, ErrorKind};

use crate::CORRECTIONS_SUFFIX;

/// One picture with any `.face.json` beside it, or a folder of stills and layers.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Artwork {
    pub(crate) path: PathBuf,
    pub(crate) files: Vec<(PathBuf, Result<Vec<u8>, Error>)>,
}

impl Artwork {
    /// The most pictures that a folder, with the folders directly in it, may hold.
    pub const MAX_FILES: usize = 512;

    /// Reads a picture or a folder. What is wrong with it shows when it is animated.
    pub fn read(path: &Path) -> Self {
        let read = |file: PathBuf| {
            let bytes = fs::read(&file).map_err(ErrorKind::BadPortrait.about(file.display()));
            (file, bytes)
        };
        match Self::files_at(path) {
            Ok(files) => Self::new(path, files.into_iter().map(read).collect()),
            Err(error) => Self::new(path, vec![(path.into(), Err(error))]),
        }
    }

    /// Takes files that were read in some other way, each by a path that starts with `path`.
    pub fn new(path: &Path, files: Vec<(PathBuf, Result<Vec<u8>, Error>)>) -> Self {
        let path = path.into();
        Self { path, files }
    }

    /// The files that [`Self::read`] reads.
    pub fn files_at(path: &Path) -> Result<Vec<PathBuf>, Error> {
        if !path.is_dir() {
            let corrections = Some(Self::corrections_of(path)).filter(|it| it.exists());
            return Ok([path.into()].into_iter().chain(corrections).collect());
        }
        let list = |it: &Path| fs::read_dir(it)?.map(|it| Ok(it?.path())).collect();
        let all = || -> io::Result<Vec<PathBuf>> {
            let own: io::Result<Vec<PathBuf>> = list(path);
            let mut all = own?;
            for inner in all.clone().iter().filter(|it| it.is_dir()) {
                all.extend(list(inner)?);
            }
            Ok(all)
        };
        Self::pictures_among(
            path,
            all().map_err(ErrorKind::BadPortrait.about(path.display()))?,
        )
    }

    /// The pictures in a listing of `folder`, in order. Hidden files are left out, as are the ones
    /// that macOS adds to an archive.
    pub fn pictures_among(folder: &Path, mut paths: Vec<PathBuf>) -> Result<Vec<PathBuf>, Error> {
        paths.retain(|path| {
            let extension = path.extension().unwrap_or_default();
            let inside = path.strip_prefix(folder).unwrap_or(path);
            (["png", "jpg", "jpeg", "webp"].iter()).any(|it| extension.eq_ignore_ascii_case(it))
                && !inside
                    .iter()
                    .any(|it| it.as_encoded_bytes().starts_with(b"."))
        });
        paths.sort();
        let cause = match paths.len() {
            0 => "the folder has no PNG, JPEG or WebP picture".into(),
            1..=Self::MAX_FILES => return Ok(paths),
            count => format!(
                "the folder has {count} pictures, and the limit is {}",
                Self::MAX_FILES
            ),
        };
        Err(Error::new(ErrorKind::BadPortrait, cause).about(folder.display()))
    }

    /// `mara.png.face.json`, for `mara.png`.
    pub fn corrections_of(picture: &Path) -> PathBuf {
        let mut path = picture.as_os_str().to_owned();
        path.push(CORRECTIONS_SUFFIX);
        path.into()
    }

    /// The bytes of the one picture, unless it is a folder.
    pub fn picture(&self) -> Option<Result<&[u8], Error>> {
        self.file(&self.path)
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.files.iter().flat_map(|it| &it.1).map(Vec::len).sum()
    }

    pub(crate) fn file(&self, path: &Path) -> Option<Result<&[u8], Error>> {
        let (_, bytes) = self.files.iter().find(|it| it.0 == path)?;
        Some(bytes.as_deref().map_err(Error::clone))
    }
}
