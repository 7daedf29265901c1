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
#[non_exhaustive]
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
                        entry::share,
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
#[derive(Component, Default)]
struct Showing {
    conversation: Option<Entity>,
    player: Option<(Entity, String)>,
    /// The members who have faces, and the row of their cards.
    heads: Vec<(Entity, String)>,
    row: Option<Entity>,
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
        if is_new || style.is_changed() {
            commands.entity(entity).despawn_children();
            let row = conversation.map(|it| lay_out(&mut commands, entity, it, &player, &style));
            *showing = Showing {
                conversation,
                player,
                heads: Vec::new(),
                row,
            };
        }
        if let Some((row, conversation)) = showing.row.zip(conversation)
            && showing.heads != heads
        {
            let mut row = commands.entity(row);
            row.despawn_children();
            for (member, name) in &heads {
                if let Ok((_, Some(head))) = members.get(*member) {
                    row.with_child(heads::card(*member, conversation, name, head, &style));
                }
            }
            showing.heads = heads;
        }
    }
}

/// Fills `view`, and gives the row that the cards go in.
fn lay_out(
    commands: &mut Commands,
    view: Entity,
    conversation: Entity,
    player: &Option<(Entity, String)>,
    style: &DialogueStyle,
) -> Entity {
    let column = Node {
        width: percent(100),
        flex_direction: FlexDirection::Column,
        align_items: AlignItems::Center,
        justify_content: JustifyContent::Center,
        row_gap: px(12),
        ..default()
    };
    let row = Node {
        width: percent(100),
        justify_content: JustifyContent::Center,
        column_gap: px(16),
        ..default()
    };
    let row = commands.spawn(row).id();
    let mut column = commands.spawn((column, ChildOf(view)));
    column
        .add_child(row)
        .with_child(subtitles::panel(conversation, style));
    if let Some((player, name)) = player {
        column.with_child(entry::field(*player, name, style));
    }
    column.with_child(status::line(conversation, style));
    column.with_child(history::panel(view, style));
    row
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

#[cfg(test)]
mod tests {
    use bevy_resonant_minds::{Headless, mind::ScriptedModel};

    use super::*;

    #[test]
    fn the_box_that_a_player_types_in_outlasts_those_who_come_and_go() {
        let mut app = Headless::new(Models::text_only(ScriptedModel::default()));
        app.init_resource::<DialogueStyle>()
            .add_systems(Update, rebuild);
        let world = app.world_mut();
        let inn = world.spawn(Conversation::new("An inn.")).id();
        world.spawn((Player::named("Tom"), InConversation(inn)));
        world.spawn(DialogueView::default());
        let field = |app: &mut Headless| {
            app.run_to_rest();
            let world = app.world_mut();
            let mut fields = world.query_filtered::<Entity, With<entry::Entry>>();
            fields.single(world).unwrap()
        };
        let first = field(&mut app);

        let mara = app.spawn_agent(Persona::named("Mara"), InConversation(inn));
        assert_eq!(field(&mut app), first);
        app.world_mut().despawn(mara);
        assert_eq!(field(&mut app), first);
    }
}
