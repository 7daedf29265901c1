//! The lines that a view has shown, to page back through.

use std::collections::VecDeque;

use bevy::prelude::*;
use bevy_resonant_minds::prelude::*;

use crate::{DialogueStyle, Showing, controls::Control, panel_node};

const MOST_LINES: usize = 500;
const PAGE: usize = 6;

/// The last 500 lines that a [`DialogueView`](crate::DialogueView) has shown. Replace it with the
/// default when the game loads a save.
#[derive(Clone, Component, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct DialogueHistory {
    /// Each speaker's name and words, oldest first.
    lines: VecDeque<(String, String)>,
    /// How many pages back the reader is, from 1. At 0 it is closed.
    page: usize,
}

/// Shows this view's history while that is open.
#[derive(Component)]
pub(crate) struct Page(Entity);

pub(crate) fn panel(view: Entity, is_above: bool, style: &DialogueStyle) -> impl Bundle {
    let node = Node {
        display: Display::None,
        position_type: PositionType::Absolute,
        top: if is_above { auto() } else { px(0) },
        bottom: if is_above { percent(103) } else { auto() },
        flex_direction: FlexDirection::Column,
        row_gap: px(6),
        border: px(1).all(),
        ..panel_node()
    };
    (
        (Page(view), Control::Newer),
        node,
        BackgroundColor(style.panel),
        BorderColor::all(style.faint),
    )
}

pub(crate) fn note_line(
    line: On<LineFinished>,
    members: Query<&Member>,
    views: Query<(&Showing, &mut DialogueHistory)>,
) {
    let name = members.get(line.entity).map_or("", |member| &member.name);
    for (showing, mut history) in views {
        if showing.conversation == Some(line.conversation) {
            history.lines.push_back((name.into(), line.text.clone()));
            if history.lines.len() > MOST_LINES {
                history.lines.pop_front();
            }
        }
    }
}

pub(crate) fn turn_pages(
    mut controls: MessageReader<Control>,
    mut histories: Query<&mut DialogueHistory>,
) {
    for &control in controls.read() {
        for mut history in &mut histories {
            if control == Control::Older {
                history.page = (history.page + 1).min(history.lines.len().div_ceil(PAGE));
            } else if control == Control::Newer {
                history.page = history.page.saturating_sub(1);
            }
        }
    }
}

pub(crate) fn show(
    mut commands: Commands,
    style: Res<DialogueStyle>,
    histories: Query<Ref<DialogueHistory>>,
    pages: Query<(Entity, Ref<Page>, &mut Node)>,
) {
    for (entity, page, mut node) in pages {
        let history = histories.get(page.0).ok();
        let Some(history) = history.filter(|it| it.is_changed() || page.is_added()) else {
            continue;
        };
        node.display = if history.page == 0 {
            Display::None
        } else {
            Display::Flex
        };
        let newer = history.page.saturating_sub(1) * PAGE;
        let size = 0.8 * style.text_size;
        commands
            .entity(entity)
            .despawn_children()
            .with_children(|page| {
                for (name, words) in history.lines.iter().rev().skip(newer).take(PAGE).rev() {
                    let words = (
                        TextSpan::new(words),
                        style.font(size),
                        TextColor(style.text),
                    );
                    page.spawn((
                        style.label(format!("{name}  "), size, style.accent),
                        children![words],
                    ));
                }
            });
    }
}
