//! What an agent carries from turn to turn.

use bevy::prelude::*;
use bevy_egui::egui::{Label, Ui};
use bevy_resonant_minds::{Memory, mind::Recollection, prelude::*};

use super::{name_of, turn::facet};
use crate::widgets::{GOOD, section};

/// An agent holds up to 2,000, which is more than a frame can lay out.
const MOST_LINES: usize = 200;

pub(super) fn show(ui: &mut Ui, agent: Entity, world: &mut World) {
    secrets(ui, agent, world);
    let theory = world.get::<TheoryOfMind>(agent).cloned();
    for (partner, estimate) in theory.iter().flat_map(TheoryOfMind::iter) {
        section(ui, &format!("Estimate of {}", name_of(partner, world)));
        for (name, text) in estimate.facets() {
            facet(ui, name, text);
        }
    }
    texts(ui, "True now", world.get::<Facts>(agent).map(|it| &it[..]));
    texts(ui, "News", world.get::<News>(agent).map(|it| &it[..]));

    let Some(memory) = world.get::<Memory>(agent) else {
        return;
    };
    if !memory.summary().text.is_empty() {
        section(ui, "Summary of older lines");
        ui.label(&memory.summary().text);
    }
    let lines = memory.recollections();
    section(ui, &format!("Lines remembered: {}", lines.len()));
    for line in &lines[lines.len().saturating_sub(MOST_LINES)..] {
        let who = match line {
            Recollection::Heard { speaker, .. } => &speaker.name,
            _ => "said",
        };
        facet(ui, who, line.words());
    }
}

fn texts(ui: &mut Ui, title: &str, texts: Option<&[String]>) {
    if let Some(texts) = texts.filter(|it| !it.is_empty()) {
        section(ui, title);
        texts.iter().for_each(|text| drop(ui.label(text)));
    }
}

fn secrets(ui: &mut Ui, agent: Entity, world: &mut World) -> Option<()> {
    let personas = world.resource::<Assets<PersonaAsset>>();
    let persona = personas.get(&world.get::<Agent>(agent)?.persona)?.clone();
    let mut state = world.get_mut::<Secrets>(agent)?;
    if !persona.secrets.is_empty() {
        section(ui, "Secrets");
    }
    for secret in &persona.secrets {
        ui.horizontal_top(|ui| {
            if state.is_released(&secret.id) {
                ui.colored_label(GOOD, "Released");
            } else if ui.button("Release").clicked() {
                state.release(&secret.id);
            }
            ui.add(Label::new(&secret.fact).wrap());
        });
    }
    Some(())
}
