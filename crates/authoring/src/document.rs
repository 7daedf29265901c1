use std::collections::HashSet;

use resonant_mind::{Persona, Scenario, Ware};
use schemars::{JsonSchema, Schema, generate::SchemaSettings};
use serde::{Serialize, de::DeserializeOwned};

const MOST_WARES: usize = 200;

/// What a file holds, such as a [`Persona`] or a [`Scenario`].
pub trait Document: DeserializeOwned + Serialize {
    /// What is wrong with it, beyond what its types catch. Any problem refuses a read or a write.
    fn problems(&self) -> Vec<Problem>;

    /// Its JSON Schema, without references. The names in it are offered for a misspelt field.
    #[doc(hidden)]
    fn schema() -> Schema {
        Schema::default()
    }
}

/// A fault in one field of a [`Document`].
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Problem {
    /// A dotted path, such as `name` or `secrets.1.id`. Lists count from 0.
    pub field: String,
    /// What is wrong, in words that also make sense away from the field.
    pub cause: String,
}

impl Problem {
    /// A fault in the field at that dotted path.
    pub fn new(field: impl Into<String>, cause: impl Into<String>) -> Self {
        Self {
            field: field.into(),
            cause: cause.into(),
        }
    }
}

impl Document for Persona {
    fn problems(&self) -> Vec<Problem> {
        let mut problems = Vec::from_iter(blank("name", &self.name));
        for (name, level) in [
            ("openness", self.traits.openness),
            ("conscientiousness", self.traits.conscientiousness),
            ("extraversion", self.traits.extraversion),
            ("agreeableness", self.traits.agreeableness),
            ("neuroticism", self.traits.neuroticism),
        ] {
            problems.extend(out_of_range(&format!("traits.{name}"), level));
        }
        let mut ids = HashSet::new();
        for (index, secret) in self.secrets.iter().enumerate() {
            let field = |name| format!("secrets.{index}.{name}");
            if !secret.id.is_empty() && !ids.insert(&secret.id) {
                let cause = format!("two secrets have the id {:?}", secret.id);
                problems.push(Problem::new(field("id"), cause));
            }
            let namesakes = self.secrets.iter().filter(|it| it.id == secret.id);
            if secret.id.is_empty() && secret.release.is_some() && namesakes.count() > 1 {
                let cause = "a secret with a `release` needs an `id` to tell it from the others";
                problems.push(Problem::new(field("id"), cause));
            }
            problems.extend(blank(&field("fact"), &secret.fact));
            if let Some(trust) = secret.release.as_ref().and_then(|release| release.trust) {
                problems.extend(out_of_range(&field("release.trust"), trust));
            }
        }
        problems
    }

    fn schema() -> Schema {
        schema_for_editors::<Self>()
    }
}

impl Document for Scenario {
    fn problems(&self) -> Vec<Problem> {
        let mut problems = Vec::from_iter(blank("setting", &self.setting));
        if self.max_turns == 0 {
            problems.push(Problem::new("max_turns", "`max_turns` must be at least 1"));
        }
        if self.roles.len() < 2 {
            problems.push(Problem::new(
                "roles",
                "`roles` needs at least two characters",
            ));
        }
        for (index, role) in self.roles.iter().enumerate() {
            problems.extend(blank(&format!("roles.{index}.persona"), &role.persona));
        }
        problems
    }

    fn schema() -> Schema {
        schema_for_editors::<Self>()
    }
}

/// A shop.
impl Document for Vec<Ware> {
    fn problems(&self) -> Vec<Problem> {
        if self.len() > MOST_WARES {
            let cause = format!("it has {} wares, and the limit is {MOST_WARES}", self.len());
            return vec![Problem::new("", cause)];
        }
        let (mut problems, mut seen) = (Vec::new(), HashSet::new());
        for (index, ware) in self.iter().enumerate() {
            let (field, name) = (|name| format!("{index}.{name}"), &ware.name);
            problems.extend(blank(&field("name"), name));
            if !seen.insert((name.trim().to_lowercase(), ware.buys)) {
                let cause = format!("{name:?} is listed twice");
                problems.push(Problem::new(field("name"), cause));
            }
            let cause = match ware.limit {
                Some(it) if ware.buys && it < ware.price => {
                    "is bought, so its `limit` cannot be under"
                }
                Some(it) if !ware.buys && it > ware.price => {
                    "is sold, so its `limit` cannot be over"
                }
                _ => continue,
            };
            let cause = format!("{name:?} {cause} its `price`");
            problems.push(Problem::new(field("limit"), cause));
        }
        problems
    }

    fn schema() -> Schema {
        schema_for_editors::<Self>()
    }
}

fn blank(field: &str, text: &str) -> Option<Problem> {
    let cause = || format!("`{}` is empty", last_name(field));
    text.trim().is_empty().then(|| Problem::new(field, cause()))
}

fn out_of_range(field: &str, number: f32) -> Option<Problem> {
    let cause = || format!("`{}` must be from 0 to 1", last_name(field));
    (!(0.0..=1.0).contains(&number)).then(|| Problem::new(field, cause()))
}

fn last_name(field: &str) -> &str {
    field.rsplit('.').next().unwrap_or(field)
}

/// Draft 7 is the newest that every common editor understands.
fn schema_for_editors<T: JsonSchema>() -> Schema {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>()
}
