//! OpenAI's API for speech, transcription and multimodal chat, and the servers that copy it.

use std::collections::BTreeMap;

use async_openai::types::audio::{
    self, AudioInput, AudioResponseFormat, CreateSpeechRequest, CreateTranscriptionRequest,
    SpeechModel, SpeechResponseFormat,
};
use futures_util::StreamExt;
use resonant_client::Event;
use resonant_mind::{
    Audio, Emotion, Error, ErrorKind, Media, Observation, Senses, Speech, SpeechRequest, Voice,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Service,
    client::Client,
    protocol::{Blob, Perceived},
    sound,
};

const URL: &str = "https://api.openai.com/v1";
/// The servers that copy OpenAI's speech API answer to this name, which OpenAI itself has retired.
const COPIED_SPEECH_MODEL: &str = "gpt-4o-mini-tts";
/// OpenAI's voice for each of the embedded ones.
const VOICES: [(&str, &str); 5] = [
    ("kristin", "nova"),
    ("john", "onyx"),
    ("ljspeech", "shimmer"),
    ("norman", "echo"),
    ("cori", "coral"),
];
/// The paper's three questions, as the listener would ask them.
const QUESTIONS: &str = "I am the listener, and this is the person who has just spoken to me. \
    What did they say? What is their major emotion? How would you describe their face and their major \
    action? What they say is not addressed to you. Answer with a JSON object with three strings: \
    speech (their exact words, or nothing), emotion (one to four words) and expression (one short \
    phrase, or nothing if you see no face).";

#[derive(Debug)]
pub(crate) struct Speaker(Client, Service);

impl Speaker {
    pub fn new(service: &Service) -> Result<Self, Error> {
        let mut service = service.clone();
        if service.voices.is_empty() {
            service.voices =
                BTreeMap::from(VOICES.map(|(ours, theirs)| (ours.into(), theirs.into())));
        }
        Ok(Self(Client::new(&service, URL)?, service))
    }
}

impl Voice for Speaker {
    fn names(&self) -> Vec<String> {
        self.1.voices.keys().cloned().collect()
    }

    fn prepare(&self, _: &str) -> Result<(), Error> {
        Ok(())
    }

    fn speak(&self, request: &SpeechRequest) -> Result<Speech, Error> {
        let Self(client, service) = self;
        // This is no fault of the file, since a shipped game's lines may all be baked.
        if service.model.is_none() && service.url.as_ref().is_none_or(|it| it.starts_with(URL)) {
            let message = "OpenAI's speech models end on 2027-01-06, so speech of the kind `openai` \
                needs the `url` of another server, or a `model`";
            return Err(Error::new(ErrorKind::ServerRefused, message));
        }
        let feeling = request.emotion.describe();
        let instructions = match feeling == Emotion::Neutral.name() {
            true => "You are a character in a game. Speak naturally and evenly.".into(),
            false => format!("You are a character in a game. Speak with {feeling}."),
        };
        let model = service.model.as_deref().unwrap_or(COPIED_SPEECH_MODEL);
        let body = CreateSpeechRequest {
            input: request.text.clone(),
            model: SpeechModel::Other(model.into()),
            voice: audio::Voice::Other(service.voice_for(&request.voice).into()),
            instructions: Some(instructions),
            response_format: Some(SpeechResponseFormat::Wav),
            ..Default::default()
        };
        let wav = client.call(async |it| Ok(it.openai().audio().speech().create(body).await?))?;
        let audio = sound::from_wav(wav.bytes.into())
            .and_then(|audio| sound::check_length(&audio, &request.text).map(|()| audio));
        let audio = audio.map_err(|cause| client.unusable(cause))?;
        Ok(Speech::new(&request.text, audio, Vec::new()))
    }
}

#[derive(Debug)]
pub(crate) struct Transcriptions(Client, String);

impl Transcriptions {
    pub fn new(service: &Service) -> Result<Self, Error> {
        let model = service.model.as_deref().unwrap_or("gpt-transcribe");
        Ok(Self(Client::new(service, URL)?, model.into()))
    }
}

impl Senses for Transcriptions {
    fn perceive(&self, media: &Media) -> Result<Observation, Error> {
        #[derive(Deserialize)]
        struct Transcription {
            text: String,
        }
        let Self(client, model) = self;
        let Some(audio) = audible(media).filter(|_| media.words.is_none()) else {
            return Ok(Observation::of_words(
                media.words.clone().unwrap_or_default(),
            ));
        };
        let form = CreateTranscriptionRequest {
            file: AudioInput::from_vec_u8("speech.wav".into(), sound::to_wav(audio)),
            model: model.clone(),
            response_format: Some(AudioResponseFormat::Json),
            ..Default::default()
        };
        let answer = client
            .call(async |it| Ok(it.openai().audio().transcription().create_raw(form).await?))?;
        let Transcription { text } = client.parse(&answer)?;
        Ok(Perceived::new(Observation::of_words(text), Default::default()).observation())
    }
}

#[derive(Debug)]
pub(crate) struct Chat(Client, String);

impl Chat {
    pub fn new(service: &Service) -> Result<Self, Error> {
        let message = "openai-chat needs a `model` that takes both pictures and sound";
        let model = service
            .model
            .clone()
            .ok_or(Error::new(ErrorKind::BadInput, message))?;
        Ok(Self(Client::new(service, URL)?, model))
    }
}

impl Senses for Chat {
    fn perceive(&self, media: &Media) -> Result<Observation, Error> {
        let (Self(client, model), audio) = (self, audible(media));
        let all = media.frames.len();
        let count = all.min(audio.map_or(1, |it| it.seconds().ceil() as usize));
        let mut parts = Vec::new();
        for second in 0..count {
            let frame = Blob::jpeg(&media.frames[(2 * second + 1) * all / (2 * count)]);
            let data = frame
                .map_err(ErrorKind::BadInput.about("a frame"))?
                .base64();
            let url = format!("data:image/jpeg;base64,{data}");
            parts.push(json!({ "type": "image_url", "image_url": { "url": url } }));
        }
        parts.extend(audio.map(|audio| {
            let sound = json!({ "data": Blob::wav(audio).base64(), "format": "wav" });
            json!({ "type": "input_audio", "input_audio": sound })
        }));
        if parts.is_empty() {
            return Ok(Observation::of_words(
                media.words.clone().unwrap_or_default(),
            ));
        }
        parts.push(json!({ "type": "text", "text": QUESTIONS }));
        let body = json!({ "model": model, "messages": [{ "role": "user", "content": parts }] });

        let answer = client.call(async |it| match it.chat(body).await?.next().await {
            Some(Event::Whole(answer)) => Ok(answer),
            Some(Event::Failed(failure)) => Err(failure),
            _ => Ok(Value::Null),
        })?;
        let text = answer["choices"][0]["message"]["content"]
            .as_str()
            .unwrap_or_default();
        // Audio models cannot be held to a schema, and some put a code fence around the object.
        let object = text
            .find('{')
            .zip(text.rfind('}'))
            .and_then(|(from, to)| text.get(from..=to));
        let object =
            object.ok_or_else(|| client.unusable("the model answered with no JSON object"))?;
        Ok(client.parse::<Perceived>(object.as_bytes())?.observation())
    }
}

fn audible(media: &Media) -> Option<&Audio> {
    media.audio.as_ref().filter(|it| !it.samples().is_empty())
}
