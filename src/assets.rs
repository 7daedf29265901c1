mod picture;

use std::{
    path::Path,
    sync::{Arc, Weak},
};

use bevy::{
    asset::{AssetLoader, AssetPath, AsyncReadExt, LoadContext, io::Reader},
    prelude::*,
};
use resonant_authoring::{Document, MAX_BYTES};
use resonant_mind::{Error, ErrorKind, Persona, Scenario};

pub(crate) use self::picture::Picture;

pub(crate) fn plugin(app: &mut App) {
    let server = Server(Arc::new(app.world().resource::<AssetServer>().clone()));
    app.init_asset::<PersonaAsset>()
        .init_asset::<ScenarioAsset>()
        .register_asset_loader(PersonaLoader(Arc::downgrade(&server.0)))
        .insert_resource(server)
        .register_asset_loader(ScenarioLoader)
        .add_systems(Last, picture::notice_new_files);
}

/// A [`Persona`], from a `.persona.ron` or `.persona.json` file or from code.
///
/// The portrait of one that is made in code is a path from the working folder.
#[derive(Asset, Clone, Debug, Deref, TypePath)]
pub struct PersonaAsset {
    #[deref]
    persona: Arc<Persona>,
    /// The picture that was read along with the file.
    picture: Option<Picture>,
}

impl PersonaAsset {
    /// Replaces the persona. If its portrait has a new path, that is read from `folder`.
    pub fn replace(&mut self, persona: Persona, folder: &Path) {
        let is_new = persona.portrait != self.portrait;
        self.persona = Arc::new(persona);
        if is_new {
            self.read_portrait_from(folder);
        }
    }

    /// Has its portrait read afresh from `folder`, whether or not Bevy watches for changes.
    pub fn read_portrait_from(&mut self, folder: &Path) {
        let path = self.portrait_path().map(|it| it.replace('\\', "/"));
        self.picture = path.map(|path| Picture::File(folder.join(path)));
    }

    pub(crate) fn picture(&self) -> Option<Picture> {
        match (self.stock_portrait(), self.portrait_path()) {
            (Some(id), _) => Some(Picture::Stock(id.into())),
            (_, Some(path)) => self
                .picture
                .clone()
                .or_else(|| Some(Picture::File(path.into()))),
            _ => None,
        }
    }
}

impl From<Persona> for PersonaAsset {
    fn from(persona: Persona) -> Self {
        Self {
            persona: Arc::new(persona),
            picture: None,
        }
    }
}

/// A [`Scenario`], from a `.scenario.ron` or `.scenario.json` file.
#[derive(Asset, Clone, Debug, Deref, TypePath)]
#[non_exhaustive]
pub struct ScenarioAsset {
    /// The scenario.
    #[deref]
    pub scenario: Scenario,
    /// Each role's persona.
    #[dependency]
    pub personas: Vec<Handle<PersonaAsset>>,
}

/// A loader cannot list a folder without the server, and would keep that alive for ever if it held it.
#[derive(Resource)]
struct Server(Arc<AssetServer>);

#[derive(TypePath)]
struct PersonaLoader(Weak<AssetServer>);

impl AssetLoader for PersonaLoader {
    type Asset = PersonaAsset;
    type Settings = ();
    type Error = Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<PersonaAsset, Error> {
        let mut asset = PersonaAsset::from(parse::<Persona>(reader, context.path()).await?);
        if let Some((path, server)) = asset.portrait_path().zip(self.0.upgrade()) {
            let path = beside(context.path(), path);
            asset.picture = Some(picture::read(context, &server, path).await);
        }
        Ok(asset)
    }

    fn extensions(&self) -> &[&str] {
        &["persona.ron", "persona.json"]
    }
}

#[derive(TypePath)]
struct ScenarioLoader;

impl AssetLoader for ScenarioLoader {
    type Asset = ScenarioAsset;
    type Settings = ();
    type Error = Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<ScenarioAsset, Error> {
        let scenario: Scenario = parse(reader, context.path()).await?;
        let personas = (scenario.roles.iter())
            .map(|role| context.load(beside(context.path(), &role.persona)))
            .collect();
        Ok(ScenarioAsset { scenario, personas })
    }

    fn extensions(&self) -> &[&str] {
        &["scenario.ron", "scenario.json"]
    }
}

async fn parse<T: Document>(reader: &mut dyn Reader, path: &AssetPath<'_>) -> Result<T, Error> {
    let mut bytes = Vec::new();
    let read = reader.take(MAX_BYTES + 1).read_to_end(&mut bytes).await;
    read.map_err(ErrorKind::BadFile.about(path))?;
    let parsed = resonant_authoring::parse(&bytes, path.path())?;
    parsed
        .warnings
        .iter()
        .for_each(|warning| warn!("{warning}"));
    Ok(parsed.value)
}

/// The name is taken as it is: a `#` in it is no label.
fn beside(file: &AssetPath, relative: &str) -> AssetPath<'static> {
    file.resolve_embed(&AssetPath::from_path_buf(
        relative.replace('\\', "/").into(),
    ))
}
