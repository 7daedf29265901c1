//! Gives each member an identity, and each agent a voice and a portrait.

use std::{collections::BTreeMap, iter};

use bevy::{
    asset::{AssetLoadError, AssetLoadFailedEvent, LoadState},
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use resonant_mind::{BigFive, Error, ErrorKind, Identity, Language, MemberId};

use crate::{
    Agent, Member, Models, PersonaAsset, Player, StableId, assets::Picture, bridge::Bridge,
    failure::ReportExt,
};

/// How the names of each kind of voice start.
const LOWER_VOICES: &[&str] = &["john", "norman", "am_", "bm_"];
const HIGHER_VOICES: &[&str] = &["kristin", "ljspeech", "cori", "af_", "bf_"];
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

/// What players speak, and every persona that names no `language`. The default is English.
///
/// ```
/// # use bevy_resonant_minds::GameLanguage;
/// let resource = GameLanguage("de".parse()?);
/// # Ok::<(), bevy_resonant_minds::mind::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, Resource)]
pub struct GameLanguage(pub Language);

/// How an agent sounds and looks.
#[derive(Clone, Component, Debug)]
pub(crate) struct Casting {
    pub voice: String,
    pub pronunciations: BTreeMap<String, String>,
    pub picture: Picture,
    pub traits: BigFive,
    pub language: Language,
    /// Whether its voice cannot say that language.
    pub is_mute: bool,
}

pub(crate) fn seat(
    mut commands: Commands,
    models: Res<Models>,
    bridge: Res<Bridge>,
    usual: Res<GameLanguage>,
    personas: Res<Assets<PersonaAsset>>,
    mut asset_events: MessageReader<AssetEvent<PersonaAsset>>,
    changed: Query<Entity, Or<(Changed<Agent>, (With<Agent>, Without<Member>))>>,
    agents: Query<(Entity, &Agent)>,
    players: Query<(Entity, &Player), Changed<Player>>,
    members: Query<(Entity, &Member)>,
    castings: Query<&Casting>,
    stable_ids: Query<&StableId>,
) {
    let fresh: HashSet<_> = (asset_events.read())
        .filter_map(|event| match event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => Some(*id),
            _ => None,
        })
        .collect();
    let mut due = Vec::from_iter(&changed);
    if usual.is_changed() {
        due.extend(agents.iter().map(|it| it.0));
    }
    if !fresh.is_empty() {
        let reloaded = agents
            .iter()
            .filter(|it| fresh.contains(&it.1.persona.id()));
        due.extend(reloaded.map(|it| it.0));
    }
    let due = due
        .into_iter()
        .filter_map(|it| Some((it, personas.get(&agents.get(it).ok()?.1.persona)?)));
    let mut due = Vec::from_iter(due);
    if due.is_empty() && players.is_empty() {
        return;
    }

    let mut taken: HashSet<_> = members
        .iter()
        .map(|(_, member)| member.id.clone())
        .collect();
    let mut identify = |entity, name: &str| {
        let kept = members.get(entity).map(|(_, member)| &member.id);
        let id = stable_ids.get(entity).map(|id| &id.0).or(kept).cloned();
        let id = id.unwrap_or_else(|_| unused_id(name, &taken));
        taken.insert(id.clone());
        Member(Identity::new(id, name))
    };
    for (entity, player) in players {
        commands
            .entity(entity)
            .try_insert(identify(entity, &player.name));
    }

    // Those who name a voice go first, so that nobody else is handed it.
    due.sort_by_key(|(entity, persona)| (persona.voice.is_none(), entity.index_u32()));
    due.dedup_by_key(|(entity, _)| *entity);
    let mut uses = Uses::default();
    castings.iter().for_each(|casting| uses.count(casting, 1));
    let (voices, mut to_warm) = (
        models
            .voice
            .as_ref()
            .map(|it| it.cast())
            .unwrap_or_default(),
        HashSet::new(),
    );
    for (entity, persona) in due {
        let member = identify(entity, &persona.name);
        let before = castings.get(entity).ok();
        before.iter().for_each(|before| uses.count(before, -1));
        let mut casting = choose(persona, &voices, &uses, before);
        let own = persona.language.as_ref().and_then(|it| it.parse().ok());
        casting.language = own.unwrap_or(usual.0);
        casting.is_mute =
            (models.voice.iter()).any(|it| !it.speaks(&casting.voice, casting.language));
        uses.count(&casting, 1);
        to_warm.extend((!casting.is_mute).then(|| casting.voice.clone()));
        commands.entity(entity).try_insert((member, casting));
    }
    for voice in to_warm {
        warm_up(&models, &bridge, voice);
    }
}

/// How many agents have each voice and each stock portrait.
#[derive(Default)]
struct Uses(HashMap<String, i32>);

impl Uses {
    fn count(&mut self, casting: &Casting, change: i32) {
        *self.0.entry_ref(&casting.voice).or_default() += change;
        if let Picture::Stock(id) = &casting.picture {
            *self.0.entry_ref(id).or_default() += change;
        }
    }

    fn of(&self, name: &str) -> i32 {
        self.0.get(name).copied().unwrap_or_default()
    }
}

fn unused_id(name: &str, taken: &HashSet<MemberId>) -> MemberId {
    let numbered = (2..).map(|number| format!("{name} {number}"));
    let mut ids = iter::once(name.into()).chain(numbered).map(MemberId::new);
    ids.find(|id| !taken.contains(id))
        .expect("the ids are endless")
}

/// What the persona leaves open stays as it was, or goes to whatever suits and is used least.
fn choose(
    persona: &PersonaAsset,
    voices: &[String],
    uses: &Uses,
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
            let stock = STOCK.iter().min_by_key(|(id, suited)| {
                (!voice.is_none_or(|voice| suits(voice, suited)), uses.of(id))
            });
            Picture::Stock(stock.expect("there are stock people").0.into())
        });
    let suited = STOCK
        .iter()
        .find(|(id, _)| picture == Picture::Stock((*id).into()));
    let voice = voice.or_else(|| {
        voices.iter().min_by_key(|voice| {
            let unsuited = suited.is_some_and(|(_, suited)| !suits(voice, suited));
            (unsuited, uses.of(voice))
        })
    });
    Casting {
        voice: voice.cloned().unwrap_or_default(),
        pronunciations: persona.pronunciations.clone(),
        picture,
        traits: persona.traits,
        language: default(),
        is_mute: false,
    }
}

fn suits(voice: &str, suited: &[&str]) -> bool {
    let voice = voice.to_lowercase();
    suited.iter().any(|start| voice.starts_with(start))
}

fn warm_up(models: &Models, bridge: &Bridge, name: String) {
    models
        .emotion
        .iter()
        .for_each(|adapter| adapter.warm_up(bridge));
    if let Some(voice) = models.voice.clone() {
        bridge.detach(move || drop(voice.prepare(&name)));
    }
}

pub(crate) fn report_broken_personas(
    mut commands: Commands,
    server: Res<AssetServer>,
    mut failures: MessageReader<AssetLoadFailedEvent<PersonaAsset>>,
    agents: Query<(Entity, &Agent)>,
    unseated: Query<(Entity, &Agent), Without<Member>>,
) {
    let failed_now: HashSet<_> = failures.read().map(|failure| failure.id).collect();
    // An agent whose file breaks on a hot reload keeps the persona that it had.
    let reloaded =
        (failed_now.iter()).flat_map(|&id| agents.iter().filter(move |it| it.1.persona.id() == id));
    for (entity, agent) in unseated.iter().chain(reloaded) {
        if let LoadState::Failed(cause) = server.load_state(&agent.persona) {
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
