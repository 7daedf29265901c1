//! A software renderer shares the cores with the models, and starves them unless it is held back.

use std::time::Duration;

use bevy::{
    prelude::*,
    render::renderer::RenderAdapterInfo,
    winit::{UpdateMode, WinitSettings},
};
use bevy_resonant_minds::{Animation, face::Activity};
use wgpu_types::DeviceType;

const WHILE_THINKING: Duration = Duration::from_secs(1);
const OTHERWISE: Duration = Duration::from_millis(80);

pub fn plugin(app: &mut App) {
    let on_cpu = |adapter: Res<RenderAdapterInfo>| adapter.device_type == DeviceType::Cpu;
    app.insert_resource(WinitSettings::continuous())
        .add_systems(Last, pace.run_if(on_cpu));
}

fn pace(mut settings: ResMut<WinitSettings>, agents: Query<&Animation>) {
    let thinking = agents
        .iter()
        .any(|agent| agent.activity() == Activity::Thinking);
    let mode = UpdateMode::reactive_low_power(if thinking { WHILE_THINKING } else { OTHERWISE });
    (settings.focused_mode, settings.unfocused_mode) = (mode, mode);
}
