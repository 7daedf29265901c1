//! Labelled fields, each with its problems beneath it.

use bevy_egui::egui::{Align, Layout, Response, TextEdit, Ui};
use resonant_authoring::{Document, Problem};

use crate::widgets::{card, section};

#[derive(Default)]
pub(super) struct Form(Vec<Problem>);

impl Form {
    pub fn of(document: &impl Document) -> Self {
        Self(document.problems())
    }

    /// `field` is a [`Problem::field`].
    pub fn complain(&self, ui: &mut Ui, field: &str) {
        // The fields below must keep their ids, and so the cursor, as a problem comes and goes.
        let problems = self.0.iter().filter(|problem| problem.field == field);
        match Vec::from_iter(problems.map(|it| it.cause.as_str())).join("\n") {
            causes if causes.is_empty() => ui.skip_ahead_auto_ids(1),
            causes => drop(ui.colored_label(ui.visuals().error_fg_color, causes)),
        }
    }

    pub fn field(&self, ui: &mut Ui, label: &str, field: &str, edit: TextEdit) -> Response {
        let label = ui.label(label);
        let response = ui.add(edit.desired_width(f32::INFINITY));
        self.complain(ui, field);
        response.labelled_by(label.id)
    }

    /// A list of short texts.
    pub fn texts(&self, ui: &mut Ui, title: &str, item: &str, texts: &mut Vec<String>) {
        section(ui, title);
        rows(ui, item, texts, |ui, text| {
            ui.add(paragraph(text, 1).desired_width(f32::INFINITY));
        });
    }
}

pub(super) fn line<'a>(text: &'a mut String, hint: &'a str) -> TextEdit<'a> {
    TextEdit::singleline(text).hint_text(hint)
}

pub(super) fn paragraph(text: &mut String, rows: usize) -> TextEdit<'_> {
    TextEdit::multiline(text).desired_rows(rows)
}

/// Edits an optional text, where an empty one is none.
pub(super) fn optional(value: &mut Option<String>, edit: impl FnOnce(&mut String) -> Response) {
    let mut text = value.clone().unwrap_or_default();
    if edit(&mut text).changed() {
        *value = Some(text).filter(|it| !it.is_empty());
    }
}

/// A row for each item with a button that removes it, and then one that adds another.
pub(super) fn rows<T: Default>(
    ui: &mut Ui,
    item: &str,
    items: &mut Vec<T>,
    mut edit: impl FnMut(&mut Ui, &mut T),
) {
    items.retain_mut(|value| {
        let row = ui.horizontal_top(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                let is_removed = ui.button("Remove").clicked();
                ui.with_layout(Layout::top_down(Align::Min), |ui| edit(ui, value));
                is_removed
            })
        });
        !row.inner.inner
    });
    if ui.button(format!("Add {item}")).clicked() {
        items.push(T::default());
    }
}

/// As [`rows`], for items with several fields. `edit` is also given the index.
pub(super) fn cards<T: Default>(
    ui: &mut Ui,
    item: &str,
    items: &mut Vec<T>,
    mut edit: impl FnMut(&mut Ui, usize, &mut T),
) {
    let mut index = 0;
    rows(ui, item, items, |ui, value| {
        card(ui, |ui| {
            ui.push_id((item, index), |ui| edit(ui, index, value))
        });
        index += 1;
    });
}
