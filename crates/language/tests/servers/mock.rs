//! A loopback server that a test answers by hand or by rule.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use resonant_language::ServerModel;
use serde_json::{Map, Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
    task::yield_now,
    time::{sleep, timeout},
};

use crate::{Model, load};

pub const KEY: &str = "sk-very-secret";
pub const HELLO: &str = r#"{"line": "Hello."}"#;
pub const STREAM_HEAD: &str = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n";
/// Only a test that has already failed waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Mock {
    pub settings: ServerModel,
    requests: UnboundedReceiver<Request>,
}

#[derive(Clone, Debug)]
pub struct Seen {
    pub head: String,
    pub text: String,
    pub body: Value,
    /// Which connection it came on.
    pub connection: usize,
}

/// A request that is waiting for its response. Dropping it closes its connection.
pub struct Request {
    pub seen: Seen,
    socket: BufReader<TcpStream>,
    requests: UnboundedSender<Request>,
}

#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<Seen>>>);

impl Mock {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1/", listener.local_addr().unwrap());
        let mut settings = ServerModel::new(url, "m").with_key(KEY);
        settings.backoff = Duration::from_millis(1);
        let (sender, requests) = unbounded_channel();
        tokio::spawn(async move {
            for connection in 0..usize::MAX {
                let (socket, _) = listener.accept().await.unwrap();
                socket.set_nodelay(true).unwrap();
                tokio::spawn(receive(BufReader::new(socket), connection, sender.clone()));
            }
        });
        Self { settings, requests }
    }

    pub fn model(&self) -> Model {
        load(self.settings.clone())
    }

    pub async fn next(&mut self) -> Request {
        timeout(PATIENCE, self.requests.recv())
            .await
            .unwrap()
            .unwrap()
    }

    /// Every request that the client sends before it needs an answer. The client shares this
    /// thread, so it gets the same number of chances to run however busy the machine is.
    pub async fn wave(&mut self) -> Vec<Request> {
        let (mut wave, mut quiet) = (Vec::new(), 0);
        while quiet < 20 {
            sleep(Duration::from_millis(1)).await;
            quiet += 1;
            while let Ok(request) = self.requests.try_recv() {
                wave.push(request);
                quiet = 0;
            }
        }
        wave
    }

    /// Answers by a rule, which gets each request's body and how many came before it.
    pub fn serve(
        mut self,
        rule: impl Fn(&Value, usize) -> String + Send + 'static,
    ) -> (Model, Log) {
        let (model, log) = (self.model(), Log::default());
        let seen = log.clone();
        tokio::spawn(async move {
            while let Some(request) = self.requests.recv().await {
                let response = rule(&request.seen.body, seen.count());
                seen.0.lock().unwrap().push(request.seen.clone());
                tokio::spawn(request.answer(response));
            }
        });
        (model, log)
    }
}

/// A model whose server gives these responses in turn, and then the last for ever.
pub async fn serving<const N: usize>(responses: [String; N]) -> (Model, Log) {
    Mock::start()
        .await
        .serve(move |_, count| responses[count.min(N - 1)].clone())
}

async fn receive(
    mut socket: BufReader<TcpStream>,
    connection: usize,
    requests: UnboundedSender<Request>,
) -> Option<()> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        socket
            .read_line(&mut head)
            .await
            .ok()
            .filter(|read| *read > 0)?;
    }
    let length = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "));
    let mut bytes = vec![0; length?.parse().ok()?];
    socket.read_exact(&mut bytes).await.ok()?;
    let text = String::from_utf8(bytes).unwrap();
    let body = serde_json::from_str(&text).unwrap();
    let seen = Seen {
        head,
        text,
        body,
        connection,
    };
    requests
        .clone()
        .send(Request {
            seen,
            socket,
            requests,
        })
        .ok()
}

impl Request {
    /// Sends bytes, and lets the client read them before any more follow.
    pub async fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.socket.write_all(bytes.as_ref()).await.ok();
        for _ in 0..4 {
            yield_now().await;
        }
    }

    /// The connection stays open if the response marks its own end.
    pub async fn answer(mut self, response: String) {
        self.send(&response).await;
        if response.contains("transfer-encoding: chunked") {
            tokio::spawn(receive(self.socket, self.seen.connection, self.requests));
        }
    }

    /// Returns once the client has closed the connection.
    pub async fn closed(mut self) {
        let read = timeout(PATIENCE, self.socket.read_u8()).await;
        assert!(read.unwrap().is_err());
    }
}

impl Log {
    pub fn count(&self) -> usize {
        self.0.lock().unwrap().len()
    }

    pub fn get(&self, index: usize) -> Seen {
        self.0.lock().unwrap()[index].clone()
    }

    pub fn last(&self) -> Seen {
        self.get(self.count() - 1)
    }
}

/// `headers` are whole lines.
pub fn response(status: u16, headers: &str, body: impl ToString) -> String {
    let body = body.to_string();
    let head = format!("HTTP/1.1 {status} X\r\n{headers}transfer-encoding: chunked\r\n\r\n");
    let last = if body.is_empty() { "" } else { "0\r\n\r\n" };
    format!("{head}{:x}\r\n{body}\r\n{last}", body.len())
}

pub fn refusal(status: u16, error: Value) -> String {
    response(status, "", json!({ "error": error }))
}

pub fn event(chunk: Value) -> String {
    format!("data: {chunk}\n\n")
}

/// An event for each character of `text`.
pub fn deltas(part: &str, text: &str) -> String {
    let delta = |c| event(json!({ "choices": [{ "delta": { part: c }, "finish_reason": null }] }));
    text.chars().map(delta).collect()
}

pub fn finish(reason: &str) -> String {
    event(json!({ "choices": [{ "delta": {}, "finish_reason": reason }] }))
}

pub fn stream(events: &[String]) -> String {
    response(200, "", events.concat() + "data: [DONE]\n\n")
}

pub fn saying(content: &str) -> String {
    stream(&[deltas("content", content), finish("stop")])
}

/// Fills in whatever a request's schema asks for, with new words for each seed.
pub fn filling_in(body: &Value) -> String {
    let properties = &body["response_format"]["json_schema"]["schema"]["properties"];
    let value = |(name, property): (&String, &Value)| {
        let words = json!(format!("Room {} is free.", body["seed"]));
        let plain = if property["type"] == "string" {
            words
        } else {
            json!(7)
        };
        (
            name.clone(),
            property["enum"].get(0).cloned().unwrap_or(plain),
        )
    };
    let object: Map<_, _> = properties.as_object().unwrap().iter().map(value).collect();
    let delta = json!({ "content": json!(object).to_string() });
    stream(&[
        event(json!({ "choices": [{ "delta": delta }] })),
        finish("stop"),
    ])
}
