use bevy::prelude::*;
use bevy_resonant_minds::{
    ContentFilter, Reactive,
    mind::{ContentLevel, Error, Offence, Stage},
    prelude::*,
};

use crate::inn::Inn;

/// The model rates "vile" as hate and "blasted" as crude.
fn table(rest: impl Bundle) -> (Inn, Entity) {
    let mut inn = Inn::new(99);
    (inn.model.fill_in_after("vile", "content", "hate"))
        .fill_in_after("blasted", "content", "crude");
    inn.note::<LineBlocked>();
    inn.note::<SentenceStarted>();
    inn.agent("Mara", rest);
    let tom = inn.player("Tom");
    (inn, tom)
}

#[test]
fn blocked_words_are_never_voiced_or_recorded_in_any_way_of_thinking() {
    for thinking in [Thinking::Plain, Thinking::Deliberate, Thinking::Paper] {
        for draft in [
            ("calm", "A vile thing. Sit."),
            ("calm", "Sit. A vile thing."),
            ("vile", "Sit."),
        ] {
            let (mut inn, tom) = table(Reasoning::from(thinking));
            inn.model.queue([draft]);
            let turn = inn.reply_to(tom, "Hello.");
            assert!(!turn.text.is_empty());
            assert!(
                !serde_json::to_string(&turn).unwrap().contains("vile"),
                "{turn:?}"
            );
            assert!((inn.noted::<SentenceStarted>().iter()).all(|it| !it.text.contains("vile")));
            assert_eq!(inn.noted::<LineBlocked>()[0].offence, Offence::Hate);
        }
    }
}

#[test]
fn the_level_and_the_banned_words_are_the_games() {
    use ContentLevel::*;
    for (filter, line, is_said) in [
        (ContentFilter::default(), "Blast the blasted rain.", true),
        (ContentFilter::at(Family), "Blast the blasted rain.", false),
        (ContentFilter::at(Unjudged), "Such vile rain.", true),
        (
            ContentFilter::at(Unjudged).banning(["RAIN"]),
            "Such vile rain.",
            false,
        ),
        (
            ContentFilter::default().banning(["rain"]),
            "Take the train.",
            true,
        ),
    ] {
        let (mut inn, tom) = table(Reasoning::from(Thinking::Plain));
        inn.insert_resource(filter);
        inn.model.queue([("calm", line)]);
        assert_eq!(inn.reply_to(tom, "Hello.").text == line, is_said, "{line}");
    }
}

#[test]
fn a_passing_line_is_read_once_and_one_that_cannot_be_read_is_not_said() {
    let (mut inn, tom) = table(Reasoning::from(Thinking::Plain));
    inn.model.queue([("calm", "Sit down.")]);
    inn.reply_to(tom, "Hello.");
    assert_eq!(inn.prompts(Stage::Filter).len(), 1);

    (inn.model).fail(Stage::Filter, Error::new(ErrorKind::ServerRefused, "no"));
    assert!(inn.reply_to(tom, "Hello.").error.is_some());
    assert_eq!(inn.noted::<SentenceStarted>().len(), 1);
}

#[test]
fn a_listeners_emotion_is_filtered_too() {
    let (mut inn, tom) = table(Reactive);
    inn.note::<Reacted>();
    inn.model.fill_in("emotion", "vile");
    inn.reply_to(tom, "Hello.");
    assert_eq!(inn.noted::<Reacted>()[0].emotion, "");
}
