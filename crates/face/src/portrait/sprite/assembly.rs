//! Puts a sprite face together from a folder or a sheet.

use resonant_mind::{Emotion, Error, Frame};

use super::{
    Sprite, Still,
    layer::{Layer, is_whole},
    names::{self, Lids, Mouth, Part, Role},
};
use crate::{
    Artwork, Sheet, decode_picture,
    portrait::picture::{bad_portrait, pixels},
};

/// In all the pictures that one face uses.
const MOST_PIXELS: usize = 128_000_000;

struct Piece<'a> {
    name: &'a str,
    role: Role,
    picture: Frame,
}

impl Sprite {
    /// The face, and notes on what was left out.
    pub fn from_folder(folder: &Artwork) -> Result<(Self, Vec<String>), Error> {
        let paths = folder.files.iter().map(|it| &it.0);
        let inside = paths.map(|it| it.strip_prefix(&folder.path).unwrap_or(it));
        let names = Vec::from_iter(inside.map(|it| it.with_extension("").display().to_string()));
        let load = |index: usize| {
            let (path, bytes) = &folder.files[index];
            let name = path.strip_prefix(&folder.path).unwrap_or(path).display();
            decode_picture(bytes.as_ref().map_err(Error::clone)?).map_err(|it| it.about(name))
        };
        assemble(&Vec::from_iter(names.iter().map(String::as_str)), load)
            .map_err(|it| it.about(folder.path.display()))
    }

    pub fn from_sheet(picture: &Frame, sheet: &Sheet) -> Result<(Self, Vec<String>), Error> {
        let ([width, height], size) = (sheet.cell, [picture.width(), picture.height()]);
        let [columns, rows] = [0, 1].map(|i| size[i].checked_div(sheet.cell[i]).unwrap_or(0));
        let count = sheet.names.len();
        if count > Artwork::MAX_FILES.min((columns * rows) as usize) {
            return Err(bad_portrait(format_args!(
                "there are {count} names, and a sheet of {}x{} has {} cells of {width}x{height}, of which {} may be used",
                size[0],
                size[1],
                columns * rows,
                Artwork::MAX_FILES,
            )));
        }
        let cells = (0..).zip(&sheet.names).filter(|it| !it.1.trim().is_empty());
        let (cells, names): (Vec<u32>, Vec<_>) = cells.map(|it| (it.0, it.1.as_str())).unzip();
        assemble(&names, |index| {
            let corner = [
                cells[index] % columns * width,
                cells[index] / columns * height,
            ];
            Ok(window(picture, corner.map(i64::from), sheet.cell))
        })
    }
}

fn assemble(
    names: &[&str],
    load: impl Fn(usize) -> Result<Frame, Error>,
) -> Result<(Sprite, Vec<String>), Error> {
    let (mut notes, mut pieces, mut area) = (Vec::new(), Vec::<Piece>::new(), 0);
    let mut roles = Vec::from_iter(names::roles(names).into_iter().enumerate());
    roles.sort_by_key(|(_, it)| it.map(|it| it.1));
    for (index, role) in roles {
        let name = names[index];
        let Some((role, _)) = role else {
            notes.push(format!(
                "`{name}` is not used: it names no emotion, mouth or eyes"
            ));
            continue;
        };
        if let Some(rival) = pieces.iter().find(|it| it.role == role) {
            notes.push(format!(
                "`{name}` is not used: `{}` means the same",
                rival.name
            ));
            continue;
        }
        let picture = load(index)?;
        area += pixels(&picture).len();
        check_area(area)?;
        pieces.push(Piece {
            name,
            role,
            picture,
        });
    }

    let (mut stills, layers): (Vec<_>, Vec<_>) =
        pieces.iter().partition(|it| it.role.1 == Part::Still);
    if stills.is_empty() {
        // Lip-sync sets often have a whole head for each mouth, and nothing else.
        let shut = |mouth| {
            layers
                .iter()
                .find(|it| it.role == (None, Part::Mouth(mouth)))
        };
        stills.extend(shut(Mouth::X).or(shut(Mouth::A)));
    }
    stills.sort_by_key(|it| it.role.0 != Some(Emotion::Neutral));
    let Some(&plain) = stills.first() else {
        return Err(bad_portrait(
            "no picture is named for an expression, such as `neutral` or `happy`",
        ));
    };
    if let Some(odd) = layers
        .iter()
        .find(|it| stills.iter().all(|still| size(still) != size(it)))
    {
        let ([width, height], [still_width, still_height]) = (size(odd), size(plain));
        return Err(bad_portrait(format_args!(
            "`{}` is {width}x{height} and `{}` is {still_width}x{still_height}; \
             a layer must be of its still's size, so that it has a place",
            odd.name, plain.name,
        )));
    }

    let canvas = [0, 1].map(|i| stills.iter().map(|it| size(it)[i]).max().unwrap_or(0));
    check_area(stills.len() * canvas[0] as usize * canvas[1] as usize)?;
    let dress = |piece: &&Piece| dressed(piece, plain, &layers, canvas);
    Ok((Sprite::of(stills.iter().map(dress).collect()), notes))
}

