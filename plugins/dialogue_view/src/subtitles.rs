use bevy::{ecs::system::SystemParam, prelude::*};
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

#[derive(SystemParam)]
pub(crate) struct Subtitles<'w, 's> {
    members: Query<'w, 's, &'static Member>,
    speakers: Query<'w, 's, (&'static Speaker, &'static mut Text), Without<Words>>,
    words: Query<'w, 's, (&'static Words, &'static mut Text)>,
}

impl Subtitles<'_, '_> {
    fn show(&mut self, conversation: Entity, speaker: Entity, words: &str, is_new_line: bool) {
        let name = self.members.get(speaker).map_or("", |member| &member.name);
        for (_, mut text) in self.speakers.iter_mut().filter(|it| it.0.0 == conversation) {
            text.0 = name.into();
        }
        for (_, mut text) in self.words.iter_mut().filter(|it| it.0.0 == conversation) {
            text.0 = if is_new_line {
                words.into()
            } else {
                format!("{} {words}", text.0)
            };
        }
    }
}

/// A player's line appears at once.
pub(crate) fn start_line(line: On<LineStarted>, players: Query<&Player>, mut subtitles: Subtitles) {
    if players.contains(line.entity) {
        subtitles.show(line.conversation, line.entity, &line.text, true);
    }
}

/// An agent's appears as it is spoken.
pub(crate) fn add_sentence(it: On<SentenceStarted>, mut subtitles: Subtitles) {
    subtitles.show(it.conversation, it.entity, &it.text, it.index == 0);
}
