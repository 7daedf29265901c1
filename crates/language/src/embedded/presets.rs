//! Finds the GGUF file that a model's name stands for.

use std::path::{Path, PathBuf};

use resonant_mind::{Error, ErrorKind};
use resonant_store::Store;

use super::{convert, gguf::Precision};
use crate::EmbeddedModel;

/// A preset's name, its model in the manifest, and the precision that it runs at.
const CONVERTED: [(&str, &str, Precision); 4] = [
    ("large", "smollm3-3b", Precision::Q4),
    ("default", "smollm2-1.7b", Precision::Q4),
    ("small", "smollm2-360m", Precision::Q8),
    ("tiny", "smollm2-135m", Precision::Q8),
];

/// For players with a GPU: Qwen3-8B (Apache-2.0), as its publisher quantised it.
const QUALITY: &str = "hf:Qwen/Qwen3-8B-GGUF/Qwen3-8B-Q4_K_M.gguf";

pub(crate) fn locate(name: &str, store: &Store) -> Result<PathBuf, Error> {
    if let Some(&(_, id, precision)) = CONVERTED.iter().find(|(preset, ..)| *preset == name) {
        const FILE: &str = "model.gguf";
        let folder = store.fetch_converted(id, precision.name(), |sources, out, report| {
            convert::to_gguf(sources, &out.join(FILE), precision, report)
                .map_err(ErrorKind::Io.about(format_args!("cannot convert {id}")))
        })?;
        return Ok(folder.join(FILE));
    }
    let name = if name == "quality" { QUALITY } else { name };
    let on_hub = name.strip_prefix("hf:").and_then(|name| {
        let (at, _) = name.match_indices('/').nth(1)?;
        Some((&name[..at], &name[at + 1..]))
    });
    match on_hub {
        Some((repo, path)) => store.fetch_from_hub(repo, path),
        None if Path::new(name).is_file() => Ok(name.into()),
        None => Err(Error::new(
            ErrorKind::ModelMissing,
            format!(
                "the model {name} is not a file, a preset ({}) or hf:owner/repo/file.gguf",
                EmbeddedModel::PRESETS.join(", ")
            ),
        )),
    }
}

/// The weights of the reader that was trained on the model that `name` names.
pub(super) fn reader(name: &str) -> Option<&'static [u8]> {
    (name == "default").then_some(include_bytes!(
        "../../weights/reader-smollm2-1.7b.safetensors"
    ))
}
