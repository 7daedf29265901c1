//! The Emotion tab: any feeling, tried on the persona in focus.

use bevy::prelude::*;
use bevy_egui::egui::{Grid, ScrollArea, TextEdit, Ui};
use bevy_resonant_minds::{Animation, face::Activity, prelude::*};

use crate::{
    chore::Chore,
    notices::Notices,
    stage::Stage,
    widgets::{capitalised, colour_of, fraction, section, was_entered},
    work::Work,
};

pub(crate) struct EmotionPad {
    description: String,
    /// The description that the sliders show, or soon will.
    weighed: String,
    weighing: Chore<EmotionWeights>,
    levels: [f32; 8],
    line: String,
}

impl EmotionPad {
    pub fn show(&mut self, ui: &mut Ui, work: &mut Work, stage: &mut Stage, world: &mut World) {
        let Some(stand_in) = stage.stand_in(work, world) else {
            ui.label("Choose a character on the left.");
            return;
        };
        self.weigh(world);
        let page = ScrollArea::vertical().auto_shrink(false);
        let is_said = page.show(ui, |ui| self.fields(ui)).inner;

        let weights = EmotionWeights::new(self.levels);
        if is_said && !self.line.trim().is_empty() {
            stage.preview(Line::new(&self.line).with_weights(weights), work, world);
        }
        if let Some(mut face) = world.get_mut::<Animation>(stand_in)
            && face.activity() != Activity::Speaking
        {
            face.feel(weights);
        }
    }

    /// Returns whether the line is to be said.
    fn fields(&mut self, ui: &mut Ui) -> bool {
        let label = section(ui, "Describe a feeling");
        let field = TextEdit::singleline(&mut self.description).char_limit(200);
        let field = field.hint_text("nervous, but trying to smile");
        (ui.add(field.desired_width(f32::INFINITY))).labelled_by(label.id);

        section(ui, "Or mix one");
        ui.spacing_mut().slider_width = (ui.available_width() - 160.).clamp(100., 420.);
        Grid::new("emotions").spacing([12., 10.]).show(ui, |ui| {
            for (emotion, level) in Emotion::ALL.into_iter().zip(&mut self.levels) {
                let label = ui.colored_label(colour_of(emotion), capitalised(emotion.name()));
                (ui.add(fraction(level).trailing_fill(true))).labelled_by(label.id);
                ui.end_row();
            }
        });
        let mix = EmotionWeights::new(self.levels).describe();
        ui.weak(format!("Only the proportions matter. This mix is {mix}."));

        let label = section(ui, "Hear it");
        let field = TextEdit::singleline(&mut self.line).char_limit(Line::MAX_CHARS);
        let field = (ui.add(field.desired_width(f32::INFINITY))).labelled_by(label.id);
        ui.button("Say it").clicked() || was_entered(&field)
    }

    fn weigh(&mut self, world: &mut World) {
        match self.weighing.poll() {
            Some(Ok(weights)) => self.levels = weights.to_array(),
            Some(Err(error)) => world.resource_mut::<Notices>().complain(error),
            None => {}
        }
        if self.weighed != self.description && !self.weighing.is_busy() {
            self.weighed.clone_from(&self.description);
            let (models, words) = (world.resource::<Models>().clone(), self.weighed.clone());
            self.weighing = Chore::with_models(world, move || models.emotion_weights(words.trim()));
        }
    }
}

impl Default for EmotionPad {
    fn default() -> Self {
        Self {
            description: default(),
            weighed: default(),
            weighing: default(),
            levels: EmotionWeights::NEUTRAL.to_array(),
            line: "I did not think that you would come back.".into(),
        }
    }
}
