//! How a file is indented, and how new text is made to match.

use std::ops::Range;

use crate::{format::Format, outline::Node};

/// The habits of a whole file.
#[derive(Clone, Copy)]
pub(super) struct Style<'a> {
    pub format: Format,
    /// One level of it.
    pub indent: &'a str,
    is_one_line: bool,
}

impl<'a> Style<'a> {
    pub fn of(text: &'a str, root: &Node, format: Format) -> Self {
        let mut indents = (root.items.iter()).map(|item| indent_at(text, item.span.start));
        let is_one_line = !text[root.span.clone()].contains('\n');
        let indent = (!is_one_line).then(|| indents.find(|indent| !indent.is_empty()));
        Self {
            format,
            indent: indent.flatten().unwrap_or(format.usual_indent()),
            is_one_line,
        }
    }

    /// The indent of the line that holds that byte, unless the file is not laid out in lines.
    pub fn indent_at(self, text: &str, offset: usize) -> Option<&str> {
        (!self.is_one_line).then(|| indent_at(text, offset))
    }
}

pub(super) fn indent_at(text: &str, offset: usize) -> &str {
    let line = text[..offset].rsplit('\n').next().unwrap_or_default();
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// That part of a print, moved to a line with that `indent`, or else put on one line.
pub(super) fn fit(print: &str, part: Range<usize>, indent: Option<&str>) -> String {
    if let Some(indent) = indent {
        let old_break = format!("\n{}", indent_at(print, part.start));
        return print[part].replace(&old_break, &format!("\n{indent}"));
    }
    let mut text = String::new();
    for line in print[part].lines().map(str::trim) {
        if line.starts_with([')', ']', '}']) {
            text.truncate(text.trim_end_matches(',').len());
        } else if text.ends_with(',') {
            text.push(' ');
        }
        text += line;
    }
    text
}
