//! Titles, other short forms, and capitals.

use loqui_g2p::numbers::{cardinal, ordinal};
use resonant_mind::text::TITLES;
use roman_numerals_rs::RomanNumeral;

use super::{Found, Rule, Rules};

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
            // A "St" that is still here is a street.
            let title = look_up(&TITLES, &found.groups[1]).filter(|&it| it != "Saint")?;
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
        Rule::new(r"\b[IVXL]+\b", roman),
        Rule::new(r"(?i)\b((?:[a-z]{1,3}-)+)([a-z']+)", stammer),
        // Shouted words would be spelt out like "FBI".
        Rule::new(r"\b[A-Z][A-Z']+\b(?:,? [A-Z][A-Z']*\b)*", |found| {
            let capitals = &found.groups[0];
            let shouted = capitals.len() > 4 || STRESSED.contains(&capitals);
            shouted.then(|| capitals.to_lowercase())
        }),
    ]
});

fn roman(found: &Found) -> Option<String> {
    let (numeral, previous) = (&found.groups[0], found.previous_word());
    let number = u64::from(numeral.parse::<RomanNumeral>().ok()?.as_u16());
    let is_counted = COUNTED.iter().any(|it| it.eq_ignore_ascii_case(previous));
    if found.after.starts_with(['-', '\'']) && numeral.len() == 1 {
        return None;
    }
    match numeral {
        // The pronoun has a verb after it.
        "I" if !is_capitalised(previous) || !found.next_word().is_empty() => None,
        _ if is_counted => Some(cardinal(number)),
        // Those are also a pronoun, a name and sizes.
        "I" | "X" | "L" | "XL" | "XXL" => None,
        _ if is_capitalised(previous) => Some(format!("the {}", ordinal(number))),
        _ => None,
    }
}

/// In "w-w-what", each false start is the word's first sound and not a letter's name.
fn stammer(found: &Found) -> Option<String> {
    let (word, lower) = (&found.groups[2], found.groups[2].to_lowercase());
    let starts = found.groups[1].to_lowercase();
    let sound = |start: &str| {
        let rest = lower.strip_prefix(start)?;
        let is_vowel = |c| "aeiou".contains(c);
        match start {
            _ if rest.is_empty() && start.contains(is_vowel) => Some(word.to_owned()),
            "c" if rest.starts_with(['e', 'i', 'y']) => Some("suh".into()),
            "c" | "q" => Some("kuh".into()),
            _ if !start.contains(is_vowel) => Some(format!("{start}uh")),
            // A longer start with a vowel is a prefix, as in "re-read".
            _ => (start.len() == 1).then(|| "uh".into()),
        }
    };
    let sounds: Option<Vec<_>> = starts.split_terminator('-').map(sound).collect();
    Some(format!("{}, {word}", sounds?.join(", ")))
}

fn look_up(table: &[(&str, &'static str)], short: &str) -> Option<&'static str> {
    let row = table.iter().find(|&&(other, _)| other == short);
    row.map(|&(_, long)| long)
}

fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}
