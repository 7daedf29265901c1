//! The server's address and credentials, and the connections to it.

use std::{cmp::Reverse, env, time::Duration};

use reqwest::{
    Client, Response, Url,
    header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue},
    redirect::Policy,
};
use resonant_mind::{Error, ErrorKind};
use resonant_store::is_local_host;

use super::fault::Fault;
use crate::ServerModel;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Hiding anything shorter would only garble messages.
const SHORTEST_SECRET: usize = 4;

pub(super) struct Endpoint {
    url: Url,
    public_url: String,
    pooled: Client,
    unpooled: Client,
    secrets: Vec<String>,
}

impl Endpoint {
    pub fn new(settings: &ServerModel) -> Result<Self, Error> {
        let public_url = settings.public_url();
        let url = Url::parse(&settings.url).ok();
        let Some(mut url) = url.filter(|url| matches!(url.scheme(), "http" | "https")) else {
            let message = format!("{public_url:?} is not a URL such as http://localhost:8080/v1");
            return Err(Error::new(ErrorKind::BadInput, message));
        };
        let base = url.path().trim_end_matches('/');
        let base = base.trim_end_matches("/chat/completions");
        url.set_path(&format!("{base}/chat/completions"));

        let ambient = || env::var("OPENAI_API_KEY").ok();
        let key = (settings.key.clone())
            .or_else(|| ambient().filter(|_| takes_ambient_key(&url, settings.is_users_choice)));
        let key = key.as_deref().unwrap_or_default().trim();
        let headers = headers(key, &settings.headers)?;
        let client = |idle_connections| {
            let mut builder = Client::builder()
                .default_headers(headers.clone())
                // A redirect would carry custom headers, and the player's words, to another host.
                .redirect(Policy::none())
                .connect_timeout(CONNECT_TIMEOUT)
                .read_timeout(settings.timeout)
                .pool_max_idle_per_host(idle_connections);
            if url.host_str().is_some_and(is_local_host) {
                builder = builder.no_proxy();
            }
            (builder.build()).map_err(ErrorKind::Io.about("cannot start an HTTP client"))
        };
        Ok(Self {
            pooled: client(settings.concurrency)?,
            unpooled: client(0)?,
            secrets: secrets(key, &settings.headers, &url),
            url,
            public_url,
        })
    }

    /// Sends a request and waits for the head of its response.
    pub async fn post(&self, body: Vec<u8>) -> Result<Response, Fault> {
        let send = |client: &Client, body| client.post(self.url.clone()).body(body).send();
        match send(&self.pooled, body.clone()).await {
            // The server had closed that connection, and may have closed the rest of the pool too.
            Err(cause) if !cause.is_connect() && !cause.is_timeout() => {
                Ok(send(&self.unpooled, body).await?)
            }
            response => Ok(response?),
        }
    }

    /// An error that is safe to show. Some servers quote the key that they refuse.
    pub fn error(&self, fault: &Fault) -> Error {
        let hide = |message: String, secret: &String| message.replace(secret, "<key>");
        let cause = self.secrets.iter().fold(fault.message.clone(), hide);
        let url = &self.public_url;
        Error::new(fault.kind, format!("the server at {url}: {cause:.500}"))
    }
}

fn headers(key: &str, extra: &[(String, String)]) -> Result<HeaderMap, Error> {
    let bearer = (!key.is_empty()).then(|| (AUTHORIZATION.to_string(), format!("Bearer {key}")));
    let mut headers = HeaderMap::new();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    for (name, value) in bearer.iter().chain(extra) {
        let header = HeaderName::try_from(name).ok();
        let Some((name, mut value)) = header.zip(HeaderValue::try_from(value).ok()) else {
            let message = "the API key or a header holds a character that HTTP does not allow";
            return Err(Error::new(ErrorKind::BadInput, message));
        };
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Ok(headers)
}

/// Everything that could be a credential, longest first in case one holds another.
fn secrets(key: &str, headers: &[(String, String)], url: &Url) -> Vec<String> {
    let as_sent = [url.username(), url.password().unwrap_or_default(), key].into_iter();
    let query = url.query().unwrap_or_default().split('&');
    let mut secrets: Vec<String> = as_sent
        .chain(query.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value)))
        .chain((headers.iter()).filter_map(|(_, value)| value.split_whitespace().last()))
        .map(String::from)
        .chain(url.query_pairs().map(|(_, value)| value.into()))
        .filter(|secret| secret.len() >= SHORTEST_SECRET)
        .collect();
    secrets.sort_by_key(|secret| Reverse(secret.len()));
    secrets
}

/// The environment's key goes only where its owner would expect: never across the internet in the
/// clear, and never in place of the URL's own credentials.
fn takes_ambient_key(url: &Url, is_users_choice: bool) -> bool {
    (is_users_choice || url.host_str() == Some("api.openai.com"))
        && (url.scheme() == "https" || url.host_str().is_some_and(is_local_host))
        && !url.authority().contains('@')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_environments_key_never_crosses_the_internet_unencrypted() {
        for (url, takes) in [
            ("https://api.example.com/v1", true),
            ("http://localhost:8080/v1", true),
            ("http://[::1]:8080/v1", true),
            ("http://192.168.1.20:8000/v1", true),
            ("http://api.example.com/v1", false),
            ("http://203.0.113.7/v1", false),
            ("https://me:password@api.example.com/v1", false),
        ] {
            assert_eq!(
                takes_ambient_key(&url.parse().unwrap(), true),
                takes,
                "{url}"
            );
            assert!(!takes_ambient_key(&url.parse().unwrap(), false), "{url}");
        }
        assert!(takes_ambient_key(
            &"https://api.openai.com/v1".parse().unwrap(),
            false
        ));
    }
}
