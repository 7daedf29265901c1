mod binding;

use std::iter;

use bevy::{mesh::morph::MorphWeights, prelude::*};

use self::binding::Binding;
use super::{Animation, Modelled, Reactive, visibility::Sight};
use crate::ResonantMindsSystems;

/// Drives the morph targets of each [`MorphHead`].
#[derive(Debug, Default)]
pub struct MorphHeadPlugin;

impl Plugin for MorphHeadPlugin {
    fn build(&self, app: &mut App) {
        let bind = bind.run_if(resource_exists::<Assets<Mesh>>);
        app.add_observer(unbind).add_systems(
            Update,
            (bind, drive).chain().in_set(ResonantMindsSystems::Present),
        );
    }
}

/// Makes an agent's 3D head talk and feel, through the morph targets on it and its descendants.
///
/// Targets are matched by name to ARKit's 52 blend shapes and the 15 visemes, in any of their common
/// spellings. A mesh speaks with ARKit's mouth shapes wherever it lacks a viseme. Other targets are
/// left alone, and one warning lists the shapes that were not found.
///
/// | Target | Follows |
/// | --- | --- |
/// | `mouthSmileLeft`, `mouthSmile_L`, `Mouth Smile.L`, `blendShape1.mouthSmileLeft` | That ARKit shape |
/// | `mouthSmile` | The mean of both sides, unless the mesh has the sides too |
/// | `aa`, `viseme_aa`, `vrc.v_aa`, `Fcl_MTH_A` | That viseme |
///
/// The meshes must stay in the main world, as the glTF loader leaves them by default.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_resonant_minds::{MorphHead, prelude::*};
/// fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
///     commands.spawn((
///         Agent::new(assets.load("personas/tom.persona.ron")),
///         WorldAssetRoot(assets.load("tom.glb#Scene0")),
///         MorphHead::default().with_target("Grin", "mouthSmile"),
///     ));
/// }
/// ```
///
/// To turn the head too, give its bone [`FacePose::head_rotation`](crate::FacePose::head_rotation).
#[derive(Component, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Modelled, Reactive)]
pub struct MorphHead {
    /// Pairs of a target and the shape that drives it.
    mapping: Vec<(String, String)>,
    /// `None` until the meshes have been looked at, and again when they change.
    #[reflect(ignore)]
    meshes: Option<Vec<(Entity, Binding)>>,
    missing: Vec<String>,
}

impl MorphHead {
    /// Drives the morph target that is called exactly `target` by `shape`, which is an ARKit shape
    /// or a viseme. A target may be given several shapes, and takes their sum.
    #[must_use]
    pub fn with_target(mut self, target: impl Into<String>, shape: impl Into<String>) -> Self {
        self.mapping.push((target.into(), shape.into()));
        self
    }

    /// What the warning lists: ARKit shapes that no target follows, and names given to
    /// [`Self::with_target`] that match nothing.
    pub fn missing(&self) -> &[String] {
        &self.missing
    }
}

/// A model arrives some frames after its agent, and again whenever it is reloaded.
fn unbind(
    insert: On<Insert, (ChildOf, MorphWeights)>,
    parents: Query<&ChildOf>,
    mut heads: Query<&mut MorphHead>,
) {
    // Bevy takes back an entity's link to itself only after its observers have run.
    let ancestors = parents
        .iter_ancestors(insert.entity)
        .take_while(|&ancestor| ancestor != insert.entity);
    for entity in iter::once(insert.entity).chain(ancestors) {
        if let Ok(mut head) = heads.get_mut(entity) {
            head.meshes = None;
        }
    }
}

fn bind(
    assets: Res<Assets<Mesh>>,
    heads: Query<(NameOrEntity, &mut MorphHead)>,
    children: Query<&Children>,
    morphs: Query<&MorphWeights>,
) {
    for (agent, mut head) in heads.into_iter().filter(|(_, head)| head.meshes.is_none()) {
        let family = iter::once(agent.entity).chain(children.iter_descendants(agent.entity));
        let named = family
            .filter_map(|entity| Some((entity, morphs.get(entity).ok()?.first_mesh()?)))
            .map(|(entity, mesh)| {
                // A mesh that lives only in the render world has lost its names.
                let names = assets.get(mesh)?.try_morph_target_names();
                Some((entity, names.ok().flatten().unwrap_or_default()))
            });
        let Some(named) = named.collect::<Option<Vec<_>>>() else {
            continue;
        };
        let meshes = Vec::from_iter(
            named
                .iter()
                .map(|&(entity, names)| (entity, Binding::new(names, &head.mapping))),
        );
        if !meshes.is_empty() {
            let targets = Vec::from_iter(named.iter().flat_map(|(_, names)| *names));
            let bindings = Vec::from_iter(meshes.iter().map(|(_, binding)| binding));
            let missing = binding::missing(&bindings, &targets, &head.mapping);
            if !missing.is_empty() && missing != head.missing {
                warn!(
                    "the head of {agent} has no morph target for {}; `MorphHead::with_target` maps other names",
                    missing.join(", ")
                );
            }
            head.missing = missing;
        }
        head.meshes = Some(meshes);
    }
}

fn drive(
    sight: Sight,
    heads: Query<(&MorphHead, &Animation)>,
    mut morphs: Query<(&mut MorphWeights, Option<&Children>)>,
) {
    for (head, animation) in heads {
        let mut pose = None;
        for (entity, binding) in head.meshes.iter().flatten() {
            // In a glTF, the children of the weights are what is drawn.
            if let Ok((mut weights, parts)) = morphs.get_mut(*entity)
                && (parts.is_some_and(|parts| parts.iter().any(|part| sight.sees(part)))
                    || parts.is_none() && sight.sees(*entity))
            {
                binding.apply(
                    pose.get_or_insert_with(|| animation.pose()),
                    weights.weights_mut(),
                );
            }
        }
    }
}
