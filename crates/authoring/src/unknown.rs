//! Fields that a document does not have, and the names that they may be slips for.

use schemars::Schema;

/// From 0 to 1. It lets two slips through in a name of five letters.
const LEAST_LIKENESS: f64 = 0.6;

pub(crate) struct Unknown {
    path: String,
    /// Such as " at line 3".
    place: String,
    nearest: Option<String>,
}

impl Unknown {
    pub fn new(path: &[String], place: String, schema: &Schema) -> Self {
        Self {
            path: path.join("."),
            place,
            nearest: nearest(path, schema),
        }
    }

    pub fn warning(&self) -> String {
        let Self { path, place, .. } = self;
        let hint = (self.nearest.as_ref()).map(|name| format!("; did you mean `{name}`?"));
        let hint = hint.unwrap_or_default();
        format!("the unknown field `{path}`{place} is ignored{hint}")
    }

    /// What to add to `error`, if it misses the field that this one is a slip for.
    pub fn hint_for(&self, error: &str) -> Option<String> {
        let Self { path, place, .. } = self;
        let name = format!("`{}`", self.nearest.as_ref()?);
        (error.contains("missing field") && error.contains(&name))
            .then(|| format!("; did you mean {name} for `{path}`{place}?"))
    }
}

fn nearest(path: &[String], schema: &Schema) -> Option<String> {
    let (written, parents) = path.split_last()?;
    let parent = parents.iter().try_fold(schema.as_value(), |schema, step| {
        (schema.get("items")).or_else(|| schema.get("properties")?.get(step))
    })?;
    let written = written.to_lowercase();
    (parent.get("properties")?.as_object()?.keys())
        .map(|name| (strsim::normalized_damerau_levenshtein(&written, name), name))
        .filter(|(likeness, _)| *likeness >= LEAST_LIKENESS)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name.clone())
}
