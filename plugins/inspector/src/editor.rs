use bevy_egui::egui::{ComboBox, Grid, Slider, TextEdit, Ui};
use bevy_resonant_minds::mind::{Persona, Secret};

pub(crate) fn persona(ui: &mut Ui, persona: &mut Persona, voices: &[String]) {
    Grid::new("identity").num_columns(2).show(ui, |ui| {
        for (label, text) in [("Name", &mut persona.name), ("Role", &mut persona.role)] {
            ui.label(label);
            ui.add(TextEdit::singleline(text).desired_width(f32::INFINITY));
            ui.end_row();
        }
        ui.label("Portrait");
        portrait(ui, &mut persona.portrait);
        ui.end_row();
        ui.label("Voice");
        ComboBox::from_id_salt("voice")
            .selected_text(persona.voice.as_deref().unwrap_or("any"))
            .show_ui(ui, |ui| {
                ui.selectable_value(&mut persona.voice, None, "any");
                for voice in voices {
                    ui.selectable_value(&mut persona.voice, Some(voice.clone()), voice);
                }
            });
        ui.end_row();
    });
    for (label, text) in [
        ("Background", &mut persona.background),
        ("Personality", &mut persona.personality),
    ] {
        ui.label(label);
        paragraph(ui, text);
    }
    let traits = &mut persona.traits;
    for (label, level) in [
        ("Openness", &mut traits.openness),
        ("Conscientiousness", &mut traits.conscientiousness),
        ("Extraversion", &mut traits.extraversion),
        ("Agreeableness", &mut traits.agreeableness),
        ("Neuroticism", &mut traits.neuroticism),
    ] {
        ui.add(Slider::new(level, 0.0..=1.0).text(label));
    }
    list(ui, "Facts", &mut persona.facts, paragraph);
    list(ui, "Knowledge", &mut persona.knowledge, paragraph);
    list(ui, "Secrets", &mut persona.secrets, secret);
    list(ui, "Goals", &mut persona.goals, paragraph);
}

/// The text applies when the field is left, because each change rigs a face.
fn portrait(ui: &mut Ui, portrait: &mut Option<String>) {
    let id = ui.id().with("portrait");
    let mut typed = ui
        .data_mut(|data| data.remove_temp(id))
        .or(portrait.clone())
        .unwrap_or_default();
    let field = TextEdit::singleline(&mut typed).hint_text("stock:P002, or a picture's path");
    let response = ui.add(field.desired_width(f32::INFINITY));
    if response.lost_focus() {
        *portrait = Some(typed).filter(|typed| !typed.is_empty());
    } else if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed));
    }
}

fn secret(ui: &mut Ui, secret: &mut Secret) {
    let mut cover = secret.cover.take().unwrap_or_default();
    for (label, text) in [
        ("Id", &mut secret.id),
        ("The truth, which no prompt holds", &mut secret.fact),
        ("The cover story", &mut cover),
    ] {
        ui.weak(label);
        paragraph(ui, text);
    }
    secret.cover = Some(cover).filter(|cover| !cover.is_empty());
}

pub(crate) fn paragraph(ui: &mut Ui, text: &mut String) {
    ui.add(
        TextEdit::multiline(text)
            .desired_rows(1)
            .desired_width(f32::INFINITY),
    );
}

pub(crate) fn list<T: Default>(
    ui: &mut Ui,
    title: &str,
    items: &mut Vec<T>,
    edit: fn(&mut Ui, &mut T),
) {
    ui.collapsing(title, |ui| {
        items.retain_mut(|item| {
            edit(ui, item);
            !ui.small_button("Remove").clicked()
        });
        if ui.button("Add").clicked() {
            items.push(T::default());
        }
    });
}
