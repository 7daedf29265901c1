//! `bundle` and `doctor`.

use std::path::PathBuf;

use super::*;

/// A player's machine: the bundle, no programs and no hub.
const OFFLINE: [(&str, &str); 3] = [
    ("RESONANT_MODELS", "shipped"),
    ("PATH", ""),
    ("HF_ENDPOINT", "none"),
];

impl Desk {
    /// Whether the command worked, and all that it printed.
    fn offline(&self, arguments: &str) -> (bool, String) {
        let output = self.output(arguments, "Hello.", &OFFLINE);
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.success(), text)
    }

    fn entry(&self, folder: impl AsRef<Path>, part: &str) -> PathBuf {
        let entries = fs::read_dir(self.0.path().join(folder)).unwrap();
        let mut paths = entries.map(|it| it.unwrap().path());
        let is_it = |path: &PathBuf| path.file_name().unwrap().to_string_lossy().contains(part);
        paths.find(is_it).unwrap()
    }
}

#[test]
fn a_bundle_runs_offline_and_the_doctor_finds_what_harms_it() {
    const GAME: &str = "--model|tiny|--assets|.|--without|senses";
    let desk = Desk::new();
    let face = "face|--portrait|stock:P006|--emotion|neutral|--out|ida.png";
    desk.run(face, "").unwrap();
    let ida = r#"(name: "Ida", portrait: "ida.png")"#;
    fs::write(desk.path("ida.persona.ron"), ida).unwrap();
    let bundle = format!("bundle|--out|shipped|{GAME}");
    desk.run(&bundle, "").unwrap();

    let notices = fs::read_to_string(desk.path("shipped/NOTICES.txt")).unwrap();
    for named in ["SmolLM2", "onnxruntime", "Apache License"] {
        assert!(notices.contains(named), "{named}");
    }
    let runtime =
        fs::read(desk.entry(desk.entry("shipped", "onnxruntime"), "onnxruntime.")).unwrap();
    let has_telemetry = String::from_utf8_lossy(&runtime).contains("events.data.microsoft.com");
    assert!(!has_telemetry, "a game must not report on its players");
    let rig = desk.entry("shipped/rigs", "512x512");
    assert_eq!(desk.read(rig.to_str().unwrap())["version"], 1);
    for command in [
        &format!("doctor|{GAME}"),
        "chat|ida.persona.ron|--model|tiny|--thinking|plain",
        "say|--text|Hello.|--emotion|glad|--out|hello.wav",
        "face|--portrait|ida.png|--emotion|glad|--out|glad.png",
    ] {
        let (worked, said) = desk.offline(command);
        assert!(worked, "{command}: {said}");
    }
    let (worked, said) = desk.offline("say|--text|Hello.|--voice|af_heart|--out|no.wav");
    assert!(!worked && said.contains("downloads are off"), "{said}");

    let emotion = desk.entry(desk.entry("shipped", "minilm"), ".onnx");
    fs::write(emotion, "damaged").unwrap();
    fs::remove_dir_all(desk.entry("shipped", "kristin")).unwrap();
    let (worked, said) = desk.offline(&format!("doctor|{GAME}"));
    assert!(!worked && said.contains("2 to mend"), "{said}");
    for fault in [
        "Runtime: damaged; run `resonant bundle`",
        "kristin: missing; run `resonant bundle`",
    ] {
        assert!(said.contains(fault), "{said}");
    }
    desk.run(&bundle, "").unwrap();
    assert!(desk.offline(&format!("doctor|{GAME}")).0);

    let library = desk.entry(desk.entry("shipped", "onnxruntime"), "onnxruntime.");
    fs::remove_file(&library).unwrap();
    fs::write(library, [&runtime[..], b"signature"].concat()).unwrap();
    assert!(!desk.offline(&format!("doctor|{GAME}")).0);
    desk.run("bundle|--out|shipped|--signed", "").unwrap();
    let (worked, said) = desk.offline(&format!("doctor|{GAME}"));
    assert!(worked, "{said}");
}

#[test]
fn the_doctor_downloads_nothing_and_says_what_to_run() {
    let desk = Desk::new();
    let (worked, said) = desk.offline("doctor");
    assert!(!worked && said.contains("run `resonant fetch`"), "{said}");
    assert!(said.contains("install Python 3 with pip"), "{said}");
    assert!(!desk.path("shipped").as_ref().exists());
}

#[test]
fn a_persona_that_a_game_could_not_use_stops_the_bundle() {
    let desk = Desk::new();
    for (persona, cause) in [
        (r#"(name: "Ida""#, "ida.persona.ron"),
        (r#"(name: "Ida", portrait: "gone.png")"#, "gone.png"),
    ] {
        fs::write(desk.path("ida.persona.ron"), persona).unwrap();
        let bundle = "bundle|--out|shipped|--assets|.|--without|language,voices,senses";
        let error = desk.run(bundle, "").unwrap_err();
        assert!(error.contains(cause), "{error}");
        assert!(!desk.path("shipped/bundle.json").as_ref().exists());
    }
}
