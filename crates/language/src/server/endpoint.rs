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

        let key = key_for(settings, &url, |name| env::var(name).ok())?;
        let key = key.trim();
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

/// A key from the environment goes only to the server that it was named for, and never across the
/// internet in the clear.
fn key_for(
    settings: &ServerModel,
    url: &Url,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<String, Error> {
    let is_private = url.scheme() == "https" || url.host_str().is_some_and(is_local_host);
    let key = match (&settings.key, &settings.key_variable) {
        (Some(key), _) => Ok(key.clone()),
        (_, Some(_)) if !is_private => Err("a key crosses the internet only over https"),
        // The message leaves the name out, since people type the key itself there.
        (_, Some(name)) => variable(name).ok_or("the variable named for the key is not set"),
        _ if is_private && url.authority() == "api.openai.com" => {
            Ok(variable("OPENAI_API_KEY").unwrap_or_default())
        }
        _ => Ok(String::new()),
    };
    key.map_err(|message| Error::new(ErrorKind::BadInput, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every variable holds its own name.
    fn key(url: &str, key_variable: Option<&str>) -> Option<String> {
        let mut settings = ServerModel::new(url, "m");
        settings.key_variable = key_variable.map(String::from);
        key_for(&settings, &url.parse().unwrap(), |name| Some(name.into())).ok()
    }

    #[test]
    fn openais_key_goes_to_openai_alone() {
        let openai = key("https://api.openai.com/v1", None);
        assert_eq!(openai.unwrap(), "OPENAI_API_KEY");
        for url in [
            "https://api.example.com/v1",
            "https://api.openai.com.example.com/v1",
            "https://api.openai.com@example.com/v1",
            "https://me:password@api.openai.com/v1",
            "http://api.openai.com/v1",
            "http://localhost:8080/v1",
        ] {
            assert_eq!(key(url, None).unwrap(), "", "{url}");
        }
    }

    #[test]
    fn a_named_key_never_crosses_the_internet_unencrypted() {
        for (url, expected) in [
            ("https://api.example.com/v1", Some("MINE")),
            ("http://localhost:8080/v1", Some("MINE")),
            ("http://[::1]:8080/v1", Some("MINE")),
            ("http://192.168.1.20:8000/v1", Some("MINE")),
            ("http://api.example.com/v1", None),
            ("http://203.0.113.7/v1", None),
        ] {
            assert_eq!(key(url, Some("MINE")).as_deref(), expected, "{url}");
        }
    }
}
