//! From text as it is read to words as they are said.

mod abbreviations;
mod numbers;

use regex_lite::{Captures, Regex};
use resonant_mind::{Error, ErrorKind};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use unicode_script::{Script, UnicodeScript};

/// Writes English `text` as it is said aloud.
///
/// Numbers, prices, times and abbreviations become words. Accents, emoji, markup and other scripts
/// are dropped, and text with no words left becomes empty.
///
/// ```
/// let spoken = resonant_voice::spell_out("Dr. Reed paid £1,200 on the 3rd 🙂");
/// assert_eq!(spoken, "Doctor Reed paid one thousand two hundred pounds on the third");
/// ```
pub fn spell_out(text: &str) -> String {
    let text = plain_characters(text);
    let text = Rule::apply_all(&abbreviations::RULES, text);
    let text = Rule::apply_all(&numbers::RULES, text);
    let text = Rule::apply_all(&TIDYING, text);
    if text.contains(|c: char| c.is_ascii_alphabetic()) {
        text.trim().to_owned()
    } else {
        String::new()
    }
}

/// Fails if most of the letters are in a script that [`spell_out`] drops.
pub(crate) fn check_script(text: &str) -> Result<(), Error> {
    let letters = text.chars().filter(|c| c.is_alphabetic());
    let (latin, other): (Vec<_>, Vec<_>) = letters.partition(|c| c.nfkd().any(is_latin));
    let Some(script) = other.first().map(|it| it.script().full_name()) else {
        return Ok(());
    };
    let cause =
        format!("the English voices cannot say {script} letters; choose a voice for that language");
    if other.len() > latin.len() {
        return Err(Error::new(ErrorKind::Language, cause));
    }
    tracing::warn!("some words are left out: {cause}");
    Ok(())
}

fn is_latin(letter: char) -> bool {
    matches!(letter.script(), Script::Latin | Script::Common)
}

type Rules = std::sync::LazyLock<Vec<Rule>>;

static TIDYING: Rules = Rules::new(|| {
    vec![
        Rule::new(r"[&+=@%]", |found| {
            let word = match &found.groups[0] {
                "&" => " and ",
                "+" => " plus ",
                "=" => " equals ",
                "@" => " at ",
                _ => " percent ",
            };
            Some(word.into())
        }),
        Rule::fixed(r"[—()\[\]{}]|--+| - ", ", "),
        Rule::fixed(r#"[^A-Za-z'".,;:!?-]+"#, " "),
        Rule::fixed(r"\.( ?\.)+", "..."),
        Rule::new(r"[ ,]*([.,;:!?])( *,)*", |found| {
            Some(found.groups[1].into())
        }),
        Rule::new(r"(\.\.\.|[,;:!?])([A-Za-z])", |found| {
            Some(format!("{} {}", &found.groups[1], &found.groups[2]))
        }),
        Rule::fixed(r"^[ .,;:!?-]+|[ ,-]+$", ""),
    ]
});

/// Rewrites each match of a pattern.
struct Rule {
    pattern: Regex,
    /// Gives `None` to leave a match as it is.
    rewrite: Box<dyn Fn(&Found) -> Option<String> + Send + Sync>,
}

/// A match, with the text on either side of it.
struct Found<'a> {
    before: &'a str,
    groups: &'a Captures<'a>,
    after: &'a str,
}

impl Rule {
    fn new(
        pattern: &str,
        rewrite: impl Fn(&Found) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        Self {
            pattern: Regex::new(pattern).expect("every test compiles the patterns"),
            rewrite: Box::new(rewrite),
        }
    }

    fn fixed(pattern: &str, replacement: &'static str) -> Self {
        Self::new(pattern, move |_| Some(replacement.into()))
    }

    fn apply_all(rules: &[Self], text: String) -> String {
        rules.iter().fold(text, |text, rule| rule.apply(&text))
    }

    fn apply(&self, text: &str) -> String {
        let rewrite = |groups: &Captures| {
            let range = groups.get(0).map_or(0..0, |whole| whole.range());
            let found = Found {
                before: &text[..range.start],
                groups,
                after: &text[range.end..],
            };
            (self.rewrite)(&found).unwrap_or_else(|| text[range].into())
        };
        self.pattern.replace_all(text, rewrite).into_owned()
    }
}

impl Found<'_> {
    fn group(&self, index: usize) -> Option<&str> {
        self.groups.get(index).map(|group| group.as_str())
    }

    /// The word just before the match; empty if punctuation comes between.
    fn previous_word(&self) -> &str {
        let mut words = self.before.trim_end().rsplit(|c: char| !c.is_alphabetic());
        words.next().unwrap_or_default()
    }

    /// The word just after the match; empty if punctuation comes between.
    fn next_word(&self) -> &str {
        let mut words = self.after.trim_start().split(|c: char| !c.is_alphabetic());
        words.next().unwrap_or_default()
    }

    /// The full stop that an abbreviation swallowed, if it also ended its sentence.
    fn full_stop(&self) -> &'static str {
        let ends = self.after.trim().is_empty() || self.next_word().starts_with(char::is_uppercase);
        if ends && self.groups[0].ends_with('.') {
            "."
        } else {
            ""
        }
    }
}

/// Leaves ASCII and the few other signs that the rules read.
fn plain_characters(text: &str) -> String {
    let mut plain = String::new();
    for c in text.chars() {
        match c {
            '‘' | '’' | 'ʼ' | '`' | '´' => plain.push('\''),
            '“' | '”' | '„' | '«' | '»' => plain.push('"'),
            '‐' | '‑' | '‒' | '–' | '−' => plain.push('-'),
            '—' | '―' => plain.push('—'),
            '…' => plain += "...",
            '×' => plain.push('x'),
            'ß' => plain += "ss",
            'æ' | 'Æ' => plain += "ae",
            'œ' | 'Œ' => plain += "oe",
            'ø' | 'Ø' => plain.push('o'),
            'ł' | 'Ł' => plain.push('l'),
            'þ' | 'Þ' | 'ð' | 'Ð' => plain += "th",
            '¼'..='¾' | '⅐'..='⅞' => {
                plain.push(' ');
                plain.extend(c.nfkd().map(|c| if c == '⁄' { '/' } else { c }));
            }
            '£' | '€' | '¥' | '¢' | '°' | '!'..='~' => plain.push(c),
            '\u{ad}' | '\u{200b}' => {}
            _ if is_combining_mark(c) => {}
            _ if c.is_alphanumeric() => plain.extend(c.nfkd().filter(char::is_ascii)),
            _ if plain.ends_with(' ') => {}
            _ => plain.push(' '),
        }
    }
    plain
}
