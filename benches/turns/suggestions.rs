//! Whether suggestions are ready by the end of the line that they answer, and the filter's share of a turn.

use std::time::Instant;

use bevy::prelude::*;
use bevy_resonant_minds::{Spending, Suggestions, mind::Stage, prelude::*};

use crate::scene::{Inn, LINES};

/// When this turn's line began to sound, and for how many seconds it does.
#[derive(Default, Resource)]
struct Speech(Option<Instant>, f32);

pub fn run(thinking: Thinking) -> Result {
    let mut inn = Inn::new(Models::default())?;
    inn.init_resource::<Speech>().add_observer(
        |said: On<SentenceStarted>, mut speech: ResMut<Speech>| {
            speech.0.get_or_insert_with(Instant::now);
            speech.1 += said.performance.seconds();
        },
    );
    let player = inn.guest("Mara", thinking);
    (inn.world_mut().entity_mut(player)).insert(Suggestions::default());
    inn.run_to_rest();
    let (mut in_time, mut waited, mut filtering) = (0, 0., 0.);
    for line in LINES {
        let filtered = |inn: &Inn| {
            let spending = inn.world().resource::<Spending>();
            spending.of(Stage::Filter).computing.as_secs_f32()
        };
        inn.insert_resource(Speech::default());
        let (before, asked) = (filtered(&inn), Instant::now());
        inn.say(player, line);
        inn.play_until(|world| world.resource::<Speech>().0.is_some());
        waited += asked.elapsed().as_secs_f32();
        filtering += filtered(&inn) - before;
        inn.play_until(|world| {
            world
                .get::<Suggestions>(player)
                .is_some_and(|it| !it.is_empty())
        });
        let began = inn
            .world()
            .resource::<Speech>()
            .0
            .ok_or("nothing was said")?;
        let ready = began.elapsed().as_secs_f32();
        inn.run_to_rest();
        let spoken = inn.world().resource::<Speech>().1;
        in_time += usize::from(ready <= spoken);
        let offered = inn.world().get::<Suggestions>(player).into_iter();
        let offered = Vec::from_iter(offered.flat_map(|all| all.iter().map(|it| &it.text)));
        println!("{line}\n  spoken for {spoken:.1} s, and ready at {ready:.1} s: {offered:?}");
    }
    let (all, share) = (LINES.len(), 100. * filtering / (waited - filtering));
    println!("{in_time} of {all} were in time. The filter added {share:.1}% to the first audio.");
    Ok(())
}
