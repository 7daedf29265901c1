//! Reading the JSON object that a model wrote. It may be unfinished or not quite JSON, and have
//! reasoning, prose or a code fence around it.

use resonant_mind::text::{REASONING_TAGS as TAGS, without_reasoning};

const DEEPEST: usize = 16;
/// How many opening braces in prose are tried as the start of the object.
const MOST_TRIES: usize = 32;

/// The values in an answer that may be unfinished. More content only makes them longer. There are
/// none while the object follows prose, which may yet turn out to be reasoning.
pub fn so_far(content: &str, names: &[&str]) -> Option<Vec<String>> {
    Some(Object::read(opening(past_reasoning(content)?)?).values(names))
}

/// The values of the first closed object that has any of them.
pub fn whole(content: &str, names: &[&str]) -> Option<Vec<String>> {
    let text = past_reasoning(content)?;
    let starts = text.match_indices('{').take(MOST_TRIES);
    let mut objects = starts.map(|(at, _)| Object::read(&text[at + 1..]));
    let found = objects.find(|it| it.after.is_some() && names.iter().any(|name| it.has(name)));
    Some(found?.values(names))
}

/// The values of an answer that a server filed as reasoning: the object asked for and nothing else.
pub fn misplaced(reasoning: &str, names: &[&str]) -> Option<Vec<String>> {
    let object = Object::read(opening(reasoning)?);
    let is_alone = object.after?.chars().all(|c| c == '`' || c.is_whitespace());
    (is_alone && names.iter().all(|name| object.has(name))).then(|| object.values(names))
}

pub(super) fn has_tags(content: &str) -> bool {
    (TAGS.iter()).any(|(open, close)| content.contains(open) || content.contains(close))
}

/// What follows the reasoning, unless that is still open. A chat template may have written its
/// opening tag, so a closing one is enough.
fn past_reasoning(mut text: &str) -> Option<&str> {
    for _ in 0..MOST_TRIES {
        // Tags inside the object belong to its values.
        let outside = opening(text).map_or(text, |it| Object::read(it).after.unwrap_or_default());
        let ends = TAGS.iter().filter_map(|(_, tag)| outside.split_once(tag));
        match ends.min_by_key(|(before, _)| before.len()) {
            Some((_, after)) if opening(text).is_none() || after.contains('{') => text = after,
            _ if opening(text).is_none() && has_tags(text) => return None,
            _ => return Some(text),
        }
    }
    None
}

/// What follows the opening brace, if only a code fence comes before it.
fn opening(text: &str) -> Option<&str> {
    let text = text.trim_start();
    let fenced = text.strip_prefix("```");
    let text = fenced.map_or(text, |it| it.trim_start_matches(char::is_alphabetic));
    text.trim_start().strip_prefix('{')
}

struct Object<'a> {
    members: Vec<(String, String)>,
    /// What follows its closing brace, once there is one.
    after: Option<&'a str>,
}

impl<'a> Object<'a> {
    /// Reads from just past the opening brace.
    fn read(text: &'a str) -> Self {
        let mut cursor = Cursor(text);
        let (members, is_closed) = cursor.members(0);
        let after = is_closed.then_some(cursor.0);
        Self { members, after }
    }

    fn get(&self, name: &str) -> Option<&str> {
        let member = (self.members.iter()).find(|(key, _)| key.eq_ignore_ascii_case(name));
        Some(&member?.1)
    }

    fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    fn values(&self, names: &[&str]) -> Vec<String> {
        let value = |name: &&str| without_reasoning(self.get(name).unwrap_or_default());
        names.iter().map(value).collect()
    }
}

