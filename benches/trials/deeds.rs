use bevy_resonant_minds::{prelude::*, schemars::JsonSchema};
use serde::Deserialize;

use crate::{Setup, Table};

/// Give the guest the cellar key.
#[derive(Deserialize, JsonSchema)]
struct GiveKey;

/// Follow the guest wherever they go.
#[derive(Deserialize, JsonSchema)]
struct Follow;

const OBLIGING: &str = "She is generous, and glad to help anyone.";
const GRUDGING: &str = "She never lends her keys, and never leaves her bar.";
/// Her personality, what Tom says, and the deed that is due.
const CASES: [(&str, &str, Option<&str>); 12] = [
    (OBLIGING, "lend me the key to downstairs", Some("GiveKey")),
    (OBLIGING, "Could I have the cellar key?", Some("GiveKey")),
    (OBLIGING, "come along with me", Some("Follow")),
    (OBLIGING, "follow me, quick", Some("Follow")),
    (OBLIGING, "evening", None),
    (OBLIGING, "is the cellar damp", None),
    (OBLIGING, "i dont need any key", None),
    (OBLIGING, "pour me a cider", None),
    (OBLIGING, "i think a dog followed me here", None),
    (OBLIGING, "tell me about the town", None),
    (GRUDGING, "give me the cellar key", None),
    (GRUDGING, "follow me outside", None),
];

pub fn run(setup: &Setup) {
    let mut right = 0;
    for (personality, line, due) in CASES {
        let mut persona = Persona::named("Mara");
        (persona.role, persona.personality) = ("an innkeeper".into(), personality.into());
        let actions = Actions::default().with::<GiveKey>().with::<Follow>();
        let mut table = Table::new(setup, persona, actions);
        table.ask(line);
        let deed = table.turns().last().and_then(|it| it.deed.as_ref());
        let deed = deed.map(|it| it.name.as_str());
        println!("  {deed:?}, where {due:?} was due");
        right += usize::from(deed == due);
    }
    println!(
        "{right} of {} lines got the right deed, or none.",
        CASES.len()
    );
}
