//! A large GGUF model is several files, of which llama.cpp opens the first and finds the rest.

/// No model has nearly so many.
const MOST: u32 = 999;

/// The file for llama.cpp to open, given any shard of a model or a whole one.
pub fn first_shard(path: &str) -> String {
    of(path).swap_remove(0)
}

/// All the shards that `path` is one of, in order, or else `path` alone.
pub(crate) fn of(path: &str) -> Vec<String> {
    let numbered = || {
        let (start, count) = path.strip_suffix(".gguf")?.rsplit_once("-of-")?;
        let (stem, own) = start.rsplit_once('-')?;
        let number = |digits: &str| digits.parse::<u32>().ok().filter(|_| digits.len() == 5);
        let count = number(count).filter(|count| *count <= MOST)?;
        number(own).filter(|own| (1..=count).contains(own))?;
        let name = |number| format!("{stem}-{number:05}-of-{count:05}.gguf");
        Some((1..=count).map(name).collect())
    };
    numbered().unwrap_or_else(|| vec![path.into()])
}
