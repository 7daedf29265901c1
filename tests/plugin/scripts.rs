//! What a game's own script builds on.

use bevy::prelude::*;
use bevy_resonant_minds::{
    Reactive, Scripted, WaysOut,
    mind::{Stage, WayOut},
    prelude::*,
};

use crate::inn::Inn;

#[test]
fn a_scripted_agent_performs_and_remembers_and_asks_no_model() {
    let mut inn = Inn::new(9);
    let (mara, tom) = (inn.agent("Mara", (Scripted, Reactive)), inn.player("Tom"));
    inn.say(mara, "Welcome.");
    inn.reply_to(tom, "Thank you.");
    assert_eq!(inn.memory(mara), ["Welcome.", "Thank you."]);
    assert!(inn.model.asked().is_empty() && inn.model.warmed().is_empty());

    inn.model.queue([("grave", "The bridge is out.")]);
    (inn.world_mut().entity_mut(mara)).direct("Warn him about the bridge.");
    inn.run_to_rest();
    assert_eq!(inn.memory(mara)[2], "The bridge is out.");
    assert!(inn.prompts(Stage::Candidates)[0].contains("Warn him about the bridge."));
}

#[test]
fn every_line_is_finished_or_dropped_once_however_it_is_lost() {
    let losses: [fn(&mut World, Entity, Entity); 7] = [
        |_, _, _| {},
        |world, scene, _| _ = world.entity_mut(scene).interrupt(),
        |world, scene, _| _ = world.despawn(scene),
        |world, scene, _| _ = world.entity_mut(scene).insert(Ended::Farewell),
        |world, _, mara| _ = world.despawn(mara),
        |world, _, mara| _ = world.entity_mut(mara).remove::<InConversation>(),
        |world, _, _| SavedMinds::default().restore(world),
    ];
    for (index, lose) in losses.into_iter().enumerate() {
        for frames in [0, 3, 30] {
            let mut inn = Inn::new(9);
            inn.note::<LineFinished>();
            inn.note::<LineDropped>();
            let (scene, mara, _) = (inn.scene, inn.agent("Mara", Scripted), inn.player("Tom"));
            inn.run_to_rest();
            for id in ["a", "b"] {
                inn.say(mara, Line::new("Come in out of the rain.").with_id(id));
            }
            let mut frame = 0..frames;
            inn.run_until(|_| frame.next().is_none());
            lose(inn.world_mut(), scene, mara);
            inn.run_to_rest();

            let finished = inn.noted::<LineFinished>().iter().map(|it| &it.id);
            let dropped = inn.noted::<LineDropped>().iter().map(|it| &it.id);
            let mut ids = Vec::from_iter(finished.chain(dropped).flatten());
            ids.sort();
            assert_eq!(ids, ["a", "b"], "loss {index} after {frames} frames");
        }
    }
}

#[test]
fn a_line_that_means_a_way_out_ends_the_agents_part_unanswered() {
    let mut inn = Inn::new(9);
    inn.note::<WayOutTaken>();
    let ways = WaysOut(vec![WayOut::new("helps", "I'll help you.")]);
    let (_, tom) = (inn.agent("Mara", ways), inn.player("Tom"));
    (inn.model).fill_in_after("Count on me", "way_out", "I'll help you.");
    for line in ["What happened?", "Count on me.", "Well?"] {
        inn.reply_to(tom, line);
    }
    assert_eq!(inn.speakers(), ["Tom", "Mara", "Tom", "Tom"]);
    assert_eq!(inn.noted::<WayOutTaken>()[0].name, "helps");
}
