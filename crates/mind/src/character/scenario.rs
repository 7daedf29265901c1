use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{
    lenient::{Number, nullable},
    persona::{first_version, read_version},
};

/// A scene and the characters in it, each with a private goal.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scenario {
    /// The version of the file format.
    #[serde(default = "first_version", deserialize_with = "read_version")]
    pub version: u32,
    /// Its name, for people.
    #[serde(default, deserialize_with = "nullable")]
    pub title: String,
    /// The kind of encounter, such as "negotiation".
    #[serde(default, deserialize_with = "nullable")]
    pub kind: String,
    /// What everyone present knows of the situation.
    pub setting: String,
    /// How many lines are spoken in all, unless someone takes leave first.
    #[serde(default = "default_max_turns", deserialize_with = "max_turns")]
    #[schemars(range(min = 1))]
    pub max_turns: u32,
    /// Who is there. The first opens the conversation.
    #[schemars(length(min = 2))]
    pub roles: Vec<Role>,
}

impl Scenario {
    /// A scenario with no title, of the usual length.
    pub fn new(setting: impl Into<String>, roles: impl IntoIterator<Item = Role>) -> Self {
        Self {
            version: first_version(),
            title: String::new(),
            kind: String::new(),
            setting: setting.into(),
            max_turns: default_max_turns(),
            roles: roles.into_iter().collect(),
        }
    }
}

/// One character's part in a [`Scenario`].
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Role {
    /// The persona's path, relative to the scenario's file.
    pub persona: String,
    /// What they want here. No other character sees it.
    #[serde(default, deserialize_with = "nullable")]
    pub goal: String,
    /// How an evaluation tells that they got it. No character sees it.
    #[serde(default, deserialize_with = "nullable")]
    pub success: String,
}

fn default_max_turns() -> u32 {
    10
}

fn max_turns<'de, D: Deserializer<'de>>(field: D) -> Result<u32, D::Error> {
    Ok((Number::WHOLE.read(field)?).map_or(default_max_turns(), |number| number as u32))
}
