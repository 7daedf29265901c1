use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    sync::{Arc, Mutex, mpsc},
    thread,
    time::Duration,
};

use resonant_language::{ModelChoice, ServerModel};
use resonant_mind::{ErrorKind, LanguageModel, Stream};
use resonant_store::Store;
use serde_json::{Value, json};

use crate::{call, field};

const KEY: &str = "sk-very-secret";

/// Answers every request with `response`, a few bytes at a time, and passes on each request's
/// headers and body.
fn serve(response: String) -> (Arc<dyn LanguageModel>, mpsc::Receiver<(String, Value)>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let model = connect(&listener, Duration::from_secs(60));
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let lines = (&mut stream).lines().map(Result::unwrap);
            let headers: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let length = headers
                .iter()
                .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            let body = serde_json::from_reader((&mut stream).take(length.unwrap())).unwrap();
            sender.send((headers.join("\n"), body)).ok();
            response
                .as_bytes()
                .chunks(7)
                .try_for_each(|bytes| stream.get_mut().write_all(bytes))
                .ok();
        }
    });
    (model, requests)
}

fn connect(listener: &TcpListener, timeout: Duration) -> Arc<dyn LanguageModel> {
    let mut model = ServerModel::new(
        format!("http://{}/v1/", listener.local_addr().unwrap()),
        "m",
    )
    .with_key(KEY);
    model.timeout = timeout;
    assert!(!format!("{model:?}").contains(KEY));
    ModelChoice::from(model).load(&Store::default()).unwrap()
}

fn response(status: u16, kind: &str, body: &str) -> String {
    format!("HTTP/1.1 {status} X\r\ncontent-type: {kind}\r\nconnection: close\r\n\r\n{body}")
}

fn streamed(content: &str, last: Option<Value>) -> String {
    let chunks = content
        .chars()
        .map(|c| json!({ "choices": [{ "delta": { "content": c } }] }));
    let events: String = chunks
        .chain(last)
        .map(|chunk| format!("data: {chunk}\n\n"))
        .collect();
    response(200, "text/event-stream", &events)
}

fn finished(content: &str) -> String {
    streamed(
        content,
        Some(json!({ "choices": [{ "delta": {}, "finish_reason": "eos" }] })),
    ) + "data: [DONE]\n\n"
}

#[tokio::test]
async fn each_draft_is_a_streamed_request_for_json() {
    let (model, requests) = serve(finished(
        r#"<think>{"line": "no"}</think>{"mood": "glad", "line": "Café 雨"}"#,
    ));
    let growth = Arc::new(Mutex::new(Vec::new()));
    let seen = growth.clone();
    let stream: Stream = Arc::new(move |draft, field, text| {
        seen.lock().unwrap().push((draft, field, text.to_owned()))
    });
    let drafts = vec![vec![field("mood", ""), field("line", "")]; 2];
    assert_eq!(
        model
            .generate(call("Speak."), drafts, Some(stream))
            .await
            .unwrap(),
        [["glad", "Café 雨"]; 2]
    );
    assert!(growth.lock().unwrap().contains(&(1, 1, "Café".into())));

    let [(headers, first), (_, second)] = [(); 2].map(|()| requests.recv().unwrap());
    assert!(headers.starts_with("POST /v1/chat/completions") && headers.contains(KEY));
    assert_eq!(
        first["response_format"]["json_schema"]["schema"]["required"],
        json!(["mood", "line"])
    );
    assert_ne!(first["seed"], second["seed"]);
}

#[tokio::test]
async fn scores_out_of_ten_become_fractions() {
    let (model, _requests) = serve(finished(
        r#"{"why": "because", "q1": 8, "q2": "7/10", "q3": 85}"#,
    ));
    let scores = model
        .judge(
            call(""),
            vec!["Hi.".into()],
            vec!["A?".into(), "B?".into(), "C?".into()],
        )
        .await;
    assert_eq!(scores.unwrap(), [[0.8, 0.7, 0.]]);
}

#[tokio::test]
async fn an_error_names_its_cause_and_never_the_key() {
    let refusal = |status, body: Value| response(status, "application/json", &body.to_string());
    for (response, kind, cause) in [
        (
            refusal(404, json!({ "error": { "message": "m is retired" } })),
            ErrorKind::ServerRefused,
            "m is retired",
        ),
        (
            refusal(
                400,
                json!({ "error": { "code": 400, "message": "too long" } }),
            ),
            ErrorKind::ServerRefused,
            "too long",
        ),
        (
            refusal(401, json!({ "error": format!("{KEY} is wrong") })),
            ErrorKind::ServerRefused,
            "is wrong",
        ),
        (
            streamed("{", Some(json!({ "error": { "message": "no credit" } }))),
            ErrorKind::ServerRefused,
            "no credit",
        ),
        (
            streamed(r#"{"line": "Twelve sil"#, None),
            ErrorKind::ServerUnreachable,
            "broke off",
        ),
        (
            finished("As an AI, I cannot."),
            ErrorKind::ModelFailed,
            "not a JSON object",
        ),
    ] {
        let (model, _requests) = serve(response);
        let error = model
            .fill(call("Speak."), vec![field("line", "")])
            .await
            .unwrap_err();
        let message = error.to_string();
        assert!(
            error.kind() == kind && message.contains(cause) && !message.contains(KEY),
            "{error:?}"
        );
    }
}

#[tokio::test]
async fn a_silent_server_times_out() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let answer = connect(&listener, Duration::from_millis(50))
        .fill(call("Speak."), vec![field("line", "")])
        .await;
    assert_eq!(answer.unwrap_err().kind(), ErrorKind::ServerUnreachable);
}
