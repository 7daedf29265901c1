//! Character cards and Sotopia exports. Every fixture is model-written.

use std::{
    fs,
    io::{Cursor, Write},
    path::{Path, PathBuf},
};

use base64::{Engine, engine::general_purpose::STANDARD};
use png::text_metadata::{EncodableTextChunk, ITXtChunk, TEXtChunk, ZTXtChunk};
use resonant_authoring::{Scene, import, read};
use resonant_mind::{Persona, Secret};
use serde_json::{Value, json};
use tempfile::TempDir;
use zip::{ZipWriter, write::SimpleFileOptions};

/// What an import wrote, in the folder `out`.
struct Outcome {
    folder: TempDir,
    files: Vec<PathBuf>,
    warnings: String,
}

impl Outcome {
    fn of<B: AsRef<[u8]>>(sources: &[(&str, B)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, bytes) in sources {
            fs::write(folder.path().join(name), bytes).unwrap();
        }
        let imported = import(&[folder.path()]).unwrap();
        Self {
            files: imported.value.write(&folder.path().join("out")).unwrap(),
            warnings: imported.warnings.join("\n"),
            folder,
        }
    }

    fn persona(&self, index: usize) -> Persona {
        read(&self.files[index]).unwrap().value
    }

    fn last_scene(&self) -> Scene {
        Scene::read(self.files.last().unwrap()).unwrap().value
    }
}

fn card() -> Value {
    json!({"spec": "chara_card_v3", "name": "Stale", "data": {
        "name": "Ida Brandt", "nickname": "Ida", "first_mes": "Hello.", "creator_notes": "Mine.",
        "description": "{{CHAR}} keeps bees for <user>.{{// draft}}\r\n[Personality= \"calm\", \"dry\"]\n\
            <START>\n{{user}}: Busy?\n<BOT>: *shrugs* \"The swarm left.\"",
        "character_book": {"entries": [
            {"keys": ["mill"], "content": "@@depth 4\nThe mill stands below the weir, where the two rivers meet in spring. It burned."},
            {"keys": ["ghost"], "content": "There is a ghost.", "enabled": false},
        ]},
    }})
}

fn png(cards: &[(&str, Value)]) -> Vec<u8> {
    let chunk =
        |(key, card): &(&str, Value)| TEXtChunk::new(*key, STANDARD.encode(card.to_string()));
    png_with(cards.iter().map(chunk))
}

/// The chunks follow the image data.
fn png_with(chunks: impl IntoIterator<Item = impl EncodableTextChunk>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut png = png::Encoder::new(&mut bytes, 1, 1).write_header().unwrap();
    png.write_image_data(&[0]).unwrap();
    for chunk in chunks {
        png.write_text_chunk(&chunk).unwrap();
    }
    png.finish().unwrap();
    bytes
}

