//! The form for a persona.

use std::collections::BTreeMap;

use bevy_egui::egui::{ComboBox, Grid, Response, Ui};
use bevy_resonant_minds::{
    face::STOCK_PORTRAITS,
    mind::{BigFive, Persona, Release, Secret},
};

use super::{
    form::{self, Form, line, optional, paragraph},
    radar,
};
use crate::widgets::{capitalised, fraction, section};

/// What the form cannot do by itself.
pub(super) enum Request {
    Portrait,
    Mark,
    Hear,
    Generate,
}

pub(super) fn show(ui: &mut Ui, persona: &mut Persona, voices: &[String]) -> Option<Request> {
    let form = &Form::of(persona);
    let mut request = None;
    ui.columns_const(|[left, right]| {
        form.field(left, "Name", "name", line(&mut persona.name, ""));
        form.field(right, "Role", "role", line(&mut persona.role, "innkeeper"));
    });
    ui.columns_const(|[left, right]| {
        let stock = STOCK_PORTRAITS.map(|id| format!("stock:{id}"));
        let browse = choice(left, "Portrait", &mut persona.portrait, &stock, "Picture…");
        if (browse.on_hover_text("Or drop a picture, or a folder of stills, on the window"))
            .clicked()
        {
            request = Some(Request::Portrait);
        }
        if persona.portrait_path().is_some() && left.button("Mark the face…").clicked() {
            request = Some(Request::Mark);
        }
        if choice(right, "Voice", &mut persona.voice, voices, "Hear").clicked() {
            request = Some(Request::Hear);
        }
    });
    let generate = ui.button("Generate the rest").on_hover_text(
        "The language model adds facts, and writes a background, a personality and a secret where \
         there is none",
    );
    if generate.clicked() {
        request = Some(Request::Generate);
    }
    let (background, personality) = (&mut persona.background, &mut persona.personality);
    form.field(ui, "Background", "background", paragraph(background, 3));
    form.field(ui, "Personality", "personality", paragraph(personality, 2));
    form.texts(ui, "Lines in their voice", "example", &mut persona.examples);
    optional(&mut persona.language, |code| {
        form.field(
            ui,
            "Language",
            "",
            line(code, "the game's, or a code such as de"),
        )
    });
    traits(ui, form, &mut persona.traits);

    form.texts(ui, "Goals", "goal", &mut persona.goals);
    section(ui, "Secrets");
    form::cards(ui, "secret", &mut persona.secrets, |ui, index, it| {
        secret(ui, form, index, it);
    });
    form.texts(ui, "Facts about them", "fact", &mut persona.facts);
    form.texts(ui, "What they know", "knowledge", &mut persona.knowledge);
    pronunciations(ui, &mut persona.pronunciations);
    request
}

/// One of `names`, or any, and a button beside it, whose response is returned.
fn choice(
    ui: &mut Ui,
    label: &str,
    value: &mut Option<String>,
    names: &[String],
    button: &str,
) -> Response {
    let label = ui.label(label);
    let row = ui.horizontal(|ui| {
        let width = (ui.available_width() - 90.).clamp(80., 240.);
        let list = ComboBox::from_id_salt(label.id).truncate().width(width);
        let list = list.selected_text(value.as_deref().unwrap_or("Any"));
        ui.scope(|ui| {
            ui.set_max_width(width);
            let list = list.show_ui(ui, |ui| {
                ui.selectable_value(value, None, "Any");
                for name in names {
                    ui.selectable_value(value, Some(name.clone()), name);
                }
            });
            list.response.labelled_by(label.id);
        });
        ui.button(button)
    });
    row.inner
}

fn traits(ui: &mut Ui, form: &Form, traits: &mut BigFive) {
    section(ui, "Big Five");
    let mut levels = [
        ("openness", &mut traits.openness),
        ("conscientiousness", &mut traits.conscientiousness),
        ("extraversion", &mut traits.extraversion),
        ("agreeableness", &mut traits.agreeableness),
        ("neuroticism", &mut traits.neuroticism),
    ];
    ui.horizontal(|ui| {
        ui.spacing_mut().slider_width = (ui.available_width() - 380.).clamp(60., 260.);
        Grid::new("traits").spacing([8., 10.]).show(ui, |ui| {
            for (name, level) in &mut levels {
                let label = ui.label(capitalised(name));
                ui.add(fraction(level)).labelled_by(label.id);
                ui.end_row();
            }
        });
        radar::show(ui, levels.each_ref().map(|(name, level)| (*name, **level)));
    });
    for (name, _) in levels {
        form.complain(ui, &format!("traits.{name}"));
    }
}

fn secret(ui: &mut Ui, form: &Form, index: usize, secret: &mut Secret) {
    let field = |name| format!("secrets.{index}.{name}");
    let id = line(&mut secret.id, "what the game calls it");
    form.field(ui, "Id", &field("id"), id);
    let truth = "The truth, which they cannot tell until it is released";
    form.field(ui, truth, &field("fact"), paragraph(&mut secret.fact, 1));
    optional(&mut secret.cover, |cover| {
        form.field(ui, "What they say instead", "", paragraph(cover, 1))
    });

    let before = secret.release.clone().unwrap_or_default();
    let mut release = before.clone();
    ui.horizontal(|ui| {
        let mut by_trust = release.trust.is_some();
        if ui.checkbox(&mut by_trust, "Released by trust").changed() {
            release.trust = by_trust.then_some(0.8);
        }
        if let Some(trust) = &mut release.trust {
            ui.add(fraction(trust));
        }
    });
    form.complain(ui, &field("release.trust"));
    form::rows(
        ui,
        "evidence that releases it",
        &mut release.evidence,
        |ui, it| {
            ui.add(line(it, "what the game calls it").desired_width(f32::INFINITY));
        },
    );
    if release != before {
        secret.release = Some(release).filter(|it| *it != Release::default());
    }
}

fn pronunciations(ui: &mut Ui, pronunciations: &mut BTreeMap<String, String>) {
    section(ui, "Pronunciations");
    // A map sorts its words and merges twins, so the rows keep their own order while they are edited.
    let id = ui.id().with("pronunciations");
    let as_map = |rows: &[(String, String)]| {
        BTreeMap::from_iter(rows.iter().filter(|(word, _)| !word.is_empty()).cloned())
    };
    let mut rows: Vec<_> = (ui.data_mut(|data| data.remove_temp::<Vec<_>>(id)))
        .filter(|rows| as_map(rows) == *pronunciations)
        .unwrap_or_else(|| pronunciations.clone().into_iter().collect());
    let before = rows.clone();
    form::rows(ui, "pronunciation", &mut rows, |ui, (word, sound)| {
        ui.columns_const(|[left, right]| {
            left.add(line(word, "Siobhan"));
            right.add(line(sound, "shivawn, or /phonemes/"));
        });
    });
    if rows != before {
        *pronunciations = as_map(&rows);
    }
    ui.data_mut(|data| data.insert_temp(id, rows));
}
