//! A turn's model calls: when each ran, what it cost, and its exact prompt.

use bevy_egui::egui::{CollapsingHeader, Grid, Rangef, Rect, RichText, Sense, Ui, vec2};
use bevy_resonant_minds::{CallRecord, TurnRecord, mind::Stage};

use crate::widgets::{card, section};

pub(super) fn show(ui: &mut Ui, turn: &TurnRecord) {
    if turn.calls.is_empty() {
        ui.label("No model calls were noted for this turn.");
        return;
    }
    section(ui, "Time and tokens");
    ui.label(format!(
        "The line was ready {:.1} s after the partner's ended, which the upright line marks.",
        turn.seconds.reason
    ));
    waterfall(ui, &turn.calls);

    section(ui, "Prompts");
    for (index, call) in turn.calls.iter().enumerate() {
        let title = format!("{}. {}", index + 1, name(call.stage));
        CollapsingHeader::new(title).show(ui, |ui| {
            let answer = call.answer.as_deref().unwrap_or("The call was cancelled.");
            verbatim(ui, "Prompt", &call.prompt);
            verbatim(ui, "Asked for", &call.asked.join("\n"));
            verbatim(ui, "Answer", answer);
        });
    }
}

fn waterfall(ui: &mut Ui, calls: &[CallRecord]) {
    let first = calls.iter().map(|it| it.start).fold(0., f32::min);
    let last = (calls.iter().map(|it| it.start + it.seconds)).fold(0.001, f32::max);
    let width = (ui.available_width() - 380.).max(80.);
    Grid::new("waterfall").striped(true).show(ui, |ui| {
        for title in ["Call", "", "Seconds", "Read", "Cached", "Written"] {
            ui.weak(title);
        }
        ui.end_row();
        for (index, call) in calls.iter().enumerate() {
            ui.label(format!("{}. {}", index + 1, name(call.stage)));
            let (lane, _) = ui.allocate_exact_size(vec2(width, 14.), Sense::hover());
            let x = |seconds: f32| lane.left() + (seconds - first) / (last - first) * width;
            let span = Rangef::new(x(call.start), x(call.start + call.seconds) + 1.);
            let (painter, visuals) = (ui.painter(), ui.visuals());
            let bar = Rect::from_x_y_ranges(span, lane.y_range());
            painter.rect_filled(bar, 2, visuals.selection.bg_fill);
            painter.vline(x(0.), lane.y_range().expand(4.), (1., visuals.text_color()));
            ui.label(format!("{:.2}", call.seconds));
            for tokens in [call.read, call.cached, call.written] {
                ui.label(tokens.to_string());
            }
            ui.end_row();
        }
    });
}

fn verbatim(ui: &mut Ui, title: &str, text: &str) {
    ui.horizontal(|ui| {
        ui.weak(title);
        if ui.small_button("Copy").clicked() {
            ui.ctx().copy_text(text.into());
        }
    });
    card(ui, |ui| ui.label(RichText::new(text).monospace()));
}

fn name(stage: Stage) -> String {
    match stage {
        Stage::TheoryOfMind => "Theory of Mind".into(),
        stage => format!("{stage:?}"),
    }
}
