//! The Edit tab: a draft's form, under the bar that undoes and saves it.

mod file_bar;
mod form;
mod persona;
mod radar;
mod scenario;
mod wares;

use bevy::prelude::*;
use bevy_egui::egui::{ScrollArea, Ui};
use bevy_resonant_minds::prelude::*;

use self::{form::Form, persona::Request};
use crate::{
    errands::{Errand, Errands},
    stage::Stage,
    work::{Focus, Work},
};

pub(crate) fn show(
    ui: &mut Ui,
    work: &mut Work,
    stage: &mut Stage,
    errands: &mut Errands,
    world: &mut World,
) {
    let page = ScrollArea::vertical()
        .id_salt(work.focus)
        .auto_shrink(false);
    match work.focus {
        None => drop(ui.label("Choose a character or a scenario on the left, or press New.")),
        Some(Focus::Persona(id)) => {
            let Some(draft) = file_bar::show(ui, &mut work.personas, id) else {
                return;
            };
            let voices = world.resource::<Models>().voices();
            let page = page.show(ui, |ui| {
                let request = persona::show(ui, &mut draft.value, &voices);
                if let Some(mut goals) = work.agent.and_then(|it| world.get_mut::<Goals>(it)) {
                    let mut edited = goals.0.clone();
                    Form::default().texts(ui, "Goals in this scene", "scene goal", &mut edited);
                    goals
                        .reborrow()
                        .map_unchanged(|it| &mut it.0)
                        .set_if_neq(edited);
                }
                if let Some(mut agent) = work.agent.and_then(|it| world.get_entity_mut(it).ok()) {
                    let before = agent.get::<Wares>().cloned().unwrap_or_default();
                    let mut edited = before.clone();
                    wares::show(ui, &mut edited);
                    ui.weak(
                        "The scene's goals and the wares are the game's, and are not saved here.",
                    );
                    if edited != before {
                        agent.insert(edited);
                    }
                }
                request
            });
            match page.inner {
                Some(Request::Portrait) => errands.ask(Errand::Portrait(id)),
                Some(Request::Mark) => errands.mark(id, draft),
                Some(Request::Hear) => {
                    let line = format!("Hello. My name is {}.", draft.value.name);
                    stage.preview(line.into(), work, world);
                }
                Some(Request::Generate) => errands.generate(id, draft.value.clone(), world),
                None => {}
            }
        }
        Some(Focus::Scenario(id)) => {
            if let Some(draft) = file_bar::show(ui, &mut work.scenarios, id) {
                page.show(ui, |ui| scenario::show(ui, draft, &work.personas));
            }
        }
    }
}
