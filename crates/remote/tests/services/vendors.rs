use resonant_mind::{Media, Observation, Viseme};
use resonant_remote::{Service, ServiceKind, Services, protocol::Blob};
use serde_json::json;

use crate::mock::{KEY, Mock, say, square, tone, voice, wav};

fn perceive(service: Service) -> Observation {
    let (mut services, mut media) = (Services::default(), Media::default());
    services.perception = Some(service);
    (media.audio, media.frames) = (Some(tone(2.5, 16_000)), vec![square(64, 0); 8]);
    services
        .senses()
        .unwrap()
        .unwrap()
        .perceive(&media)
        .unwrap()
}

#[test]
fn openai_speaks_with_instructions_and_its_streamed_wav_is_read() {
    let mut streamed = wav(1., 24_000);
    streamed[4..8].fill(0xff);
    streamed[40..44].fill(0xff);
    let mock = Mock::sending(200, streamed);
    let speech = say(&*voice(mock.service(ServiceKind::OpenAi)), "Get \"out\".").unwrap();
    assert_eq!(
        (speech.audio.seconds(), speech.audio.sample_rate()),
        (1., 24_000)
    );

    let (head, mut body) = mock.only_request();
    assert!(
        head.starts_with("post /audio/speech ")
            && head.contains(&format!("authorization: bearer {KEY}"))
    );
    let instructions = body
        .as_object_mut()
        .unwrap()
        .remove("instructions")
        .unwrap();
    assert!(instructions.as_str().unwrap().contains("anger"));
    let rest = json!({ "model": "gpt-4o-mini-tts", "input": "Get \"out\".", "voice": "voice/1", "response_format": "wav" });
    assert_eq!(body, rest);
}

#[test]
fn elevenlabs_timings_become_mouth_shapes_and_only_we_give_directions() {
    let letters = Vec::from_iter("[angry] Moth.".chars().map(String::from));
    let times = |from| Vec::from_iter((from..from + letters.len()).map(|it| it as f32 / 16.));
    let mock = Mock::json(json!({
        "audio_base64": Blob(wav(1., 24_000).split_off(44)),
        "alignment": { "characters": letters, "character_start_times_seconds": times(0), "character_end_times_seconds": times(1) },
        "normalized_alignment": null,
    }));
    let speech = say(
        &*voice(mock.service(ServiceKind::ElevenLabs)),
        "[laughs] Moth.",
    )
    .unwrap();
    let shapes = Vec::from_iter(
        speech
            .visemes
            .iter()
            .map(|it| (it.viseme, (it.end * 16.) as u8)),
    );
    use Viseme::*;
    assert_eq!(shapes, [(Sil, 8), (Pp, 9), (Oh, 10), (Th, 12), (Sil, 13)]);
    assert_eq!(speech.audio.seconds(), 1.);

    let (head, body) = mock.only_request();
    assert!(
        head.starts_with("post /text-to-speech/voice%2f1/with-timestamps?output_format=pcm_24000 ")
    );
    assert!(head.contains(&format!("xi-api-key: {KEY}")) && !head.contains("authorization"));
    assert_eq!(
        body,
        json!({ "text": "[angry] (laughs) Moth.", "model_id": "eleven_v3" })
    );
}

#[test]
fn a_transcription_is_a_form_with_a_wav_file() {
    let mock = Mock::json(
        json!({ "text": " Nine silver. ", "usage": { "type": "duration", "seconds": 3 } }),
    );
    assert_eq!(
        perceive(mock.service(ServiceKind::OpenAi)),
        Observation::of_words("Nine silver.")
    );
    let [(head, body)] = mock.requests().try_into().unwrap();
    assert!(
        head.starts_with("post /audio/transcriptions ")
            && head.contains("multipart/form-data; boundary=")
    );
    let body = String::from_utf8_lossy(&body);
    for part in [
        "name=\"model\"\r\n\r\ngpt-transcribe",
        "name=\"file\"; filename=\"speech.wav\"",
        "RIFF",
    ] {
        assert!(body.contains(part), "{part}");
    }
}

#[test]
fn a_chat_model_gets_a_frame_a_second_and_the_sound() {
    let content = "```json\n{\"speech\": \"Out!\", \"emotion\": \"furious\", \"expression\": \"a glare\"}\n```";
    let mock = Mock::json(
        json!({ "choices": [{ "message": { "role": "assistant", "content": content } }] }),
    );
    let mut service = mock.service(ServiceKind::OpenAiChat);
    service.model = Some("omni".into());
    let seen = perceive(service);
    assert_eq!(
        [seen.speech, seen.emotion, seen.expression],
        ["Out!", "furious", "a glare"]
    );

    let (head, body) = mock.only_request();
    assert!(head.starts_with("post /chat/completions "));
    let parts = body["messages"][0]["content"].as_array().unwrap();
    let kinds = Vec::from_iter(parts.iter().map(|it| it["type"].as_str().unwrap()));
    assert_eq!(
        kinds,
        ["image_url", "image_url", "image_url", "input_audio", "text"]
    );
    assert!(
        parts[0]["image_url"]["url"]
            .as_str()
            .unwrap()
            .starts_with("data:image/jpeg;base64,/9j/")
    );
    assert_eq!(
        parts[3]["input_audio"],
        json!({ "data": Blob(wav(2.5, 16_000)), "format": "wav" })
    );
}

#[test]
fn openais_retired_speech_is_not_asked_for() {
    let error = say(&*voice(Service::new(ServiceKind::OpenAi)), "Hello.").unwrap_err();
    assert!(error.to_string().contains("needs the `url`"), "{error}");
}

#[test]
fn only_the_elevenlabs_models_that_take_directions_get_them() {
    for (model, text) in [
        ("eleven_v4_turbo", "[angry] Go."),
        ("eleven_flash_v2_5", "Go."),
    ] {
        let mock = Mock::json(json!({ "audio_base64": Blob(wav(0.5, 24_000).split_off(44)) }));
        let mut service = mock.service(ServiceKind::ElevenLabs);
        service.model = Some(model.into());
        say(&*voice(service), "Go.").unwrap();
        assert_eq!(mock.only_request().1["text"], text);
    }
}
