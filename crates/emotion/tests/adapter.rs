//! The adapter, on the real encoder and the built-in weights.

use std::{fs, sync::LazyLock, thread};

use resonant_emotion::{Encoder, EncoderSettings, Pooling, TextAdapter};
use resonant_mind::{Emotion, EmotionAdapter, EmotionWeights, Error, ErrorKind};
use resonant_store::Store;

const WEIGHTS: &[u8] = include_bytes!("../weights/minilm.safetensors");

static ADAPTER: LazyLock<TextAdapter> =
    LazyLock::new(|| TextAdapter::load(&Store::default()).unwrap());
static MINILM: LazyLock<EncoderSettings> =
    LazyLock::new(|| EncoderSettings::minilm(&Store::default()).unwrap());

fn weigh(text: &str) -> EmotionWeights {
    ADAPTER.weights(text).unwrap()
}

#[track_caller]
fn assert_refused(settings: EncoderSettings, weights: &[u8], kind: ErrorKind, cause: &str) {
    let error: Error = Encoder::load(&Store::default(), settings)
        .and_then(|encoder| TextAdapter::new(encoder, weights))
        .unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(cause), "{error}");
}

/// Shows only the score: whoever sees the misses could train on them.
#[test]
#[expect(clippy::print_stdout, reason = "the docs quote this figure")]
fn held_out_descriptors_get_the_right_top_emotion() {
    let (mut right, mut all) = (0, 0);
    for line in include_str!("held_out.tsv").lines() {
        if line.trim().is_empty() || line.starts_with('#') {
            continue;
        }
        let (label, text) = line.split_once('\t').expect("a row has a tab");
        assert!(Emotion::ALL.iter().any(|emotion| emotion.name() == label));
        right += usize::from(weigh(text).strongest().name() == label);
        all += 1;
    }
    println!("{right} of {all} right");
    assert!(all >= 200 && right * 100 >= all * 85);
}

#[test]
fn speech_shows_a_feeling_only_when_it_is_the_speakers_own() {
    let shows = |speech| ADAPTER.shows_feeling(speech).unwrap();
    assert!(!shows("Men are walking down the road."));
    assert!(!shows("Someone is knocking at the gate."));
    assert!(shows("I am so frightened."));
}

#[test]
fn bittersweet_mixes_happiness_and_sadness() {
    let weights = weigh("bittersweet");
    let (happiness, sadness) = (weights[Emotion::Happiness], weights[Emotion::Sadness]);
    assert!(happiness > 0.25 && sadness > 0.25, "{weights:?}");
}

#[test]
fn weaker_words_are_more_neutral() {
    for word in ["angry", "sad", "happy", "afraid", "surprised", "disgusted"] {
        let [weak, strong] = ["slightly", "extremely"]
            .map(|degree| weigh(&format!("{degree} {word}"))[Emotion::Neutral]);
        assert!(weak > strong + 0.1, "{word}: {weak} and {strong}");
    }
}

#[test]
fn negation_takes_an_emotion_away() {
    for word in ["angry", "sad", "happy", "afraid", "surprised", "disgusted"] {
        let emotion = weigh(word).strongest();
        for negation in ["not", "no longer"] {
            let text = format!("{negation} {word}");
            assert_ne!(weigh(&text).strongest(), emotion, "{text}");
        }
    }
}

#[test]
fn social_tones_move_the_face() {
    for (tone, emotion) in [
        ("firm", Emotion::Anger),
        ("confident", Emotion::Happiness),
        ("curious", Emotion::Surprise),
        ("hesitant", Emotion::Fear),
        ("skeptical", Emotion::Contempt),
        ("warmly", Emotion::Happiness),
    ] {
        assert!(weigh(tone)[emotion] > 0.15, "{tone}: {:?}", weigh(tone));
    }
}

#[test]
fn text_without_words_is_neutral() {
    for text in ["", " \n\t", "...", "()", "\u{200b}"] {
        assert_eq!(weigh(text), EmotionWeights::NEUTRAL, "{text:?}");
    }
}

