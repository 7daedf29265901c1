//! The parameters that a server takes, learnt from those that it refuses.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use serde_json::{Map, Value, json};

/// Ways to ask for little reasoning. Which of them a model takes depends on its generation.
const EFFORTS: [&str; 3] = ["none", "minimal", "low"];
/// Tokens added to the cap of a model that keeps spending it on reasoning.
const ROOM: [usize; 3] = [0, 2048, 8192];

/// Something about a request that can give way, a step at a time and never back.
#[derive(Clone, Copy, Debug)]
pub(super) enum Concession {
    /// `max_tokens`, and then `max_completion_tokens`.
    Cap,
    Temperature,
    Seed,
    Stream,
    StreamOptions,
    /// A schema with bounds, one without, and then only the prompt.
    Schema,
    /// The model reasons, so it is asked not to. Until then that would only earn a refusal.
    Reasoning,
    Effort,
    TemplateSwitch,
    Room,
}

const CONCESSIONS: usize = Concession::Room as usize + 1;

impl Concession {
    fn last_step(self) -> u8 {
        match self {
            Self::Schema => 2,
            Self::Effort => EFFORTS.len() as u8,
            Self::Room => ROOM.len() as u8 - 1,
            _ => 1,
        }
    }
}

/// How far each [`Concession`] had gone when a request was sent.
#[derive(Clone, Copy)]
pub(super) struct Dialect([u8; CONCESSIONS]);

impl Dialect {
    fn step(self, concession: Concession) -> usize {
        self.0[concession as usize].into()
    }

    /// Whether to send a schema, and if so whether it may bound lengths and numbers.
    pub fn schema_bounds(self) -> Option<bool> {
        [true, false].get(self.step(Concession::Schema)).copied()
    }

    pub fn parameters(self, tokens: usize, temperature: f32, seed: u64) -> Map<String, Value> {
        use Concession::*;
        let kept = |concession| self.step(concession) == 0;
        let cap = ["max_tokens", "max_completion_tokens"][self.step(Cap)];
        let tokens = tokens.saturating_add(ROOM[self.step(Room)]);
        // Widened as it is, 0.7 would be sent as 0.699999988079071.
        let temperature = (f64::from(temperature.clamp(0., 2.)) * 1e4).round() / 1e4;
        let effort = EFFORTS.get(self.step(Effort));
        let reasons = !kept(Reasoning);
        let parameters = [
            (true, cap, json!(tokens)),
            (kept(Temperature), "temperature", json!(temperature)),
            (kept(Seed), "seed", json!(seed % i32::MAX as u64)),
            (kept(Stream), "stream", json!(true)),
            (
                kept(Stream) && kept(StreamOptions),
                "stream_options",
                json!({ "include_usage": true }),
            ),
            (
                reasons && effort.is_some(),
                "reasoning_effort",
                json!(effort),
            ),
            (
                reasons && kept(TemplateSwitch),
                "chat_template_kwargs",
                json!({ "enable_thinking": false }),
            ),
        ];
        let sent = parameters.into_iter().filter(|(is_sent, ..)| *is_sent);
        sent.map(|(_, name, value)| (name.into(), value)).collect()
    }

    /// The first thing that a complaint names which can still give way.
    pub fn refused_in(self, complaint: &str) -> Option<Concession> {
        use Concession::*;
        let complaint = complaint.to_lowercase();
        let reasons = self.step(Reasoning) > 0;
        let is_too_large = complaint.contains("too large");
        let words = complaint.split(|c: char| !c.is_alphanumeric() && c != '_');
        let named = words.filter_map(|word| match word {
            // Another name does not mend a cap that is too large, and Ollama would ignore it.
            "max_tokens" if !is_too_large => Some(Cap),
            "temperature" => Some(Temperature),
            "seed" => Some(Seed),
            "stream" | "streaming" => Some(Stream),
            "stream_options" | "include_usage" => Some(StreamOptions),
            "response_format" | "json_schema" | "schema" | "grammar" | "structured" => Some(Schema),
            "reasoning_effort" | "reasoning" | "think" | "thinking" if reasons => Some(Effort),
            "chat_template_kwargs" | "enable_thinking" if reasons => Some(TemplateSwitch),
            _ => None,
        });
        let can_give = |&it: &Concession| self.0[it as usize] < it.last_step();
        // Under its newer name, a cap is only complained of when reasoning has used it up.
        let ran_out = self.step(Cap) > 0 && complaint.contains("max_tokens") && !is_too_large;
        let for_reasoning = [Reasoning, Room].into_iter().filter(|_| ran_out);
        named.chain(for_reasoning).find(can_give)
    }
}

/// What all requests to one model have learnt.
#[derive(Default)]
pub(super) struct Lessons([AtomicU8; CONCESSIONS]);

impl Lessons {
    pub fn dialect(&self) -> Dialect {
        Dialect(self.0.each_ref().map(|step| step.load(Relaxed)))
    }

    /// Goes one step past what was `sent`, and tells whether there was one. Many requests that meet
    /// the same refusal at once thus take the same step, and not one each.
    pub fn concede(&self, sent: Dialect, concession: Concession) -> bool {
        let step = sent.0[concession as usize] + 1;
        let exists = step <= concession.last_step();
        if exists && self.0[concession as usize].fetch_max(step, Relaxed) < step {
            tracing::debug!(?concession, step, "adapting requests to the server");
        }
        exists
    }
}
