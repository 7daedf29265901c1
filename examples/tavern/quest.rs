//! The game's own state: what the NPCs learn of it, what they do to it, and saving it.

use std::fs;

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_resonant_minds::{mind::DirectionKind, prelude::*};
use resonant_dialogue_view::{DialogueHistory, DialogueStyle};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const SAVE: &str = "tavern.save.json";
const KEYS: &str =
    "Arrows walk · Space talks · Esc leaves · Tab skips · Page Up history · F5 saves · F9 loads";

pub fn plugin(app: &mut App) {
    app.init_resource::<Quest>()
        .add_observer(check_purse)
        .add_observer(take_payment)
        .add_observer(hear_confession)
        .add_systems(Startup, add_journal)
        .add_systems(
            Update,
            (
                save.pipe(announce).run_if(input_just_pressed(KeyCode::F5)),
                load.pipe(announce).run_if(input_just_pressed(KeyCode::F9)),
                (tell_agents, write_journal).run_if(resource_changed::<Quest>),
            )
                .chain()
                .before(ResonantMindsSystems::Prepare),
        );
}

#[derive(Clone, Deserialize, Resource, Serialize)]
pub struct Quest {
    pub position: [i32; 2],
    silver: u32,
    pub has_overheard: bool,
    pub has_room: bool,
    pub has_rope: bool,
    is_solved: bool,
    #[serde(skip)]
    pub notice: String,
}

impl Default for Quest {
    fn default() -> Self {
        let (has_overheard, has_room, has_rope, is_solved, notice) = default();
        Self {
            position: [6, 8],
            silver: 10,
            has_overheard,
            has_room,
            has_rope,
            is_solved,
            notice,
        }
    }
}

/// Rent the room to the guest.
#[derive(Deserialize, JsonSchema)]
pub struct RentRoom {
    /// In silver.
    price: u32,
}

fn check_purse(mut rent: On<Intends<RentRoom>>, quest: Res<Quest>) {
    if quest.has_room {
        rent.refuse("Tom has the room already.");
    } else if rent.action.price > quest.silver {
        rent.refuse(format!("Tom has only {} silver.", quest.silver));
    }
}

fn take_payment(rent: On<Acted<RentRoom>>, mut quest: ResMut<Quest>) {
    quest.silver = quest.silver.saturating_sub(rent.action.price);
    quest.has_room = true;
    quest.notice = format!(
        "You pay {} silver, and Mara hands you the key.",
        rent.action.price
    );
}

fn hear_confession(line: On<LineFinished>, mut quest: ResMut<Quest>) {
    if let Some(direction) = &line.direction
        && direction.kind == DirectionKind::Confess
        && direction.secret.as_deref() == Some("bell")
    {
        (quest.is_solved, quest.notice) = (true, default());
    }
}

fn tell_agents(
    mut commands: Commands,
    quest: Res<Quest>,
    agents: Query<(Entity, Has<Actions>), With<Agent>>,
    mut told: Local<Option<[bool; 2]>>,
) {
    if told.replace([quest.has_room, quest.has_rope]) == Some([quest.has_room, quest.has_rope]) {
        return;
    }
    for (agent, is_innkeeper) in agents {
        let rope = quest
            .has_rope
            .then_some("Tom is holding a piece of the chapel's bell rope.");
        let goal = (is_innkeeper && !quest.has_room)
            .then_some("Rent Tom the room for 12 silver. [at least 8]");
        commands.entity(agent).insert((
            Facts::from_iter(rope),
            Goals(Vec::from_iter(goal.map(Into::into))),
        ));
    }
}

#[derive(Deserialize, Serialize)]
struct Save {
    quest: Quest,
    minds: SavedMinds,
}

fn save(world: &mut World) -> Result<&'static str> {
    let save = Save {
        quest: world.resource::<Quest>().clone(),
        minds: SavedMinds::capture(world),
    };
    resonant_authoring::replace_file(SAVE.as_ref(), &serde_json::to_vec(&save)?)?;
    Ok("Saved.")
}

fn load(world: &mut World) -> Result<&'static str> {
    let Save { quest, minds } = serde_json::from_slice(&fs::read(SAVE)?)?;
    let mut conversations = world.query_filtered::<Entity, With<Conversation>>();
    for conversation in Vec::from_iter(conversations.iter(world)) {
        world.despawn(conversation);
    }
    world
        .query::<&mut DialogueHistory>()
        .iter_mut(world)
        .for_each(|mut it| *it = default());
    world.insert_resource(quest);
    minds.restore(world);
    Ok("Loaded.")
}

fn announce(In(outcome): In<Result<&'static str>>, mut quest: ResMut<Quest>) {
    quest.notice = outcome.map_or_else(
        |error| {
            format!(
                "{SAVE}: {}",
                error.to_string().lines().next().unwrap_or_default()
            )
        },
        Into::into,
    );
}

#[derive(Component)]
struct Journal;

fn add_journal(mut commands: Commands, style: Res<DialogueStyle>) {
    let corner = Node {
        position_type: PositionType::Absolute,
        left: px(20),
        width: px(700),
        ..default()
    };
    commands.spawn((
        Journal,
        Node {
            top: px(24),
            ..corner.clone()
        },
        style.label("", 20., style.text),
    ));
    commands.spawn((
        Node {
            bottom: px(50),
            ..corner
        },
        style.label(KEYS, 15., style.faint),
    ));
}

fn write_journal(quest: Res<Quest>, mut journal: Single<&mut Text, With<Journal>>) {
    let task = match *quest {
        Quest {
            is_solved: true, ..
        } => "Osk has confessed, and the bell will ring again. The end.",
        Quest { has_rope: true, .. } => "Ask Osk about the bell.",
        Quest { has_room: true, .. } => "Search the guest room.",
        Quest {
            has_overheard: true,
            ..
        } => "Osk slept in the guest room. Get Mara to rent it to you.",
        _ => "Who stole the chapel bell? Wenna and Piet are whispering.",
    };
    journal.0 = format!("{task}\n{} silver\n{}", quest.silver, quest.notice);
}
