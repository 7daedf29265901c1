//! Chooses the way that artwork is animated.

use std::{borrow::Borrow, path::Path, sync::Arc};

use resonant_mind::{Error, ErrorKind, Frame};

use super::{
    Corrections, Landmarker, Rig, RigSettings, StillPicture, Style, decode_picture,
    flat::{Flat, Marks},
    picture::{bad_portrait, empty, is_pixel_art},
    pyramid::Pyramid,
    rig::fit,
    sprite::Sprite,
};
use crate::{Artwork, FrameSource};

/// Pixel art whose eyes span fewer pixels than this would be spoilt by smooth lids.
const COARSE: f32 = 64.;

/// The best face that some artwork gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Animated {
    /// What draws it.
    pub source: Arc<dyn FrameSource>,
    /// How one picture is animated. A sprite face has none.
    pub style: Option<Style>,
    /// What is broken and was done without, such as corrections that do not read.
    pub fault: Option<Error>,
    /// What the artist may want to know: a file that was not used, or why a picture is a still.
    pub notes: Vec<String>,
    /// The memory that `source` holds.
    pub bytes: usize,
}

impl Animated {
    /// It fails only if the pictures cannot be read. `landmarker` is called if a face must be looked for.
    ///
    /// Sprites and pixel art keep their size, whatever the `resolution`.
    pub fn new<L: Borrow<Landmarker>>(
        artwork: &Artwork,
        resolution: u32,
        landmarker: impl FnOnce() -> Result<L, Error>,
    ) -> Result<Self, Error> {
        let path = &artwork.path;
        let named = |error: Error| error.about(path.display());
        let Some(bytes) = artwork.picture() else {
            return Ok(Self::of_sprite(Sprite::from_folder(artwork)?, path));
        };
        let picture = decode_picture(bytes?).map_err(named)?;
        let file = Corrections::path_beside(path);
        let read = |bytes: Result<_, _>| Ok(resonant_authoring::parse(bytes?, &file)?.value);
        let corrections = artwork.file(&file).map_or(Ok(Corrections::default()), read);
        let broken = corrections.as_ref().err().cloned();
        let corrections = corrections.unwrap_or_default();
        if let Some(sheet) = &corrections.sheet {
            let sprite = Sprite::from_sheet(&picture, sheet).map_err(|it| it.about(file.display()));
            return Ok(Self::of_sprite(sprite?, path));
        }

        let settings =
            (RigSettings::default().with_resolution(resolution)).with_corrections(corrections);
        let mut animated = Self::rig(&picture, &settings, landmarker).unwrap_or_else(|refusal| {
            let mut still = Self::still(&picture, resolution);
            let said = &settings.corrections;
            let was_guessed = refusal.kind() == ErrorKind::BadPortrait && said.points.is_empty();
            match (was_guessed, said.explain(refusal, path)) {
                (true, cause) => still
                    .notes
                    .push(format!("it will move only as a whole: {cause}")),
                (false, cause) => still.fault = Some(cause),
            }
            still
        });
        animated.fault = broken.or(animated.fault);
        Ok(animated)
    }

    /// Gives one picture a face, or says why it has none.
    pub fn rig<L: Borrow<Landmarker>>(
        frame: &Frame,
        settings: &RigSettings,
        landmarker: impl FnOnce() -> Result<L, Error>,
    ) -> Result<Self, Error> {
        settings.check()?;
        let (said, side) = (&settings.corrections, settings.resolution);
        let picture = Pyramid::new(frame).ok_or_else(empty)?;
        said.check(&picture)?;
        let is_flat = |marks: &Marks| {
            (said.style).map_or_else(|| marks.is_on_flat_art(&picture), |it| it == Style::Flat)
        };
        let flat = |marks: Marks| {
            let flat = Flat::new(&picture, &marks, side)?;
            Ok(Self::of(flat.bytes(), flat, Some(Style::Flat)))
        };
        if said.style == Some(Style::Still) {
            return Ok(Self::still(frame, side));
        }
        if let Some(marks) = Marks::given(said, None).filter(is_flat) {
            return flat(marks);
        }

        let found = landmarker()?.borrow().locate(frame, &picture)?;
        let fitted = fit::landmarks(found, &picture, said);
        let meshed = fitted.as_ref().ok().map(Marks::of_mesh);
        if meshed.as_ref().is_none_or(is_flat) {
            // The mesh expects a person's proportions, so a drawing's own shapes are the better guide.
            let guesses = Marks::find(&picture).into_iter().chain(meshed);
            let mut guesses = guesses.filter_map(|it| Marks::given(said, Some(it)));
            match guesses.find(|it| is_flat(it) && it.has_room_for_mouth(&picture)) {
                Some(it) if it.span() < COARSE && is_pixel_art(frame) && said.style.is_none() => {
                    return Ok(Self::still(frame, side));
                }
                Some(marks) => return flat(marks),
                None if meshed.is_some() => {
                    return Err(bad_portrait("the drawing's mouth was not found"));
                }
                None => {}
            }
        }
        let rig = Rig::around(fitted?, &picture, side)?;
        Ok(Self::of(rig.bytes(), rig, Some(Style::Photo)))
    }

    fn still(picture: &Frame, resolution: u32) -> Self {
        if is_pixel_art(picture) {
            let sprite = Sprite::bobbing(picture);
            return Self::of(sprite.bytes(), sprite, Some(Style::Still));
        }
        let still = StillPicture::with_resolution(picture, resolution);
        Self::of(still.bytes(), still, Some(Style::Still))
    }

    fn of_sprite((sprite, notes): (Sprite, Vec<String>), path: &Path) -> Self {
        let named = |note| format!("{}: {note}", path.display());
        Self {
            notes: notes.into_iter().map(named).collect(),
            ..Self::of(sprite.bytes(), sprite, None)
        }
    }

    fn of(bytes: usize, source: impl FrameSource + 'static, style: Option<Style>) -> Self {
        Self {
            source: Arc::new(source),
            style,
            fault: None,
            notes: Vec::new(),
            bytes,
        }
    }
}
