use std::cmp::Reverse;

use reqwest::Url;

/// Hiding anything shorter would only garble messages.
const SHORTEST: usize = 4;

/// Everything in an endpoint that could be a credential, longest first in case one holds another.
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub fn new(url: &Url, headers: &[(String, String)]) -> Self {
        let as_sent = [url.username(), url.password().unwrap_or_default()].into_iter();
        let query = url.query().unwrap_or_default().split('&');
        let mut secrets: Vec<String> = as_sent
            .chain(query.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value)))
            .chain((headers.iter()).filter_map(|(_, value)| value.split_whitespace().last()))
            .map(String::from)
            .chain(url.query_pairs().map(|(_, value)| value.into()))
            .filter(|secret| secret.len() >= SHORTEST)
            .collect();
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        Self(secrets)
    }

    pub fn hide(&self, message: String) -> String {
        (self.0.iter()).fold(message, |message, secret| message.replace(secret, "<key>"))
    }
}
