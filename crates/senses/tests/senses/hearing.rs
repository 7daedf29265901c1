use std::f32::consts::TAU;

use resonant_mind::{Audio, Emotion, Error, ErrorKind, Media, Senses, Voice};

use crate::{SENSES, VOICES, say, word_errors};

fn hear(audio: Audio) -> Result<String, Error> {
    let mut media = Media::default();
    media.audio = Some(audio);
    Ok(SENSES.perceive(&media)?.speech)
}

/// `RESONANT_LINES` names a file of other lines to measure.
#[test]
#[expect(clippy::print_stdout, reason = "the docs quote this figure")]
fn whisper_reads_our_own_speech_with_few_word_errors() {
    let lines = match std::env::var_os("RESONANT_LINES") {
        Some(path) => std::fs::read_to_string(path).unwrap(),
        None => include_str!("lines.txt").into(),
    };
    let lines: Vec<&str> = lines.lines().collect();
    let voices = VOICES.cast();
    let (mut errors, mut words) = (0, 0);
    for (first, voice) in voices.iter().enumerate() {
        for (index, line) in lines.iter().enumerate().skip(first).step_by(voices.len()) {
            let emotion = Emotion::ALL[index % Emotion::ALL.len()];
            let heard = hear(say(line, voice, emotion).audio).unwrap();
            let (wrong, said) = word_errors::count(line, &heard);
            if wrong > 0 {
                println!("{voice}, {wrong} wrong: {line} / {heard}");
            }
            errors += wrong;
            words += said;
        }
    }
    println!("{errors} errors in {words} words");
    assert!(words > 0 && errors * 10 <= words);
}

#[test]
fn long_quiet_sound_at_another_rate_is_heard_to_its_end() {
    let [first, last] = ["Open the door.", "Close the window."].map(|line| {
        let audio = say(line, "john", Emotion::Neutral).audio;
        let doubled = audio.samples().iter().flat_map(|sample| [sample / 20.; 2]);
        doubled.collect::<Vec<_>>()
    });
    let samples = [first, vec![0.; 62 * 44_100], last].concat();
    let heard = hear(Audio::new(samples, 44_100)).unwrap();
    let (errors, _) = word_errors::count("Open the door. Close the window.", &heard);
    assert_eq!(errors, 0, "{heard}");
}

#[test]
#[expect(clippy::print_stdout, reason = "the docs quote this figure")]
fn one_word_answers_are_said_and_heard() {
    let is_heard = |word: &str, voice| {
        let heard = hear(say(word, voice, Emotion::Neutral).audio).unwrap();
        word_errors::count(word, &heard).0 == 0
    };
    assert!(is_heard("Ten.", "kristin") && is_heard("Deal.", "kristin"));
    assert!(is_heard("No.", "norman"));

    let words = "Yes. Seven. Sold. Agreed. Five. Three. Stop. What? Thanks. Twenty. Good. Maybe.";
    let voices = ["kristin", "john", "ljspeech", "norman"]
        .into_iter()
        .cycle();
    let twice = words.split(' ').flat_map(|word| [word; 2]);
    let heard = twice
        .zip(voices)
        .filter(|&(word, voice)| is_heard(word, voice))
        .count();
    println!("{heard} of 24 heard");
    assert!(heard >= 20);
}

#[test]
fn silence_and_noise_are_not_words() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut hiss = move || random.f32() - 0.5;
    let mut rumble = 0.;
    let mut check = |name: &str, sound: &mut dyn FnMut(f32, f32) -> f32| {
        let samples = (0..48_000).map(|n| sound(n as f32 / 16_000., hiss()));
        let audio = Audio::new(samples.collect::<Vec<_>>(), 16_000);
        assert_eq!(hear(audio).unwrap(), "", "{name}");
    };
    check("silence", &mut |_, _| 0.);
    check("broken samples", &mut |_, hiss| hiss * f32::INFINITY);
    check("hiss", &mut |_, hiss| hiss);
    check("tone", &mut |t, _| (TAU * 440. * t).sin());
    check("one note", &mut |t, _| {
        (TAU * 196. * t).sin().signum() * (-8. * t).exp()
    });
    check("knocks", &mut |t, hiss| hiss * (-40. * (t % 0.6)).exp());
    check("beeps", &mut |t, _| {
        (TAU * 880. * t).sin() * (t * 2.).fract().round()
    });
    check("gusts", &mut |t, hiss| {
        rumble += (hiss - rumble) * 0.05;
        rumble * (t * 5.).sin()
    });
}

#[test]
fn odd_lengths_and_rates_are_silent_or_refused() {
    for (length, rate) in [
        (0, 16_000),
        (1, 16_000),
        (100, 1),
        (9000, u32::MAX),
        (401, 4001),
    ] {
        assert_eq!(hear(Audio::new(vec![0.3; length], rate)).unwrap(), "");
    }
    let error = hear(Audio::new(vec![0.3; 601 * 8000], 8000)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadInput);
    assert!(error.to_string().contains("600 s"), "{error}");
}

#[test]
fn german_is_heard_as_german() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("said.wav");
    let mut espeak = std::process::Command::new("espeak-ng");
    espeak.args(["-v", "de", "-s", "140", "-w"]).arg(&path);
    assert!(
        espeak
            .arg("Guten Abend. Ich suche ein Zimmer.")
            .status()
            .unwrap()
            .success()
    );
    let wav = std::fs::read(path).unwrap();
    let samples = wav[44..].as_chunks().0.iter();
    let samples = samples.map(|&it| f32::from(i16::from_le_bytes(it)) / 32_768.);

    let mut media = Media::default();
    media.audio = Some(Audio::new(Vec::from_iter(samples), 22_050));
    media.language = "de".parse().unwrap();
    let heard = SENSES.perceive(&media).unwrap().speech;
    assert!(
        heard.contains("Abend") && heard.contains("Zimmer"),
        "{heard}"
    );
}
