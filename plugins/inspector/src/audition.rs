//! The Audition tab: a writer's lines, answered again after each edit.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{
        Mutex, PoisonError,
        mpsc::{self, Receiver},
    },
};

use bevy::prelude::*;
use bevy_egui::egui::{Button, RichText, ScrollArea, TextEdit, Ui};
use bevy_resonant_minds::{
    Audition, ContentFilter, GameLanguage, Headless, PromptTemplates, Spending, TurnRecord,
    prelude::*,
};
use resonant_authoring::{Document, read_text, replace_file};

use crate::{
    chore::Chore,
    notices::Notices,
    shelf::DraftId,
    widgets::card,
    work::{Focus, Work},
};

const SECONDS_TO_SETTLE: f64 = 1.;

#[derive(Default)]
pub(crate) struct AuditionPanel {
    sheets: HashMap<DraftId, Sheet>,
    /// Dropping the receiver ends the run after its present line.
    run: Option<(DraftId, Mutex<Receiver<(String, TurnRecord)>>)>,
    running: Chore<()>,
}

#[derive(Default)]
struct Sheet {
    lines: String,
    file: Option<PathBuf>,
    /// What the file holds. Until that is known, it is not written.
    stored: Option<String>,
    disk: Chore<String>,
    answers: HashMap<String, Answer>,
    /// The persona and the lines as they were last seen, and when they changed.
    seen: Option<(Persona, String, f64)>,
}

#[derive(Default)]
struct Answer {
    /// Who gave it.
    by: Option<Persona>,
    text: String,
    before: Option<String>,
    corrected: String,
    error: Option<String>,
}

/// `mara.persona.ron` has its lines in `mara.audition.txt`.
fn file_beside(persona: &Path) -> PathBuf {
    persona.with_extension("").with_extension("audition.txt")
}

impl AuditionPanel {
    pub fn show(&mut self, ui: &mut Ui, work: &mut Work, world: &mut World) {
        let draft = match work.focus {
            Some(Focus::Persona(id)) => work.personas.drafts.get_mut(&id).map(|it| (id, it)),
            _ => None,
        };
        let Some((id, draft)) = draft else {
            return drop(ui.label("Choose a character on the left."));
        };
        let sheet = self.sheets.entry(id).or_default();
        sheet.find(draft.path());
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let label = ui.label("Your lines, one on each row");
            let lines = TextEdit::multiline(&mut sheet.lines).desired_width(f32::INFINITY);
            ui.add(lines.desired_rows(4)).labelled_by(label.id);
            ui.weak("Each is put to a fresh mind, and again after every edit.");
            sheet.show_answers(ui, &mut draft.value);
        });

        let (persona, now) = (&draft.value, ui.input(|it| it.time));
        if (sheet.seen.as_ref()).is_none_or(|it| (&it.0, &it.1) != (persona, &sheet.lines)) {
            (sheet.seen, self.run) = (Some((persona.clone(), sheet.lines.clone(), now)), None);
        }
        if sheet.seen.iter().any(|it| now - it.2 < SECONDS_TO_SETTLE) {
            return;
        }
        sheet.store();
        let mut due = Audition::lines(&sheet.lines).unwrap_or_default();
        due.retain(|&it| {
            sheet
                .answers
                .get(it)
                .is_none_or(|it| it.by.as_ref() != Some(persona))
        });
        if !due.is_empty() && !self.running.is_busy() && persona.problems().is_empty() {
            let due = due.into_iter().map(String::from).collect();
            self.start(id, persona.clone(), due, world);
        }
    }

    fn start(&mut self, id: DraftId, persona: Persona, lines: Vec<String>, world: &World) {
        let models = world.resource::<Models>().clone().without_voice();
        let prompts = world.resource::<PromptTemplates>().clone();
        let filter = world.resource::<ContentFilter>().clone();
        let spending = world.resource::<Spending>().clone();
        let language = *world.resource::<GameLanguage>();
        let (sender, answers) = mpsc::channel();
        self.run = Some((id, answers.into()));
        self.running = Chore::with_models(world, move || {
            let (mut app, audition) = (Headless::new(models), Audition::of(persona));
            (app.insert_resource(prompts).insert_resource(filter))
                .insert_resource(spending)
                .insert_resource(language);
            let answer = |line: String| {
                let turn = audition.ask(&mut app, &line, ());
                sender.send((line, turn)).ok()
            };
            lines.into_iter().try_for_each(answer);
            Ok(())
        });
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_busy() || self.sheets.values().any(|it| it.disk.is_busy())
    }

    pub fn tend(&mut self, is_on_show: bool, notices: &mut Notices) {
        if let Some(Err(error)) = self.running.poll() {
            notices.complain(error);
        }
        if let Some((id, answers)) = &mut self.run
            && let Some(sheet) = self.sheets.get_mut(id)
        {
            let answers = answers.get_mut().unwrap_or_else(PoisonError::into_inner);
            (answers.try_iter()).for_each(|(line, turn)| sheet.enter(line, turn));
        }
        for sheet in self.sheets.values_mut() {
            match sheet.disk.poll() {
                Some(Ok(text)) if sheet.stored.is_some() => sheet.stored = Some(text),
                Some(Ok(text)) => {
                    sheet.lines.insert_str(0, &text);
                    sheet.stored = Some(text);
                }
                Some(Err(error)) => {
                    sheet.stored = None;
                    notices.complain(error);
                }
                None if !is_on_show => sheet.store(),
                None => {}
            }
        }
        self.run.take_if(|_| !is_on_show);
    }
}

