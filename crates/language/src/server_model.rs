use std::{fmt, time::Duration};

use serde_json::{Map, Value};

/// A model on an OpenAI-compatible server.
///
/// A request starts with `max_tokens`, `temperature`, `seed`, a strict JSON schema, and streaming with usage.
/// What a server refuses is changed, at the cost of one round trip, for as long as the model is loaded.
///
/// | The server or model | Then |
/// | --- | --- |
/// | Refuses `max_tokens` | `max_completion_tokens` is sent |
/// | Refuses `temperature`, `seed`, `stream_options` or `stream` | It is left out |
/// | Refuses the schema | Its bounds go, and then only the prompt asks for JSON |
/// | Is seen to reason | `enable_thinking: false` is sent, and the least `reasoning_effort` that it takes |
/// | Still spends its cap on reasoning | The cap grows by 2,048 tokens, and then by 8,192 |
///
/// Answers are read streamed or whole, in a code fence or among prose, with extra keys or the wrong types,
/// up to 256 KiB. Reasoning is removed. An object that follows prose is not streamed, since the prose may
/// turn out to be reasoning. An empty answer is a full context, which is how LM Studio says so.
///
/// A request is sent again after a 408, 409, 429 or 5xx, a failed connection or a broken stream, but not
/// after a bad key, a spent quota, a silence, or once words have been streamed. A wait that the server names
/// holds back every request to the model, and one of over 60 s is an error. Redirects are not followed. A
/// cancelled call closes its connection at once, and a call is refused if 1,024 wait ahead of it.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct ServerModel {
    /// The API's base, such as `http://localhost:11434/v1`.
    pub url: String,
    /// The server's name for the model.
    pub name: String,
    /// The most requests that are under way at once. Others wait here, the player's first. 16 by default.
    pub concurrency: usize,
    /// How long the server may stay silent before a call fails: 120 s by default. Connecting has 10 s.
    pub timeout: Duration,
    /// How long a whole answer may take, from when its request is sent: 300 s by default.
    pub answer_timeout: Duration,
    /// How many more times a request is sent after a fault that may pass: 3 by default.
    pub retries: u32,
    /// The longest wait before the first retry, unless the server names one. It starts at 0.5 s by
    /// default, and doubles up to 8 s.
    pub backoff: Duration,
    /// Whether agents may think ahead on it, though that work is sometimes thrown away. By default they
    /// do only where it seems free: its prices are zero, or it is on the local network and has no key.
    pub thinks_ahead: Option<bool>,
    pub(crate) key: Option<String>,
    /// The environment variable that a user named for this server's key.
    pub(crate) key_variable: Option<String>,
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) fields: Map<String, Value>,
    /// For a million tokens read, cached and written.
    pub(crate) prices: Option<[f64; 3]>,
}

impl ServerModel {
    /// The model called `name` at `url`.
    ///
    /// Without [`with_key`](Self::with_key), OpenAI's own API gets the key in the `OPENAI_API_KEY`
    /// environment variable. No other server does, so a player's key never reaches a game's server.
    pub fn new(url: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            name: name.into(),
            concurrency: 16,
            timeout: Duration::from_secs(120),
            answer_timeout: Duration::from_secs(300),
            retries: 3,
            backoff: Duration::from_millis(500),
            thinks_ahead: None,
            key: None,
            key_variable: None,
            headers: Vec::new(),
            fields: Map::new(),
            prices: None,
        }
    }

    /// Sets the API key, which is never printed or saved. An empty one is not sent.
    #[must_use]
    pub fn with_key(mut self, key: impl Into<String>) -> Self {
        self.key = Some(key.into());
        self
    }

    /// Sets [`concurrency`](Self::concurrency).
    #[must_use]
    pub fn with_concurrency(mut self, requests: usize) -> Self {
        self.concurrency = requests;
        self
    }

    /// Sets what a million tokens cost, for a server that does not state the cost of a request.
    #[must_use]
    pub fn with_prices(mut self, read: f64, cached: f64, written: f64) -> Self {
        self.prices = Some([read, cached, written]);
        self
    }

    /// Adds a header to every request. Its value is kept as secret as the key.
    #[must_use]
    pub fn with_header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Sets a field in the body of every request, over any of the same name. A null leaves it out.
    #[must_use]
    pub fn with_field(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.fields.insert(name.into(), value.into());
        self
    }

    pub(crate) fn may_think_ahead(&self) -> bool {
        let has_key = self.key.as_ref().is_some_and(|it| !it.is_empty())
            || self.key_variable.is_some()
            || !self.headers.is_empty();
        let is_free = match self.prices {
            Some(prices) => prices == [0.; 3],
            None => !has_key && resonant_store::is_local_url(&self.url),
        };
        self.thinks_ahead.unwrap_or(is_free)
    }

    /// The URL without the parts that can hold a key, even if it is malformed.
    pub(crate) fn public_url(&self) -> String {
        let query = self.url.find(['?', '#']).unwrap_or(self.url.len());
        match self.url.rfind('@') {
            None => self.url[..query].into(),
            Some(at) => format!("…{}", self.url.get(at..query).unwrap_or_default()),
        }
    }
}

impl fmt::Debug for ServerModel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("ServerModel")
            .field("url", &self.public_url())
            .field("name", &self.name)
            .field("concurrency", &self.concurrency)
            .finish_non_exhaustive()
    }
}
