use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_resonant_minds::{
    Animation, Bark, Barks, ContentFilter, face::Activity, mind::Stage, prelude::*,
};

use crate::inn::Inn;

const MUG: &str = "A mug breaks.";

fn loner() -> (Inn, Entity) {
    let mut inn = Inn::new(9);
    inn.note::<LineFinished>();
    inn.note::<LineDropped>();
    (inn.model.fill_in("remark", "There goes another.")).fill_in_after(
        "calls out",
        "remark",
        "Mind the floor!",
    );
    let mara = inn.spawn_agent(Persona::named("Mara"), Goals::from("Find the ledger."));
    (inn, mara)
}

fn said(inn: &Inn) -> Vec<&str> {
    let lines = inn.noted::<LineFinished>().iter();
    lines.map(|it| it.text.as_str()).collect()
}

#[test]
fn an_agent_barks_until_it_has_nothing_new_and_remembers_none_of_it() {
    let (mut inn, mara) = loner();
    for _ in 0..3 {
        inn.world_mut().entity_mut(mara).bark(MUG);
        inn.run_to_rest();
    }
    assert_eq!(said(&inn), ["There goes another.", "Mind the floor!"]);
    assert_eq!(inn.noted::<LineDropped>()[0].text, MUG);
    assert_eq!(inn.memory(mara), [""; 0]);
    assert_eq!(
        inn.get::<Animation>(mara).unwrap().activity(),
        Activity::Idle
    );
    assert!(!inn.prompts(Stage::Bark).concat().contains("ledger"));
}

#[test]
fn a_pool_is_filtered_as_it_is_written_and_then_needs_no_model() {
    let (mut inn, mara) = loner();
    inn.insert_resource(ContentFilter::default().banning(["another"]));
    (inn.world_mut().get_mut::<Barks>(mara).unwrap()).write_ahead(MUG, 2);
    inn.run_to_rest();
    let saved = serde_json::to_string(inn.get::<Barks>(mara).unwrap()).unwrap();

    let (mut inn, mara) = loner();
    let barks: Barks = serde_json::from_str(&saved).unwrap();
    assert_eq!(barks.pools[MUG].len(), 1);
    inn.world_mut().entity_mut(mara).insert(barks).bark(MUG);
    inn.run_to_rest();
    assert_eq!(said(&inn), ["Mind the floor!"]);
    assert_eq!(inn.model.asked(), []);
}

#[test]
fn one_that_is_late_or_whose_speaker_has_company_is_dropped() {
    let (mut inn, mara) = loner();
    inn.run_to_rest();
    inn.model.hold(Stage::Bark);
    let soon = Bark::from(MUG).within(Duration::from_millis(500));
    inn.world_mut().entity_mut(mara).bark(soon);
    inn.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
        200,
    )));
    (0..5).for_each(|_| inn.update());
    inn.model.release();
    inn.run_to_rest();

    let seat = InConversation(inn.scene);
    inn.world_mut().entity_mut(mara).bark(MUG).insert(seat);
    inn.run_to_rest();
    assert_eq!((said(&inn).len(), inn.noted::<LineDropped>().len()), (0, 2));
}
