//! One service's address, key and limits.

use std::{
    env, fmt,
    pin::pin,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use resonant_client::{Endpoint, Failure, Limits, is_private, parse_url};
use resonant_mind::{Error, ErrorKind};
use resonant_store::Quitting;
use serde::{Serialize, de::DeserializeOwned};
use tokio::{runtime::Builder, time::timeout};

use crate::{Service, ServiceKind};

/// A minute of video at 25 frames a second fits.
const MOST_BYTES: usize = 128 << 20;
/// A service that gave no answer is left alone this long, so that each sentence does not wait for it.
const REST: Duration = Duration::from_secs(10);

pub(crate) struct Client {
    pub timeout: Duration,
    endpoint: Endpoint,
    /// A shipped game has no key and never asks, so this is a fault only once it does.
    lacks_its_key: bool,
    resting: Mutex<Option<(Instant, Error)>>,
}

impl Client {
    pub fn new(service: &Service, usual_url: &str) -> Result<Self, Error> {
        let bad = |message: &str| Error::new(ErrorKind::BadInput, message);
        let base = parse_url(service.url.as_deref().unwrap_or(usual_url))
            .ok_or_else(|| bad("a service's url must start with http:// or https://"))?;
        let timeout = Some(service.timeout);
        let timeout = (timeout.filter(|it| !it.is_zero() && it.as_secs() <= 86_400))
            .ok_or_else(|| bad("a service's timeout must be above 0 seconds, and a day at most"))?;

        let from_variable = service.key_variable.as_ref().map(|it| env::var(it).ok());
        let key = service.key.clone().map(Some).or(from_variable);
        if key.is_some() && !is_private(&base) {
            return Err(bad("a key may cross the internet only over https"));
        }
        let header = key.iter().flatten().map(|key| match service.kind {
            ServiceKind::ElevenLabs => ("xi-api-key".into(), key.trim().into()),
            _ => ("authorization".into(), format!("Bearer {}", key.trim())),
        });
        let limits = Limits {
            silence: Duration::from_secs(timeout.as_secs() + 2),
            bytes: MOST_BYTES,
            // Each call has a runtime of its own, which a connection cannot outlive.
            idle_connections: 0,
        };
        Ok(Self {
            timeout,
            endpoint: Endpoint::new(base, &Vec::from_iter(header), limits)?,
            lacks_its_key: key == Some(None),
            resting: Mutex::default(),
        })
    }

    pub fn json<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: Option<&str>,
        body: &impl Serialize,
    ) -> Result<T, Error> {
        self.parse(&self.call(async |it| it.post(path, query, body).await)?)
    }

    pub fn parse<T: DeserializeOwned>(&self, answer: &[u8]) -> Result<T, Error> {
        serde_json::from_slice(answer).map_err(|cause| self.unusable(cause))
    }

    /// Blocks until `request` is answered or the time is up.
    pub fn call<T>(
        &self,
        request: impl AsyncFnOnce(&Endpoint) -> Result<T, Failure>,
    ) -> Result<T, Error> {
        if self.lacks_its_key {
            // The variable's name is not shown, in case the key itself was typed there.
            return Err(self.error(ErrorKind::ServerRefused, "its key_variable is not set"));
        }
        if let Some((_, error)) = self.resting().clone().filter(|it| it.0.elapsed() < REST) {
            return Err(error);
        }
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(ErrorKind::Io.about("cannot start a runtime"))?;
        let answer = runtime.block_on(self.await_answer(request(&self.endpoint)));
        // A name that is still being looked up must not hold the sentence back.
        runtime.shutdown_background();
        let silence = answer.as_ref().err();
        let silence = silence.filter(|it| it.kind() == ErrorKind::ServerUnreachable);
        *self.resting() = silence.map(|error| (Instant::now(), error.clone()));
        answer
    }

    /// An error for an answer that came, and is no good.
    pub fn unusable(&self, cause: impl fmt::Display) -> Error {
        self.error(ErrorKind::BadAnswer, cause)
    }

    async fn await_answer<T>(
        &self,
        request: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Error> {
        let (mut request, started) = (pin!(request), Instant::now());
        while started.elapsed() < self.timeout {
            Quitting::check()?;
            match timeout(Quitting::GLANCE, &mut request).await {
                Ok(Ok(answer)) => return Ok(answer),
                Ok(Err(Failure::Endless)) => {
                    return Err(
                        self.unusable(format!("its answer is over {} MB", MOST_BYTES >> 20))
                    );
                }
                Ok(Err(refusal @ Failure::Refused { .. })) => {
                    return Err(self.error(ErrorKind::ServerRefused, refusal));
                }
                Ok(Err(other)) => return Err(self.error(ErrorKind::ServerUnreachable, other)),
                Err(_) => {}
            }
        }
        let cause = format!("it took longer than {} s", self.timeout.as_secs_f32());
        Err(self.error(ErrorKind::ServerUnreachable, cause))
    }

    fn error(&self, kind: ErrorKind, cause: impl fmt::Display) -> Error {
        let cause = self.endpoint.hide_secrets(cause.to_string());
        Error::new(kind, format!("{self:?}: {cause:.300}"))
    }

    fn resting(&self) -> MutexGuard<'_, Option<(Instant, Error)>> {
        self.resting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the service at {:?}", self.endpoint)
    }
}
