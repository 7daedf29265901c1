use std::sync::LazyLock;

use serde_json::Value;
use text2num::{Language, get_interpreter_for, replace_numbers_in_text};

static LANGUAGES: LazyLock<Vec<Language>> = LazyLock::new(|| {
    let codes = ["en", "de", "es", "fr", "it", "nl", "pt"];
    codes.into_iter().filter_map(get_interpreter_for).collect()
});
const HAN_DIGITS: &str = "〇一二三四五六七八九";
const HAN_POWERS: &str = "十百千万";

/// Each number that the text may hold, in digits or in the words of any language that is known. A
/// lone "one" is far more often a pronoun or an article, so it does not count.
pub fn numbers(text: &str) -> Vec<f64> {
    let narrow = |c| match c {
        '０'..='９' | '．' | '，' => char::from_u32(c as u32 - 0xFEE0).unwrap_or(c),
        _ => c,
    };
    let text = String::from_iter(text.chars().map(narrow)).to_lowercase();
    let mut found = Vec::from_iter(in_digits(&text).map(|it| it.0));

    let without_digits = |text: &str| text.replace(|c: char| c.is_ascii_digit(), ";");
    let mut unread = without_digits(&text);
    let mut spelled = Vec::from_iter(in_han(&unread));
    // The language that reads most goes first, or French would find a 6 in "twenty six".
    let mut languages = Vec::from_iter(LANGUAGES.iter());
    languages.sort_by_cached_key(|&it| {
        let left = replace_numbers_in_text(&unread, it, 0.);
        left.matches(char::is_alphabetic).count()
    });
    for language in languages {
        let digits = replace_numbers_in_text(&unread, language, 0.);
        // An ordinal has its ending, as in "2nd".
        let cardinals = in_digits(&digits).filter(|it| !it.1.starts_with(char::is_alphabetic));
        spelled.extend(cardinals.map(|it| it.0));
        unread = without_digits(&digits);
    }
    found.extend(spelled.into_iter().filter(|&it| it != 1.));
    let firsts = (found.iter().enumerate()).filter(|(at, it)| !found[..*at].contains(it));
    firsts.map(|(_, &it)| it).collect()
}

/// Each number, and what follows it. "1,200" is in thousands, "7,50" is not, and "1.200" may be.
/// "2.5k" is 2,500.
fn in_digits(text: &str) -> impl Iterator<Item = (f64, &str)> {
    let is_mark = |c| c == '.' || c == ',';
    let runs = text.split(move |c: char| !c.is_ascii_digit() && !is_mark(c));
    runs.flat_map(move |run| {
        let run = run.trim_matches(is_mark);
        let after = &text[run.as_ptr().addr() - text.as_ptr().addr() + run.len()..];
        let (whole, last) = run.rsplit_once(is_mark).unwrap_or((run, ""));
        let is_grouped = whole.split(is_mark).skip(1).all(|it| it.len() == 3);
        let is_thousands = last.len() == 3 && whole != "0";
        let has_fraction = !is_thousands || !whole.contains('.') && run.contains('.');
        let whole = whole.replace(is_mark, "");
        let written = match is_grouped {
            true => Vec::from_iter(
                (has_fraction.then(|| format!("{whole}.{last}")).into_iter())
                    .chain(is_thousands.then(|| format!("{whole}{last}"))),
            ),
            false => run.split(is_mark).map(String::from).collect(),
        };
        let read = written.into_iter().filter_map(|it| it.parse::<f64>().ok());
        let rest = after.strip_prefix('k');
        let is_kilo = rest.is_some_and(|it| !it.starts_with(char::is_alphabetic));
        let read = read.map(move |it| if is_kilo { (it * 1e3).round() } else { it });
        read.filter(|it| it.is_finite()).map(move |it| (it, after))
    })
}

fn in_han(text: &str) -> impl Iterator<Item = f64> {
    let place = |all: &str, c| all.chars().position(|it| it == c).map(|at| at as f64);
    let runs = text.split(|c| !HAN_DIGITS.contains(c) && !HAN_POWERS.contains(c));
    let values = runs.filter(|run| !run.is_empty()).map(move |run| {
        let (mut total, mut digits) = (0., 0_f64);
        for c in run.chars() {
            (total, digits) = match place(HAN_POWERS, c).map(|it| 10_f64.powf(it + 1.)) {
                Some(10_000.) => ((total + digits).max(1.) * 10_000., 0.),
                Some(power) => (total + digits.max(1.) * power, 0.),
                None => (total, digits * 10. + place(HAN_DIGITS, c).unwrap_or(0.)),
            };
        }
        total + digits
    });
    values.filter(|it| it.is_finite())
}

/// A whole number is written without a fraction.
pub(crate) fn json(number: f64) -> Value {
    match number as i64 {
        whole if whole as f64 == number => whole.into(),
        _ => number.into(),
    }
}

/// Reads a judge's score out of ten, such as `7`, `7.5` or `7/10`, as a fraction. One that is out
/// of range or unreadable is 0, so that it cannot win.
pub fn score(written: &str) -> f32 {
    let number = |text| in_digits(text).next().map(|it| it.0 as f32);
    let scale = written.split_once('/').and_then(|(_, scale)| number(scale));
    let score = number(written).map(|score| score / scale.unwrap_or(10.));
    let is_sane = |it: &f32| (0.0..=1.0).contains(it) && !written.trim().starts_with('-');
    score.filter(is_sane).unwrap_or(0.)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_people_write_them() {
        for (text, read) in [
            ("Eight, nine or $10.50?", &[10.5, 8., 9.][..]),
            ("Twenty-five for the one room, the fourth.", &[25.]),
            (
                "Two thousand three hundred and six. 1,200g!",
                &[1200., 2306.],
            ),
            (
                "7,50 or 1.200, 3,4,5 or 1.250,75",
                &[7.5, 1.2, 1200., 3., 4., 5., 1250.75],
            ),
            ("cinco, zwölf, quatorze", &[5., 14., 12.]),
            ("twenty six", &[26.]),
            ("vingt six", &[26.]),
            ("銀貨５枚、二十五枚、一緒に", &[5., 25.]),
            ("2.5k for 3kg, or 4K?", &[2500., 3., 4000.]),
            ("infinity, nan", &[]),
        ] {
            assert_eq!(numbers(text), read, "{text}");
        }
    }

    #[test]
    fn a_readable_score_is_read_and_a_wild_one_is_nothing() {
        for (written, read) in [("7", 0.7), (" 7.5.", 0.75), ("7/10", 0.7), ("85/100", 0.85)] {
            assert_eq!(score(written), read);
        }
        for wild in ["85", "-1", "NaN", "", "1/0", "good"] {
            assert_eq!(score(wild), 0.);
        }
    }
}
