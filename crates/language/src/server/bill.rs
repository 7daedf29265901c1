//! What a request used.

use std::time::Instant;

use resonant_mind::{Call, Usage};
use serde_json::Value;

use super::reply::Reply;

/// For an estimate when the server gives no count. It is about right for English.
const BYTES_PER_TOKEN: usize = 4;

/// Holds a request's reply, and tells the meter when it is dropped, so a cancelled one counts too.
pub(super) struct Bill<'a> {
    pub reply: Reply,
    /// Whether the server may have read the prompt.
    pub was_read: bool,
    call: &'a Call,
    prompt_bytes: usize,
    prices: [f64; 3],
    start: Instant,
}

impl<'a> Bill<'a> {
    pub fn open(call: &'a Call, prompt_bytes: usize, prices: [f64; 3]) -> Self {
        Self {
            reply: Reply::default(),
            was_read: true,
            call,
            prompt_bytes,
            prices,
            start: Instant::now(),
        }
    }
}

impl Drop for Bill<'_> {
    fn drop(&mut self) {
        let stated = &self.reply.usage;
        // A server that does not count sends zeros, and no count may overflow the totals.
        let count = |value: &Value| value.as_u64().filter(|count| (1..1 << 32).contains(count));
        let estimate = |bytes: usize| bytes.div_ceil(BYTES_PER_TOKEN) as u64;
        let written_bytes = self.reply.content.len() + self.reply.reasoning.len();
        let was_read = self.was_read || written_bytes > 0;
        let prompt = count(&stated["prompt_tokens"]).unwrap_or(estimate(if was_read {
            self.prompt_bytes
        } else {
            0
        }));
        let cached = count(&stated["prompt_tokens_details"]["cached_tokens"]);

        let mut usage = Usage::default();
        usage.calls = 1;
        usage.cached = cached.unwrap_or(0).min(prompt);
        usage.read = prompt - usage.cached;
        usage.written = count(&stated["completion_tokens"]).unwrap_or(estimate(written_bytes))
            + self.reply.uncounted_tokens();
        let tokens = [usage.read, usage.cached, usage.written].into_iter();
        let priced = tokens
            .zip(self.prices)
            .map(|(count, price)| count as f64 * price / 1e6);
        let cost = stated["cost"].as_f64().filter(|cost| *cost >= 0.);
        usage.cost = cost.unwrap_or_else(|| priced.sum());
        usage.time = self.start.elapsed();
        self.call.meter.record(self.call.stage, usage);
    }
}
