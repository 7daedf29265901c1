//! One turn: what was perceived, what was inferred, and what was weighed.

use bevy::prelude::*;
use bevy_egui::egui::{Button, Label, RichText, Ui};
use bevy_resonant_minds::{
    Trace, Transcript, TurnRecord,
    mind::{Manner, Stance},
    prelude::*,
};

use super::replies;
use crate::{
    notices::Notices,
    widgets::{capitalised, section},
};

/// Returns whether the conversation was rewound.
pub(super) fn show(
    ui: &mut Ui,
    conversation: Entity,
    index: usize,
    turn: &TurnRecord,
    world: &mut World,
) -> bool {
    let can_rewind = (world.get::<Trace>(conversation)).is_some_and(|it| it.reaches(index));
    let mut rewind = None;
    ui.horizontal(|ui| {
        ui.label(RichText::new(&turn.speaker).strong().size(15.));
        ui.weak(&turn.emotion);
        let name = if turn.was_thought_up() {
            "Try again"
        } else {
            "Unsay it"
        };
        let again = ui.add_enabled(can_rewind, Button::new(name));
        if (again.on_hover_text("Go back to just before this turn")).clicked() {
            rewind = Some(None);
        }
    });
    match &turn.error {
        Some(error) => ui.colored_label(ui.visuals().error_fg_color, error),
        None => ui.label(RichText::new(&turn.text).size(15.)),
    };
    for listener in &turn.listeners {
        ui.weak(format!("{} felt: {}", listener.name, listener.emotion));
    }

    if let Some(observation) = &turn.observation {
        section(ui, "Perceived");
        facet(ui, "words", &observation.speech);
        facet(ui, "emotion", &observation.emotion);
        facet(ui, "face", &observation.expression);
        if let Some(confidence) = observation.confidence {
            facet(ui, "sure", &format!("{:.0}%", confidence * 100.));
        }
    }
    stakes(ui, turn);
    if let Some(estimate) = &turn.tom {
        let truth = partners_goals(conversation, index, turn, world);
        ui.columns_const(|[left, right]| {
            section(left, "Estimate of the partner");
            for (name, text) in estimate.facets() {
                facet(left, name, text);
            }
            section(right, "The partner's true goal");
            right.vertical(|ui| truth.iter().for_each(|goal| drop(ui.label(goal))));
        });
    }
    if !turn.candidates.is_empty() {
        rewind = rewind.or(replies::show(ui, turn, can_rewind, world).map(Some));
    } else if !turn.was_thought_up() {
        ui.add_space(10.);
        ui.weak("This line was typed or authored, so no replies were weighed.");
    }

    let outcome = rewind.map(|reply| Trace::rewind(world.entity_mut(conversation), index, reply));
    if let Some(Err(error)) = &outcome {
        world.resource_mut::<Notices>().complain(error);
    }
    matches!(outcome, Some(Ok(())))
}

/// What the partner's line was read as, and what was decided about it.
fn stakes(ui: &mut Ui, turn: &TurnRecord) {
    if turn.reading.is_none() && turn.direction.is_none() {
        return;
    }
    let priced = |kind: String, price: Option<f64>| match price {
        Some(price) => format!("{kind} {price}"),
        None => kind,
    };
    section(ui, "Read and decided");
    if let Some(reading) = &turn.reading {
        let read = priced(format!("{:?}", reading.kind), reading.price);
        let sure = reading.certainty * 100.;
        facet(ui, "move", &format!("{read} ({sure:.0}% sure)"));
        match reading.stance {
            Some(Stance::Eager) => {
                facet(ui, "stance", "Eager, so it gives less ground and holds out")
            }
            Some(Stance::Walking) => facet(ui, "stance", "Ready to walk, so it gives more ground"),
            _ => {}
        }
        match reading.manner {
            Some(Manner::Kind) => facet(ui, "manner", "Kind, so its trust rises"),
            Some(Manner::Rude) => facet(ui, "manner", "Rude, so its trust falls"),
            Some(Manner::Afraid) => facet(ui, "manner", "Afraid, so it speaks to that"),
            _ => {}
        }
    }
    if let Some(direction) = &turn.direction {
        facet(
            ui,
            "reply",
            &priced(format!("{:?}", direction.kind), direction.price),
        );
        facet(
            ui,
            "secret",
            direction.secret.as_deref().unwrap_or_default(),
        );
        facet(ui, "fact", direction.fact.as_deref().unwrap_or_default());
    }
    if let Some(deal) = &turn.deal {
        facet(
            ui,
            "deal",
            &format!("{}, toward \"{}\"", deal.price, deal.ware),
        );
    }
    if let Some(deed) = &turn.deed {
        facet(ui, "deed", &format!("{} {}", deed.name, deed.arguments));
    }
}

pub(super) fn facet(ui: &mut Ui, name: &str, text: &str) {
    if !text.is_empty() {
        ui.horizontal_top(|ui| {
            let name = ui.weak(capitalised(name));
            ui.add_space((56. - name.rect.width()).max(0.));
            ui.add(Label::new(text).wrap());
        });
    }
}

/// The goals of whoever was being answered.
fn partners_goals(
    conversation: Entity,
    index: usize,
    turn: &TurnRecord,
    world: &World,
) -> Vec<String> {
    let partner = || {
        let earlier = &world.get::<Transcript>(conversation)?.turns[..index];
        let mut speakers = earlier.iter().rev().filter_map(|it| it.entity);
        let members = world.get::<Members>(conversation)?.iter();
        let partner = (speakers.by_ref().chain(members)).find(|&it| Some(it) != turn.entity)?;
        world.get_entity(partner).ok()
    };
    let Some(partner) = partner() else {
        return vec!["They have left.".into()];
    };
    let Some((agent, goals)) = partner.get::<Agent>().zip(partner.get::<Goals>()) else {
        return vec!["A player's goal is their own.".into()];
    };
    let persona = world.resource::<Assets<PersonaAsset>>().get(&agent.persona);
    let lasting = persona.into_iter().flat_map(|it| &it.goals);
    match Vec::from_iter(goals.iter().chain(lasting).cloned()) {
        goals if goals.is_empty() => vec!["They have none.".into()],
        goals => goals,
    }
}
