//! A software renderer shares the cores with the models, and starves them unless it is held back.

use std::{thread, time::Duration};

use bevy::{prelude::*, render::renderer::RenderAdapterInfo};
use bevy_resonant_minds::{Animation, face::Activity};
use resonant_inspector::Inspector;
use wgpu_types::DeviceType;

const WHILE_THINKING: Duration = Duration::from_millis(800);
const OTHERWISE: Duration = Duration::from_millis(30);

pub fn plugin(app: &mut App) {
    let on_cpu = |adapter: Res<RenderAdapterInfo>| adapter.device_type == DeviceType::Cpu;
    app.add_systems(Last, rest.run_if(on_cpu));
}

fn rest(agents: Query<&Animation>, inspector: Option<Res<Inspector>>) {
    let thinking = agents
        .iter()
        .any(|agent| agent.activity() == Activity::Thinking);
    thread::sleep(
        if thinking && !inspector.is_some_and(|inspector| inspector.open) {
            WHILE_THINKING
        } else {
            OTHERWISE
        },
    );
}
