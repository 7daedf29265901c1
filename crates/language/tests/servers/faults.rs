//! Errors, retries, time-outs and secrets.

use std::time::Duration;

use resonant_language::{ModelChoice, ServerModel};
use resonant_mind::{ErrorKind::*, Observation};
use resonant_store::Store;
use serde_json::json;

use crate::{call, identity, line, mock::*, propose, streamed_line, view};

#[tokio::test]
async fn a_lasting_fault_is_typed_names_its_cause_and_is_not_retried() {
    let overflow = |status| {
        refusal(
            status,
            json!({ "code": status, "message": "too long", "type": "exceed_context_size_error" }),
        )
    };
    let quota = json!({ "message": "pay up", "type": "insufficient_quota", "code": null });
    let credit = json!({ "error": { "code": 402, "message": "no credit" } });
    let vllm = json!({ "object": "error", "message": "This model's maximum context length is 8; lower max_tokens" });
    let endless = |part: &str| json!({ "choices": [{ part: { "content": "x".repeat(300_000) } }] });
    for (response, kind, cause) in [
        (
            refusal(404, json!({ "message": "m is retired" })),
            ServerRefused,
            "m is retired (HTTP 404)",
        ),
        (refusal(401, json!("bad key")), ServerRefused, "bad key"),
        (refusal(429, quota), ServerRefused, "pay up"),
        (response(402, "", &credit), ServerRefused, "no credit"),
        (response(200, "", &credit), ServerRefused, "no credit"),
        (
            stream(&[deltas("content", "{"), event(credit)]),
            ServerRefused,
            "no credit",
        ),
        (
            response(200, "", "<html>Log in</html>"),
            ServerRefused,
            "Log in",
        ),
        (
            response(307, "location: /elsewhere\r\n", ""),
            ServerRefused,
            "307",
        ),
        (
            response(500, "x-should-retry: false\r\n", "down"),
            ServerRefused,
            "down",
        ),
        (
            response(429, "retry-after: 3600\r\n", "later"),
            ServerRefused,
            "3600 s",
        ),
        (overflow(400), ContextFull, "too long"),
        (overflow(500), ContextFull, "too long"),
        (response(400, "", vllm), ContextFull, "context length"),
        (
            refusal(
                400,
                json!({ "message": "no", "code": "context_length_exceeded" }),
            ),
            ContextFull,
            "no",
        ),
        (saying(""), ContextFull, "empty"),
        (
            saying("As an AI, I cannot."),
            ModelFailed,
            "not a JSON object",
        ),
        (
            stream(&[deltas("refusal", "Not that.")]),
            ModelFailed,
            "Not that.",
        ),
        (stream(&[finish("content_filter")]), ModelFailed, "filter"),
        (
            response(200, "", "x".repeat(2 << 20)),
            ModelFailed,
            "does not end",
        ),
        (
            stream(&[event(endless("delta"))]),
            ModelFailed,
            "does not end",
        ),
        (
            response(200, "", endless("message")),
            ModelFailed,
            "does not end",
        ),
    ] {
        let (model, log) = serving([response]).await;
        let error = line(&model, call()).await.unwrap_err();
        assert_eq!((error.kind(), log.count()), (kind, 1), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[tokio::test]
async fn a_retired_model_is_an_error_and_not_a_line() {
    let (model, _) = serving([refusal(404, json!({ "message": "m is retired" }))]).await;
    let mut view = view("Mara", "Tom");
    view.history
        .hear(identity("Tom"), Observation::of_words("A room?"));
    let error = propose(&model, view, 3).await.unwrap_err();
    assert!(error.kind() == ServerRefused && error.to_string().contains("m is retired"));
}

#[tokio::test]
async fn a_passing_fault_is_retried_a_few_times() {
    let statuses =
        [408, 409, 429, 500, 502, 503].map(|status| refusal(status, json!({ "code": status })));
    for fault in statuses.into_iter().chain([
        response(
            429,
            "retry-after-ms: 1\r\nretry-after: 3600\r\n",
            "slow down",
        ),
        response(
            200,
            "",
            json!({ "error": { "code": 502, "message": "provider down" } }),
        ),
        stream(&[event(json!({ "error": { "type": "server_error" } }))]),
        stream(&[finish("error")]),
        STREAM_HEAD.to_owned() + &deltas("content", r#"{"line": "Twelve sil"#),
    ]) {
        let (model, _) = serving([fault.clone(), fault.clone(), saying(HELLO)]).await;
        assert_eq!(
            line(&model, call()).await.as_deref(),
            Ok("Hello."),
            "{fault}"
        );
        let (model, log) = serving([fault]).await;
        assert!(line(&model, call()).await.is_err());
        assert_eq!(log.count(), 4);
    }
}

#[tokio::test]
async fn a_request_is_not_sent_again_once_it_has_streamed() {
    let error = event(json!({ "error": { "code": 502 } }));
    for (end, kind) in [(String::new(), ServerUnreachable), (error, ServerRefused)] {
        let mut mock = Mock::start().await;
        let model = mock.model();
        let server = async {
            let mut request = mock.next().await;
            let begun = deltas("content", r#"{"line": "Twelve sil"#);
            request.send(STREAM_HEAD.to_owned() + &begun).await;
            mock.wave().await;
            request.answer(end).await;
            assert!(mock.wave().await.is_empty());
        };
        let ((line, growth), ()) = tokio::join!(streamed_line(&model), server);
        assert_eq!(line.unwrap_err().kind(), kind);
        assert_eq!(growth.last().unwrap(), "Twelve sil");
    }
}

#[tokio::test]
async fn a_connection_is_reused_and_a_stale_one_costs_no_retry() {
    let mut mock = Mock::start().await;
    mock.settings.retries = 0;
    // An empty response closes the connection.
    let (model, log) = mock.serve(|_, count| {
        if count == 2 {
            String::new()
        } else {
            saying(HELLO)
        }
    });
    for _ in 0..3 {
        line(&model, call()).await.unwrap();
    }
    assert_eq!(
        [0, 1, 2, 3].map(|index| log.get(index).connection),
        [0, 0, 0, 1]
    );
}

#[tokio::test]
async fn silence_and_an_endless_answer_time_out() {
    let short = Duration::from_millis(50);
    let mut silent = Mock::start().await;
    silent.settings.timeout = short;
    let error = line(&silent.model(), call()).await.unwrap_err();
    assert!(error.kind() == ServerUnreachable && error.to_string().contains("silent"));

    let mut pinging = Mock::start().await;
    pinging.settings.answer_timeout = short;
    let model = pinging.model();
    tokio::spawn(async move {
        let mut request = pinging.next().await;
        request.send(STREAM_HEAD).await;
        loop {
            request.send(": ping\n\n").await;
        }
    });
    let error = line(&model, call()).await.unwrap_err();
    assert!(error.kind() == ServerUnreachable && error.to_string().contains("too long"));
}

#[tokio::test]
async fn no_credential_is_ever_shown() {
    let mut mock = Mock::start().await;
    let url = mock.settings.url.replace("//", "//me:secret-1@") + "?key=secret-2";
    mock.settings = mock.settings.with_header("x-token", "Token secret-3");
    mock.settings.url = url;
    let settings = mock.settings.clone();
    // The last one straddles the point where a long message is cut.
    let echo = format!("secret-1 secret-2 secret-3 {}{KEY}", "x".repeat(458));
    let (model, log) = mock.serve(move |_, _| refusal(401, json!(echo)));
    let error = line(&model, call()).await.unwrap_err();
    assert!(
        log.last()
            .head
            .starts_with("POST /v1/chat/completions?key=secret-2 ")
    );

    let mut shown = format!("{error:?} {model:?} {settings:?}");
    for bad in [
        ServerModel::new("me:secret?@host?key=secret", "m"),
        settings.clone().with_key("secret\nkey"),
        settings.clone().with_concurrency(0),
        settings.with_prices(f64::NAN, 0., 0.),
    ] {
        let error = ModelChoice::from(bad).load(&Store::default()).unwrap_err();
        assert_eq!(error.kind(), BadInput);
        shown += &error.to_string();
    }
    assert!(
        !shown.contains("secret") && !shown.contains("sk-"),
        "{shown}"
    );
}

#[tokio::test]
async fn a_minutes_quota_is_waited_out_for_as_long_as_its_body_says() {
    let quota = |delay| {
        let details = json!([{}, { "retryDelay": delay }]);
        let error = json!({ "message": "You exceeded your current quota", "details": details });
        response(429, "", json!([{ "error": error }]))
    };
    let (model, _) = serving([quota("0.001s"), saying(HELLO)]).await;
    assert_eq!(line(&model, call()).await.unwrap(), "Hello.");
    let error = line(&serving([quota("900s")]).await.0, call()).await;
    assert!(error.unwrap_err().to_string().contains("900 s"));
}
