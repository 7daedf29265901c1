//! Undo, redo and save, and what is wrong with the file.

use bevy_egui::egui::{Align, Button, Key, Label, Layout, Modifiers, RichText, Ui};

use crate::{
    shelf::{Clash, Draft, DraftId, Save, Shelf, Shelved},
    widgets::card,
};

/// Returns the draft, unless it has been discarded.
pub(super) fn show<'a, T: Shelved>(
    ui: &mut Ui,
    shelf: &'a mut Shelf<T>,
    id: DraftId,
) -> Option<&'a mut Draft<T>> {
    let path = shelf.drafts.get(&id)?.path();
    let path = path.map(|it| shelf.short(it).display().to_string());
    let draft = shelf.drafts.get_mut(&id)?;
    draft.note_edits(ui.input(|input| input.time));
    let problems = draft.value.problems();

    let (mut save, mut is_discarded) = (None, false);
    ui.horizontal(|ui| {
        // Ctrl+Z would also match with Shift held, so redo is read first.
        let redo_keys =
            shortcut(ui, Modifiers::SHIFT, Key::Z) | shortcut(ui, Modifiers::NONE, Key::Y);
        let undo_keys = shortcut(ui, Modifiers::NONE, Key::Z);
        let save_keys = shortcut(ui, Modifiers::NONE, Key::S);
        let mut pressed = |name, is_enabled, keys| {
            ui.add_enabled(is_enabled, Button::new(name)).clicked() || is_enabled && keys
        };
        if pressed("Save", draft.is_unsaved() && problems.is_empty(), save_keys) {
            save = Some(Save::UnlessChanged);
        }
        if pressed("Undo", draft.can_undo(), undo_keys) {
            draft.undo();
        }
        if pressed("Redo", draft.can_redo(), redo_keys) {
            draft.redo();
        }
        if path.is_some() && pressed("Revert", draft.is_unsaved(), false) {
            draft.revert();
        }
        if draft.is_unsaved() {
            ui.colored_label(ui.visuals().warn_fg_color, "• Unsaved");
        }
        if let Some(problem) = problems.first() {
            let count = RichText::new(format!("{} to mend", problems.len()));
            (ui.label(count.color(ui.visuals().error_fg_color))).on_hover_text(&problem.cause);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| match &path {
            Some(path) => drop(ui.add(Label::new(RichText::new(path).weak()).truncate())),
            None => {
                ui.menu_button("Discard", |ui| {
                    is_discarded = ui.button("Discard it for good").clicked();
                });
            }
        });
    });
    if draft.clash.is_some() && card(ui, |ui| settle(ui, draft)).inner {
        save = Some(Save::Overwriting);
    }
    if !draft.warnings.is_empty() {
        let title = format!("Warnings about the file ({})", draft.warnings.len());
        ui.collapsing(
            RichText::new(title).color(ui.visuals().warn_fg_color),
            |ui| {
                for warning in draft.warnings.iter().take(8) {
                    ui.label(warning);
                }
            },
        );
    }
    ui.separator();

    if let Some(how) = save {
        shelf.save(id, how);
    }
    if is_discarded {
        shelf.drafts.remove(&id);
    }
    shelf.drafts.get_mut(&id)
}

/// Returns whether the writer wants their version written over the file.
fn settle<T: Shelved>(ui: &mut Ui, draft: &mut Draft<T>) -> bool {
    let what = match &draft.clash {
        Some(Clash::Unreadable(error)) => {
            format!("The file no longer reads, so this is the last good version. {error}")
        }
        Some(Clash::Changed(_)) => "The file has changed on disk, and so has this draft.".into(),
        _ => "The file has been deleted.".into(),
    };
    ui.colored_label(ui.visuals().warn_fg_color, what);
    let choices = ui.horizontal(|ui| {
        let keeps_mine = ui.button("Keep mine").clicked();
        if matches!(draft.clash, Some(Clash::Changed(_))) && ui.button("Take theirs").clicked() {
            draft.take_theirs();
        }
        keeps_mine
    });
    choices.inner
}

/// Ctrl, or Command, with a key. A field in another window, such as the game's, keeps its own.
fn shortcut(ui: &Ui, also: Modifiers, key: Key) -> bool {
    let focused = ui.memory(|memory| memory.focused());
    let focused = focused.and_then(|id| ui.ctx().read_response(id));
    focused.is_none_or(|field| field.layer_id == ui.layer_id())
        && ui.input_mut(|input| input.consume_key(Modifiers::COMMAND | also, key))
}
