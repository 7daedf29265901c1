//! Saving into a file that a writer has laid out and commented.

use std::fs;

use resonant_authoring::{MAX_BYTES, OpenFile, Saving, read};
use resonant_mind::{Persona, Secret};
use tempfile::TempDir;

const RON: &str = r#"// Act one.
Persona(
	voice: Some("kristin"), // Too bright?
	name: "Mara",
	traits: (openness: "High", luck: 3),
	goals: [],
	secrets: [
		// The first.
		(id: "wine", fact: "She hides wine.", quest: 1),
		(id: "debt", /* a /* big */ one */ fact: "She owes the miller."), // The second.
	],
)
"#;
const JSON: &str = r#"{
    "$schema": "persona.schema.json",
    "name": "Mara", "facts": ["a", "b"],
    "portrait": null // None yet.
}"#;

fn open(name: &str, bytes: impl AsRef<[u8]>) -> (TempDir, OpenFile<Persona>, Persona) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    let file = OpenFile::<Persona>::open(&folder.path().join(name))
        .unwrap()
        .value;
    let persona = file.saved().clone();
    (folder, file, persona)
}

/// The file's text after that edit, which must need no backup.
fn edited(name: &str, text: &str, edit: impl FnOnce(&mut Persona)) -> String {
    let (folder, mut file, mut persona) = open(name, text);
    edit(&mut persona);
    assert_eq!(file.save(&persona), Ok(Saving::Saved));
    assert_eq!(file.saved(), &persona);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    fs::read_to_string(file.path()).unwrap()
}

#[test]
fn only_what_was_edited_changes() {
    let text = edited("a.ron", RON, |persona| {
        persona.voice = Some("john".into());
        persona.traits.neuroticism = 0.25;
        persona.goals.push("Mara's नमस्ते".into());
        persona.secrets.push(Secret::new("cat", "A cat."));
    });
    let cat = "second.\n\t\t(\n\t\t\tid: \"cat\",\n\t\t\tfact: \"A cat.\",\n\t\t),";
    let expected = (RON.replace("kristin", "john"))
        .replace("luck", "neuroticism: 0.25, luck")
        .replace("[]", "[\n\t\t\"Mara's नमस्ते\",\n\t]")
        .replace("second.", cat);
    assert_eq!(text, expected);

    let text = edited("a.json", JSON, |persona| {
        persona.facts.remove(0);
        persona.portrait = Some("a.png".into());
        persona.knowledge.push("c".into());
    });
    let expected = (JSON.replace("\"a\", ", "").replace("null", "\"a.png\","))
        .replace("yet.", "yet.\n    \"knowledge\": [\n        \"c\"\n    ]");
    assert_eq!(text, expected);
}

#[test]
fn comments_and_unknown_fields_follow_an_item_that_is_moved_and_reworded() {
    let text = edited("a.ron", RON, |persona| {
        persona.secrets.reverse();
        persona.secrets[1].fact = "She hides red wine.".into();
    });
    let mut lines = Vec::from_iter(RON.split('\n'));
    lines[7..10].rotate_right(1);
    assert_eq!(text, lines.join("\n").replace("hides", "hides red"));
}

#[test]
fn the_comments_of_a_removed_item_stay() {
    let text = edited("a.ron", RON, |persona| {
        persona.voice = None;
        persona.secrets.pop();
    });
    let expected = (RON.replace(r#"voice: Some("kristin"), "#, ""))
        .replace(r#"(id: "debt", "#, "")
        .replace(r#" fact: "She owes the miller."), "#, "\n\t\t");
    assert_eq!(text, expected);
}

#[test]
fn an_unknown_field_of_a_removed_item_is_kept_in_a_backup() {
    let (folder, mut file, mut persona) = open("a.ron", RON);
    fs::write(folder.path().join("a.ron.1.bak"), "older").unwrap();
    persona.secrets.remove(0);
    assert_eq!(file.save(&persona), Ok(Saving::Saved));
    let text = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!([text("a.ron.1.bak"), text("a.ron.2.bak")], ["older", RON]);
    assert!(!text("a.ron").contains("quest"));
}

#[test]
fn the_encoding_and_line_endings_stay() {
    let encodings: [fn(String) -> Vec<u8>; 3] = [
        String::into_bytes,
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let (_folder, mut file, mut persona) = open(
            "a.ron",
            encode("\u{feff}(\r\n  name: \"雨\",\r\n)\r\n".into()),
        );
        persona.role = "é".into();
        assert_eq!(file.save(&persona), Ok(Saving::Saved));
        let expected = "\u{feff}(\r\n  name: \"雨\",\r\n  role: \"é\",\r\n)\r\n";
        assert_eq!(fs::read(file.path()).unwrap(), encode(expected.into()));
    }
}

#[test]
fn a_change_on_disk_is_a_conflict_until_it_is_overwritten() {
    let (folder, mut file, mut persona) = open("a.ron", RON);
    let path = file.path().to_owned();
    let text = || fs::read_to_string(&path).unwrap();
    persona.name = "Mine".into();
    fs::write(&path, RON).unwrap();
    assert!(!file.has_changed_on_disk());

    let theirs = RON.replace("\"Mara\",", "\"Theirs\", age: 40, // Renamed.");
    fs::write(&path, &theirs).unwrap();
    assert_eq!(file.save(&persona), Ok(Saving::Conflict));
    assert_eq!((&text(), &*file.saved().name), (&theirs, "Mara"));
    file.overwrite(&persona).unwrap();
    let settled = theirs.replace("Theirs", "Mine");
    assert_eq!((&text(), file.has_changed_on_disk()), (&settled, false));

    fs::write(&path, "(half").unwrap();
    file.overwrite(&persona).unwrap();
    assert_eq!(text(), settled);
    assert_eq!(
        fs::read(folder.path().join("a.ron.1.bak")).unwrap(),
        b"(half"
    );

    fs::remove_file(&path).unwrap();
    assert_eq!(file.save(&persona), Ok(Saving::Conflict));
    file.overwrite(&persona).unwrap();
    assert_eq!(text(), settled);
}

#[test]
fn a_refused_save_leaves_the_file_as_it_was() {
    let (_folder, mut file, _) = open("a.ron", RON);
    let mut permissions = fs::metadata(file.path()).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(file.path(), permissions).unwrap();
    let huge = "a".repeat(MAX_BYTES as usize);
    for (name, cause) in [
        ("", "`name` is empty"),
        (&huge, "limit"),
        ("A", "read-only"),
    ] {
        let error = file.save(&Persona::named(name)).unwrap_err().to_string();
        assert!(error.contains("a.ron") && error.contains(cause), "{error}");
        assert_eq!(fs::read_to_string(file.path()).unwrap(), RON);
    }
}

#[test]
fn create_makes_folders_and_refuses_an_existing_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cast/inn/a.persona.json");
    let file = OpenFile::create(&path, &Persona::named("A")).unwrap();
    assert!(OpenFile::create(&path, &Persona::named("B")).is_err());
    assert_eq!(read::<Persona>(&path).unwrap().value.name, "A");
    assert!(!file.has_changed_on_disk());
}
