//! What one agent perceived, inferred and weighed, filled in as it happens.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_resonant_minds::{
    mind::{Bdie, Candidate, Manner, Observation, Proposal, Stance},
    prelude::*,
};
use resonant_dialogue_view::DialogueStyle;

use crate::stage::Stage;

const JUDGE_COLOURS: [Color; 3] = [
    Color::srgb(0.93, 0.52, 0.6),
    Color::srgb(0.45, 0.7, 0.96),
    Color::srgb(0.5, 0.82, 0.62),
];
const TEXT_SIZE: f32 = 12.5;

pub fn plugin(app: &mut App) {
    app.add_observer(|seen: On<Perceived>, mut panels: Panels| {
        panels.note(seen.entity, |notes| {
            *notes = Notes {
                observation: Some(seen.observation.clone()),
                ..default()
            }
        });
    })
    .add_observer(|inferred: On<Inferred>, mut panels: Panels| {
        panels.note(inferred.entity, |notes| {
            notes.estimate = Some(inferred.estimate.clone())
        });
    })
    .add_observer(|draft: On<Drafted>, mut panels: Panels| {
        panels.note(draft.entity, |notes| {
            notes
                .candidates
                .resize(notes.candidates.len().max(draft.index + 1), default());
            notes.candidates[draft.index].text.clone_from(&draft.text);
        });
    })
    .add_observer(|proposed: On<Proposed>, mut panels: Panels| {
        panels.note(proposed.entity, |notes| {
            (notes.candidates, notes.chosen) = (proposed.candidates.clone(), proposed.chosen);
            notes.decision = decision(&proposed.proposal);
        });
    })
    .add_systems(Update, draw.after(ResonantMindsSystems::Express));
}

#[derive(Component)]
pub struct MindPanel {
    part: usize,
    notes: Notes,
}

#[derive(Default)]
struct Notes {
    observation: Option<Observation>,
    estimate: Option<Bdie>,
    decision: Option<String>,
    candidates: Vec<Candidate>,
    chosen: Option<usize>,
}

impl MindPanel {
    pub fn of_part(part: usize) -> impl Bundle {
        let node = Node {
            width: px(300),
            flex_direction: FlexDirection::Column,
            padding: px(12).all(),
            row_gap: px(3),
            border_radius: BorderRadius::all(px(12)),
            overflow: Overflow::clip(),
            ..default()
        };
        (
            Self {
                part,
                notes: default(),
            },
            node,
            BackgroundColor(DialogueStyle::default().panel),
        )
    }
}

#[derive(SystemParam)]
struct Panels<'w, 's> {
    stage: Single<'w, 's, &'static Stage>,
    panels: Query<'w, 's, &'static mut MindPanel>,
}

impl Panels<'_, '_> {
    fn note(&mut self, agent: Entity, write: impl FnOnce(&mut Notes)) {
        if let Some(mut panel) = self
            .panels
            .iter_mut()
            .find(|panel| self.stage.parts[panel.part].entity == agent)
        {
            write(&mut panel.notes);
        }
    }
}

