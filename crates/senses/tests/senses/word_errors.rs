//! Word error rate.

use resonant_voice::spell_out;

/// Substitutions, insertions and deletions, and the number of words said.
///
/// Both sides have their numbers spelt out, and lose their letter case and punctuation.
pub fn count(said: &str, heard: &str) -> (usize, usize) {
    let (said, heard) = (words(said), words(heard));
    (
        strsim::generic_levenshtein::<Vec<String>, Vec<String>, &String, &String>(&said, &heard),
        said.len(),
    )
}

fn words(text: &str) -> Vec<String> {
    let text = spell_out(text).to_lowercase().replace("'", "");
    let words = text.split(|c: char| !c.is_alphabetic());
    words.filter(|w| !w.is_empty()).map(String::from).collect()
}

#[test]
fn only_words_count() {
    assert_eq!(count("Twelve silver, Doctor!", "12 silver Dr."), (0, 3));
    assert_eq!(count("the north road", "a north road now"), (2, 3));
}
