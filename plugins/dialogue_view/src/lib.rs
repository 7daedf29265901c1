//! A ready, replaceable dialogue scene for Resonant Minds, in `bevy_ui`.
//!
//! It shows each talking head with a thinking cue, subtitles that follow the speech, a history,
//! download progress and errors, and a box to type in when a player is in the conversation.
//! It uses only the plugin's public API, so it
//! is also the place to start for a view of your own.

mod entry;
mod heads;
mod history;
mod status;
mod subtitles;

use bevy::prelude::*;
use bevy_resonant_minds::{Unsaved, prelude::*};

pub use self::history::DialogueHistory;

/// Fills each [`DialogueView`]. If the game has spawned none during startup, it adds one that covers
/// the window.
#[derive(Debug, Default)]
pub struct DialogueViewPlugin;

impl Plugin for DialogueViewPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<DialogueStyle>()
            .init_resource::<DialogueKeys>()
            .add_observer(subtitles::finish_line)
            .add_observer(history::note_line)
            .add_observer(subtitles::add_sentence)
            .add_observer(heads::note_line)
            .add_observer(heads::note_reaction)
            .add_observer(status::note_failure)
            .add_systems(
                PostStartup,
                cover_window.run_if(not(any_with_component::<DialogueView>)),
            )
            .add_systems(
                Update,
                (
                    rebuild
                        .after(ResonantMindsSystems::Prepare)
                        .before(ResonantMindsSystems::Express),
                    (
                        heads::show_activity,
                        status::show,
                        subtitles::follow_speech,
                        history::turn_pages,
                        history::show,
                        entry::skip,
                        entry::submit,
                    )
                        .chain()
                        .after(ResonantMindsSystems::Express),
                ),
            );
    }
}

/// A UI node that shows a conversation.
#[derive(Clone, Component, Debug, Default)]
#[require(Node, Showing, DialogueHistory)]
#[non_exhaustive]
pub struct DialogueView {
    /// The conversation to show. With none, it shows the one that a player is in, or else any
    /// that has members. It passes over [`Unsaved`] ones, such as the inspector's test chat.
    pub conversation: Option<Entity>,
}

/// How a [`DialogueView`] looks.
#[derive(Clone, Debug, Resource)]
#[non_exhaustive]
pub struct DialogueStyle {
    /// The font. Bevy's own has only ASCII.
    pub font: Handle<Font>,
    /// The size of subtitles, in pixels. The history and the player's box follow it.
    pub text_size: f32,
    /// The colour of what is said.
    pub text: Color,
    /// The colour of cues and status.
    pub faint: Color,
    /// The colour that marks the speaker.
    pub accent: Color,
    /// The colour behind text.
    pub panel: Color,
}

impl DialogueStyle {
    /// Text in this style.
    pub fn label(&self, text: impl Into<String>, size: f32, colour: Color) -> impl Bundle {
        (Text::new(text), self.font(size), TextColor(colour))
    }

    fn font(&self, size: f32) -> TextFont {
        TextFont {
            font: self.font.clone().into(),
            font_size: FontSize::Px(size),
            ..default()
        }
    }
}

impl Default for DialogueStyle {
    fn default() -> Self {
        Self {
            font: default(),
            text_size: 20.,
            text: Color::srgb_u8(240, 236, 228),
            faint: Color::srgb_u8(160, 166, 180),
            accent: Color::srgb_u8(244, 190, 108),
            panel: Color::srgb_u8(27, 31, 43),
        }
    }
}

/// The keys of every [`DialogueView`].
#[derive(Clone, Copy, Debug, Resource)]
#[non_exhaustive]
pub struct DialogueKeys {
    /// Jumps to the end of the line that is being spoken. The default is Tab.
    pub skip: KeyCode,
    /// Opens the history, or goes a page further back. The default is Page Up.
    pub older: KeyCode,
    /// Goes a page forward, and past the last one closes the history. The default is Page Down.
    pub newer: KeyCode,
}

impl Default for DialogueKeys {
    fn default() -> Self {
        Self {
            skip: KeyCode::Tab,
            older: KeyCode::PageUp,
            newer: KeyCode::PageDown,
        }
    }
}

/// What a view's children were built for.
#[derive(Component, Default, PartialEq)]
struct Showing(Option<(Entity, Vec<(Entity, String)>)>);

impl Showing {
    fn conversation(&self) -> Option<Entity> {
        Some(self.0.as_ref()?.0)
    }
}

fn cover_window(mut commands: Commands) {
    let node = Node {
        width: percent(100),
        height: percent(100),
        padding: px(24).all(),
        ..default()
    };
    commands.spawn((DialogueView::default(), node));
}

fn rebuild(
    mut commands: Commands,
    style: Res<DialogueStyle>,
    views: Query<(Entity, &DialogueView, &mut Showing)>,
    conversations: Query<(Entity, &Members, Has<Unsaved>)>,
    members: Query<(&Member, Option<&TalkingHead>)>,
    players: Query<&InConversation, (With<Player>, Without<Unsaved>)>,
) {
    for (entity, view, mut showing) in views {
        let chosen = view
            .conversation
            .or(players.iter().next().map(|joined| joined.0));
        let shown = chosen.map_or_else(
            || conversations.iter().find(|(.., is_unsaved)| !is_unsaved),
            |chosen| conversations.get(chosen).ok(),
        );
        let named = |member| Some((member, members.get(member).ok()?.0.name.clone()));
        let wanted = shown
            .map(|(conversation, all, _)| (conversation, all.iter().filter_map(named).collect()));
        if !showing.set_if_neq(Showing(wanted)) && !style.is_changed() {
            continue;
        }
        commands.entity(entity).despawn_children();
        let Some((conversation, cast)) = &showing.0 else {
            continue;
        };
        let column = Node {
            width: percent(100),
            flex_direction: FlexDirection::Column,
            align_items: AlignItems::Center,
            justify_content: JustifyContent::Center,
            row_gap: px(12),
            ..default()
        };
        commands
            .spawn((column, ChildOf(entity)))
            .with_children(|column| {
                let row = Node {
                    width: percent(100),
                    justify_content: JustifyContent::Center,
                    column_gap: px(16),
                    ..default()
                };
                column.spawn(row).with_children(|row| {
                    for (member, name) in cast {
                        if let Ok((_, Some(head))) = members.get(*member) {
                            row.spawn(heads::card(*member, name, head, &style));
                        }
                    }
                });
                column.spawn(subtitles::panel(*conversation, &style));
                if let Some((player, name)) =
                    cast.iter().find(|(member, _)| players.contains(*member))
                {
                    column.spawn(entry::field(*player, name, &style));
                }
                column.spawn(status::line(*conversation, &style));
                column.spawn(history::panel(entity, &style));
            });
    }
}

/// A rounded box as wide as the subtitles.
fn panel_node() -> Node {
    Node {
        width: percent(100),
        max_width: px(816),
        padding: UiRect::axes(px(18), px(12)),
        border_radius: BorderRadius::all(px(12)),
        ..default()
    }
}
