//! The silence between the lines of two NPCs, in real time, with and without thinking ahead.

use bevy::{diagnostic::DiagnosticsStore, prelude::*};
use bevy_resonant_minds::{ReasoningDiagnosticsPlugin, ThinkAhead, prelude::*};

use crate::scene::Inn;

const GAPS: usize = 6;
/// Each agent's first line also pays for reading its persona.
const OPENING_LINES: usize = 2;

pub fn run(thinking: Thinking) -> Result {
    for thinks_ahead in [true, false] {
        let mut inn = Inn::new(Models::default())?;
        inn.insert_resource(ThinkAhead(thinks_ahead))
            .add_plugins(ReasoningDiagnosticsPlugin)
            .add_observer(|line: On<LineFinished>| println!("  {}", line.text))
            .add_observer(|ended: On<ConversationEnded>, mut commands: Commands| {
                commands.entity(ended.entity).remove::<Ended>();
            });
        let conversation = inn.conversation();
        inn.cast(0, "Mara", thinking, conversation);
        inn.cast(1, "Tom", thinking, conversation);
        let mut gaps = Vec::new();
        inn.play_until(|world| {
            let store = world.resource::<DiagnosticsStore>();
            let silences = store.get(&ReasoningDiagnosticsPlugin::SILENCE).into_iter();
            gaps = Vec::from_iter(
                silences
                    .flat_map(|it| it.values().skip(OPENING_LINES))
                    .copied(),
            );
            gaps.len() == GAPS
        });
        let mean = gaps.iter().sum::<f64>() / GAPS as f64;
        println!(
            "{thinking:?}, thinking ahead {thinks_ahead}: {mean:.1} s, the mean of {gaps:.1?}"
        );
    }
    Ok(())
}
