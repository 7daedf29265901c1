//! Reading a response, streamed or whole. Chunks are plain JSON values, because servers differ from
//! OpenAI's types in many small ways.

use std::{mem, time::Duration};

use futures_util::{StreamExt, stream::BoxStream};
use resonant_client::{Event, Failure};
use serde_json::Value;
use tokio::time::timeout;

use super::fault::Fault;

/// A server that ignores the token cap is cut off here.
const MAX_TEXT_BYTES: usize = 1 << 18;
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
        mut events: BoxStream<'_, Event>,
        mut on_growth: impl FnMut(&str),
    ) -> Result<(), Fault> {
        let mut shown = 0;
        // Events that arrived together are shown together.
        let mut batches = (&mut events).ready_chunks(256);
        while let Some(batch) = batches.next().await {
            let is_done = batch.iter().any(|it| matches!(it, Event::Done));
            for event in batch
                .into_iter()
                .take_while(|it| !matches!(it, Event::Done))
            {
                match event {
                    Event::Chunk(chunk) => self.take(&chunk, "delta")?,
                    Event::Whole(body) if body.get("choices").is_some() => {
                        self.is_whole = true;
                        self.take(&body, "message")?;
                    }
                    Event::Whole(body) | Event::Error(body) => return Err(Fault::in_body(&body)),
                    Event::Failed(failure) if !self.is_whole => return Err(failure.into()),
                    Event::Failed(_) | Event::Done => {}
                }
            }
            if mem::replace(&mut shown, self.content.len()) < shown {
                on_growth(&self.content);
            }
            if is_done {
                self.is_whole = true;
                timeout(LINGER, batches.next()).await.ok();
                break;
            }
        }
        Ok(())
    }

    fn take(&mut self, chunk: &Value, part: &str) -> Result<(), Fault> {
        if chunk["usage"].is_object() {
            self.usage = chunk["usage"].clone();
        }
        let choice = &chunk["choices"][0];
        let failed = |it: &&Value| !it["error"].is_null() || it["object"] == "error";
        if let Some(body) = [chunk, choice].into_iter().find(failed) {
            return Err(Fault::in_body(body));
        }
        let message = choice.get(part).unwrap_or(&choice["message"]);
        self.content += &text(&message["content"]);
        self.refusal += &text(&message["refusal"]);
        // Some servers send both, with the same words.
        let reasoning = ["reasoning_content", "reasoning"].map(|name| text(&message[name]));
        self.reasoning
            .extend(reasoning.into_iter().find(|it| !it.is_empty()));
        if self.content.len() + self.reasoning.len() + self.refusal.len() > MAX_TEXT_BYTES {
            return Err(Failure::Endless.into());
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

    /// Gemini counts its thinking only in the total.
    pub fn uncounted_tokens(&self) -> u64 {
        let count = |name| self.usage[name].as_u64().filter(|it| *it < 1 << 32);
        let counted = count("prompt_tokens").map(|it| it + count("completion_tokens").unwrap_or(0));
        (count("total_tokens").zip(counted)).map_or(0, |(all, counted)| all.saturating_sub(counted))
    }

    pub fn has_reasoning(&self) -> bool {
        let hidden = self.usage["completion_tokens_details"]["reasoning_tokens"].as_u64();
        hidden > Some(0)
            || self.uncounted_tokens() > 0
            || !self.reasoning.trim().is_empty()
            || super::answer::has_tags(&self.content)
    }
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
