use bevy::prelude::*;
use bevy_resonant_minds::prelude::*;

use crate::{DialogueStyle, panel_node};

#[derive(Component)]
pub(crate) struct Speaker(Entity);

#[derive(Component)]
pub(crate) struct Words(Entity);

pub(crate) fn panel(conversation: Entity, style: &DialogueStyle) -> impl Bundle {
    (
        Node {
            min_height: px(146),
            flex_direction: FlexDirection::Column,
            row_gap: px(4),
            ..panel_node()
        },
        BackgroundColor(style.panel),
        children![
            (Speaker(conversation), style.label("", 16., style.accent)),
            (Words(conversation), style.label("", 20., style.text)),
        ],
    )
}

pub(crate) fn start_line(
    line: On<LineStarted>,
    members: Query<(&Member, Has<Player>)>,
    speakers: Query<(&Speaker, &mut Text), Without<Words>>,
    subtitles: Query<(&Words, &mut Text)>,
) {
    let Ok((member, is_player)) = members.get(line.entity) else {
        return;
    };
    for (_, mut name) in speakers
        .into_iter()
        .filter(|(speaker, _)| speaker.0 == line.conversation)
    {
        name.0.clone_from(&member.name);
    }
    // An agent's words appear as they are spoken.
    for (_, mut text) in subtitles
        .into_iter()
        .filter(|(words, _)| words.0 == line.conversation)
    {
        text.0 = if is_player {
            line.text.clone()
        } else {
            String::new()
        };
    }
}

pub(crate) fn add_sentence(sentence: On<SentenceStarted>, subtitles: Query<(&Words, &mut Text)>) {
    for (_, mut text) in subtitles
        .into_iter()
        .filter(|(words, _)| words.0 == sentence.conversation)
    {
        text.0 += &format!("{} ", sentence.text);
    }
}
