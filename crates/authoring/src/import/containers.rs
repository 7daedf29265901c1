//! The files that hold a character card beside its picture.

use std::{
    fmt::Display,
    io::{Cursor, Read},
};

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use serde_json::Value;
use zip::ZipArchive;

use super::MAX_IMPORT_BYTES;
use crate::disk::check_size;

const PNG: &[u8] = b"\x89PNG";

pub(super) struct Packed {
    pub card: Vec<u8>,
    pub picture: Option<Vec<u8>>,
}

/// `None` if the file is no container.
pub(super) fn unpack(bytes: &[u8]) -> Result<Option<Packed>, String> {
    if bytes.starts_with(PNG) {
        let (card, picture) = (card_in_png(bytes)?, Some(bytes.into()));
        return Ok(Some(Packed { card, picture }));
    }
    bytes.starts_with(b"PK").then(|| charx(bytes)).transpose()
}

pub(super) fn damaged(cause: impl Display) -> String {
    format!("the card in it is damaged: {cause}")
}

fn card_in_png(bytes: &[u8]) -> Result<Vec<u8>, String> {
    // The card may follow the image data.
    let png = png::Decoder::new(Cursor::new(bytes))
        .read_info()
        .and_then(|mut png| png.finish().map(|()| png))
        .map_err(|cause| format!("the PNG is damaged: {cause}"))?;
    let (info, limit) = (png.info(), MAX_IMPORT_BYTES as usize);
    let text = |keyword: &str| {
        let is_it = |own: &str| own.eq_ignore_ascii_case(keyword);
        let plain = (info.uncompressed_latin1_text.iter()).find(|it| is_it(&it.keyword));
        let compressed = (info.compressed_latin1_text.iter()).find(|it| is_it(&it.keyword));
        let unicode = info.utf8_text.iter().find(|it| is_it(&it.keyword));
        let compressed = || {
            let mut chunk = compressed?.clone();
            Some((chunk.decompress_text_with_limit(limit)).and_then(|()| chunk.get_text()))
        };
        let unicode = || {
            let mut chunk = unicode?.clone();
            Some((chunk.decompress_text_with_limit(limit)).and_then(|()| chunk.get_text()))
        };
        (plain.map(|it| Ok(it.text.clone())).or_else(compressed)).or_else(unicode)
    };
    let text = (text("ccv3").or_else(|| text("chara")))
        .ok_or("the PNG holds no character card; editing or uploading a picture often strips it")?;
    let base64 = text.map_err(damaged)?.replace(['=', ' ', '\r', '\n'], "");
    STANDARD_NO_PAD.decode(base64).map_err(damaged)
}

/// A zip archive with `card.json`, and the assets that the card names.
fn charx(bytes: &[u8]) -> Result<Packed, String> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut member = |name: &str| {
        let (file, mut bytes) = (archive.by_name(name), Vec::new());
        let file = file.map_err(|cause| format!("{name}: {cause}"))?;
        (file.take(MAX_IMPORT_BYTES + 1).read_to_end(&mut bytes)).map_err(damaged)?;
        check_size(&bytes, MAX_IMPORT_BYTES).map(|()| bytes)
    };
    let card = member("card.json")?;
    let fields: Value = serde_json::from_slice(&card).unwrap_or_default();
    let assets = fields["data"]["assets"].as_array().into_iter().flatten();
    let icons = assets.filter(|it| it["type"] == "icon");
    // The specification spells it so.
    let picture = (icons.min_by_key(|it| it["name"] != "main"))
        .and_then(|icon| member(icon["uri"].as_str()?.strip_prefix("embeded://")?).ok())
        .filter(|bytes| bytes.starts_with(PNG));
    Ok(Packed { card, picture })
}
