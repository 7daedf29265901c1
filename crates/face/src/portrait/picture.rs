//! Reading pictures.

use std::{collections::HashSet, fmt::Display, fs, io::Cursor};

use image::{DynamicImage, ImageDecoder, ImageReader, metadata::Orientation};
use resonant_mind::{Error, ErrorKind, Frame};
use resonant_store::Store;

use crate::STOCK_PORTRAITS;

/// The widest or tallest picture that [`decode_picture`] accepts, in pixels.
pub const MAX_PICTURE_SIDE: u32 = 8192;
/// The largest file that [`decode_picture`] accepts.
pub const MAX_PICTURE_BYTES: usize = 128 << 20;

/// Reads a PNG, JPEG or WebP file, turned upright as its EXIF data says.
///
/// Refuses a file past 128 MiB or 8,192 pixels a side without decoding it.
pub fn decode_picture(bytes: &[u8]) -> Result<Frame, Error> {
    if bytes.len() > MAX_PICTURE_BYTES {
        let limit = MAX_PICTURE_BYTES >> 20;
        return Err(bad_portrait(format!("the file is larger than {limit} MiB")));
    }
    let format = image::guess_format(bytes)
        .map_err(|_| bad_portrait("the file is not a PNG, JPEG or WebP picture"))?;
    let unreadable = || ErrorKind::BadPortrait.about("cannot read the picture");
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format)
        .into_decoder()
        .map_err(unreadable())?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > MAX_PICTURE_SIDE {
        return Err(bad_portrait(format!(
            "the picture is {width}x{height}, and the limit is {MAX_PICTURE_SIDE} pixels a side"
        )));
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut picture = DynamicImage::from_decoder(decoder).map_err(unreadable())?;
    picture.apply_orientation(orientation);
    let picture = picture.into_rgba8();
    Frame::from_rgba(picture.width(), picture.height(), picture.into_raw())
        .ok_or_else(|| bad_portrait("the picture's pixels do not match its size"))
}

/// One of the [`STOCK_PORTRAITS`]: synthetic people from openpeople, under the MIT licence.
pub fn stock_portrait(store: &Store, id: &str) -> Result<Frame, Error> {
    if !STOCK_PORTRAITS.contains(&id) {
        let known = STOCK_PORTRAITS.join(", ");
        return Err(bad_portrait(format!(
            "there is no stock portrait {id:?}; there are {known}"
        )));
    }
    let path = store.fetch("stock-portraits")?.join(format!("{id}.jpg"));
    decode_picture(&fs::read(&path).map_err(ErrorKind::ModelCorrupt.about(path.display()))?)
}

pub(super) fn bad_portrait(message: impl Display) -> Error {
    Error::new(ErrorKind::BadPortrait, message)
}

pub(super) fn empty() -> Error {
    bad_portrait("the picture is empty")
}

pub(super) fn pixels(picture: &Frame) -> &[[u8; 4]] {
    picture.pixels().as_chunks().0
}

/// Whether it is small, and has few colours.
pub(super) fn is_pixel_art(picture: &Frame) -> bool {
    let visible = || pixels(picture).iter().filter(|it| it[3] > 0);
    match picture.width().max(picture.height()) {
        1..=64 => true,
        65..=256 => HashSet::<_>::from_iter(visible()).len() <= 128,
        _ => false,
    }
}
