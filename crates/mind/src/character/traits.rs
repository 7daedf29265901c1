use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize};

use super::lenient::Number;

/// The Big Five personality traits, each from 0 to 1.
///
/// A file gives each as a number, or as "low", "medium" or "high".
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default)]
pub struct BigFive {
    /// Curious and inventive, against conventional.
    #[serde(deserialize_with = "level")]
    #[schemars(schema_with = "level_schema")]
    pub openness: f32,
    /// Careful and orderly, against careless.
    #[serde(deserialize_with = "level")]
    #[schemars(schema_with = "level_schema")]
    pub conscientiousness: f32,
    /// Outgoing, against reserved.
    #[serde(deserialize_with = "level")]
    #[schemars(schema_with = "level_schema")]
    pub extraversion: f32,
    /// Warm and yielding, against blunt.
    #[serde(deserialize_with = "level")]
    #[schemars(schema_with = "level_schema")]
    pub agreeableness: f32,
    /// Anxious, against calm.
    #[serde(deserialize_with = "level")]
    #[schemars(schema_with = "level_schema")]
    pub neuroticism: f32,
}

const LOW: f32 = 0.2;
const MEDIUM: f32 = 0.5;
const HIGH: f32 = 0.8;

impl BigFive {
    /// An adjective for each trait that is clearly high or low.
    pub fn adjectives(&self) -> Vec<&'static str> {
        const CLEAR: f32 = 0.15;
        [
            (self.openness, "conventional", "curious"),
            (self.conscientiousness, "careless", "careful"),
            (self.extraversion, "reserved", "outgoing"),
            (self.agreeableness, "blunt", "warm"),
            (self.neuroticism, "calm", "anxious"),
        ]
        .into_iter()
        .filter(|(level, ..)| (level - MEDIUM).abs() >= CLEAR)
        .map(|(level, low, high)| if level < MEDIUM { low } else { high })
        .collect()
    }
}

impl Default for BigFive {
    fn default() -> Self {
        Self {
            openness: MEDIUM,
            conscientiousness: MEDIUM,
            extraversion: MEDIUM,
            agreeableness: MEDIUM,
            neuroticism: MEDIUM,
        }
    }
}

const LEVEL: Number = Number {
    expected: r#"a trait from 0 to 1, or "low", "medium" or "high" in quotes"#,
    words: &[("low", LOW), ("medium", MEDIUM), ("high", HIGH)],
    ..Number::FRACTION
};

fn level<'de, D: Deserializer<'de>>(field: D) -> Result<f32, D::Error> {
    Ok(LEVEL.read(field)?.map_or(MEDIUM, |number| number as f32))
}

fn level_schema(_: &mut SchemaGenerator) -> Schema {
    let words = Vec::from_iter(LEVEL.words.iter().map(|(word, _)| word));
    json_schema!({ "anyOf": [{ "type": "number", "minimum": 0, "maximum": 1 }, { "enum": words }] })
}
