use bevy::{
    input_focus::{AutoFocus, InputFocus, tab_navigation::TabIndex},
    prelude::*,
    text::{EditableText, TextCursorStyle},
};
use bevy_resonant_minds::{Typing, prelude::*};

use crate::{DialogueKeys, DialogueStyle, Showing, panel_node};

/// The box that this player types in.
#[derive(Component)]
pub(crate) struct Entry(Entity);

pub(crate) fn field(player: Entity, name: &str, style: &DialogueStyle) -> impl Bundle {
    (
        Node {
            column_gap: px(12),
            align_items: AlignItems::Center,
            border: px(1).all(),
            ..panel_node()
        },
        BackgroundColor(style.panel),
        BorderColor::all(style.faint),
        children![
            style.label(name, 0.8 * style.text_size, style.accent),
            (
                Entry(player),
                Node {
                    flex_grow: 1.,
                    ..default()
                },
                EditableText {
                    max_characters: Some(Line::MAX_CHARS),
                    ..default()
                },
                TextLayout::no_wrap(),
                style.font(0.9 * style.text_size),
                TextColor(style.text),
                TextCursorStyle {
                    color: style.accent,
                    ..default()
                },
                TabIndex(0),
                AutoFocus,
            ),
            style.label("Enter", 13., style.faint),
        ],
    )
}

/// Passes on whole words alone, so that the model is not woken by every key.
pub(crate) fn share(
    mut commands: Commands,
    entries: Query<(&Entry, &EditableText), Changed<EditableText>>,
    shared: Query<&Typing>,
) {
    for (&Entry(player), text) in entries {
        let typed = text.value().to_string();
        let words = typed.rsplit_once(' ').map_or("", |it| it.0.trim());
        if shared.get(player).map_or("", |it| it.as_str()) != words {
            commands.entity(player).try_insert(Typing(words.into()));
        }
    }
}

pub(crate) fn skip(
    mut commands: Commands,
    input: Res<ButtonInput<KeyCode>>,
    keys: Res<DialogueKeys>,
    views: Query<&Showing>,
) {
    if input.just_pressed(keys.skip) {
        for conversation in views.iter().filter_map(|it| it.conversation) {
            commands.entity(conversation).skip();
        }
    }
}

pub(crate) fn submit(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    focus: Res<InputFocus>,
    mut entries: Query<(&Entry, &mut EditableText)>,
    mut entered: Local<bool>,
) {
    // Keys are applied to the text at the end of a frame, so it is read in the one after Enter.
    if *entered
        && let Some((entry, mut text)) = focus.get().and_then(|focus| entries.get_mut(focus).ok())
        && !text.is_composing()
    {
        let typed = text.value().to_string();
        if let Some(mut player) = commands
            .get_entity(entry.0)
            .ok()
            .filter(|_| !typed.trim().is_empty())
        {
            // Speaking up cuts in on whoever has the floor.
            player.interrupt().say(typed.trim());
        }
        text.clear();
    }
    *entered = keys.any_just_pressed([KeyCode::Enter, KeyCode::NumpadEnter]);
}
