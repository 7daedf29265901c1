//! The window's layout, and the bar of choices at its top.

use bevy::{prelude::*, window::PrimaryWindow};
use bevy_resonant_minds::prelude::*;
use resonant_dialogue_view::{DialogueStyle, DialogueView};
use resonant_inspector::Inspector;

use crate::{
    Options, mind_panel::MindPanel, repertoire::SCENARIOS, speak_button::SpeakButton, stage::Stage,
};

/// The size that the layout is made for. It is scaled to the window.
const LAYOUT: Vec2 = Vec2::new(1280., 720.);

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(Color::srgb_u8(14, 16, 24)))
        .add_observer(choose)
        .add_systems(Startup, lay_out)
        .add_systems(
            Update,
            (fit_window, fill_bar.after(ResonantMindsSystems::Prepare)),
        );
}

#[derive(Component)]
struct Bar;

#[derive(Clone, Component, Copy)]
enum Choice {
    NextScenario,
    Play(Option<u8>),
    Think(Thinking),
    Speak,
    Inspect,
}

fn lay_out(mut commands: Commands) {
    commands.spawn((Camera2d, Msaa::Off));
    let page = Node {
        width: percent(100),
        height: percent(100),
        flex_direction: FlexDirection::Column,
        padding: px(16).all(),
        row_gap: px(12),
        ..default()
    };
    let bar = Node {
        flex_direction: FlexDirection::Column,
        row_gap: px(4),
        ..default()
    };
    let body = Node {
        flex_grow: 1.,
        flex_basis: px(0),
        min_height: px(0),
        column_gap: px(16),
        ..default()
    };
    let view = Node {
        flex_grow: 1.,
        flex_basis: px(0),
        min_width: px(0),
        ..default()
    };
    commands.spawn((
        page,
        children![
            (Bar, bar),
            (
                body,
                children![
                    MindPanel::of_part(0),
                    (DialogueView::default(), view),
                    MindPanel::of_part(1)
                ]
            )
        ],
    ));
}

fn fit_window(
    window: Single<&Window, (With<PrimaryWindow>, Changed<Window>)>,
    mut scale: ResMut<UiScale>,
) {
    let fit = (window.size() / LAYOUT).min_element().max(0.5);
    if scale.0 != fit {
        scale.0 = fit;
    }
}

fn fill_bar(
    mut commands: Commands,
    options: Res<Options>,
    style: Res<DialogueStyle>,
    stage: Single<(Ref<Stage>, &Conversation)>,
    bar: Single<Entity, With<Bar>>,
) {
    let (stage, conversation) = &*stage;
    if !stage.is_added() && !options.is_changed() {
        return;
    }
    let mut choices = vec![
        (Choice::NextScenario, "Next scene".to_owned(), false),
        (Choice::Play(None), "Watch".into(), options.play.is_none()),
    ];
    for (part, number) in stage.parts.iter().zip(1..) {
        choices.push((
            Choice::Play(Some(number)),
            format!("Play {}", part.name),
            options.play == Some(number),
        ));
    }
    if options.play.is_some() {
        choices.push((Choice::Speak, "Hold to speak (F2)".into(), false));
        for (thinking, label) in [
            (Thinking::Deliberate, "Deliberate"),
            (Thinking::Quick, "Quick"),
        ] {
            choices.push((
                Choice::Think(thinking),
                label.into(),
                options.thinking == thinking,
            ));
        }
    }
    choices.push((Choice::Inspect, "Inspector (F1)".into(), false));

    commands
        .entity(*bar)
        .despawn_children()
        .with_children(|bar| {
            bar.spawn(Node {
                align_items: AlignItems::Center,
                column_gap: px(8),
                ..default()
            })
            .with_children(|row| {
                row.spawn((
                    style.label(&stage.title, 26., style.accent),
                    Node {
                        flex_grow: 1.,
                        ..default()
                    },
                ));
                for (choice, label, active) in choices {
                    let (back, fore) = if active {
                        (style.accent, Color::BLACK)
                    } else {
                        (style.panel, style.text)
                    };
                    let node = Node {
                        padding: UiRect::axes(px(14), px(6)),
                        border_radius: BorderRadius::MAX,
                        ..default()
                    };
                    let mut button = row.spawn((
                        choice,
                        node,
                        BackgroundColor(back),
                        children![style.label(label, 14., fore)],
                    ));
                    button.insert_if(SpeakButton, || matches!(choice, Choice::Speak));
                }
            });
            bar.spawn(style.label(&conversation.setting, 15., style.faint));
        });
}

fn choose(
    click: On<Pointer<Click>>,
    mut commands: Commands,
    choices: Query<&Choice>,
    mut options: ResMut<Options>,
    mut inspector: ResMut<Inspector>,
    stage: Single<Entity, With<Stage>>,
    agents: Query<&mut Reasoning>,
) {
    match choices.get(click.entity).copied() {
        Ok(Choice::NextScenario) => {
            options.scenario = (options.scenario + 1) % SCENARIOS.len();
            commands.entity(*stage).despawn();
        }
        Ok(Choice::Play(part)) => {
            options.play = part;
            commands.entity(*stage).despawn();
        }
        Ok(Choice::Think(thinking)) => {
            options.thinking = thinking;
            agents
                .into_iter()
                .for_each(|mut reasoning| reasoning.thinking = Some(thinking));
        }
        Ok(Choice::Inspect) => inspector.open = !inspector.open,
        Ok(Choice::Speak) | Err(_) => {}
    }
}
