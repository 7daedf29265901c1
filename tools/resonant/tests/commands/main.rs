//! Each command, on the smallest real models.

mod experiment;
mod keys;
mod saves;
mod serving;
mod shipping;
mod writing;

use std::{
    fs::{self, File},
    path::Path,
    process::{Command, Output},
    sync::{Mutex, PoisonError},
};

use serde_json::Value;
use tempfile::TempDir;

const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets");

/// Two models that each expect every core slow each other tenfold.
static CORES: Mutex<()> = Mutex::new(());

/// A folder to run in, which has no assets or models of its own.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> impl AsRef<Path> + use<> {
        self.0.path().join(name)
    }

    /// Standard output, or else standard error. Arguments are separated by `|`.
    fn run(&self, arguments: &str, input: &str) -> Result<String, String> {
        let output = self.output(arguments, input, &[]);
        match output.status.code() {
            Some(0) => Ok(String::from_utf8(output.stdout).unwrap()),
            Some(1) => Err(String::from_utf8(output.stderr).unwrap()),
            _ => panic!("{output:?}"),
        }
    }

    fn output(&self, arguments: &str, input: &str, variables: &[(&str, &str)]) -> Output {
        fs::write(self.path("input"), input).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_resonant"));
        command
            .args(arguments.split('|'))
            .envs(variables.iter().copied())
            .current_dir(&self.0)
            .stdin(File::open(self.path("input")).unwrap());
        let _cores = CORES.lock().unwrap_or_else(PoisonError::into_inner);
        command.output().unwrap()
    }

    fn json(&self, arguments: &str, input: &str) -> Vec<Value> {
        let output = self.run(arguments, input).unwrap();
        serde_json::Deserializer::from_str(&output)
            .into_iter()
            .map(Result::unwrap)
            .collect()
    }

    fn read(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }
}

#[test]
fn converse_closes_the_loop_and_writes_a_video() {
    let desk = Desk::new();
    desk.run(
        &format!(
            "converse|{ASSETS}/scenarios/room.scenario.ron|--out|o|--turns|2|--seed|1|--model|tiny"
        ),
        "",
    )
    .unwrap();
    let transcript = desk.read("o/transcript.json");
    let [first, second] = &transcript["turns"].as_array().unwrap()[..] else {
        panic!("{transcript}")
    };
    assert!(first["observation"].is_null() && first["tom"].is_null() && first["error"].is_null());
    assert_eq!(
        (&first["listeners"][0]["name"], &second["speaker"]),
        (&"Tom".into(), &"Tom".into())
    );
    for text in [
        &second["observation"]["speech"],
        &second["observation"]["expression"],
        &second["tom"]["desire"],
    ] {
        assert!(!text.as_str().unwrap().is_empty(), "{second}");
    }
    assert_eq!(
        second["candidates"][second["chosen"].as_u64().unwrap() as usize]["text"],
        second["text"]
    );

    let mut probe = Command::new("ffprobe");
    probe.args([
        "-of",
        "csv",
        "-show_entries",
        "stream=codec_type,width,height,r_frame_rate",
    ]);
    let streams = String::from_utf8(
        probe
            .arg(desk.path("o/conversation.mp4").as_ref())
            .output()
            .unwrap()
            .stdout,
    )
    .unwrap();
    assert!(
        streams.contains("video,1024,512,25/1") && streams.contains("audio"),
        "{streams}"
    );
}

#[test]
fn a_seed_repeats_a_conversation() {
    let desk = Desk::new();
    let lines = |seed| {
        let scenario = format!("{ASSETS}/scenarios/crossing.scenario.json");
        desk.run(
            &format!(
                "converse|{scenario}|--out|.|--turns|2|--seed|{seed}|--model|tiny|--text-only"
            ),
            "",
        )
        .unwrap();
        [0, 1].map(|turn| desk.read("transcript.json")["turns"][turn]["candidates"].clone())
    };
    let first = lines(1);
    assert_eq!(first, lines(1));
    assert_ne!(first, lines(2));
}

