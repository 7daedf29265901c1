//! The form for an agent's shop.

use bevy_egui::egui::{DragValue, Ui, emath::Numeric};
use bevy_resonant_minds::prelude::*;

use super::form::{self, Form, line};
use crate::widgets::section;

pub(super) fn show(ui: &mut Ui, wares: &mut Vec<Ware>) {
    let form = Form::of(&*wares);
    section(ui, "Wares");
    form::cards(ui, "ware", wares, |ui, index, ware| {
        form.field(
            ui,
            "Ware",
            &format!("{index}.name"),
            line(&mut ware.name, "lantern"),
        );
        ui.horizontal_wrapped(|ui| {
            let label = ui.label("Price");
            ui.add(amount(&mut ware.price)).labelled_by(label.id);
            optional(ui, "Haggles to", &mut ware.limit, ware.price);
            optional(ui, "Stock", &mut ware.stock, 1);
            ui.checkbox(&mut ware.buys, "Buys it");
        });
        form.complain(ui, &format!("{index}.limit"));
    });
    if !wares.is_empty() && ui.button("Copy as JSON").clicked() {
        (ui.ctx()).copy_text(serde_json::to_string_pretty(wares).unwrap_or_default());
    }
}

fn amount(value: &mut impl Numeric) -> DragValue<'_> {
    let drag = DragValue::new(value).range(0..=u32::MAX).speed(0.2);
    drag.clamp_existing_to_range(false)
}

fn optional<T: Numeric>(ui: &mut Ui, label: &str, value: &mut Option<T>, first: T) {
    let mut is_set = value.is_some();
    if ui.checkbox(&mut is_set, label).changed() {
        *value = is_set.then_some(first);
    }
    if let Some(value) = value {
        ui.add(amount(value));
    }
}
