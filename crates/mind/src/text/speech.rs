//! The one step that turns a model's reply into speech. It goes by marks, not by words, and leaves a
//! clean line as it is.

use super::{bracketed, ends_sentence, sentences};

/// The tags that open and close a model's reasoning.
pub const REASONING_TAGS: [(&str, &str); 5] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<reasoning>", "</reasoning>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel>", "<channel|>"),
];
const END_TOKENS: [&str; 4] = ["<|", "<｜", "</s>", "<end_of_turn>"];
/// What chat formats call their speakers.
const ROLES: [&str; 5] = ["User", "Player", "Human", "Assistant", "System"];
const GROUPS: &str = "()[]**（）【】";
const QUOTES: &str = "\"\"“”„“「」";

/// The text without any reasoning, even if one of its tags is missing.
pub fn without_reasoning(text: &str) -> String {
    let mut text = text.to_owned();
    for (open, close) in REASONING_TAGS {
        while let Some((before, rest)) = text.split_once(open) {
            text = before.to_owned() + rest.split_once(close).map_or("", |(_, after)| after);
        }
        if let Some((_, after)) = text.rsplit_once(close) {
            text = after.into();
        }
    }
    text
}

/// What is meant to be spoken, in whole sentences of `longest` characters at most. `names` are
/// everyone present, the speaker first.
pub(crate) fn spoken_part(raw: &str, names: &[&str], longest: usize) -> String {
    let text = cleaned(raw, names);
    let kept = String::from_iter(text.chars().take(longest));
    // A reply that hit the token cap stops mid-sentence.
    let is_cut = kept.ends_with(|c: char| c.is_alphanumeric() || c == ',')
        || kept.len() < text.len() && !ends_sentence(&kept);
    match but_the_last(&kept) {
        whole if is_cut && !whole.is_empty() => whole.into(),
        _ => kept,
    }
}

/// The sentences of a reply that is still being written, which no further text can change.
pub(crate) fn settled_part(raw: &str, names: &[&str], longest: usize) -> String {
    // What follows a mark decides what it marks.
    let is_mark = |c| c == '<' || GROUPS.contains(c) || QUOTES.contains(c);
    let text = cleaned(raw.split(is_mark).next().unwrap_or_default(), names);
    but_the_last(&String::from_iter(text.chars().take(longest))).into()
}

fn but_the_last(text: &str) -> &str {
    let last = sentences(text).pop().unwrap_or_default();
    text.trim_end().strip_suffix(last).unwrap_or("").trim_end()
}

fn cleaned(raw: &str, names: &[&str]) -> String {
    let text = without_reasoning(raw).replace("**", "*");
    let end = END_TOKENS.iter().filter_map(|it| text.find(it)).min();
    let text = without_markup(&text[..end.unwrap_or(text.len())]);
    let own = names.first().copied().unwrap_or_default();
    let text = without_directions(own_turn(&text, own, names), own);
    let text = match bracketed(text.trim(), QUOTES) {
        Some(("", _, inside, "")) => inside,
        _ => &text,
    };
    Vec::from_iter(text.split_ascii_whitespace()).join(" ")
}

/// A model may put its name first, and may go on to write the next speaker's line.
fn own_turn<'t>(text: &'t str, own: &str, names: &[&str]) -> &'t str {
    let past_label = |text: &'t str, name: &str| {
        let rest = text.trim_start_matches('*').strip_prefix(name)?;
        let rest = rest.trim_start_matches('*').strip_prefix([':', '：'])?;
        Some(rest.strip_prefix("* ").unwrap_or(rest))
    };
    let text = past_label(text.trim(), own).unwrap_or(text.trim());
    let next = text.char_indices().map(|it| it.0).find(|&at| {
        let is_by = |all: &[&str]| all.iter().any(|it| past_label(&text[at..], it).is_some());
        let starts_a_line = || text[..at].trim_end_matches(' ').ends_with('\n');
        is_by(&ROLES) && starts_a_line()
            || is_by(names) && (starts_a_line() || ends_sentence(&text[..at]))
    });
    &text[..next.unwrap_or(text.len())]
}

/// Drops the tags of `[b]my[/b]` and `<i>my</i>`.
fn without_markup(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, opener, tag, after)) = bracketed(rest, "[]<>") {
        let name = tag.trim_start_matches('/').split(['=', ' ']).next();
        let name = name.filter(|it| it.starts_with(char::is_alphabetic));
        kept += match name.is_some_and(|name| text.contains(&format!("{opener}/{name}"))) {
            true => before,
            false => &rest[..rest.len() - after.len()],
        };
        rest = after;
    }
    kept + rest
}

/// Drops `(sighs)` and `*wipes the bar*`, which stand between sentences and are none themselves. An
/// aside stays, and so do the words of `I *never* said that`.
fn without_directions(text: &str, own: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, opener, inside, after)) = bracketed(rest, GROUPS) {
        kept += before;
        let is_emphasis = opener == '*' && inside.trim() == inside;
        let leads_on = after.trim_start().starts_with(char::is_lowercase)
            || after.starts_with([',', '.', '!', '?']);
        let is_said = !inside.starts_with(char::is_lowercase)
            && (own.is_empty() || !inside.starts_with(own))
            && (ends_sentence(inside) || is_emphasis && leads_on);
        let is_between = kept.trim().is_empty() || ends_sentence(&kept);
        if is_said || !is_between || !inside.contains(char::is_alphabetic) {
            kept += match is_emphasis {
                true => inside,
                false => &rest[before.len()..rest.len() - after.len()],
            };
        }
        rest = after;
    }
    kept + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_settled_at_any_cut_starts_the_whole_line() {
        let parts =
            "Dr. |Fine. |Sit| down|! |*nods* |*|(sighs) |\nTom: |3.|50 |é|。|[b]|[/b]|“|<think>";
        let parts = Vec::from_iter(parts.split('|'));
        let (names, mut random, mut settled) = (["Mara", "Tom"], fastrand::Rng::with_seed(5), 0);
        for _ in 0..1500 {
            let raw: String = (0..7).map(|_| parts[random.usize(..parts.len())]).collect();
            let solid = |text: &str| text.replace(char::is_whitespace, "");
            assert_eq!(solid(&sentences(&raw).concat()), solid(&raw));
            let whole = spoken_part(&raw, &names, 30);
            for (cut, _) in raw.char_indices() {
                let start = settled_part(&raw[..cut], &names, 30);
                assert!(whole.starts_with(&start), "{raw:?} cut at {cut}: {start:?}");
                settled += start.len();
            }
        }
        assert!(settled > 0);
    }
}
