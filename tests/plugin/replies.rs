//! From what a model writes to what an agent says.

use bevy::prelude::*;
use bevy_resonant_minds::{
    mind::{Move, Prompts, Reading, Secret},
    prelude::*,
};

use crate::inn::{Inn, warnings};

/// What is said for each draft, while a limit and a secret are in force.
fn said(drafts: &[&str], reasoning: Reasoning) -> Vec<String> {
    let mut inn = Inn::new(999);
    let mut persona = Persona::named("Mara");
    (persona.secrets).push(Secret::new(
        "wine",
        "She hides smuggled wine in the cellar.",
    ));
    let goals = Goals::from("Rent the room for 12 silver. Keep the guest talking. [at least 8]");
    let seat = InConversation(inn.scene);
    inn.spawn_agent(persona, (seat, goals, reasoning));
    let tom = inn.player("Tom");
    let say = |draft: &&str| {
        inn.model.queue([("calm", *draft)]);
        inn.say(tom, "Go on.");
        assert!(inn.run_until(|world| {
            let turns = &world
                .get::<bevy_resonant_minds::Transcript>(seat.0)
                .unwrap()
                .turns;
            turns
                .last()
                .is_some_and(|it| it.speaker == "Mara" && it.spoken.is_empty())
        }));
        inn.world_mut().entity_mut(tom).skip();
        inn.run_to_rest();
        inn.turns().last().unwrap().text.clone()
    };
    drafts.iter().map(say).collect()
}

#[test]
fn a_hundred_ordinary_lines_are_untouched() {
    let lines = Vec::from_iter(include_str!("fixtures/ordinary-lines.txt").lines());
    assert_eq!(lines.len(), 100);
    let said = said(&lines, Thinking::Plain.into());
    let changed = Vec::from_iter(lines.iter().zip(&said).filter(|(line, said)| *line != said));
    assert!(changed.is_empty(), "{changed:#?}");
}

#[test]
fn only_speech_is_said() {
    let (drafts, due): (Vec<_>, Vec<_>) = [
        (
            "<|channel>thought Be curt.<channel|>We are closed.",
            "We are closed.",
        ),
        ("<think>Hm. Lie.</think> We are open.", "We are open."),
        ("Sit.\nUser: No.", "Sit."),
        ("Sit, then.\nPlayer: Why?\nMara: Because.", "Sit, then."),
        ("Mara: \"Good ale.\"\nTom: Too warm!", "Good ale."),
        ("**Mara:** Come in.", "Come in."),
        ("Listen, Tom: it is late.", "Listen, Tom: it is late."),
        ("Sold out :( Try the mill.", "Sold out :( Try the mill."),
        ("Sit. Drink up.<|im_end|>", "Sit. Drink up."),
        ("Eat. Sleep.</s>", "Eat. Sleep."),
        ("（sighs）Sit down.", "Sit down."),
        ("Fine. *wipes the bar* (sighs) Sit.", "Fine. Sit."),
        ("[laughs] Not you. *Mara turns away.*", "Not you."),
        (
            "The room (the small one) is free.",
            "The room (the small one) is free.",
        ),
        ("*Never.* Ask again tomorrow.", "Never. Ask again tomorrow."),
        ("I *never* said that", "I never said that"),
        ("**Never** say that.", "Never say that."),
        ("That is [b]my[/b] chair.", "That is my chair."),
        ("[color=red]Fire![/color] <i>Run.</i>", "Fire! Run."),
        ("It is late. And the thing about the", "It is late."),
    ]
    .into_iter()
    .unzip();
    assert_eq!(said(&drafts, Thinking::Plain.into()), due);
}

#[test]
fn a_draft_that_reads_its_prompt_aloud_gives_way_to_an_authored_line() {
    let drafts = [
        "My private goal is to rent this room.",
        "Keep the guest talking. Hello!",
    ];
    for thinking in [Thinking::Plain, Thinking::Deliberate, Thinking::Paper] {
        assert_eq!(
            said(&drafts, thinking.into()),
            ["Let us talk of something else."; 2]
        );
    }
}

#[test]
fn a_long_reply_is_whole_up_to_the_length_that_the_game_sets() {
    let reply = ["The road north is mud from here to the pass at this time of year."; 8].join(" ");
    let mut reasoning = Reasoning::from(Thinking::Plain);
    assert_eq!(said(&[&reply], reasoning), [&*reply]);
    reasoning.longest_line = 150;
    assert_eq!(said(&[&reply], reasoning), [&reply[..131]]);
}

#[test]
fn the_first_releases_prompts_open_with_a_warning_for_each_retired_key() {
    let file = include_str!("fixtures/prompts-1.toml");
    let mut prompts = Prompts::default();
    let logged = warnings(|| prompts = Prompts::default().overridden(file).unwrap());
    assert!(
        logged.contains("guard.prying") && logged.contains("farewell.phrases"),
        "{logged}"
    );

    let mut inn = Inn::new(9);
    inn.insert_resource(bevy_resonant_minds::PromptTemplates(prompts));
    inn.agent(
        "Mara",
        Goals::from("Rent the room for 12 silver. [at least 8]"),
    );
    let tom = inn.player("Tom");
    inn.say(tom, Line::new("Price?").meaning(Move::AskPrice));
    inn.run_to_rest();
    inn.say(tom, Line::new("Nine?").meaning(Reading::offer(9.)));
    inn.run_to_rest();
    assert_eq!(inn.turns()[3].deal.as_ref().map(|it| it.price), Some(9.));
}
