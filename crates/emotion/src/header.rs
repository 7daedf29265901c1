use std::{collections::HashMap, fmt};

use resonant_mind::{Error, ErrorKind};
use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Encoder, Pooling};

/// Goes up whenever old weights would be misread.
const VERSION: u32 = 1;
/// Everything is under one key, because safetensors writes several in no fixed order.
const KEY: &str = "resonant_emotion";

/// What a weights file says about itself.
#[derive(Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Header {
    version: u32,
    encoder: String,
    pooling: Pooling,
    dimensions: usize,
}

impl Header {
    pub(crate) fn new(encoder: &Encoder) -> Self {
        Self {
            version: VERSION,
            encoder: encoder.settings().name.clone(),
            pooling: encoder.settings().pooling,
            dimensions: encoder.dimensions(),
        }
    }

    pub(crate) fn to_metadata(&self) -> HashMap<String, String> {
        HashMap::from([(KEY.into(), json!(self).to_string())])
    }

    /// Refuses a file whose header is not this one.
    pub(crate) fn check(&self, file: &[u8]) -> Result<(), Error> {
        let corrupt = |message| Err(Error::new(ErrorKind::ModelCorrupt, message));
        let (_, metadata) = SafeTensors::read_metadata(file)
            .map_err(ErrorKind::ModelCorrupt.about("not a safetensors file"))?;
        let Some(header) = metadata.metadata().as_ref().and_then(|all| all.get(KEY)) else {
            return corrupt(format!("the file has no `{KEY}` metadata"));
        };
        let header: Value =
            serde_json::from_str(header).map_err(ErrorKind::ModelCorrupt.about(KEY))?;
        // The version comes first, since another version may have other fields.
        let version = &header["version"];
        if version != VERSION {
            return corrupt(format!(
                "the file is version {version}, but only version {VERSION} can be read"
            ));
        }
        let header = Self::deserialize(header).map_err(ErrorKind::ModelCorrupt.about(KEY))?;
        if header != *self {
            return corrupt(format!("trained for {header}, but the encoder is {self}"));
        }
        Ok(())
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (name, pooling, dimensions) = (&self.encoder, self.pooling, self.dimensions);
        write!(f, "{name} ({pooling} pooling, {dimensions} dimensions)")
    }
}
