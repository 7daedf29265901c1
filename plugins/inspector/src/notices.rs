//! The status bar: what has just happened, and what the models are doing.

use std::{collections::VecDeque, fmt::Display};

use bevy::prelude::*;
use bevy_egui::egui::{Align, Label, Layout, Popup, ProgressBar, RichText, ScrollArea, Ui};
use bevy_resonant_minds::prelude::*;

use crate::Inspector;

const KEPT: usize = 200;

#[derive(Default, Resource)]
pub(crate) struct Notices(VecDeque<Notice>);

struct Notice {
    text: String,
    is_fault: bool,
}

impl Notices {
    pub fn tell(&mut self, text: impl Display) {
        self.push(text.to_string(), false);
    }

    pub fn complain(&mut self, fault: impl Display) {
        self.push(fault.to_string(), true);
    }

    fn push(&mut self, text: String, is_fault: bool) {
        self.0.truncate(KEPT - 1);
        self.0.push_front(Notice { text, is_fault });
    }
}

impl Notice {
    fn styled(&self, ui: &Ui) -> RichText {
        let text = RichText::new(&self.text);
        match self.is_fault {
            true => text.color(ui.visuals().error_fg_color),
            false => text,
        }
    }
}

pub(crate) fn note_failure(
    failure: On<Failed>,
    inspector: Res<Inspector>,
    mut notices: ResMut<Notices>,
    members: Query<&Member>,
) {
    match members.get(failure.entity) {
        _ if !inspector.open => {}
        Ok(member) => notices.complain(format_args!("{}: {}", member.name, failure.error)),
        Err(_) => notices.complain(&failure.error),
    }
}

pub(crate) fn status_bar(ui: &mut Ui, world: &World) {
    let (Notices(notices), models) = (world.resource(), world.resource::<Models>());
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            Popup::menu(&ui.button("Messages")).show(|ui| {
                ui.set_width(560.);
                ScrollArea::vertical().max_height(320.).show(ui, |ui| {
                    for notice in notices {
                        ui.add(Label::new(notice.styled(ui)).wrap());
                    }
                    if notices.is_empty() {
                        ui.weak("Nothing yet.");
                    }
                });
            });
            if let Some(progress) = models.progress().first() {
                let bar = ProgressBar::new(progress.fraction()).text(progress.to_string());
                ui.add(bar.desired_width(380.));
            } else if models.is_loading() {
                ui.label("Loading a model");
                ui.spinner();
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                if let Some(latest) = notices.front() {
                    ui.add(Label::new(latest.styled(ui)).truncate());
                }
            });
        });
    });
}
