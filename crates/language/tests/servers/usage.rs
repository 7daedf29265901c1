//! What reaches the meter.

use resonant_language::{ModelChoice, ServerModel};
use resonant_mind::{Cap, ErrorKind, Stage, Usage};
use serde_json::json;

use crate::{call, line, mock::*};

async fn usage_of(response: String) -> Usage {
    let mut mock = Mock::start().await;
    mock.settings = mock.settings.with_prices(2e6, 1e6, 10e6);
    let (model, call) = (mock.serve(move |_, _| response.clone()).0, call());
    line(&model, call.clone()).await.ok();
    call.meter.of(Stage::Candidates)
}

#[tokio::test]
async fn stated_tokens_are_priced_unless_the_cost_is_stated_too() {
    let mut usage = json!({ "prompt_tokens": 100, "completion_tokens": 9, "prompt_tokens_details": { "cached_tokens": 60 } });
    for (stated, cost) in [(None, 230.), (Some(0.25), 0.25), (Some(-1.), 230.)] {
        usage["cost"] = json!(stated);
        let last = event(json!({ "choices": [], "usage": usage }));
        let used = usage_of(stream(&[deltas("content", HELLO), finish("stop"), last])).await;
        assert_eq!(
            (used.calls, used.read, used.cached, used.written, used.cost),
            (1, 40, 60, 9, cost)
        );
    }
}

#[tokio::test]
async fn unstated_tokens_are_estimated_and_a_refusal_is_free() {
    let used = usage_of(saying(HELLO)).await;
    assert!(
        used.read > 10 && used.written == 5 && used.cost > 0.,
        "{used:?}"
    );
    let used = usage_of(refusal(401, json!("no"))).await;
    assert_eq!((used.calls, used.tokens()), (1, 0));
}

#[tokio::test]
async fn a_cancelled_request_still_counts() {
    let mut mock = Mock::start().await;
    let (model, call) = (mock.model(), call());
    let server = async {
        let mut request = mock.next().await;
        request
            .send(STREAM_HEAD.to_owned() + &deltas("content", r#"{"line": "Tw"#))
            .await;
        mock.wave().await;
        request
    };
    tokio::select! {
        line = line(&model, call.clone()) => panic!("{line:?}"),
        _request = server => {}
    }
    let used = call.meter.total();
    assert!(used.read > 10 && used.written == 3, "{used:?}");
}

#[tokio::test]
async fn the_cap_stops_a_request_that_was_already_waiting() {
    let mut mock = Mock::start().await;
    mock.settings.concurrency = 1;
    let ((model, log), call) = (mock.serve(|_, _| saying(HELLO)), call());
    call.meter.set_cap(Some(Cap::Tokens(1)));
    let (first, second) = tokio::join!(line(&model, call.clone()), line(&model, call));
    assert_eq!(first.unwrap(), "Hello.");
    assert_eq!(
        (second.unwrap_err().kind(), log.count()),
        (ErrorKind::OverBudget, 1)
    );
}

#[tokio::test]
async fn a_cap_on_cost_stops_a_server_whose_costs_are_unknown() {
    let stated = event(json!({ "usage": { "cost": 0.001 } }));
    let priced = stream(&[deltas("content", HELLO), finish("stop"), stated]);
    for (response, second) in [(saying(HELLO), Some(ErrorKind::OverBudget)), (priced, None)] {
        let ((model, _), call) = (serving([response]).await, call());
        call.meter.set_cap(Some(Cap::Cost(5.)));
        line(&model, call.clone()).await.unwrap();
        assert_eq!(line(&model, call).await.err().map(|it| it.kind()), second);
    }
}

#[test]
fn agents_think_ahead_only_where_it_is_free() {
    let [local, far] = ["http://localhost:8080/v1", "https://example.com/v1"]
        .map(|url| ServerModel::new(url, "m"));
    let mut asked_for = far.clone();
    asked_for.thinks_ahead = Some(true);
    for (model, expected) in [
        (local.clone().with_key("paid"), false),
        (local.clone().with_prices(1., 1., 1.), false),
        (far.clone().with_prices(0., 0., 0.), true),
        (local, true),
        (far, false),
        (asked_for, true),
    ] {
        assert_eq!(ModelChoice::from(model).may_think_ahead(), expected);
    }
}