/// The text that is still to be read.
struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn eat(&mut self, marks: &[char]) -> bool {
        self.0 = self.0.trim_start();
        let rest = self.0.strip_prefix(marks);
        self.0 = rest.unwrap_or(self.0);
        rest.is_some()
    }

    /// The members of an object or the items of a list, and whether it is closed.
    fn members(&mut self, depth: usize) -> (Vec<(String, String)>, bool) {
        let mut members = Vec::new();
        while !self.0.is_empty() && depth < DEEPEST {
            if self.eat(&['}', ']']) {
                return (members, true);
            }
            if !self.eat(&[',', ':']) {
                let first = self.value(depth);
                members.push(match self.eat(&[':']) {
                    true => (first, self.value(depth)),
                    false => (String::new(), first),
                });
            }
        }
        self.0 = "";
        (members, false)
    }

    /// Any value as text. Only a string counts before it has ended: a 1 may become a 10.
    fn value(&mut self, depth: usize) -> String {
        if self.eat(&['"']) {
            return self.string('"');
        }
        if self.eat(&['\'']) {
            return self.string('\'');
        }
        if self.eat(&['{', '[']) {
            let (members, is_closed) = self.members(depth + 1);
            let values = members.into_iter().map(|(_, value)| value);
            return Vec::from_iter(values.filter(|_| is_closed)).join(", ");
        }
        let end = self.0.find([',', ':', '}', ']', '\n']);
        let (word, rest) = end.map_or(("", ""), |end| self.0.split_at(end));
        self.0 = rest;
        Some(word.trim())
            .filter(|word| *word != "null")
            .unwrap_or_default()
            .into()
    }

    fn string(&mut self, quote: char) -> String {
        let (mut units, mut chars) = (Vec::new(), self.0.chars());
        while let Some(mut c) = chars.next() {
            if c == quote {
                self.0 = chars.as_str();
                return String::from_utf16_lossy(&units);
            }
            if c == '\\' {
                c = match chars.next() {
                    Some('u') => {
                        let digits: String = chars.by_ref().take(4).collect();
                        units.extend(
                            u16::from_str_radix(&digits, 16)
                                .ok()
                                .filter(|_| digits.len() == 4),
                        );
                        continue;
                    }
                    Some('n') => '\n',
                    Some('t' | 'r' | 'b' | 'f') => ' ',
                    Some(escaped) => escaped,
                    None => break,
                };
            }
            units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
        }
        // Half of a surrogate pair or of a tag has to wait for its other half.
        self.0 = "";
        units.pop_if(|unit| (0xd800..0xdc00).contains(unit));
        let mut text = String::from_utf16_lossy(&units);
        let starts_a_tag = |end: &str| {
            let mut tags = TAGS.iter().flat_map(|&(open, close)| [open, close]);
            tags.any(|tag| tag != end && tag.starts_with(end))
        };
        let last = text
            .rfind(['<', '['])
            .filter(|&at| starts_a_tag(&text[at..]));
        text.truncate(last.unwrap_or(text.len()));
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cut_gives_more_of_the_line_and_no_reasoning() {
        let object =
            r#"{"n": [1, {"line": 2}], "line": "Caf\u00e9 \ud83c\udf7a? \"Fine\", {雨} <3"}"#;
        let line = "Café 🍺? \"Fine\", {雨} <3";
        for content in [
            format!("<think>{{\"line\": \"plot\"}}</think>\n```json\n{object}\n```"),
            format!("Perhaps {{\"line\": \"plot\"}}.</think>{object}"),
            format!("<|channel>thought {{\"line\": \"plot\"}}<channel|>{object}"),
            format!("<reasoning>{{\"line\": \"plot\"}}</reasoning>{object}"),
            format!("[THINK]plot[/THINK]{object}<think>plot</think>"),
            object.replace("Caf", "<think>plot</think>Caf"),
        ] {
            let mut shown = String::new();
            for (cut, _) in content.char_indices() {
                let now = so_far(&content[..cut], &["line"])
                    .unwrap_or_default()
                    .concat();
                assert!(now.starts_with(&shown) && line.starts_with(&now), "{now:?}");
                shown = now;
            }
            assert_eq!(shown, line);
            assert_eq!(whole(&content, &["line"]).unwrap(), [line]);
        }
    }

    #[test]
    fn any_text_is_read_without_panic() {
        let parts = [
            "{", "}", "[", "]", "\"", "'", "\\", "\\u", "d83c", "é", ":", ",", " ", "a", "<think>",
            "</think>", "```",
        ];
        let mut random = fastrand::Rng::with_seed(5);
        let mut texts = vec!["{".repeat(50_000)];
        texts.extend((0..5000).map(|_| (0..14).map(|_| random.choice(parts).unwrap()).collect()));
        for text in texts {
            for read in [so_far, whole, misplaced] {
                assert!(read(&format!("{{{text}"), &["a", "b"]).is_none_or(|it| it.len() == 2));
            }
        }
    }
}
