//! The replies that an agent weighed, ranked by the weights that it has now.

use bevy::prelude::*;
use bevy_egui::egui::{Align, Button, Layout, ProgressBar, Slider, Ui};
use bevy_resonant_minds::{
    TurnRecord,
    mind::{Candidate, Ensemble},
    prelude::*,
};

use crate::widgets::{GOOD, card, fraction, section};

/// Returns the reply that the writer would have said instead.
pub(super) fn show(
    ui: &mut Ui,
    turn: &TurnRecord,
    can_rewind: bool,
    world: &mut World,
) -> Option<usize> {
    section(ui, "Replies");
    let mut ensemble = Ensemble::default();
    if let Some(reasoning) = turn.entity.and_then(|it| world.get_mut::<Reasoning>(it)) {
        ensemble = reasoning.ensemble;
        weights(ui, &mut ensemble);
        (reasoning.map_unchanged(|it| &mut it.ensemble)).set_if_neq(ensemble);
    }

    let winner = ensemble.choose(&turn.candidates);
    let total = |reply: &Candidate| reply.scores.map(|it| it.weighted(ensemble.weights));
    let mut ranked = Vec::from_iter(turn.candidates.iter().enumerate());
    ranked.sort_by(|(_, a), (_, b)| {
        let by_score = total(b).unwrap_or(-1.).total_cmp(&total(a).unwrap_or(-1.));
        a.vetoed.cmp(&b.vetoed).then(by_score)
    });

    let mut picked = None;
    for (index, reply) in ranked {
        card(ui, |ui| {
            ui.horizontal(|ui| {
                if let Some(total) = total(reply) {
                    ui.strong(format!("{total:.2}"));
                }
                if turn.chosen == Some(index) {
                    ui.colored_label(GOOD, "Said");
                } else if reply.vetoed {
                    ui.colored_label(ui.visuals().error_fg_color, "Vetoed");
                } else if winner == Some(index) {
                    ui.colored_label(ui.visuals().warn_fg_color, "Would win now");
                }
                ui.weak(&reply.emotion);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let instead = Button::new("Say this instead");
                    if turn.chosen != Some(index) && ui.add_enabled(can_rewind, instead).clicked() {
                        picked = Some(index);
                    }
                });
            });
            ui.label(&reply.text);
            match reply.scores {
                Some(scores) => ui.columns(3, |columns| {
                    for (ui, (name, score)) in columns.iter_mut().zip(scores.named()) {
                        let bar = ProgressBar::new(score).text(format!("{name} {score:.2}"));
                        ui.add(bar.corner_radius(3));
                    }
                }),
                None => drop(ui.weak("The judges did not score it.")),
            }
        });
    }
    picked
}

fn weights(ui: &mut Ui, ensemble: &mut Ensemble) {
    let weights = &mut ensemble.weights;
    ui.columns_const(|[first, second, third, fourth]| {
        for (ui, name, weight) in [
            (first, "Empathy weight", &mut weights.empathy),
            (second, "Strategy weight", &mut weights.strategy),
            (third, "Coherence weight", &mut weights.coherence),
        ] {
            labelled(ui, name, fraction(weight));
        }
        let count = Slider::new(&mut ensemble.candidates, 1..=Ensemble::MAX_CANDIDATES);
        labelled(fourth, "Replies to draft", count);
    });
}

fn labelled(ui: &mut Ui, name: &str, slider: Slider) {
    ui.spacing_mut().slider_width = (ui.available_width() - 60.).max(30.);
    let label = ui.label(name);
    ui.add(slider).labelled_by(label.id);
}
