use bevy::prelude::*;
use bevy_resonant_minds::{
    ContentFilter, Suggestions,
    mind::{Move, Secret, Stage},
    prelude::*,
};

use crate::inn::Inn;

fn table(rest: impl Bundle) -> (Inn, Entity) {
    let mut inn = Inn::new(99);
    let mut mara = Persona::named("Mara");
    mara.secrets.push(Secret::new("wine", "She hides wine."));
    let seat = InConversation(inn.scene);
    inn.spawn_agent(mara, (seat, Reasoning::from(Thinking::Plain), rest));
    let tom = inn.player("Tom");
    (inn.world_mut().entity_mut(tom)).insert(Suggestions::default());
    inn.run_to_rest();
    (inn, tom)
}

#[test]
fn a_haggle_by_suggestions_is_neither_read_nor_written_by_a_model() {
    let (mut inn, tom) = table(Goals::from("Rent the room for 12. [at least 10]"));
    inn.choose(tom, "your price");
    assert_eq!(
        inn.suggestions(tom),
        [
            "It's a deal at 12.",
            "How about 9?",
            "No, that is too much.",
            "Let me think about it."
        ]
    );
    inn.choose(tom, "9");
    assert_eq!(inn.prompts(Stage::Suggestions), [""; 0]);
    assert_eq!(inn.choose(tom, "10").deal.unwrap().price, 10.);
    assert_eq!(inn.prompts(Stage::Reading), [""; 0]);
}

#[test]
fn written_ones_come_while_the_line_is_spoken_and_know_only_that_line() {
    let (mut inn, tom) = table((
        Goals::from("Find the ledger."),
        bevy_resonant_minds::KnowsSecrets,
    ));
    inn.model.queue([("calm", "The river has risen again.")]);
    (inn.model.fill_in_after("asks", "suggestion", "How high?")).fill_in_after(
        "remarks",
        "suggestion",
        "I saw a dragon.",
    );
    inn.insert_resource(ContentFilter::default().banning(["Dragon"]));
    inn.say(tom, "Hello.");
    inn.run_until(|world| world.get::<Suggestions>(tom).unwrap().is_empty());
    inn.run_until(|world| !world.get::<Suggestions>(tom).unwrap().is_empty());
    assert_eq!(inn.turns()[1].spoken, "");
    inn.run_to_rest();

    assert_eq!(
        inn.suggestions(tom),
        [
            "How high?",
            "Who are you?",
            "What news is there?",
            "Goodbye."
        ]
    );
    assert_eq!(
        inn.turns()[1].suggestions.as_ref().unwrap()[0].kind,
        Move::Ask
    );
    let [prompt] = &inn.prompts(Stage::Suggestions)[..] else {
        panic!("they are written once");
    };
    assert!(prompt.contains("river") && !prompt.contains("wine") && !prompt.contains("ledger"));
}

#[test]
fn there_are_still_some_when_the_model_fails_and_none_when_the_talk_is_over() {
    let (mut inn, tom) = table(());
    let dead = || bevy_resonant_minds::mind::Error::new(ErrorKind::ServerUnreachable, "dead");
    for stage in [Stage::Suggestions, Stage::Candidates] {
        inn.model.fail(stage, dead());
        inn.reply_to(tom, "Hello.");
        assert_eq!(inn.suggestions(tom).len(), 3);
    }
    inn.reply_to(tom, Line::new("Bye.").as_farewell());
    assert_eq!(inn.suggestions(tom), [""; 0]);
}

#[test]
fn every_ware_of_a_long_list_comes_round() {
    let names = ["axe", "bow", "cap", "dye", "egg", "fan", "gem"];
    let (mut inn, tom) = table(Wares::from(names.map(|it| Ware::new(it, 2))));
    let mut seen = String::new();
    for words in ["deal in", "else", "else"] {
        inn.choose(tom, words);
        seen += &inn.suggestions(tom).concat();
    }
    assert!(names.iter().all(|it| seen.contains(it)), "{seen}");
}
