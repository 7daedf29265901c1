use std::path::Path;

use ron::{Options, extensions::Extensions, ser::PrettyConfig};
use serde::{Serialize, de::DeserializeOwned};

#[derive(Clone, Copy)]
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
        mut on_unknown: impl FnMut(String),
    ) -> Result<T, String> {
        // An `Option` on the way shows as a `?`.
        let on_unknown = |path: serde_ignored::Path| on_unknown(path.to_string().replace(".?", ""));
        match self {
            Self::Json => {
                let mut json = serde_json::Deserializer::from_str(text);
                let value = serde_ignored::deserialize(&mut json, on_unknown);
                value
                    .and_then(|value| json.end().map(|()| value))
                    .map_err(|cause| cause.to_string())
            }
            Self::Ron => {
                let placed = |error: ron::error::SpannedError| {
                    let at = error.span.start;
                    format!("{} at line {} column {}", error.code, at.line, at.col)
                };
                let mut ron = ron::Deserializer::from_str_with_options(text, &ron_options())
                    .map_err(placed)?;
                let value = serde_ignored::deserialize(&mut ron, on_unknown);
                value
                    .and_then(|value| ron.end().map(|()| value))
                    .map_err(|cause| placed(ron.span_error(cause)))
            }
        }
    }

    pub fn print(self, value: &impl Serialize) -> Result<String, String> {
        let text = match self {
            Self::Json => serde_json::to_string_pretty(value).map_err(|cause| cause.to_string()),
            Self::Ron => ron_options()
                .to_string_pretty(value, PrettyConfig::new())
                .map_err(|cause| cause.to_string()),
        };
        Ok(text? + "\n")
    }
}

/// Writers should not have to type `Some(...)`.
fn ron_options() -> Options {
    Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}
