//! Turning a model's raw words into something to say aloud.

pub(crate) mod numbers;
pub(crate) mod topics;

pub(crate) use self::{numbers::numbers, topics::topics};

/// Words whose full stop does not end a sentence.
const TITLES: [&str; 14] = [
    "mr", "mrs", "ms", "dr", "st", "prof", "capt", "sgt", "lt", "col", "gen", "mt", "vs", "approx",
];
/// Fewer words in a row than this are shared by chance.
const RUN: usize = 3;
const STOPS: [char; 7] = ['.', '!', '?', '…', '。', '！', '？'];
const JOINTS: [&str; 5] = [",", " and", " but", " while", " because"];
const CLOSERS: [char; 5] = ['"', '\'', '”', '’', ')'];

/// Cuts text into its sentences.
pub fn sentences(text: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut start = 0;
    for (at, _) in text.match_indices(char::is_whitespace) {
        let (before, after) = (text[start..at].trim(), text[at..].trim_start());
        if ends_sentence(before) && !after.starts_with(char::is_lowercase) {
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
        initial || TITLES.iter().any(|title| title.eq_ignore_ascii_case(word))
    });
    text.ends_with(STOPS) && !abbreviated
}

/// Reads a judge's score out of ten, such as `7`, `7.5` or `7/10`, as a fraction. One that is out
/// of range or unreadable is 0, so that it cannot win.
pub fn score(written: &str) -> f32 {
    let number = |text: &str| {
        let text = text.trim_start_matches(|c: char| !c.is_ascii_digit() && c != '-');
        let end = text.find(|c: char| !c.is_ascii_digit() && !"-.".contains(c));
        let digits = &text[..end.unwrap_or(text.len())];
        digits.trim_end_matches('.').parse::<f32>().ok()
    };
    let scale = written.split_once('/').and_then(|(_, scale)| number(scale));
    let score = number(written).map(|score| score / scale.unwrap_or(10.));
    score.filter(|it| (0.0..=1.0).contains(it)).unwrap_or(0.)
}

/// Leaves what is meant to be spoken. `names` are everyone present, the speaker first.
pub(crate) fn spoken_part(raw: &str, names: &[impl AsRef<str>]) -> String {
    let text = cleaned(raw, names);
    let mut whole = sentences(&text);
    // A reply that hit the token cap stops mid-sentence.
    if whole.len() > 1 && !ends_sentence(&text) {
        whole.pop();
    }
    whole.join(" ")
}

/// The sentences of a reply that is still being written, which no further text can change.
pub(crate) fn settled_part(raw: &str, names: &[impl AsRef<str>]) -> String {
    // What follows an asterisk decides whether it marks an action or an emphasis.
    let undecided = raw.trim_end().ends_with('*') || raw.matches('*').count() % 2 == 1;
    let text = cleaned(if undecided { "" } else { raw }, names);
    let mut whole = sentences(&text);
    whole.pop();
    whole.join(" ")
}

