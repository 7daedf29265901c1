use bevy::{
    input_focus::{AutoFocus, InputFocus, tab_navigation::TabIndex},
    prelude::*,
    text::{EditableText, TextCursorStyle},
};
use bevy_resonant_minds::{Scripted, Typing, prelude::*};

use crate::{DialogueStyle, Showing, controls::Control, panel_node};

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

/// Nobody would answer what is typed while a script runs.
pub(crate) fn hide(
    entries: Query<(&Entry, &ChildOf)>,
    joined: Query<&InConversation>,
    conversations: Query<&Members>,
    agents: Query<Has<Scripted>, With<Agent>>,
    mut boxes: Query<&mut Visibility>,
) {
    for (entry, frame) in entries {
        let members = joined.get(entry.0).and_then(|it| conversations.get(it.0));
        let is_heard = members.is_ok_and(|all| agents.iter_many(all.iter()).any(|it| !it));
        if let Ok(mut frame) = boxes.get_mut(frame.parent()) {
            frame.set_if_neq(match is_heard {
                true => Visibility::Inherited,
                false => Visibility::Hidden,
            });
        }
    }
}

pub(crate) fn skip(
    mut commands: Commands,
    mut controls: MessageReader<Control>,
    views: Query<&Showing>,
) {
    for _ in controls.read().filter(|&&it| it == Control::Skip) {
        for conversation in views.iter().filter_map(|it| it.conversation) {
            commands.entity(conversation).skip();
        }
    }
}

pub(crate) fn submit(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    focus: Res<InputFocus>,
    mut entries: Query<(&Entry, &mut EditableText, &InheritedVisibility)>,
    mut controls: MessageWriter<Control>,
    mut entered: Local<bool>,
) {
    // Keys are applied to the text at the end of a frame, so it is read in the one after Enter.
    let is_entered = keys.any_just_pressed([KeyCode::Enter, KeyCode::NumpadEnter]);
    if !std::mem::replace(&mut *entered, is_entered) {
        return;
    }
    if let Some((entry, mut text, shown)) = focus.get().and_then(|it| entries.get_mut(it).ok()) {
        if text.is_composing() {
            return;
        }
        let typed = text.value().to_string();
        text.clear();
        if let Ok(mut player) = commands.get_entity(entry.0)
            && shown.get()
            && !typed.trim().is_empty()
        {
            // Speaking up cuts in on whoever has the floor.
            player.interrupt().say(typed.trim());
            return;
        }
    }
    controls.write(Control::Choose);
}
