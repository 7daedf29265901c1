use std::sync::Arc;

use bevy::prelude::*;
use resonant_face::FrameSource;
use resonant_mind::Error;

use super::Reactive;
use crate::{
    Models,
    bridge::{self, Bridge, Job},
    casting::{Casting, Picture},
    failure::ReportExt,
};

/// Gives an agent a face: its persona's portrait, animated and streamed into a texture.
#[derive(Clone, Component, Debug, Default)]
#[require(Reactive)]
pub struct TalkingHead {
    pub(super) image: Handle<Image>,
}

impl TalkingHead {
    /// The texture, for a UI node, a sprite or a material. It is there as soon as the component is
    /// on an entity, and is the same handle from then on.
    pub fn image(&self) -> &Handle<Image> {
        &self.image
    }
}

/// What draws an agent's frames. A [`TalkingHead`] gets one from the portrait, unless the game has
/// put its own here.
#[derive(Clone, Component, Debug)]
pub struct Face(pub Arc<dyn FrameSource>);

/// The picture that the [`Face`] is made from.
#[derive(Component, Debug)]
pub(crate) struct Portrayed(Picture);

/// It gives the face, and what kept it from being animated.
#[derive(Component, Debug)]
pub(crate) struct Rigging(Job<(Option<Face>, Option<Error>)>);

pub(crate) fn rig(
    mut commands: Commands,
    models: Res<Models>,
    bridge: Res<Bridge>,
    recast: Query<
        (Entity, &Casting, Option<&Portrayed>, Has<Face>),
        (
            With<TalkingHead>,
            Or<(Changed<Casting>, Added<TalkingHead>)>,
        ),
    >,
    rigging: Query<(Entity, &Rigging)>,
) {
    for (entity, Rigging(job)) in rigging {
        let Some(outcome) = job.poll() else { continue };
        let (face, fault) = outcome.unwrap_or_else(|error| (None, Some(error)));
        commands.entity(entity).try_remove::<Rigging>();
        if let Some(face) = face {
            commands.entity(entity).try_insert(face);
        }
        if let Some(error) = fault {
            commands.report_once(entity, error);
        }
    }
    for (entity, Casting { picture, .. }, portrayed, has_face) in recast {
        let due = portrayed.map_or(!has_face, |portrayed| {
            portrayed.0 != *picture || models.is_changed()
        });
        if due {
            let (models, picture) = (models.clone(), picture.clone());
            let portrayed = Portrayed(picture.clone());
            let job = bridge.run(bridge::blocking(move || animate(&picture, &models)));
            commands
                .entity(entity)
                .try_insert((portrayed, Rigging(job)));
        }
    }
}

#[cfg(feature = "portrait")]
fn animate(picture: &Picture, models: &Models) -> Result<(Option<Face>, Option<Error>), Error> {
    use resonant_face::{Rig, StillPicture, decode_picture, stock_portrait};
    use resonant_mind::ErrorKind;

    let (name, frame) = match picture {
        Picture::Stock(id) => (format!("stock:{id}"), stock_portrait(models.store(), id)),
        Picture::Loaded(path, bytes) => (path.clone(), decode_picture(bytes)),
        Picture::File(path) => {
            let bytes =
                std::fs::read(path).map_err(ErrorKind::BadPortrait.about(path.display()))?;
            (path.display().to_string(), decode_picture(&bytes))
        }
        Picture::Unreadable(error) => return Err(error.clone()),
    };
    let named = |error: Error| {
        if error.kind() == ErrorKind::BadPortrait {
            error.about(&name)
        } else {
            error
        }
    };
    let frame = frame.map_err(named)?;
    Ok(
        match models
            .landmarker
            .load()
            .and_then(|landmarker| Rig::new(&landmarker, &frame))
        {
            Ok(rig) => (Some(Face(Arc::new(rig))), None),
            Err(error) => (
                Some(Face(Arc::new(StillPicture::new(&frame)))),
                Some(named(error)),
            ),
        },
    )
}

#[cfg(not(feature = "portrait"))]
fn animate(_: &Picture, _: &Models) -> Result<(Option<Face>, Option<Error>), Error> {
    let message =
        "a talking head needs the cargo feature `portrait`, or a `Face` of the game's own";
    Err(Error::new(resonant_mind::ErrorKind::ModelMissing, message))
}
