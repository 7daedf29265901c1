//! The adapter that reads a partner's line: a short prompt of its own, and a trained linear head for
//! each choice. It changes none of the model's weights, so it shares their cache and costs no decoding.

use std::{collections::HashMap, ops::Range};

use resonant_mind::{Error, ErrorKind, Field, Text};
use safetensors::SafeTensors;

/// The heads were trained on this prompt and these probes. A change to either needs new ones.
const PROMPT: &str = include_str!("../../weights/reader.txt");
/// The heads look at what the model expects after each of these.
pub(super) const PROBES: [&str; 3] = ["", "Move:", "B seems"];
/// Logits are linear in the last hidden state, so these tokens' hold all of it.
const TOKENS: Range<usize> = 256..4352;

pub(super) struct Reader {
    /// By `field.option`: a weight for each feature, and then a bias.
    rows: HashMap<String, Vec<f32>>,
}

impl Reader {
    pub fn new(weights: &[u8]) -> Result<Self, Error> {
        let tensors = SafeTensors::deserialize(weights)
            .map_err(ErrorKind::ModelCorrupt.about("the reader's weights"))?;
        let rows = tensors.iter().map(|(name, row)| {
            let values = row.data().as_chunks().0.iter();
            let values = values.map(|&it| f32::from_le_bytes(it));
            (name.into(), values.collect())
        });
        Ok(Self {
            rows: rows.collect(),
        })
    }

    pub fn knows(&self, field: &Field) -> bool {
        self.head(field).is_some()
    }

    /// The odds of each of the field's options, if it has a head.
    pub fn odds(&self, field: &Field, features: &[f32]) -> Option<Vec<f32>> {
        let score = |row: &[f32]| -> f64 {
            let terms = row.iter().zip(features.iter().chain(&[1.]));
            terms.map(|(&a, &b)| f64::from(a * b)).sum()
        };
        let masses = Vec::from_iter(self.head(field)?.into_iter().map(|it| score(it).exp()));
        let total: f64 = masses.iter().sum();
        Some(masses.iter().map(|it| (it / total) as f32).collect())
    }

    fn head(&self, field: &Field) -> Option<Vec<&[f32]>> {
        let row = |option| Some(&self.rows.get(&format!("{}.{option}", field.name))?[..]);
        field.options().iter().map(row).collect()
    }
}

/// The prompt for `request`, followed by `stem`.
pub(super) fn prompt(request: &Text, stem: &str) -> String {
    match request.segments() {
        [] => PROMPT.into(),
        _ => format!("{PROMPT}{request}\n{stem}"),
    }
}

/// One probe's share of the features. Only the differences between logits mean anything.
pub(super) fn features(logits: &[f32]) -> Vec<f32> {
    let logits = logits.get(TOKENS).unwrap_or_default();
    let mean = logits.iter().sum::<f32>() / logits.len() as f32;
    logits.iter().map(|it| it - mean).collect()
}
