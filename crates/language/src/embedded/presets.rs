//! Finds the GGUF file that a model's name stands for.

use std::path::{Path, PathBuf};

use resonant_mind::{Error, ErrorKind};
use resonant_store::Store;

use super::{convert, gguf::Precision};
use crate::EmbeddedModel;

/// A model in the manifest, the precision that it runs at, and the reader that was trained on it.
struct Converted(&'static str, Precision, Option<&'static [u8]>);

const GRANITE: Converted = Converted("granite-3.3-2b", Precision::Q4, Some(GRANITE_READER));
const SMOLLM: Converted = Converted("smollm2-1.7b", Precision::Q4, Some(SMOLLM_READER));
const GRANITE_READER: &[u8] = include_bytes!("../../weights/reader-granite-3.3-2b.safetensors");
const SMOLLM_READER: &[u8] = include_bytes!("../../weights/reader-smollm2-1.7b.safetensors");

/// For players with a GPU: Qwen3-8B (Apache-2.0), as its publisher quantised it. The manifest pins it.
const QUALITY: &str = "hf:Qwen/Qwen3-8B-GGUF/Qwen3-8B-Q4_K_M.gguf";

pub(crate) struct Located {
    pub path: PathBuf,
    pub(super) reader: Option<&'static [u8]>,
    /// Whether the store vouches for the file.
    pub(super) is_checked: bool,
}

pub(crate) fn locate(name: &str, store: &Store) -> Result<Located, Error> {
    match name {
        // A bundle of version 1 holds SmolLM2 as its default, and can download no other.
        "default" => GRANITE.fetch(store).or_else(|error| match error.kind() {
            ErrorKind::ModelMissing if !store.is_online() => SMOLLM.fetch(store).or(Err(error)),
            _ => Err(error),
        }),
        "fast" => SMOLLM.fetch(store),
        "small" => Converted("smollm2-360m", Precision::Q8, None).fetch(store),
        "tiny" => Converted("smollm2-135m", Precision::Q8, None).fetch(store),
        "quality" => locate(QUALITY, store),
        _ => Ok(Located {
            path: find_file(name, store)?,
            reader: None,
            is_checked: name == QUALITY,
        }),
    }
}

impl Converted {
    fn fetch(self, store: &Store) -> Result<Located, Error> {
        const FILE: &str = "model.gguf";
        let Self(id, precision, reader) = self;
        let folder = store.fetch_converted(id, precision.name(), |sources, out, report| {
            convert::to_gguf(sources, &out.join(FILE), precision, report)
                .map_err(ErrorKind::Io.about(format_args!("cannot convert {id}")))
        })?;
        let path = folder.join(FILE);
        Ok(Located {
            path,
            reader,
            is_checked: true,
        })
    }
}

fn find_file(name: &str, store: &Store) -> Result<PathBuf, Error> {
    let on_hub = name.strip_prefix("hf:").and_then(|name| {
        let (at, _) = name.match_indices('/').nth(1)?;
        Some((&name[..at], &name[at + 1..]))
    });
    match on_hub {
        Some((repo, path)) => store.fetch_from_hub(repo, path),
        None if Path::new(name).is_file() => Ok(resonant_store::first_shard(name).into()),
        None => Err(Error::new(
            ErrorKind::ModelMissing,
            format!(
                "the model {name} is not a file, a preset ({}) or hf:owner/repo/file.gguf",
                EmbeddedModel::PRESETS.join(", ")
            ),
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_of_any_shard_opens_the_first() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second] =
            [1, 2].map(|number| folder.path().join(format!("m-0000{number}-of-00002.gguf")));
        std::fs::write(&second, "").unwrap();
        let found = find_file(second.to_str().unwrap(), &Store::new(folder.path()));
        assert_eq!(found.unwrap(), first);
    }
}
