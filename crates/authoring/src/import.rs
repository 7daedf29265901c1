//! Converts other tools' characters and scenarios.

mod card;
mod card_text;
mod containers;
mod imported;
pub(crate) mod prose;
mod records;
mod sotopia;

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use resonant_mind::{Error, ErrorKind};

pub use self::imported::Imported;
use self::{imported::Character, records::Kind, sotopia::Sotopia};
use crate::{
    Parsed,
    disk::{check_size, read_bytes},
};

/// The largest file that is imported.
const MAX_IMPORT_BYTES: u64 = 32 << 20;
const EXTENSIONS: [&str; 4] = ["charx", "json", "jsonl", "png"];

/// Reads character cards (V1, V2 or V3, as JSON, PNG or CHARX), Sotopia's exports, and folders of them. The
/// warnings say what was left out. Nothing is written until [`Imported::write`].
///
/// A damaged file is an error if it was named, and a warning if it was found in a folder.
///
/// A file has 32 MB at most, and folders within a folder are not read. The embedded model reads `background`
/// and `personality` before an agent's first line, so each gets 400 bytes at most. The rest goes to
/// `knowledge`, in up to 1,000 pieces of about a sentence.
///
/// | Card | Persona |
/// | --- | --- |
/// | `name`, `personality` | The same |
/// | `description` | `background`, but for lines that are labelled as the personality or as a secret. What the character says in sample dialogue goes to `knowledge` |
/// | `scenario`, `character_book` | `knowledge`. Each piece of lore is headed by its entry's first plain key, or else its title |
/// | `mes_example` | `examples` |
/// | The PNG, where a V3 card wins over an older one, or a CHARX's icon | `portrait` |
/// | `{{char}}`, `<BOT>` | The `nickname`, or else the name |
/// | `{{user}}`, `<USER>` | "the visitor" |
///
/// Both of Sotopia's exports are read: a record to a line, and a dictionary keyed by id.
///
/// | Sotopia | Persona or scenario |
/// | --- | --- |
/// | `first_name` and `last_name`, `occupation`, `public_info` | `name`, `role`, `background` |
/// | `age`, `gender`, `gender_pronoun` | `facts` |
/// | `personality_and_values`, `big_five` | `personality`, `traits` |
/// | `secret` | A secret with the id `secret` and no cover |
/// | `codename`, `source` | `title`, `kind` |
/// | `scenario`, `relationship` | `setting`. What only the environment may see goes to each role's `success` |
/// | `agent_goals` | Each role's `goal`, with its hints and without their tags |
///
/// A scenario has 20 turns, and is played by its first pairing whose characters were imported, or else by
/// the next two characters. With fewer than two, blank personas named Alex and Sam stand in.
pub fn import(paths: &[impl AsRef<Path>]) -> Result<Parsed<Imported>, Error> {
    let mut found = Found::default();
    for path in paths.iter().map(AsRef::as_ref) {
        if !path.is_dir() {
            found.read(path)?;
            continue;
        }
        let files = files_in(path).map_err(ErrorKind::BadFile.about(path.display()))?;
        if files.is_empty() {
            found.warn(path, "it has no .charx, .json, .jsonl or .png file");
        }
        for file in files {
            if let Err(error) = found.read(&file) {
                found.warnings.push(error.to_string());
            }
        }
    }

    let mut warnings = found.warnings;
    let mut value = found.sotopia.cast(&mut warnings)?;
    value.characters.extend(found.cards);
    if value.characters.is_empty() {
        warnings.push("there is no character or scenario to import".into());
        return Err(Error::new(ErrorKind::BadFile, warnings.join("; ")));
    }
    Ok(Parsed { value, warnings })
}

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let extension = path.extension().unwrap_or_default();
        if path.is_file()
            && EXTENSIONS
                .iter()
                .any(|it| extension.eq_ignore_ascii_case(it))
        {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

#[derive(Default)]
struct Found {
    cards: Vec<Character>,
    sotopia: Sotopia,
    warnings: Vec<String>,
}

impl Found {
    fn read(&mut self, path: &Path) -> Result<(), Error> {
        let file = read_bytes(path, MAX_IMPORT_BYTES)
            .map_err(|cause| cause.to_string())
            .and_then(|bytes| check_size(&bytes, MAX_IMPORT_BYTES).map(|()| bytes))
            .and_then(records::read)
            .map_err(ErrorKind::BadFile.about(path.display()))?;
        if file.records.is_empty() {
            self.warn(path, "it is neither a character card nor a Sotopia export");
        }

        // A thousand records that lack the same thing make one warning.
        let mut notes = Notes::default();
        let mut picture = file.picture;
        for (record, number) in file.records.iter().zip(1..) {
            let added = match record.kind {
                Kind::Card => card::persona(record, &mut notes).map(|persona| {
                    let picture = picture.take();
                    self.cards.push(Character { persona, picture });
                }),
                Kind::Character => self.sotopia.add_character(record, &mut notes),
                Kind::Scenario => self.sotopia.add_scenario(record, &mut notes),
                Kind::Pairing => self.sotopia.add_pairing(record),
                Kind::Other => Err("it is no card, character, scenario or pairing"),
            };
            if let Err(cause) = added {
                self.warn(path, &format!("record {number} is left out: {cause}"));
            }
        }
        for note in notes {
            self.warn(path, &note);
        }
        Ok(())
    }

    fn warn(&mut self, path: &Path, warning: &str) {
        self.warnings.push(format!("{}: {warning}", path.display()));
    }
}

/// What was left out of one file, or changed.
type Notes = std::collections::BTreeSet<String>;
