//! From English words to phonemes, with a persona's own pronunciations.

use std::{collections::BTreeMap, sync::LazyLock};

use loqui_g2p::{Dialect, G2p, OovFallback, PhonemeToken};
use resonant_mind::{Error, ErrorKind};

use crate::{spell_out, visemes::is_vowel};

/// A sentence is cut at a word once it has this many symbols, which bounds time and memory.
pub(crate) const MAX_SYMBOLS: usize = 300;
/// Longer runs of letters are no words, and are cut short.
pub(crate) const MAX_WORD_SYMBOLS: usize = 60;
pub(crate) const SENTENCE_ENDS: [char; 3] = ['.', '!', '?'];
pub(crate) const PAUSES: [char; 3] = [',', ';', ':'];

type Dictionary = LazyLock<Result<G2p, Error>>;

static BRITISH: Dictionary = LazyLock::new(|| load(Dialect::British));
static AMERICAN: Dictionary = LazyLock::new(|| load(Dialect::American));

fn load(dialect: Dialect) -> Result<G2p, Error> {
    G2p::new(dialect, OovFallback::Neural)
        .map_err(ErrorKind::ModelCorrupt.about("cannot load the pronouncing dictionary"))
}

/// Loads it on first use.
pub(crate) fn of(dialect: Dialect) -> Result<&'static G2p, Error> {
    let dictionary = match dialect {
        Dialect::British => &BRITISH,
        _ => &AMERICAN,
    };
    dictionary.as_ref().map_err(Error::clone)
}

/// Each sentence of spelt-out text, with its punctuation. `word` gives the symbols of a word, and is
/// also told the word that follows at once.
pub(crate) fn sentences(
    spoken: &str,
    dialect: Dialect,
    word: impl Fn(&PhonemeToken, Option<&PhonemeToken>) -> String,
) -> Result<Vec<String>, Error> {
    // Trailing off is a pause within a sentence.
    let tokens = of(dialect)?.tokens(&spoken.replace("...", ","));
    let is_word = |token: &&PhonemeToken| token.phonemes.contains(char::is_alphabetic);
    let mut sentences = Vec::new();
    let mut sentence = String::new();
    for (index, token) in tokens.iter().enumerate() {
        if is_word(&token) {
            if !sentence.is_empty() {
                sentence.push(' ');
            }
            sentence += &word(token, tokens.get(index + 1).filter(is_word));
        } else if !sentence.is_empty() && !sentence.ends_with(PAUSES) {
            let is_mark = |c: &char| SENTENCE_ENDS.contains(c) || PAUSES.contains(c);
            sentence.extend(token.text.chars().find(is_mark));
        }
        if sentence.ends_with(SENTENCE_ENDS) || sentence.chars().count() >= MAX_SYMBOLS {
            sentences.push(std::mem::take(&mut sentence));
        }
    }
    if !sentence.is_empty() {
        sentences.push(format!("{}.", sentence.trim_end_matches(PAUSES)));
    }
    Ok(sentences)
}

/// Puts a persona's pronunciations into spelt-out text, in the dictionary's markup.
pub(crate) fn mark(spoken: &str, pronunciations: &BTreeMap<String, String>) -> String {
    let entries = pronunciations.iter().map(|(word, sound)| {
        let word = spell_out(word);
        let sound = match phonemes(sound) {
            Some(ipa) => format!("[{word}](/{}/)", in_notation(ipa)),
            None => spell_out(sound).to_lowercase().replace('-', ""),
        };
        (word, sound)
    });
    replace_words(spoken, entries.collect()).replace("/)'s", "z/)")
}

/// The same for text in any language, where only respellings apply.
pub(crate) fn respell(text: &str, pronunciations: &BTreeMap<String, String>) -> String {
    let entries = pronunciations.clone().into_iter();
    replace_words(
        text,
        entries.filter(|it| phonemes(&it.1).is_none()).collect(),
    )
}

fn phonemes(sound: &str) -> Option<&str> {
    sound.trim().strip_prefix('/')?.strip_suffix('/')
}

/// Replaces whole words in any letter case, the longest first.
fn replace_words(mut text: &str, mut entries: Vec<(String, String)>) -> String {
    entries.retain(|(word, _)| !word.is_empty());
    entries.sort_by_key(|(word, _)| usize::MAX - word.len());
    let mut replaced = String::new();
    while let Some(piece) = text.split_inclusive(|c: char| !c.is_alphanumeric()).next() {
        let entry = entries.iter().find(|(word, _)| {
            text.split_at_checked(word.len())
                .is_some_and(|(start, rest)| {
                    start.to_lowercase() == word.to_lowercase()
                        && !rest.starts_with(char::is_alphanumeric)
                })
        });
        let (length, new) = entry.map_or((piece.len(), piece), |it| (it.0.len(), &it.1));
        replaced += new;
        text = &text[length..];
    }
    replaced
}

/// Dictionaries put a stress mark before the syllable, and the voices want it before the vowel.
fn in_notation(ipa: &str) -> String {
    let (mut written, mut stress) = (String::new(), None);
    for symbol in ipa.chars().take(MAX_WORD_SYMBOLS) {
        match symbol {
            'ˈ' | '\'' => stress = Some('ˈ'),
            'ˌ' => stress = Some('ˌ'),
            ':' => written.push('ː'),
            'g' => written.push('ɡ'),
            'r' => written.push('ɹ'),
            _ if symbol.is_alphabetic() || symbol == ' ' => {
                written.extend(stress.take_if(|_| is_vowel(symbol)));
                written.push(symbol);
            }
            _ => {}
        }
    }
    let pairs = [
        ("eɪ", "A"),
        ("aɪ", "I"),
        ("aʊ", "W"),
        ("ɔɪ", "Y"),
        ("oʊ", "O"),
        ("əʊ", "Q"),
        ("dʒ", "ʤ"),
        ("tʃ", "ʧ"),
    ];
    (pairs.iter()).fold(written, |written, (pair, one)| written.replace(pair, one))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pronunciations_replace_whole_words_in_any_case() {
        let entries = [
            ("Siobhán", "/ʃɪ'vɔ:n/"),
            ("Ka", "KAY-ah"),
            ("Ka Tor", "cattor"),
            ("", "x"),
        ];
        let entries = entries
            .map(|(word, sound)| (word.into(), sound.into()))
            .into();
        assert_eq!(
            mark("SIOBHAN's kale, Ka! Ka Tor.", &entries),
            "[Siobhan](/ʃɪvˈɔːnz/) kale, kayah! cattor."
        );
        assert_eq!(
            respell("Öl für Ka, Siobhán", &entries),
            "Öl für KAY-ah, Siobhán"
        );
    }
}
