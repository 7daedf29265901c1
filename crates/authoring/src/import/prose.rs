//! Cuts text down to what a prompt and retrieval can use. Lengths are in bytes, which follow the
//! count of tokens across scripts better than letters do.

use std::sync::LazyLock;

use regex_lite::Regex;
use resonant_mind::Persona;

use super::Notes;

const LONGEST_NAME: usize = 120;
/// Of `background` and of `personality`, which the model reads before an agent's first line.
const LONGEST_STANDING_TEXT: usize = 400;
const LONGEST_PIECE: usize = 240;
/// A shorter sentence, such as "It fell.", means little without its neighbour.
const SHORTEST_PIECE: usize = 60;
const MOST_KNOWLEDGE: usize = 1000;

pub(crate) type Pattern = LazyLock<Regex>;

pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// On one line, with single spaces.
pub(super) fn tidy(text: &str) -> String {
    let words = text.split(|it: char| it.is_whitespace() || it.is_control());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

pub(super) fn name(text: &str) -> String {
    let name = tidy(text);
    name[..name.floor_char_boundary(LONGEST_NAME)].trim().into()
}

/// A line in pieces of about a sentence.
pub(super) fn pieces(line: &str) -> Vec<String> {
    static END: Pattern = Pattern::new(|| pattern(r#"[.!?…।؟]["'”’)]* |[。！？][」』”]?"#));
    let line = tidy(line);
    let (mut pieces, mut rest) = (Vec::new(), line.as_str());
    while !rest.is_empty() {
        let window = &rest[..rest.floor_char_boundary(LONGEST_PIECE)];
        let ends = Vec::from_iter(END.find_iter(window).map(|end| end.end()));
        let after = |mark: &str| window.rfind(mark).map(|at| at + mark.len());
        let length = (ends.iter().copied().find(|&end| end >= SHORTEST_PIECE))
            .or((window.len() == rest.len()).then_some(rest.len()))
            .or(ends.last().copied())
            .or_else(|| ["; ", ", ", "、", "，", " "].into_iter().find_map(after))
            .unwrap_or(window.len());
        pieces.push(rest[..length].trim().to_owned());
        rest = &rest[length..];
    }
    pieces.retain(|piece| piece.contains(char::is_alphanumeric));
    pieces
}

/// Fills `background` and `personality` with their first pieces. The rest of them, and then
/// `knowledge`, become the persona's knowledge.
pub(super) fn fill(
    persona: &mut Persona,
    [background, personality, knowledge]: [Vec<String>; 3],
    notes: &mut Notes,
) {
    for (field, text, pieces) in [
        ("background", &mut persona.background, background),
        ("personality", &mut persona.personality, personality),
    ] {
        let mut pieces = pieces.into_iter().peekable();
        while let Some(piece) = pieces.next_if(|it| text.len() + it.len() < LONGEST_STANDING_TEXT) {
            *text = tidy(&format!("{text} {piece}"));
        }
        if pieces.peek().is_some() {
            let name = &persona.name;
            notes.insert(format!("the end of {name}'s `{field}` is in `knowledge`"));
        }
        persona.knowledge.extend(pieces);
    }
    persona.knowledge.extend(knowledge);
    if let extra @ 1.. = persona.knowledge.len().saturating_sub(MOST_KNOWLEDGE) {
        persona.knowledge.truncate(MOST_KNOWLEDGE);
        notes.insert(format!(
            "left out: {extra} pieces of {}'s knowledge, past the first {MOST_KNOWLEDGE}",
            persona.name
        ));
    }
}
