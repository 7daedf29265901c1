//! Character Card V1, V2 and V3, whose fields differ only by additions.

use resonant_mind::{Persona, Secret};
use serde_json::Value;

use super::{
    Notes, card_text, prose,
    records::{Record, text},
};

/// Greetings and instructions are for another kind of prompt, and credits are for people.
const LEFT_OUT: &[&str] = &[
    "first_mes",
    "alternate_greetings",
    "group_only_greetings",
    "system_prompt",
    "post_history_instructions",
    "creator",
    "creator_notes",
    "tags",
    "assets",
];

const PATTERN_MARKS: [char; 10] = ['/', '\\', '|', '(', '[', '*', '+', '?', '^', '$'];

pub(super) fn persona(card: &Record, notes: &mut Notes) -> Result<Persona, &'static str> {
    let mut persona = Persona::named(prose::name(&card.text("name")));
    if persona.name.is_empty() {
        return Err("the card has no `name`");
    }
    let nickname = Some(prose::name(&card.text("nickname"))).filter(|it| !it.is_empty());
    let name = nickname.unwrap_or_else(|| persona.name.clone());

    let [described, personality, scenario] = ["description", "personality", "scenario"]
        .map(|field| card_text::sort(&card.text(field), &name, notes));
    let mut secrets = [&described, &personality, &scenario]
        .map(|it| it.secrets.clone())
        .concat();
    let personality = [personality.all(), described.personality].concat();
    let mut knowledge = [scenario.all(), described.rest].concat();
    for entry in entries(&card.fields["character_book"]["entries"]) {
        knowledge.extend(lore(entry, &name, &mut secrets, notes));
    }
    prose::fill(
        &mut persona,
        [described.description, personality, knowledge],
        notes,
    );
    persona.examples = card_text::examples(&card.text("mes_example"), &name, notes);
    let secret = |(fact, number)| Secret::new(format!("secret-{number}"), fact);
    persona.secrets = secrets.into_iter().zip(1..).map(secret).collect();
    notes.insert(
        "only lines labelled \"Secret:\" become `secrets`. The character may repeat any other text, \
         so move there whatever else the card tells them to hide"
            .into(),
    );
    card.leave_out(LEFT_OUT, notes);
    Ok(persona)
}

/// Some editors key the entries by number.
fn entries(entries: &Value) -> Vec<&Value> {
    match entries {
        Value::Array(list) => list.iter().collect(),
        Value::Object(by_number) => by_number.values().collect(),
        _ => Vec::new(),
    }
}

/// Each piece is retrieved alone, so one that does not name the entry's subject is headed by it.
fn lore(entry: &Value, name: &str, secrets: &mut Vec<String>, notes: &mut Notes) -> Vec<String> {
    if entry["enabled"] == false {
        notes.insert("left out: lorebook entries that are switched off".into());
        return Vec::new();
    }
    // SillyTavern marks every entry as using patterns, and exports its title as a comment.
    let is_pattern = |key: &String| entry["use_regex"] == true && key.contains(PATTERN_MARKS);
    let keys = entry["keys"].as_array().into_iter().flatten().map(text);
    let titles = [&entry["name"], &entry["comment"]].map(text);
    let mut subjects = keys.filter(|it| !is_pattern(it)).chain(titles);
    let subject = prose::name(&subjects.find(|it| !it.is_empty()).unwrap_or_default());
    let mut sorted = card_text::sort(&text(&entry["content"]), name, notes);
    secrets.append(&mut sorted.secrets);
    let mut pieces = sorted.all();
    for piece in &mut pieces {
        if !piece.to_lowercase().contains(&subject.to_lowercase()) {
            *piece = format!("{subject}: {piece}");
        }
    }
    pieces
}