/// Characters, a scenario and a pairing, each with its id.
fn sotopia() -> [(&'static str, Value); 4] {
    [
        (
            "a",
            json!({"first_name": "Noor", "last_name": "Vale", "age": 31, "occupation": "Baker",
            "public_info": "Noor rises early.", "secret": "Buys the bread.", "mbti": "INTP",
            "big_five": "Openness to Experience - High; Extraversion - Low"}),
        ),
        ("b", json!({"first_name": "Pim", "secret": ""})),
        (
            "e",
            json!({"codename": "last_loaf", "relationship": 3,
            "scenario": "One loaf is left <p viewer=\"environment\">It is stale.</p>",
            "agent_goals": ["Get it from Agent2 (<extra_info>You are hungry.</extra_info>)", "Keep it."]}),
        ),
        ("p", json!({"env_id": "e", "agent_ids": ["b", "a"]})),
    ]
}

fn sotopia_dictionary() -> String {
    let records = sotopia().map(|(id, mut record)| {
        record["pk"] = id.into();
        (id, record)
    });
    Value::from_iter(records).to_string()
}

#[test]
fn a_card_in_a_png_becomes_a_persona_with_that_portrait() {
    let older = json!({"name": "Older", "description": ""});
    let picture = png(&[("chara", older), ("ccv3", card())]);
    let outcome = Outcome::of(&[("card.png", &picture)]);

    let mut expected = Persona::named("Ida Brandt");
    expected.background = "Ida keeps bees for the visitor.".into();
    expected.personality = "calm, dry.".into();
    expected.portrait = Some("ida-brandt.png".into());
    expected.knowledge = vec![
        "The swarm left.".into(),
        "The mill stands below the weir, where the two rivers meet in spring.".into(),
        "mill: It burned.".into(),
    ];
    assert_eq!(outcome.persona(0), expected);
    assert_eq!(
        fs::read(outcome.files[0].with_file_name("ida-brandt.png")).unwrap(),
        picture
    );
    for left_out in [
        "`first_mes`, `creator_notes`",
        "switched off",
        "macros",
        "user's lines",
    ] {
        assert!(outcome.warnings.contains(left_out), "{}", outcome.warnings);
    }
}

#[test]
fn a_card_is_the_same_in_any_container() {
    let mut card = card();
    card["data"]["assets"] = json!([{"type": "icon", "name": "main", "uri": "embeded://a/b.png"}]);
    let text = STANDARD.encode(card.to_string());
    let mut unicode = ITXtChunk::new("ccv3", &text);
    unicode.compressed = true;
    let mut charx = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [
        ("card.json", card.to_string().into()),
        ("a/b.png", png(&[])),
    ] {
        charx
            .start_file(name, SimpleFileOptions::default())
            .unwrap();
        charx.write_all(&bytes).unwrap();
    }

    let expected = Outcome::of(&[("card.png", png(&[("ccv3", card)]))]).persona(0);
    for source in [
        ("card.png", png_with([ZTXtChunk::new("chara", &text)])),
        ("card.png", png_with([unicode])),
        ("card.charx", charx.finish().unwrap().into_inner()),
    ] {
        assert_eq!(Outcome::of(&[source]).persona(0), expected);
    }
}

#[test]
fn lore_as_silly_tavern_exports_it_keeps_its_subject() {
    let card = json!({"name": "Ida", "description": "", "character_book": {"entries": [
        {"keys": ["mill"], "use_regex": true, "comment": "Title", "content": "It burned."},
        {"keys": ["/weirs?/i"], "use_regex": true, "comment": "The weir", "content": "It leaks."},
    ]}});
    assert_eq!(
        Outcome::of(&[("a.json", card.to_string())])
            .persona(0)
            .knowledge,
        ["mill: It burned.", "The weir: It leaks."]
    );
}

#[test]
fn a_labelled_secret_leaves_the_prompt_and_the_author_hears_of_the_rest() {
    let card =
        json!({"name": "Ida", "description": "Ida keeps bees.\nSecret: She burned the mill."});
    let outcome = Outcome::of(&[("a.json", card.to_string())]);
    let ida = outcome.persona(0);
    assert_eq!(ida.background, "Ida keeps bees.");
    assert_eq!(
        ida.secrets,
        [Secret::new("secret-1", "She burned the mill.")]
    );
    assert!(outcome.warnings.contains("tells them to hide"));
}

#[test]
fn a_long_description_in_any_script_overflows_into_knowledge() {
    for sentence in ["She counts the hives at dawn. ", "她在黎明时数蜂箱。", "ผึ้ง"]
    {
        let description = sentence.repeat(100);
        let card = json!({"name": "Ida", "description": description});
        let persona = Outcome::of(&[("v1.json", card.to_string())]).persona(0);
        assert!((1..=400).contains(&persona.background.len()));
        assert!(persona.knowledge.iter().all(|piece| piece.len() <= 240));
        let kept = persona.background + &persona.knowledge.concat();
        assert_eq!(kept.replace(' ', ""), description.replace(' ', ""));
    }
}

#[test]
fn both_sotopia_exports_give_the_same_scene() {
    let lines = sotopia().map(|(id, mut record)| {
        record[if id == "e" { "env_id" } else { "agent_id" }] = id.into();
        format!("{record}\r\n").replace(":3,", ":\"3\",")
    });
    let by_line = [
        ("pairs.jsonl", lines[2..].concat()),
        ("people.jsonl", lines[..2].concat()),
    ];
    for outcome in [
        Outcome::of(&by_line),
        Outcome::of(&[("all.json", sotopia_dictionary())]),
    ] {
        let Scene {
            scenario, personas, ..
        } = outcome.last_scene();
        assert_eq!(
            scenario.setting,
            "One loaf is left. Pim and Noor Vale are friends."
        );
        assert_eq!(
            scenario.roles[0].goal,
            "Get it from Noor Vale (You are hungry.)"
        );
        assert_eq!(scenario.roles[0].success, "It is stale.");

        let mut noor = Persona::named("Noor Vale");
        (noor.role, noor.background) = ("Baker".into(), "Noor rises early.".into());
        (noor.traits.openness, noor.traits.extraversion) = (0.8, 0.2);
        noor.facts.push("Age: 31.".into());
        noor.secrets.push(Secret::new("secret", "Buys the bread."));
        assert_eq!(personas, [Persona::named("Pim"), noor]);
        assert!(
            outcome.warnings.ends_with("left out: `mbti`"),
            "{}",
            outcome.warnings
        );
    }
}

#[test]
fn a_scenario_always_gets_two_personas() {
    let [noor, pim, scenario, _] = sotopia().map(|(_, record)| record);
    for (records, names) in [
        (json!([scenario]), ["Alex", "Sam"]),
        (json!([scenario, pim]), ["Pim", "Sam"]),
        (json!([scenario, pim, noor]), ["Pim", "Noor Vale"]),
    ] {
        let scene = Outcome::of(&[("a.json", records.to_string())]).last_scene();
        assert_eq!(
            Vec::from_iter(scene.personas.iter().map(|it| &it.name)),
            names
        );
    }
}

#[test]
fn any_name_makes_a_new_file_inside_the_folder() {
    let names = [
        "../../Ida",
        "ida",
        "C:\\a#b",
        "NUL",
        "..",
        "नमस्ते 雨",
        &"é".repeat(300),
    ];
    let stems = [
        "ida",
        "ida-2",
        "c-a-b",
        "nul_",
        "unnamed",
        "नमस्ते-雨",
        &"é".repeat(40),
    ];
    let cards = Value::from_iter(names.map(|name| json!({"name": name, "description": "A."})));
    let outcome = Outcome::of(&[("cards.json", cards.to_string())]);
    let out = outcome.folder.path().join("out");
    assert_eq!(
        outcome.files,
        stems.map(|stem| out.join(format!("{stem}.persona.json")))
    );

    fs::write(&outcome.files[0], "edited").unwrap();
    let again = import(&[outcome.folder.path()]).unwrap().value.write(&out);
    assert_eq!(again.unwrap()[0], out.join("ida-3.persona.json"));
    assert_eq!(fs::read(&outcome.files[0]).unwrap(), b"edited");
}

#[test]
fn a_failed_write_leaves_no_files() {
    let folder = tempfile::tempdir().unwrap();
    let (source, out) = (folder.path().join("a.json"), folder.path().join("out"));
    let huge = json!({"scenario": "A.", "agent_goals": ["a".repeat(1 << 20), ""]});
    fs::write(&source, huge.to_string()).unwrap();
    let error = import(&[&source]).unwrap().value.write(&out).unwrap_err();
    assert!(error.to_string().contains("limit"), "{error}");
    assert_eq!(fs::read_dir(out).unwrap().count(), 0);
}

#[test]
fn a_bad_file_is_an_error_alone_and_a_warning_in_a_folder() {
    let sources = [
        ("bare.png", png(&[]), "no character card"),
        ("cut.jsonl", b"{}\n{\"first_name\"".to_vec(), "line 2"),
        ("deep.json", vec![b'['; 9000], "nested deeper"),
        (
            "other.json",
            b"{\"ids\": [1]}".to_vec(),
            "neither a character card",
        ),
    ];
    let mut files = vec![("good.json", card().to_string().into_bytes())];
    files.extend(
        sources
            .iter()
            .map(|(name, bytes, _)| (*name, bytes.clone())),
    );
    let outcome = Outcome::of(&files);
    assert_eq!(outcome.files.len(), 1);
    for (name, _, cause) in sources {
        let error = import(&[&outcome.folder.path().join(name)])
            .unwrap_err()
            .to_string();
        assert!(error.contains(name) && error.contains(cause), "{error}");
        assert!(outcome.warnings.contains(cause), "{}", outcome.warnings);
    }
}

#[test]
fn mangled_files_are_imported_whole_or_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mangled");
    let mut random = fastrand::Rng::with_seed(8);
    let is_sound = |file: &Path| read::<Persona>(file).is_ok() || Scene::read(file).is_ok();
    let picture = png(&[("ccv3", card())]);
    for original in [
        picture,
        card().to_string().into(),
        sotopia_dictionary().into(),
    ] {
        for _ in 0..150 {
            let mut bytes = original.clone();
            let at = random.usize(..bytes.len());
            match random.u8(..3) {
                0 => bytes[at] = random.choice(*b"{}[]<>\",:*\\0\xff").unwrap(),
                1 => drop(bytes.drain(at..bytes.len().min(at + random.usize(..40)))),
                _ => bytes.truncate(at),
            }
            fs::write(&path, bytes).unwrap();
            match import(&[&path]) {
                Ok(imported) => {
                    let files = imported.value.write(folder.path()).unwrap();
                    assert!(files.iter().all(|file| is_sound(file)));
                }
                Err(error) => assert!(error.to_string().contains("mangled"), "{error}"),
            }
        }
    }
}

#[test]
fn what_the_character_says_in_sample_dialogue_becomes_their_examples() {
    let sample = "<START>\r\n{{user}}: Hello.\r\nAnyone in?\r\n{{char}}: *sighs* Wipe your boots.\r\n\
        <START>\n{{char}}: She looks up. \"Not you again.\"\nThe fire spits. \"Sit.\"";
    let card = json!({"name": "Mara", "description": "An innkeeper.", "mes_example": sample});
    let persona = Outcome::of(&[("mara.json", card.to_string())]).persona(0);
    assert_eq!(
        persona.examples,
        ["Wipe your boots.", "Not you again. Sit."]
    );
}
