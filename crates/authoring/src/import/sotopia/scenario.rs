use regex_lite::Captures;
use resonant_mind::{Error, ErrorKind, Scenario};
use serde_json::json;

use crate::import::{
    Notes,
    prose::{self, Pattern, pattern},
    records::Record,
};

/// Sotopia ends an episode after this many.
const MAX_TURNS: u32 = 20;
const LEFT_OUT: &[&str] = &[
    "age_constraint",
    "occupation_constraint",
    "agent_constraint",
];
/// By Sotopia's number for each.
const RELATIONSHIPS: [&str; 6] = [
    "are strangers",
    "know each other only by name",
    "are acquaintances",
    "are friends",
    "are a couple",
    "are family",
];

/// A scenario that has no characters yet.
pub(super) struct Uncast {
    title: String,
    source: String,
    setting: String,
    relationship: Option<&'static str>,
    goals: [String; 2],
    /// What only the judge may know, such as the answer that both are looking for.
    answer: String,
}

impl Uncast {
    pub fn read(record: &Record, notes: &mut Notes) -> Result<Self, &'static str> {
        static PRIVATE: Pattern =
            Pattern::new(|| pattern(r#"(?s)<p viewer=["']?(\w+)["']?>(.*?)</p>"#));

        let goals = record.texts("agent_goals").try_into();
        let mut goals: [String; 2] = goals.map_err(|_| "`agent_goals` must hold two goals")?;
        let (scenario, mut answer) = (record.text("scenario"), String::new());
        let setting = PRIVATE.replace_all(&scenario, |private: &Captures| {
            let reader = match &private[1] {
                "agent_0" => &mut goals[0],
                "agent_1" => &mut goals[1],
                _ => &mut answer,
            };
            reader.extend([" ", &private[2]]);
            ""
        });
        let setting = untagged(&setting);
        if setting.is_empty() {
            return Err("`scenario` is empty");
        }

        let relationship = record.text("relationship");
        let known = (relationship.parse().ok()).and_then(|it: usize| RELATIONSHIPS.get(it));
        if known.is_none() {
            record.leave_out(&["relationship"], notes);
        }
        record.leave_out(LEFT_OUT, notes);
        Ok(Self {
            title: prose::name(&record.text("codename").replace('_', " ")),
            source: record.text("source"),
            setting,
            relationship: known.copied(),
            goals: goals.map(|goal| untagged(&goal)),
            answer: untagged(&answer),
        })
    }

    /// Its roles name no files until it is written.
    pub fn played_by(&self, names: [&str; 2]) -> Result<Scenario, Error> {
        static AGENT: Pattern = Pattern::new(|| pattern(r"\bAgent ?([12])\b"));
        let named = |text: &str| {
            let name = |agent: &Captures| names[usize::from(&agent[1] == "2")];
            AGENT.replace_all(text, name).into_owned()
        };

        let mut setting = named(&self.setting);
        if let Some(relationship) = self.relationship {
            let stop = if setting.ends_with(char::is_alphanumeric) {
                "."
            } else {
                ""
            };
            setting += &format!("{stop} {} and {} {relationship}.", names[0], names[1]);
        }
        let role = |goal: &String| json!({ "persona": "", "goal": named(goal), "success": named(&self.answer) });
        let scenario = json!({
            "title": self.title,
            "kind": self.source,
            "setting": setting,
            "max_turns": MAX_TURNS,
            "roles": self.goals.each_ref().map(role),
        });
        serde_json::from_value(scenario).map_err(ErrorKind::BadFile.about(&self.title))
    }
}

/// The hints are for the goal's owner, so only their tags go. A list's lines stay apart.
fn untagged(text: &str) -> String {
    static TAG: Pattern = Pattern::new(|| pattern(r"</?(extra_info|\w+_hint|p)\b[^<>]*>"));
    let text = TAG.replace_all(text, "");
    let lines = text.lines().map(prose::tidy);
    Vec::from_iter(lines.filter(|line| !line.is_empty())).join("\n")
}
