//! Servers answer a request for a stream in many ways. Each becomes a strict stream of [`Event`]s
//! before async-openai reads it.

use std::{convert::Infallible, io, pin::Pin};

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use reqwest::{Body, Response};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio_util::{
    codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead},
    io::StreamReader,
};

use crate::Failure;

/// A piece of an answer. What is not JSON is held as a JSON string.
#[derive(Debug, Deserialize, Serialize)]
pub enum Event {
    /// The data of one event.
    Chunk(Value),
    /// `[DONE]`.
    Done,
    /// An event that is named as an error, as by older builds of llama-server.
    Error(Value),
    /// The whole body, from a server that did not stream.
    Whole(Value),
    /// Nothing more will come.
    Failed(Failure),
}

pub(crate) fn strict(response: Response, most_bytes: usize) -> Response {
    let bytes = StreamReader::new(response.bytes_stream().map_err(io::Error::other));
    let codec = AnyDelimiterCodec::new_with_max_length(b"\r\n".into(), Vec::new(), most_bytes);
    // Only whole lines are decoded, so a cut inside a character does no harm.
    let lines = FramedRead::new(bytes, codec).map_ok(|it| String::from_utf8_lossy(&it).into());
    let reader = Reader {
        lines: Box::pin(lines),
        plain: Some(String::new()),
        most_bytes,
    };
    let events = stream::unfold(Some(reader), |reader| async {
        let mut reader = reader?;
        let event = (reader.next().await).unwrap_or_else(|it| Some(Event::Failed(it)))?;
        let is_last = matches!(event, Event::Whole(_) | Event::Failed(_));
        let event = format!("data: {}\n\n", serde_json::to_string(&event).ok()?);
        Some((Ok::<_, Infallible>(event), (!is_last).then_some(reader)))
    });
    http::Response::new(Body::wrap_stream(events)).into()
}

struct Reader {
    lines: Pin<Box<dyn Stream<Item = Result<String, AnyDelimiterCodecError>> + Send>>,
    /// Content types are not reliable, so until there is an event, the lines are kept as a body.
    plain: Option<String>,
    most_bytes: usize,
}

impl Reader {
    async fn next(&mut self) -> Result<Option<Event>, Failure> {
        while let Some(line) = self.lines.next().await {
            let line = line.map_err(unread)?;
            let line = line.trim_start_matches('\u{feff}');
            let field = line.split_once(':').map(|(name, data)| (name, data.trim()));
            let event = match (field, &mut self.plain) {
                (Some(("data", "[DONE]")), _) => Event::Done,
                (Some(("data", data)), _) => Event::Chunk(parse(data)),
                (Some(("error", data)), None) => Event::Error(parse(data)),
                (Some(("" | "event" | "id" | "retry", _)), _) | (_, None) => continue,
                (_, Some(plain)) if plain.len() > self.most_bytes => return Err(Failure::Endless),
                (_, Some(plain)) => {
                    plain.extend([line, "\n"]);
                    continue;
                }
            };
            self.plain = None;
            return Ok(Some(event));
        }
        let body = self.plain.take().filter(|it| !it.trim().is_empty());
        Ok(body.map(|it| Event::Whole(parse(it.trim()))))
    }
}

fn unread(cause: AnyDelimiterCodecError) -> Failure {
    match cause {
        AnyDelimiterCodecError::MaxChunkLengthExceeded => Failure::Endless,
        AnyDelimiterCodecError::Io(cause) => (cause.downcast::<reqwest::Error>())
            .map_or_else(|other| Failure::BrokeOff(other.to_string()), Into::into),
    }
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}
