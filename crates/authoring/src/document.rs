use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

use resonant_mind::{Error, ErrorKind, Persona, Scenario};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::format::Format;

/// The largest file that is read.
pub const MAX_BYTES: u64 = 1 << 20;
const NEWEST_VERSION: u32 = 1;

/// What a file holds, such as a [`Persona`] or a [`Scenario`].
pub trait Document: DeserializeOwned + Serialize {
    /// What is wrong with it, beyond what its types catch.
    fn fault(&self) -> Option<String>;
}

impl Document for Persona {
    fn fault(&self) -> Option<String> {
        let mut ids: Vec<_> = self
            .secrets
            .iter()
            .map(|secret| &secret.id)
            .filter(|id| !id.is_empty())
            .collect();
        ids.sort();
        let twice = ids.windows(2).find(|pair| pair[0] == pair[1]);
        (self
            .name
            .trim()
            .is_empty()
            .then(|| "`name` is empty".into()))
        .or(twice.map(|pair| format!("two secrets have the id {:?}", pair[0])))
    }
}

impl Document for Scenario {
    fn fault(&self) -> Option<String> {
        (self.roles.len() < 2)
            .then(|| "`roles` needs at least two characters".into())
            .or((self.max_turns == 0).then(|| "`max_turns` must be at least 1".into()))
    }
}

/// A document, and what was odd about its file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parsed<T> {
    /// The document.
    pub value: T,
    /// A message for each field that this release does not know.
    pub warnings: Vec<String>,
}

/// Reads a document from a file's bytes. `path` gives the format, and a name for messages.
pub fn parse<T: Document>(bytes: &[u8], path: &Path) -> Result<Parsed<T>, Error> {
    #[derive(Deserialize)]
    struct Header {
        #[serde(default)]
        version: u32,
    }

    let parse = || {
        let format = Format::of(path)?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(format!(
                "it is larger than the limit of {} MB",
                MAX_BYTES >> 20
            ));
        }
        let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
        if malformed {
            let line = text
                .split('\u{FFFD}')
                .next()
                .unwrap_or_default()
                .split('\n')
                .count();
            return Err(format!(
                "line {line} is not {}; save the file as UTF-8",
                encoding.name()
            ));
        }
        // The version comes first, because a newer file may not parse as this release's.
        if let Ok(Header { version }) = format.parse(&text, drop)
            && version > NEWEST_VERSION
        {
            return Err(format!(
                "it is version {version}, and this release reads up to {NEWEST_VERSION}"
            ));
        }
        let mut warnings = Vec::new();
        let value: T = format.parse(&text, |field| {
            warnings.push(format!(
                "{}: the unknown field `{field}` is ignored",
                path.display()
            ));
        })?;
        value.fault().map_or(Ok(Parsed { value, warnings }), Err)
    };
    parse().map_err(ErrorKind::BadFile.about(path.display()))
}

/// Reads a document from its file.
pub fn read<T: Document>(path: &Path) -> Result<Parsed<T>, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(ErrorKind::BadFile.about(path.display()))?;
    parse(&bytes, path)
}

/// Writes a document in the format that `path` names. The file changes wholly or not at all.
pub fn write<T: Document>(document: &T, path: &Path) -> Result<(), Error> {
    let text = (document.fault().map_or(Format::of(path), Err))
        .and_then(|format| format.print(document))
        .map_err(ErrorKind::BadFile.about(path.display()))?;
    replace_file(path, text.as_bytes())
}

/// Writes a file so that it changes wholly or not at all.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let write = || -> io::Result<()> {
        let mut file = atomic_write_file::AtomicWriteFile::open(
            fs::canonicalize(path).unwrap_or(path.into()),
        )?;
        file.write_all(bytes)?;
        file.commit()
    };
    write().map_err(ErrorKind::Io.about(format_args!("cannot write {}", path.display())))
}
