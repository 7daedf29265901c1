//! A button that the player holds to speak. The microphone is opened at its first press.

use bevy::prelude::*;
use bevy_resonant_minds::{Gate, Microphone, prelude::*};
use resonant_dialogue_view::DialogueStyle;

const KEY: KeyCode = KeyCode::F2;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, push_to_talk.before(ResonantMindsSystems::Prepare));
}

#[derive(Component)]
#[require(Button)]
pub struct SpeakButton;

fn push_to_talk(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    style: Res<DialogueStyle>,
    button: Single<(&Interaction, &mut BackgroundColor), With<SpeakButton>>,
    player: Single<(Entity, Option<&mut Microphone>), With<Player>>,
    mut was_held: Local<bool>,
) {
    let ((interaction, mut colour), (player, microphone)) =
        (button.into_inner(), player.into_inner());
    let is_held = *interaction == Interaction::Pressed || keys.pressed(KEY);
    let gate = if is_held { Gate::Open } else { Gate::Shut };
    let is_heard = microphone.as_ref().is_some_and(|it| it.is_speaking());
    colour.set_if_neq(BackgroundColor(if is_heard {
        Color::srgb_u8(170, 50, 50)
    } else {
        style.panel
    }));
    match microphone {
        Some(mut microphone) => microphone.gate = gate,
        None if is_held && !*was_held => {
            commands
                .entity(player)
                .insert(Microphone::device().with_gate(gate));
        }
        None => {}
    }
    *was_held = is_held;
}
