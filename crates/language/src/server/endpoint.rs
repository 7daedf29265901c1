//! The server's address, and which key it gets.

use std::env;

use reqwest::Url;
use resonant_client::{Endpoint, Limits, is_private, parse_url};
use resonant_mind::{Error, ErrorKind};

use crate::ServerModel;

const MOST_EVENT_BYTES: usize = 1 << 20;

pub(super) fn of(settings: &ServerModel) -> Result<Endpoint, Error> {
    let Some(mut url) = parse_url(&settings.url) else {
        let shown = settings.public_url();
        let message = format!("{shown:?} is not a URL such as http://localhost:8080/v1");
        return Err(Error::new(ErrorKind::BadInput, message));
    };
    let base = url.path().trim_end_matches('/');
    let base = base.trim_end_matches("/chat/completions").to_owned();
    url.set_path(&base);

    let key = key_for(settings, &url, |name| env::var(name).ok())?;
    let key = Some(key.trim()).filter(|it| !it.is_empty());
    let bearer = key.map(|key| ("authorization".into(), format!("Bearer {key}")));
    let headers = Vec::from_iter(bearer.into_iter().chain(settings.headers.clone()));
    let limits = Limits {
        silence: settings.timeout,
        bytes: MOST_EVENT_BYTES,
        idle_connections: settings.concurrency,
    };
    Endpoint::new(url, &headers, limits)
}

/// A key from the environment goes only to the server that it was named for, and never across the
/// internet in the clear.
fn key_for(
    settings: &ServerModel,
    url: &Url,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<String, Error> {
    let is_private = is_private(url);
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
