use std::{fs, net::TcpListener};

use bevy::prelude::*;
use bevy_resonant_minds::{
    Face, Headless, Reactive, Store,
    mind::{Answer, Call, Draft, Error, Field, LanguageModel, Stage, Stream, Wording},
    prelude::*,
};

use crate::inn::{Ah, Inn};

/// The error, after checking that it is the only one.
fn only_failure(inn: &Inn) -> &Error {
    assert_eq!(inn.failures().len(), 1, "{:?}", inn.failures());
    &inn.failures()[0].error
}

#[test]
fn a_failure_at_any_stage_stalls_once_and_leaves_history_clean() {
    for stage in [Stage::TheoryOfMind, Stage::Candidates, Stage::Judges] {
        let mut inn = Inn::new(2);
        let (scene, mara, tom) = (inn.scene, inn.agent("Mara", ()), inn.agent("Tom", ()));
        inn.model.fail(
            stage,
            Error::new(ErrorKind::ServerRefused, "404: the model is retired"),
        );
        inn.say(mara, "Hello.");
        inn.run_to_rest();

        assert_eq!(only_failure(&inn).kind(), ErrorKind::ServerRefused);
        assert_eq!(
            (inn.failures()[0].entity, inn.failures()[0].lost_turn_in),
            (tom, Some(scene))
        );
        assert_eq!([inn.memory(mara), inn.memory(tom)], [["Hello."]; 2]);
        assert!(inn.turns()[1].text.is_empty() && inn.turns()[1].error.is_some());

        inn.world_mut().entity_mut(scene).remove::<Stalled>();
        inn.run_to_rest();
        assert_eq!(inn.memory(mara).len(), 2);
    }
}

#[test]
fn a_bad_model_or_a_dead_server_gives_one_error_and_a_good_model_then_works() {
    let folder = tempfile::tempdir().unwrap();
    let corrupt = folder.path().join("corrupt.gguf");
    fs::write(&corrupt, "GGUF, but no more of it").unwrap();
    let closed_port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let url = format!("http://{closed_port}/v1");
    let offline = || Models::new(Store::new(folder.path()).offline());

    for (models, kind, cause) in [
        (offline(), ErrorKind::ModelMissing, "granite"),
        (
            offline().with_language(EmbeddedModel::new("no.gguf")),
            ErrorKind::ModelMissing,
            "no.gguf",
        ),
        (
            offline().with_language(EmbeddedModel::new(corrupt.to_str().unwrap())),
            ErrorKind::ModelCorrupt,
            "corrupt.gguf",
        ),
        (
            offline().with_language(ServerModel::new(&url, "any")),
            ErrorKind::ServerUnreachable,
            &url,
        ),
    ] {
        let mut inn = Inn::with(2, |_| Headless::new(models));
        let (mara, tom) = (inn.agent("Mara", Reactive), inn.player("Tom"));
        inn.say(tom, "Hello.");
        inn.run_to_rest();
        let error = only_failure(&inn);
        assert!(
            error.kind() == kind && error.to_string().contains(cause),
            "{error:?}"
        );
        assert_eq!(inn.memory(mara), ["Hello."]);

        let good = Models::text_only(inn.model.clone());
        inn.insert_resource(good);
        inn.run_to_rest();
        assert_eq!(inn.memory(mara).len(), 2);
    }
}

#[test]
fn a_portrait_that_cannot_be_read_is_reported_and_the_talk_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wall.png");
    std::fs::write(&path, "No picture.").unwrap();
    let mut persona = Persona::named("Mara");
    persona.portrait = Some(path.to_str().unwrap().into());

    let mut inn = Inn::new(3);
    let rest = (InConversation(inn.scene), TalkingHead::default());
    let mara = inn.spawn_agent(persona, rest);
    inn.agent("Tom", ());
    inn.run_to_rest();
    let error = only_failure(&inn);
    assert!(
        error.kind() == ErrorKind::BadPortrait && error.to_string().contains("wall.png"),
        "{error:?}"
    );
    assert!(inn.get::<Face>(mara).is_none());
    assert_eq!(inn.memory(mara).len(), 3);
}

#[test]
fn a_voice_that_fails_is_reported_once_and_the_lines_go_on() {
    let mut inn = Inn::with(4, |models| Headless::new(models.with_voice(Ah)));
    let mut persona = Persona::named("Mara");
    persona.voice = Some("soprano".into());
    let joined = InConversation(inn.scene);
    inn.spawn_agent(persona, joined);
    inn.agent("Tom", ());
    inn.run_to_rest();
    assert!(only_failure(&inn).to_string().contains("soprano"));
    assert_eq!(inn.turns().len(), 4);
}

#[test]
fn a_line_past_the_limit_is_refused() {
    let mut inn = Inn::new(2);
    let (mara, tom) = (inn.agent("Mara", ()), inn.player("Tom"));
    inn.say(tom, "é".repeat(Line::MAX_CHARS + 1));
    inn.run_to_rest();
    assert_eq!(only_failure(&inn).kind(), ErrorKind::BadInput);
    assert!(inn.memory(mara).is_empty());
}

#[test]
fn a_model_that_panics_does_not_leave_the_turn_stuck() {
    #[derive(Debug)]
    struct Crashing;

    impl LanguageModel for Crashing {
        fn generate(
            &self,
            _: Call,
            _: Vec<Draft>,
            _: Option<Stream>,
        ) -> Answer<'_, Vec<Vec<String>>> {
            panic!("as planned")
        }

        fn fill(&self, _: Call, _: Vec<Field>) -> Answer<'_, Vec<String>> {
            panic!("as planned")
        }

        fn judge(&self, _: Call, _: Vec<Wording>, _: Vec<Wording>) -> Answer<'_, Vec<Vec<f32>>> {
            panic!("as planned")
        }
    }

    let mut inn = Inn::with(2, |models| {
        Headless::new(models.with_language_model(Crashing))
    });
    inn.agent("Mara", ());
    inn.agent("Tom", ());
    inn.run_to_rest();
    assert_eq!(only_failure(&inn).kind(), ErrorKind::ModelFailed);
}
