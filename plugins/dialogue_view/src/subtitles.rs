//! The speaker's name, and each word as it is spoken.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_resonant_minds::prelude::*;

use crate::{DialogueStyle, controls::Control, panel_node};

#[derive(Component)]
pub(crate) struct Speaker(Entity);

#[derive(Component)]
pub(crate) struct Words {
    conversation: Entity,
    /// The sentences that are over.
    said: String,
    sentence: String,
    timer: Timer,
}

pub(crate) fn panel(conversation: Entity, style: &DialogueStyle) -> impl Bundle {
    let (said, sentence, timer) = default();
    let corner = Node {
        position_type: PositionType::Absolute,
        right: px(18),
        ..default()
    };
    (
        Node {
            min_height: px(6. * style.text_size),
            flex_direction: FlexDirection::Column,
            row_gap: px(4),
            ..panel_node()
        },
        (BackgroundColor(style.panel), Control::Skip),
        children![
            (
                Speaker(conversation),
                style.label("", 0.8 * style.text_size, style.accent)
            ),
            (
                Words {
                    conversation,
                    said,
                    sentence,
                    timer
                },
                style.label("", style.text_size, style.text)
            ),
            (
                Control::Older,
                corner,
                style.label("History", 13., style.faint)
            ),
        ],
    )
}

#[derive(SystemParam)]
pub(crate) struct Subtitles<'w, 's> {
    members: Query<'w, 's, &'static Member>,
    speakers: Query<'w, 's, (&'static Speaker, &'static mut Text)>,
    words: Query<'w, 's, &'static mut Words>,
}

impl Subtitles<'_, '_> {
    fn start(&mut self, conversation: Entity, speaker: Entity) {
        let name = self.members.get(speaker).map_or("", |member| &member.name);
        for (_, mut text) in self.speakers.iter_mut().filter(|it| it.0.0 == conversation) {
            text.0 = name.into();
        }
        for mut words in self
            .words
            .iter_mut()
            .filter(|it| it.conversation == conversation)
        {
            (words.said, words.sentence) = default();
        }
    }

    fn add(&mut self, conversation: Entity, sentence: &str, seconds: f32) {
        for mut words in self
            .words
            .iter_mut()
            .filter(|it| it.conversation == conversation)
        {
            words.said = format!("{}{} ", words.said, words.sentence)
                .trim_start()
                .into();
            words.sentence = sentence.into();
            words.timer = Timer::from_seconds(seconds, TimerMode::Once);
        }
    }
}

pub(crate) fn add_sentence(sentence: On<SentenceStarted>, mut subtitles: Subtitles) {
    if sentence.index == 0 {
        subtitles.start(sentence.conversation, sentence.entity);
    }
    subtitles.add(
        sentence.conversation,
        &sentence.text,
        sentence.performance.seconds(),
    );
}

/// A player's line appears here, and so does the true end of one that was skipped or interrupted.
pub(crate) fn finish_line(line: On<LineFinished>, mut subtitles: Subtitles) {
    subtitles.start(line.conversation, line.entity);
    subtitles.add(line.conversation, &line.text, 0.);
}

pub(crate) fn follow_speech(time: Res<Time>, subtitles: Query<(&mut Words, &mut Text)>) {
    for (mut words, mut text) in subtitles {
        let reached = words.timer.tick(time.delta()).fraction() * words.sentence.len() as f32;
        // A word shows whole as soon as it starts.
        let mut word_ends = words.sentence.match_indices(' ').map(|(at, _)| at);
        let end = word_ends.find(|&end| end >= reached as usize);
        let shown = &words.sentence[..end.unwrap_or(words.sentence.len())];
        text.set_if_neq(Text(format!("{}{shown}", words.said)));
    }
}
