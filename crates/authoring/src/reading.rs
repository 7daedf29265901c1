use std::path::Path;

use resonant_mind::{Error, ErrorKind};

use crate::{
    Document,
    disk::{check_size, read_bytes},
    encoding::Encoding,
    format::Format,
    outline::{Node, line_at},
    unknown::Unknown,
};

/// The largest file that is read or saved.
pub const MAX_BYTES: u64 = 1 << 20;
const NEWEST_VERSION: u32 = 1;
const MOST_WARNINGS: usize = 50;

/// A document, and what was odd about its file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parsed<T> {
    /// The document.
    pub value: T,
    /// A message for each thing that was ignored or left out, such as an unknown field.
    pub warnings: Vec<String>,
}

/// Reads a document from a file's bytes. `path` gives the format, and a name for messages.
pub fn parse<T: Document>(bytes: &[u8], path: &Path) -> Result<Parsed<T>, Error> {
    let (source, value) = Format::of(path)
        .and_then(|format| Source::read::<T>(bytes, format))
        .map_err(ErrorKind::BadFile.about(path.display()))?;
    let mut warnings = Vec::from_iter(source.described::<T>().map(|field| field.warning()));
    if let more @ 1.. = source.unknown.len() - warnings.len() {
        warnings.push(format!("{more} more unknown fields are ignored"));
    }
    for warning in &mut warnings {
        *warning = format!("{}: {warning}", path.display());
    }
    Ok(Parsed { value, warnings })
}

/// Reads a document from its file.
pub fn read<T: Document>(path: &Path) -> Result<Parsed<T>, Error> {
    let bytes = read_bytes(path, MAX_BYTES).map_err(ErrorKind::BadFile.about(path.display()))?;
    parse(&bytes, path)
}

/// Reads a text file that people edit, in the encodings and within the limit of any document.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = read_bytes(path, MAX_BYTES).map_err(ErrorKind::BadFile.about(path.display()))?;
    let text = check_size(&bytes, MAX_BYTES).and_then(|()| Encoding::decode(&bytes));
    Ok(text.map_err(ErrorKind::BadFile.about(path.display()))?.0)
}

/// All that a file holds besides its document.
pub(crate) struct Source {
    pub text: String,
    pub encoding: Encoding,
    pub outline: Option<Node>,
    /// The path of each field that the document does not have.
    pub unknown: Vec<Vec<String>>,
}

impl Source {
    pub fn read<T: Document>(bytes: &[u8], format: Format) -> Result<(Self, T), String> {
        check_size(bytes, MAX_BYTES)?;
        let (text, encoding) = Encoding::decode(bytes)?;
        if text.trim().is_empty() {
            return Err("it is empty".into());
        }
        let mut source = Self {
            outline: format.outline(&text)?,
            text,
            encoding,
            unknown: Vec::new(),
        };
        // The version comes first, because a newer file may not parse as this release's.
        source.check_version()?;
        let parsed = format.parse::<T>(&source.text, |path| {
            if path != ["$schema"] {
                source.unknown.push(path);
            }
        });
        let value = parsed.map_err(|error| {
            let hint = source.described::<T>().find_map(|it| it.hint_for(&error));
            error + &hint.unwrap_or_default()
        })?;
        if let Some(problem) = value.problems().first() {
            let path = Vec::from_iter(problem.field.split('.'));
            return Err(format!("{}{}", problem.cause, source.place(&path)));
        }
        Ok((source, value))
    }

    fn check_version(&self) -> Result<(), String> {
        let field = self.outline.as_ref().and_then(|root| root.item("version"));
        let version = field.map_or("", |field| &self.text[field.value.span.clone()]);
        match version.trim_matches('"').trim().parse::<f64>() {
            Ok(version) if version > NEWEST_VERSION.into() => Err(format!(
                "it is version {version}, and this release reads up to {NEWEST_VERSION}"
            )),
            _ => Ok(()),
        }
    }

    fn described<T: Document>(&self) -> impl Iterator<Item = Unknown> {
        let schema = std::cell::LazyCell::new(T::schema);
        let paths = self.unknown.iter().take(MOST_WARNINGS);
        paths.map(move |path| Unknown::new(path, self.place(path), &schema))
    }

    fn place(&self, path: &[impl AsRef<str>]) -> String {
        self.outline.as_ref().map_or_else(String::new, |root| {
            format!(" at line {}", line_at(&self.text, root.offset_of(path)))
        })
    }
}
