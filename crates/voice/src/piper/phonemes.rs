//! From words to the IPA that the voices were trained on.
//!
//! Every voice, American ones included, learnt from eSpeak's British English, and supplies its own
//! accent. So this takes loqui-g2p's British phonemes and writes them as eSpeak would.

use loqui_g2p::{Dialect, PhonemeToken};
use resonant_mind::Error;

use crate::{
    dictionary::{self, MAX_WORD_SYMBOLS},
    visemes::is_vowel,
};

const NOTATION: [(&str, &str); 14] = [
    ("æ", "a"),
    ("əː", "ɜː"),
    ("wˈʌn", "wˈɒn"),
    ("ɪə", "iə"),
    ("ɛː", "eə"),
    ("A", "eɪ"),
    ("I", "aɪ"),
    ("W", "aʊ"),
    ("Y", "ɔɪ"),
    ("Q", "əʊ"),
    ("O", "əʊ"),
    ("ʤ", "dʒ"),
    ("ʧ", "tʃ"),
    ("ᵊ", "ə"),
];

/// The dictionary would spell these out, or give them no syllable. Repeated letters count once.
const INTERJECTIONS: [(&str, &str); 9] = [
    ("br", "bˈɜː"),
    ("gr", "ɡɹˈɜː"),
    ("heh", "hˈɛ"),
    ("hm", "hˈəm"),
    ("hmph", "hˈʌmf"),
    ("m", "ˈəm"),
    ("sh", "ʃˈʊʃ"),
    ("tsk", "tˈɪsk"),
    ("ugh", "ˈʌɡ"),
];

/// The IPA of each sentence of spelt-out text, with its punctuation.
pub(super) fn sentences(spoken: &str) -> Result<Vec<String>, Error> {
    dictionary::sentences(spoken, Dialect::British, word)
}

fn word(token: &PhonemeToken, next: Option<&PhonemeToken>) -> String {
    let spelling = token.text.to_lowercase();
    if let Some(ipa) = interjection(&spelling) {
        return ipa.into();
    }
    let mut ipa = respell(&token.phonemes);
    if spelling.starts_with('a') && ipa.starts_with('ə') && !ipa.starts_with("əʊ") {
        ipa = ipa.replacen('ə', "ɐ", 1);
    }
    // eSpeak gives "bath" the vowel of "cat". With that of "car", an American voice adds an r.
    if !spelling.contains("ar") && spelling != "can't" {
        for consonant in ["f", "θ", "s", "n", "mp"] {
            ipa = ipa.replace(&format!("ɑː{consonant}"), &format!("a{consonant}"));
        }
    }
    let before_vowel = next
        .and_then(|next| respell(&next.phonemes).chars().find(|c| !"ˈˌ".contains(*c)))
        .is_some_and(is_vowel);
    let ends_in_r = spelling.ends_with('r') || spelling.ends_with("re");
    if before_vowel && ends_in_r && ipa.ends_with(['ə', 'ː']) {
        ipa.push('ɹ');
    }
    ipa
}

fn interjection(spelling: &str) -> Option<&'static str> {
    let mut letters: Vec<char> = spelling.chars().collect();
    letters.dedup();
    let matches = |(word, _): &&(&str, _)| spelling.len() > 1 && word.chars().eq(letters.clone());
    INTERJECTIONS.iter().find(matches).map(|&(_, ipa)| ipa)
}

fn respell(phonemes: &str) -> String {
    let sounds = phonemes.chars().filter(|&c| c.is_alphabetic() || c == ' ');
    let sounds: String = sounds.take(MAX_WORD_SYMBOLS).collect();
    let rewrite = |ipa: String, (from, to): &(&str, &str)| ipa.replace(from, to);
    let sounds: Vec<char> = NOTATION.iter().fold(sounds, rewrite).chars().collect();
    let mut ipa = String::new();
    for (index, &sound) in sounds.iter().enumerate() {
        // The l of "social" and the n of "recent" are syllables, for which eSpeak writes a vowel.
        let before = sounds[..index].last();
        let closed = !sounds
            .get(index + 1)
            .is_some_and(|&c| is_vowel(c) || "ˈˌj".contains(c));
        if "ln".contains(sound) && closed && before.is_some_and(|&c| "pbtdkɡfvszʃʒθð".contains(c))
        {
            ipa.push('ə');
        }
        ipa.push(sound);
    }
    ipa
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_written_as_espeak_writes_them() {
        for (word, espeak) in [
            ("about", "ɐbˈaʊt"),
            ("chance", "tʃˈans"),
            ("father", "fˈɑːðə"),
            ("beer", "bˈiə"),
            ("social", "sˈəʊʃəl"),
            ("square", "skwˈeə"),
            ("Hmmm", "hˈəm"),
            ("far away", "fˈɑːɹ ɐwˈeɪ"),
        ] {
            assert_eq!(sentences(word).unwrap(), [format!("{espeak}.")]);
        }
    }

    #[test]
    fn letters_are_named_and_sentences_keep_their_marks() {
        let sentences = sentences("Six a.m. sharp? Well... \"fine\"!").unwrap();
        assert_eq!(sentences, ["sˈɪks ˌeɪˈɛm ʃˈɑːp?", "wˈɛl, fˈaɪn!"]);
    }

    #[test]
    fn any_spelt_out_text_gives_bounded_sentences() {
        let mut random = fastrand::Rng::with_seed(1);
        let characters = b"aeiostnAIS    ''\".,;:!?--";
        for _ in 0..150 {
            let character = |_| char::from(characters[random.usize(..characters.len())]);
            let text: String = (0..16).map(character).collect();
            for sentence in sentences(&text).unwrap() {
                assert!(sentence.starts_with(char::is_alphabetic), "{text:?}");
                assert!(!sentence.contains(char::is_uppercase), "{text:?}");
            }
        }
        let endless = sentences(&"on and ".repeat(100)).unwrap();
        let longest = endless.iter().map(|s| s.chars().count()).max();
        assert!(longest < Some(dictionary::MAX_SYMBOLS + MAX_WORD_SYMBOLS + 3));
    }
}