/// One still with all the layers that go with it.
fn dressed(piece: &Piece, plain: &Piece, layers: &[&Piece], canvas: [u32; 2]) -> Still {
    // Stills that were trimmed each to its own size stand in the middle of one floor.
    let stood = |it: &Piece| {
        let [across, down] = [0, 1].map(|i| i64::from(size(it)[i]) - i64::from(canvas[i]));
        window(&it.picture, [across / 2, down], canvas)
    };
    let (own, usual) = (pixels(&piece.picture), pixels(&plain.picture));
    let layer_for = |part: Part, is_rest: bool| {
        let mut fitting = layers
            .iter()
            .filter(|it| it.role.1 == part && size(it) == size(piece));
        let its_own = fitting
            .clone()
            .find(|it| it.role.0.is_some() && it.role.0 == piece.role.0);
        let is_shared = |it: &&&Piece| {
            let layer = pixels(&it.picture);
            // A still that has drawn a smile of its own keeps it at rest.
            let mut under = (layer.iter().zip(own).zip(usual)).filter(|it| it.0.0[3] > 0);
            let would_hide = (is_rest || is_whole(own, layer)) && under.any(|it| it.0.1 != it.1);
            it.role.0.is_none() && !would_hide
        };
        its_own.or_else(|| fitting.find(is_shared))
    };

    let mut still = Still::new(piece.role.0.unwrap_or(Emotion::Neutral), stood(piece));
    let under = pixels(&still.picture);
    let cut = |it: &&Piece| Layer::new(under, pixels(&stood(it)));
    for part in layers.iter().map(|it| it.role.1) {
        match part {
            Part::Mouth(it) if still.mouths[it as usize].is_none() => {
                still.mouths[it as usize] = layer_for(part, it == Mouth::X).map(cut);
            }
            Part::Lids(it) if still.lids[it as usize].is_none() => {
                still.lids[it as usize] = layer_for(part, it == Lids::Open).map(cut);
            }
            _ => {}
        }
    }
    // Each of the two shut mouths stands in for the other.
    for (lacking, other) in [(Mouth::X, Mouth::A), (Mouth::A, Mouth::X)] {
        let stand_in = || layer_for(Part::Mouth(other), lacking == Mouth::X).map(cut);
        let slot = &mut still.mouths[lacking as usize];
        *slot = slot.take().or_else(stand_in);
    }
    still
}

fn size(piece: &Piece) -> [u32; 2] {
    [piece.picture.width(), piece.picture.height()]
}

fn check_area(area: usize) -> Result<(), Error> {
    let excess = format_args!(
        "the pictures have over {} million pixels",
        MOST_PIXELS / 1_000_000
    );
    (area <= MOST_PIXELS)
        .then_some(())
        .ok_or(bad_portrait(excess))
}

/// Part of `picture`. It is clear where it reaches outside.
fn window(picture: &Frame, corner: [i64; 2], [width, height]: [u32; 2]) -> Frame {
    let mut cut = image::RgbaImage::new(width, height);
    let (across, down) = (picture.width(), picture.height());
    if let Some(whole) = image::ImageBuffer::from_raw(across, down, picture.pixels()) {
        image::imageops::replace(&mut cut, &whole, -corner[0], -corner[1]);
    }
    Frame::from_rgba(width, height, cut.into_raw()).unwrap_or_default()
}
