//! The list of live agents and of files, and the ways to add to it.

use bevy::prelude::*;
use bevy_egui::egui::{
    Align, Button, CollapsingHeader, Label, Layout, RichText, ScrollArea, TextEdit, Ui,
};
use bevy_resonant_minds::{mind::Scenario, prelude::*};

use crate::{
    Inspector,
    errands::{Errand, Errands},
    shelf::{Draft, DraftId, Shelf, Shelved},
    work::{Focus, StandIn, Work, agents},
};

pub(crate) fn show(
    ui: &mut Ui,
    search: &mut String,
    work: &mut Work,
    errands: &mut Errands,
    world: &mut World,
) {
    ui.add_space(4.);
    ui.horizontal_wrapped(|ui| {
        if let Some(focus) = creation_buttons(ui, work) {
            work.choose(focus, world);
            search.clear();
        }
        spawn_menu(ui, work, world);
        let import = ui.button("Import…");
        if (import.on_hover_text("Character cards and Sotopia exports")).clicked() {
            errands.ask(Errand::Import);
        }
    });
    ui.horizontal(|ui| {
        let label = ui.label("Search");
        (ui.add(TextEdit::singleline(search).desired_width(f32::INFINITY))).labelled_by(label.id);
    });
    let search = search.trim().to_lowercase();

    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        group(ui, "Live agents", |ui| {
            let agents = agents(world).into_iter();
            for (agent, name) in agents.filter(|(_, name)| name.to_lowercase().contains(&search)) {
                let row = Button::selectable(work.agent == Some(agent), name).truncate();
                if ui.add(row).on_hover_text(agent.to_string()).clicked() {
                    world.resource_mut::<Inspector>().selected = Some(agent);
                }
            }
        });
        let focus = work.focus.filter(|_| work.agent.is_none());
        let persona = group(ui, "Personas", |ui| {
            files(ui, &work.personas, &search, Focus::Persona, focus)
        });
        let scenario = group(ui, "Scenarios", |ui| {
            files(ui, &work.scenarios, &search, Focus::Scenario, focus)
        });
        if let Some(focus) = persona.flatten().or(scenario.flatten()) {
            work.choose(focus, world);
        }
    });
}

fn group<R>(ui: &mut Ui, title: &str, rows: impl FnOnce(&mut Ui) -> R) -> Option<R> {
    let header = CollapsingHeader::new(RichText::new(title).strong()).default_open(true);
    let justified = Layout::top_down_justified(Align::Min);
    let shown = header.show_unindented(ui, |ui| ui.with_layout(justified, rows).inner);
    shown.body_returned
}

/// Returns the one that was clicked.
fn files<T: Shelved>(
    ui: &mut Ui,
    shelf: &Shelf<T>,
    search: &str,
    focus_on: fn(DraftId) -> Focus,
    focus: Option<Focus>,
) -> Option<Focus> {
    let mut rows = Vec::from_iter(shelf.drafts.iter().map(|(&id, draft)| {
        let path = draft.path().map(|it| shelf.short(it).display().to_string());
        let path = path.unwrap_or("Not saved yet".into());
        (draft.label(), path, focus_on(id), draft.clash.is_some())
    }));
    rows.retain(|(label, path, ..)| format!("{label} {path}").to_lowercase().contains(search));
    rows.sort_by_cached_key(|(label, path, ..)| (label.to_lowercase(), path.clone()));

    let mut clicked = None;
    for (label, path, row, has_clash) in &rows {
        let (row, is_twin) = (*row, rows.iter().filter(|it| it.0 == *label).count() > 1);
        let label = match has_clash {
            true => RichText::new(label).color(ui.visuals().warn_fg_color),
            false => RichText::new(label),
        };
        let button = Button::selectable(focus == Some(row), label).truncate();
        let button = match path.rsplit_once(['/', '\\']).filter(|_| is_twin) {
            Some((folder, _)) => button.right_text(RichText::new(folder).weak()),
            None => button,
        };
        if ui.add(button).on_hover_text(path).clicked() {
            clicked = Some(row);
        }
    }
    for (path, error) in &shelf.unreadable {
        let name = format!("⚠ {}", shelf.short(path).display());
        let name = RichText::new(name).color(ui.visuals().error_fg_color);
        let name = Label::new(name).truncate().show_tooltip_when_elided(false);
        ui.add(name).on_hover_text(error.to_string());
    }
    clicked
}

/// Returns the draft that was made.
fn creation_buttons(ui: &mut Ui, work: &mut Work) -> Option<Focus> {
    let Work {
        personas,
        scenarios,
        ..
    } = work;
    let mut made = None;
    ui.menu_button("New", |ui| {
        if ui.button("Persona").clicked() {
            let draft = Draft::new(Persona::named("New persona"), personas.usual_folder());
            made = Some(Focus::Persona(personas.add(draft)));
        }
        if ui.button("Scenario").clicked() {
            let mut scenario = Scenario::new("", [default(), default()]);
            scenario.title = "New scenario".into();
            let draft = Draft::new(scenario, scenarios.usual_folder());
            made = Some(Focus::Scenario(scenarios.add(draft)));
        }
    });
    let duplicate = ui.add_enabled(work.focus.is_some(), Button::new("Duplicate"));
    match work.focus.filter(|_| duplicate.clicked()) {
        Some(Focus::Persona(id)) => copy(personas, id, |it| &mut it.name).map(Focus::Persona),
        Some(Focus::Scenario(id)) => copy(scenarios, id, |it| &mut it.title).map(Focus::Scenario),
        None => made,
    }
}

fn copy<T: Shelved>(
    shelf: &mut Shelf<T>,
    id: DraftId,
    title: fn(&mut T) -> &mut String,
) -> Option<DraftId> {
    let original = shelf.drafts.get(&id)?;
    let (mut value, folder) = (original.value.clone(), original.folder.clone());
    title(&mut value).push_str(" copy");
    Some(shelf.add(Draft::new(value, folder)))
}

fn spawn_menu(ui: &mut Ui, work: &mut Work, world: &mut World) {
    let Some(Focus::Persona(id)) = work.focus else {
        ui.add_enabled(false, Button::new("Spawn"));
        return;
    };
    ui.menu_button("Spawn", |ui| {
        let mut conversations = world
            .query_filtered::<(Entity, &Members), (With<Conversation>, Without<StandIn>, Without<Ended>)>();
        let mut places = vec![(None, "In the game, alone".to_owned())];
        places.extend(conversations.iter(world).map(|(conversation, members)| {
            let names = members.iter().filter_map(|it| world.get::<Member>(it));
            let names = Vec::from_iter(names.map(|it| it.name.as_str())).join(", ");
            (Some(conversation), format!("To talk with {names}"))
        }));
        for (conversation, place) in places {
            if ui.button(place).clicked()
                && let Some(draft) = work.personas.drafts.get(&id)
            {
                let persona = work.live.asset(id, draft, world);
                let mut agent = world.spawn((Agent::new(persona), TalkingHead::default()));
                if let Some(conversation) = conversation {
                    agent.insert(InConversation(conversation));
                }
                let agent = agent.id();
                world.resource_mut::<Inspector>().selected = Some(agent);
            }
        }
    });
}
