//! Small pieces that several panels share.

use bevy_egui::egui::{
    Color32, Frame, InnerResponse, Key, Response, RichText, Slider, SliderClamping, Ui,
    style::ScrollStyle,
};
use bevy_resonant_minds::mind::Emotion;

pub(crate) const GOOD: Color32 = Color32::from_rgb(96, 190, 120);

/// Only this `Ui` changes, since the context may be the game's.
pub(crate) fn style(ui: &mut Ui) {
    let spacing = ui.spacing_mut();
    (spacing.item_spacing.y, spacing.scroll) = (5., ScrollStyle::solid());
    let visuals = ui.visuals_mut();
    if visuals.dark_mode {
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(200);
        visuals.weak_text_color = Some(Color32::from_gray(135));
        visuals.error_fg_color = Color32::from_rgb(255, 120, 110);
    }
}

pub(crate) fn section(ui: &mut Ui, title: &str) -> Response {
    ui.add_space(10.);
    ui.label(RichText::new(title).strong().size(15.))
}

pub(crate) fn card<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> InnerResponse<R> {
    Frame::group(ui.style()).show(ui, |ui| {
        ui.set_width(ui.available_width());
        contents(ui)
    })
}

/// A slider from 0 to 1 that leaves a value alone until it is moved.
pub(crate) fn fraction(value: &mut f32) -> Slider<'_> {
    Slider::new(value, 0.0..=1.0)
        .clamping(SliderClamping::Edits)
        .fixed_decimals(2)
}

pub(crate) fn was_entered(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(Key::Enter))
}

pub(crate) fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

pub(crate) fn colour_of(emotion: Emotion) -> Color32 {
    match emotion {
        Emotion::Contempt => Color32::from_rgb(190, 140, 100),
        Emotion::Sadness => Color32::from_rgb(90, 150, 235),
        Emotion::Happiness => Color32::from_rgb(240, 205, 70),
        Emotion::Surprise => Color32::from_rgb(80, 205, 205),
        Emotion::Anger => Color32::from_rgb(235, 90, 80),
        Emotion::Disgust => Color32::from_rgb(125, 190, 80),
        Emotion::Fear => Color32::from_rgb(185, 125, 230),
        Emotion::Neutral => Color32::GRAY,
    }
}
