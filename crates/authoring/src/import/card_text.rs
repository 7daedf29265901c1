//! Turns a card's text, which is written as a prompt for role play, into plain statements.

use regex_lite::Captures;

use super::{
    Notes,
    prose::{Pattern, pattern, pieces, tidy},
};

/// Stands for `{{user}}`. A persona cannot know whom they will meet.
const USER: &str = "the visitor";

const MOST_EXAMPLES: usize = 8;
const LONGEST_EXAMPLE: usize = 200;

static ACTION: Pattern = Pattern::new(|| pattern(r#"\*[^*]*\*|["“”]"#));

/// Pieces of a card's text, by what they are good for.
#[derive(Default)]
pub(super) struct Sorted {
    /// What comes before any sample dialogue.
    pub description: Vec<String>,
    /// Lines that are labelled as the personality.
    pub personality: Vec<String>,
    /// Lines that are labelled as secrets, which no prompt may hold.
    pub secrets: Vec<String>,
    /// What the character says in sample dialogue, and whatever follows that.
    pub rest: Vec<String>,
}

impl Sorted {
    /// All but the secrets.
    pub fn all(self) -> Vec<String> {
        [self.description, self.personality, self.rest].concat()
    }
}

pub(super) fn sort(text: &str, name: &str, notes: &mut Notes) -> Sorted {
    static PERSONALITY: Pattern =
        Pattern::new(|| pattern(r"(?i)^(?:[^:.]{0,40}'s )?personality ?: ?(.+)"));
    static SECRET: Pattern = Pattern::new(|| pattern(r"(?i)^(?:[^:.]{0,40}'s )?secrets? ?: ?(.+)"));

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
                None if let Some(labelled) = SECRET.captures(&line) => {
                    sorted.secrets.push(tidy(&labelled[1]));
                }
                None if is_past_description => sorted.rest.extend(pieces(&line)),
                None => sorted.description.extend(pieces(&line)),
            }
        }
    }
    sorted
}

/// What the character says aloud in each of their turns of sample dialogue.
pub(super) fn examples(text: &str, name: &str, notes: &mut Notes) -> Vec<String> {
    static QUOTED: Pattern = Pattern::new(|| pattern(r#"["“]([^"“”]+)["”]"#));

    let (own_turn, users_turn) = (format!("{name}:"), format!("{USER}:"));
    let (mut turns, mut is_theirs) = (vec![String::new()], true);
    for line in expand(text, name, notes).lines().map(str::trim) {
        let own = line.strip_prefix(&own_turn);
        if own.is_some() || line.eq_ignore_ascii_case("<start>") {
            turns.push(own.unwrap_or_default().into());
            is_theirs = true;
        } else if line.starts_with(&users_turn) {
            is_theirs = false;
            notes.insert("left out: the user's lines and the actions in sample dialogue".into());
        } else if let Some(turn) = turns.last_mut().filter(|_| is_theirs) {
            *turn += &format!(" {line}");
        }
    }
    let spoken = turns.iter().map(|turn| {
        // Where speech is in quotes, the rest is narration.
        let quoted = Vec::from_iter(QUOTED.captures_iter(turn).map(|it| it[1].to_owned()));
        let speech = if quoted.is_empty() {
            turn
        } else {
            &quoted.join(" ")
        };
        let (speech, mut length) = (tidy(&ACTION.replace_all(speech, " ")), 0);
        let sentences = resonant_mind::text::sentences(&speech).into_iter();
        let fits = |it: &&str| {
            length += it.len();
            length == it.len() || length <= LONGEST_EXAMPLE
        };
        Vec::from_iter(sentences.take_while(fits)).join(" ")
    });
    (spoken.filter(|it| !it.is_empty()).take(MOST_EXAMPLES)).collect()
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
