use std::sync::{Arc, LazyLock, Mutex};

use futures_util::FutureExt;
use resonant_language::{EmbeddedModel, ModelChoice};
use resonant_mind::{Author, ErrorKind, LanguageModel, Priority, Segment, Stream, Text};
use resonant_store::Store;

use crate::{call, field};

/// Loaded by path, as any other GGUF would be.
static TINY: LazyLock<Arc<dyn LanguageModel>> = LazyLock::new(|| {
    let store = Store::default();
    let path = EmbeddedModel::new("tiny").fetch(&store).unwrap();
    let mut model = EmbeddedModel::new(path.to_str().unwrap());
    model.context_tokens = 512;
    ModelChoice::from(model).load(&store).unwrap()
});

fn words(word: &str, count: usize) -> Text {
    Text::from_iter([Segment::Untrusted(format!("{word} ").repeat(count))])
}

#[tokio::test]
async fn the_converted_model_fills_fields_in_one_batch() {
    let fields = vec![
        field("a", "The capital of France is"),
        field("b", "The capital of Italy is"),
        field("c", "The capital of France is"),
    ];
    let values = TINY.fill(call("Name a capital."), fields).await.unwrap();
    assert_eq!(values, [" Paris", " Rome", " Paris"]);
}

#[tokio::test]
async fn drafts_stream_differ_and_repeat_with_their_seed() {
    let streamed = Arc::new(Mutex::new(vec![vec![String::new(); 2]; 3]));
    let seen = streamed.clone();
    let stream: Stream =
        Arc::new(move |draft, field, text| seen.lock().unwrap()[draft][field] = text.into());
    let mut call = call("Tell a story.");
    (call.temperature, call.seed) = (1., 7);
    let drafts = vec![
        vec![
            field("a", "Once upon a time, there was"),
            field("b", ". One day,")
        ];
        3
    ];

    let written = TINY
        .generate(call.clone(), drafts.clone(), Some(stream))
        .await
        .unwrap();
    assert_eq!(written, *streamed.lock().unwrap());
    assert!(
        written
            .iter()
            .flatten()
            .all(|value| !value.trim().is_empty()),
        "{written:?}"
    );
    assert!(
        written[0] != written[1] && written[1] != written[2],
        "{written:?}"
    );
    assert_eq!(written, TINY.generate(call, drafts, None).await.unwrap());
}

#[tokio::test]
async fn branched_judges_agree_with_single_ones() {
    let texts: Vec<Text> = [
        "Snow is white.",
        "Snow is hot.",
        "Cats bark.",
        "Cats purr.",
        "Snow is white.",
    ]
    .map(Text::from)
    .into();
    let questions: Vec<Text> = [
        "Is that true?",
        "Is that about animals?",
        "Is that about the weather?",
    ]
    .map(Text::from)
    .into();
    let together = TINY
        .judge(call(""), texts.clone(), questions.clone())
        .await
        .unwrap();
    for (text, scores) in texts.iter().zip(&together) {
        for (question, score) in questions.iter().zip(scores) {
            let alone = TINY
                .judge(call(""), vec![text.clone()], vec![question.clone()])
                .await
                .unwrap()[0][0];
            assert!(
                (alone - score).abs() < 0.05,
                "{text} {question}: {alone} alone and {score} together"
            );
        }
    }
    let all = together.concat();
    assert!(
        all.len() == 15 && all.iter().any(|score| (score - all[0]).abs() > 0.05),
        "{all:?}"
    );
}

#[tokio::test]
async fn the_pool_evicts_and_only_a_prompt_that_can_never_fit_is_refused() {
    let ask = |word: &str, count| {
        let mut call = call("Now name a capital.");
        call.prompt.push(Author::User, words(word, count));
        TINY.fill(call, vec![field("a", "The capital of France is")])
    };
    for (index, word) in "cat dog sun sea map cup hat pen box key oak fig rye elm cat"
        .split(' ')
        .enumerate()
    {
        assert!(ask(word, if index < 3 { 200 } else { 16 }).await.unwrap()[0].contains("Paris"));
    }
    assert_eq!(
        ask("cat", 600).await.unwrap_err().kind(),
        ErrorKind::ContextFull
    );
}

#[tokio::test]
async fn a_players_call_goes_first_and_a_dropped_one_never_runs() {
    let order = Arc::new(Mutex::new(Vec::new()));
    let (open_gate, gate) = std::sync::mpsc::channel::<()>();
    let (gate, entered) = (Mutex::new(gate), Arc::new(tokio::sync::Notify::new()));
    let entering = entered.clone();
    let submit = |priority, stream: Stream| {
        let mut call = call("Name a capital.");
        call.priority = priority;
        let mut answer = TINY.generate(call, vec![vec![field("a", "It is")]], Some(stream));
        assert!((&mut answer).now_or_never().is_none());
        answer
    };
    let noting = |name: &'static str| -> Stream {
        let order = order.clone();
        Arc::new(move |_, _, _| order.lock().unwrap().push(name))
    };

    let _busy = submit(
        Priority::Normal,
        Arc::new(move |_, _, _| {
            entering.notify_one();
            gate.lock().unwrap().recv().ok();
        }),
    );
    entered.notified().await;
    drop(submit(Priority::Player, noting("dropped")));
    let (normal, player) = (
        submit(Priority::Normal, noting("normal")),
        submit(Priority::Player, noting("player")),
    );
    drop(open_gate);
    normal.await.and(player.await).unwrap();

    let mut order = order.lock().unwrap();
    order.dedup();
    assert_eq!(*order, ["player", "normal"]);
}
