//! Gives each member an identity, and each agent a voice and a portrait.

use std::{path::PathBuf, sync::Arc};

use bevy::{
    asset::{AssetLoadError, AssetLoadFailedEvent, LoadState},
    platform::collections::HashSet,
    prelude::*,
};
use resonant_mind::{Error, ErrorKind, Identity, MemberId, derive_seed};

use crate::{
    Agent, Animation, Member, Models, Perception, PersonaAsset, Player, StableId, bridge::Bridge,
    failure::ReportExt,
};

const LOWER_VOICES: &[&str] = &["john", "norman"];
const HIGHER_VOICES: &[&str] = &["kristin", "ljspeech", "cori"];
/// The stock people, each with the voices that suit them. Characters with no portrait get them in
/// this order.
const STOCK: [(&str, &[&str]); 10] = [
    ("P002", HIGHER_VOICES),
    ("P005", LOWER_VOICES),
    ("P006", HIGHER_VOICES),
    ("P007", LOWER_VOICES),
    ("P001", HIGHER_VOICES),
    ("P008", LOWER_VOICES),
    ("P003", HIGHER_VOICES),
    ("P004", HIGHER_VOICES),
    ("P009", HIGHER_VOICES),
    ("P010", HIGHER_VOICES),
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Picture {
    Stock(String),
    File(PathBuf),
    /// An asset's path and its bytes.
    Loaded(String, Arc<[u8]>),
    Unreadable(Error),
}

/// How an agent sounds and looks.
#[derive(Clone, Component, Debug)]
pub(crate) struct Casting {
    pub voice: String,
    pub picture: Picture,
}

pub(crate) fn seat(
    mut commands: Commands,
    models: Res<Models>,
    bridge: Res<Bridge>,
    personas: Res<Assets<PersonaAsset>>,
    mut edits: MessageReader<AssetEvent<PersonaAsset>>,
    mut agents: Query<(Entity, Ref<Agent>, &Perception, &mut Animation)>,
    players: Query<(Entity, &Player), Changed<Player>>,
    seated: Query<(Entity, &Member, Option<&Casting>)>,
    chosen_ids: Query<&StableId>,
) {
    let edited: HashSet<_> = (edits.read())
        .filter_map(|edit| match edit {
            AssetEvent::Modified { id } => Some(*id),
            _ => None,
        })
        .collect();
    let mut due: Vec<_> = (agents.iter_mut())
        .filter(|(entity, agent, ..)| {
            agent.is_changed() || edited.contains(&agent.persona.id()) || !seated.contains(*entity)
        })
        .filter_map(|(entity, agent, perception, animation)| {
            Some((entity, personas.get(&agent.persona)?, perception, animation))
        })
        .collect();
    if due.is_empty() && players.is_empty() {
        return;
    }

    let mut cast: Vec<_> = seated
        .iter()
        .map(|(entity, member, casting)| (entity, member.id.clone(), casting.cloned()))
        .collect();
    let identify = |entity, name: &str, cast: &[(Entity, MemberId, _)]| {
        let kept = seated.get(entity).map(|(_, member, _)| member.id.clone());
        let id = chosen_ids
            .get(entity)
            .map(|id| id.0.clone())
            .or(kept)
            .unwrap_or_else(|_| {
                let namesakes = (2..).map(|number| MemberId::new(format!("{name} {number}")));
                let mut ids = [MemberId::new(name)].into_iter().chain(namesakes);
                ids.find(|id| cast.iter().all(|(_, taken, _)| taken != id))
                    .expect("the ids are endless")
            });
        Identity::new(id, name)
    };
    for (entity, player) in players {
        let identity = identify(entity, &player.name, &cast);
        cast.push((entity, identity.id.clone(), None));
        commands.entity(entity).try_insert(Member(identity));
    }

    // Those who name a voice go first, so that nobody else is handed it.
    due.sort_by_key(|(entity, persona, ..)| (persona.voice.is_none(), entity.index_u32()));
    let voices = models.voices();
    for (entity, persona, perception, mut animation) in due {
        let identity = identify(entity, &persona.name, &cast);
        let (own, others): (Vec<_>, Vec<_>) = cast
            .iter()
            .filter(|(.., casting)| casting.is_some())
            .partition(|(other, ..)| *other == entity);
        let others: Vec<_> = others
            .into_iter()
            .filter_map(|(.., casting)| casting.as_ref())
            .collect();
        let casting = choose(
            persona,
            &voices,
            &others,
            own.first().and_then(|(.., casting)| casting.as_ref()),
        );
        animation.take_character(derive_seed(0, &identity.id), persona.traits);
        warm_up(&models, &bridge, &casting.voice, *perception);
        cast.push((entity, identity.id.clone(), Some(casting.clone())));
        commands
            .entity(entity)
            .try_insert((Member(identity), casting));
    }
}

/// What the persona leaves open stays as it was, or goes to whatever suits and is used least.
fn choose(
    persona: &PersonaAsset,
    voices: &[String],
    others: &[&Casting],
    before: Option<&Casting>,
) -> Casting {
    let kept_voice = before
        .map(|before| &before.voice)
        .filter(|voice| voices.contains(voice));
    let voice = persona.voice.as_ref().or(kept_voice);
    let picture = persona
        .picture()
        .or(before.map(|before| before.picture.clone()))
        .unwrap_or_else(|| {
            let stock = STOCK.iter().map(|&(id, suited)| {
                let picture = Picture::Stock(id.into());
                let unsuited =
                    voice.is_some_and(|voice| !suited.contains(&voice.to_lowercase().as_str()));
                (
                    (
                        unsuited,
                        others
                            .iter()
                            .filter(|other| other.picture == picture)
                            .count(),
                    ),
                    picture,
                )
            });
            stock
                .min_by_key(|(rank, _)| *rank)
                .expect("there are stock people")
                .1
        });
    let suited = STOCK
        .iter()
        .find(|(id, _)| picture == Picture::Stock((*id).into()));
    let voice = voice.or_else(|| {
        voices.iter().min_by_key(|voice| {
            let unsuited = suited.is_some_and(|(_, suited)| !suited.contains(&voice.as_str()));
            (
                unsuited,
                others.iter().filter(|other| other.voice == **voice).count(),
            )
        })
    });
    Casting {
        voice: voice.cloned().unwrap_or_default(),
        picture,
    }
}

fn warm_up(models: &Models, bridge: &Bridge, voice_name: &str, perception: Perception) {
    models
        .emotion
        .iter()
        .for_each(|adapter| adapter.warm_up(bridge));
    if let Some(senses) = models
        .senses
        .as_ref()
        .filter(|_| perception == Perception::Media)
    {
        senses.warm_up(bridge);
    }
    if let Some(voice) = models.voice.clone() {
        let name = voice_name.to_owned();
        bridge.detach(move || drop(voice.prepare(&name)));
    }
}

pub(crate) fn report_broken_personas(
    mut commands: Commands,
    server: Res<AssetServer>,
    mut failures: MessageReader<AssetLoadFailedEvent<PersonaAsset>>,
    agents: Query<(Entity, &Agent, Has<Member>)>,
) {
    let failed_now: HashSet<_> = failures.read().map(|failure| failure.id).collect();
    for (entity, agent, seated) in agents {
        // An agent whose file breaks on a hot reload keeps the persona that it had.
        if (!seated || failed_now.contains(&agent.persona.id()))
            && let LoadState::Failed(cause) = server.load_state(&agent.persona)
        {
            let own = match &*cause {
                AssetLoadError::AssetLoaderError(loader) => {
                    loader.error().downcast_ref::<Error>().cloned()
                }
                _ => None,
            };
            commands.report_once(
                entity,
                own.unwrap_or_else(|| Error::new(ErrorKind::BadFile, cause)),
            );
        }
    }
}
