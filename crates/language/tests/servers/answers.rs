//! What is asked, and how answers are read.

use resonant_mind::{ErrorKind, Shape, Wording};
use serde_json::{Value, json};

use crate::{call, field, line, mock::*, streamed_line};

#[tokio::test]
async fn a_schema_is_strict_and_keeps_its_fields_types_and_order() {
    let answer =
        r#"{"why": ["a", "b"], "Score": 7, "odds": "0.5", "mood": true, "more": {"x": 1}}"#;
    let (model, log) = serving([saying(answer)]).await;
    let fields = vec![
        field("why"),
        field("score").shaped(Shape::Integer),
        field("odds").shaped(Shape::Number),
        field("mood").shaped(Shape::OneOf(vec!["glad".into(), "sad".into()])),
        field("absent"),
    ];
    let mut call = call();
    (call.max_tokens, call.temperature) = (Some(150), 0.7);
    assert_eq!(
        model.fill(call, fields).await.unwrap(),
        ["a, b", "7", "0.5", "true", ""]
    );

    let Seen {
        head, text, body, ..
    } = log.last();
    assert!(head.starts_with("POST /v1/chat/completions ") && head.contains(KEY));
    assert_eq!(
        (&body["max_tokens"], &body["temperature"]),
        (&json!(150), &json!(0.7))
    );
    let names = ["why", "score", "odds", "mood", "absent"];
    let format = &body["response_format"]["json_schema"];
    let schema = &format["schema"];
    assert_eq!(
        (&format["strict"], &schema["additionalProperties"]),
        (&json!(true), &json!(false))
    );
    assert_eq!(schema["required"], json!(names));
    let types = names.map(|name| &schema["properties"][name]["type"]);
    assert_eq!(types, ["string", "integer", "number", "string", "string"]);
    assert_eq!(schema["properties"]["mood"]["enum"], json!(["glad", "sad"]));
    let prompt = body["messages"][1]["content"].as_str().unwrap();
    for text in [prompt, text.split_once("properties").unwrap().1] {
        assert!(
            names
                .map(|name| text.find(&format!("\"{name}\"")).unwrap())
                .is_sorted()
        );
    }
    assert!(prompt.contains("JSON") && prompt.contains("glad, sad"));
}

#[tokio::test]
async fn each_draft_is_a_request_with_its_own_seed() {
    let (model, log) = Mock::start().await.serve(|body, _| filling_in(body));
    let drafts = model
        .generate(call(), vec![vec![field("line")]; 2], None)
        .await
        .unwrap();
    assert_ne!(drafts[0], drafts[1]);
    assert_eq!((log.count(), log.last().body.get("n")), (2, None));
}

#[tokio::test]
async fn fields_and_headers_can_be_added_and_an_empty_key_is_not_sent() {
    let mut mock = Mock::start().await;
    mock.settings = (mock.settings.with_key("").with_header("x-session", "abcd"))
        .with_field("provider", json!({ "require_parameters": true }))
        .with_field("seed", Value::Null);
    let (model, log) = mock.serve(|_, _| saying(HELLO));
    line(&model, call()).await.unwrap();
    let Seen { head, body, .. } = log.last();
    assert!(head.contains("x-session: abcd") && !head.contains("authorization"));
    assert!(body["provider"]["require_parameters"] == true && body.get("seed").is_none());
}

