//! Order, limits and cancellation. The mock answers in waves, so round trips can be counted.

use futures_util::FutureExt;
use resonant_mind::{Call, Error, ErrorKind, Observation, Priority, Proposal};
use tokio::task::{JoinHandle, yield_now};

use crate::{Model, call, identity, line, mock::*, propose, view};

fn spawn_turn(model: &Model) -> JoinHandle<Result<Proposal, Error>> {
    let (model, mut view) = (model.clone(), view("Mara", "Tom"));
    view.history
        .hear(identity("Tom"), Observation::of_words("I need a bed."));
    tokio::spawn(async move { propose(&model, view, 3).await })
}

fn at(priority: Priority) -> Call {
    let mut call = call();
    call.priority = priority;
    call
}

async fn spawn_line(
    model: &Model,
    name: &'static str,
    priority: Priority,
) -> JoinHandle<Result<String, Error>> {
    let (model, mut call) = (model.clone(), at(priority));
    call.request = name.into();
    let task = tokio::spawn(async move { line(&model, call).await });
    yield_now().await;
    task
}

/// Answers waves until the turns are over. Gives each wave's size, and the turns then unfinished.
async fn waves(
    mock: &mut Mock,
    turns: Vec<JoinHandle<Result<Proposal, Error>>>,
) -> Vec<(usize, usize)> {
    let mut waves = Vec::new();
    while !turns.iter().all(JoinHandle::is_finished) {
        let wave = mock.wave().await;
        let unfinished = turns.iter().filter(|turn| !turn.is_finished()).count();
        waves.extend((!wave.is_empty()).then_some((wave.len(), unfinished)));
        for request in wave {
            let response = filling_in(&request.seen.body);
            request.answer(response).await;
        }
    }
    for turn in turns {
        let proposal = turn.await.unwrap().unwrap();
        assert!(proposal.estimate.is_some() && proposal.candidates.len() > 1);
    }
    waves
}

#[tokio::test]
async fn a_deliberate_turn_is_at_most_three_round_trips_deep() {
    let mut mock = Mock::start().await;
    let turn = spawn_turn(&mock.model());
    let waves = waves(&mut mock, vec![turn]).await;
    assert!(waves.len() <= 3, "{waves:?}");
}

#[tokio::test]
async fn fifty_conversations_keep_the_server_full_and_no_fuller() {
    let mut mock = Mock::start().await;
    let (model, limit) = (mock.model(), mock.settings.concurrency);
    let waves = waves(&mut mock, (0..50).map(|_| spawn_turn(&model)).collect()).await;
    for &(requests, unfinished) in &waves {
        assert!(
            (unfinished.min(limit)..=limit).contains(&requests),
            "{waves:?}"
        );
    }
    let short = waves.iter().filter(|(requests, _)| *requests < limit);
    assert!(short.count() <= 3, "{waves:?}");
}

#[tokio::test]
async fn requests_go_by_priority_then_arrival_and_a_dropped_one_leaves() {
    use Priority::*;
    let mut mock = Mock::start().await;
    mock.settings.concurrency = 1;
    let model = mock.model();
    let running = spawn_line(&model, "running", Background).await;
    let request = mock.next().await;
    let dropped = spawn_line(&model, "dropped", Player).await;
    for (name, priority) in [
        ("fourth", Background),
        ("second", Normal),
        ("third", Normal),
        ("first", Player),
    ] {
        spawn_line(&model, name, priority).await;
    }
    dropped.abort();
    running.abort();
    request.closed().await;
    for name in ["first", "second", "third", "fourth"] {
        let request = mock.next().await;
        assert!(request.seen.text.contains(name), "{}", request.seen.text);
        request.answer(saying(HELLO)).await;
    }
    assert!(mock.wave().await.is_empty());
}

#[tokio::test]
async fn dropping_a_call_closes_its_stream() {
    let mut mock = Mock::start().await;
    let task = spawn_line(&mock.model(), "Speak.", Priority::Normal).await;
    let mut request = mock.next().await;
    request
        .send(STREAM_HEAD.to_owned() + &deltas("content", "{"))
        .await;
    task.abort();
    request.closed().await;
}

#[tokio::test]
async fn a_full_queue_refuses_npcs_but_not_the_player() {
    let mut mock = Mock::start().await;
    mock.settings.concurrency = 1;
    let model = mock.model();
    let mut waiting = Vec::new();
    let refusal = loop {
        let mut call = Box::pin(line(&model, at(Priority::Normal)));
        match (&mut call).now_or_never() {
            Some(answer) => break answer.unwrap_err(),
            None => waiting.push(call),
        }
        assert!(waiting.len() < 10_000);
    };
    assert!(refusal.kind() == ErrorKind::Busy && waiting.len() > 50 * 9);
    assert!(line(&model, at(Priority::Player)).now_or_never().is_none());
    waiting.pop();
    assert!(line(&model, at(Priority::Normal)).now_or_never().is_none());
}

#[tokio::test]
async fn retry_after_holds_back_every_request() {
    let mut mock = Mock::start().await;
    mock.settings.concurrency = 1;
    let model = mock.model();
    let refused = spawn_line(&model, "refused", Priority::Normal).await;
    let other = spawn_line(&model, "other", Priority::Normal).await;
    mock.next()
        .await
        .answer(response(429, "retry-after: 55\r\n", "slow down"))
        .await;
    assert!(mock.wave().await.is_empty());
    refused.abort();
    assert!(mock.wave().await.is_empty() && !other.is_finished());
}
