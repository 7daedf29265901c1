pub(crate) mod json;
mod ron;

use std::path::Path;

use serde::{Serialize, de::DeserializeOwned};

use crate::outline::{Node, line_at};

/// How many lists and structs may lie one inside another, the document itself included.
pub const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Format {
    Json,
    Ron,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self, String> {
        match path
            .extension()
            .map(|extension| extension.to_ascii_lowercase())
        {
            Some(extension) if extension == "json" => Ok(Self::Json),
            Some(extension) if extension == "ron" => Ok(Self::Ron),
            _ => Err("the name must end in .json or .ron".into()),
        }
    }

    /// `on_unknown` gets the path of each field that `T` lacks.
    pub fn parse<T: DeserializeOwned>(
        self,
        text: &str,
        mut on_unknown: impl FnMut(Vec<String>),
    ) -> Result<T, String> {
        let on_unknown = |path: serde_ignored::Path| on_unknown(steps(&path));
        match self {
            Self::Json => json::parse(text, on_unknown),
            Self::Ron => ron::parse(text, on_unknown),
        }
    }

    /// Too deep a text is an error. A malformed one has no outline, and [`Self::parse`] says why.
    pub fn outline(self, text: &str) -> Result<Option<Node>, String> {
        let outline = match self {
            Self::Json => json::outline(text)?,
            Self::Ron => ron::outline(text)?,
        };
        match (outline.as_ref()).and_then(|root| root.nested_past(MAX_DEPTH)) {
            Some(node) => Err(too_deep(line_at(text, node.span.start))),
            None => Ok(outline),
        }
    }

    /// One item to a line. No string spans lines.
    pub fn print(self, value: &impl Serialize, indent: &str) -> Result<String, String> {
        let text = match self {
            Self::Json => json::print(value, indent),
            Self::Ron => ron::print(value, indent),
        };
        Ok(text? + "\n")
    }

    pub fn usual_indent(self) -> &'static str {
        match self {
            Self::Json => "  ",
            Self::Ron => "    ",
        }
    }
}

fn steps(path: &serde_ignored::Path) -> Vec<String> {
    use serde_ignored::Path::*;
    match path {
        Root => Vec::new(),
        Seq { parent, index } => [steps(parent), vec![index.to_string()]].concat(),
        Map { parent, key } => [steps(parent), vec![key.clone()]].concat(),
        Some { parent } | NewtypeStruct { parent } | NewtypeVariant { parent } => steps(parent),
    }
}

fn too_deep(line: usize) -> String {
    format!("line {line} is nested deeper than the limit of {MAX_DEPTH} levels")
}
