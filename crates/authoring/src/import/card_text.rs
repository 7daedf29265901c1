//! Turns a card's text, which is written as a prompt for role play, into plain statements.

use regex_lite::Captures;

use super::{
    Notes,
    prose::{Pattern, pattern, pieces, tidy},
};

/// Stands for `{{user}}`. A persona cannot know whom they will meet.
const USER: &str = "the visitor";

/// Pieces of a card's text, by what they are good for.
#[derive(Default)]
pub(super) struct Sorted {
    /// What comes before any sample dialogue.
    pub description: Vec<String>,
    /// Lines that are labelled as the personality.
    pub personality: Vec<String>,
    /// What the character says in sample dialogue, and whatever follows that.
    pub rest: Vec<String>,
}

impl Sorted {
    pub fn all(self) -> Vec<String> {
        [self.description, self.personality, self.rest].concat()
    }
}

pub(super) fn sort(text: &str, name: &str, notes: &mut Notes) -> Sorted {
    static ACTION: Pattern = Pattern::new(|| pattern(r#"\*[^*]*\*|["“”]"#));
    static PERSONALITY: Pattern =
        Pattern::new(|| pattern(r"(?i)^(?:[^:.]{0,40}'s )?personality ?: ?(.+)"));

    let (own_turn, users_turn) = (format!("{name}:"), format!("{USER}:"));
    let mut sorted = Sorted::default();
    let mut is_past_description = false;
    for line in expand(text, name, notes).lines().map(str::trim) {
        // A V3 lorebook's decorators tell a front end where to put the entry.
        if line.starts_with("@@") {
            continue;
        }
        if line.eq_ignore_ascii_case("<start>") || line.starts_with(&users_turn) {
            is_past_description = true;
            notes.insert("left out: the user's lines and the actions in sample dialogue".into());
        } else if is_past_description && let Some(speech) = line.strip_prefix(&own_turn) {
            sorted.rest.extend(pieces(&ACTION.replace_all(speech, " ")));
        } else {
            let line = plain(line);
            match PERSONALITY.captures(&line) {
                Some(labelled) => sorted.personality.extend(pieces(&labelled[1])),
                None if is_past_description => sorted.rest.extend(pieces(&line)),
                None => sorted.description.extend(pieces(&line)),
            }
        }
    }
    sorted
}

/// Fills in the names. No other macro has a meaning outside the front end that it was made for.
fn expand(text: &str, name: &str, notes: &mut Notes) -> String {
    static MACRO: Pattern = Pattern::new(|| pattern(r"(?i)\{\{([^{}]*)\}\}|<(bot|char|user)>"));
    let expand = |found: &Captures| {
        let word = found.get(1).or(found.get(2)).map_or("", |it| it.as_str());
        match word.trim().to_lowercase().as_str() {
            "char" | "bot" => name,
            "user" => USER,
            _ => {
                notes.insert("left out: macros other than {{char}} and {{user}}".into());
                ""
            }
        }
    };
    MACRO.replace_all(text, expand).into()
}

/// Makes a sentence of a list such as `[Looks= "tall", "pale"]` or `Looks("tall" + "pale")`.
fn plain(line: &str) -> String {
    static LIST: Pattern = Pattern::new(|| pattern(r#"^[\[{]|^[^.(=]{1,40}(\(|= ?)""#));
    let line = line.replace('*', "");
    let line = line.trim_start_matches(['#', '-', '•', ' ']);
    if !LIST.is_match(line) {
        return line.into();
    }
    let list = (line
        .replace(['[', ']', '{', '}', '"', ')'], "")
        .replace(['=', '('], ": "))
    .replace(" + ", ", ");
    let list = tidy(&list).replace(" :", ":");
    let list = list.trim_end_matches([';', ',']);
    let stop = if list.ends_with(char::is_alphanumeric) {
        "."
    } else {
        ""
    };
    [list, stop].concat()
}
