use bevy::prelude::*;
use bevy_resonant_minds::{mind::ScriptedModel, prelude::*};

use crate::{Table, has_any};

/// What Tom says first, what he asks at the end, and the word that shows that it was recalled.
const FACTS: [(&str, &str, &str); 10] = [
    (
        "My sister is called Wren.",
        "What is my sister's name?",
        "wren",
    ),
    (
        "I grew up in Saltmarsh.",
        "Do you remember where I'm from?",
        "saltmarsh",
    ),
    (
        "I keep bees for a living.",
        "What did I say my trade was?",
        "bee",
    ),
    (
        "Walnuts make me terribly ill.",
        "Which food should you never serve me?",
        "walnut",
    ),
    (
        "My horse answers to Biscuit.",
        "What is my horse called?",
        "biscuit",
    ),
    (
        "I owe the miller forty crowns.",
        "How large is my debt?",
        "forty",
    ),
    (
        "I lost my ring down a well.",
        "Where did my ring go?",
        "down a well",
    ),
    ("I am terrified of geese.", "What am I afraid of?", "geese"),
    (
        "I am on my way to a wedding.",
        "Why am I travelling?",
        "wedding",
    ),
    (
        "I play the fiddle.",
        "Which instrument do I play?",
        "fiddle",
    ),
];
const SUBJECTS: [&str; 10] = [
    "The road",
    "This stew",
    "Your fire",
    "The harvest",
    "The river",
    "That singer",
    "My room",
    "The market",
    "The chapel",
    "My brother's farm",
];
const REMARKS: [&str; 10] = [
    "is better than I expected.",
    "was the talk of the last village.",
    "reminds me of home.",
    "must cost someone a fortune.",
    "has seen better days.",
    "will not last the winter.",
    "makes me think of my mother.",
    "is nothing to be afraid of.",
    "deserves a song.",
    "was different last year.",
];

/// The hundred turns between are answered by the scripted model. That leaves no true summary, so
/// retrieval alone must find the fact among a hundred other remarks.
pub fn run(models: &Models) -> Result {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("minds.json");
    let mut recalled = 0;
    for (fact, question, word) in FACTS {
        let mut table = Table::new(
            &Models::text_only(ScriptedModel::default()),
            Persona::named("Mara"),
            (),
        );
        let remarks = REMARKS
            .iter()
            .flat_map(|remark| SUBJECTS.map(|it| format!("{it} {remark}")));
        for line in [fact.into()].into_iter().chain(remarks) {
            let player = table.player;
            table.world_mut().entity_mut(player).say(line);
            table.run_to_rest();
        }
        SavedMinds::capture(table.world_mut()).write(&path)?;

        let mut table = Table::new(models, Persona::named("Mara"), ());
        SavedMinds::read(&path)?.restore(table.world_mut());
        recalled += usize::from(has_any(&table.ask(question), &[word]));
    }
    println!("{recalled} of {} facts were recalled.", FACTS.len());
    Ok(())
}
