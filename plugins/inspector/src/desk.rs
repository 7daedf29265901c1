//! The window, its panels, and their upkeep.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_egui::egui::{self, CentralPanel, Context, Panel, RichText, Ui};
use bevy_resonant_minds::Models;
use resonant_authoring::{OpenFile, free_path};

use crate::{
    audition::AuditionPanel,
    cast, edit,
    emotion_pad::EmotionPad,
    errands::Errands,
    mind::MindView,
    model_settings::ModelSettings,
    notices::{self, Notices},
    shelf::{Shelf, Shelved},
    stage::Stage,
    state::Inspector,
    widgets,
    work::Work,
};

pub(crate) fn install(app: &mut App, assets: PathBuf, settings: PathBuf) {
    let has_work =
        |inspector: Res<Inspector>, desk: Res<Desk>| inspector.open || desk.has_loose_ends;
    app.insert_resource(Desk::new(assets, settings))
        .init_resource::<Inspector>()
        .init_resource::<Notices>()
        .add_observer(notices::note_failure)
        .add_systems(PostStartup, restore_settings)
        .add_systems(
            Last,
            (tend.run_if(has_work), leave.run_if(on_message::<AppExit>)).chain(),
        );
}

#[derive(Resource)]
pub(crate) struct Desk {
    pub work: Work,
    tab: Tab,
    search: String,
    errands: Errands,
    stage: Stage,
    mind: MindView,
    pad: EmotionPad,
    audition: AuditionPanel,
    settings: ModelSettings,
    /// Whether it has been open since it was last tidied away.
    has_loose_ends: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Tab {
    Edit,
    Audition,
    Mind,
    Emotion,
    Models,
}

impl Desk {
    fn new(assets: PathBuf, settings: PathBuf) -> Self {
        Self {
            work: Work {
                personas: Shelf::new(assets.clone()),
                scenarios: Shelf::new(assets),
                live: default(),
                focus: None,
                agent: None,
            },
            tab: Tab::Edit,
            search: default(),
            errands: default(),
            stage: default(),
            mind: default(),
            pad: default(),
            audition: default(),
            settings: ModelSettings::kept_in(settings),
            has_loose_ends: false,
        }
    }

    pub fn show_window(&mut self, context: &Context, world: &mut World) {
        let mut open = true;
        let room = context.content_rect().shrink(12.);
        egui::Window::new("Resonant Minds")
            .open(&mut open)
            .default_pos(room.min)
            .default_size(room.size().min(egui::vec2(1600., 1000.)))
            .min_size([900., 480.])
            .show(context, |ui| self.show(ui, world));
        if !open {
            world.resource_mut::<Inspector>().open = false;
        }
    }

    pub fn show(&mut self, ui: &mut Ui, world: &mut World) {
        let Self {
            work,
            errands,
            stage,
            ..
        } = self;
        work.follow_selection(world);
        widgets::style(ui);
        Panel::bottom("resonant status").show(ui, |ui| notices::status_bar(ui, world));
        (Panel::left("resonant cast").default_size(220.))
            .size_range(180.0..=400.)
            .show(ui, |ui| {
                cast::show(ui, &mut self.search, work, errands, world);
            });
        (Panel::right("resonant stage").default_size((ui.available_width() * 0.3).max(300.)))
            .size_range(280.0..=640.)
            .show(ui, |ui| {
                if let Some(turn) = stage.show(ui, work, world) {
                    self.mind.turn_to(turn);
                    self.tab = Tab::Mind;
                }
            });
        self.mind
            .follow(stage.scene(work, world).conversation, world);
        CentralPanel::default_margins().show(ui, |ui| {
            ui.horizontal(|ui| {
                for tab in [
                    Tab::Edit,
                    Tab::Audition,
                    Tab::Mind,
                    Tab::Emotion,
                    Tab::Models,
                ] {
                    let title = RichText::new(format!("{tab:?}")).size(16.);
                    ui.selectable_value(&mut self.tab, tab, title);
                }
            });
            ui.separator();
            match self.tab {
                Tab::Edit => edit::show(ui, work, stage, errands, world),
                Tab::Audition => self.audition.show(ui, work, world),
                Tab::Mind => self.mind.show(ui, stage.scene(work, world), errands, world),
                Tab::Emotion => self.pad.show(ui, work, stage, world),
                Tab::Models => self.settings.show(ui, world),
            }
        });
        errands.show(ui, work, world);
    }

    pub fn is_busy(&self) -> bool {
        self.work.personas.is_busy()
            || self.work.scenarios.is_busy()
            || self.errands.is_busy()
            || self.audition.is_busy()
            || self.settings.is_busy()
    }
}

fn restore_settings(mut desk: ResMut<Desk>, mut models: ResMut<Models>) {
    match desk.settings.saved(&models) {
        Ok(Some(saved)) => *models = saved,
        Ok(None) => {}
        Err(error) => warn!("{error}"),
    }
}

fn tend(world: &mut World) {
    world.resource_scope(|world, mut desk: Mut<Desk>| {
        let desk = &mut *desk;
        let now = world.resource::<Time<Real>>().elapsed_secs_f64();
        let is_open = world.resource::<Inspector>().open;
        let mut notices = world.resource_mut::<Notices>();
        desk.errands.tend(&mut desk.work, &mut notices);
        desk.audition
            .tend(is_open && desk.tab == Tab::Audition, &mut notices);
        desk.settings.tend(&mut notices);
        let work = &mut desk.work;
        work.personas.tend(&mut notices);
        work.scenarios.tend(&mut notices);
        if is_open {
            work.personas.scan_when_due(now);
            work.scenarios.scan_when_due(now);
            work.live.apply_settled(&work.personas, world, now);
        } else {
            work.live.apply_at_once(&work.personas, world);
            desk.stage.strike(world);
            desk.mind.stop_tracing(world);
        }
        desk.has_loose_ends = is_open || desk.is_busy();
    });
}

fn leave(mut desk: ResMut<Desk>, mut notices: ResMut<Notices>) {
    fn close<T: Shelved>(shelf: &mut Shelf<T>, notices: &mut Notices) {
        shelf.finish(notices);
        for draft in shelf.drafts.values().filter(|it| it.has_work_to_lose()) {
            // The ending keeps it from being taken for one of the game's files.
            let (title, ending) = (draft.value.title(), format!(".{}-unsaved.ron", T::KIND));
            match OpenFile::create(&free_path(&draft.folder, title, &ending), &draft.value) {
                Ok(copy) => warn!(
                    "{title:?} was not saved, and is kept in {}",
                    copy.path().display()
                ),
                Err(error) => warn!("{title:?} was not saved: {error}"),
            }
        }
    }
    close(&mut desk.work.personas, &mut notices);
    close(&mut desk.work.scenarios, &mut notices);
}