fn cleaned(raw: &str, names: &[impl AsRef<str>]) -> String {
    let mut text = raw.trim();
    if let Some(rest) = names
        .first()
        .and_then(|own| text.strip_prefix(own.as_ref())?.strip_prefix(':'))
    {
        text = rest;
    }
    // A model sometimes goes on to write the next speaker's line.
    for name in names {
        let label = format!("{}:", name.as_ref());
        let mut labels = text.match_indices(&label).map(|(at, _)| &text[..at]);
        let starts_a_line =
            |before: &&str| before.trim_end_matches(' ').ends_with('\n') || ends_sentence(before);
        text = labels.find(starts_a_line).unwrap_or(text);
    }
    let text = without_directions(text).replace(['"', '“', '”'], "");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Drops `(sighs)`, `[laughs]` and `*wipes the bar*`, but keeps the word in `I *never* said that`.
fn without_directions(text: &str) -> String {
    let mut kept = String::new();
    let mut rest = text;
    while let Some(open) = rest.find(['(', '[', '*']) {
        kept += &rest[..open];
        let closer = match &rest[open..=open] {
            "(" => ')',
            "[" => ']',
            _ => '*',
        };
        let inner = rest[open + 1..].trim_start_matches('*');
        let (inner, after) = inner.split_once(closer).unwrap_or((inner, ""));
        rest = after.trim_start_matches('*');
        let mid_sentence = !kept.trim().is_empty() && !ends_sentence(&kept);
        let leads_on = rest
            .trim_start()
            .starts_with(|c: char| c.is_lowercase() || ",.!?".contains(c));
        if closer == '*' && (mid_sentence || leads_on) {
            kept += inner;
        } else if leads_on && !rest.starts_with(' ') {
            kept.truncate(kept.trim_end().len());
        }
    }
    kept + rest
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

/// The sentence without any of `openers` that it starts with, as in "Well, Tom, it is late."
pub(crate) fn without_openers(sentence: &str, openers: &[String]) -> String {
    // A name may come with a title, as in "Dear Tom".
    let is_opener = |words: &str, it: &str| {
        let titled = words
            .split_once(' ')
            .filter(|(_, name)| name.starts_with(char::is_uppercase));
        it.eq_ignore_ascii_case(words) || titled.is_some_and(|(_, name)| name == it)
    };
    let mut rest = sentence;
    while let Some((first, after)) = rest.split_once(", ")
        && openers.iter().any(|it| is_opener(first, it))
    {
        rest = after;
    }
    let mut letters = rest.chars();
    match letters.next().filter(|_| rest != sentence) {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => sentence.into(),
    }
}

/// Whether `sentence` says little that `earlier` did not.
pub(crate) fn repeats(sentence: &str, earlier: &str) -> bool {
    let has_no_new_number = numbers(sentence)
        .iter()
        .all(|it| numbers(earlier).contains(it));
    words(sentence).len() > RUN && echoed_share(sentence, &[earlier]) > 0.5 && has_no_new_number
}

/// The share of the runs of words in `line` that are in any of `earlier`.
pub(crate) fn echoed_share(line: &str, earlier: &[impl AsRef<str>]) -> f32 {
    let (line, earlier) = (words(line), earlier.iter().map(|it| words(it.as_ref())));
    let earlier = Vec::from_iter(earlier);
    let is_old =
        |run: &&[String]| (earlier.iter()).any(|it| it.windows(RUN).any(|old| old == *run));
    line.windows(RUN).filter(is_old).count() as f32 / line.windows(RUN).len().max(1) as f32
}

/// Whether `sentence` is lifted word for word from `source`.
pub(crate) fn recites(sentence: &str, source: &str) -> bool {
    words(sentence).len() >= RUN && has_phrase(source, sentence)
}

/// Whether the words of `phrase` come one after another in `text`.
pub fn has_phrase(text: &str, phrase: &str) -> bool {
    let phrase = words(phrase);
    !phrase.is_empty() && words(text).windows(phrase.len()).any(|run| run == phrase)
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles_times_and_prices_do_not_end_sentences() {
        for one in [
            "Dr. Vale left at 6 a.m. today.",
            "Ale is 3.50 tonight.",
            "Ask J. Reed.",
        ] {
            assert_eq!(sentences(one), [one]);
        }
        assert_eq!(
            sentences("No. So do I. \"Really?\"  Well... maybe. 12 silver"),
            [
                "No.",
                "So do I.",
                "\"Really?\"",
                "Well... maybe.",
                "12 silver"
            ]
        );
    }

    #[test]
    fn only_speech_is_kept() {
        for (raw, spoken) in [
            ("Fine. *wipes the bar* (sighs) Sit.", "Fine. Sit."),
            ("I *never* said that", "I never said that"),
            ("**Never** say that.", "Never say that."),
            ("Sit down (gestures), please. [pause", "Sit down, please."),
            ("Mara: \"Ten silver.\"\nTom: Too much!", "Ten silver."),
            ("Listen, Tom: it is late.", "Listen, Tom: it is late."),
            ("It is late. And the thing about the", "It is late."),
            ("*nods*", ""),
        ] {
            assert_eq!(spoken_part(raw, &["Mara", "Tom"]), spoken);
        }
    }

    #[test]
    fn openers_are_dropped_only_before_a_comma() {
        let openers = ["Tom", "well"].map(String::from);
        assert_eq!(
            without_openers("Well, Mr. Tom, it is late.", &openers),
            "It is late."
        );
        assert_eq!(
            without_openers("Tom is late, sir.", &openers),
            "Tom is late, sir."
        );
    }

    #[test]
    fn a_cut_off_sentence_ends_on_a_whole_clause() {
        assert_eq!(closed("a dry, warm bed, and to be"), "a dry, warm bed.");
        assert_eq!(closed("a dry, warm bed."), "a dry, warm bed.");
    }

    #[test]
    fn any_text_is_cut_without_loss_or_panic() {
        let parts = [
            "Dr.", " ", "\n", "é", "。", "*", "(", ")", "[", "Tom:", "A", "b", ".", "”", "\u{a0}",
        ];
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..3000 {
            let text: String = (0..12)
                .map(|_| parts[random.usize(..parts.len())])
                .collect();
            let solid = |text: &str| text.replace(char::is_whitespace, "");
            assert_eq!(solid(&sentences(&text).concat()), solid(&text));
            assert!(!spoken_part(&text, &["Mara", "Tom"]).contains('\n'));
        }
    }

    #[test]
    fn what_is_settled_at_any_cut_starts_the_whole_line() {
        let parts = [
            "Dr. ", "Fine. ", "Sit", " down", "! ", "*nods* ", "*never*", "(sighs) ", "\nTom: ",
            "3.", "50 ", "é", "a.m. ",
        ];
        let (names, mut random, mut settled) = (["Mara", "Tom"], fastrand::Rng::with_seed(5), 0);
        for _ in 0..1500 {
            let raw: String = (0..7).map(|_| parts[random.usize(..parts.len())]).collect();
            let whole = spoken_part(&raw, &names);
            for (cut, _) in raw.char_indices() {
                let start = settled_part(&raw[..cut], &names);
                assert!(whole.starts_with(&start), "{raw:?} cut at {cut}: {start:?}");
                settled += start.len();
            }
        }
        assert!(settled > 0);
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

    #[test]
    fn a_reworded_line_repeats_and_a_short_or_new_one_does_not() {
        let earlier = "The room is twelve silver for the night.";
        assert!(repeats(
            "Well, the room is twelve silver for the night!",
            earlier
        ));
        assert!(!repeats("For you, the room is ten.", earlier));
        assert!(!repeats("The room?", earlier));
        assert!(!repeats(
            "Well then, the room is twelve silver for the night, or 9.",
            earlier
        ));
    }
}
