//! The real voices, and the reading of text.

use std::sync::LazyLock;

use resonant_mind::{Audio, Emotion, ErrorKind, Speech, SpeechRequest, Viseme, Voice};
use resonant_store::Store;
use resonant_voice::{EmbeddedVoices, spell_out};

static VOICES: LazyLock<EmbeddedVoices> =
    LazyLock::new(|| EmbeddedVoices::new(Store::default()).preferring_kokoro(false));

fn say(text: &str, voice: &str, emotion: Emotion) -> Speech {
    let request = SpeechRequest::new(text, voice, emotion.into());
    VOICES.speak(&request).unwrap()
}

fn decibels(speech: &Speech, keep: impl Fn(Viseme) -> bool) -> f32 {
    let at = |seconds: f32| (seconds * speech.audio.sample_rate() as f32).round() as usize;
    let kept = speech.visemes.iter().filter(|timed| keep(timed.viseme));
    let squares: Vec<f32> = kept
        .flat_map(|timed| &speech.audio.samples()[at(timed.start)..at(timed.end)])
        .map(|sample| sample * sample)
        .collect();
    10. * (squares.iter().sum::<f32>() / squares.len() as f32).log10()
}

fn assert_visemes_cover_the_audio(speech: &Speech) {
    let mut now = 0.;
    for timed in &speech.visemes {
        assert_eq!(timed.start, now, "{speech:?}");
        assert!(timed.end > timed.start, "{speech:?}");
        now = timed.end;
    }
    assert_eq!(now, speech.audio.seconds(), "{speech:?}");
}

fn random_text(random: &mut fastrand::Rng, pieces: usize) -> String {
    const PIECES: &str = "0|1|7|12|50|1999|,000|99999999999999999999|.|...|,|:|-|/| | | |$|£|%|#|'|“|—|(|](/|)\
        |st|s|am|Dr.|St.|No. |XIV|May |room|é|½|°C|🙂|日本|Привет|\n|\0|*|?!";
    let known: Vec<&str> = PIECES.split('|').collect();
    let piece = |_| match random.u8(..10) {
        0 => random.char(..'\u{3000}').to_string(),
        _ => known[random.usize(..known.len())].to_owned(),
    };
    (0..pieces).map(piece).collect()
}

#[test]
fn every_voice_has_exact_visemes_an_even_level_and_a_closing_pause() {
    let others = ["af_heart", "bm_george*2+am_michael", "en_US-john-medium"].map(String::from);
    for voice in VOICES.cast().into_iter().chain(others) {
        let speech = say("Maybe, but my father pays. Move!", &voice, Emotion::Neutral);
        assert_visemes_cover_the_audio(&speech);
        let count = |viseme| speech.visemes.iter().filter(|v| v.viseme == viseme).count();
        assert_eq!((count(Viseme::Pp), count(Viseme::Ff)), (6, 2), "{voice}");
        assert_eq!(speech.visemes.iter().filter(|v| v.stressed).count(), 4);

        assert!(speech.audio.seconds() < 4., "{voice} babbles");

        // The timings fall on the sounds that they name.
        let vowels = decibels(&speech, |v| [Viseme::Aa, Viseme::E].contains(&v));
        assert!(
            vowels > decibels(&speech, |v| v == Viseme::Ff) + 3.,
            "{voice}"
        );
        let pauses = decibels(&speech, |v| v == Viseme::Sil);
        assert!(vowels > pauses + 10., "{voice}: {pauses} dB");

        let level = decibels(&speech, |v| v != Viseme::Sil);
        assert!((-28.0..-24.).contains(&level), "{voice}: {level}");
        let fifth_of_a_second = speech.audio.sample_rate() as usize / 5;
        let mut tail = speech.audio.samples().iter().rev().take(fifth_of_a_second);
        assert!(tail.all(|sample| sample.abs() < 0.03), "{voice}");
    }
}

#[test]
fn a_request_repeats_to_the_sample() {
    let first = say("The bridge is down.", "john", Emotion::Fear);
    say("Something else.", "john", Emotion::Anger);
    assert_eq!(first, say("The bridge is down.", "JOHN", Emotion::Fear));
    let request = SpeechRequest::new("The bridge is down.", "John", Emotion::Fear.into());
    assert_eq!(
        first,
        EmbeddedVoices::new(Store::default())
            .speak(&request)
            .unwrap()
    );
}

#[test]
fn emotion_moves_pace_and_loudness() {
    let [neutral, sad, angry] = [Emotion::Neutral, Emotion::Sadness, Emotion::Anger]
        .map(|emotion| say("The cart left this morning.", "kristin", emotion));
    let level = |speech| decibels(speech, |v| v != Viseme::Sil);
    assert!(sad.audio.seconds() > neutral.audio.seconds());
    assert!(level(&sad) < level(&neutral));
    assert!(level(&angry) > level(&neutral) + 2.);
    assert!(angry.audio.samples().iter().all(|s| s.abs() < 1.));
}

