//! A software renderer shares the cores with the models, and starves them unless it is held back.

use std::{thread, time::Duration};

use bevy::{prelude::*, render::renderer::RenderAdapterInfo, window::WindowEvent};
use bevy_resonant_minds::{Animation, face::Activity};
use wgpu_types::DeviceType;

const WHILE_THINKING: Duration = Duration::from_millis(800);
const OTHERWISE: Duration = Duration::from_millis(30);
/// The window keeps its pace for this long after a key or the mouse was touched.
const IN_USE: Duration = Duration::from_secs(2);

pub fn plugin(app: &mut App) {
    let on_cpu = |adapter: Res<RenderAdapterInfo>| adapter.device_type == DeviceType::Cpu;
    app.add_systems(Last, rest.run_if(on_cpu));
}

fn rest(
    agents: Query<&Animation>,
    time: Res<Time<Real>>,
    mut input: MessageReader<WindowEvent>,
    mut touched: Local<Duration>,
) {
    if input.read().count() > 0 {
        *touched = time.elapsed();
    }
    let is_thinking = agents.iter().any(|it| it.activity() == Activity::Thinking);
    thread::sleep(match is_thinking && time.elapsed() > *touched + IN_USE {
        true => WHILE_THINKING,
        false => OTHERWISE,
    });
}
