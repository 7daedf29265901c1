//! The adapter that reads a line: short prompts of its own, and a trained linear head for
//! each choice. It changes none of the model's weights, so it shares their cache and costs no decoding.

use std::{collections::HashMap, ops::Range};

use resonant_mind::{Error, ErrorKind, Field, Stage, Text};
use safetensors::SafeTensors;

/// Logits are linear in the last hidden state, so these tokens' hold all of it.
const TOKENS: Range<usize> = 256..4352;
/// Names the row that stands for every option without one of its own.
const ANY_OTHER: &str = "*";

/// What a stage's heads were trained on. A change to it needs new ones.
#[derive(Clone, Copy)]
pub(super) struct Setup {
    prompt: &'static str,
    /// A field that they answer.
    field: &'static str,
    /// The heads look at what the model expects after each of these.
    pub probes: &'static [&'static str],
}

impl Setup {
    pub fn of(stage: Stage) -> Option<Self> {
        let (prompt, field, probes): (_, _, &[_]) = match stage {
            Stage::Reading => (
                include_str!("../../weights/reading.txt"),
                "move",
                &["", "Move:", "B seems"],
            ),
            Stage::Lookup => (
                include_str!("../../weights/lookup.txt"),
                "note",
                &["", "Note:"],
            ),
            Stage::Guard | Stage::Farewell => (
                include_str!("../../weights/guard.txt"),
                "act",
                &["", "The speaker"],
            ),
            Stage::Order => (
                include_str!("../../weights/order.txt"),
                "item",
                &["", "Item:", "Quantity:"],
            ),
            Stage::Terms => (
                include_str!("../../weights/terms.txt"),
                "terms",
                &["", "The deal is"],
            ),
            Stage::Filter => (
                include_str!("../../weights/filter.txt"),
                "content",
                &["", "Rated"],
            ),
            _ => return None,
        };
        Some(Self {
            prompt,
            field,
            probes,
        })
    }

    /// The prompt for `request`, followed by `stem`.
    pub fn prompt(self, request: &Text, stem: &str) -> String {
        match request.segments() {
            [] => self.prompt.into(),
            _ => format!("{}{request}\n{stem}", self.prompt),
        }
    }
}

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

    /// The stage's setup, if it has heads for that.
    pub fn setup(&self, stage: Stage) -> Option<Setup> {
        let mut fields = self.rows.keys().filter_map(|it| it.split('.').next());
        Setup::of(stage).filter(|setup| fields.any(|it| it == setup.field))
    }

    /// Whether it has a row for each of the field's options, and so needs no odds from the model.
    pub fn settles(&self, field: &Field) -> bool {
        (field.options().iter()).all(|it| self.row(field, it).is_some())
    }

    pub fn knows(&self, field: &Field) -> bool {
        self.settles(field) || self.row(field, ANY_OTHER).is_some()
    }

    /// The odds of each of the field's options. Those without a row share theirs as `untrained` does.
    pub fn odds(&self, field: &Field, features: &[f32], untrained: &[f32]) -> Vec<f32> {
        if !self.knows(field) {
            return untrained.into();
        }
        let mass = |option: &str| {
            let terms = self.row(field, option)?.iter();
            let terms = terms.zip(features.iter().chain(&[1.]));
            Some(terms.map(|(&a, &b)| f64::from(a * b)).sum::<f64>().exp())
        };
        let own = || (field.options().iter().zip(untrained)).map(|(it, &odds)| (mass(it), odds));
        let others: f32 = own().filter(|it| it.0.is_none()).map(|it| it.1).sum();
        let shared = mass(ANY_OTHER).unwrap_or(0.) / f64::from(others.max(f32::MIN_POSITIVE));
        let masses = Vec::from_iter(own().map(|it| it.0.unwrap_or(shared * f64::from(it.1))));
        let total: f64 = masses.iter().sum();
        masses.iter().map(|it| (it / total) as f32).collect()
    }

    fn row(&self, field: &Field, option: &str) -> Option<&Vec<f32>> {
        self.rows.get(&format!("{}.{option}", field.name))
    }
}

/// One probe's share of the features. Only the differences between logits mean anything.
pub(super) fn features(logits: &[f32]) -> Vec<f32> {
    let logits = logits.get(TOKENS).unwrap_or_default();
    let mean = logits.iter().sum::<f32>() / logits.len() as f32;
    logits.iter().map(|it| it - mean).collect()
}

#[cfg(test)]
mod tests {
    use resonant_mind::Shape;

    use super::*;

    #[test]
    fn options_without_a_row_share_the_last_by_the_models_own_odds() {
        let rows = [("note.none", vec![1., 0.]), ("note.*", vec![0., 0.])];
        let reader = Reader {
            rows: rows.map(|(name, row)| (name.into(), row)).into(),
        };
        let field = |name| {
            let options = Shape::OneOf(["none", "a", "b"].map(String::from).into());
            Field::new(name, Text::default(), Text::default(), 1).shaped(options)
        };
        let untrained = [0.875, 0.03125, 0.09375];
        let odds = |name| reader.odds(&field(name), &[0.], &untrained);
        assert_eq!(odds("note"), [0.5, 0.125, 0.375]);
        assert_eq!(odds("price"), untrained);
    }
}
