//! A request for a JSON object: its prompt and its schema.

use resonant_mind::{Author, Call, Field, Prompt, Segment, Shape, Text, Wording, derive_seed};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::dialect::Dialect;
use crate::ServerModel;

/// Room for a code fence or a few words before the object.
const SPARE_TOKENS: usize = 48;
/// Room for a key and its punctuation.
const KEY_TOKENS: usize = 16;
/// A string is bounded well past its field's length, only so that it cannot starve later fields.
const CHARACTERS_PER_TOKEN: usize = 6;
/// Servers that compile a bound into a grammar refuse a long one.
const LONGEST_BOUND: usize = 1000;

pub(super) struct Form<'a> {
    pub call: &'a Call,
    /// Which of the call's requests this is.
    pub index: usize,
    pub keys: Vec<Key>,
    prompt: Prompt,
    tokens: usize,
}

pub(super) struct Key {
    pub name: String,
    schema: Value,
    /// Schema keywords that not every server takes.
    bounds: Value,
}

impl<'a> Form<'a> {
    pub fn of_fields(call: &'a Call, index: usize, fields: &[Field]) -> Self {
        let mut form = Self::new(call, index);
        form.say("Answer in JSON.".into());
        for field in fields {
            let (mut schema, mut bounds) = (json!({ "type": "string" }), json!({}));
            let hint = match &field.shape {
                Shape::Integer => {
                    schema["type"] = "integer".into();
                    " (a whole number)".into()
                }
                Shape::Number => {
                    schema["type"] = "number".into();
                    " (a number)".into()
                }
                Shape::OneOf(choices) if !choices.is_empty() => {
                    schema["enum"] = json!(choices);
                    format!(" (one of: {})", choices.join(", "))
                }
                _ => {
                    let longest = field.max_tokens.saturating_mul(CHARACTERS_PER_TOKEN);
                    if longest <= LONGEST_BOUND {
                        bounds["maxLength"] = longest.into();
                    }
                    String::new()
                }
            };
            let name = field.name.clone();
            form.say(line(
                format!("In \"{name}\", write "),
                &field.description,
                hint,
            ));
            form.add(
                Key {
                    name,
                    schema,
                    bounds,
                },
                field.max_tokens,
            );
        }
        // A small model copies out the descriptions if they are the last thing that it reads.
        form.say(call.request.clone());
        form
    }

    pub fn of_questions(
        call: &'a Call,
        index: usize,
        text: &Wording,
        questions: &[Wording],
    ) -> Self {
        let mut form = Self::new(call, index);
        form.say(call.request.clone());
        form.say(text.description.clone());
        form.say("Answer with a JSON object that scores each question from 0 (clearly no) to 10 (clearly yes).".into());
        for (question, number) in questions.iter().zip(1..) {
            let key = Key {
                name: format!("q{number}"),
                schema: json!({ "type": "integer" }),
                bounds: json!({ "minimum": 0, "maximum": 10 }),
            };
            form.say(line(
                format!("\"{}\": ", key.name),
                &question.description,
                String::new(),
            ));
            form.add(key, 0);
        }
        form
    }

    fn new(call: &'a Call, index: usize) -> Self {
        Self {
            call,
            index,
            keys: Vec::new(),
            prompt: call.prompt.clone(),
            tokens: SPARE_TOKENS,
        }
    }

    fn say(&mut self, text: Text) {
        self.prompt.push(Author::User, text);
    }

    fn add(&mut self, key: Key, tokens: usize) {
        // Twice its length, because a model that is not stopped runs over.
        self.tokens = (self.tokens + KEY_TOKENS).saturating_add(tokens.min(1 << 20) * 2);
        self.keys.push(key);
    }

    pub fn prompt_bytes(&self) -> usize {
        self.prompt.to_string().len()
    }

    pub fn body(&self, settings: &ServerModel, dialect: Dialect) -> impl Serialize + use<> {
        let Call {
            max_tokens,
            temperature,
            seed,
            ..
        } = *self.call;
        let tokens = max_tokens.unwrap_or(self.tokens);
        let mut parameters = dialect.parameters(tokens, temperature, derive_seed(seed, self.index));
        let messages = self.prompt.messages().iter().map(
            |message| json!({ "role": message.author.role(), "content": message.text.to_string() }),
        );
        parameters.insert("messages".into(), messages.collect());
        parameters.insert("model".into(), json!(settings.name));
        parameters.extend(settings.fields.clone());
        parameters.retain(|_, value| !value.is_null());

        let mut body = Object::from(parameters);
        let is_overridden = settings.fields.contains_key("response_format");
        if let Some(bounded) = dialect.schema_bounds().filter(|_| !is_overridden) {
            body = body.with("response_format", self.format(bounded));
        }
        body
    }

    fn format(&self, bounded: bool) -> Object {
        let mut properties = Object::default();
        for key in &self.keys {
            let mut property = Object::of(key.schema.clone());
            if bounded {
                property.0.extend(Object::of(key.bounds.clone()).0);
            }
            properties = properties.with(&key.name, property);
        }
        let required: Vec<_> = self.keys.iter().map(|key| &key.name).collect();
        let schema =
            json!({ "type": "object", "required": required, "additionalProperties": false });
        let schema = Object::of(schema).with("properties", properties);
        let named = Object::of(json!({ "name": "answer", "strict": true })).with("schema", schema);
        Object::of(json!({ "type": "json_schema" })).with("json_schema", named)
    }
}

fn line(label: String, description: &Text, hint: String) -> Text {
    let description = description.segments().iter().cloned();
    let labelled = [Segment::Trusted(label)].into_iter().chain(description);
    labelled.chain([Segment::Untrusted(hint)]).collect()
}

/// A JSON object that keeps its order, as [`Value`] does not. A model writes in its schema's order.
#[derive(Default)]
struct Object(Vec<(String, Member)>);

#[derive(Serialize)]
#[serde(untagged)]
enum Member {
    Plain(Value),
    Ordered(Object),
}

impl Object {
    fn of(value: Value) -> Self {
        match value {
            Value::Object(members) => members.into(),
            _ => Self::default(),
        }
    }

    fn with(mut self, name: &str, member: Self) -> Self {
        self.0.push((name.into(), Member::Ordered(member)));
        self
    }
}

impl From<Map<String, Value>> for Object {
    fn from(members: Map<String, Value>) -> Self {
        let members = members.into_iter();
        Self(
            members
                .map(|(name, value)| (name, Member::Plain(value)))
                .collect(),
        )
    }
}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, member)| (name, member)))
    }
}
