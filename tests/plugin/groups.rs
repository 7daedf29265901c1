use bevy::prelude::*;
use bevy_resonant_minds::{
    Animation, Headless, Reactive,
    face::Activity,
    mind::{MemberId, Stage},
    prelude::*,
};

use crate::inn::{Ah, Inn};

#[test]
fn a_whisper_and_its_answer_reach_nobody_else() {
    let mut inn = Inn::new(4);
    let [ada, ben] = ["Ada", "Ben"].map(|name| inn.agent(name, Reactive));
    let tom = inn.player("Tom");
    inn.model.queue([("sly", "So it is, MARKER-TWO.")]);
    inn.say(
        tom,
        Line::new("MARKER-ONE.").whispered_to(MemberId::new("Ada")),
    );
    inn.run_to_rest();
    assert_eq!(inn.memory(ada), ["MARKER-ONE.", "So it is, MARKER-TWO."]);
    assert_eq!(inn.memory(ben), [""; 0]);

    // Once Ada has gone, every call of every stage is Ben's.
    inn.world_mut().despawn(ada);
    let (asked, warmed) = (inn.model.asked(), inn.model.warmed());
    inn.say(tom, "Ben, what did you hear?");
    inn.run_to_rest();
    assert_eq!(inn.speakers(), ["Tom", "Ada", "Tom", "Ben"]);
    let mut bens = Vec::from_iter(inn.model.asked().drain(asked.len()..).map(|it| it.1));
    bens.extend(inn.model.warmed().drain(warmed.len()..));
    let earlier = asked.into_iter().map(|it| it.1).chain(warmed);
    bens.extend(earlier.filter(|it| it.contains("You are Ben")));
    assert!(bens.len() > 3 && bens.iter().all(|it| !it.contains("MARKER")));
}

#[test]
fn whoever_is_asked_answers_and_each_has_an_estimate_of_each() {
    let mut inn = Inn::new(5);
    inn.model.queue([("", "What do you say, Cleo?")]);
    let members = ["Ada", "Ben", "Cleo"].map(|name| inn.agent(name, ()));
    inn.run_to_rest();
    assert_eq!(inn.speakers(), ["Ada", "Cleo", "Ben", "Ada", "Cleo"]);
    assert_eq!(
        members.map(|it| inn.get::<TheoryOfMind>(it).unwrap().iter().count()),
        [2; 3]
    );
}

#[test]
fn one_who_takes_leave_of_a_group_goes_and_the_rest_carry_on() {
    let mut inn = Inn::new(4);
    inn.model.queue([("", "Good night, all.")]);
    (inn.model.fill_in_after("Good night", "leaves", "yes")).fill_in("act", "leaves");
    let [ada, ..] = ["Ada", "Ben", "Cleo"].map(|name| inn.agent(name, ()));
    inn.run_to_rest();
    assert_eq!(inn.speakers(), ["Ada", "Ben", "Cleo", "Ben"]);
    assert!(inn.get::<InConversation>(ada).is_none());
}

#[test]
fn five_interruptions_running_leave_only_the_words_that_were_heard() {
    let mut inn = Inn::with(99, |models| Headless::new(models.with_voice(Ah)));
    let (mara, tom) = (inn.agent("Mara", ()), inn.player("Tom"));
    for round in 0..5 {
        inn.model.queue([(
            "",
            &*format!("Well{round} then{round} listen{round} carefully{round}. Unheard."),
        )]);
        inn.world_mut().entity_mut(tom).interrupt().say("Wait.");
        let activity = |world: &mut World| world.get::<Animation>(mara).unwrap().activity();
        assert!(inn.run_until(|world| activity(world) != Activity::Speaking));
        assert!(inn.run_until(|world| activity(world) == Activity::Speaking));
        let started = inn.world().resource::<Time>().elapsed_secs();
        assert!(inn.run_until(|world| world.resource::<Time>().elapsed_secs() > started + 0.7));
        assert!(
            inn.get::<Animation>(mara)
                .unwrap()
                .pose()
                .visemes
                .iter()
                .skip(1)
                .any(|&it| it > 0.3)
        );
    }
    inn.world_mut().entity_mut(tom).interrupt();
    inn.run_to_rest();
    let heard = (0..5).flat_map(|it| ["Wait.".into(), format!("Well{it} then{it} listen{it}—")]);
    assert_eq!(inn.memory(mara), Vec::from_iter(heard));
    assert!(
        inn.prompts(Stage::Candidates)
            .iter()
            .all(|it| !it.contains("Unheard"))
    );
}

#[test]
fn pausing_the_game_pauses_the_scene() {
    let mut inn = Inn::with(2, |models| Headless::new(models.with_voice(Ah)));
    let (mara, _) = (inn.agent("Mara", ()), inn.agent("Tom", ()));
    assert!(inn.run_until(|world| world.resource::<Time>().elapsed_secs() > 0.7));
    inn.world_mut().resource_mut::<Time<Virtual>>().pause();
    let pose = inn.get::<Animation>(mara).unwrap().pose();
    (0..60).for_each(|_| inn.update());
    assert_eq!(inn.get::<Animation>(mara).unwrap().pose(), pose);

    inn.world_mut().resource_mut::<Time<Virtual>>().unpause();
    inn.run_to_rest();
    assert_eq!(inn.memory(mara).len(), 2);
}
