//! OpenAI-compatible servers. They cannot continue a stem or share a cache between branches, so
//! every answer is a JSON object, and alternatives are separate requests that go out together.

mod answer;

use std::{error::Error as _, fmt, iter, time::Duration};

use async_openai::{Client, config::OpenAIConfig, error::OpenAIError};
use futures_util::{StreamExt, future::try_join_all};
use resonant_mind::{
    Answer, Author, Call, Draft, Error, ErrorKind, Field, LanguageModel, Segment, Stream, Text,
    derive_seed,
};
use serde_json::{Map, Value, json};

use crate::ServerModel;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Room for an answer's keys and punctuation, and for a model that does not keep it short.
const SPARE_TOKENS: usize = 200;
/// A server that ignores the token cap is cut off here.
const MAX_ANSWER_BYTES: usize = 1 << 18;

pub(crate) struct Server {
    client: Client<OpenAIConfig>,
    settings: ServerModel,
}

/// One key of the JSON object that a request asks for.
struct Key<'a> {
    name: String,
    kind: &'static str,
    description: &'a Text,
}

impl Server {
    pub fn new(settings: &ServerModel) -> Result<Self, Error> {
        let key = settings.key.trim();
        if !key.chars().all(|c| c.is_ascii_graphic()) {
            return Err(Error::new(
                ErrorKind::BadInput,
                "the API key holds a space or an unusual character",
            ));
        }
        let url = reqwest::Url::parse(&settings.url)
            .ok()
            .filter(|url| url.scheme().starts_with("http"));
        let url = url.ok_or_else(|| {
            let message = format!(
                "{:?} is not a URL such as http://localhost:8080/v1",
                settings.url
            );
            Error::new(ErrorKind::BadInput, message)
        })?;
        let http = reqwest::Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(settings.timeout)
            // llama-server closes a connection after a stream, which loses a request that reuses it.
            .pool_max_idle_per_host(0)
            .build()
            .map_err(ErrorKind::Io.about("cannot start an HTTP client"))?;
        let config = OpenAIConfig::new()
            .with_api_base(url.as_str().trim_end_matches('/'))
            .with_api_key(key);
        Ok(Self {
            client: Client::build(http, config),
            settings: settings.clone().with_key(key),
        })
    }

    async fn write(
        &self,
        call: &Call,
        index: usize,
        fields: &[Field],
        stream: Option<&Stream>,
    ) -> Result<Vec<String>, Error> {
        let keys = fields.iter().map(|field| Key {
            name: field.name.into(),
            kind: "string",
            description: &field.description,
        });
        let tokens = fields.iter().map(|field| field.max_tokens).sum();
        let request = self.request(
            call,
            index,
            "Answer with a JSON object of strings:".into(),
            &keys.collect::<Vec<_>>(),
            tokens,
        );
        let values = |object: &Map<String, Value>| -> Vec<String> {
            fields
                .iter()
                .map(|field| answer::text(object.get(field.name)))
                .collect()
        };
        let mut streamed = vec![String::new(); fields.len()];
        let on_growth = |content: &str| {
            let Some((stream, object)) = stream.zip(answer::object(content)) else {
                return;
            };
            for (field, value) in values(&object).into_iter().enumerate() {
                if value.len() > streamed[field].len() {
                    stream(index, field, &value);
                    streamed[field] = value;
                }
            }
        };
        Ok(values(&self.ask(request, on_growth).await?))
    }

    async fn score(
        &self,
        call: &Call,
        index: usize,
        text: &Text,
        questions: &[Text],
    ) -> Result<Vec<f32>, Error> {
        let keys: Vec<_> = (questions.iter().zip(1..))
            .map(|(description, number)| Key {
                name: format!("q{number}"),
                kind: "integer",
                description,
            })
            .collect();
        let how = "\nAnswer with a JSON object that scores each question from 0 (clearly no) to 10 (clearly yes):";
        let lead = text
            .segments()
            .iter()
            .cloned()
            .chain([Segment::Trusted(how.into())])
            .collect();
        let object = self
            .ask(self.request(call, index, lead, &keys, 0), |_| ())
            .await?;
        Ok(keys
            .iter()
            .map(|key| answer::score(object.get(&key.name)))
            .collect())
    }

