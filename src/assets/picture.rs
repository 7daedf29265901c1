//! A persona's picture or folder of stills.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use bevy::{
    asset::{AssetPath, LoadContext, io::AssetReaderError},
    prelude::*,
    tasks::{IoTaskPool, futures_lite::StreamExt},
};
use resonant_face::Artwork;
use resonant_mind::{Error, ErrorKind};

use super::PersonaAsset;

const BETWEEN_LOOKS: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Picture {
    Stock(String),
    File(PathBuf),
    Loaded(Arc<LoadedPicture>),
}

/// What came through the asset server.
#[derive(Debug, Eq, PartialEq)]
pub(crate) struct LoadedPicture {
    path: AssetPath<'static>,
    listing: Result<Vec<PathBuf>, Error>,
    pub artwork: Artwork,
}

/// It never fails, because a character with a missing picture can still talk.
pub(super) async fn read(
    context: &mut LoadContext<'_>,
    server: &AssetServer,
    path: AssetPath<'static>,
) -> Picture {
    let (listing, mut files) = (list(server, &path).await, Vec::new());
    for file in listing.iter().flatten() {
        let asset = AssetPath::from_path_buf(file.clone()).with_source(path.source().clone_owned());
        let bytes = context.read_asset_bytes(asset).await;
        files.push((
            file.clone(),
            bytes.map_err(ErrorKind::BadPortrait.about(file.display())),
        ));
    }
    files.extend(
        listing
            .clone()
            .err()
            .map(|it| (path.path().into(), Err(it))),
    );
    let artwork = Artwork::new(path.path(), files);
    Picture::Loaded(Arc::new(LoadedPicture {
        path,
        listing,
        artwork,
    }))
}

/// Bevy reloads a persona when a file that it read is edited, but not when one appears or goes.
pub(super) fn notice_new_files(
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
            let (server, path, picture) = (server.clone(), path.into_owned(), picture.clone());
            let look = async move {
                if list(&server, &picture.path).await != picture.listing {
                    server.reload(path);
                }
            };
            IoTaskPool::get().spawn(look).detach();
        }
    }
}

/// [`Artwork::files_at`], in an asset source.
async fn list(server: &AssetServer, asset: &AssetPath<'_>) -> Result<Vec<PathBuf>, Error> {
    let path = asset.path();
    let source = server.get_source(asset.source().clone_owned());
    let reader = source
        .map_err(ErrorKind::BadPortrait.about(asset))?
        .reader();
    let is_folder = async |path: &Path| reader.is_directory(path).await.unwrap_or(false);
    if !is_folder(path).await {
        let is_there =
            async |it: &Path| !matches!(reader.read(it).await, Err(AssetReaderError::NotFound(_)));
        let corrections = Artwork::corrections_of(path);
        return match (is_there(path).await, is_there(&corrections).await) {
            (true, true) => Ok(vec![path.into(), corrections]),
            (true, false) => Ok(vec![path.into()]),
            (false, _) => Err(ErrorKind::BadPortrait.about(asset)(
                "there is no such file or folder",
            )),
        };
    }
    let entries = async |folder: &Path| {
        let entries = reader.read_directory(folder).await;
        Ok::<Vec<_>, Error>(
            entries
                .map_err(ErrorKind::BadPortrait.about(asset))?
                .collect()
                .await,
        )
    };
    let mut all = entries(path).await?;
    for inner in all.clone() {
        if is_folder(&inner).await {
            all.extend(entries(&inner).await?);
        }
    }
    Artwork::pictures_among(path, all)
}