#[test]
fn case_and_brackets_change_nothing() {
    for text in ["[Warmly]", " (warmly) ", "*WARMLY*", "warmly."] {
        assert_eq!(weigh(text), weigh("warmly"), "{text}");
    }
}

#[test]
fn long_text_is_cut_and_then_refused() {
    let start = "very scared ".repeat(100);
    let longest = format!("{start}{}", "joy ".repeat(20_000));
    let (longest, too_long) = (&longest[..Encoder::MAX_TEXT_BYTES], &longest);
    assert_eq!(weigh(longest), weigh(&start));
    let error = ADAPTER.weights(too_long).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadInput);
    assert!(error.to_string().contains("65536"), "{error}");
}

#[test]
fn any_text_gives_the_same_distribution_on_any_thread() {
    let mut random = fastrand::Rng::with_seed(1);
    let pieces = [
        "sad", " ", "[SEP]", "\0", "é", "怒", "😀", "not ", "7", "\n",
    ];
    for _ in 0..50 {
        let piece = |_| match pieces.get(random.usize(..14)) {
            Some(piece) => piece.to_string(),
            None => random.char(..).to_string(),
        };
        let text: String = (0..12).map(piece).collect();
        let (here, there) = thread::scope(|scope| {
            let there = scope.spawn(|| weigh(&text));
            (weigh(&text), there.join().unwrap())
        });
        assert_eq!(here, there, "{text:?}");
        assert!(here.iter().all(|(_, weight)| weight >= 0.), "{text:?}");
        assert!((here.to_array().iter().sum::<f32>() - 1.).abs() < 1e-5);
    }
}

#[test]
fn weights_for_another_encoder_are_refused() {
    for (name, pooling, cause) in [
        ("clip", Pooling::Mean, "but the encoder is clip"),
        ("minilm", Pooling::Last, "trained for minilm (mean pooling"),
    ] {
        let settings = EncoderSettings::new(name, &MINILM.folder, pooling);
        assert_refused(settings, WEIGHTS, ErrorKind::ModelCorrupt, cause);
    }
}

#[test]
fn damaged_weights_are_refused() {
    let edited = |from: &str, to: &str| {
        let mut windows = WEIGHTS.windows(from.len());
        let at = windows.position(|bytes| bytes == from.as_bytes()).unwrap();
        [&WEIGHTS[..at], to.as_bytes(), &WEIGHTS[at + to.len()..]].concat()
    };
    let infinite = [&WEIGHTS[..WEIGHTS.len() - 4], &f32::INFINITY.to_le_bytes()].concat();
    for (weights, cause) in [
        (WEIGHTS[..1000].to_vec(), "not a safetensors file"),
        (edited("resonant", "somebody"), "no `resonant_emotion`"),
        (edited(r#"version\":1"#, r#"version\":9"#), "is version 9"),
        (edited("norm2.bias", "norm3.bias"), "norm2.bias"),
        (edited("[8,256]", "[256,8]"), "expected F32 [8, 256]"),
        (infinite, "holds inf"),
    ] {
        assert_refused(MINILM.clone(), &weights, ErrorKind::ModelCorrupt, cause);
    }
}

#[test]
fn an_unusable_encoder_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    let refused = |kind, cause| {
        let settings = EncoderSettings::new("own", folder.path(), Pooling::Mean);
        assert_refused(settings, WEIGHTS, kind, cause);
    };
    refused(ErrorKind::ModelMissing, "model.onnx is missing");
    fs::write(file("model.onnx"), "junk").unwrap();
    fs::write(file("tokenizer.json"), "junk").unwrap();
    refused(ErrorKind::ModelCorrupt, "tokenizer.json");
    fs::copy(MINILM.folder.join("tokenizer.json"), file("tokenizer.json")).unwrap();
    refused(ErrorKind::ModelCorrupt, "model.onnx");

    let narrow = MINILM.clone().with_window(2);
    assert_refused(narrow, WEIGHTS, ErrorKind::BadInput, "no room");
    let pooled = EncoderSettings::new("minilm", &MINILM.folder, Pooling::Model);
    assert_refused(pooled, WEIGHTS, ErrorKind::ModelCorrupt, "for each text");
}
