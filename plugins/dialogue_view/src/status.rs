use bevy::prelude::*;
use bevy_resonant_minds::prelude::*;

use crate::DialogueStyle;

/// Seconds that an error stays on show, unless it has stalled the conversation.
const ERROR_TIME: f32 = 15.;
const ERROR_COLOUR: Color = Color::srgb(1., 0.5, 0.45);

#[derive(Component)]
pub(crate) struct Status {
    conversation: Entity,
    /// The latest error, and when it happened.
    error: Option<(String, f32)>,
}

pub(crate) fn line(conversation: Entity, style: &DialogueStyle) -> impl Bundle {
    (
        Status {
            conversation,
            error: None,
        },
        Node {
            min_height: px(20),
            max_width: percent(100),
            ..default()
        },
        TextLayout::justify(Justify::Center),
        style.label("", 15., style.faint),
    )
}

pub(crate) fn note_failure(
    failure: On<Failed>,
    time: Res<Time>,
    members: Query<&InConversation>,
    lines: Query<&mut Status>,
) {
    let joined = members.get(failure.entity).ok();
    for mut status in lines
        .into_iter()
        .filter(|status| joined == Some(&InConversation(status.conversation)))
    {
        status.error = Some((failure.error.to_string(), time.elapsed_secs()));
    }
}

pub(crate) fn show(
    time: Res<Time>,
    models: Res<Models>,
    style: Res<DialogueStyle>,
    conversations: Query<(Has<Stalled>, Has<Ended>)>,
    lines: Query<(&Status, &mut Text, &mut TextColor)>,
) {
    for (status, mut text, mut colour) in lines {
        let (stalled, ended) = conversations.get(status.conversation).unwrap_or_default();
        let error = status
            .error
            .as_ref()
            .filter(|(_, at)| stalled || time.elapsed_secs() < at + ERROR_TIME);
        let progress: Vec<_> = models.progress().iter().map(ToString::to_string).collect();
        text.set_if_neq(Text(match error {
            Some((error, _)) => error.clone(),
            None if !progress.is_empty() => progress.join("\n"),
            None if models.is_loading() => "Loading the models...".into(),
            None if ended => "The conversation is over.".into(),
            None => String::new(),
        }));
        colour.set_if_neq(TextColor(if error.is_some() {
            ERROR_COLOUR
        } else {
            style.faint
        }));
    }
}
