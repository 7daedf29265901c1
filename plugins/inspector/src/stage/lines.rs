//! What has been said on the stage.

use bevy::prelude::*;
use bevy_egui::egui::{CursorIcon, Label, RichText, ScrollArea, Sense, Ui};
use bevy_resonant_minds::{Animation, Transcript, TurnRecord, face::Activity, prelude::*};

use super::Scene;

/// The Mind tab still reaches older ones.
const MOST_LINES: usize = 200;

/// Returns the turn that was clicked.
pub(super) fn show(ui: &mut Ui, scene: &Scene, world: &mut World) -> Option<usize> {
    let Some(conversation) = scene.conversation else {
        if !scene.agents.is_empty() {
            ui.weak("They are in no conversation.");
        }
        return None;
    };
    let mut clicked = None;
    let page = ScrollArea::vertical().id_salt(conversation);
    page.auto_shrink(false)
        .stick_to_bottom(true)
        .show(ui, |ui| {
            let turns = world
                .get::<Transcript>(conversation)
                .map(|it| &it.turns[..]);
            let turns = turns
                .unwrap_or_default()
                .iter()
                .enumerate()
                .take(scene.turns);
            for (index, turn) in turns.skip(scene.turns.saturating_sub(MOST_LINES)) {
                if line(ui, turn) {
                    clicked = Some(index);
                }
            }
            for &agent in &scene.agents {
                if let Ok(agent) = world.get_entity(agent)
                    && let (Some(member), Some(face)) =
                        (agent.get::<Member>(), agent.get::<Animation>())
                    && face.activity() == Activity::Thinking
                {
                    ui.horizontal(|ui| {
                        ui.spinner();
                        ui.weak(format!("{} is thinking", member.name));
                    });
                }
            }
            if world.get::<Ended>(conversation).is_some() {
                ui.weak("The conversation has ended.");
            } else if world.get::<Stalled>(conversation).is_some() && ui.button("Retry").clicked() {
                world.entity_mut(conversation).remove::<Stalled>();
            }
        });
    clicked
}

/// Returns whether it was clicked.
fn line(ui: &mut Ui, turn: &TurnRecord) -> bool {
    ui.horizontal_wrapped(|ui| {
        ui.strong(&turn.speaker);
        ui.weak(&turn.emotion);
    });
    let text = match &turn.error {
        Some(error) => RichText::new(error).color(ui.visuals().error_fg_color),
        None => RichText::new(&turn.text),
    };
    let text = ui.add(
        Label::new(text)
            .wrap()
            .selectable(false)
            .sense(Sense::click()),
    );
    ui.add_space(4.);
    let text = text.on_hover_cursor(CursorIcon::PointingHand);
    text.on_hover_text("See why they said it").clicked()
}