impl Sheet {
    /// Reads the lines that are kept beside the persona, once that has a file.
    fn find(&mut self, persona: Option<&Path>) {
        if let Some(file) = persona.filter(|_| self.file.is_none()).map(file_beside) {
            self.file = Some(file.clone());
            self.disk = Chore::start(move || match file.exists() {
                true => read_text(&file),
                false => Ok(String::new()),
            });
        }
    }

    fn store(&mut self) {
        if self.stored.as_ref().is_some_and(|it| *it != self.lines)
            && !self.disk.is_busy()
            && let Some(file) = self.file.clone()
        {
            let text = self.lines.clone();
            self.disk = Chore::start(move || replace_file(&file, text.as_bytes()).map(|()| text));
        }
    }

    fn enter(&mut self, line: String, turn: TurnRecord) {
        let old = self.answers.remove(&line).map(|it| it.text);
        let answer = Answer {
            by: self.seen.as_ref().map(|it| it.0.clone()),
            before: old.filter(|it| *it != turn.text && !it.is_empty()),
            corrected: turn.text.clone(),
            text: turn.text,
            error: turn.error,
        };
        self.answers.insert(line, answer);
    }

    fn show_answers(&mut self, ui: &mut Ui, persona: &mut Persona) {
        let lines = Audition::lines(&self.lines).unwrap_or_else(|error| {
            ui.colored_label(ui.visuals().error_fg_color, format!("The list: {error}."));
            Vec::new()
        });
        for line in lines {
            card(ui, |ui| {
                let answer = self.answers.get_mut(line);
                let is_stale = answer
                    .as_ref()
                    .is_none_or(|it| it.by.as_ref() != Some(persona));
                let label = ui.horizontal(|ui| {
                    is_stale.then(|| ui.spinner());
                    ui.label(RichText::new(format!("You: {line}")).strong())
                });
                if let Some(answer) = answer {
                    answer.show(ui, label.inner.id, persona);
                }
            });
        }
    }
}

impl Answer {
    fn show(&mut self, ui: &mut Ui, label: bevy_egui::egui::Id, persona: &mut Persona) {
        if let Some(error) = &self.error {
            return drop(ui.colored_label(ui.visuals().error_fg_color, error));
        }
        let field = TextEdit::multiline(&mut self.corrected).desired_width(f32::INFINITY);
        ui.add(field.desired_rows(1)).labelled_by(label);
        if let Some(before) = &self.before {
            ui.colored_label(
                ui.visuals().warn_fg_color,
                format!("Changed from: {before}"),
            );
        }
        let example = self.corrected.trim().to_owned();
        let is_new = !example.is_empty() && !persona.examples.contains(&example);
        let keep = ui.add_enabled(is_new, Button::new("Make it an example"));
        if (keep.on_hover_text("Correct the line above first, if it needs that")).clicked() {
            persona.examples.push(example);
        }
    }
}
