//! What a writer runs: a shop with suggestions, and an audition.

use std::fs;

use serde_json::json;

use crate::Desk;

const QUICKLY: &str = "--model|tiny|--thinking|plain";

fn desk(files: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    for (name, text) in [("dov.persona.ron", "(name: \"Dov\")")].iter().chain(files) {
        fs::write(desk.path(name), text).unwrap();
    }
    desk
}

#[test]
fn suggestions_that_are_typed_back_buy_a_ware() {
    let desk = desk(&[(
        "wares.json",
        "\u{feff}[{\"name\": \"rope\", \"price\": \"4\"},]",
    )]);
    let turns = desk.json(
        &format!("chat|dov.persona.ron|--wares|wares.json|--suggest|--json|{QUICKLY}"),
        "What do you deal in?\nHow much for the rope?\nIt's a deal at 4.",
    );
    assert_eq!(
        turns[1]["suggestions"][1],
        json!({"text": "How about 3?", "move": "offer"})
    );
    assert_eq!(
        turns[2]["deal"],
        json!({"price": 4, "ware": "rope", "quantity": 1})
    );
}

#[test]
fn a_fault_in_the_wares_is_named() {
    for (wares, cause) in [
        (r#"[{"name": "rope"}]"#, "price"),
        (r#"[{"name": "rope", "price": -1}]"#, "from 0 up"),
        (
            r#"[{"name": "rope", "price": 4, "limit": 6}]"#,
            "cannot be over",
        ),
        (
            r#"[{"name": "rope", "price": 4}, {"name": "Rope", "price": 5}]"#,
            "twice",
        ),
    ] {
        let error = desk(&[("w.json", wares)]).run("chat|dov.persona.ron|--wares|w.json", "");
        assert!(error.as_ref().unwrap_err().contains(cause), "{error:?}");
    }
}

#[test]
fn an_audition_repeats_itself_and_tells_what_has_changed() {
    let desk = desk(&[("lines.txt", "Hello.\r\n\r\nWho are you?\r\n")]);
    let audition = format!("audition|dov.persona.ron|--lines|lines.txt|{QUICKLY}");
    desk.run(&format!("{audition}|--out|first"), "").unwrap();
    let first = fs::read_to_string(desk.path("first")).unwrap();
    let edited = first.replacen("\"text\":\"", "\"text\":\"Once. ", 1);
    fs::write(desk.path("first"), edited).unwrap();

    let turns = desk.json(&format!("{audition}|--against|first|--json"), "");
    assert_eq!([&turns[0]["changed"], &turns[1]["changed"]], [true, false]);
    assert_eq!(turns[1]["observation"]["speech"], "Who are you?");
}
