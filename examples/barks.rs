//! Press Space, and Mara remarks on it. Her first three remarks are written ahead.

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_resonant_minds::{Barks, prelude::*};

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, ResonantMindsPlugins))
        .add_systems(Update, drop_mug.run_if(input_just_pressed(KeyCode::Space)))
        .add_systems(Startup, setup)
        .run()
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(Camera2d);
    let mut barks = Barks::default();
    barks.write_ahead(MUG, 3);
    commands
        .spawn((
            Agent::new(assets.load("personas/mara.persona.ron")),
            barks,
            Text::new("Press Space."),
        ))
        .observe(|line: On<LineStarted>, mut text: Single<&mut Text>| {
            text.0.clone_from(&line.text)
        });
}

const MUG: &str = "A guest drops a full mug of ale.";

fn drop_mug(mut commands: Commands, mara: Single<Entity, With<Agent>>) {
    commands.entity(*mara).bark(MUG);
}
