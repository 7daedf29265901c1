//! OpenAI-compatible servers. They cannot continue a stem or share a cache between branches, so
//! every answer is a JSON object, and alternatives are separate requests that go out together.

pub(crate) mod answer;
mod bill;
mod dialect;
mod endpoint;
mod exchange;
mod fault;
mod form;
mod queue;
mod reply;

use std::{
    fmt,
    sync::atomic::{AtomicBool, Ordering},
};

use futures_util::future::try_join_all;
use resonant_client::Endpoint;
use resonant_mind::{
    Answer, Call, Draft, Error, ErrorKind, Field, LanguageModel, Meter, Stream, Wording, text,
};

use self::{dialect::Lessons, exchange::Exchange, fault::Fault, form::Form, queue::Queue};
use crate::ServerModel;

pub(crate) struct Server {
    settings: ServerModel,
    endpoint: Endpoint,
    queue: Queue,
    lessons: Lessons,
    /// Whether its last answer had no cost, stated or worked out.
    is_unpriced: AtomicBool,
}

impl Server {
    pub fn new(settings: &ServerModel) -> Result<Self, Error> {
        let refuse = |message| Err(Error::new(ErrorKind::BadInput, message));
        if settings.concurrency == 0 {
            return refuse("a server's concurrency must be at least 1");
        }
        if !(settings.prices.iter().flatten()).all(|price| (0.0..f64::INFINITY).contains(price)) {
            return refuse("a server's prices must be finite and not negative");
        }
        Ok(Self {
            settings: settings.clone(),
            endpoint: endpoint::of(settings)?,
            queue: Queue::new(settings.concurrency),
            lessons: Lessons::default(),
            is_unpriced: AtomicBool::new(false),
        })
    }

    /// An error that is safe to show. Some servers quote the key that they refuse.
    fn error(&self, fault: &Fault) -> Error {
        let cause = self.endpoint.hide_secrets(fault.message.clone());
        let url = self.settings.public_url();
        Error::new(fault.kind, format!("the server at {url}: {cause:.500}"))
    }

    /// A cap on a cost that nobody knows would never trip.
    fn check_budget(&self, meter: &Meter) -> Result<(), Error> {
        if meter.caps_cost() && self.is_unpriced.load(Ordering::Relaxed) {
            let cause = "it does not state costs, so a cap on cost needs `with_prices`";
            return Err(self.error(&Fault::fatal(ErrorKind::OverBudget, cause)));
        }
        meter.check()
    }

    async fn ask(&self, form: Form<'_>, stream: Option<&Stream>) -> Result<Vec<String>, Error> {
        if form.keys.is_empty() {
            return Ok(Vec::new());
        }
        Exchange::new(self, form, stream).run().await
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
            let requests = drafts.iter().enumerate().map(|(index, fields)| {
                self.ask(Form::of_fields(&call, index, fields), stream.as_ref())
            });
            try_join_all(requests).await
        })
    }

    fn fill(&self, call: Call, fields: Vec<Field>) -> Answer<'_, Vec<String>> {
        Box::pin(async move { self.ask(Form::of_fields(&call, 0, &fields), None).await })
    }

    fn judge(
        &self,
        call: Call,
        texts: Vec<Wording>,
        questions: Vec<Wording>,
    ) -> Answer<'_, Vec<Vec<f32>>> {
        Box::pin(async move {
            let requests = texts.iter().enumerate().map(|(index, text)| {
                self.ask(Form::of_questions(&call, index, text, &questions), None)
            });
            let read = |scores: &Vec<String>| scores.iter().map(|it| text::score(it)).collect();
            Ok(try_join_all(requests).await?.iter().map(read).collect())
        })
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.settings.fmt(f)
    }
}
