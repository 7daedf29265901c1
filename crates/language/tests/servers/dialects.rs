//! Refused parameters and reasoning models.

use futures_util::future::try_join_all;
use resonant_mind::ErrorKind;
use serde_json::{Value, json};

use crate::{call, line, mock::*};

fn unsupported(param: &str, message: &str) -> String {
    refusal(
        400,
        json!({ "message": message, "param": param, "code": "unsupported_parameter" }),
    )
}

/// Refuses as OpenAI's reasoning models do, and reasons for 500 tokens however it is asked.
fn reasoning_model(body: &Value) -> String {
    let has = |name| body.get(name).is_some();
    if has("max_tokens") {
        unsupported(
            "max_tokens",
            "'max_tokens' is not supported. Use 'max_completion_tokens'.",
        )
    } else if has("temperature") {
        unsupported("temperature", "Only the default (1) value is supported.")
    } else if has("chat_template_kwargs") {
        unsupported("chat_template_kwargs", "Unknown parameter.")
    } else if body["reasoning_effort"] == "none" {
        unsupported(
            "reasoning_effort",
            "'reasoning_effort' does not support 'none'.",
        )
    } else if body["max_completion_tokens"].as_u64().unwrap() < 500 {
        let details = json!({ "completion_tokens_details": { "reasoning_tokens": 80 } });
        stream(&[
            finish("length"),
            event(json!({ "choices": [], "usage": details })),
        ])
    } else {
        saying(HELLO)
    }
}

#[tokio::test]
async fn many_requests_learn_a_reasoning_model_together_and_once() {
    let (model, log) = Mock::start().await.serve(|body, _| reasoning_model(body));
    let lines = try_join_all((0..40).map(|_| line(&model, call()))).await;
    assert_eq!(lines.unwrap(), ["Hello."; 40]);

    let learnt = log.count();
    line(&model, call()).await.unwrap();
    let body = log.last().body;
    assert_eq!(log.count(), learnt + 1);
    assert_eq!(body["reasoning_effort"], "minimal");
    assert!(body["max_completion_tokens"].as_u64() < Some(4000) && body["seed"].is_u64());
}

#[tokio::test]
async fn a_refused_parameter_is_dropped_alone_and_stays_dropped() {
    let pydantic =
        json!({ "detail": [{ "loc": ["body", "stream_options"], "msg": "Extra inputs" }] });
    let names = ["seed", "temperature", "stream_options", "response_format"];
    for (name, refusal) in names.into_iter().zip([
        refusal(
            400,
            json!({ "code": 400, "message": "Unknown name \"seed\"" }),
        ),
        response(
            400,
            "",
            json!({ "object": "error", "message": "temperature must be 1" }),
        ),
        response(422, "", pydantic),
        refusal(400, json!("'response_format.type' must be 'text'")),
    ]) {
        let rule = move |body: &Value, _| body.get(name).map_or(saying(HELLO), |_| refusal.clone());
        let (model, log) = Mock::start().await.serve(rule);
        line(&model, call()).await.unwrap();
        let learnt = log.count();
        line(&model, call()).await.unwrap();
        assert_eq!(log.count(), learnt + 1, "{name}");
        let body = log.last().body;
        assert!(
            names
                .iter()
                .all(|it| body.get(it).is_some() == (*it != name)),
            "{body}"
        );
    }
}

#[tokio::test]
async fn a_schema_loses_its_bounds_before_it_is_given_up() {
    let complaint = unsupported(
        "response_format",
        "Invalid schema: 'maxLength' is not permitted.",
    );
    let (model, log) = serving([complaint, saying(HELLO)]).await;
    line(&model, call()).await.unwrap();
    let [first, second] = [0, 1].map(|index| log.get(index).text);
    assert!(first.contains("maxLength") && !second.contains("maxLength"));
    assert!(second.contains("json_schema"));
}

#[tokio::test]
async fn a_model_that_may_not_stream_is_asked_for_the_whole() {
    let whole = response(
        200,
        "",
        json!({ "choices": [{ "message": { "content": HELLO } }] }),
    );
    let (model, log) = serving([unsupported("stream", "Verify your organization."), whole]).await;
    assert_eq!(line(&model, call()).await.unwrap(), "Hello.");
    assert!(!log.last().text.contains("stream"));
}

#[tokio::test]
async fn thinking_is_switched_off_once_it_is_seen_and_the_cap_stays() {
    for thoughts in [
        deltas("reasoning", "Hm"),
        deltas("content", "<think>Hm"),
        deltas("content", "Hm"),
    ] {
        let (model, log) = serving([stream(&[thoughts, finish("length")]), saying(HELLO)]).await;
        assert_eq!(line(&model, call()).await.unwrap(), "Hello.");
        let [first, second] = [0, 1].map(|index| log.get(index).body);
        assert_eq!(first.get("reasoning_effort"), None);
        assert_eq!(second["reasoning_effort"], "none");
        assert_eq!(second["chat_template_kwargs"]["enable_thinking"], false);
        assert_eq!(first["max_tokens"], second["max_tokens"]);
    }
}

#[tokio::test]
async fn adapting_comes_to_an_end() {
    for (response, kind, requests) in [
        (unsupported("seed", "No."), ErrorKind::ServerRefused, 2),
        (
            unsupported("max_tokens", "max_tokens is too large"),
            ErrorKind::ServerRefused,
            1,
        ),
        (
            stream(&[deltas("reasoning", "Hm"), finish("length")]),
            ErrorKind::ModelFailed,
            4,
        ),
    ] {
        let (model, log) = serving([response]).await;
        let error = line(&model, call()).await.unwrap_err();
        assert_eq!((error.kind(), log.count()), (kind, requests), "{error}");
    }
}

#[tokio::test]
async fn a_refusal_for_a_cap_that_reasoning_used_up_earns_more_room() {
    let rule = |body: &Value, _| match body["max_completion_tokens"].as_u64() {
        None => unsupported("max_tokens", "Use 'max_completion_tokens' instead."),
        Some(..500) => refusal(400, json!("max_tokens or model output limit was reached")),
        Some(_) => saying(HELLO),
    };
    let (model, log) = Mock::start().await.serve(rule);
    assert_eq!(line(&model, call()).await.unwrap(), "Hello.");
    assert_eq!(log.last().body["reasoning_effort"], "none");
}

#[tokio::test]
async fn a_router_with_no_provider_for_the_parameters_gets_fewer() {
    let none =
        json!({ "code": 404, "message": "No endpoints can handle the requested parameters" });
    let rule = move |body: &Value, _| match body.get("temperature") {
        Some(_) => refusal(404, none.clone()),
        None => saying(HELLO),
    };
    let (model, log) = Mock::start().await.serve(rule);
    assert_eq!(line(&model, call()).await.unwrap(), "Hello.");
    assert!(log.last().body.get("response_format").is_some());
}

#[tokio::test]
async fn thinking_that_shows_only_in_the_total_is_noticed_and_billed() {
    let usage = json!({ "prompt_tokens": 50, "completion_tokens": 0, "total_tokens": 130 });
    let capped = stream(&[finish("length"), event(json!({ "usage": usage }))]);
    let ((model, log), call) = (serving([capped, saying(HELLO)]).await, call());
    assert_eq!(line(&model, call.clone()).await.unwrap(), "Hello.");
    assert_eq!(log.last().body["reasoning_effort"], "none");
    assert_eq!(call.meter.total().written, 80 + 5);
}
