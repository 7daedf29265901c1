//! Files as people write and save them.

use std::{fs, path::Path};

use resonant_authoring::{Document, MAX_BYTES, MAX_DEPTH, Scene, parse, read, write};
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
        (b"(name:\xc2\xa0\"A\")", "a.ron", "no-break spaces"),
        (
            b"{\"version\": \"2\", \"name\": \"A\"}",
            "a.json",
            "version 2",
        ),
        (
            b"{\"name\": \"A\",\n\"traits\": {\"openness\": 7}}",
            "a.json",
            "from 0 to 1",
        ),
        (b"{\"name\": \" \"}", "a.json", "`name` is empty at line 1"),
        (
            b"(name: \"A\", secrets: [\n(id: \"a\", fact: \"A\"),\n(id: \"a\", fact: \"B\")])",
            "a.ron",
            "two secrets have the id \"a\" at line 3",
        ),
        (
            b"(name: \"A\", secrets: [(fact: \"A\"), (fact: \"B\", release: (trust: 0.8))])",
            "a.ron",
            "needs an `id`",
        ),
        (
            b"{\n\"nmae\": \"A\"\n}",
            "a.json",
            "did you mean `name` for `nmae` at line 2?",
        ),
        (
            b"(name: \"A\", secrets: [(\nfcat: \"B\")])",
            "a.ron",
            "`fact` for `secrets.0.fcat` at line 2?",
        ),
        (
            b"(name: \"A\", traits: (openness: High))",
            "a.ron",
            "in quotes",
        ),
        (b"/* \n */ {\"name\": 3}", "a.json", "line 2"),
        (b"Persona(version: 2, name: [])", "a.ron", "version 2"),
        (b" ", "a.json", "it is empty"),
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
fn an_unknown_field_is_a_warning_with_its_line_and_the_nearest_name() {
    let json = r#"{"$schema": "persona.schema.json", "name": "A",
        "traits": {"Extroversion": 1},
        "secrets": [{"fact": "B", "release": {"turst": 1}}],
        "shoe": 9}"#;
    let ron = r#"(name: "A",
        traits: (Extroversion: 1),
        secrets: [(fact: "B", release: Some((turst: 1)))],
        shoe: 9)"#;
    for (text, name) in [(json, "a.json"), (ron, "a.ron")] {
        let parsed = parse::<Persona>(text.as_bytes(), Path::new(name)).unwrap();
        let expected = [
            "`traits.Extroversion` at line 2 is ignored; did you mean `extraversion`?",
            "`secrets.0.release.turst` at line 3 is ignored; did you mean `trust`?",
            "`shoe` at line 4 is ignored",
        ];
        assert_eq!(
            parsed.warnings,
            expected.map(|it| format!("{name}: the unknown field {it}"))
        );
    }
}

#[test]
fn json_may_have_comments_trailing_commas_and_numbers_in_quotes() {
    let text = r#"{ // Zoë, again.
        "version": "1", "name": "a//b", /* ] */
        "traits": {"openness": " 0.25", "neuroticism": null,},
        "secrets": [{"fact": ",]", "release": {"trust": "0.5"}}, /* more */ ],
    }"#;
    let read = persona(text, "a.json").unwrap();
    assert_eq!((&*read.name, &*read.secrets[0].fact), ("a//b", ",]"));
    assert_eq!((read.traits.openness, read.traits.neuroticism), (0.25, 0.5));
    assert_eq!(read.secrets[0].release.as_ref().unwrap().trust, Some(0.5));
}

#[test]
fn problems_name_their_fields() {
    fn fields(document: &impl Document) -> Vec<String> {
        document.problems().into_iter().map(|it| it.field).collect()
    }
    let mut persona = Persona::named(" ");
    persona.traits.openness = f32::NAN;
    persona.secrets = vec![Secret::new("a", ""), Secret::new("a", "B")];
    assert_eq!(
        fields(&persona),
        ["name", "traits.openness", "secrets.0.fact", "secrets.1.id"]
    );

    let scenario = r#"{"setting": "", "max_turns": "0", "roles": [{"persona": ""}]}"#;
    let scenario: Scenario = serde_json::from_str(scenario).unwrap();
    assert_eq!(
        fields(&scenario),
        ["setting", "max_turns", "roles", "roles.0.persona"]
    );
}

#[test]
fn nesting_has_a_limit() {
    let json = r#"{"name": "A", "other": @}"#;
    let ron = r#"(name: "A", other: @)"#;
    for (text, name, open, close) in [
        (json, "a.json", "[", "]"),
        (json, "a.json", r#"{"a":"#, "}"),
        (ron, "a.ron", "[", "]"),
        (ron, "a.ron", "(a:", ")"),
        (ron, "a.ron", "A(", ")"),
    ] {
        let nested = |depth| text.replace('@', &(open.repeat(depth) + "1" + &close.repeat(depth)));
        assert_eq!(persona(nested(MAX_DEPTH - 1), name).unwrap().name, "A");
        for depth in [MAX_DEPTH, 2 * MAX_DEPTH, 100, 5_000] {
            let error = persona(nested(depth), name).unwrap_err();
            assert!(error.contains("line 1 is nested deeper"), "{error}");
        }
    }
}

#[test]
fn the_published_schemas_are_current() {
    for (name, schema) in [
        ("persona", Persona::schema()),
        ("scenario", Scenario::schema()),
    ] {
        let path = format!(
            "{}/../../schemas/{name}.schema.json",
            env!("CARGO_MANIFEST_DIR")
        );
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(&path, serde_json::to_string_pretty(&schema).unwrap() + "\n").unwrap();
        }
        let published: serde_json::Value =
            serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        assert_eq!(
            &published,
            schema.as_value(),
            "run this test with UPDATE_SCHEMAS=1"
        );
    }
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
                        .choice("a \"'\\\r\n\0é\u{94d}雨😀#(u{".chars().collect::<Vec<_>>())
                        .unwrap()
                })
                .collect::<String>()
        };
        let mut persona = Persona::named(format!("N{}", text()));
        (persona.background, persona.voice, persona.facts) = (text(), Some(text()), vec![text()]);
        persona.secrets = vec![
            Secret::new("a", text() + "."),
            Secret::new("b", text() + ".").with_cover(text()),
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
        for _ in 0..1000 {
            let mut bytes = text.as_bytes().to_vec();
            let at = random.usize(..bytes.len());
            bytes[at] = random.choice(*b"{}[]()\"',:/*#rb\\0-\xff").unwrap();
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
    fs::write(&path, r#"{"setting": "An inn.", "roles": [{"persona": "cast/a.persona.ron"}, {"persona": "cast\\a.persona.ron"}]}"#).unwrap();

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
