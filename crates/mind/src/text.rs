//! Cutting and comparing text. Nothing here decides what a line means.

mod numbers;
mod speech;

use std::collections::BTreeSet;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_segmentation::UnicodeSegmentation;

pub(crate) use self::{
    numbers::json,
    speech::{settled_part, spoken_part},
};
pub use self::{
    numbers::{numbers, score},
    speech::{REASONING_TAGS, without_reasoning},
};

/// Short forms that stand before a name or a number, so that their full stop ends no sentence, and
/// what each stands for.
pub const TITLES: [(&str, &str); 17] = [
    ("approx", "approximately"),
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
    ("St", "Saint"),
    ("vs", "versus"),
];
/// Fewer words in a row than this are shared by chance.
const RUN: usize = 3;
const STOPS: [char; 7] = ['.', '!', '?', '…', '。', '！', '？'];
const JOINTS: [&str; 5] = [",", " and", " but", " while", " because"];
const CLOSERS: [char; 9] = ['"', '\'', '”', '’', '“', '»', ')', '」', '）'];

/// Cuts text into its sentences.
pub fn sentences(text: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut start = 0;
    for (at, next) in text.split_sentence_bound_indices() {
        let before = text[start..at].trim();
        if ends_sentence(before) && !next.trim_start().starts_with(char::is_lowercase) {
            sentences.push(before);
            start = at;
        }
    }
    sentences.extend(Some(text[start..].trim()).filter(|rest| !rest.is_empty()));
    sentences
}

/// Whether the text stops at the end of a sentence, and not at a title or an initial.
pub fn ends_sentence(text: &str) -> bool {
    let text = text.trim_end().trim_end_matches(CLOSERS);
    let word = text.rsplit(char::is_whitespace).next().unwrap_or_default();
    let abbreviated = word.strip_suffix('.').is_some_and(|word| {
        let initial = word.len() == 1 && word != "I" && word.starts_with(char::is_uppercase);
        initial
            || TITLES
                .iter()
                .any(|(title, _)| title.eq_ignore_ascii_case(word))
    });
    text.ends_with(STOPS) && !abbreviated
}

/// A sentence that hit the token cap, ended at its last whole clause.
pub fn closed(sentence: &str) -> String {
    if ends_sentence(sentence) {
        return sentence.into();
    }
    let padded = format!("{sentence} ");
    let joints = JOINTS.map(|joint| padded.rfind(&format!("{joint} ")));
    let end = joints.into_iter().flatten().max().unwrap_or(sentence.len());
    format!("{}.", sentence[..end].trim_end_matches(','))
}

/// Whether the text stops where another clause is about to start.
pub fn ends_clause(text: &str) -> bool {
    JOINTS.iter().any(|joint| text.ends_with(joint))
}

/// What comes before the first closed bracket, its opener, what it holds, and what follows. `pairs`
/// has each opener and then its closer.
pub(crate) fn bracketed<'t>(
    text: &'t str,
    pairs: &str,
) -> Option<(&'t str, char, &'t str, &'t str)> {
    let pairs = Vec::from_iter(pairs.chars());
    text.char_indices().find_map(|(at, opener)| {
        let pair = pairs.chunks(2).find(|pair| pair[0] == opener)?;
        let (inside, after) = text[at + opener.len_utf8()..].split_once(pair[1])?;
        Some((&text[..at], opener, inside, after))
    })
}

/// The share of the runs of words in `line` that are in any of `earlier`.
pub(crate) fn echoed_share(line: &str, earlier: &[String]) -> f32 {
    let (line, earlier) = (
        words(line),
        Vec::from_iter(earlier.iter().map(|it| words(it))),
    );
    let is_old =
        |run: &&[String]| (earlier.iter()).any(|it| it.windows(RUN).any(|old| old == *run));
    line.windows(RUN).filter(is_old).count() as f32 / line.windows(RUN).len().max(1) as f32
}

/// Whether `line` holds a whole sentence of `source`, as a sentence of its own.
pub(crate) fn recites(line: &str, source: &str) -> bool {
    let source = Vec::from_iter(sentences(source).into_iter().map(words));
    let mut own = sentences(line).into_iter().map(words);
    own.any(|it| it.len() >= RUN && source.contains(&it))
}

/// Whether the words of `phrase` come one after another in `text`.
pub fn has_phrase(text: &str, phrase: &str) -> bool {
    let phrase = words(phrase);
    !phrase.is_empty() && words(text).windows(phrase.len()).any(|run| run == phrase)
}

/// What text is about, for searching: the stems of its words, without English's commonest.
pub fn topics(text: &str) -> BTreeSet<String> {
    let (stemmer, common) = (Stemmer::create(Algorithm::English), stop_words::get("en"));
    let mut words = words(text);
    words.retain(|word| !common.contains(&word.as_str()));
    words.iter().map(|it| stemmer.stem(it).into()).collect()
}

fn words(text: &str) -> Vec<String> {
    let words = text.unicode_words().flat_map(|it| it.split(['\'', '’']));
    words.map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles_times_and_prices_do_not_end_sentences() {
        for all in [
            &["Dr. Vale left at 6 a.m. today."][..],
            &["Ale is 3.50 tonight.", "Ask J. Reed."],
            &["No.", "So do I.", "\"Really?\"", "Well... maybe."],
        ] {
            assert_eq!(sentences(&all.join(" ")), all);
        }
        assert_eq!(sentences("どうぞ。座って。"), ["どうぞ。", "座って。"]);
    }

    #[test]
    fn a_cut_off_sentence_ends_on_a_whole_clause() {
        assert_eq!(closed("a dry, warm bed, and to be"), "a dry, warm bed.");
        assert_eq!(closed("a dry, warm bed."), "a dry, warm bed.");
    }
}
