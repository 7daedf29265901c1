//! Takes a list or a struct apart into its items, each with its comments, and lays it out again.

use std::{mem, ops::Range};

use super::{
    style::{Style, fit, indent_at},
    trivia,
};
use crate::{
    format::Format,
    outline::{Item, Node},
};

/// An item of the list or struct as it will be.
pub(super) enum Entry {
    /// The file's item with that index, and its new text.
    Kept(usize, String),
    /// That part of the new print.
    Added(Range<usize>),
}

/// What surrounds an item: `{lead}ITEM{before_comma},{tail}`.
#[derive(Clone, Copy, Default)]
struct Margins<'a> {
    lead: &'a str,
    before_comma: &'a str,
    /// The rest of its last line.
    tail: &'a str,
}

pub(super) struct Layout<'a> {
    text: &'a str,
    node: &'a Node,
    format: Format,
    /// The rest of the opening bracket's line.
    opening: &'a str,
    margins: Vec<Margins<'a>>,
    closing: String,
    /// The indent of an item, if items start lines.
    indent: Option<String>,
    has_trailing_comma: bool,
}

impl<'a> Layout<'a> {
    pub fn of(text: &'a str, node: &'a Node, style: Style) -> Self {
        let format = style.format;
        let starts = node.items.iter().map(|item| item.span.start);
        let mut gap_ends = starts.chain([node.inside.end]);
        let mut gap_from = |start| &text[start..gap_ends.next().unwrap_or(start)];
        let split_line =
            |gap: &'a str| gap.split_at(trivia::find(gap, "\n", format).unwrap_or_default());

        let (opening, mut lead) = split_line(gap_from(node.inside.start));
        let (mut margins, mut indent, mut has_trailing_comma) = (Vec::new(), None, false);
        for item in &node.items {
            if lead.starts_with('\n') {
                indent.get_or_insert_with(|| indent_at(text, item.span.start).to_owned());
            }
            let gap = gap_from(item.span.end);
            let comma = trivia::find(gap, ",", format);
            let (before_comma, rest) = comma.map_or(("", gap), |at| (&gap[..at], &gap[at + 1..]));
            let (tail, next_lead) = split_line(rest);
            margins.push(Margins {
                lead: mem::replace(&mut lead, next_lead),
                before_comma,
                tail,
            });
            has_trailing_comma = comma.is_some();
        }

        let mut closing = lead.to_owned();
        // An empty one has no habits of its own, so it opens up as a print would.
        if node.items.is_empty()
            && let Some(outer) = style.indent_at(text, node.span.start)
        {
            indent = Some([outer, style.indent].concat());
            has_trailing_comma = format == Format::Ron;
            if !closing.starts_with('\n') {
                closing = format!("{}\n{outer}", closing.trim_end());
            }
        }
        Self {
            text,
            node,
            format,
            opening,
            margins,
            closing,
            indent,
            has_trailing_comma,
        }
    }

    pub fn rebuild(&self, entries: &[Entry], print: &str) -> String {
        let mut orphans = self.orphans(entries);
        let mut inside = String::new();
        let mut gap = self.opening.to_owned();
        for (position, entry) in entries.iter().enumerate() {
            let (own, body) = match entry {
                Entry::Kept(index, body) => (Some(*index), body.clone()),
                Entry::Added(part) => (None, fit(print, part.clone(), self.indent.as_deref())),
            };
            if let Some(index) = own {
                gap += &mem::take(&mut orphans[index]);
            }
            inside += &self.join(gap, &self.lead(own, position == 0));
            let margins = own.map(|index| self.margins[index]).unwrap_or_default();
            inside.extend([&body, margins.before_comma]);
            if position + 1 < entries.len() || self.has_trailing_comma {
                inside.push(',');
            }
            gap = margins.tail.into();
        }
        inside += &self.join(gap + &orphans.concat(), &self.closing);

        let Node {
            span, inside: old, ..
        } = self.node;
        let inside = if inside.trim().is_empty() {
            ""
        } else {
            &inside
        };
        [
            &self.text[span.start..old.start],
            inside,
            &self.text[old.end..span.end],
        ]
        .concat()
    }

    /// The comments of removed items, gathered before the next item that stays. The last are those
    /// before the closing bracket.
    fn orphans(&self, entries: &[Entry]) -> Vec<String> {
        let mut stays = vec![false; self.margins.len()];
        for entry in entries {
            if let Entry::Kept(index, _) = entry {
                stays[*index] = true;
            }
        }
        let (mut orphans, mut waiting) = (Vec::new(), String::new());
        for ((item, margins), stays) in self.node.items.iter().zip(&self.margins).zip(stays) {
            if stays {
                orphans.push(mem::take(&mut waiting));
            } else {
                orphans.push(String::new());
                for comment in self.comments_of(item, margins) {
                    waiting = waiting + &self.line_break() + comment;
                }
            }
        }
        orphans.push(waiting);
        orphans
    }

    fn comments_of(&self, item: &Item, margins: &Margins<'a>) -> Vec<&'a str> {
        let in_gap = |gap: &'a str| trivia::comments(gap, 0..gap.len(), Vec::new(), self.format);
        let within = trivia::comments(self.text, item.span.clone(), item.literals(), self.format);
        let after = [margins.before_comma, margins.tail].map(in_gap).concat();
        [in_gap(margins.lead), within, after].concat()
    }

    /// An item keeps its own lead, unless that is mere spacing for a place that it has left.
    fn lead(&self, own: Option<usize>, is_first: bool) -> String {
        if let Some(index) = own
            && let lead = self.margins[index].lead
            && ((index == 0) == is_first || !lead.trim().is_empty())
        {
            return lead.into();
        }
        match (is_first, self.margins.first()) {
            (true, Some(first)) if first.lead.trim().is_empty() => first.lead.into(),
            _ if self.indent.is_some() => self.line_break(),
            (true, _) => String::new(),
            (false, _) => " ".into(),
        }
    }

    /// Keeps a line comment at the end of `gap` from swallowing what follows.
    fn join(&self, gap: String, next: &str) -> String {
        let last = trivia::pieces(&gap, self.format).last();
        if last.is_some_and(|(_, piece)| piece.starts_with("//")) && !next.starts_with('\n') {
            return gap + &self.line_break() + next.trim_start();
        }
        gap + next
    }

    fn line_break(&self) -> String {
        let outer = || indent_at(self.text, self.node.span.start);
        format!("\n{}", self.indent.as_deref().unwrap_or_else(outer))
    }
}
