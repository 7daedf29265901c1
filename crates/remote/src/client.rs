//! One service's address, key and limits.

use std::{
    env, fmt,
    io::Read,
    sync::{Mutex, MutexGuard, OnceLock, PoisonError},
    time::{Duration, Instant},
};

use reqwest::{
    Url,
    blocking::RequestBuilder,
    header::{CONTENT_TYPE, HeaderValue},
    redirect::Policy,
};
use resonant_mind::{Error, ErrorKind};
use resonant_store::is_local_host;
use serde::{Serialize, de::DeserializeOwned};

use crate::{Service, ServiceKind};

/// A minute of video at 25 frames a second fits.
const MOST_BYTES: u64 = 128 << 20;
const MOST_REFUSAL_BYTES: u64 = 64 << 10;
/// A service that gave no answer is left alone this long, so that each sentence does not wait for it.
const REST: Duration = Duration::from_secs(10);

pub(crate) struct Client {
    pub timeout: Duration,
    base: Url,
    /// The header's name, and the key.
    key: Result<Option<(&'static str, String)>, Error>,
    /// Made on first use, since it may not be made on an async thread.
    http: OnceLock<Result<reqwest::blocking::Client, Error>>,
    resting: Mutex<Option<(Instant, Error)>>,
}

impl Client {
    pub fn new(service: &Service, usual_url: &str) -> Result<Self, Error> {
        let bad = |message: &str| Error::new(ErrorKind::BadInput, message);
        let base = Url::parse(service.url.as_deref().unwrap_or(usual_url)).ok();
        let base = (base.filter(|it| matches!(it.scheme(), "http" | "https")))
            .ok_or_else(|| bad("a service's url must start with http:// or https://"))?;
        let timeout = Some(service.timeout);
        let timeout = (timeout.filter(|it| !it.is_zero() && it.as_secs() <= 86_400))
            .ok_or_else(|| bad("a service's timeout must be above 0 seconds, and a day at most"))?;

        // The variable's name is not shown, in case the key itself was typed there.
        let from_variable = |name| env::var(name).map_err(|_| bad("its key_variable is not set"));
        let key =
            (service.key.clone().map(Ok)).or(service.key_variable.as_ref().map(from_variable));
        let has_key = key.is_some();
        if has_key && base.scheme() == "http" && !base.host_str().is_some_and(is_local_host) {
            return Err(bad("a key may cross the internet only over https"));
        }
        let header = match service.kind {
            ServiceKind::ElevenLabs => "xi-api-key",
            _ => "authorization",
        };
        Ok(Self {
            timeout,
            base,
            // A shipped game has no key, and never asks.
            key: key
                .transpose()
                .map(|it| it.map(|key| (header, key.trim().into()))),
            http: OnceLock::new(),
            resting: Mutex::default(),
        })
    }

    pub fn json<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T, Error> {
        self.parse(&self.post_json(path, None, body)?)
    }

    pub fn parse<T: DeserializeOwned>(&self, answer: &[u8]) -> Result<T, Error> {
        serde_json::from_slice(answer).map_err(|cause| self.unusable(cause))
    }

    pub fn post_json(
        &self,
        path: &[&str],
        query: Option<&str>,
        body: &impl Serialize,
    ) -> Result<Vec<u8>, Error> {
        let body = serde_json::to_vec(body).map_err(ErrorKind::BadInput.about("a request"))?;
        self.post(path, query, |it| {
            it.header(CONTENT_TYPE, "application/json").body(body)
        })
    }

    /// Each part of `path` is escaped.
    pub fn post(
        &self,
        path: &[&str],
        query: Option<&str>,
        fill: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Vec<u8>, Error> {
        if let Some((_, error)) = self.resting().clone().filter(|it| it.0.elapsed() < REST) {
            return Err(error);
        }
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        url.set_query(query.or(self.base.query()));
        let answer = self.exchange(fill(self.request(url)?));
        let silence = answer
            .as_ref()
            .err()
            .filter(|it| it.kind() == ErrorKind::ServerUnreachable);
        *self.resting() = silence.map(|error| (Instant::now(), error.clone()));
        answer
    }

    /// An error for an answer that came, and is no good.
    pub fn unusable(&self, cause: impl fmt::Display) -> Error {
        self.error(ErrorKind::BadAnswer, cause)
    }

    fn request(&self, url: Url) -> Result<RequestBuilder, Error> {
        let http = self.http.get_or_init(|| {
            // A redirect would carry the key, and a player's voice, to another host.
            let builder = reqwest::blocking::Client::builder().redirect(Policy::none());
            // A connection that the service has closed would cost a sentence its voice.
            let builder = builder.pool_max_idle_per_host(0);
            let builder = if url.host_str().is_some_and(is_local_host) {
                builder.no_proxy()
            } else {
                builder
            };
            (builder.build()).map_err(ErrorKind::Io.about("cannot start an HTTP client"))
        });
        let request = http.clone()?.post(url).timeout(self.timeout);
        let key = self
            .key
            .as_ref()
            .map_err(|it| self.error(ErrorKind::ServerRefused, it))?;
        let Some((header, key)) = key else {
            return Ok(request);
        };
        let scheme = if *header == "authorization" {
            "Bearer "
        } else {
            ""
        };
        let mut value = HeaderValue::try_from(format!("{scheme}{key}"))
            .map_err(|_| self.error(ErrorKind::BadInput, "its key cannot go in a header"))?;
        value.set_sensitive(true);
        Ok(request.header(*header, value))
    }

    fn exchange(&self, request: RequestBuilder) -> Result<Vec<u8>, Error> {
        let started = Instant::now();
        let silent = |otherwise: &str| match started.elapsed() < self.timeout {
            true => self.error(ErrorKind::ServerUnreachable, otherwise),
            false => {
                let cause = format!("it took longer than {} s", self.timeout.as_secs_f32());
                self.error(ErrorKind::ServerUnreachable, cause)
            }
        };
        let response = request.send().map_err(|_| silent("it does not answer"))?;
        let (status, mut body) = (response.status(), Vec::new());
        if !status.is_success() {
            // The status is worth telling even without its reason.
            response
                .take(MOST_REFUSAL_BYTES)
                .read_to_end(&mut body)
                .ok();
            let reason = String::from_utf8_lossy(&body);
            return Err(self.error(
                ErrorKind::ServerRefused,
                format!("{status}: {}", reason.trim()),
            ));
        }
        let read = response.take(MOST_BYTES + 1).read_to_end(&mut body);
        match read.map_err(|_| silent("its answer broke off"))? as u64 {
            ..=MOST_BYTES => Ok(body),
            _ => Err(self.unusable(format!("its answer is over {} MB", MOST_BYTES >> 20))),
        }
    }

    /// Some services quote the key that they refuse.
    fn error(&self, kind: ErrorKind, cause: impl fmt::Display) -> Error {
        let mut cause = cause.to_string();
        if let Ok(Some((_, key))) = &self.key
            && !key.is_empty()
        {
            cause = cause.replace(key, "<key>");
        }
        Error::new(kind, format!("{self:?}: {cause:.300}"))
    }

    fn resting(&self) -> MutexGuard<'_, Option<(Instant, Error)>> {
        self.resting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Without the parts of the URL that can hold a key.
impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "the service at {}",
            self.base.origin().ascii_serialization()
        )
    }
}
