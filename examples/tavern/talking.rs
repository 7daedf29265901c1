//! Starting and leaving conversations.

use bevy::prelude::*;
use bevy_resonant_minds::prelude::*;
use bevy_yarnspinner::events::DialogueCompleted;
use resonant_yarn::Script;

use crate::{
    controls::{self, pressed},
    quest::Quest,
    room::Tile,
};

const SETTING: &str = "Evening at the Heron Inn, the day after the chapel bell was stolen.";
/// The table that Wenna and Piet sit at.
const GOSSIP: IVec2 = ivec2(3, 5);

pub fn plugin(app: &mut App) {
    let systems = (
        approach.run_if(pressed(controls::TALK)),
        leave.run_if(pressed(controls::LEAVE)),
        overhear.run_if(resource_changed::<Quest>),
    );
    app.add_observer(|done: On<DialogueCompleted>, mut commands: Commands| {
        commands.entity(done.entity).try_despawn();
    })
    .add_systems(Update, systems.chain());
}

/// Starts a conversation among those of these names, in place of any other.
pub fn gather(
    In((names, script)): In<(Vec<String>, Option<Script>)>,
    mut commands: Commands,
    people: Query<(Entity, &Member, Has<Agent>)>,
    others: Query<Entity, With<Conversation>>,
) {
    others.iter().for_each(|it| commands.entity(it).despawn());
    let mut conversation = commands.spawn(Conversation::new(SETTING));
    if let Some(script) = script {
        conversation.insert(script);
    }
    let seat = InConversation(conversation.id());
    for (entity, _, is_agent) in people.iter().filter(|it| names.contains(&it.1.name)) {
        (commands.entity(entity).insert(seat))
            .insert_if_new_and(TalkingHead::default(), || is_agent);
    }
}

fn approach(
    mut commands: Commands,
    quest: Res<Quest>,
    player: Single<&Member, (With<Player>, Without<InConversation>)>,
    people: Query<(&Member, &Tile, &mut Secrets)>,
) {
    let here = IVec2::from(quest.position);
    let near = people.into_iter().filter(|it| it.1.is_beside(here));
    let Some((agent, _, mut secrets)) = near.min_by_key(|it| it.1.distance_squared(here)) else {
        return;
    };
    if quest.has_rope {
        secrets.show("rope");
    }
    let node = match agent.name.as_str() {
        "Mara" if !quest.has_room => Some("Mara"),
        "Osk" if quest.has_rope && !quest.is_solved => Some("Osk"),
        _ => None,
    };
    let names = vec![agent.name.clone(), player.name.clone()];
    commands.run_system_cached_with(gather, (names, node.map(Script::new)));
}

fn leave(mut commands: Commands, joined: Single<&InConversation, With<Player>>) {
    commands.entity(joined.0).despawn();
}

fn overhear(mut commands: Commands, quest: Res<Quest>, talks: Query<(), With<Conversation>>) {
    if Tile(GOSSIP).is_beside(quest.position.into()) && !quest.has_overheard && talks.is_empty() {
        let names = vec!["Wenna".into(), "Piet".into()];
        commands.run_system_cached_with(gather, (names, Some(Script::new("Gossip"))));
    }
}