fn draw(
    mut commands: Commands,
    style: Res<DialogueStyle>,
    stage: Single<Ref<Stage>>,
    panels: Query<(Entity, &mut MindPanel)>,
    players: Query<(), With<Player>>,
) {
    for (entity, mut panel) in panels {
        if stage.is_added() {
            panel.notes = default();
        } else if !panel.is_changed() {
            continue;
        }
        let (part, notes) = (&stage.parts[panel.part], &panel.notes);
        let unshrinking = |margin| Node {
            flex_shrink: 0.,
            margin: UiRect::top(px(margin)),
            ..default()
        };
        let heading = |text| (style.label(text, 11., style.accent), unshrinking(7.));
        let body = |text: String, colour| (style.label(text, TEXT_SIZE, colour), unshrinking(0.));
        commands
            .entity(entity)
            .despawn_children()
            .with_children(|panel| {
                let title = if players.contains(part.entity) {
                    format!("You are {}", part.name)
                } else {
                    format!("{}'s mind", part.name)
                };
                panel.spawn((style.label(title, 17., style.text), unshrinking(0.)));
                panel.spawn(heading("PRIVATE GOAL"));
                panel.spawn(body(part.goal.clone(), style.text));
                if let Some(Observation {
                    speech,
                    emotion,
                    expression,
                    ..
                }) = &notes.observation
                {
                    panel.spawn(heading("PERCEIVED"));
                    panel.spawn(body(format!("“{}”", shortened(speech)), style.faint));
                    if !expression.is_empty() {
                        panel.spawn(body(
                            format!("Saw {expression}; read it as {emotion}."),
                            style.text,
                        ));
                    }
                }
                if let Some(estimate) = &notes.estimate {
                    panel.spawn(heading("INFERRED"));
                    for (_, facet) in estimate.facets() {
                        panel.spawn(body(facet.into(), style.text));
                    }
                }
                if let Some(decision) = &notes.decision {
                    panel.spawn(heading("DECIDED"));
                    panel.spawn(body(decision.clone(), style.text));
                }
                if !notes.candidates.is_empty() {
                    panel.spawn(heading("WEIGHED"));
                }
                for (index, candidate) in notes.candidates.iter().enumerate() {
                    let colour = if notes.chosen == Some(index) {
                        style.accent
                    } else {
                        style.faint
                    };
                    let veto = if candidate.vetoed { "Vetoed: " } else { "" };
                    panel.spawn(body(
                        format!("{veto}{}", shortened(&candidate.text)),
                        colour,
                    ));
                    let row = Node {
                        column_gap: px(6),
                        flex_shrink: 0.,
                        margin: UiRect::bottom(px(4)),
                        ..default()
                    };
                    panel.spawn(row).with_children(|row| {
                        for ((judge, score), colour) in candidate
                            .scores
                            .iter()
                            .flat_map(|scores| scores.named())
                            .zip(JUDGE_COLOURS)
                        {
                            row.spawn(meter(judge, score, colour, &style));
                        }
                    });
                }
            });
    }
}

/// Such as "Offer 9, and seems eager. So: counter 11."
fn decision(Proposal { reading, line, .. }: &Proposal) -> Option<String> {
    let priced = |price: Option<f64>| price.map(|it| format!(" {it}")).unwrap_or_default();
    let reading = reading.as_ref()?;
    let seems = match (reading.stance, reading.manner) {
        (Some(Stance::Eager), _) => ", and seems eager",
        (Some(Stance::Walking), _) => ", and seems ready to walk",
        (_, Some(Manner::Afraid)) => ", and seems afraid",
        (_, Some(Manner::Kind)) => ", and kindly",
        (_, Some(Manner::Rude)) => ", and rudely",
        _ => "",
    };
    let direction = line.direction.as_ref().map(|it| {
        let kind = format!("{:?}", it.kind).to_lowercase();
        format!(" So: {kind}{}.", priced(it.price))
    });
    let (kind, price) = (reading.kind, priced(reading.price));
    Some(format!(
        "Read as {kind:?}{price}{seems}.{}",
        direction.unwrap_or_default()
    ))
}

fn meter(judge: &str, score: f32, colour: Color, style: &DialogueStyle) -> impl Bundle {
    let bar = |width| Node {
        width: percent(width),
        height: px(3),
        ..default()
    };
    (
        Node {
            flex_grow: 1.,
            flex_basis: px(0),
            flex_direction: FlexDirection::Column,
            ..default()
        },
        children![
            style.label(format!("{judge} {score:.2}"), 10.5, colour),
            (
                bar(100.),
                BackgroundColor(colour.with_alpha(0.1)),
                children![(bar(score * 100.), BackgroundColor(colour))]
            ),
        ],
    )
}

/// The subtitles have the whole line.
fn shortened(text: &str) -> String {
    const MOST: usize = 130;
    if text.chars().count() > MOST {
        format!("{text:.MOST$}…")
    } else {
        text.into()
    }
}
