//! Where each value lies in a file's text, in the same terms for both formats.

use std::ops::Range;

/// A value. RON's `Some(...)` belongs to the [`Item`] around it.
pub(crate) struct Node {
    pub span: Range<usize>,
    pub shape: Shape,
    /// What is between its brackets.
    pub inside: Range<usize>,
    pub items: Vec<Item>,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Shape {
    Leaf,
    List,
    /// A struct or a map.
    Fields,
}

/// An element or a field, without its comma.
pub(crate) struct Item {
    pub span: Range<usize>,
    /// A field's name, and where that ends.
    pub key: Option<(String, usize)>,
    pub value: Node,
}

impl Item {
    pub fn name(&self) -> &str {
        self.key.as_ref().map_or("", |(name, _)| name)
    }

    /// Its names and leaves, in order. All that lies between them is punctuation and comments.
    pub fn literals(&self) -> Vec<Range<usize>> {
        let key = self.key.iter().map(|(_, end)| self.span.start..*end);
        key.chain(self.value.literals()).collect()
    }
}

impl Node {
    pub fn leaf(span: Range<usize>) -> Self {
        Self {
            inside: span.clone(),
            span,
            shape: Shape::Leaf,
            items: Vec::new(),
        }
    }

    /// `open` is where its opening bracket is, which in RON may be after a name.
    pub fn container(shape: Shape, span: Range<usize>, open: usize, items: Vec<Item>) -> Self {
        Self {
            inside: open + 1..span.end - 1,
            span,
            shape,
            items,
        }
    }

    /// As [`Item::literals`].
    pub fn literals(&self) -> Vec<Range<usize>> {
        match self.shape {
            Shape::Leaf => vec![self.span.clone()],
            _ => self.items.iter().flat_map(Item::literals).collect(),
        }
    }

    /// A field by its name, or an element by its index.
    pub fn item(&self, step: &str) -> Option<&Item> {
        match self.shape {
            Shape::List => self.items.get(step.parse::<usize>().ok()?),
            _ => self.items.iter().find(|item| item.name() == step),
        }
    }

    /// Where the field at `path` starts, or else the nearest value that would hold it.
    pub fn offset_of(&self, path: &[impl AsRef<str>]) -> usize {
        let (mut node, mut offset) = (self, self.span.start);
        for step in path {
            let Some(item) = node.item(step.as_ref()) else {
                break;
            };
            (node, offset) = (&item.value, item.span.start);
        }
        offset
    }

    /// The first list or struct that lies inside `levels` others.
    pub fn nested_past(&self, levels: usize) -> Option<&Self> {
        match levels.checked_sub(1) {
            None => Some(self).filter(|_| self.shape != Shape::Leaf),
            Some(left) => (self.items.iter()).find_map(|item| item.value.nested_past(left)),
        }
    }
}

/// The line that holds that byte, from 1.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + (text.bytes().take(offset))
        .filter(|&it| it == b'\n')
        .count()
}
