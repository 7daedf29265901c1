//! Keys, gamepads and the mouse all come to the same few controls.

use bevy::prelude::*;

/// How far a stick must be pushed.
const PUSHED: f32 = 0.6;

/// The keys of every [`DialogueView`](crate::DialogueView). Enter says what was typed, or else the marked reply.
#[derive(Clone, Copy, Debug, Resource)]
#[non_exhaustive]
pub struct DialogueKeys {
    /// Jumps to the end of the line that is being spoken. The default is Tab.
    pub skip: KeyCode,
    /// Opens the history, or goes a page further back. The default is Page Up.
    pub older: KeyCode,
    /// Goes a page forward, and past the last one closes the history. The default is Page Down.
    pub newer: KeyCode,
    /// Marks the reply above. The default is Up.
    pub previous: KeyCode,
    /// Marks the reply below. The default is Down.
    pub next: KeyCode,
}

impl Default for DialogueKeys {
    fn default() -> Self {
        Self {
            skip: KeyCode::Tab,
            older: KeyCode::PageUp,
            newer: KeyCode::PageDown,
            previous: KeyCode::ArrowUp,
            next: KeyCode::ArrowDown,
        }
    }
}

/// The same for gamepads. The d-pad and the left stick move among the replies.
#[derive(Clone, Copy, Debug, Resource)]
#[non_exhaustive]
pub struct DialogueButtons {
    /// Says the marked reply. The default is South.
    pub choose: GamepadButton,
    /// The default is West.
    pub skip: GamepadButton,
    /// The default is the left bumper.
    pub older: GamepadButton,
    /// The default is the right bumper.
    pub newer: GamepadButton,
}

impl Default for DialogueButtons {
    fn default() -> Self {
        Self {
            choose: GamepadButton::South,
            skip: GamepadButton::West,
            older: GamepadButton::LeftTrigger,
            newer: GamepadButton::RightTrigger,
        }
    }
}

/// On a node, a click sends it.
#[derive(Clone, Component, Copy, Message, PartialEq)]
pub(crate) enum Control {
    Choose,
    Previous,
    Next,
    Skip,
    Older,
    Newer,
}

pub(crate) fn read(
    input: Res<ButtonInput<KeyCode>>,
    keys: Res<DialogueKeys>,
    buttons: Res<DialogueButtons>,
    gamepads: Query<&Gamepad>,
    mut controls: MessageWriter<Control>,
    mut was_pushed: Local<bool>,
) {
    for (control, key, button) in [
        (
            Control::Previous,
            Some(keys.previous),
            GamepadButton::DPadUp,
        ),
        (Control::Next, Some(keys.next), GamepadButton::DPadDown),
        (Control::Choose, None, buttons.choose),
        (Control::Skip, Some(keys.skip), buttons.skip),
        (Control::Older, Some(keys.older), buttons.older),
        (Control::Newer, Some(keys.newer), buttons.newer),
    ] {
        if input.any_just_pressed(key) || gamepads.iter().any(|it| it.just_pressed(button)) {
            controls.write(control);
        }
    }
    let mut sticks = gamepads.iter().map(|it| it.left_stick().y);
    let push = sticks.find(|it| it.abs() > PUSHED);
    match push.filter(|_| !*was_pushed) {
        Some(0.0..) => _ = controls.write(Control::Previous),
        Some(_) => _ = controls.write(Control::Next),
        None => {}
    }
    *was_pushed = push.is_some();
}

pub(crate) fn click(
    mut click: On<Pointer<Click>>,
    nodes: Query<&Control>,
    mut controls: MessageWriter<Control>,
) {
    if let Ok(&control) = nodes.get(click.entity) {
        controls.write(control);
        click.propagate(false);
    }
}
