//! A ready, replaceable dialogue scene for Resonant Minds, in `bevy_ui`.
//!
//! It shows each talking head with a thinking cue, subtitles that follow the speech, a history,
//! download progress and errors. A player gets replies to choose from and a box to type in, and can
//! use a gamepad, a keyboard or a mouse alone. It uses only the plugin's public API, so it
//! is also the place to start for a view of your own.

mod choices;
mod controls;
mod entry;
mod heads;
mod history;
mod layout;
mod status;
mod subtitles;
#[cfg(test)]
mod tests;

use bevy::prelude::*;
use bevy_resonant_minds::{Suggestions, Unsaved, prelude::*};

pub use self::{
    controls::{DialogueButtons, DialogueKeys},
    history::DialogueHistory,
    layout::{Dock, Layout},
};

/// Fills each [`DialogueView`]. If the game has spawned none during startup, it adds one along the
/// bottom of the window.
#[derive(Debug)]
pub struct DialogueViewPlugin {
    dock: Dock,
    suggests: bool,
}

impl DialogueViewPlugin {
    /// Puts the view that it adds somewhere else.
    #[must_use]
    pub fn docked(self, dock: Dock) -> Self {
        Self { dock, ..self }
    }

    /// Does not give players [`Suggestions`], which cost a short model call after most lines.
    #[must_use]
    pub fn without_suggestions(self) -> Self {
        let suggests = false;
        Self { suggests, ..self }
    }
}

impl Default for DialogueViewPlugin {
    fn default() -> Self {
        Self {
            dock: default(),
            suggests: true,
        }
    }
}

impl Plugin for DialogueViewPlugin {
    fn build(&self, app: &mut App) {
        let dock = self.dock;
        let add_view = move |mut commands: Commands| _ = commands.spawn(dock.view());
        if self.suggests {
            app.add_observer(suggest);
        }
        app.init_resource::<DialogueStyle>()
            .init_resource::<DialogueKeys>()
            .init_resource::<DialogueButtons>()
            .add_message::<controls::Control>()
            .add_observer(controls::click)
            .add_observer(choices::mark::<Move>)
            .add_observer(choices::mark::<Press>)
            .add_observer(subtitles::finish_line)
            .add_observer(history::note_line)
            .add_observer(subtitles::add_sentence)
            .add_observer(heads::note_line)
            .add_observer(heads::note_reaction)
            .add_observer(status::note_failure)
            .add_systems(
                PreStartup,
                load_font.run_if(resource_exists::<Assets<Font>>),
            )
            .add_systems(
                PostStartup,
                add_view.run_if(not(any_with_component::<DialogueView>)),
            )
            .add_systems(
                Update,
                (
                    rebuild
                        .after(ResonantMindsSystems::Prepare)
                        .before(ResonantMindsSystems::Express),
                    (
                        heads::show_activity,
                        heads::keep_shapes,
                        status::show,
                        subtitles::follow_speech,
                        controls::read,
                        entry::submit,
                        entry::share,
                        entry::hide,
                        entry::skip,
                        history::turn_pages,
                        history::show,
                        choices::choose,
                        choices::fill,
                        choices::highlight,
                    )
                        .chain()
                        .after(ResonantMindsSystems::Express),
                ),
            );
    }
}

/// A UI node that shows a conversation.
#[derive(Clone, Component, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Node, Showing, DialogueHistory)]
#[non_exhaustive]
pub struct DialogueView {
    /// The conversation to show. With none, it shows the one that a player is in, or else any
    /// that has members. It passes over [`Unsaved`] ones, such as the inspector's test chat.
    pub conversation: Option<Entity>,
    /// How its parts are arranged.
    pub layout: Layout,
}

/// How a [`DialogueView`] looks.
#[derive(Clone, Debug, Resource)]
#[non_exhaustive]
pub struct DialogueStyle {
    /// The font. By default it is Ubuntu Light, which has accents, Greek and Cyrillic.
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

/// What a view's children were built for.
#[derive(Component, Default)]
struct Showing {
    conversation: Option<Entity>,
    player: Option<(Entity, String)>,
    /// The members who have faces, and the row of their cards.
    heads: Vec<(Entity, String)>,
    row: Option<Entity>,
    layout: Layout,
}

/// Bevy's own font has only ASCII.
fn load_font(mut style: ResMut<DialogueStyle>, mut fonts: ResMut<Assets<Font>>) {
    if style.font == Handle::default() {
        style.font = fonts.add(Font::from_bytes(epaint_default_fonts::UBUNTU_LIGHT.into()));
    }
}

fn suggest(added: On<Add, Player>, mut commands: Commands, real: Query<(), Without<Unsaved>>) {
    if real.contains(added.entity) {
        (commands.entity(added.entity)).try_insert_if_new(Suggestions::default());
    }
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
        let named = |is_wanted: &dyn Fn(Entity) -> bool| {
            let all = shown.iter().flat_map(|(_, all, _)| all.iter());
            let name = |member| Some((member, members.get(member).ok()?.0.name.clone()));
            Vec::from_iter(all.filter(|&it| is_wanted(it)).filter_map(name))
        };
        let conversation = shown.map(|(conversation, ..)| conversation);
        let player = named(&|it| players.contains(it)).into_iter().next();
        let heads = named(&|it| members.get(it).is_ok_and(|(_, head)| head.is_some()));

        // Others come and go without taking the player's half-typed line with them.
        let is_new = (showing.conversation, &showing.player) != (conversation, &player);
        if is_new || style.is_changed() || showing.layout != view.layout {
            commands.entity(entity).despawn_children();
            let row = conversation
                .map(|it| (view.layout).fill(&mut commands, (entity, it), player.as_ref(), &style));
            *showing = Showing {
                conversation,
                player,
                heads: Vec::new(),
                row,
                layout: view.layout,
            };
        }
        if let Some((row, conversation)) = showing.row.zip(conversation)
            && showing.heads != heads
        {
            let mut row = commands.entity(row);
            row.despawn_children();
            for (member, name) in &heads {
                if let Ok((_, Some(head))) = members.get(*member) {
                    row.with_child(heads::card(
                        *member,
                        conversation,
                        name,
                        (head, view.layout.face()),
                        &style,
                    ));
                }
            }
            showing.heads = heads;
        }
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