#[tokio::test]
async fn each_servers_way_of_answering_gives_the_same_line() {
    let hello = || deltas("content", HELLO);
    let whole = |message| {
        response(
            200,
            "",
            format!("{:#}", json!({ "choices": [{ "message": message }] })),
        )
    };
    let parts = json!([{ "type": "thinking", "text": "plot" }, { "type": "text", "text": HELLO }]);
    let odd = json!({ "obfuscation": "x", "error": null, "choices": [{ "delta": { "content": null }, "finish_reason": "" }] });
    let plot = r#"{"line": "plot"}"#;
    for (quirk, response) in [
        ("ignores stream", whole(json!({ "content": HELLO }))),
        ("content in parts", whole(json!({ "content": parts }))),
        (
            "pings",
            stream(&[
                ": ping\n\n".into(),
                hello(),
                ":\n\nevent: x\ndata: ping\n\n".into(),
            ]),
        ),
        (
            "no choices",
            stream(&[event(json!({ "choices": [] })), hello(), event(json!({}))]),
        ),
        (
            "odd fields",
            stream(&[event(odd), hello(), finish("eos_token")]),
        ),
        ("no end", response(200, "", hello())),
        (
            "mark and returns",
            response(
                200,
                "",
                format!("\u{feff}{}", hello().replace('\n', "\r\n")),
            ),
        ),
        ("fence", saying(&format!("```json\n{HELLO}\n```"))),
        (
            "prose",
            saying(&format!("Sure {{name}}! {HELLO} Anything else?")),
        ),
        ("wrapped", saying(&format!("{{\"answer\": {HELLO}}}"))),
        ("loose", saying("{line: 'Hello.',}")),
        ("tags", saying(&format!("<think>{plot}</think>\n{HELLO}"))),
        (
            "closing tag",
            saying(&format!("Maybe {plot}</think>{HELLO}")),
        ),
        (
            "tags in the value",
            saying(r#"{"line": "<think>plot</think>Hello."}"#),
        ),
        (
            "reasoning_content",
            stream(&[deltas("reasoning_content", plot), hello()]),
        ),
        ("reasoning", stream(&[deltas("reasoning", plot), hello()])),
        (
            "filed as reasoning",
            stream(&[deltas("reasoning_content", HELLO), finish("stop")]),
        ),
    ] {
        let (model, log) = serving([response]).await;
        let (line, growth) = streamed_line(&model).await;
        assert_eq!(line.as_deref(), Ok("Hello."), "{quirk}");
        assert_eq!(
            (growth.last().unwrap().as_str(), log.count()),
            ("Hello.", 1),
            "{quirk}"
        );
    }
}

#[tokio::test]
async fn a_line_grows_the_same_when_the_stream_is_cut_at_every_byte() {
    let mut mock = Mock::start().await;
    let model = mock.model();
    let server = async {
        let mut request = mock.next().await;
        request.send(STREAM_HEAD).await;
        let content = r#"<think>{"line": "no"}</think>{"line": "Café 雨🍺"}"#;
        for byte in (deltas("content", content) + &finish("stop")).bytes() {
            request.send([byte]).await;
        }
    };
    let ((line, growth), ()) = tokio::join!(streamed_line(&model), server);
    assert_eq!(line.unwrap(), "Café 雨🍺");
    assert!(
        growth.len() > 1 && growth.last().unwrap() == "Café 雨🍺",
        "{growth:?}"
    );
}

#[tokio::test]
async fn reasoning_alone_is_neither_a_line_nor_quoted() {
    for response in [
        saying(r#"<think>{"line": "plot"}"#),
        stream(&[
            deltas("reasoning", r#"I could say {"line": "plot"}"#),
            finish("stop"),
        ]),
        stream(&[
            deltas("reasoning", r#"{"line": "plot"} would be rude"#),
            finish("stop"),
        ]),
        stream(&[
            deltas("content", r#"I could say {"line": "plot"} or"#),
            finish("length"),
        ]),
    ] {
        let (line, growth) = streamed_line(&serving([response]).await.0).await;
        let error = line.unwrap_err();
        assert_eq!((error.kind(), growth.len()), (ErrorKind::ModelFailed, 0));
        assert!(!error.to_string().contains("plot"), "{error}");
    }
}

#[tokio::test]
async fn the_token_cap_keeps_the_words_so_far_but_not_half_a_number() {
    for (content, kept) in [
        (r#"{"line": "Sit. And th"#, "Sit. And th"),
        (r#"{"line": 1"#, ""),
    ] {
        let (model, _) = serving([stream(&[deltas("content", content), finish("length")])]).await;
        assert_eq!(line(&model, call()).await.unwrap(), kept);
    }
}

#[tokio::test]
async fn readable_scores_are_read_and_wild_ones_cannot_win() {
    let scores = r#"{"why": "9", "q1": 8, "q2": "7/10", "q3": 6/10, "q4": 85, "q5": -1, "q6": NaN, "q7": null}"#;
    let (model, log) = serving([saying(scores)]).await;
    let question = Wording::new("Is it kind?".into(), "STEM".into());
    let scores = model
        .judge(call(), vec!["Hi.".into()], vec![question; 8])
        .await;
    assert_eq!(scores.unwrap(), [[0.8, 0.7, 0.6, 0., 0., 0., 0., 0.]]);
    let asked = log.last().text;
    assert!(asked.contains("Is it kind?") && !asked.contains("STEM"));
}
