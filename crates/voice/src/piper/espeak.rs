//! Phonemes in any language, from the eSpeak NG program. It is GPL, so it is run and never linked.

use std::{
    io::{self, Write},
    path::Path,
    process::Stdio,
};

use resonant_mind::{Error, ErrorKind};
use resonant_store::windowless;

use crate::dictionary::{MAX_SYMBOLS, PAUSES, SENTENCE_ENDS};

/// The IPA of each sentence, with its punctuation.
pub(super) fn sentences(program: &Path, language: &str, text: &str) -> Result<Vec<String>, Error> {
    let subject = format!(
        "this voice needs eSpeak NG, and `{}` failed",
        program.display()
    );
    let is_mark = |c: &char| SENTENCE_ENDS.contains(c) || PAUSES.contains(c);
    let (mut sentences, mut sentence, mut clause) = (Vec::new(), String::new(), String::new());
    let mut words = text.split_whitespace().peekable();
    // eSpeak drops punctuation, so it gets a clause at a time.
    while let Some(word) = words.next() {
        clause += word;
        clause.push(' ');
        let mark = word
            .trim_end_matches(['"', '»', '“', '”'])
            .chars()
            .last()
            .filter(is_mark);
        let Some(mark) = mark.or(words.peek().is_none().then_some('.')) else {
            continue;
        };
        let ipa = phonemise(program, language, &std::mem::take(&mut clause));
        for word in (ipa.map_err(ErrorKind::ModelMissing.about(&subject))?).split_whitespace() {
            if sentence.chars().count() >= MAX_SYMBOLS {
                sentences.push(std::mem::take(&mut sentence));
            }
            // It names another language in brackets when it borrows a word.
            let sounds = word.split(['(', ')']).step_by(2).flat_map(str::chars);
            sentence.extend([' '].into_iter().chain(sounds.take(MAX_SYMBOLS)));
        }
        sentence.push(mark);
        if SENTENCE_ENDS.contains(&mark) || words.peek().is_none() {
            sentences.push(std::mem::take(&mut sentence));
        }
    }
    let spoken = sentences
        .iter()
        .filter(|it| it.contains(char::is_alphabetic));
    Ok(spoken.map(|sentence| sentence.trim().into()).collect())
}

fn phonemise(program: &Path, language: &str, text: &str) -> io::Result<String> {
    let mut espeak = windowless(program)
        .args(["-q", "--ipa", "-b", "1", "--stdin", "-v", language])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let written = (espeak.stdin.take()).map(|mut input| input.write_all(text.as_bytes()));
    let output = espeak.wait_with_output()?;
    if !output.status.success() {
        return Err(io::Error::other(
            String::from_utf8_lossy(&output.stderr).trim(),
        ));
    }
    written.transpose()?;
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
