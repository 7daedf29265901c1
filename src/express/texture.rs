mod painters;

use std::{f64::consts::GOLDEN_RATIO, mem, sync::Arc};

use bevy::{asset::RenderAssetUsages, image::ImageSampler, prelude::*};
use resonant_mind::Frame;
use wgpu_types::{Extent3d, TextureDimension, TextureFormat};

use self::painters::{Easel, Order, Painters};
use super::{
    Animation, Face, FaceSettings, TalkingHead,
    visibility::{Audience, FaceShownBy, Sight},
};
use crate::{ResonantMindsSystems, bridge::Bridge, failure::ReportExt};

/// Streams each [`TalkingHead`]'s frames into its texture, as [`FaceSettings`] say.
#[derive(Debug, Default)]
pub struct FaceTexturePlugin;

impl Plugin for FaceTexturePlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Painters>()
            .register_required_components::<TalkingHead, Drawing>()
            .add_observer(give_texture)
            .add_systems(Update, stream.in_set(ResonantMindsSystems::Present));
    }
}

#[derive(Component, Debug, Default)]
struct Drawing {
    easel: Arc<Easel>,
    /// Whether the easel has a frame to come.
    awaited: bool,
    /// The last frame that was due.
    number: Option<u64>,
    /// Which of a sprite's pictures was last ordered.
    picture: Option<u64>,
    audience: Audience,
}

/// A face that is never shown gets no pixels, here or on the GPU.
fn give_texture(
    insert: On<Insert, TalkingHead>,
    mut heads: Query<&mut TalkingHead>,
    images: Res<Assets<Image>>,
) {
    if let Ok(mut head) = heads.get_mut(insert.entity) {
        *head = TalkingHead {
            image: images.reserve_handle(),
            asked: default(),
        };
    }
}

fn stream(
    mut commands: Commands,
    bridge: Res<Bridge>,
    painters: Res<Painters>,
    settings: Res<FaceSettings>,
    time: Res<Time>,
    sight: Sight,
    mut images: ResMut<Assets<Image>>,
    heads: Query<(
        Entity,
        Ref<TalkingHead>,
        Ref<Face>,
        &Animation,
        Option<&FaceShownBy>,
        &mut Drawing,
    )>,
) {
    let (step, rate) = (time.delta_secs_f64(), f64::from(settings.frame_rate));
    let mut waiting = Vec::new();
    for (entity, head, face, animation, displays, drawing) in heads {
        let drawing = drawing.into_inner();
        if head.is_changed() || face.is_changed() {
            drawing.picture = None;
        }
        if drawing.awaited
            && let Some(outcome) = drawing
                .easel
                .collect(|frame| show(frame, &face, &head.image, &mut images))
        {
            drawing.awaited = false;
            if let Err(error) = outcome {
                commands.report_once(entity, error);
            }
        }
        // Faces that were spawned together must not all fall due in the same frame.
        let phase = (f64::from(entity.index_u32()) * GOLDEN_RATIO).fract();
        let number = Some((animation.clock * rate + phase) as u64);
        if drawing.number == number || drawing.awaited && drawing.easel.is_taken() {
            continue;
        }
        drawing.number = number;
        if !drawing.audience.is_watching(&head, displays, &sight) {
            continue;
        }
        // What is drawn now is shown in the game's next frame.
        let moment = animation.clock + step;
        let (source, time) = animation.source(&face, moment);
        let rough = animation.track.rough_pose(moment);
        let picture = source.picture_number(&rough);
        let pose = match picture {
            None => animation.track.pose(moment),
            _ if picture == drawing.picture => continue,
            _ => rough,
        };
        let order = Order {
            source,
            moment: time,
            pose,
            _ticket: bridge.ticket(),
        };
        if drawing.easel.order(order, &mut waiting) {
            (drawing.awaited, drawing.picture) = (true, picture);
        }
    }
    painters.take_up(waiting);
}

/// The texture takes the frame's buffer, and gives its old one for the next frame.
fn show(frame: &mut Frame, face: &Face, handle: &Handle<Image>, images: &mut Assets<Image>) {
    if frame.pixels().is_empty() {
        return;
    }
    let (width, height) = (frame.width(), frame.height());
    let pixels = mem::take(frame).into_pixels();
    let sampler = match face.0.is_pixel_art() {
        true => ImageSampler::nearest(),
        false => ImageSampler::Default,
    };
    if let Some(mut image) = images
        .get_mut(handle)
        .filter(|image| image.size() == UVec2::new(width, height))
    {
        // The game may have chosen a sampler of its own.
        if image.sampler == ImageSampler::Default {
            image.sampler = sampler;
        }
        let old = image.data.replace(pixels);
        *frame = old
            .and_then(|old| Frame::from_rgba(width, height, old))
            .unwrap_or_default();
        return;
    }
    // A texture that is only in the render world would take the buffer there for good.
    let mut image = Image::new(
        Extent3d {
            width,
            height,
            ..default()
        },
        TextureDimension::D2,
        pixels,
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::all(),
    );
    image.sampler = sampler;
    images
        .insert(handle, image)
        .expect("a strong handle is held");
}