    fn request(&self, call: &Call, index: usize, lead: Text, keys: &[Key], tokens: usize) -> Value {
        let mut prompt = call
            .prompt
            .clone()
            .with(Author::User, call.request.clone())
            .with(Author::User, lead);
        for key in keys {
            let label = iter::once(Segment::Trusted(format!("\"{}\": ", key.name)));
            prompt.push(
                Author::User,
                label
                    .chain(key.description.segments().iter().cloned())
                    .collect(),
            );
        }
        let messages = prompt.messages().iter();
        let messages = messages.map(
            |message| json!({ "role": message.author.role(), "content": message.text.to_string() }),
        );
        let properties: Map<_, _> = keys
            .iter()
            .map(|key| (key.name.clone(), json!({ "type": key.kind })))
            .collect();
        let required: Vec<_> = keys.iter().map(|key| &key.name).collect();
        let schema = json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
        json!({
            "model": self.settings.model,
            "messages": Vec::from_iter(messages),
            "temperature": call.temperature,
            "seed": derive_seed(call.seed, index) % i32::MAX as u64,
            "max_tokens": tokens + SPARE_TOKENS,
            "stream": true,
            "response_format": { "type": "json_schema", "json_schema": { "name": "answer", "strict": true, "schema": schema } },
        })
    }

    /// Chunks are read as plain JSON, because servers differ from OpenAI's types in small ways.
    async fn ask(
        &self,
        request: Value,
        mut on_growth: impl FnMut(&str),
    ) -> Result<Map<String, Value>, Error> {
        let chunks = self
            .client
            .chat()
            .create_stream_byot::<_, Value>(request)
            .await;
        let mut chunks = chunks.map_err(|cause| self.explain(cause))?;
        let mut content = String::new();
        let mut finished = false;
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|cause| self.explain(cause))?;
            if !chunk["error"].is_null() {
                return Err(self.error(ErrorKind::ServerRefused, &answer::complaint(&chunk)));
            }
            let choice = &chunk["choices"][0];
            finished |= choice["finish_reason"]
                .as_str()
                .is_some_and(|reason| !reason.is_empty());
            content += choice["delta"]["content"].as_str().unwrap_or_default();
            if content.len() > MAX_ANSWER_BYTES {
                return Err(self.error(ErrorKind::ModelFailed, "the answer does not end"));
            }
            on_growth(&content);
        }
        match answer::object(&content) {
            Some(_) if !finished && !content.contains('}') => {
                Err(self.error(ErrorKind::ServerUnreachable, "the answer broke off"))
            }
            Some(object) => Ok(object),
            None => Err(self.error(
                ErrorKind::ModelFailed,
                &format!("the answer is not a JSON object: {content:?}"),
            )),
        }
    }

    fn explain(&self, cause: OpenAIError) -> Error {
        match cause {
            OpenAIError::Reqwest(cause) => {
                let root = iter::successors(cause.source(), |&cause| cause.source()).last();
                let cause = root.map_or_else(|| cause.to_string(), ToString::to_string);
                self.error(ErrorKind::ServerUnreachable, &format!("no answer: {cause}"))
            }
            OpenAIError::StreamError(cause) => {
                self.error(ErrorKind::ServerUnreachable, &cause.to_string())
            }
            // Many servers shape their errors differently from OpenAI.
            OpenAIError::JSONDeserialize(_, body) => {
                let complaint =
                    serde_json::from_str(&body).map_or(body, |body| answer::complaint(&body));
                self.error(ErrorKind::ServerRefused, &complaint)
            }
            cause => self.error(ErrorKind::ServerRefused, &cause.to_string()),
        }
    }

    /// Some servers quote the key that they refuse.
    fn error(&self, kind: ErrorKind, cause: &str) -> Error {
        let ServerModel { url, key, .. } = &self.settings;
        let message = format!("the server at {url}: {cause}");
        let message = if key.is_empty() {
            message
        } else {
            message.replace(key, "<key>")
        };
        Error::new(kind, format_args!("{message:.500}"))
    }
}

impl LanguageModel for Server {
    fn generate(
        &self,
        call: Call,
        drafts: Vec<Draft>,
        stream: Option<Stream>,
    ) -> Answer<'_, Vec<Vec<String>>> {
        Box::pin(async move {
            let drafts = drafts.iter().enumerate();
            try_join_all(
                drafts.map(|(index, draft)| self.write(&call, index, draft, stream.as_ref())),
            )
            .await
        })
    }

    fn fill(&self, call: Call, fields: Vec<Field>) -> Answer<'_, Vec<String>> {
        Box::pin(async move { self.write(&call, 0, &fields, None).await })
    }

    fn judge(
        &self,
        call: Call,
        texts: Vec<Text>,
        questions: Vec<Text>,
    ) -> Answer<'_, Vec<Vec<f32>>> {
        Box::pin(async move {
            let texts = texts.iter().enumerate();
            try_join_all(texts.map(|(index, text)| self.score(&call, index, text, &questions)))
                .await
        })
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.settings.fmt(f)
    }
}
