//! A persona's picture, and the corrections beside it.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use bevy::{
    asset::{AssetPath, LoadContext, ReadAssetBytesError, io::AssetReaderError},
    prelude::*,
    tasks::IoTaskPool,
};
use resonant_face::CORRECTIONS_SUFFIX;
use resonant_mind::{Error, ErrorKind};

use super::PersonaAsset;

const BETWEEN_LOOKS: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Picture {
    Stock(String),
    File(PathBuf),
    Loaded(Arc<LoadedPicture>),
    Unreadable(Error),
}

/// A picture that came through the asset server.
#[derive(Debug, Eq, PartialEq)]
pub(crate) struct LoadedPicture {
    pub path: AssetPath<'static>,
    pub bytes: Vec<u8>,
    /// The file beside it, if there is one.
    pub corrections: Option<Result<Vec<u8>, Error>>,
}

/// It never fails, because a character with a missing picture can still talk.
pub(super) async fn read(context: &mut LoadContext<'_>, path: AssetPath<'static>) -> Picture {
    let bytes = match context.read_asset_bytes(path.clone()).await {
        Ok(bytes) => bytes,
        Err(cause) => return Picture::Unreadable(ErrorKind::BadPortrait.about(path)(cause)),
    };
    let file = corrections_of(&path);
    let corrections = match context.read_asset_bytes(file.clone()).await {
        Err(ReadAssetBytesError::AssetReaderError(AssetReaderError::NotFound(_))) => None,
        read => Some(read.map_err(ErrorKind::BadFile.about(file))),
    };
    Picture::Loaded(Arc::new(LoadedPicture {
        path,
        bytes,
        corrections,
    }))
}

/// Bevy reloads a persona when a file that it read is edited, but not when one appears or goes.
pub(super) fn notice_corrections(
    server: Res<AssetServer>,
    personas: Res<Assets<PersonaAsset>>,
    mut looked: Local<Option<Instant>>,
) {
    if !server.watching_for_changes() || looked.is_some_and(|at| at.elapsed() < BETWEEN_LOOKS) {
        return;
    }
    *looked = Some(Instant::now());
    for (id, persona) in personas.iter() {
        if let Some(Picture::Loaded(picture)) = &persona.picture
            && let Some(path) = server.get_path(id).filter(|_| server.is_loaded(id))
        {
            let (server, path) = (server.clone(), path.into_owned());
            let (file, was_there) = (corrections_of(&picture.path), picture.corrections.is_some());
            let look = async move {
                let Ok(source) = server.get_source(file.source()) else {
                    return;
                };
                let opened = source.reader().read(file.path()).await;
                if matches!(opened, Err(AssetReaderError::NotFound(_))) == was_there {
                    server.reload(path);
                }
            };
            IoTaskPool::get().spawn(look).detach();
        }
    }
}

fn corrections_of(picture: &AssetPath) -> AssetPath<'static> {
    let mut path = picture.path().as_os_str().to_owned();
    path.push(CORRECTIONS_SUFFIX);
    AssetPath::from_path_buf(path.into()).with_source(picture.source().clone_owned())
}
