use bevy::{asset::RenderAssetUsages, prelude::*};
use resonant_mind::Frame;
use wgpu_types::{Extent3d, TextureDimension, TextureFormat};

use super::{Animation, Face, TalkingHead};
use crate::{
    ResonantMindsSystems,
    bridge::{self, Bridge, Job},
    failure::ReportExt,
    recording::FRAMES_A_SECOND,
};

/// Streams each [`TalkingHead`]'s frames into its texture.
#[derive(Debug, Default)]
pub struct FaceTexturePlugin;

impl Plugin for FaceTexturePlugin {
    fn build(&self, app: &mut App) {
        app.register_required_components::<TalkingHead, Drawing>()
            .add_observer(give_texture)
            .add_systems(Update, stream.in_set(ResonantMindsSystems::Present));
    }
}

/// One frame at most is being drawn, so a late frame is dropped and never queued.
#[derive(Component, Debug, Default)]
struct Drawing {
    job: Option<Job<Frame>>,
    number: Option<u64>,
}

fn give_texture(
    insert: On<Insert, TalkingHead>,
    mut heads: Query<&mut TalkingHead>,
    mut images: ResMut<Assets<Image>>,
) {
    if let Ok(mut head) = heads.get_mut(insert.entity) {
        // Starting at a portrait's size keeps the texture the same one on the GPU.
        let mut blank = Frame::default();
        blank.canvas(512, 512);
        head.image = images.add(texture(blank));
    }
}

fn stream(
    mut commands: Commands,
    bridge: Res<Bridge>,
    time: Res<Time>,
    mut images: ResMut<Assets<Image>>,
    heads: Query<(Entity, &TalkingHead, &Face, &Animation, &mut Drawing)>,
) {
    for (entity, head, face, animation, mut drawing) in heads {
        if let Some(job) = &drawing.job {
            match job.poll() {
                None => continue,
                Some(Ok(frame)) => {
                    if let Some(mut image) = images
                        .get_mut(&head.image)
                        .filter(|_| !frame.pixels().is_empty())
                    {
                        *image = texture(frame);
                    }
                }
                Some(Err(error)) => commands.report_once(entity, error),
            }
            drawing.job = None;
        }
        // What is drawn now is shown in the game's next frame.
        let moment = animation.clock + time.delta_secs_f64();
        let number = (moment * FRAMES_A_SECOND) as u64;
        if drawing.number.replace(number) != Some(number) {
            let (source, pose) = (face.0.clone(), animation.track.pose(moment));
            drawing.job = Some(bridge.run(bridge::blocking(move || {
                let mut frame = Frame::default();
                source.draw(moment, &pose, &mut frame);
                Ok(frame)
            })));
        }
    }
}

/// The bytes move to the render world, and are not copied.
fn texture(frame: Frame) -> Image {
    let size = Extent3d {
        width: frame.width(),
        height: frame.height(),
        ..default()
    };
    let (format, usage) = (
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::RENDER_WORLD,
    );
    Image::new(
        size,
        TextureDimension::D2,
        frame.into_pixels(),
        format,
        usage,
    )
}
