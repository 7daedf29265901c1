//! ElevenLabs' speech, whose timings for each letter become mouth shapes.

use resonant_mind::{Emotion, Error, ErrorKind, Speech, SpeechRequest, TimedViseme, Viseme, Voice};
use serde::Deserialize;
use serde_json::json;

use crate::{
    Service,
    client::Client,
    protocol::{Blob, check_timings},
    sound,
};

const RATE: u32 = 24_000;
/// The models whose names start so take stage directions in square brackets.
const DIRECTED: [&str; 2] = ["eleven_v3", "eleven_v4"];
const CLEAR: f32 = 0.35;

#[derive(Debug)]
pub(crate) struct ElevenLabs(Client, Service);

#[derive(Deserialize)]
struct Answer {
    audio_base64: Blob,
    alignment: Option<Alignment>,
    /// With numbers spelt out.
    normalized_alignment: Option<Alignment>,
}

#[derive(Deserialize)]
struct Alignment {
    characters: Vec<String>,
    character_start_times_seconds: Vec<f32>,
    character_end_times_seconds: Vec<f32>,
}

impl ElevenLabs {
    pub fn new(service: &Service) -> Result<Self, Error> {
        if service.voices.is_empty() {
            let message = "elevenlabs needs `voices`, with one of its voice ids for each name";
            return Err(Error::new(ErrorKind::BadInput, message));
        }
        Ok(Self(
            Client::new(service, "https://api.elevenlabs.io/v1")?,
            service.clone(),
        ))
    }
}

impl Voice for ElevenLabs {
    fn names(&self) -> Vec<String> {
        self.1.voices.keys().cloned().collect()
    }

    fn prepare(&self, _: &str) -> Result<(), Error> {
        Ok(())
    }

    fn speak(&self, request: &SpeechRequest) -> Result<Speech, Error> {
        let Self(client, service) = self;
        let model = service.model.as_deref().unwrap_or(DIRECTED[0]);
        // Brackets in a line must not become directions.
        let words = request.text.replace('[', "(").replace(']', ")");
        let emotion = request.emotion.strongest();
        let is_directed = DIRECTED.iter().any(|it| model.starts_with(it));
        let tag = tag(emotion).filter(|_| is_directed && request.emotion[emotion] > CLEAR);
        let text = tag.map_or(words.clone(), |tag| format!("[{tag}] {words}"));

        let path = [
            "text-to-speech",
            service.voice_for(&request.voice),
            "with-timestamps",
        ];
        let query = format!("output_format=pcm_{RATE}");
        let body = json!({ "text": text, "model_id": model });
        let answer: Answer = client.json(&path, Some(&query), &body)?;
        let audio = sound::from_pcm(&answer.audio_base64.0, RATE);
        let alignment = answer.normalized_alignment.or(answer.alignment);
        let visemes = alignment.map(|it| it.visemes()).unwrap_or_default();
        let checked = check_timings(&visemes, &audio).and(sound::check_length(&audio, &words));
        checked.map_err(|cause| client.unusable(cause))?;
        Ok(Speech::new(&request.text, audio, visemes))
    }
}

fn tag(emotion: Emotion) -> Option<&'static str> {
    Some(match emotion {
        Emotion::Contempt => "sarcastic",
        Emotion::Sadness => "sad",
        Emotion::Happiness => "happy",
        Emotion::Surprise => "surprised",
        Emotion::Anger => "angry",
        Emotion::Disgust => "disgusted",
        Emotion::Fear => "nervous",
        Emotion::Neutral => return None,
    })
}

impl Alignment {
    fn visemes(&self) -> Vec<TimedViseme> {
        let letters = self
            .characters
            .iter()
            .map(|it| it.chars().next().unwrap_or(' '));
        let letters = Vec::from_iter(letters.map(|it| it.to_ascii_lowercase()));
        let times = self
            .character_start_times_seconds
            .iter()
            .zip(&self.character_end_times_seconds);
        let (mut visemes, mut in_tag) = (Vec::<TimedViseme>::new(), false);
        for (index, (&letter, (&start, &end))) in letters.iter().zip(times).enumerate() {
            in_tag = letter == '[' || in_tag && letter != ']';
            let shape = shape(letter, letters.get(index + 1).copied().unwrap_or(' '));
            match (
                if in_tag { Some(Viseme::Sil) } else { shape },
                visemes.last_mut(),
            ) {
                (Some(viseme), last) if last.as_ref().is_none_or(|it| it.viseme != viseme) => {
                    visemes.push(TimedViseme::new(viseme, start, end));
                }
                (_, Some(last)) => last.end = end,
                (_, None) => {}
            }
        }
        // Another alphabet says nothing of the mouth, which then follows the sound.
        let has_shapes = visemes.iter().any(|it| it.viseme != Viseme::Sil);
        if has_shapes { visemes } else { Vec::new() }
    }
}

/// By English spelling. A letter with no shape of its own lengthens the one before.
fn shape(letter: char, next: char) -> Option<Viseme> {
    Some(match (letter, next) {
        ('t', 'h') => Viseme::Th,
        ('c' | 's', 'h') | ('j', _) => Viseme::Ch,
        ('p', 'h') | ('f' | 'v', _) => Viseme::Ff,
        ('p' | 'b' | 'm', _) => Viseme::Pp,
        ('t' | 'd', _) => Viseme::Dd,
        ('c', 'e' | 'i' | 'y') | ('s' | 'z', _) => Viseme::Ss,
        ('c' | 'g' | 'k' | 'q' | 'x', _) => Viseme::Kk,
        ('n' | 'l', _) => Viseme::Nn,
        ('r', _) => Viseme::Rr,
        ('a', _) => Viseme::Aa,
        ('e', 'e' | 'a') | ('i' | 'y', _) => Viseme::Ih,
        ('e', _) => Viseme::E,
        ('o', 'o') | ('u' | 'w', _) => Viseme::Ou,
        ('o', _) => Viseme::Oh,
        ('.' | ',' | '!' | '?' | ';' | ':' | '…', _) => Viseme::Sil,
        _ => return None,
    })
}
