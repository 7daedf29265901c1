//! Each of the game's controls, as a key and as a gamepad's button.

use bevy::prelude::*;

pub const HELP: &str = "Arrows or d-pad walk · Space or A talks · Esc or B leaves · Tab or X skips
Page Up or LB shows the history · F5 or Start saves · F9 or Select loads";

pub type Control = (KeyCode, GamepadButton);

pub const TALK: Control = (KeyCode::Space, GamepadButton::South);
pub const LEAVE: Control = (KeyCode::Escape, GamepadButton::East);
pub const SAVE: Control = (KeyCode::F5, GamepadButton::Start);
pub const LOAD: Control = (KeyCode::F9, GamepadButton::Select);
pub const STEPS: [(Control, IVec2); 4] = [
    ((KeyCode::ArrowLeft, GamepadButton::DPadLeft), IVec2::NEG_X),
    ((KeyCode::ArrowRight, GamepadButton::DPadRight), IVec2::X),
    ((KeyCode::ArrowUp, GamepadButton::DPadUp), IVec2::NEG_Y),
    ((KeyCode::ArrowDown, GamepadButton::DPadDown), IVec2::Y),
];

pub fn pressed(
    (key, button): Control,
) -> impl Fn(Res<ButtonInput<KeyCode>>, Query<&Gamepad>) -> bool + Clone {
    move |keys, gamepads| {
        keys.just_pressed(key) || gamepads.iter().any(|it| it.just_pressed(button))
    }
}
