//! What a game lets an agent do, read from a JSON Schema.

use serde_json::{Map, Value};

use crate::{Error, ErrorKind, Shape};

const MAX_DEPTH: usize = 4;

/// A kind of [`Deed`](crate::Deed).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Action {
    /// The game's name for it.
    pub name: String,
    /// What doing it means, such as "Rent the room to the guest."
    pub description: String,
    /// Whether the agent may choose its numbers alone, as for a gift. Otherwise the partner must agree.
    pub is_one_sided: bool,
    pub(crate) arguments: Vec<Argument>,
    /// The arguments' JSON before any is set.
    blank: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Argument {
    /// The keys that lead to it.
    pub path: Vec<String>,
    pub description: String,
    pub shape: Shape,
    pub is_boolean: bool,
    pub is_required: bool,
}

impl Argument {
    pub fn name(&self) -> String {
        self.path.join("_")
    }

    pub fn is_number(&self) -> bool {
        matches!(self.shape, Shape::Integer | Shape::Number)
    }
}

impl Action {
    /// The action whose arguments `schema` describes, with no `$ref`. They may be text, numbers,
    /// booleans, choices among texts, or objects of those.
    pub fn from_schema(name: impl Into<String>, schema: &Value) -> Result<Self, Error> {
        let name = name.into();
        let mut arguments = Vec::new();
        let mut blank = Value::Null;
        if schema["type"] != "null" {
            blank = Map::new().into();
            flatten(schema, Vec::new(), true, &mut arguments).map_err(|path| {
                let message = format!(
                    "the action {name} cannot take `{}`: it must be a struct of text, numbers, \
                     booleans, enums without data, options and such structs",
                    path.join(".")
                );
                Error::new(ErrorKind::BadInput, message)
            })?;
        }
        let description = schema["description"].as_str().unwrap_or(&name).into();
        Ok(Self {
            name,
            description,
            is_one_sided: false,
            arguments,
            blank,
        })
    }

    /// The numbers that it cannot do without, and that the partner has to agree to.
    pub(crate) fn terms(&self) -> Vec<&Argument> {
        let numbers = self.arguments.iter().filter(|it| it.is_number());
        Vec::from_iter(numbers.filter(|it| it.is_required && !self.is_one_sided))
    }

    /// The JSON for these values, unless one is not of its argument's shape.
    pub(crate) fn assemble(&self, values: &[(&Argument, String)]) -> Option<Value> {
        let mut all = self.blank.clone();
        for (argument, value) in values {
            let value = value.trim();
            let place = argument
                .path
                .iter()
                .fold(&mut all, |place, key| &mut place[key]);
            *place = match &argument.shape {
                _ if argument.is_boolean => (value == "yes").into(),
                Shape::Integer => value.parse::<i64>().ok()?.into(),
                Shape::Number => value.parse::<f64>().ok()?.into(),
                Shape::OneOf(options) => options.iter().find(|it| *it == value)?.clone().into(),
                Shape::Words => Some(value).filter(|it| !it.is_empty())?.into(),
            };
        }
        Some(all)
    }
}

/// Fails with the path of whatever is of no supported kind.
fn flatten(
    schema: &Value,
    path: Vec<String>,
    is_required: bool,
    arguments: &mut Vec<Argument>,
) -> Result<(), Vec<String>> {
    let list = |value: &Value| {
        value
            .as_array()
            .cloned()
            .unwrap_or_else(|| vec![value.clone()])
    };
    let description = schema["description"].as_str().unwrap_or_default().into();
    // An option is its value or null.
    let alternatives = schema["anyOf"]
        .as_array()
        .filter(|it| it.len() == 2 && it[1]["type"] == "null");
    let schema = alternatives.map_or(schema, |it| &it[0]);
    let variants = list(schema.get("oneOf").unwrap_or(schema));
    let options = variants
        .iter()
        .flat_map(|it| list(it.get("enum").unwrap_or(&it["const"])));
    let options = Vec::from_iter(options.filter_map(|it| Some(it.as_str()?.to_owned())));
    let has_data = variants.iter().any(|it| it["type"] == "object");

    let kind = list(&schema["type"])
        .into_iter()
        .find(|kind| kind != "null");
    let shape = match kind.as_ref().and_then(Value::as_str) {
        Some("object") if path.len() < MAX_DEPTH && !schema["additionalProperties"].is_object() => {
            for (key, inner) in schema["properties"].as_object().into_iter().flatten() {
                let is_required =
                    is_required && list(&schema["required"]).contains(&key.as_str().into());
                flatten(
                    inner,
                    [&path[..], std::slice::from_ref(key)].concat(),
                    is_required,
                    arguments,
                )?;
            }
            return Ok(());
        }
        _ if path.is_empty() || has_data => return Err(path),
        _ if !options.is_empty() => Shape::OneOf(options),
        Some("string") => Shape::Words,
        Some("integer") => Shape::Integer,
        Some("number") => Shape::Number,
        Some("boolean") => Shape::OneOf(vec!["yes".into(), "no".into()]),
        _ => return Err(path),
    };
    let is_boolean = kind.is_some_and(|kind| kind == "boolean");
    arguments.push(Argument {
        path,
        description,
        shape,
        is_boolean,
        is_required,
    });
    Ok(())
}
