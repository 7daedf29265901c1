//! The panel of faces and lines: a test chat, or the conversation that the selected agent is in.

mod faces;
mod lines;
mod rehearsal;

use bevy::prelude::*;
use bevy_egui::egui::{Align, Button, ComboBox, Layout, Panel, TextEdit, Ui};
use bevy_resonant_minds::{Transcript, prelude::*};

use self::{faces::Faces, rehearsal::Rehearsal};
use crate::{
    notices::Notices,
    widgets::was_entered,
    work::{Focus, Work},
};

pub(crate) struct Stage {
    rehearsal: Option<Rehearsal>,
    /// The agent whose own conversation is set aside for a test chat.
    set_aside: Option<Entity>,
    faces: Faces,
    typed: String,
    setting: String,
    goal: String,
    thinking: Thinking,
}

/// What is on the stage.
#[derive(Clone, Default)]
pub(crate) struct Scene {
    pub conversation: Option<Entity>,
    /// Its agents, with the one in focus first.
    pub agents: Vec<Entity>,
    /// How many turns of its transcript are no preview.
    pub turns: usize,
}

impl Stage {
    /// Returns the turn that was clicked.
    pub fn show(&mut self, ui: &mut Ui, work: &mut Work, world: &mut World) -> Option<usize> {
        ui.add_space(4.);
        ui.horizontal(|ui| {
            let is_test = self.is_test(work);
            if ui.selectable_label(is_test, "Test chat").clicked() {
                self.set_aside = work.agent;
            }
            let in_game = Button::selectable(!is_test, "In the game");
            if ui.add_enabled(work.agent.is_some(), in_game).clicked() {
                self.set_aside = None;
            }
        });
        self.prepare(work, world);
        if self.is_test(work) {
            let controls = Panel::bottom("resonant chat").frame(default());
            controls.show(ui, |ui| self.controls(ui, work, world));
        }
        let scene = self.scene(work, world);
        self.faces.show(ui, &scene.agents, world);
        lines::show(ui, &scene, world)
    }

    pub fn scene(&self, work: &Work, world: &World) -> Scene {
        let rehearsal = self.rehearsal.as_ref().filter(|_| self.is_test(work));
        let first = work.agent.filter(|_| !self.is_test(work));
        let joined = first.and_then(|agent| Some(world.get::<InConversation>(agent)?.0));
        let conversation = rehearsal.map(Rehearsal::conversation).or(joined);
        let members = conversation.and_then(|it| world.get::<Members>(it));
        let others = members.into_iter().flat_map(|members| members.iter());
        let others = others.filter(|&it| Some(it) != first && world.get::<Agent>(it).is_some());
        let transcript = conversation.and_then(|it| world.get::<Transcript>(it));
        let turns = transcript.map_or(0, |it| it.turns.len());
        Scene {
            conversation,
            agents: first.into_iter().chain(others).collect(),
            turns: turns.min(rehearsal.and_then(Rehearsal::preview_turn).unwrap_or(turns)),
        }
    }

    /// The stand-in for the persona in focus, which this brings on stage.
    pub fn stand_in(&mut self, work: &mut Work, world: &mut World) -> Option<Entity> {
        self.set_aside = work.agent;
        self.prepare(work, world);
        self.rehearsal.as_ref()?.soloist()
    }

    /// Has the stand-in perform a line that it will not remember.
    pub fn preview(&mut self, line: Line, work: &mut Work, world: &mut World) {
        self.stand_in(work, world);
        work.live.apply_at_once(&work.personas, world);
        if let Some(rehearsal) = &mut self.rehearsal {
            rehearsal.preview(line, world);
        }
    }

    /// Leaves nothing in the world.
    pub fn strike(&mut self, world: &mut World) {
        self.end_rehearsal(world);
        self.faces.keep_only(&[], world);
    }

    fn is_test(&self, work: &Work) -> bool {
        work.agent.is_none() || work.agent == self.set_aside
    }

    fn end_rehearsal(&mut self, world: &mut World) {
        if let Some(rehearsal) = self.rehearsal.take() {
            rehearsal.end(world);
        }
    }

    /// Keeps the rehearsal in step with the focus and with the controls.
    fn prepare(&mut self, work: &mut Work, world: &mut World) {
        if (self.rehearsal.as_ref()).is_some_and(|it| !it.is_of(work.focus, world)) {
            self.end_rehearsal(world);
        }
        if let (None, Some(Focus::Persona(id))) = (&self.rehearsal, work.focus)
            && self.is_test(work)
        {
            self.rehearsal = Rehearsal::chat(id, work, world);
        }
        if let Some(rehearsal) = &self.rehearsal {
            rehearsal.direct(self.thinking, &self.setting, &self.goal, world);
        }
    }

    fn controls(&mut self, ui: &mut Ui, work: &mut Work, world: &mut World) {
        ui.add_space(6.);
        if let Some(Focus::Persona(_)) = work.focus {
            self.chat_field(ui, work, world);
        }
        ui.horizontal(|ui| {
            if let (Some(Focus::Scenario(id)), None) = (work.focus, &self.rehearsal) {
                if ui.button("Play the scenario").clicked() {
                    match Rehearsal::play(id, work, world) {
                        Ok(rehearsal) => self.rehearsal = Some(rehearsal),
                        Err(cause) => world.resource_mut::<Notices>().complain(cause),
                    }
                }
            } else if ui.button("Start over").clicked() {
                self.end_rehearsal(world);
            }
            let ways = ComboBox::from_id_salt("thinking");
            let ways = ways.selected_text(format!("{:?} thinking", self.thinking));
            ways.show_ui(ui, |ui| {
                use Thinking::*;
                for way in [Plain, Quick, Deliberate, Paper] {
                    ui.selectable_value(&mut self.thinking, way, format!("{way:?}"));
                }
            });
        });
        ui.add_space(4.);
    }

    fn chat_field(&mut self, ui: &mut Ui, work: &mut Work, world: &mut World) {
        ui.collapsing("Setting and goal", |ui| {
            let fields = [
                ("Setting", &mut self.setting),
                ("Their goal", &mut self.goal),
            ];
            for (name, text) in fields {
                let label = ui.label(name);
                let field = TextEdit::multiline(text).desired_rows(2);
                (ui.add(field.desired_width(f32::INFINITY))).labelled_by(label.id);
            }
        });
        ui.horizontal(|ui| {
            let label = ui.label("You");
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let send = ui.button("Send");
                let field = TextEdit::singleline(&mut self.typed).char_limit(Line::MAX_CHARS);
                let field = field
                    .hint_text("Say something")
                    .desired_width(f32::INFINITY);
                let field = ui.add(field).labelled_by(label.id);
                if (send.clicked() || was_entered(&field))
                    && !self.typed.trim().is_empty()
                    && let Some(rehearsal) = &mut self.rehearsal
                {
                    work.live.apply_at_once(&work.personas, world);
                    rehearsal.say(std::mem::take(&mut self.typed), world);
                    field.request_focus();
                }
            });
        });
    }
}

impl Default for Stage {
    fn default() -> Self {
        Self {
            rehearsal: None,
            set_aside: None,
            faces: default(),
            typed: default(),
            setting: "A stranger has come up to talk.".into(),
            goal: default(),
            thinking: Thinking::Deliberate,
        }
    }
}
