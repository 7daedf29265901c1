use std::{
    collections::BTreeSet,
    fs,
    sync::{Arc, LazyLock, Mutex},
};

use futures_util::FutureExt;
use resonant_language::{EmbeddedModel, ModelChoice};
use resonant_mind::{
    Author, ErrorKind, LanguageModel, Priority, Segment, Shape, Stream, Text, Wording,
};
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

/// One whose cache no other test touches. What a cache holds changes llama.cpp's rounding.
fn fresh() -> Arc<dyn LanguageModel> {
    let model = ModelChoice::from(EmbeddedModel::new("tiny"));
    model.load(&Store::default()).unwrap()
}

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

    let written = fresh()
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
    assert_eq!(written, fresh().generate(call, drafts, None).await.unwrap());
}

const QUESTIONS: [&str; 3] = [
    "Is that true?",
    "Is that about animals?",
    "Is that about the weather?",
];

async fn judged(
    model: &dyn LanguageModel,
    texts: &[&'static str],
    questions: &[&'static str],
) -> Vec<f32> {
    let [texts, questions] =
        [texts, questions].map(|all| all.iter().map(|it| Wording::from(*it)).collect());
    let scores = model.judge(call(""), texts, questions).await;
    scores.unwrap().concat()
}

/// The neighbours are as long as each other, so each token gets the same cell and the same rounding.
#[tokio::test]
async fn a_judged_text_is_untouched_by_the_others_in_its_batch() {
    let one = ["Snow is white.", "Snow is hot.", "It is a cat."];
    let other = ["Snow is black.", "Snow is hot.", "It is a war."];
    let one = judged(&*fresh(), &one, &QUESTIONS).await;
    let other = judged(&*fresh(), &other, &QUESTIONS).await;
    assert_eq!(one[3..6], other[3..6]);
    assert!(one[..3] != other[..3] && one[6..] != other[6..]);
}

/// llama.cpp sums attention in 16 bits, so the cells that a prompt gets can move one score by 0.06. A
/// branch that is mistaken for another moves them all.
#[tokio::test]
async fn branched_judges_agree_with_single_ones() {
    let texts = [
        "Snow is white.",
        "Snow is hot.",
        "Cats bark.",
        "Cats purr.",
        "Snow is white.",
    ];
    let model = fresh();
    let together = judged(&*model, &texts, &QUESTIONS).await;
    let mut alone = Vec::new();
    for text in texts {
        for question in QUESTIONS {
            alone.extend(judged(&*model, &[text], &[question]).await);
        }
    }
    let mean_miss = |shift: usize| {
        let pairs = alone.iter().zip(together.iter().cycle().skip(shift));
        pairs.map(|(a, b)| (a - b).abs()).sum::<f32>() / alone.len() as f32
    };
    assert_eq!(together.len(), 15);
    assert!(mean_miss(0) < 0.025, "{alone:?} {together:?}");
    assert!((1..15).all(|shift| mean_miss(shift) > mean_miss(0)));
}

#[tokio::test]
async fn the_pool_evicts_and_only_a_prompt_that_can_never_fit_is_refused() {
    let ask = |word: &str, count| {
        let mut call = call("Now name a capital.");
        call.prompt.push(Author::User, words(word, count));
        call.log = word.bytes().fold(0, |log, byte| log << 8 | u64::from(byte));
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

#[tokio::test]
async fn a_draft_gives_way_to_a_player_and_carries_on_from_where_it_was() {
    let (open_gate, gate) = std::sync::mpsc::channel::<()>();
    let (gate, entered) = (Mutex::new(gate), Arc::new(tokio::sync::Notify::new()));
    let heard = Arc::new(Mutex::new(Vec::new()));
    let (entering, hearing) = (entered.clone(), heard.clone());
    let counting: Stream = Arc::new(move |_, _, text| {
        hearing.lock().unwrap().push(text.to_owned());
        entering.notify_one();
        gate.lock().unwrap().recv().ok();
    });
    let draft = vec![field("a", "One, two, three,").ending_at("\n")];
    let mut npc = TINY.generate(call("Count to twenty."), vec![draft], Some(counting));
    assert!((&mut npc).now_or_never().is_none());
    entered.notified().await;

    let (mut urgent, hearing) = (call("Name a capital."), heard.clone());
    urgent.priority = Priority::Player;
    let noting: Stream = Arc::new(move |_, _, _| hearing.lock().unwrap().push("player".into()));
    let mut player = TINY.generate(urgent, vec![vec![field("a", "It is")]], Some(noting));
    assert!((&mut player).now_or_never().is_none());
    drop(open_gate);
    player.await.unwrap();
    assert!(npc.await.unwrap()[0][0].starts_with(" four, five, six"));

    let mut heard = heard.lock().unwrap();
    assert_eq!(heard[..2], [" four", "player"]);
    heard.retain(|text| text != "player");
    assert!(heard.windows(2).all(|it| it[1].starts_with(&it[0])));
}

#[tokio::test]
async fn a_value_keeps_to_its_shape() {
    let colours = Shape::OneOf(vec!["teal".into(), "mauve".into()]);
    let fields = vec![
        field("a", "The capital of France is").shaped(colours),
        field("b", "The capital of Italy is").shaped(Shape::Integer),
        field("c", "The number of days in a year is").shaped(Shape::Number),
    ];
    let values = TINY.fill(call("Tell me a fact."), fields).await.unwrap();
    assert!(["teal", "mauve"].contains(&values[0].trim()), "{values:?}");
    assert!(values[1].trim().parse::<i64>().is_ok(), "{values:?}");
    assert_eq!(values[2].trim().parse().map(f64::floor), Ok(365.));
}

#[tokio::test]
async fn a_number_is_sampled_on_the_line_of_its_stem() {
    let mut first_digits = BTreeSet::new();
    for seed in 0..16 {
        let mut call = call("Rate the film.");
        (call.temperature, call.seed) = (1., seed);
        let fields = vec![field("a", "Plot, out of 100:").shaped(Shape::Integer)];
        let value = TINY.fill(call, fields).await.unwrap().remove(0);
        let digits = value.strip_prefix(' ').unwrap_or(&value);
        assert!(digits.parse::<i64>().is_ok(), "{value:?}");
        first_digits.insert(digits.chars().next());
    }
    assert!(first_digits.len() >= 3, "{first_digits:?}");
}

#[tokio::test]
async fn a_warmed_log_is_not_read_again() {
    let model = fresh();
    let mut call = call("Name a capital.");
    call.prompt.push(Author::User, words("owl", 100));
    model.warm(call.clone()).await.unwrap();
    let warming = call.meter.total();
    let fields = vec![field("a", "The capital of France is")];
    assert_eq!(model.fill(call.clone(), fields).await.unwrap(), [" Paris"]);

    let total = call.meter.total();
    assert!(
        warming.read > 100 && total.read - warming.read < 25,
        "{total:?}"
    );
    assert_eq!((total.calls, total.cached), (2, warming.read));
}

#[tokio::test]
async fn a_worn_name_is_dropped_and_a_long_enough_value_ends_with_its_sentence() {
    let greeting = field("a", "Hello, Tom. Hello, Tom. Hello, Tom. Hello").ending_at("\n");
    let mut fields = vec![greeting; 2];
    fields.iter_mut().for_each(|it| it.enough_tokens = 1);
    fields[1].worn_name = Some("Tom".into());
    let values = TINY.fill(call("Repeat it."), fields).await.unwrap();
    assert_eq!(values, [", Tom.", "."]);
}

#[tokio::test]
async fn a_hesitation_does_not_end_a_value() {
    let mut halting = field("a", "Wait... no. Wait... no. Wait... no. Wait").ending_at("\n");
    halting.enough_tokens = 1;
    let values = TINY.fill(call("Repeat it."), vec![halting]).await.unwrap();
    assert_eq!(values, ["... no."]);
}

#[test]
fn a_model_that_does_not_load_gives_llama_cpps_own_reason() {
    let (store, folder) = (Store::default(), tempfile::tempdir().unwrap());
    let whole = fs::read(EmbeddedModel::new("tiny").fetch(&store).unwrap()).unwrap();
    let path = folder.path().join("half.gguf");
    fs::write(&path, &whole[..whole.len() / 2]).unwrap();
    let half = ModelChoice::from(EmbeddedModel::new(path.to_str().unwrap()));
    let error = half.load(&store).unwrap_err().to_string();
    assert!(error.contains("not within the file bounds"), "{error}");
}

#[test]
fn the_first_releases_bundle_keeps_the_default_model_that_it_holds() {
    const OF_NOTHING: &str = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
    let bundle = tempfile::tempdir().unwrap();
    let folder = bundle.path().join("smollm2-1.7b-3308330a-q4_0");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("model.gguf"), "").unwrap();
    fs::write(
        folder.join("SHA256SUMS"),
        format!("{OF_NOTHING}  model.gguf\n"),
    )
    .unwrap();
    fs::write(bundle.path().join("bundle.json"), r#"{ "version": 1 }"#).unwrap();
    let found = EmbeddedModel::default().fetch(&Store::new(bundle.path()));
    assert_eq!(found.unwrap(), folder.join("model.gguf"));
}
