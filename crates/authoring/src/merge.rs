//! Carries an edit into a file's own text.
//!
//! The old and the new value are printed in the same way, so wherever the prints agree, the file's
//! text stands, however it spells that value. Where they differ, the new print's text goes in.

mod align;
mod layout;
mod style;
mod trivia;

use std::{collections::HashMap, ops::Range};

use serde::Serialize;

use self::{
    layout::{Entry, Layout},
    style::{Style, fit},
};
use crate::{
    format::Format,
    outline::{Item, Node, Shape},
    reading::Source,
};

/// The text of `file`, which holds `old`, changed to hold `new`. The caller must check that it does.
pub(crate) fn merge<T: Serialize>(
    file: &Source,
    old: &T,
    new: &T,
    format: Format,
) -> Option<String> {
    let root = file.outline.as_ref()?;
    let style = Style::of(&file.text, root, format);
    let old = format.print(old, style.indent).ok()?;
    let new = format.print(new, style.indent).ok()?;
    let (old_root, new_root) = (format.outline(&old).ok()??, format.outline(&new).ok()??);
    let merger = Merger {
        file: &file.text,
        old: &old,
        new: &new,
        style,
    };
    let merged = merger.value(root, Some(&old_root), &new_root);
    Some(merger.splice(0..file.text.len(), root, &merged))
}

/// Every comment of a file, sorted.
pub(crate) fn comments(file: &Source, format: Format) -> Vec<&str> {
    let literals = file.outline.iter().flat_map(Node::literals).collect();
    let mut comments = trivia::comments(&file.text, 0..file.text.len(), literals, format);
    comments.sort_unstable();
    comments
}

struct Merger<'a> {
    file: &'a str,
    old: &'a str,
    new: &'a str,
    style: Style<'a>,
}

impl Merger<'_> {
    /// There is no `old` for a field that is not printed while it is empty.
    fn value(&self, file: &Node, old: Option<&Node>, new: &Node) -> String {
        if old.is_some_and(|old| self.is_same(old, new)) {
            return self.file[file.span.clone()].into();
        }
        let old = old.map_or(&[][..], |old| &old.items);
        let entries = match (file.shape, new.shape) {
            (Shape::Fields, Shape::Fields) => self.fields(&file.items, old, &new.items),
            (Shape::List, Shape::List) if file.items.len() == old.len() => {
                self.elements(&file.items, old, &new.items)
            }
            _ => {
                let indent = self.style.indent_at(self.file, file.span.start);
                return fit(self.new, new.span.clone(), indent);
            }
        };
        Layout::of(self.file, file, self.style).rebuild(&entries, self.new)
    }

    fn fields(&self, file: &[Item], old: &[Item], new: &[Item]) -> Vec<Entry> {
        let (in_file, in_old, in_new) = (by_name(file), by_name(old), by_name(new));

        // A new field goes after the one that precedes it in print, of those that the file has.
        let mut added = HashMap::<_, Vec<_>>::new();
        let mut previous = None;
        for field in new {
            let old = in_old.get(field.name());
            if in_file.contains_key(field.name()) {
                previous = Some(field.name());
            } else if !old.is_some_and(|old| self.is_same(&old.value, &field.value)) {
                let entry = Entry::Added(field.span.clone());
                added.entry(previous).or_default().push(entry);
            }
        }

        let mut entries = added.remove(&None).unwrap_or_default();
        for (index, field) in file.iter().enumerate() {
            let name = field.name();
            entries.extend(match (in_old.get(name), in_new.get(name)) {
                (old, Some(new)) => Some(Entry::Kept(index, self.item(field, old.copied(), new))),
                (Some(_), None) => None,
                // Neither print has it, so it is unknown or empty.
                (None, None) => Some(Entry::Kept(index, self.file[field.span.clone()].into())),
            });
            entries.extend(added.remove(&Some(name)).unwrap_or_default());
        }
        entries
    }

    fn elements(&self, file: &[Item], old: &[Item], new: &[Item]) -> Vec<Entry> {
        let contents = |print, items: &[Item]| {
            Vec::from_iter(items.iter().map(|item| content(print, &item.value)))
        };
        let origins = align::origins(&contents(self.old, old), &contents(self.new, new));
        let entries = new.iter().zip(origins).map(|(new, origin)| match origin {
            Some(index) => Entry::Kept(index, self.item(&file[index], Some(&old[index]), new)),
            None => Entry::Added(new.span.clone()),
        });
        entries.collect()
    }

    fn item(&self, file: &Item, old: Option<&Item>, new: &Item) -> String {
        let value = self.value(&file.value, old.map(|old| &old.value), &new.value);
        self.splice(file.span.clone(), &file.value, &value)
    }

    /// That part of the file, with `text` in the place of `node`.
    fn splice(&self, part: Range<usize>, node: &Node, text: &str) -> String {
        let before = &self.file[part.start..node.span.start];
        [before, text, &self.file[node.span.end..part.end]].concat()
    }

    fn is_same(&self, old: &Node, new: &Node) -> bool {
        self.old[old.span.clone()] == self.new[new.span.clone()]
    }
}

fn by_name(fields: &[Item]) -> HashMap<&str, &Item> {
    fields.iter().map(|field| (field.name(), field)).collect()
}

/// Its leaves alone, because the names of fields would make any two structs look alike.
fn content(text: &str, node: &Node) -> String {
    match node.shape {
        Shape::Leaf => text[node.span.clone()].trim_matches('"').to_owned() + "\n",
        _ => (node.items.iter().map(|item| content(text, &item.value))).collect(),
    }
}
