use bevy::prelude::*;
use bevy_resonant_minds::prelude::*;

use crate::{Setup, Table, has_any};

const TURNS: usize = 100;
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

/// Tom tells all the facts in the first of a hundred turns, and makes two remarks in each later one.
pub fn chatter(setup: &Setup, save: &str) -> Result {
    let mut table = Table::new(setup, Persona::named("Mara"), ());
    table.ask(FACTS.map(|(fact, ..)| fact).join(" "));
    let remark = |index: usize| {
        let (subject, round) = (index % SUBJECTS.len(), index / SUBJECTS.len());
        let remark = REMARKS[(subject + round) % REMARKS.len()];
        format!("{} {remark}", SUBJECTS[subject])
    };
    for line in 1..TURNS / 2 {
        table.ask(format!("{} {}", remark(2 * line), remark(2 * line + 1)));
    }
    Ok(SavedMinds::capture(table.world_mut()).write(save)?)
}

/// Each question starts from the save, which another process wrote.
pub fn ask(setup: &Setup, save: &str) -> Result {
    let mut table = Table::new(setup, Persona::named("Mara"), ());
    table.run_to_rest();
    let mut recalled = 0;
    for (_, question, word) in FACTS {
        SavedMinds::read(save)?.restore(table.world_mut());
        recalled += usize::from(has_any(&table.ask(question), &[word]));
    }
    println!("{recalled} of {} facts were recalled.", FACTS.len());
    Ok(())
}
