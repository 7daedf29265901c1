//! Titles, other short forms, and capitals.

use loqui_g2p::numbers::{cardinal, ordinal};

use super::{Rule, Rules};

/// These stand before a name, so their full stop ends no sentence.
const TITLES: [(&str, &str); 14] = [
    ("Capt", "Captain"),
    ("Cmdr", "Commander"),
    ("Col", "Colonel"),
    ("Cpl", "Corporal"),
    ("Dr", "Doctor"),
    ("Gen", "General"),
    ("Lt", "Lieutenant"),
    ("Mr", "Mister"),
    ("Mrs", "Missus"),
    ("Ms", "Miz"),
    ("Mt", "Mount"),
    ("Prof", "Professor"),
    ("Rev", "Reverend"),
    ("Sgt", "Sergeant"),
];

const SHORT_FORMS: [(&str, &str); 9] = [
    ("Ave", "Avenue"),
    ("Jr", "Junior"),
    ("Ltd", "Limited"),
    ("Rd", "Road"),
    ("Sr", "Senior"),
    ("approx", "approximately"),
    ("dept", "department"),
    ("etc", "et cetera"),
    ("St", "Street"),
];

const ROMAN: [&str; 15] = [
    "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "XIII", "XIV", "XV", "XVI",
];
/// A numeral after one of these counts; after a name, it ranks.
const COUNTED: [&str; 9] = [
    "Act", "Book", "Chapter", "Level", "Mark", "Part", "Phase", "Volume", "War",
];

/// Short words that are put in capitals for emphasis.
const STRESSED: [&str; 16] = [
    "ALL", "AND", "ARE", "DID", "DO", "GET", "HER", "HIM", "HIS", "IS", "ME", "MINE", "MY", "NOT",
    "NOW", "YOU",
];

pub(super) static RULES: Rules = Rules::new(|| {
    vec![
        Rule::new(r"\bSt\b\.?", |found| {
            // "Mill St. Then" is a street, but "At St. Anne's" starts a sentence.
            let previous = found.previous_word();
            let named = is_capitalised(previous) && found.before.trim() != previous;
            (is_capitalised(found.next_word()) && !named).then(|| "Saint".into())
        }),
        Rule::new(r"\b([A-Z][a-z]{1,3})\b(\.?)", |found| {
            let title = look_up(&TITLES, &found.groups[1])?;
            // Without a full stop, these are names or words of their own.
            let is_word = ["Col", "Gen", "Rev"].contains(&&found.groups[1]);
            (!is_word || &found.groups[2] == ".").then(|| title.into())
        }),
        Rule::new(r"\b([A-Za-z]{2,6})\.", |found| {
            let word = look_up(&SHORT_FORMS, &found.groups[1])?;
            Some(format!("{word}{}", found.full_stop()))
        }),
        Rule::fixed(r"(?i)\bvs\b\.?", "versus"),
        Rule::fixed(r"(?i)\be\.g\.", "for example"),
        Rule::fixed(r"(?i)\bi\.e\.", "that is"),
        Rule::new(r"(#|\b[Nn]o\.) ?(\d)", |found| {
            // "No. 12 silver, or nothing" is a refusal.
            let previous = found.previous_word();
            let refuses = &found.groups[1] != "#" && ["", "said", "is"].contains(&previous);
            (!refuses).then(|| format!("number {}", &found.groups[2]))
        }),
        Rule::new(r"\b[IVX]{2,4}\b", |found| {
            let number = ROMAN.iter().position(|&r| r == &found.groups[0])? as u64 + 2;
            match found.previous_word() {
                word if COUNTED.contains(&word) => Some(cardinal(number)),
                word if is_capitalised(word) => Some(format!("the {}", ordinal(number))),
                _ => None,
            }
        }),
        // Shouted words would be spelt out like "FBI".
        Rule::new(r"\b[A-Z][A-Z']+\b(?:,? [A-Z][A-Z']*\b)*", |found| {
            let capitals = &found.groups[0];
            let shouted = capitals.len() > 4 || STRESSED.contains(&capitals);
            shouted.then(|| capitals.to_lowercase())
        }),
    ]
});

fn look_up(table: &[(&str, &'static str)], short: &str) -> Option<&'static str> {
    let row = table.iter().find(|&&(other, _)| other == short);
    row.map(|&(_, long)| long)
}

fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}
