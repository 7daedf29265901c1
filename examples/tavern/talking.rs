//! Starting and leaving conversations.

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_resonant_minds::prelude::*;
use resonant_dialogue_view::DialogueView;

use crate::{quest::Quest, room::Tile};

const SETTING: &str = "Evening at the Heron Inn, the day after the chapel bell was stolen.";
/// The table that Wenna and Piet sit at.
const GOSSIP: IVec2 = ivec2(3, 5);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, add_view).add_systems(
        Update,
        (
            approach.run_if(input_just_pressed(KeyCode::Space)),
            leave.run_if(input_just_pressed(KeyCode::Escape)),
            overhear,
        )
            .chain(),
    );
}

#[derive(Component)]
struct Gossip;

fn add_view(mut commands: Commands) {
    let node = Node {
        position_type: PositionType::Absolute,
        right: px(20),
        top: px(20),
        bottom: px(20),
        width: percent(40),
        ..default()
    };
    commands.spawn((DialogueView::default(), node));
}

fn approach(
    mut commands: Commands,
    quest: Res<Quest>,
    player: Single<Entity, (With<Player>, Without<InConversation>)>,
    people: Query<(Entity, &Tile, &mut Secrets)>,
    gossip: Query<Entity, With<Gossip>>,
) {
    let here = IVec2::from(quest.position);
    let near = people
        .into_iter()
        .filter(|(_, tile, _)| tile.is_beside(here));
    let Some((agent, _, mut secrets)) = near.min_by_key(|(_, tile, _)| tile.distance_squared(here))
    else {
        return;
    };
    if quest.has_rope {
        secrets.show("rope");
    }
    gossip.iter().for_each(|it| commands.entity(it).despawn());
    let conversation = commands.spawn(Conversation::new(SETTING)).id();
    commands
        .entity(agent)
        .insert(InConversation(conversation))
        .insert_if_new(TalkingHead::default());
    commands
        .entity(*player)
        .insert(InConversation(conversation));
}

fn leave(mut commands: Commands, joined: Single<&InConversation, With<Player>>) {
    commands.entity(joined.0).despawn();
}

/// An authored line gives the clue, and the two make up the rest.
fn overhear(
    mut commands: Commands,
    mut quest: ResMut<Quest>,
    is_talking: Single<Has<InConversation>, With<Player>>,
    people: Query<(Entity, &Member)>,
    gossip: Query<Entity, With<Gossip>>,
) {
    let is_near = Tile(GOSSIP).is_beside(quest.position.into());
    if !is_near {
        gossip.iter().for_each(|it| commands.entity(it).despawn());
    }
    let find = |name| {
        people
            .iter()
            .find(|(_, member)| member.name == name)
            .map(|it| it.0)
    };
    if is_near
        && !*is_talking
        && !quest.has_overheard
        && let Some((wenna, piet)) = find("Wenna").zip(find("Piet"))
    {
        quest.has_overheard = true;
        let table = commands
            .spawn((Conversation::new(SETTING).with_max_turns(4), Gossip))
            .id();
        for agent in [wenna, piet] {
            let seat = (InConversation(table), Reasoning::from(Thinking::Quick));
            commands
                .entity(agent)
                .insert(seat)
                .insert_if_new(TalkingHead::default());
        }
        let clue =
            "Osk crept in before dawn with wet boots, and nobody has cleaned his room since.";
        commands
            .entity(wenna)
            .say(Line::new(clue).with_emotion("gleeful"));
    }
}
