use std::{fmt, sync::Arc, time::Duration};

use async_openai::{config::Config, middleware::HttpRequestFactory};
use futures_util::{StreamExt, stream::BoxStream};
use reqwest::{
    Client, Response, Url,
    header::{HeaderMap, HeaderName, HeaderValue},
    redirect::Policy,
};
use resonant_mind::{Error, ErrorKind};
use resonant_store::is_local_host;
use secrecy::SecretString;
use serde::Serialize;

use crate::{Event, Failure, events, secrets::Secrets};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MOST_REFUSAL_BYTES: usize = 64 << 10;

/// The URL, if it is one for HTTP.
pub fn parse_url(url: &str) -> Option<Url> {
    (Url::parse(url).ok()).filter(|it| matches!(it.scheme(), "http" | "https"))
}

/// Whether what is sent there never crosses the internet in the clear.
pub fn is_private(url: &Url) -> bool {
    url.scheme() == "https" || url.host_str().is_some_and(is_local_host)
}

/// What an [`Endpoint`] puts up with.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// How long the server may send nothing.
    pub silence: Duration,
    /// The size of a whole answer, or of one event of a stream.
    pub bytes: usize,
    /// How many connections are kept for later requests.
    pub idle_connections: usize,
}

/// One server's address and credentials, and the connections to it. Cheap to clone.
#[derive(Clone)]
pub struct Endpoint(Arc<Inner>);

struct Inner {
    base: Url,
    pooled: Client,
    unpooled: Client,
    limits: Limits,
    secrets: Secrets,
}

impl Endpoint {
    /// `headers` go with every request, and are all that is ever sent by way of a key.
    pub fn new(base: Url, headers: &[(String, String)], limits: Limits) -> Result<Self, Error> {
        let sent = header_map(headers)?;
        let client = |idle_connections| {
            let mut builder = Client::builder()
                .default_headers(sent.clone())
                // A redirect would carry custom headers, and the player's words, to another host.
                .redirect(Policy::none())
                .connect_timeout(CONNECT_TIMEOUT)
                .read_timeout(limits.silence)
                .pool_max_idle_per_host(idle_connections);
            if base.host_str().is_some_and(is_local_host) {
                builder = builder.no_proxy();
            }
            (builder.build()).map_err(ErrorKind::Io.about("cannot start an HTTP client"))
        };
        Ok(Self(Arc::new(Inner {
            pooled: client(limits.idle_connections)?,
            unpooled: client(0)?,
            secrets: Secrets::new(&base, headers),
            base,
            limits,
        })))
    }

    /// A client for calls that give the bytes of a whole answer.
    pub fn openai(&self) -> async_openai::Client<Address> {
        self.client(false)
    }

    /// Asks for a chat completion, whether or not `body` asks for a stream.
    pub async fn chat(&self, body: impl Serialize) -> Result<BoxStream<'static, Event>, Failure> {
        let events = self.client(true).chat().create_stream_byot(body).await?;
        Ok(events
            .map(|event| event.unwrap_or_else(|cause| Event::Failed(cause.into())))
            .boxed())
    }

    /// Posts JSON to an API that is not OpenAI's. Each part of `path` is escaped.
    pub async fn post(
        &self,
        path: &[&str],
        query: Option<&str>,
        body: &impl Serialize,
    ) -> Result<Vec<u8>, Failure> {
        let mut url = joined(&self.0.base, path.iter().copied());
        url.set_query(query.or(self.0.base.query()));
        let request = self.0.pooled.post(url).json(body).send();
        self.read(accepted(request.await?).await?).await
    }

    /// The message, without any credential that a server has quoted in it.
    pub fn hide_secrets(&self, message: String) -> String {
        self.0.secrets.hide(message)
    }

    fn client(&self, streams: bool) -> async_openai::Client<Address> {
        let endpoint = self.clone();
        let middleware = tower::service_fn(move |request| {
            let endpoint = endpoint.clone();
            async move {
                let response = accepted(endpoint.send(&request).await?).await?;
                Ok::<_, Failure>(match streams {
                    true => events::strict(response, endpoint.0.limits.bytes),
                    false => http::Response::new(endpoint.read(response).await?).into(),
                })
            }
        });
        let address = Address(self.0.base.clone(), SecretString::default());
        async_openai::Client::build(self.0.pooled.clone(), address).with_http_service(middleware)
    }

    async fn send(&self, request: &HttpRequestFactory) -> Result<Response, Failure> {
        let may_be_stale = self.0.limits.idle_connections > 0;
        match self.0.pooled.execute(request.build().await?).await {
            // The server had closed that connection, and may have closed the rest of the pool too.
            Err(cause) if may_be_stale && !cause.is_connect() && !cause.is_timeout() => {
                Ok(self.0.unpooled.execute(request.build().await?).await?)
            }
            response => Ok(response?),
        }
    }

    async fn read(&self, mut response: Response) -> Result<Vec<u8>, Failure> {
        let mut body = Vec::new();
        read_up_to(self.0.limits.bytes, &mut response, &mut body).await?;
        Ok(body)
    }
}

/// Without the parts of the URL that can hold a key.
impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.base.origin().ascii_serialization())
    }
}

/// async-openai's own configuration reads `OPENAI_API_KEY`, whatever the server. This one has no key.
pub struct Address(Url, SecretString);

impl Config for Address {
    fn headers(&self) -> HeaderMap {
        HeaderMap::new()
    }

    fn url(&self, path: &str) -> String {
        joined(&self.0, path.split('/').skip(1)).into()
    }

    fn query(&self) -> Vec<(&str, &str)> {
        Vec::new()
    }

    fn api_base(&self) -> &str {
        self.0.as_str()
    }

    fn api_key(&self) -> &SecretString {
        &self.1
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Address").finish_non_exhaustive()
    }
}

fn joined<'a>(base: &Url, path: impl Iterator<Item = &'a str>) -> Url {
    let mut url = base.clone();
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().extend(path);
    }
    url
}

fn header_map(headers: &[(String, String)]) -> Result<HeaderMap, Error> {
    let mut map = HeaderMap::new();
    for (name, value) in headers {
        let header = HeaderName::try_from(name).ok();
        let Some((name, mut value)) = header.zip(HeaderValue::try_from(value).ok()) else {
            let message = "the API key or a header holds a character that HTTP does not allow";
            return Err(Error::new(ErrorKind::BadInput, message));
        };
        value.set_sensitive(true);
        map.insert(name, value);
    }
    Ok(map)
}

async fn accepted(mut response: Response) -> Result<Response, Failure> {
    if response.status().is_success() {
        return Ok(response);
    }
    // The status is worth telling even without its reason.
    let mut body = Vec::new();
    (read_up_to(MOST_REFUSAL_BYTES, &mut response, &mut body).await).ok();
    Err(Failure::Refused {
        status: response.status().as_u16(),
        headers: response.headers().clone().into(),
        body: String::from_utf8_lossy(&body).trim().into(),
    })
}

async fn read_up_to(
    most: usize,
    response: &mut Response,
    body: &mut Vec<u8>,
) -> Result<(), Failure> {
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > most {
            return Err(Failure::Endless);
        }
    }
    Ok(())
}
