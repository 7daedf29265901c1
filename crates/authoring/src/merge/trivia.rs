//! The text between values: white space, punctuation and comments.

use std::{iter, ops::Range};

use crate::format::Format;

/// Splits text that holds no string into whole comments and single characters, with their offsets.
pub(super) fn pieces(gap: &str, format: Format) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    iter::from_fn(move || {
        let (start, rest) = (end, &gap[end..]);
        end += if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if rest.starts_with("/*") {
            block_length(rest, format)
        } else {
            rest.chars().next()?.len_utf8()
        };
        Some((start, &gap[start..end]))
    })
}

/// Block comments nest in RON, and not in JSON.
fn block_length(text: &str, format: Format) -> usize {
    let (mut depth, mut length) = (1, 2);
    while depth > 0 && length < text.len() {
        (depth, length) = match text.as_bytes()[length..] {
            [b'*', b'/', ..] => (depth - 1, length + 2),
            [b'/', b'*', ..] if format == Format::Ron => (depth + 1, length + 2),
            _ => (depth, length + 1),
        };
    }
    length
}

/// Where `mark` first occurs outside a comment.
pub(super) fn find(gap: &str, mark: &str, format: Format) -> Option<usize> {
    pieces(gap, format).find_map(|(offset, piece)| (piece == mark).then_some(offset))
}

/// The comments in that part of `text`. `literals` are the part's names and leaves, in order.
pub(super) fn comments(
    text: &str,
    part: Range<usize>,
    literals: Vec<Range<usize>>,
    format: Format,
) -> Vec<&str> {
    let starts = iter::once(part.start).chain(literals.iter().map(|it| it.end));
    let ends = literals.iter().map(|it| it.start).chain([part.end]);
    (starts.zip(ends))
        .flat_map(|(start, end)| pieces(&text[start..end], format))
        .filter_map(|(_, piece)| piece.starts_with('/').then_some(piece))
        .collect()
}
