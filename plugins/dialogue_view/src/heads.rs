use bevy::prelude::*;
use bevy_resonant_minds::{Animation, face::Activity, prelude::*};

use crate::DialogueStyle;

/// The border of an agent's picture.
#[derive(Component)]
pub(crate) struct Halo(Entity);

#[derive(Component)]
pub(crate) struct Picture;

/// The words under an agent's name.
#[derive(Component)]
pub(crate) struct Cue {
    agent: Entity,
    conversation: Entity,
    emotion: String,
}

pub(crate) fn card(
    agent: Entity,
    conversation: Entity,
    name: &str,
    (head, width): (&TalkingHead, Option<Val>),
    style: &DialogueStyle,
) -> impl Bundle {
    let card = Node {
        flex_basis: width.unwrap_or(px(0)),
        flex_grow: 1.,
        min_width: width.unwrap_or(px(0)),
        max_width: width.unwrap_or(vh(34)),
        flex_direction: FlexDirection::Column,
        align_items: AlignItems::Center,
        row_gap: px(4),
        ..default()
    };
    let halo = Node {
        width: percent(100),
        aspect_ratio: Some(1.),
        border: px(3).all(),
        border_radius: BorderRadius::all(px(17)),
        justify_content: JustifyContent::Center,
        align_items: AlignItems::End,
        ..default()
    };
    let picture = Node {
        position_type: PositionType::Absolute,
        width: percent(100),
        height: percent(100),
        border_radius: BorderRadius::all(px(14)),
        ..default()
    };
    let picture = (
        (Picture, picture),
        ImageNode::new(head.image().clone()).with_mode(NodeImageMode::Stretch),
    );
    let cue = (
        Cue {
            agent,
            conversation,
            emotion: String::new(),
        },
        Node {
            height: px(20),
            ..default()
        },
        TextLayout::no_wrap(),
    );
    (
        card,
        children![
            (Halo(agent), halo, children![picture]),
            style.label(name, 22., style.text),
            (cue, style.label("", 15., style.faint)),
        ],
    )
}

/// A sprite need not be square.
pub(crate) fn keep_shapes(
    images: Option<Res<Assets<Image>>>,
    pictures: Query<(&ImageNode, &mut Node), With<Picture>>,
) {
    for (picture, mut node) in pictures {
        if let Some(image) = images.as_ref().and_then(|it| it.get(&picture.image)) {
            let share = 100. * image.size_f32() / image.size_f32().max_element();
            if (node.width, node.height) != (percent(share.x), percent(share.y)) {
                (node.width, node.height) = (percent(share.x), percent(share.y));
            }
        }
    }
}

pub(crate) fn note_line(line: On<LineStarted>, cues: Query<&mut Cue>) {
    for mut cue in cues
        .into_iter()
        .filter(|cue| cue.conversation == line.conversation)
    {
        cue.emotion = if cue.agent == line.entity {
            line.shown.clone()
        } else {
            String::new()
        };
    }
}

pub(crate) fn note_reaction(reaction: On<Reacted>, cues: Query<&mut Cue>) {
    for mut cue in cues.into_iter().filter(|cue| cue.agent == reaction.entity) {
        cue.emotion.clone_from(&reaction.emotion);
    }
}

pub(crate) fn show_activity(
    time: Res<Time>,
    style: Res<DialogueStyle>,
    agents: Query<&Animation>,
    halos: Query<(&Halo, &mut BorderColor)>,
    cues: Query<(&Cue, &mut Text)>,
) {
    let activity = |agent| {
        agents
            .get(agent)
            .map_or(Activity::Idle, Animation::activity)
    };
    for (halo, mut border) in halos {
        let pulse = 0.35 + 0.25 * (time.elapsed_secs() * 3.).sin();
        border.set_if_neq(BorderColor::all(match activity(halo.0) {
            Activity::Speaking => style.accent,
            Activity::Thinking => style.panel.mix(&style.text, pulse),
            _ => style.panel,
        }));
    }
    for (cue, mut text) in cues {
        let dots = (time.elapsed_secs() * 2.) as usize % 3 + 1;
        text.set_if_neq(Text(match activity(cue.agent) {
            Activity::Thinking => format!("thinking{}", ".".repeat(dots)),
            _ => cue.emotion.clone(),
        }));
    }
}
