//! Carries edits from drafts to the assets that agents use.

use std::{collections::HashMap, path};

use bevy::{
    asset::{AssetPath, io::AssetSourceId},
    prelude::*,
};
use bevy_resonant_minds::prelude::*;
use resonant_authoring::Document;

use crate::shelf::{Draft, DraftId, Shelf, path_from};

/// Each change may rig a face and warm a model, so it waits for a pause in the typing.
const SECONDS_TO_SETTLE: f64 = 0.4;

#[derive(Default)]
pub(crate) struct Live(HashMap<DraftId, Link>);

struct Link {
    seen: Persona,
    /// When `seen` last changed, if it ever has.
    changed_at: Option<f64>,
    /// For the agents that the inspector spawns.
    own: Option<Handle<PersonaAsset>>,
    /// The asset that the draft was copied from, if that had no file to edit.
    source: Option<AssetId<PersonaAsset>>,
}

impl Link {
    fn targets(
        &self,
        draft: &Draft<Persona>,
        shelf: &Shelf<Persona>,
        world: &World,
    ) -> Vec<AssetId<PersonaAsset>> {
        let loaded = draft.path().and_then(|path| {
            let path = AssetPath::from_path(shelf.short(path));
            (world.resource::<AssetServer>()).get_handle::<PersonaAsset>(path)
        });
        let handles = self.own.iter().chain(&loaded).map(Handle::id);
        handles.chain(self.source).collect()
    }
}

impl Live {
    /// An asset that follows the draft.
    pub fn asset(
        &mut self,
        id: DraftId,
        draft: &Draft<Persona>,
        world: &mut World,
    ) -> Handle<PersonaAsset> {
        let make = || {
            let mut asset = PersonaAsset::from(Persona::named(""));
            asset.replace(draft.value.clone(), &draft.folder);
            world.resource_mut::<Assets<PersonaAsset>>().add(asset)
        };
        self.link(id, draft).own.get_or_insert_with(make).clone()
    }

    /// The draft that edits this agent's persona. One is begun if it has no file in the asset folder.
    pub fn draft_of(
        &mut self,
        agent: Entity,
        shelf: &mut Shelf<Persona>,
        world: &World,
    ) -> Option<DraftId> {
        let handle = &world.get::<Agent>(agent)?.persona;
        let linked = self.0.iter().find(|(_, link)| {
            link.own.as_ref() == Some(handle) || link.source == Some(handle.id())
        });
        let filed = (handle.path())
            .filter(|path| *path.source() == AssetSourceId::Default)
            .and_then(|path| shelf.find(&shelf.root.join(path.path())));
        let known = linked.map(|(id, _)| *id).or(filed);
        if known.is_some() || !shelf.has_scanned() {
            return known;
        }

        let mut persona = Persona::clone(world.resource::<Assets<PersonaAsset>>().get(handle)?);
        let folder = shelf.usual_folder();
        // A portrait that was named in code starts from the working folder.
        if let Some(portrait) = persona.portrait_path().filter(|_| handle.path().is_none()) {
            persona.portrait = Some(path_from(&folder, &path::absolute(portrait).ok()?));
        }
        let id = shelf.add(Draft::new(persona, folder));
        self.link(id, &shelf.drafts[&id]).source = Some(handle.id());
        Some(id)
    }

    pub fn apply_settled(&mut self, shelf: &Shelf<Persona>, world: &mut World, now: f64) {
        self.apply(shelf, world, now, SECONDS_TO_SETTLE);
    }

    pub fn apply_at_once(&mut self, shelf: &Shelf<Persona>, world: &mut World) {
        self.apply(shelf, world, 0., f64::NEG_INFINITY);
    }

    fn apply(&mut self, shelf: &Shelf<Persona>, world: &mut World, now: f64, pause: f64) {
        self.0.retain(|id, _| shelf.drafts.contains_key(id));
        for (&id, draft) in &shelf.drafts {
            let link = self.link(id, draft);
            if link.seen != draft.value {
                (link.seen, link.changed_at) = (draft.value.clone(), Some(now));
            }
            let is_due = link.changed_at.is_some_and(|then| now - then >= pause);
            if !is_due || !draft.value.problems().is_empty() {
                continue;
            }
            let targets = link.targets(draft, shelf, world);
            let mut assets = world.resource_mut::<Assets<PersonaAsset>>();
            for target in targets {
                if let Some(mut asset) = assets.get_mut(target)
                    && ***asset != draft.value
                {
                    asset.replace(draft.value.clone(), &draft.folder);
                }
            }
        }
    }

    /// For when the files of the draft's portrait have changed.
    pub fn read_portrait(&mut self, id: DraftId, shelf: &Shelf<Persona>, world: &mut World) {
        let Some(draft) = shelf.drafts.get(&id) else {
            return;
        };
        for target in self.link(id, draft).targets(draft, shelf, world) {
            if let Some(mut asset) = world.resource_mut::<Assets<PersonaAsset>>().get_mut(target) {
                asset.read_portrait_from(&draft.folder);
            }
        }
    }

    fn link(&mut self, id: DraftId, draft: &Draft<Persona>) -> &mut Link {
        self.0.entry(id).or_insert_with(|| Link {
            seen: draft.value.clone(),
            changed_at: None,
            own: None,
            source: None,
        })
    }
}
