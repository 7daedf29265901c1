use std::path::Path;

use resonant_mind::{Error, ErrorKind};

use crate::{
    Document,
    format::Format,
    merge::{comments, merge},
    reading::Source,
    replace_file,
};

/// Writes a document afresh in the format that `path` names, over whatever is there. The file
/// changes wholly or not at all. To keep its comments, use an [`OpenFile`](crate::OpenFile).
pub fn write<T: Document>(document: &T, path: &Path) -> Result<(), Error> {
    replace_file(path, &Draft::new(document, path)?.bytes)
}

/// A file's next content, which is known to read back as its document.
pub(crate) struct Draft<T> {
    pub bytes: Vec<u8>,
    pub value: T,
    /// It lacks a comment or an unknown field that the file had.
    pub loses_something: bool,
}

impl<T: Document> Draft<T> {
    pub fn new(value: &T, path: &Path) -> Result<Self, Error> {
        Format::of(path)
            .and_then(|format| Self::printed(value, format))
            .map_err(ErrorKind::BadFile.about(path.display()))
    }

    /// The file that holds `old`, with only what differs in `value` changed.
    pub fn edited(old: &[u8], value: &T, path: &Path) -> Result<Self, Error> {
        let edit = |format| {
            let fresh = Self::printed(value, format)?;
            let (source, old) = Source::read::<T>(old, format)?;
            if let Some(text) = merge(&source, &old, value, format)
                && let bytes = source.encoding.encode(&text)
                && let Ok((merged, read)) = Source::read::<T>(&bytes, format)
                && format.print(&read, "") == format.print(value, "")
            {
                return Ok(Self {
                    loses_something: merged.unknown.len() < source.unknown.len()
                        || comments(&merged, format) != comments(&source, format),
                    bytes,
                    value: read,
                });
            }
            // The edit matters more than the layout, which a backup will hold.
            Ok::<_, String>(Self {
                loses_something: true,
                ..fresh
            })
        };
        (Format::of(path).and_then(edit)).map_err(ErrorKind::BadFile.about(path.display()))
    }

    fn printed(value: &T, format: Format) -> Result<Self, String> {
        if let Some(problem) = value.problems().first() {
            return Err(match problem.field.rsplit_once('.') {
                Some((parent, _)) => format!("{} in `{parent}`", problem.cause),
                None => problem.cause.clone(),
            });
        }
        let bytes = format.print(value, format.usual_indent())?.into_bytes();
        Ok(Self {
            value: Source::read(&bytes, format)?.1,
            bytes,
            loses_something: false,
        })
    }
}
