//! A save or an output that cannot be written loses nothing, and is noticed before the work.

use std::fs;

use bevy_resonant_minds::{SaveFile, SavedMinds};

use crate::{ASSETS, Desk};

fn chat(desk: &Desk) -> Result<String, String> {
    let mara = format!("{ASSETS}/personas/mara.persona.ron");
    let flags = "--save|s.json|--model|tiny|--thinking|plain";
    desk.run(&format!("chat|{mara}|{flags}"), "Hello.")
}

#[test]
fn a_second_process_is_refused_until_the_first_lets_go() {
    let desk = Desk::new();
    let mut first = SaveFile::open(desk.path("s.json")).unwrap();
    for _ in 0..2 {
        first.write(&SavedMinds::default()).unwrap();
        assert!(chat(&desk).unwrap_err().contains("another program"));
    }
    drop(first);
    chat(&desk).unwrap();
    assert!(desk.read("s.json")["agents"]["Mara"].is_object());

    let files = fs::read_dir(&desk.0).unwrap();
    let mut names = Vec::from_iter(files.map(|it| it.unwrap().file_name()));
    names.sort();
    assert_eq!(names, ["input", "s.json"]);
}

#[test]
fn a_read_only_save_is_left_as_it_is() {
    let desk = Desk::new();
    let path = desk.path("s.json");
    SavedMinds::default().write(&path).unwrap();
    let before = fs::read(&path).unwrap();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();

    assert!(chat(&desk).unwrap_err().contains("read-only"));
    assert_eq!(fs::read(&path).unwrap(), before);
}

#[test]
fn an_unwritable_out_is_noticed_before_any_model_is_looked_for() {
    let desk = Desk::new();
    fs::write(desk.path("file"), "Who are you?").unwrap();
    let mara = format!("{ASSETS}/personas/mara.persona.ron");
    for command in [
        format!("converse|{ASSETS}/scenarios/room.scenario.ron|--model|no.gguf|--out|file/o"),
        format!("audition|{mara}|--lines|file|--model|no.gguf|--out|file/a.json"),
        "generate|persona|Ida|Ida keeps bees.|--model|no.gguf|--out|file/a.persona.ron".into(),
        "eval|--model|no.gguf|--out|file/o".into(),
        "say|--text|Hi.|--voice|nobody|--out|file/a.wav".into(),
    ] {
        let error = desk.run(&command, "").unwrap_err();
        assert!(error.contains("file/"), "{command}: {error}");
    }
}
