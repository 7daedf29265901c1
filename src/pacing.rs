//! A software renderer shares the cores with the models, and starves them unless it is held back.

use std::{
    thread,
    time::{Duration, Instant},
};

use bevy::{prelude::*, render::renderer::RenderAdapterInfo, window::WindowEvent};
use resonant_face::Activity;
use wgpu_types::DeviceType;

use crate::{Animation, ModelChoice, Models, bridge::Bridge};

const WHILE_WAITING: Duration = Duration::from_millis(600);
/// The next sentence is being written and voiced while this one is seen.
const WHILE_WATCHED: Duration = Duration::from_millis(30);
/// The window keeps its pace for this long after a key or the mouse was touched.
const IN_USE: Duration = Duration::from_secs(2);

/// Draws fewer frames while the embedded models are at work, on a machine that has no GPU, such as
/// a virtual one. Anywhere else it does nothing.
#[derive(Debug, Default)]
pub struct SoftwarePacingPlugin;

impl Plugin for SoftwarePacingPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(Last, rest.run_if(draws_on_the_cpu));
    }
}

fn draws_on_the_cpu(adapter: Option<Res<RenderAdapterInfo>>) -> bool {
    adapter.is_some_and(|it| it.device_type == DeviceType::Cpu)
}

fn rest(
    bridge: Res<Bridge>,
    models: Res<Models>,
    agents: Query<&Animation>,
    time: Res<Time<Real>>,
    mut input: MessageReader<WindowEvent>,
    mut touched: Local<Option<Duration>>,
) {
    if input.read().count() > 0 {
        *touched = Some(time.elapsed());
    }
    let is_watched = touched.is_some_and(|at| time.elapsed() < at + IN_USE)
        || !matches!(models.language(), Some(ModelChoice::Embedded(_)))
        || agents.iter().any(|it| it.activity() == Activity::Speaking);
    // A result is not kept waiting for the end of a long rest.
    let longest = if is_watched {
        WHILE_WATCHED
    } else {
        WHILE_WAITING
    };
    let (began, jobs) = (Instant::now(), bridge.working());
    while jobs > 0 && bridge.working() >= jobs && began.elapsed() < longest {
        thread::sleep(WHILE_WATCHED / 3);
    }
}
