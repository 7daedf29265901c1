use std::{io::Write, thread, time::Duration};

use resonant_mind::ErrorKind::{self, *};
use resonant_remote::{ServiceKind, Services, protocol::Blob};
use serde_json::json;

use crate::mock::{KEY, Mock, say, voice, wav};

fn endless(chunk: usize, pause: Duration) -> Mock {
    Mock::new(move |stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        loop {
            stream.write_all(&vec![0; chunk])?;
            thread::sleep(pause);
        }
    })
}

fn fault(mock: &Mock, kind: ServiceKind, timeout: f32) -> (ErrorKind, String) {
    let mut service = mock.service(kind);
    service.timeout = Duration::from_secs_f32(timeout);
    let error = say(&*voice(service), "Good evening to you.").unwrap_err();
    (error.kind(), error.to_string())
}

#[test]
fn each_bad_answer_has_its_kind_and_its_cause_and_never_the_key() {
    let cut_off = Mock::new(|it| it.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nRIFF"));
    let redirect = Mock::new(|it| it.write_all(b"HTTP/1.1 307 X\r\nlocation: /elsewhere\r\n\r\n"));
    for (mock, kind, cause) in [
        (
            Mock::sending(401, format!("Incorrect key: {KEY}")),
            ServerRefused,
            "Incorrect key: <key>",
        ),
        (Mock::sending(429, ""), ServerRefused, "429"),
        (redirect, ServerRefused, "307"),
        (Mock::new(|_| Ok(())), ServerUnreachable, "does not answer"),
        (cut_off, ServerUnreachable, "broke off"),
        (endless(1 << 20, Duration::ZERO), BadAnswer, "over 128 MB"),
        (Mock::sending(200, "<html>"), BadAnswer, "WAV"),
        (
            Mock::sending(200, &wav(1., 24_000)[..9000]),
            BadAnswer,
            "not a whole WAV",
        ),
        (Mock::sending(200, wav(1., 100)), BadAnswer, "100 Hz"),
        (Mock::sending(200, wav(0., 8000)), BadAnswer, "0.0 s"),
        (Mock::sending(200, wav(60., 8000)), BadAnswer, "60.0 s"),
    ] {
        let fault = fault(&mock, ServiceKind::OpenAi, 120.);
        assert!(
            fault.0 == kind && fault.1.contains(cause) && !fault.1.contains(KEY),
            "{fault:?}"
        );
    }
}

#[test]
fn an_answer_that_drips_runs_out_of_time_and_the_service_is_then_left_alone() {
    let mock = endless(1, Duration::from_millis(20));
    let mut service = mock.service(ServiceKind::Worker);
    service.timeout = Duration::from_secs_f32(1.);
    let voice = voice(service);
    let [first, second] = [0; 2].map(|_| say(&*voice, "Hello.").unwrap_err());
    assert!(
        first.kind() == ServerUnreachable && first.to_string().contains("longer than 1 s"),
        "{first}"
    );
    assert_eq!((second, mock.requests().len()), (first, 1));
}

#[test]
fn bare_samples_at_the_wrong_rate_are_told_by_their_timings() {
    let alignment = json!({ "characters": ["a"], "character_start_times_seconds": [0], "character_end_times_seconds": [2] });
    let mock = Mock::json(json!({ "audio_base64": Blob(wav(2., 16_000)), "alignment": alignment }));
    assert_eq!(fault(&mock, ServiceKind::ElevenLabs, 120.).0, BadAnswer);
}

#[test]
fn bad_settings_name_their_cause_and_quote_no_key() {
    let fault = |text: &str| {
        let connected = text
            .parse()
            .and_then(|it: Services| it.voice(None).and(it.video()));
        connected.unwrap_err().to_string()
    };
    for (text, cause) in [
        ("version = 2\n[new]", "version 2"),
        (
            "[speech]\nkind = 'openai'\nkey = 'sk-secret'",
            "line 3: unknown field `key`",
        ),
        (
            "[speech]\nkind = 'worker'\nurl = 'localhost:7860'",
            "http://",
        ),
        ("[speech]\nkind = 'worker'\ntimeout = -1", "timeout"),
        ("[speech]\nkind = 'elevenlabs'", "voices"),
        ("[video]\nkind = 'openai'", "no video"),
        (
            "[speech]\nkind = 'worker'\nurl = 'http://example.invalid'\nkey_variable = 'sk-secret'",
            "https",
        ),
    ] {
        assert!(
            fault(text).contains(cause) && !fault(text).contains("sk-secret"),
            "{}",
            fault(text)
        );
    }
    let from_notepad = "\u{feff}version = 1\r\n[video]\r\nkind = \"worker\"\r\n";
    assert!(from_notepad.parse::<Services>().unwrap().video.is_some());
}

#[test]
fn settings_are_read_like_any_file_that_people_edit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("services.toml");
    let text =
        "\u{feff}version = '1'\r\n[video]\r\nkind = 'Worker'\r\ntimeout = '5'\r\n".encode_utf16();
    std::fs::write(&path, Vec::from_iter(text.flat_map(u16::to_le_bytes))).unwrap();
    assert!(Services::read(&path).unwrap().video.is_some());
    std::fs::write(&path, "#".repeat(2 << 20)).unwrap();
    let error = Services::read(&path).unwrap_err();
    assert!(error.to_string().contains("limit of 1 MB"), "{error}");
}