#[test]
fn a_persona_can_fix_how_a_name_is_said() {
    for voice in ["john", "af_heart"] {
        let lips = |sound: Option<&str>| {
            let mut request = SpeechRequest::new("Niamh's here.", voice, Emotion::Neutral.into());
            (request.pronunciations).extend(sound.map(|it| ("niamh".into(), it.into())));
            let speech = VOICES.speak(&request).unwrap();
            assert_eq!(speech.spoken, "Niamh's here.");
            speech.visemes.iter().any(|it| it.viseme == Viseme::Ff)
        };
        assert!(
            !lips(None) && lips(Some("neev")) && lips(Some("/ˈniːv/")),
            "{voice}"
        );
    }
}

#[test]
fn a_clip_is_matched_to_a_voice_that_can_speak() {
    let line = "The well is dry, so we carry water up from the river.";
    for voice in ["kristin", "john", "bm_george"] {
        let matched = VOICES
            .matching(&say(line, voice, Emotion::Neutral).audio)
            .unwrap();
        assert!(matched.starts_with(voice), "{voice}: {matched}");
        VOICES.prepare(&matched).unwrap();
    }
    let mut random = fastrand::Rng::with_seed(1);
    let hiss = Vec::from_iter((0..48_000).map(|_| random.f32() - 0.5));
    for samples in [
        hiss,
        vec![0.; 48_000],
        vec![f32::NAN; 48_000],
        vec![0.5; 10],
    ] {
        let refusal = VOICES.matching(&Audio::new(samples, 16_000)).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::BadInput);
    }
}

#[test]
fn a_voice_by_hub_name_says_what_it_lacks() {
    let request = SpeechRequest::new("--help", "en_US-john-medium", Emotion::Neutral.into());
    assert!(VOICES.speak(&request).unwrap().audio.seconds() < 2.);
    let voices = EmbeddedVoices::new(Store::default()).with_phonemiser("no such program");
    assert!(
        voices
            .speak(&request)
            .unwrap_err()
            .to_string()
            .contains("needs eSpeak NG")
    );
}

#[test]
fn text_with_nothing_to_say_is_silent() {
    for text in ["", " \n", "...", "?!", "🙂🙂", "* — *"] {
        let speech = say(text, "john", Emotion::Neutral);
        assert_eq!((speech.spoken.as_str(), speech.audio.seconds()), ("", 0.));
        assert_eq!(speech.visemes, []);
    }
}

#[test]
fn a_script_that_the_voice_lacks_is_named() {
    for (text, script) in [("日本語", "Han"), ("Добрый вечер, Tom.", "Cyrillic")] {
        let request = SpeechRequest::new(text, "john", Emotion::Neutral.into());
        let error = VOICES.speak(&request).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Language);
        assert!(error.to_string().contains(script), "{error}");
    }
}

#[test]
fn odd_text_is_voiced() {
    let mut random = fastrand::Rng::with_seed(2);
    let texts = (0..12).map(|_| random_text(&mut random, 4) + " and so on and so forth");
    for text in texts.chain(["a".repeat(EmbeddedVoices::MAX_CHARACTERS)]) {
        let speech = say(&text, "john", Emotion::Neutral);
        assert_visemes_cover_the_audio(&speech);
        assert!(speech.audio.samples().iter().all(|s| s.abs() < 1.));
    }
}

#[test]
fn bad_requests_are_refused_with_the_cause() {
    let refusal = |text: &str, voice| {
        let request = SpeechRequest::new(text, voice, Emotion::Neutral.into());
        let error = VOICES.speak(&request).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BadInput);
        error.to_string()
    };
    assert!(refusal("Hello.", "gandalf").contains(&VOICES.names().join(", ")));
    assert!(refusal(&"no ".repeat(700), "john").contains("2000 characters"));

    let empty = EmbeddedVoices::new(Store::new("no such folder").offline());
    let missing = empty.prepare("john").unwrap_err();
    assert_eq!(missing.kind(), ErrorKind::ModelMissing);
}

#[test]
fn any_text_becomes_plain_words() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        let text = random_text(&mut random, 8);
        let spoken = spell_out(&text);
        let plain = |c: char| c.is_ascii_alphabetic() || " '\".,;:!?-".contains(c);
        assert!(spoken.chars().all(plain), "{text:?} gave {spoken:?}");
        let has_digits = text.contains(|c: char| c.is_ascii_digit());
        assert!(!has_digits || !spoken.is_empty(), "{text:?}");
    }
}

#[test]
fn text_is_read_as_a_person_would() {
    let wrong: Vec<_> = include_str!("readings.txt")
        .lines()
        .map(|line| line.split_once(" => ").unwrap())
        .map(|(text, expected)| (spell_out(text), expected))
        .filter(|(spoken, expected)| spoken != expected)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
