use resonant_mind::{BigFive, Persona, Secret};
use serde_json::{Value, json};

use crate::import::{
    Notes,
    prose::{self, Pattern, pattern},
    records::Record,
};

/// `personality_and_values` sums these up, so they would only lengthen the prompt.
const LEFT_OUT: &[&str] = &[
    "moral_values",
    "schwartz_personal_values",
    "decision_making_style",
    "mbti",
];

pub(super) fn persona(record: &Record, notes: &mut Notes) -> Result<Persona, &'static str> {
    let text = |field| prose::tidy(&record.text(field));
    let name = prose::name(&[text("first_name"), text("last_name")].join(" "));
    if name.is_empty() {
        return Err("the character has no name");
    }
    let mut persona = Persona::named(name);
    persona.role = text("occupation");
    for (label, field) in [
        ("Age", "age"),
        ("Gender", "gender"),
        ("Pronouns", "gender_pronoun"),
    ] {
        // Sotopia's default age is 0.
        if !matches!(text(field).as_str(), "" | "0") {
            persona.facts.push(format!("{label}: {}.", text(field)));
        }
    }
    match traits(&text("big_five")) {
        Some(traits) => persona.traits = traits,
        None if text("big_five").is_empty() => {}
        None => {
            notes.insert(format!(
                "left out: {}'s `big_five`, which is not like \"Openness - High; ...\"",
                persona.name
            ));
        }
    }
    if !text("secret").is_empty() {
        persona.secrets.push(Secret::new("secret", text("secret")));
    }
    let [background, personality] =
        ["public_info", "personality_and_values"].map(|field| prose::pieces(&text(field)));
    prose::fill(&mut persona, [background, personality, Vec::new()], notes);
    record.leave_out(LEFT_OUT, notes);
    Ok(persona)
}

/// Reads "Openness to Experience - High; Conscientiousness - Low; ...".
fn traits(text: &str) -> Option<BigFive> {
    static TRAIT: Pattern = Pattern::new(|| {
        pattern(
            r"(openness|conscientiousness|extraversion|agreeableness|neuroticism)[a-z ]*[-–:=] ?(\w+(?:\.\d+)?)",
        )
    });
    let text =
        (text.to_lowercase().replace("extroversion", "extraversion")).replace("moderate", "medium");
    let levels = TRAIT.captures_iter(&text);
    let levels = serde_json::Map::from_iter(levels.map(|it| (it[1].into(), json!(it[2]))));
    serde_json::from_value(Value::Object(Some(levels).filter(|it| !it.is_empty())?)).ok()
}
