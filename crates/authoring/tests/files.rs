//! Files as people write and save them.

use std::{fs, path::Path};

use resonant_authoring::{MAX_BYTES, Scene, parse, read, write};
use resonant_mind::{Persona, Scenario, Secret};

const JSON: &str = r#"{
  "name": "Zoë",
  "role": null,
  "traits": { "openness": "High", "neuroticism": 0.25, "extraversion": 1 },
  "portrait": "stock:P002",
  "secrets": [{ "id": "wine", "fact": "Wine.", "cover": "Water." }]
}"#;
const RON: &str = r#"// A comment.
(
    name: "Zoë",
    traits: (openness: "high", neuroticism: 0.25, extraversion: 1),
    portrait: "stock:P002",
    secrets: [(id: "wine", fact: "Wine.", cover: Some("Water."))],
)"#;

fn persona(bytes: impl AsRef<[u8]>, name: &str) -> Result<Persona, String> {
    parse(bytes.as_ref(), Path::new(name))
        .map(|parsed| parsed.value)
        .map_err(|error| error.to_string())
}

#[test]
fn both_formats_read_the_same_however_they_were_saved() {
    let expected = persona(JSON, "a.persona.json").unwrap();
    assert_eq!(
        (
            expected.version,
            expected.traits.openness,
            expected.traits.agreeableness
        ),
        (1, 0.8, 0.5)
    );
    for (text, name) in [(JSON, "a.persona.json"), (RON, "A.PERSONA.RON")] {
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), marked.as_bytes(), &utf16] {
            assert_eq!(persona(bytes, name).as_ref(), Ok(&expected));
        }
    }
}

#[test]
fn errors_name_the_file_the_place_and_the_cause() {
    let huge = vec![b' '; MAX_BYTES as usize + 1];
    for (bytes, name, cause) in [
        (
            &b"{\n\"role\": \"x\"}"[..],
            "a.json",
            "missing field `name` at line 2",
        ),
        (b"(\nname: 3)", "a.ron", "line 2"),
        (
            b"{\"name\": \"A\",\n\"traits\": {\"openness\": 7}}",
            "a.json",
            "from 0 to 1",
        ),
        (b"{\"name\": \" \"}", "a.json", "`name` is empty"),
        (b"{\"version\": 2, \"name\": {}}", "a.json", "version 2"),
        (b"{\n\"name\": \"Zo\xeb\"}", "a.json", "line 2 is not UTF-8"),
        (b"{}", "a.yaml", ".json or .ron"),
        (&huge, "a.json", "limit"),
    ] {
        let error = persona(bytes, name).unwrap_err();
        assert!(error.starts_with(name) && error.contains(cause), "{error}");
    }
}

#[test]
fn an_unknown_field_is_a_warning() {
    let parsed = parse::<Persona>(
        br#"{"name": "A", "traits": {"opennes": 1}}"#,
        Path::new("a.json"),
    )
    .unwrap();
    assert!(parsed.warnings.concat().contains("traits.opennes"));
}

#[test]
fn saving_and_loading_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..30 {
        let mut text = || {
            (0..8)
                .map(|_| {
                    random
                        .choice("a \"\\\n\0é雨😀#(".chars().collect::<Vec<_>>())
                        .unwrap()
                })
                .collect::<String>()
        };
        let mut persona = Persona::named(format!("N{}", text()));
        (persona.background, persona.voice, persona.facts) = (text(), Some(text()), vec![text()]);
        persona.secrets = vec![
            Secret::new("a", text()),
            Secret::new("b", text()).with_cover(text()),
        ];
        persona.traits.openness = random.f32();
        for name in ["a.persona.ron", "a.persona.json"] {
            let path = folder.path().join(name);
            write(&persona, &path).unwrap();
            assert_eq!(read::<Persona>(&path).unwrap().value, persona);
        }
    }
}

#[test]
fn mangled_files_are_read_or_refused_by_name() {
    let mut random = fastrand::Rng::with_seed(6);
    for (text, name) in [(JSON, "a.json"), (RON, "a.ron")] {
        let deep = text.replacen(
            "name",
            &format!("other{}", &text[text.find("name").unwrap() + 4..][..2]),
            1,
        );
        let deep = format!(
            "{}{}",
            &deep[..deep.find(':').unwrap() + 1],
            "[".repeat(100_000)
        );
        assert!(persona(deep, name).is_err());
        for _ in 0..1000 {
            let mut bytes = text.as_bytes().to_vec();
            let at = random.usize(..bytes.len());
            bytes[at] = random.choice(*b"{}[]()\",:\\0-\xff").unwrap();
            bytes.truncate(random.usize(..bytes.len() * 3));
            assert!(
                persona(bytes, name)
                    .err()
                    .is_none_or(|error| error.starts_with(name))
            );
        }
    }
}

#[test]
fn paths_are_relative_to_the_file_that_holds_them() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("inn.scenario.json");
    fs::create_dir(folder.path().join("cast")).unwrap();
    fs::write(
        folder.path().join("cast/a.persona.ron"),
        r#"(name: "A", portrait: "a.png")"#,
    )
    .unwrap();
    fs::write(&path, r#"{"setting": "", "roles": [{"persona": "cast/a.persona.ron"}, {"persona": "cast\\a.persona.ron"}]}"#).unwrap();

    let scene = Scene::read(&path).unwrap().value;
    assert_eq!(scene.scenario, read::<Scenario>(&path).unwrap().value);
    assert_eq!(
        Path::new(scene.personas[1].portrait_path().unwrap()),
        folder.path().join("cast/a.png")
    );

    fs::remove_file(folder.path().join("cast/a.persona.ron")).unwrap();
    assert!(
        Scene::read(&path)
            .unwrap_err()
            .to_string()
            .contains("inn.scenario.json: role 1")
    );
}
