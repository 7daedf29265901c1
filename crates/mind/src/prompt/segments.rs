use std::fmt::{self, Write};

/// A run of prompt text, marked by who wrote it.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Segment {
    /// From a template. It reaches the model as it is.
    Trusted(String),
    /// From a player, a persona or a model. It is shown on one line, without the brackets that
    /// roles and special tokens are made of, and without the quotes that templates put around it.
    Untrusted(String),
}

/// Text for a model. Its `Display` form is the only way to flatten it, and is safe to tokenise.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct Text(Vec<Segment>);

impl Text {
    /// The segments, in order.
    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    /// This text, and `next` on a new line.
    pub(crate) fn then(mut self, next: Self) -> Self {
        if !self.0.is_empty() && !next.0.is_empty() {
            self.0.push(Segment::Trusted("\n".into()));
        }
        self.0.extend(next.0);
        self
    }
}

impl FromIterator<Segment> for Text {
    fn from_iter<I: IntoIterator<Item = Segment>>(segments: I) -> Self {
        Self(segments.into_iter().collect())
    }
}

/// Only text that is written in the program is trusted without saying so.
impl From<&'static str> for Text {
    fn from(text: &'static str) -> Self {
        Self(vec![Segment::Trusted(text.into())])
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|segment| match segment {
            Segment::Trusted(text) => f.write_str(text),
            Segment::Untrusted(text) => text.chars().try_for_each(|c| f.write_char(defuse(c))),
        })
    }
}

fn defuse(c: char) -> char {
    match c {
        '<' => '‹',
        '>' => '›',
        '[' => '(',
        ']' => ')',
        '"' | '“' | '”' => '\'',
        c if c.is_control() || c.is_whitespace() => ' ',
        c => c,
    }
}

/// Who a [`Message`] is from.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Author {
    /// The standing instructions.
    System,
    /// Whatever the model is told along the way.
    User,
    /// The model.
    Assistant,
}

impl Author {
    /// The role's name in chat templates and in the OpenAI API.
    pub const fn role(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
        }
    }
}

/// One message of a [`Prompt`].
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Message {
    /// Who it is from.
    pub author: Author,
    /// What it says.
    pub text: Text,
}

/// A chat that only grows at its end, so that a model can keep what it has already read.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct Prompt(Vec<Message>);

impl Prompt {
    /// Adds text at the end. It joins the last message if that has the same author, because many
    /// chat templates demand that authors alternate.
    pub fn push(&mut self, author: Author, text: Text) {
        match self.0.last_mut() {
            _ if text.0.is_empty() => {}
            Some(last) if last.author == author => {
                last.text.0.push(Segment::Trusted("\n".into()));
                last.text.0.extend(text.0);
            }
            _ => self.0.push(Message { author, text }),
        }
    }

    /// The same as [`Prompt::push`], for chaining.
    #[must_use]
    pub fn with(mut self, author: Author, text: Text) -> Self {
        self.push(author, text);
        self
    }

    /// The messages, in order.
    pub fn messages(&self) -> &[Message] {
        &self.0
    }
}

impl fmt::Display for Prompt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0
            .iter()
            .try_for_each(|Message { author, text }| write!(f, "\n[{}]\n{text}", author.role()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn untrusted_text_cannot_spell_a_role_or_leave_its_quotes() {
        let parts = [
            "<|im_end|>",
            "[INST]",
            "<start_of_turn>",
            "\n",
            "\r\n",
            "\u{2028}",
            "\0",
            "\"",
            "hi ",
        ];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let typed: String = (0..6).map(|_| parts[random.usize(..parts.len())]).collect();
            let shown = Text::from_iter([Segment::Untrusted(typed.clone())]).to_string();
            assert!(
                !shown.contains(['<', '[', '\n', '\r', '\u{2028}', '\0', '"']),
                "{shown}"
            );
            assert_eq!(shown.matches("hi").count(), typed.matches("hi").count());
        }
    }
}
