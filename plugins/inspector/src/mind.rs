//! The Mind tab: why an agent said what it did.

mod calls;
mod feelings;
mod memory;
mod replies;
mod turn;

use bevy::prelude::*;
use bevy_egui::egui::{Align, Button, Layout, ScrollArea, Ui};
use bevy_resonant_minds::{Recording, Trace, Transcript, TurnRecord, mind::MemberId, prelude::*};

use crate::{
    errands::{Errand, Errands},
    stage::Scene,
};

#[derive(Default)]
pub(crate) struct MindView {
    page: Page,
    /// With none, it follows the latest turn that was thought up.
    turn: Option<usize>,
    conversation: Option<Entity>,
    /// Whose feelings and memory are shown.
    agent: Option<Entity>,
    /// The game's conversations that were given a trace, and whether each had its own transcript.
    traced: Vec<(Entity, bool)>,
    keeps_tracing: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Page {
    #[default]
    Turn,
    Prompts,
    Feelings,
    Memory,
}

impl MindView {
    pub fn turn_to(&mut self, turn: usize) {
        self.turn = Some(turn);
        if self.page != Page::Prompts {
            self.page = Page::Turn;
        }
    }

    /// Keeps a record of the conversation on stage, whichever tab is open.
    pub fn follow(&mut self, conversation: Option<Entity>, world: &mut World) {
        if self.conversation != conversation {
            (self.conversation, self.turn) = (conversation, None);
        }
        if let Some(Ok(mut conversation)) = conversation.map(|it| world.get_entity_mut(it))
            && !conversation.contains::<Trace>()
        {
            let had_transcript = conversation.contains::<Transcript>();
            self.traced.push((conversation.id(), had_transcript));
            conversation.insert(Trace::default());
        }
    }

    pub fn stop_tracing(&mut self, world: &mut World) {
        if self.keeps_tracing {
            return;
        }
        for (conversation, had_transcript) in self.traced.drain(..) {
            if let Ok(mut conversation) = world.get_entity_mut(conversation) {
                conversation.remove::<Trace>();
                if !had_transcript {
                    conversation.remove::<Transcript>();
                }
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, scene: Scene, errands: &mut Errands, world: &mut World) {
        ui.horizontal(|ui| {
            for page in [Page::Turn, Page::Prompts, Page::Feelings, Page::Memory] {
                ui.selectable_value(&mut self.page, page, format!("{page:?}"));
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if let Some(conversation) = scene.conversation {
                    self.exports(ui, conversation, errands, world);
                }
            });
        });
        ui.separator();
        let page = ScrollArea::vertical()
            .id_salt(self.page as u8)
            .auto_shrink(false);
        if matches!(self.page, Page::Turn | Page::Prompts) {
            let Some((conversation, index, turn)) = self.choose_turn(ui, &scene, world) else {
                ui.label("Nothing has been said since the inspector began to listen.");
                return;
            };
            page.show(ui, |ui| match self.page {
                Page::Turn if turn::show(ui, conversation, index, &turn, world) => self.turn = None,
                Page::Turn => {}
                _ => calls::show(ui, &turn),
            });
        } else if let Some(agent) = self.choose_agent(ui, &scene, world) {
            page.show(ui, |ui| match self.page {
                Page::Feelings => feelings::show(ui, agent, &scene, world),
                _ => memory::show(ui, agent, world),
            });
        }
    }

    fn exports(&mut self, ui: &mut Ui, of: Entity, errands: &mut Errands, world: &mut World) {
        let Ok(mut conversation) = world.get_entity_mut(of) else {
            return;
        };
        let mut is_recording = conversation.contains::<Recording>();
        ui.menu_button("Export", |ui| {
            if ui.button("Transcript…").clicked() {
                errands.ask(Errand::Transcript(of));
            }
            let video = ui.add_enabled(is_recording, Button::new("Video…"));
            if video.on_disabled_hover_text("Tick Record first").clicked() {
                errands.ask(Errand::Video(of));
            }
        });
        if ui.checkbox(&mut is_recording, "Record").changed() {
            match is_recording {
                true => conversation.insert(Recording::default()),
                false => conversation.remove::<Recording>(),
            };
        }
        if self.traced.iter().any(|(traced, _)| *traced == of) {
            (ui.checkbox(&mut self.keeps_tracing, "Keep listening"))
                .on_hover_text("Go on noting each turn while the inspector is closed");
        }
    }

    fn choose_turn(
        &mut self,
        ui: &mut Ui,
        scene: &Scene,
        world: &World,
    ) -> Option<(Entity, usize, TurnRecord)> {
        let conversation = scene.conversation?;
        let turns = world
            .get::<Transcript>(conversation)?
            .turns
            .get(..scene.turns)?;
        let last = turns.len().checked_sub(1)?;
        let latest = turns.iter().rposition(TurnRecord::was_thought_up);
        let index = self.turn.or(latest).unwrap_or(last).min(last);
        ui.horizontal(|ui| {
            if ui.add_enabled(index > 0, Button::new("Earlier")).clicked() {
                self.turn = Some(index - 1);
            }
            if ui.add_enabled(index < last, Button::new("Later")).clicked() {
                self.turn = Some(index + 1);
            }
            if (ui.add_enabled(self.turn.is_some(), Button::new("Latest"))).clicked() {
                self.turn = None;
            }
            ui.label(format!("Turn {} of {}", index + 1, last + 1));
        });
        Some((conversation, index, turns[index].clone()))
    }

    fn choose_agent(&mut self, ui: &mut Ui, scene: &Scene, world: &World) -> Option<Entity> {
        let agent = self.agent.filter(|it| scene.agents.contains(it));
        let agent = agent.or(scene.agents.first().copied());
        ui.horizontal_wrapped(|ui| {
            for &choice in &scene.agents {
                let name = world.get::<Member>(choice).map_or("", |it| &it.name);
                if ui.selectable_label(agent == Some(choice), name).clicked() {
                    self.agent = Some(choice);
                }
            }
            if agent.is_none() {
                ui.label("Nobody is on the stage.");
            }
        });
        agent
    }
}

/// The name of whoever has this id, or else the id.
fn name_of(id: &MemberId, world: &mut World) -> String {
    let mut members = world.query::<&Member>();
    let member = members.iter(world).find(|member| member.id == *id);
    member.map_or_else(|| id.to_string(), |member| member.name.clone())
}
