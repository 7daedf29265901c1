//! Reading a response, streamed or whole. Chunks are plain JSON values, because servers differ from
//! OpenAI's types in many small ways.

use std::time::Duration;

use reqwest::{Response, header::HeaderMap};
use resonant_mind::ErrorKind;
use serde_json::Value;
use tokio::time::timeout;

use super::fault::Fault;

/// A server that ignores the token cap is cut off here.
const MAX_TEXT_BYTES: usize = 1 << 18;
const MAX_LINE_BYTES: usize = 1 << 20;
/// How long to wait for the end of a body after `[DONE]`. Its connection can then be used again.
const LINGER: Duration = Duration::from_millis(50);

/// What a server has sent so far.
#[derive(Default)]
pub(super) struct Reply {
    pub content: String,
    pub reasoning: String,
    /// Why the model would not answer.
    pub refusal: String,
    pub finish_reason: String,
    /// Whether the server marked the end, as against falling silent.
    pub is_whole: bool,
    pub usage: Value,
}

impl Reply {
    /// Reads to the end, and shows `on_growth` the content whenever there is more.
    pub async fn read(
        &mut self,
        mut response: Response,
        mut on_growth: impl FnMut(&str),
    ) -> Result<(), Fault> {
        let (status, headers) = (response.status(), response.headers().clone());
        // Content types are not reliable, so what is not an event is kept as a plain body.
        let (mut pending, mut plain) = (Vec::new(), String::new());
        let (mut is_stream, mut has_ended) = (false, false);
        while !has_ended {
            let chunk = match response.chunk().await {
                Err(_) if self.is_whole || !status.is_success() => None,
                chunk => chunk?,
            };
            has_ended = chunk.is_none();
            let chunk = chunk.as_deref().unwrap_or(b"\n");
            let length = self.content.len();
            // Only whole lines are decoded, so a cut inside a character does no harm.
            for piece in chunk.split_inclusive(|byte| b"\r\n".contains(byte)) {
                pending.extend(piece);
                if !matches!(piece.last(), Some(b'\r' | b'\n')) {
                    continue;
                }
                let line = String::from_utf8_lossy(&pending);
                let line = line.trim_start_matches('\u{feff}');
                match line.split_once(':').map(|(name, data)| (name, data.trim())) {
                    Some(("data", "[DONE]")) if status.is_success() => {
                        self.is_whole = true;
                        on_growth(&self.content);
                        timeout(LINGER, response.chunk()).await.ok();
                        return Ok(());
                    }
                    Some(("data", data)) if status.is_success() => {
                        is_stream = true;
                        self.take(&parse(data), "delta", &headers)?;
                    }
                    // Older builds of llama-server name the event's field so.
                    Some(("error", data)) if is_stream => {
                        return Err(Fault::refusal(200, &headers, &parse(data)));
                    }
                    Some(("" | "event" | "id" | "retry", _)) => {}
                    _ if is_stream => {}
                    _ => plain += line,
                }
                pending.clear();
            }
            if pending.len() + plain.len() > MAX_LINE_BYTES {
                return Err(endless());
            }
            if self.content.len() > length {
                on_growth(&self.content);
            }
        }
        if is_stream || status.is_success() && plain.trim().is_empty() {
            return Ok(());
        }
        let body = parse(&plain);
        if !status.is_success() || body.get("choices").is_none() {
            return Err(Fault::refusal(status.as_u16(), &headers, &body));
        }
        self.is_whole = true;
        self.take(&body, "message", &headers)
    }

    fn take(&mut self, chunk: &Value, part: &str, headers: &HeaderMap) -> Result<(), Fault> {
        if chunk["usage"].is_object() {
            self.usage = chunk["usage"].clone();
        }
        let choice = &chunk["choices"][0];
        let failed = |it: &&Value| !it["error"].is_null() || it["object"] == "error";
        if let Some(body) = [chunk, choice].into_iter().find(failed) {
            return Err(Fault::refusal(200, headers, body));
        }
        let message = choice.get(part).unwrap_or(&choice["message"]);
        self.content += &text(&message["content"]);
        self.refusal += &text(&message["refusal"]);
        // Some servers send both, with the same words.
        let reasoning = ["reasoning_content", "reasoning"].map(|name| text(&message[name]));
        self.reasoning
            .extend(reasoning.into_iter().find(|it| !it.is_empty()));
        if self.content.len() + self.reasoning.len() + self.refusal.len() > MAX_TEXT_BYTES {
            return Err(endless());
        }
        match choice["finish_reason"].as_str().unwrap_or_default() {
            "" => {}
            "error" | "abort" => return Err(Fault::broke_off()),
            reason => (self.finish_reason, self.is_whole) = (reason.into(), true),
        }
        Ok(())
    }

    pub fn hit_the_cap(&self) -> bool {
        matches!(&*self.finish_reason.to_lowercase(), "length" | "max_tokens")
    }

    pub fn has_reasoning(&self) -> bool {
        let hidden = self.usage["completion_tokens_details"]["reasoning_tokens"].as_u64();
        hidden > Some(0)
            || !self.reasoning.trim().is_empty()
            || super::answer::has_tags(&self.content)
    }
}

fn endless() -> Fault {
    Fault::fatal(ErrorKind::ModelFailed, "the answer does not end")
}

fn parse(body: &str) -> Value {
    serde_json::from_str(body).unwrap_or_else(|_| body.into())
}

/// Content is a string, or a list of parts of which only some are text.
fn text(content: &Value) -> String {
    match content {
        Value::Array(parts) => (parts.iter().filter(|part| part["type"] == "text"))
            .filter_map(|part| part["text"].as_str())
            .collect(),
        _ => content.as_str().unwrap_or_default().into(),
    }
}
