//! Any edit to a file in any layout keeps its values, comments and unknown fields.

use std::fs;

use fastrand::Rng;
use resonant_authoring::{OpenFile, Saving, read};
use resonant_mind::{Persona, Release, Secret};

/// `~` is a place for white space and comments, and `;` for a comma that may be left out.
const RON: &str = r#"~(~name~:~"A //"~,~unknown_a:~[(1,~'/'),~{"k":~r"/*"}]~,~facts:~[~"a"~,~"b"~,~"a"~;~]~,
~goals:[~],~traits:~BigFive(~unknown_b:~None,~openness:~"High"~;~),~voice:~Some(~"v"~)~,~portrait:~None,
~pronunciations:~{~"x"~:~"y"~;~},~secrets:~[~(~id:~"i"~,~fact:~"f"~,~release:~(~)~;~)~,~(~fact:"g",cover:~"c"~)~;~]~;~)~"#;
const JSON: &str = r#"~{~"name"~:~"A //"~,~"unknown_a":~[1,~{"k":~"/*"}]~,~"facts":~[~"a"~,~"b"~,~"a"~;~]~,
~"goals":[~],~"traits":~{~"unknown_b":~null,~"openness":~"High"~;~},~"voice":~"v"~,~"knowledge":~null,
~"pronunciations":~{~},~"secrets":~[~{~"id":~"i"~,~"fact":~"f"~,~"release":~{~}~;~}~,~{~"fact":"g","cover":~"c"~}~;~]~;~}~"#;

/// A file's text, and the comments in it.
fn lay_out(template: &str, random: &mut Rng) -> (String, Vec<String>) {
    let (mut text, mut comments) = (String::new(), Vec::new());
    let is_one_line = random.u8(..4) == 0;
    for letter in template.chars().filter(|&it| it != '\n') {
        let comment = format!("note {} \",]雨", comments.len());
        match (letter, random.u8(..if is_one_line { 4 } else { 8 })) {
            (';', choice) => text += [",", ""][usize::from(choice % 2)],
            ('~', 0 | 1) => {}
            ('~', 2) => text += " ",
            ('~', 4 | 5) => text += "\n\t",
            ('~', choice) => {
                text += &match choice {
                    3 => format!("/* {comment} */"),
                    6 => format!("/* {comment}\n// */"),
                    _ => format!(" // {comment}\n"),
                };
                comments.push(comment);
            }
            _ => text.push(letter),
        }
    }
    (text, comments)
}

fn text(random: &mut Rng) -> String {
    let parts = [
        "\"", "\\", "\n", "\r\n", "//", "/*", ",", "'", "\0", "स्", "😀", "\\u{41}",
    ];
    String::from_iter((0..3).filter_map(|_| random.choice(parts))) + "."
}

fn edit_list<T>(list: &mut Vec<T>, new: T, random: &mut Rng) {
    let at = random.usize(..=list.len());
    match random.u8(..5) {
        0 => random.shuffle(list),
        1 => list.truncate(at),
        2 if at < list.len() => drop(list.remove(at)),
        3 if at < list.len() => list[at] = new,
        _ => list.insert(at, new),
    }
}

fn edit(persona: &mut Persona, random: &mut Rng) {
    let new = text(random);
    let optional = random.bool().then(|| new.clone());
    match random.u8(..10) {
        0 => persona.background = new,
        1 => (persona.voice, persona.portrait) = (optional.clone(), optional),
        2 => persona.traits.neuroticism = random.f32(),
        3 => edit_list(&mut persona.facts, new, random),
        4 => edit_list(&mut persona.goals, new, random),
        5 => edit_list(&mut persona.knowledge, new, random),
        6 => edit_list(&mut persona.secrets, Secret::new("", new), random),
        7 if random.bool() => persona.pronunciations.clear(),
        7 => drop(persona.pronunciations.insert(new, text(random))),
        _ => {
            let mut release = Release::default();
            release.trust = random.bool().then(|| random.f32());
            release.evidence.extend(optional.clone());
            if let Some(secret) = random.choice(&mut persona.secrets) {
                secret.id = random.u64(..).to_string();
                (secret.cover, secret.release) = (optional, random.bool().then_some(release));
            }
        }
    }
}

#[test]
fn saving_and_loading_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut random = Rng::with_seed(7);
    for (template, name) in [(RON, "a.ron"), (JSON, "a.json")].repeat(40) {
        let path = folder.path().join(name);
        let (original, comments) = lay_out(template, &mut random);
        fs::write(&path, &original).unwrap();
        let mut file = OpenFile::<Persona>::open(&path).unwrap().value;
        let mut persona = file.saved().clone();
        for _ in 0..3 {
            (0..4).for_each(|_| edit(&mut persona, &mut random));
            assert_eq!(file.save(&persona), Ok(Saving::Saved));

            let saved = fs::read_to_string(&path).unwrap();
            for kept in comments
                .iter()
                .map(|it| &**it)
                .chain(["unknown_a", "unknown_b", "High"])
            {
                assert_eq!(
                    saved.matches(kept).count(),
                    1,
                    "{kept}:\n{original}\n\n{saved}"
                );
            }
            assert_eq!(read::<Persona>(&path).unwrap().value, persona);
        }
        assert!(!path.with_added_extension("1.bak").exists(), "{original}");
    }
}
