//! How an agent's emotion and relationships have moved, turn by turn.

use bevy::prelude::*;
use bevy_egui::egui::{Color32, Grid, Ui};
use bevy_resonant_minds::{
    Transcript, TurnRecord,
    mind::{MemberId, Relationship},
    prelude::*,
};
use egui_plot::{Line, Plot, Points};

use crate::{
    stage::Scene,
    widgets::{GOOD, colour_of, fraction, section},
};

const WARMTH: Color32 = Color32::from_rgb(240, 150, 80);
/// An emotion that never passes this is left out of the plot.
const FAINT: f64 = 0.05;

struct Series {
    name: String,
    colour: Color32,
    points: Vec<[f64; 2]>,
}

pub(super) fn show(ui: &mut Ui, agent: Entity, scene: &Scene, world: &mut World) {
    let Some(me) = world.get::<Member>(agent) else {
        return;
    };
    let transcript = scene
        .conversation
        .and_then(|it| world.get::<Transcript>(it));
    let turns = transcript.and_then(|it| it.turns.get(..scene.turns));
    let turns = turns.unwrap_or_default();
    let members = scene.conversation.and_then(|it| world.get::<Members>(it));
    let others = members.into_iter().flat_map(|it| it.iter());
    let others = others.filter_map(|it| world.get::<Member>(it).filter(|_| it != agent));
    let others = Vec::from_iter(others.cloned());

    section(ui, "Emotion, as they spoke and listened");
    plot(ui, "emotion", turns.len(), emotions(turns, agent, &me.name));

    let Some(feelings) = world.get::<Feelings>(agent) else {
        return;
    };
    let mut edit = None;
    ui.label(format!("Their mood is {}.", feelings.mood.describe()));
    for other in others {
        section(ui, &format!("Toward {}", other.name));
        let mut now = feelings.toward(&other.id);
        let past = |level| history(turns, agent, &other.id, level);
        let (mut trust, mut warmth) = (past(|it| it.trust), past(|it| it.warmth));
        trust.push([turns.len() as f64 + 1., now.trust.into()]);
        warmth.push([turns.len() as f64 + 1., now.warmth.into()]);
        let series = [("trust", GOOD, trust), ("warmth", WARMTH, warmth)];
        let series = series.map(|(name, colour, points)| Series {
            name: name.into(),
            colour,
            points,
        });
        plot(ui, &other.id, turns.len() + 1, series.into());
        Grid::new((&other.id, "now")).show(ui, |ui| {
            for (name, level) in [
                ("Trust now", &mut now.trust),
                ("Warmth now", &mut now.warmth),
            ] {
                let label = ui.label(name);
                ui.add(fraction(level)).labelled_by(label.id);
            }
        });
        if now != feelings.toward(&other.id) {
            edit = Some((other.id.clone(), now));
        }
    }
    if let Some(((other, relationship), mut feelings)) = edit.zip(world.get_mut::<Feelings>(agent))
    {
        feelings.set(other, relationship);
    }
}

fn emotions(turns: &[TurnRecord], agent: Entity, name: &str) -> Vec<Series> {
    let felt = Vec::from_iter(turns.iter().zip(1..).filter_map(|(turn, number)| {
        let spoken = (turn.entity == Some(agent) && turn.error.is_none()).then_some(turn.weights);
        let heard = turn.listeners.iter().find(|it| it.name == name);
        Some((f64::from(number), spoken.or(heard.map(|it| it.weights))?))
    }));
    let series = Emotion::ALL.map(|emotion| Series {
        name: emotion.to_string(),
        colour: colour_of(emotion),
        points: Vec::from_iter(felt.iter().map(|(at, felt)| [*at, felt[emotion].into()])),
    });
    let shows = |series: &Series| series.points.iter().any(|[_, level]| *level > FAINT);
    series.into_iter().filter(shows).collect()
}

fn history(
    turns: &[TurnRecord],
    agent: Entity,
    other: &MemberId,
    level: fn(Relationship) -> f32,
) -> Vec<[f64; 2]> {
    (turns.iter().zip(1..))
        .filter(|(turn, _)| turn.entity == Some(agent) && turn.addressee.as_ref() == Some(other))
        .filter_map(|(turn, number)| Some([f64::from(number), level(turn.relationship?).into()]))
        .collect()
}

fn plot(
    ui: &mut Ui,
    id: impl std::hash::Hash + std::fmt::Debug,
    turns: usize,
    series: Vec<Series>,
) {
    ui.horizontal_wrapped(|ui| {
        for series in &series {
            ui.colored_label(series.colour, format!("■ {}", series.name));
        }
    });
    let is_whole = |value: f64| value.fract() == 0. && value >= 1.;
    Plot::new(id)
        .height(140.)
        .default_x_bounds(0.8, turns.max(2) as f64 + 0.2)
        .default_y_bounds(-0.05, 1.05)
        .x_axis_formatter(move |mark, _| match is_whole(mark.value) {
            true => format!("turn {}", mark.value),
            false => String::new(),
        })
        .show_grid(false)
        .allow_zoom(false)
        .allow_drag(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .show(ui, |plot| {
            for Series {
                name,
                colour,
                points,
            } in series
            {
                plot.points(Points::new(&name, points.clone()).color(colour).radius(3.));
                plot.line(Line::new(name, points).color(colour).width(2.));
            }
        });
}
