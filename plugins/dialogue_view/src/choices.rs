//! The player's suggested replies.

use bevy::prelude::*;
use bevy_resonant_minds::{Suggestions, prelude::*};

use crate::{DialogueStyle, controls::Control};

#[derive(Component)]
pub(crate) struct Choices {
    player: Entity,
    /// What its rows show.
    lines: Vec<Line>,
    marked: usize,
}

/// A reply's row, by its index.
#[derive(Component)]
pub(crate) struct Row(usize);

pub(crate) fn list(player: Entity, node: Node) -> impl Bundle {
    let (lines, marked) = default();
    let choices = Choices {
        player,
        lines,
        marked,
    };
    let node = Node {
        flex_direction: FlexDirection::Column,
        row_gap: px(5),
        ..node
    };
    (choices, node)
}

pub(crate) fn choose(
    mut commands: Commands,
    mut controls: MessageReader<Control>,
    mut lists: Query<&mut Choices>,
    mut players: Query<&mut Suggestions>,
) {
    for control in controls.read() {
        for mut list in lists.iter_mut().filter(|it| !it.lines.is_empty()) {
            let count = list.lines.len();
            match (control, players.get_mut(list.player)) {
                (Control::Previous, _) => list.marked = (list.marked + count - 1) % count,
                (Control::Next, _) => list.marked = (list.marked + 1) % count,
                (Control::Choose, Ok(mut offered)) if offered.0 == list.lines => {
                    offered.clear();
                    // The reply is to all of the line, so none of that may be cut off.
                    (commands.entity(list.player).skip()).say(list.lines[list.marked].clone());
                }
                _ => {}
            }
        }
    }
}

pub(crate) fn mark<E: Clone + std::fmt::Debug + Reflect>(
    hover: On<Pointer<E>>,
    rows: Query<(&Row, &ChildOf)>,
    mut lists: Query<&mut Choices>,
) {
    if let Ok((row, list)) = rows.get(hover.entity)
        && let Ok(mut list) = lists.get_mut(list.parent())
    {
        list.marked = row.0;
    }
}

pub(crate) fn fill(
    mut commands: Commands,
    style: Res<DialogueStyle>,
    lists: Query<(Entity, &mut Choices)>,
    players: Query<&Suggestions>,
) {
    for (entity, mut list) in lists {
        let offered = players.get(list.player).map_or(&[][..], |it| it);
        if list.lines == offered {
            continue;
        }
        (list.lines, list.marked) = (offered.into(), 0);
        let mut rows = commands.entity(entity);
        rows.despawn_children();
        for (index, line) in offered.iter().enumerate() {
            let node = Node {
                padding: UiRect::axes(px(14), px(6)),
                border: px(2).all(),
                border_radius: BorderRadius::all(px(9)),
                ..default()
            };
            rows.with_child((
                (Row(index), Control::Choose),
                (node, BackgroundColor(style.panel)),
                children![style.label(&line.text, 0.85 * style.text_size, style.text)],
            ));
        }
    }
}

pub(crate) fn highlight(
    style: Res<DialogueStyle>,
    lists: Query<&Choices>,
    rows: Query<(&Row, &ChildOf, &mut BorderColor)>,
) {
    for (row, list, mut border) in rows {
        let is_marked = lists.get(list.parent()).is_ok_and(|it| it.marked == row.0);
        border.set_if_neq(BorderColor::all(match is_marked {
            true => style.accent,
            false => style.panel,
        }));
    }
}
