use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{
    BigFive,
    lenient::{Number, nullable},
};

/// Who a character is. Only `name` is required.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Persona {
    /// The version of the file format.
    #[serde(default = "first_version", deserialize_with = "read_version")]
    pub version: u32,
    /// What others call them.
    pub name: String,
    /// Their trade or part in the world, such as "innkeeper".
    #[serde(default, deserialize_with = "nullable")]
    pub role: String,
    /// Short facts about them.
    #[serde(default, deserialize_with = "nullable")]
    pub facts: Vec<String>,
    /// Their story so far.
    #[serde(default, deserialize_with = "nullable")]
    pub background: String,
    /// How they behave and talk.
    #[serde(default, deserialize_with = "nullable")]
    pub personality: String,
    /// Lines in their voice. The model reads the last eight.
    #[serde(
        default,
        deserialize_with = "nullable",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub examples: Vec<String>,
    /// What they speak, such as "de". With none, they speak the game's language.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// What they want in every conversation. No other character sees these.
    #[serde(default, deserialize_with = "nullable")]
    pub goals: Vec<String>,
    /// Their Big Five traits.
    #[serde(default, deserialize_with = "nullable")]
    pub traits: BigFive,
    /// `stock:<id>`, or the path of a picture or a folder of stills, relative to the persona's file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub portrait: Option<String>,
    /// A voice's name. With none, they get one that nobody else is using.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub voice: Option<String>,
    /// How they say names and odd words: each word, with a respelling or `/phonemes/`.
    #[serde(
        default,
        deserialize_with = "nullable",
        skip_serializing_if = "BTreeMap::is_empty"
    )]
    pub pronunciations: BTreeMap<String, String>,
    /// What they know of the world.
    #[serde(default, deserialize_with = "nullable")]
    pub knowledge: Vec<String>,
    /// What they hide.
    #[serde(default, deserialize_with = "nullable")]
    pub secrets: Vec<Secret>,
}

impl Persona {
    /// A persona with nothing but a name.
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            version: first_version(),
            name: name.into(),
            role: String::new(),
            facts: Vec::new(),
            background: String::new(),
            personality: String::new(),
            examples: Vec::new(),
            language: None,
            goals: Vec::new(),
            traits: BigFive::default(),
            portrait: None,
            voice: None,
            pronunciations: BTreeMap::new(),
            knowledge: Vec::new(),
            secrets: Vec::new(),
        }
    }

    /// The id in a portrait such as `stock:P002`.
    pub fn stock_portrait(&self) -> Option<&str> {
        self.portrait.as_deref()?.strip_prefix("stock:")
    }

    /// The portrait's path, relative to the persona's file, unless it is a stock one.
    pub fn portrait_path(&self) -> Option<&str> {
        self.portrait
            .as_deref()
            .filter(|_| self.stock_portrait().is_none())
    }
}

/// Something that a character hides. A model tells whatever is in its prompt, so the fact is not
/// put there until the secret is released.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Secret {
    /// The name that the game knows it by.
    #[serde(default, deserialize_with = "nullable")]
    pub id: String,
    /// The truth.
    pub fact: String,
    /// What the character says instead. With none, they know only that there is something they
    /// will not discuss.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cover: Option<String>,
    /// What releases it, besides the game's own say-so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release: Option<Release>,
}

/// When a character gives up a [`Secret`]. Any one condition is enough.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Release {
    /// They trust whoever they are talking to at least this much, from 0 to 1.
    #[serde(
        default,
        deserialize_with = "trust",
        skip_serializing_if = "Option::is_none"
    )]
    #[schemars(range(min = 0, max = 1))]
    pub trust: Option<f32>,
    /// They have been shown all of these, by the game's names for them.
    #[serde(
        default,
        deserialize_with = "nullable",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub evidence: Vec<String>,
}

impl Secret {
    /// A secret with no cover story.
    pub fn new(id: impl Into<String>, fact: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            fact: fact.into(),
            cover: None,
            release: None,
        }
    }

    /// Gives the secret a cover story.
    #[must_use]
    pub fn with_cover(mut self, cover: impl Into<String>) -> Self {
        self.cover = Some(cover.into());
        self
    }
}

/// The version of a file that names none.
pub fn first_version() -> u32 {
    1
}

/// Reads a file's `version`, however the number is spelt.
pub fn read_version<'de, D: Deserializer<'de>>(field: D) -> Result<u32, D::Error> {
    Ok((Number::WHOLE.read(field)?).map_or(first_version(), |number| number as u32))
}

fn trust<'de, D: Deserializer<'de>>(field: D) -> Result<Option<f32>, D::Error> {
    Ok(Number::FRACTION.read(field)?.map(|number| number as f32))
}
