use bevy::prelude::*;
use bevy_resonant_minds::{
    EmbeddedVoices, GameLanguage, Headless, PromptTemplates, Suggestions,
    mind::{Prompts, Stage},
    prelude::*,
};

use crate::inn::Inn;

fn speaker(inn: &mut Inn, language: &str, rest: impl Bundle) {
    let mut persona = Persona::named("Mara");
    persona.language = Some(language.into()).filter(|it: &String| !it.is_empty());
    let seat = InConversation(inn.scene);
    inn.spawn_agent(persona, (seat, rest));
}

/// The scripted drafts name no price, so each reply is an authored one.
#[test]
fn prompts_authored_lines_and_suggestions_follow_the_persona_or_else_the_game() {
    for (own, name, list, quote, deal) in [
        (
            "",
            "French",
            "J'ai : Seil.",
            "Seil. Disons 4.",
            "Marché conclu, à 4.",
        ),
        (
            "de-AT",
            "German",
            "Ich habe: Seil.",
            "Seil. Sagen wir 4.",
            "Abgemacht, für 4.",
        ),
        (
            "Spanish",
            "Spanish",
            "Tengo: Seil.",
            "Seil. Digamos 4.",
            "Trato hecho, por 4.",
        ),
    ] {
        let mut inn = Inn::new(99);
        inn.insert_resource(GameLanguage("fr".parse().unwrap()));
        speaker(&mut inn, own, Wares::from([Ware::new("Seil", 4)]));
        let tom = inn.player("Tom");
        (inn.world_mut().entity_mut(tom)).insert(Suggestions::default());
        inn.run_to_rest();
        inn.model.queue([]).queue([]);
        assert_eq!(inn.choose(tom, "").text, list);
        assert_eq!(inn.choose(tom, "Seil").text, quote);
        assert!(inn.choose(tom, deal).text.ends_with(deal));
        assert!(inn.prompts(Stage::Candidates)[0].contains(&format!("every line in {name}")));
        assert!(inn.failures().is_empty());
    }
}

#[test]
fn a_file_adds_a_language_with_its_words_for_numbers() {
    let finnish = "[language]\ncode = 'fi'\nnumbers = 'kymmenen 10'\n[guard]\nlines = 'Sovittu, {{ price }}.'";
    let mut inn = Inn::new(9);
    inn.insert_resource(PromptTemplates(
        Prompts::default().overridden(finnish).unwrap(),
    ));
    speaker(&mut inn, "fi", Goals::from("Sell it for 10. [at least 8]"));
    let tom = inn.player("Tom");
    inn.model.fill_in("price", "10");
    assert_eq!(inn.reply_to(tom, "Kymmenen?").text, "Sovittu, 10.");
    assert!(inn.failures().is_empty());
}

#[test]
fn the_developer_is_told_at_load_of_all_that_lacks_the_language() {
    let mut inn = Inn::with(9, |models| {
        let voices = EmbeddedVoices::new(models.store().clone());
        Headless::new(
            models
                .with_voice(voices)
                .with_language(EmbeddedModel::new("tiny")),
        )
    });
    speaker(&mut inn, "fi", ());
    inn.run_to_rest();
    assert!((inn.failures().iter()).all(|it| it.error.kind() == ErrorKind::Language));
    let told = format!("{:?}", inn.failures());
    assert!(
        ["language model", "subtitles", "authored"]
            .iter()
            .all(|it| told.contains(it))
    );

    let mara = inn.failures()[0].entity;
    let turn = inn.reply_to(mara, "Hyvää iltaa.");
    assert_eq!((&*turn.spoken, inn.failures().len()), ("Hyvää iltaa.", 3));
}

#[test]
fn an_unknown_language_is_named_and_the_agent_still_talks() {
    let mut inn = Inn::new(9);
    speaker(&mut inn, "Elvish", ());
    let tom = inn.player("Tom");
    assert_eq!(inn.reply_to(tom, "Hello.").speaker, "Mara");
    assert!(inn.failures()[0].error.to_string().contains("Elvish"));
}
