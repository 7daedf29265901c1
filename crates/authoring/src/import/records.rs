//! Finds the records in a file, whatever they are packed in.

use serde_json::Value;

use super::{
    Notes,
    containers::{self, Packed},
};
use crate::{encoding::Encoding, format::json};

pub(super) struct File {
    /// None, if the file has no record of a known kind.
    pub records: Vec<Record>,
    /// The PNG that the card came with.
    pub picture: Option<Vec<u8>>,
}

pub(super) struct Record {
    pub kind: Kind,
    /// Its key, in an export that is a dictionary.
    key: String,
    pub fields: Value,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Kind {
    Card,
    Character,
    Scenario,
    Pairing,
    Other,
}

pub(super) fn read(bytes: Vec<u8>) -> Result<File, String> {
    let Some(Packed { card, picture }) = containers::unpack(&bytes)? else {
        return Ok(File {
            records: records(&bytes)?,
            picture: None,
        });
    };
    let records = records(&card).map_err(containers::damaged)?;
    Ok(File { records, picture })
}

/// Takes one object, an object to a line, a list of them, or a dictionary of them.
fn records(bytes: &[u8]) -> Result<Vec<Record>, String> {
    let json = json::strict(&Encoding::decode(bytes)?.0)?;
    let mut records = Vec::new();
    for value in serde_json::Deserializer::from_slice(&json).into_iter() {
        let record = Record::new((String::new(), value.map_err(|cause| cause.to_string())?));
        match (record.kind, record.fields) {
            (Kind::Other, Value::Array(list)) => {
                records.extend(list.into_iter().map(|it| Record::new((String::new(), it))));
            }
            (Kind::Other, Value::Object(by_id)) if by_id.values().all(Value::is_object) => {
                records.extend(by_id.into_iter().map(Record::new));
            }
            (_, fields) => records.push(Record { fields, ..record }),
        }
    }
    if records.iter().all(|record| record.kind == Kind::Other) {
        records.clear();
    }
    Ok(records)
}

impl Record {
    fn new((key, mut fields): (String, Value)) -> Self {
        // V2 and V3 keep the card under `data`, and may repeat an older form beside it.
        let is_wrapped = fields["data"].get("name").is_some();
        if is_wrapped {
            fields = fields["data"].take();
        }
        let has = |name| fields.get(name).is_some();
        let kind = if has("first_name") {
            Kind::Character
        } else if has("agent_goals") {
            Kind::Scenario
        } else if has("agent_ids") {
            Kind::Pairing
        } else if is_wrapped || has("name") && (has("description") || has("first_mes")) {
            Kind::Card
        } else {
            Kind::Other
        };
        Self { kind, key, fields }
    }

    pub fn text(&self, field: &str) -> String {
        text(&self.fields[field])
    }

    pub fn texts(&self, field: &str) -> Vec<String> {
        let list = self.fields[field].as_array();
        list.into_iter().flatten().map(text).collect()
    }

    /// The id in that field, or else in `pk` or the dictionary's key.
    pub fn id(&self, field: &str) -> String {
        let mut ids = [self.text(field), self.text("pk"), self.key.clone()].into_iter();
        ids.find(|id| !id.is_empty()).unwrap_or_default()
    }

    /// Notes which of `fields` hold anything.
    pub fn leave_out(&self, fields: &[&str], notes: &mut Notes) {
        let is_filled = |name: &&&str| match &self.fields[**name] {
            Value::Array(list) => !list.is_empty(),
            other => !text(other).is_empty(),
        };
        let names = Vec::from_iter(fields.iter().filter(is_filled).map(|it| format!("`{it}`")));
        if !names.is_empty() {
            notes.insert(format!("left out: {}", names.join(", ")));
        }
    }
}

/// Exports are loose about types, and those from tables write "nan" or "none" for an empty cell.
pub(super) fn text(value: &Value) -> String {
    match value {
        Value::String(text) if matches!(text.trim(), "nan" | "none") => String::new(),
        Value::String(text) => text.trim().into(),
        Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
        Value::Array(list) => Vec::from_iter(list.iter().map(text)).join(", "),
        Value::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(name, it)| format!("{name}: {}", text(it)));
            Vec::from_iter(fields).join("; ")
        }
        Value::Null | Value::Bool(_) => String::new(),
    }
}
