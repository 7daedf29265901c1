//! `resonant serve` in another process.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    sync::PoisonError,
    time::Duration,
};

use bevy::prelude::*;
use bevy_resonant_minds::{
    Backchannels, FaceSettings, Headless, Transcript,
    mind::ScriptedModel,
    prelude::*,
    services::{Service, ServiceKind, Services},
};

use crate::CORES;

const TOKEN: &str = "a-token-for-the-tests";

#[derive(Resource)]
struct Worker(Child, String);

impl Worker {
    fn start() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_resonant"));
        command
            .args(["serve", "--port", "0"])
            .env("RESONANT_TOKEN", TOKEN);
        let mut worker = Self(
            command.stdout(Stdio::piped()).spawn().unwrap(),
            String::new(),
        );
        BufReader::new(worker.0.stdout.take().unwrap())
            .read_line(&mut worker.1)
            .unwrap();
        worker.1.pop();
        worker
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[derive(Default, Resource)]
struct Faults(Vec<ErrorKind>);

/// Three lines of two sentences each, on `models` and a worker that does every stage.
fn converse(models: Models, set_up: impl FnOnce(&mut Headless)) -> Vec<ErrorKind> {
    let _cores = CORES.lock().unwrap_or_else(PoisonError::into_inner);
    let (worker, model) = (Worker::start(), ScriptedModel::default());
    let mut service = Service::new(ServiceKind::Worker)
        .with_url(&worker.1)
        .with_key(TOKEN);
    service.timeout = Duration::from_secs(120);
    service
        .voices
        .extend(["john", "kristin"].map(|it| (it.into(), it.into())));
    let mut services = Services::default();
    [services.speech, services.video, services.perception] = [0; 3].map(|_| Some(service.clone()));
    let lines = [
        "Good evening. Come in.",
        "Thank you. The weather is terrible tonight.",
        "Of course. Follow me.",
    ];
    for line in lines {
        model.queue([("calm", line)]);
    }

    let mut app = Headless::new(
        models
            .with_language_model(model)
            .with_services(&services)
            .unwrap(),
    );
    app.insert_resource(worker)
        .insert_resource(FaceSettings::default().with_resolution(256))
        .init_resource::<Faults>()
        .add_observer(|it: On<Failed>, mut faults: ResMut<Faults>| faults.0.push(it.error.kind()));
    let inn = Conversation::new("An inn.").with_max_turns(3);
    let inn = app.world_mut().spawn((inn, Transcript::default())).id();
    for name in ["Mara", "Tom"] {
        let body = (
            TalkingHead::default(),
            Perception::Media,
            Backchannels::NEVER,
        );
        app.spawn_agent(
            Persona::named(name),
            (body, Reasoning::from(Thinking::Plain), InConversation(inn)),
        );
    }
    set_up(&mut app);
    app.run_to_rest();

    let turns = &app.world().get::<Transcript>(inn).unwrap().turns;
    assert_eq!(Vec::from_iter(turns.iter().map(|it| &it.text)), lines);
    let heard = turns[2].observation.as_ref().unwrap();
    assert!(
        heard.speech.to_lowercase().contains("weather is terrible") && heard.was_seen(),
        "{heard:?}"
    );
    app.world_mut().remove_resource::<Faults>().unwrap().0
}

#[test]
fn a_client_with_no_voice_or_senses_holds_a_whole_conversation() {
    let faults = converse(Models::text_only(ScriptedModel::default()), |app| {
        app.add_observer(|it: On<SentenceStarted>| assert!(it.performance.is_filmed()));
    });
    assert_eq!(faults, []);
}

#[test]
fn killing_the_worker_in_mid_line_loses_no_turn() {
    let faults = converse(Models::default(), |app| {
        app.add_observer(|_: On<SentenceStarted>, mut commands: Commands| {
            commands.remove_resource::<Worker>()
        });
    });
    assert!(
        !faults.is_empty() && faults.iter().all(|&it| it == ErrorKind::ServerUnreachable),
        "{faults:?}"
    );
}

#[test]
fn callers_and_requests_are_checked() {
    let worker = Worker::start();
    let client = reqwest::blocking::Client::builder()
        .no_proxy()
        .build()
        .unwrap();
    let post = |route: &str, body: &str| {
        client
            .post(format!("{}/v1/{route}", worker.1))
            .body(body.to_owned())
    };
    let line = r#"{ "text": "Hello.", "voice": "../john" }"#;
    let long = format!(r#"{{ "text": "{}", "voice": "john" }}"#, "a".repeat(3000));
    for (request, status) in [
        (post("speak", line), 401),
        (post("speak", line).bearer_auth("wrong"), 401),
        (
            post("speak", line)
                .bearer_auth(TOKEN)
                .header("origin", "null"),
            403,
        ),
        (post("sing", line).bearer_auth(TOKEN), 404),
        (post("speak", line).bearer_auth(TOKEN), 400),
        (post("speak", &long).bearer_auth(TOKEN), 400),
        (
            post("video", r#"{ "portrait": "", "audio": "" }"#).bearer_auth(TOKEN),
            400,
        ),
        (
            post("perceive", &" ".repeat((32 << 20) + 1)).bearer_auth(TOKEN),
            413,
        ),
    ] {
        assert_eq!(request.send().unwrap().status(), status);
    }

    let mut command = Command::new(env!("CARGO_BIN_EXE_resonant"));
    let open = command
        .args(["serve", "--host", "0.0.0.0"])
        .env_remove("RESONANT_TOKEN")
        .output();
    assert!(
        String::from_utf8(open.unwrap().stderr)
            .unwrap()
            .contains("RESONANT_TOKEN")
    );
}