#[test]
fn chat_answers_each_line_and_remembers_across_runs() {
    let desk = Desk::new();
    let chat = format!(
        "chat|{ASSETS}/personas/mara.persona.ron|--json|--save|s.json|--model|tiny|--thinking|quick|--seed|1"
    );
    let turns = desk.json(&chat, "\u{feff}Hello.\r\n\r\nA room?\r\n");
    assert_eq!(
        Vec::from_iter(turns.iter().map(|turn| &turn["observation"]["speech"])),
        ["Hello.", "A room?"]
    );
    assert!(desk.json(&chat, "How much?")[0]["tom"].is_object());
    let lines = &desk.read("s.json")["agents"]["Mara"]["memory"]["now"]["lines"];
    assert_eq!(lines.as_array().unwrap().len(), 6);

    fs::write(desk.path("s.json"), r#"{"version": 9}"#).unwrap();
    assert!(
        desk.run(&chat, "Hello.")
            .unwrap_err()
            .contains("s.json: it is version 9")
    );
    assert_eq!(desk.read("s.json")["version"], 9);
}

#[test]
fn the_author_hears_of_a_limit_that_does_not_hold_and_of_a_retired_prompt() {
    let desk = Desk::new();
    let persona = r#"{"name": "Ann", "goals": ["Sell it for 12, at least 8."]}"#;
    fs::write(desk.path("a.persona.json"), persona).unwrap();
    fs::write(desk.path("p.toml"), "farewell.phrases = 'bye'").unwrap();
    let warnings = |command| String::from_utf8(desk.output(command, "", &[]).stderr).unwrap();
    assert!(warnings("check|a.persona.json").contains("at least 8."));
    let chat = warnings("chat|a.persona.json|--model|tiny|--prompts|p.toml|--thinking|plain");
    assert!(
        chat.contains("at least 8.") && chat.contains("farewell.phrases"),
        "{chat}"
    );
}

#[test]
fn a_folder_of_stills_is_a_portrait() {
    let (desk, folder) = (Desk::new(), format!("{ASSETS}/faces/osric"));
    (desk.run(
        &format!("face|--portrait|{folder}|--emotion|furious|--out|a.png"),
        "",
    ))
    .unwrap();
    let read = |path: &Path| image::open(path).unwrap().into_rgba8();
    assert!(read(desk.path("a.png").as_ref()) == read(format!("{folder}/angry.png").as_ref()));
    (desk.run(
        &format!("say|--text|No.|--portrait|{folder}|--out|a.mp4"),
        "",
    ))
    .unwrap();
}

#[test]
fn what_say_and_face_make_is_read_back_by_perceive() {
    let desk = Desk::new();
    desk.run(
        "face|--portrait|stock:P006|--emotion|neutral|--out|rest.png",
        "",
    )
    .unwrap();
    desk.run(
        "face|--portrait|stock:P006|--emotion|furious|--out|angry.png",
        "",
    )
    .unwrap();
    assert!(
        desk.json("perceive|angry.png|--neutral|rest.png", "")[0]["emotion"]
            .as_str()
            .unwrap()
            .contains("anger")
    );

    let say = "say|--text|The bridge is closed today.|--emotion|overjoyed|--portrait|stock:P006";
    for (clip, emotion) in [("a: b.wav", ""), ("a: b.mp4", "happiness")] {
        desk.run(&format!("{say}|--out|{clip}"), "").unwrap();
        let seen = &desk.json(&format!("perceive|{clip}|--neutral|rest.png"), "")[0];
        assert!(
            seen["speech"]
                .as_str()
                .unwrap()
                .contains("bridge is closed"),
            "{seen}"
        );
        assert!(
            seen["emotion"].as_str().unwrap().contains(emotion),
            "{seen}"
        );
    }
}

#[test]
fn emotion_and_check_print_json() {
    let desk = Desk::new();
    let weights = desk.json("emotion|heartbroken|delighted", "");
    assert!(
        weights[0][1].as_f64() > Some(0.5) && weights[1][2].as_f64() > Some(0.5),
        "{weights:?}"
    );
    assert_eq!(
        desk.json(&format!("check|{ASSETS}/personas/osric.persona.json"), "")[0]["traits"]["openness"],
        0.2
    );
    assert_eq!(
        desk.json(&format!("check|{ASSETS}/scenarios/room.scenario.ron"), "")[0]["kind"],
        "negotiation"
    );
}

#[test]
fn what_import_writes_passes_check() {
    let desk = Desk::new();
    let card = r#"{"name": "Ida", "description": "{{char}} keeps bees."}"#;
    let scenario =
        r#"{"codename": "toll", "scenario": "A bridge.", "agent_goals": ["Cross.", "Be paid."]}"#;
    fs::write(desk.path("card.json"), card).unwrap();
    fs::write(desk.path("scenes.jsonl"), scenario).unwrap();

    let written = desk
        .run("import|card.json|scenes.jsonl|--out|cast", "")
        .unwrap();
    let checked = (written.lines()).map(|path| desk.json(&format!("check|{path}"), "").remove(0));
    let [_, _, ida, toll] = &Vec::from_iter(checked)[..] else {
        panic!("{written}")
    };
    assert_eq!(ida["background"], "Ida keeps bees.");
    assert_eq!(toll["roles"][1]["goal"], "Be paid.");
}

#[test]
fn bad_input_names_the_file_and_the_cause() {
    let desk = Desk::new();
    for name in ["a.persona.json", "a.png", "a.wav"] {
        fs::write(desk.path(name), "{\n  oops").unwrap();
    }
    for (arguments, cause) in [
        (
            "check|a.persona.json",
            "a.persona.json: key must be a string at line 2",
        ),
        ("converse|no.scenario.ron|--out|o", "no.scenario.ron"),
        ("face|--portrait|a.png|--emotion|sad|--out|b.png", "a.png"),
        (
            "face|--portrait|stock:P099|--emotion|sad|--out|b.png",
            "P099",
        ),
        ("say|--text|Hi.|--voice|nobody|--out|b.wav", "nobody"),
        ("say|--text|Добрый вечер.|--out|b.wav", "Cyrillic"),
        ("say|--text|Hi.|--out|b.gif", "b.gif"),
        ("perceive|a.wav", "a.wav"),
        ("import|a.png|--out|o", "a.png"),
        ("fetch|--model|huge", "huge"),
    ] {
        let error = desk.run(arguments, "").unwrap_err();
        assert!(error.contains(cause), "{arguments}: {error}");
    }
}
