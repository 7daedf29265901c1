use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use resonant_face::Shot;
use resonant_mind::{Audio, Emotion, Error, Frame, Speech, SpeechRequest, Voice};
use resonant_remote::{Service, ServiceKind, Services, protocol::Blob};
use serde_json::Value;

pub const KEY: &str = "sk-not-a-real-key";

/// The head of a request, in lower case, and its body.
pub type Request = (String, Vec<u8>);

pub struct Mock {
    url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    pub fn new(answer: impl Fn(&mut TcpStream) -> io::Result<()> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let seen = requests.clone();
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                seen.lock().unwrap().push(read(&stream));
                answer(&mut stream).ok();
            }
        });
        Self { url, requests }
    }

    pub fn sending(status: u16, body: impl Into<Vec<u8>>) -> Self {
        let body = body.into();
        Self::new(move |stream| {
            write!(
                stream,
                "HTTP/1.1 {status} X\r\ncontent-length: {}\r\n\r\n",
                body.len()
            )?;
            stream.write_all(&body)
        })
    }

    pub fn json(body: Value) -> Self {
        Self::sending(200, body.to_string())
    }

    pub fn service(&self, kind: ServiceKind) -> Service {
        let mut service = Service::new(kind).with_url(&self.url).with_key(KEY);
        service.voices.insert("mara".into(), "voice/1".into());
        service
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    pub fn only_request(&self) -> (String, Value) {
        let [(head, body)] = self.requests().try_into().unwrap();
        (head, serde_json::from_slice(&body).unwrap())
    }
}

fn read(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let lines = (&mut reader).lines().map(Result::unwrap);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()))
        .join("\n")
        .to_lowercase();
    let length = head
        .lines()
        .find_map(|it| it.strip_prefix("content-length: "));
    let mut body = vec![0; length.unwrap().parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    (head, body)
}

pub fn tone(seconds: f32, rate: u32) -> Audio {
    let samples = (0..(seconds * rate as f32) as u32).map(|it| (it as f32 * 0.1).sin() * 0.5);
    Audio::new(Vec::from_iter(samples), rate)
}

pub fn wav(seconds: f32, rate: u32) -> Vec<u8> {
    Blob::wav(&tone(seconds, rate)).0
}

/// A white square on black, `left` pixels in.
pub fn square(side: u32, left: u32) -> Frame {
    let shade = |at: u32| {
        255 * u8::from((left..left + 16).contains(&(at % side)) && (24..40).contains(&(at / side)))
    };
    let pixels = (0..side * side).flat_map(|at| [shade(at), shade(at), shade(at), 255]);
    Frame::from_rgba(side, side, pixels.collect()).unwrap()
}

pub fn shot(seconds: f32) -> Shot {
    Shot::new(
        square(64, 0),
        Speech::new("", tone(seconds, 16_000), Vec::new()),
        Emotion::Fear.into(),
    )
}

pub fn voice(service: Service) -> Arc<dyn Voice> {
    let mut services = Services::default();
    services.speech = Some(service);
    services.voice(None).unwrap().unwrap()
}

pub fn say(voice: &dyn Voice, text: &str) -> Result<Speech, Error> {
    voice.speak(&SpeechRequest::new(text, "mara", Emotion::Anger.into()))
}
