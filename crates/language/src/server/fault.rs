//! What went wrong with a request, and whether to send it again.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use resonant_client::Failure;
use resonant_mind::ErrorKind;
use serde_json::Value;

/// How servers say that a prompt is too long.
const OVERFLOW: [&str; 8] = [
    "context_length",
    "context_size",
    "context length",
    "context size",
    "context window",
    "maximum model length",
    "prompt is too long",
    "input is too long",
];
/// Only this code says that waiting will not help. Gemini has the same message for a minute's limit.
const SPENT_QUOTA: &str = "insufficient_quota";

/// Its message may quote a key, so only [`Server::error`](super::Server::error) shows it.
pub(super) struct Fault {
    pub kind: ErrorKind,
    pub message: String,
    pub remedy: Remedy,
}

pub(super) enum Remedy {
    None,
    /// It may pass, after the wait that the server asks for, if any.
    Wait(Option<Duration>),
    /// The request was refused as invalid, in these words, which may name a parameter.
    Reword(String),
}

impl Fault {
    pub fn fatal(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            remedy: Remedy::None,
        }
    }

    pub fn broke_off() -> Self {
        Self {
            remedy: Remedy::Wait(None),
            ..Self::fatal(ErrorKind::ServerUnreachable, "the answer broke off")
        }
    }

    /// An error that came with a status of success.
    pub fn in_body(body: &Value) -> Self {
        Self::refusal(200, &HeaderMap::new(), body)
    }

    /// Reads an error body of any shape.
    fn refusal(status: u16, headers: &HeaderMap, body: &Value) -> Self {
        let body = body.get(0).unwrap_or(body);
        let error = body.get("error").filter(|it| !it.is_null()).unwrap_or(body);
        let status = match (status, error["code"].as_u64()) {
            (200..300, Some(code @ 400..600)) => code as u16,
            _ => status,
        };
        let said = [&error["message"], &error["detail"], error];
        let said = said.into_iter().find_map(Value::as_str);
        let mut said = said.map_or_else(|| error.to_string(), Into::into);
        // OpenRouter passes on the provider's own words here.
        if let Some(raw) = error["metadata"]["raw"].as_str() {
            said = format!("{said}: {raw}");
        }

        let whole = error.to_string().to_lowercase();
        let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| whole.contains(phrase));
        let forbidden = header(headers, "x-should-retry") == Some("false");
        let passes = matches!(status, 408 | 409 | 429 | 500 | 502..)
            || mentions(&["server_error", "rate_limit"]) && status < 300;
        let mut kind = ErrorKind::ServerRefused;
        let remedy = if matches!(status, 401..=403) || mentions(&[SPENT_QUOTA]) {
            Remedy::None
        } else if status != 429 && mentions(&OVERFLOW) {
            kind = ErrorKind::ContextFull;
            Remedy::None
        } else if passes && !forbidden {
            Remedy::Wait(retry_after(headers, SystemTime::now()).or_else(|| retry_delay(error)))
        } else if matches!(status, 200 | 400 | 422 | 501) {
            Remedy::Reword(format!("{} {said}", error["param"]))
        } else if status == 404 && mentions(&["requested parameters"]) {
            // OpenRouter has no provider that takes them all, and does not say which is too much.
            Remedy::Reword("seed temperature".into())
        } else {
            Remedy::None
        };
        Self {
            kind,
            message: format!("{} (HTTP {status})", said.trim()),
            remedy,
        }
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        match &failure {
            Failure::Refused {
                status,
                headers,
                body,
            } => {
                let body = serde_json::from_str(body).unwrap_or_else(|_| body.as_str().into());
                Self::refusal(*status, headers, &body)
            }
            // Whoever has waited out a silence should not wait it out again.
            Failure::Silent => Self::fatal(ErrorKind::ServerUnreachable, failure.to_string()),
            Failure::Endless => Self::fatal(ErrorKind::ModelFailed, failure.to_string()),
            Failure::Unreachable(_) | Failure::BrokeOff(_) => Self {
                message: failure.to_string(),
                ..Self::broke_off()
            },
        }
    }
}

/// Google's APIs name the wait among an error's details, as in `"17.5s"`.
fn retry_delay(error: &Value) -> Option<Duration> {
    let mut details = error["details"].as_array()?.iter();
    let delay = details.find_map(|it| it["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}

fn retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let number = |name, unit: f64| {
        let count = header(headers, name)?.parse::<f64>().ok();
        let seconds = count.filter(|count| *count >= 0.)? * unit;
        Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    };
    let date = |name| httpdate::parse_http_date(header(headers, name)?).ok();
    // A player's clock may be wrong, so a date is measured against the server's own.
    let until_date = || (date("retry-after")?.duration_since(date("date").unwrap_or(now))).ok();
    number("retry-after-ms", 1e-3)
        .or_else(|| number("retry-after", 1.))
        .or_else(until_date)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_retry_after_is_read() {
        let now = httpdate::parse_http_date("Fri, 01 May 2026 12:00:00 GMT").unwrap();
        let soon = ("retry-after", "Fri, 01 May 2026 12:00:09 GMT");
        for (given, millis) in [
            (&[("retry-after", "2")][..], Some(2000)),
            (&[("retry-after", "0.25")], Some(250)),
            (&[("retry-after", "2"), ("retry-after-ms", "40")], Some(40)),
            (&[soon], Some(9000)),
            (
                &[soon, ("date", "Fri, 01 May 2026 12:00:08 GMT")],
                Some(1000),
            ),
            (&[("retry-after", "1e99")], Some(Duration::MAX.as_millis())),
            (&[("retry-after", "-1")], None),
            (&[("retry-after", "NaN")], None),
        ] {
            let parse =
                |&(name, value): &(&str, &str)| (name.parse().unwrap(), value.parse().unwrap());
            let wait = retry_after(&given.iter().map(parse).collect(), now);
            assert_eq!(wait.map(|wait| wait.as_millis()), millis, "{given:?}");
        }
    }
}
