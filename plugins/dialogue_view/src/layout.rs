//! Where a view stands in the window, and where its parts stand in it.

use bevy::prelude::*;

use crate::{DialogueStyle, DialogueView, choices, entry, history, panel_node, status, subtitles};

/// The width of each face in a [`Layout::Strip`].
const FACE: f32 = 150.;

/// Where the plugin puts its own view.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub enum Dock {
    /// A strip along the bottom.
    #[default]
    Bottom,
    /// A column on the left.
    Left,
    /// A column on the right.
    Right,
    /// All of the window, with large faces.
    Window,
}

/// How a [`DialogueView`] fills its node.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Reflect)]
#[non_exhaustive]
pub enum Layout {
    /// Faces above words, and words above replies.
    #[default]
    Column,
    /// Small faces, words and replies side by side.
    Strip,
}

impl Dock {
    pub(crate) fn view(self) -> impl Bundle {
        let mut node = Node {
            position_type: PositionType::Absolute,
            width: percent(100),
            height: percent(100),
            padding: px(16).all(),
            ..default()
        };
        let mut view = DialogueView::default();
        match self {
            Self::Bottom => {
                (node.height, node.bottom, view.layout) = (auto(), px(0), Layout::Strip)
            }
            Self::Left => node.width = percent(40),
            Self::Right => (node.width, node.right) = (percent(40), px(0)),
            Self::Window => {}
        }
        (view, node, Pickable::IGNORE)
    }
}

impl Layout {
    /// The width of a face's card, unless it takes what there is.
    pub(crate) fn face(self) -> Option<Val> {
        (self == Self::Strip).then_some(px(FACE))
    }

    /// Fills `view`, and gives the row that the cards go in.
    pub(crate) fn fill(
        self,
        commands: &mut Commands,
        (view, conversation): (Entity, Entity),
        player: Option<&(Entity, String)>,
        style: &DialogueStyle,
    ) -> Entity {
        let is_strip = self == Self::Strip;
        let column = Node {
            width: percent(100),
            min_width: px(0),
            flex_direction: FlexDirection::Column,
            align_items: AlignItems::Center,
            justify_content: JustifyContent::Center,
            row_gap: px(10),
            ..default()
        };
        let mut row = Node {
            width: percent(100),
            justify_content: JustifyContent::Center,
            column_gap: px(14),
            ..default()
        };
        let mut replies = Node {
            min_height: px(7.6 * style.text_size),
            flex_shrink: 0.,
            padding: default(),
            ..panel_node()
        };
        let words = commands.spawn((column, Pickable::IGNORE)).id();
        let mut outer = words;
        if is_strip {
            outer = commands.spawn((row.clone(), Pickable::IGNORE)).id();
            (row.width, row.flex_shrink, replies.width) = (auto(), 0., percent(29));
            commands.entity(words).entry::<Node>().and_modify(|mut it| {
                (it.justify_content, it.max_width) =
                    (JustifyContent::Start, panel_node().max_width);
            });
        }
        let faces = commands.spawn((row, Pickable::IGNORE, ChildOf(outer))).id();
        if is_strip {
            commands.entity(outer).add_child(words);
        }
        commands.spawn((subtitles::panel(conversation, style), ChildOf(words)));
        if let Some((player, name)) = player {
            commands.spawn((
                choices::list(*player, replies),
                Pickable::IGNORE,
                ChildOf(outer),
            ));
            commands.spawn((entry::field(*player, name, style), ChildOf(words)));
        }
        commands.spawn((status::line(conversation, style), ChildOf(words)));
        commands.spawn((history::panel(view, is_strip, style), ChildOf(words)));
        commands.entity(view).add_child(outer);
        faces
    }
}
