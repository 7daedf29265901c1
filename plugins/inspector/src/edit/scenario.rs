//! The form for a scenario.

use bevy_egui::egui::{ComboBox, DragValue, Ui};
use bevy_resonant_minds::mind::{Persona, Scenario};

use super::form::{self, Form, line, paragraph};
use crate::{
    shelf::{Draft, Shelf, path_from},
    widgets::section,
};

pub(super) fn show(ui: &mut Ui, draft: &mut Draft<Scenario>, personas: &Shelf<Persona>) {
    let (scenario, folder) = (&mut draft.value, &draft.folder);
    let form = &Form::of(scenario);
    ui.columns_const(|[left, right]| {
        form.field(left, "Title", "title", line(&mut scenario.title, ""));
        form.field(
            right,
            "Kind",
            "kind",
            line(&mut scenario.kind, "negotiation"),
        );
    });
    let setting = paragraph(&mut scenario.setting, 3);
    form.field(ui, "Setting, which everyone knows", "setting", setting);
    ui.horizontal(|ui| {
        let label = ui.label("Lines at most");
        let turns = DragValue::new(&mut scenario.max_turns).range(1..=1000);
        (ui.add(turns.clamp_existing_to_range(false))).labelled_by(label.id);
    });

    section(ui, "Roles, of which the first opens");
    form::cards(ui, "role", &mut scenario.roles, |ui, index, role| {
        let cast = personas.named_from(folder, &role.persona);
        let name = cast.map(|id| personas.drafts[&id].value.name.as_str());
        let label = ui.label("Persona");
        let list = ComboBox::from_id_salt("persona").width(240.).height(320.);
        let list = list.selected_text(name.unwrap_or(&role.persona));
        let list = list.show_ui(ui, |ui| {
            let drafts = personas.drafts.iter();
            let mut saved = Vec::from_iter(drafts.filter_map(|it| Some((it, it.1.path()?))));
            saved.sort_by_key(|((_, draft), path)| (&draft.value.name, *path));
            for ((&id, draft), path) in saved {
                let text = format!("{}  ({})", draft.value.name, personas.short(path).display());
                if ui.selectable_label(cast == Some(id), text).clicked() {
                    role.persona = path_from(folder, path);
                }
            }
        });
        list.response.labelled_by(label.id);
        form.complain(ui, &format!("roles.{index}.persona"));
        if cast.is_none() && !role.persona.is_empty() {
            ui.colored_label(
                ui.visuals().warn_fg_color,
                "No readable persona has that path.",
            );
        }
        form.field(ui, "Private goal", "", paragraph(&mut role.goal, 2));
        form.field(
            ui,
            "What counts as success",
            "",
            paragraph(&mut role.success, 1),
        );
    });
    form.complain(ui, "roles");
}
