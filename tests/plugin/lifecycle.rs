use bevy::prelude::*;
use bevy_resonant_minds::{
    Animation, Headless, Reactive,
    face::Activity,
    mind::{Error, Stage},
    prelude::*,
};

use crate::inn::{Ah, Inn};

#[test]
fn despawning_anyone_mid_call_cancels_it() {
    for stage in [Stage::TheoryOfMind, Stage::Candidates, Stage::Judges] {
        for victim in 0..3 {
            let mut inn = Inn::new(10);
            let (mara, tom) = (inn.agent("Mara", ()), inn.agent("Tom", ()));
            let model = inn.model.hold(stage).clone();
            inn.say(mara, "Hello.");
            assert!(inn.run_until(|_| model.asked().iter().any(|(asked, _)| *asked == stage)));

            let victim = [mara, tom, inn.scene][victim];
            inn.world_mut().despawn(victim);
            // The held call is never answered, so the scene rests only if it is cancelled.
            inn.run_to_rest();
            for survivor in [mara, tom].into_iter().filter(|&agent| agent != victim) {
                assert_eq!(inn.memory(survivor), ["Hello."]);
            }
            assert!(inn.failures().is_empty());
        }
    }
}

#[test]
fn a_line_that_is_cut_off_is_in_no_history_and_the_lips_stop() {
    let mut inn = Inn::with(10, |models| Headless::new(models.with_voice(Ah)));
    let (mara, tom) = (inn.agent("Mara", ()), inn.agent("Tom", ()));
    assert!(inn.run_until(|world| world.resource::<Time>().elapsed_secs() > 0.7));
    inn.world_mut().entity_mut(tom).remove::<InConversation>();
    inn.run_to_rest();
    assert!(inn.memory(mara).is_empty() && inn.memory(tom).is_empty());
    assert_eq!(
        inn.get::<Animation>(mara).unwrap().activity(),
        Activity::Idle
    );
}

#[test]
fn random_comings_and_goings_never_leave_a_conversation_stuck() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut inn = Inn::with(8, |models| Headless::new(models.with_voice(Ah)));
        let (scene, mut members) = (inn.scene, Vec::new());
        for _ in 0..25 {
            let member = (!members.is_empty()).then(|| random.usize(..members.len()));
            match (random.u8(..7), member) {
                (0, Some(member)) => assert!(inn.world_mut().despawn(members.swap_remove(member))),
                (1, Some(member)) => inn.say(members[member], "Listen."),
                (2, Some(member)) => drop(
                    inn.world_mut()
                        .entity_mut(members[member])
                        .remove::<InConversation>(),
                ),
                (3, Some(member)) => drop(
                    inn.world_mut()
                        .entity_mut(members[member])
                        .insert(InConversation(scene)),
                ),
                (4, _) => drop(inn.model.fail(
                    Stage::Judges,
                    Error::new(ErrorKind::ModelFailed, "as planned"),
                )),
                _ => members.push(inn.agent("Guest", Reactive)),
            }
            let mut updates = 0..random.u32(..20);
            inn.run_until(|_| updates.next().is_none());
        }

        inn.agent("Mara", ());
        inn.agent("Tom", ());
        inn.run_to_rest();
        while inn
            .world_mut()
            .entity_mut(scene)
            .take::<Stalled>()
            .is_some()
        {
            inn.run_to_rest();
        }
        assert_eq!(inn.get(scene), Some(&Ended::OutOfTurns), "seed {seed}");
    }
}

#[test]
fn a_line_from_neither_an_agent_nor_a_player_is_refused_and_holds_nobody_up() {
    let mut inn = Inn::new(9);
    let (_, tom, seat) = (
        inn.agent("Mara", ()),
        inn.player("Tom"),
        InConversation(inn.scene),
    );
    let prop = inn.world_mut().spawn(seat).id();
    inn.say(prop, "Creak.");
    inn.say(tom, "Hello?");
    inn.run_to_rest();
    assert_eq!(inn.speakers(), ["Tom", "Mara"]);
    assert!(inn.failures()[0].error.to_string().contains("neither"));
}

#[test]
fn a_restore_before_the_personas_have_loaded_keeps_the_turns_and_the_end() {
    let mut inn = Inn::new(3);
    for name in ["Mara", "Tom"] {
        inn.agent(name, ());
    }
    inn.run_to_rest();
    let saved = SavedMinds::capture(inn.world_mut());

    let mut inn = Inn::new(3);
    for name in ["Mara", "Tom"] {
        inn.agent(name, ());
    }
    saved.clone().restore(inn.world_mut());
    assert_eq!(SavedMinds::capture(inn.world_mut()), saved);
    inn.run_to_rest();
    assert_eq!(
        (inn.get(inn.scene), inn.turns().len()),
        (Some(&Ended::OutOfTurns), 0)
    );
    assert_eq!(SavedMinds::capture(inn.world_mut()), saved);
}
