use std::iter;

use bevy::prelude::*;
use bevy_vrm1::prelude::*;
use resonant_face::Pose;
use resonant_mind::{Emotion, Viseme};

use super::{FacePose, Modelled, Reactive};
use crate::ResonantMindsSystems;

/// The turn of the eyes, in radians, that takes them to the end of a model's range.
const FULL_LOOK: f32 = 0.45;

/// Drives each [`VrmHead`]. The game adds `bevy_vrm1`'s own `VrmPlugin`.
#[derive(Debug, Default)]
pub struct VrmHeadPlugin;

impl Plugin for VrmHeadPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(Update, drive.in_set(ResonantMindsSystems::Present));
    }
}

/// Makes the VRM on an agent, or on a descendant, talk and feel: its expressions, five vowels, blinks,
/// eyes and head. If the model has a `LookAt`, its eyes follow that. VRM has no fear, disgust or
/// contempt, so those are mixed from its other presets.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_resonant_minds::{VrmHead, prelude::*};
/// # use bevy_vrm1::prelude::VrmHandle;
/// fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
///     commands.spawn((
///         Agent::new(assets.load("personas/ilse.persona.ron")),
///         VrmHandle(assets.load("ilse.vrm")),
///         VrmHead::default(),
///     ));
/// }
/// ```
#[derive(Clone, Component, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(FacePose, Modelled, Reactive)]
#[non_exhaustive]
pub struct VrmHead;

fn drive(
    mut commands: Commands,
    heads: Query<(Entity, &FacePose), With<VrmHead>>,
    children: Query<&Children>,
    models: Query<(Entity, &ExpressionEntityMap, Has<LookAt>)>,
    skulls: Query<&HeadBoneEntity>,
    eyes: Query<(&LeftEyeBoneEntity, &RightEyeBoneEntity, &LookAtProperties)>,
    places: Query<&GlobalTransform>,
    mut bones: Query<(&mut Transform, &RestTransform, &ChildOf)>,
) {
    for (agent, pose) in heads {
        let mut family = iter::once(agent).chain(children.iter_descendants(agent));
        let Some((model, known, is_looking)) = family.find_map(|it| models.get(it).ok()) else {
            continue;
        };
        let weights = expressions(pose).into_iter();
        let weights = weights.filter(|it| known.contains_key(&VrmExpression::from(it.0)));
        commands.trigger(ModifyExpressions::from_iter(model, weights));

        // A bone's own axes may lie any way, so the turn is made in the model's.
        let mut turn = |bone: Entity, by: Quat| {
            let (mut transform, rest, parent) = bones.get_mut(bone).ok()?;
            let [model, parent] = places.get_many([model, parent.parent()]).ok()?;
            let axes = model.rotation().inverse() * parent.rotation();
            transform.rotation = (axes.inverse() * by * axes * rest.rotation).normalize();
            Some(())
        };
        if let Ok(skull) = skulls.get(model) {
            turn(skull.0, pose.head_rotation());
        }
        if let Ok((left, right, range)) = eyes.get(model)
            && range.r#type == LookAtType::Bone
            && !is_looking
        {
            let [across, up] = pose.gaze.map(|it| (it / FULL_LOOK).clamp(-1., 1.));
            let across = across * range.range_map_horizontal_outer.output_scale.to_radians();
            let up = up * range.range_map_vertical_up.output_scale.to_radians();
            for eye in [left.0, right.0] {
                turn(eye, Quat::from_euler(EulerRot::YXZ, across, -up, 0.));
            }
        }
    }
}

/// VRM's presets. It has none for fear, disgust or contempt, so those are mixed from the others.
fn expressions(pose: &Pose) -> [(&'static str, f32); 15] {
    use {Emotion::*, Viseme::*};
    // An expression has a mouth of its own, which must leave room for speech.
    let felt = |emotion| pose.emotion[emotion] * (1. - 0.3 * pose.speaking);
    let said = |viseme| pose.visemes[viseme as usize] * (0.85 + 0.15 * pose.loudness);
    let [across, up] = pose.gaze.map(|it| it / FULL_LOOK);
    // Many models shut their eyes to smile, and would shut them twice over in a blink.
    let happy = 0.6 * felt(Happiness);
    [
        ("happy", happy),
        ("relaxed", 0.4 * felt(Happiness) + 0.5 * felt(Contempt)),
        (
            "angry",
            felt(Anger) + 0.6 * felt(Disgust) + 0.4 * felt(Contempt),
        ),
        (
            "sad",
            felt(Sadness) + 0.55 * felt(Fear) + 0.4 * felt(Disgust),
        ),
        ("surprised", felt(Surprise) + 0.5 * felt(Fear)),
        ("aa", said(Aa) + 0.3 * (said(Kk) + said(Th))),
        (
            "ih",
            said(Ih) + 0.5 * (said(Dd) + said(Nn) + said(Ss) + said(Ch)) + 0.2 * said(Ff),
        ),
        ("ou", said(Ou) + 0.5 * said(Rr)),
        ("ee", said(E)),
        ("oh", said(Oh)),
        ("blink", pose.blink * (1. - happy)),
        ("lookLeft", across),
        ("lookRight", -across),
        ("lookUp", up),
        ("lookDown", -up),
    ]
}
