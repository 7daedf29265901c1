//! The game's own state: what the NPCs and the script do to it, and the journal.

use bevy::prelude::*;
use bevy_resonant_minds::prelude::*;
use bevy_yarnspinner::events::ExecuteCommand;
use resonant_dialogue_view::DialogueStyle;
use serde::{Deserialize, Serialize};

use crate::controls::HELP;

pub fn plugin(app: &mut App) {
    app.init_resource::<Quest>()
        .add_observer(check_purse)
        .add_observer(settle_up)
        .add_observer(advance)
        .add_systems(Startup, add_journal)
        .add_systems(Update, write_journal.run_if(resource_changed::<Quest>));
}

#[derive(Clone, Deserialize, Resource, Serialize)]
#[serde(default)]
pub struct Quest {
    pub position: [i32; 2],
    silver: f64,
    /// A name for each thing that Tom carries.
    pub bag: Vec<String>,
    pub has_overheard: bool,
    pub has_room: bool,
    pub has_rope: bool,
    pub is_solved: bool,
    #[serde(skip)]
    pub notice: String,
}

impl Default for Quest {
    fn default() -> Self {
        let (has_overheard, has_room, has_rope, is_solved, notice) = default();
        Self {
            position: [6, 8],
            silver: 20.,
            bag: vec!["wolf pelt".into()],
            has_overheard,
            has_room,
            has_rope,
            is_solved,
            notice,
        }
    }
}

impl Quest {
    pub fn count(&self, thing: &str) -> usize {
        self.bag.iter().filter(|it| *it == thing).count()
    }
}

fn check_purse(mut deal: On<Intends<Deal>>, quest: Res<Quest>) {
    let Deal {
        price,
        ware,
        quantity,
        bought,
        ..
    } = &deal.action;
    if *bought && quest.count(ware) < *quantity as usize {
        deal.refuse("Tom does not have it to sell.");
    } else if !bought && *price > quest.silver {
        deal.refuse("Tom does not have that much silver.");
    }
}

fn settle_up(deal: On<Acted<Deal>>, shops: Query<&Wares>, mut quest: ResMut<Quest>) {
    let Deal {
        price,
        ware,
        quantity,
        bought,
        ..
    } = &deal.action;
    if *bought {
        quest.bag.retain(|it| it != ware);
        quest.silver += price;
        quest.notice = format!("You get {price} silver.");
        return;
    }
    quest.silver -= price;
    quest.notice = format!("You pay {price} silver.");
    match shops.contains(deal.entity) {
        true => quest.bag.extend(vec![ware.clone(); *quantity as usize]),
        false => quest.has_room = true,
    }
}

/// The script's own commands.
fn advance(run: On<ExecuteCommand>, mut quest: ResMut<Quest>) {
    match run.command.name.as_str() {
        "overhear" => quest.has_overheard = true,
        "solve" => (quest.is_solved, quest.notice) = (true, default()),
        _ => {}
    }
}

#[derive(Component)]
struct Journal;

fn add_journal(mut commands: Commands, style: Res<DialogueStyle>) {
    let at = |top, bottom| Node {
        position_type: PositionType::Absolute,
        left: px(20),
        width: px(700),
        top,
        bottom,
        ..default()
    };
    commands.spawn((
        Journal,
        at(px(24), auto()),
        style.label("", 20., style.text),
    ));
    commands.spawn((at(auto(), px(40)), style.label(HELP, 15., style.faint)));
}

fn write_journal(quest: Res<Quest>, mut journal: Single<&mut Text, With<Journal>>) {
    let task = match () {
        _ if quest.is_solved => "Osk has confessed, and the bell will ring again. The end.",
        _ if quest.has_rope => "Ask Osk about the bell.",
        _ if quest.has_room && quest.count("lantern") > 0 => "Search the guest room.",
        _ if quest.has_room => "The guest room is dark. Dov sells lanterns.",
        _ if quest.has_overheard => "Osk slept in the guest room. Get Mara to rent it to you.",
        _ => "Who stole the chapel bell? Wenna and Piet are whispering.",
    };
    let purse = [format!("{} silver", quest.silver)];
    let bag = [&purse[..], &quest.bag].concat().join(", ");
    journal.0 = format!("{task}\n{bag}\n{}", quest.notice);
}
