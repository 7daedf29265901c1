//! One form, sent until it is answered or there is no point in sending it again.

use std::{sync::atomic::Ordering, time::Duration};

use resonant_mind::{Error, ErrorKind, Stream};
use tokio::time::{sleep, timeout};

use super::{
    Server, answer,
    bill::Bill,
    dialect::{Concession, Dialect},
    fault::{Fault, Remedy},
    form::Form,
    reply::Reply,
};

const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
/// Nobody in a conversation waits longer than this, so a server that asks for more is an error.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60);

pub(super) struct Exchange<'a> {
    server: &'a Server,
    form: Form<'a>,
    stream: Option<&'a Stream>,
    /// What `stream` has been given of each field.
    streamed: Vec<String>,
}

impl<'a> Exchange<'a> {
    pub fn new(server: &'a Server, form: Form<'a>, stream: Option<&'a Stream>) -> Self {
        let streamed = vec![String::new(); form.keys.len()];
        Self {
            server,
            form,
            stream,
            streamed,
        }
    }

    pub async fn run(mut self) -> Result<Vec<String>, Error> {
        let Server {
            settings,
            queue,
            lessons,
            ..
        } = self.server;
        let place = queue.admit(self.form.call.priority)?;
        let mut retries = 0;
        loop {
            let turn = queue.turn(place).await;
            self.server.check_budget(&self.form.call.meter)?;
            let dialect = lessons.dialect();
            let mut fault = match self.attempt(dialect).await {
                Ok(Some(values)) => return Ok(values),
                Ok(None) => continue,
                Err(fault) => fault,
            };
            let mut backoff = Duration::ZERO;
            let may_help = match &fault.remedy {
                Remedy::None => false,
                Remedy::Reword(complaint) => (dialect.refused_in(complaint))
                    .is_some_and(|refused| lessons.concede(dialect, refused)),
                Remedy::Wait(Some(wait)) if *wait > LONGEST_RETRY_AFTER => {
                    fault.message += &format!("; it asks for a wait of {} s", wait.as_secs());
                    false
                }
                Remedy::Wait(asked) => {
                    match asked {
                        Some(wait) => queue.pause(*wait),
                        None => backoff = jittered(settings.backoff, retries),
                    }
                    retries += 1;
                    retries <= settings.retries
                }
            };
            let error = self.server.error(&fault);
            if !may_help || self.has_streamed() {
                return Err(error);
            }
            tracing::debug!(%error, "sending a request again");
            if !backoff.is_zero() {
                drop(turn);
                sleep(backoff).await;
            }
        }
    }

    /// Gives `None` when the model only reasoned, and will be asked in another way.
    async fn attempt(&mut self, dialect: Dialect) -> Result<Option<Vec<String>>, Fault> {
        let Server {
            settings, endpoint, ..
        } = self.server;
        let body = self.form.body(settings, dialect);
        let prices = settings.prices.unwrap_or_default();
        let mut bill = Bill::open(self.form.call, self.form.prompt_bytes(), prices);
        let talk = async {
            let events = endpoint.chat(body).await?;
            let on_growth = |content: &str| {
                if self.stream.is_some() {
                    let values = answer::so_far(content, &self.names());
                    self.show(&values.unwrap_or_default());
                }
            };
            bill.reply.read(events, on_growth).await
        };
        let late = |_| Fault::fatal(ErrorKind::ServerUnreachable, "the answer took too long");
        let outcome = timeout(settings.answer_timeout, talk).await.map_err(late)?;
        bill.was_read = outcome.is_ok();
        outcome?;
        let is_unpriced = settings.prices.is_none() && !bill.reply.usage["cost"].is_number();
        self.server
            .is_unpriced
            .store(is_unpriced, Ordering::Relaxed);
        self.conclude(&bill.reply, dialect)
    }

    fn conclude(&mut self, reply: &Reply, dialect: Dialect) -> Result<Option<Vec<String>>, Fault> {
        let (names, lessons) = (self.names(), &self.server.lessons);
        let is_blank = reply.content.trim().is_empty();
        let whole = answer::whole(&reply.content, &names);
        let values = if reply.hit_the_cap() {
            answer::so_far(&reply.content, &names)
        } else if !reply.is_whole {
            // Only an object that was streamed to its closing brace has survived a break.
            let opened = answer::so_far(&reply.content, &names);
            Some(opened.and(whole).ok_or_else(Fault::broke_off)?)
        } else if is_blank {
            answer::misplaced(&reply.reasoning, &names)
        } else {
            whole.or_else(|| answer::so_far(&reply.content, &names))
        };

        let lacks_its_end = values
            .as_ref()
            .and_then(|it| it.last())
            .is_none_or(String::is_empty);
        let ran_out = reply.hit_the_cap() && lacks_its_end;
        let hid_its_tokens = ran_out && is_blank && reply.usage["completion_tokens"] != 0;
        let reasoned = reply.has_reasoning() || hid_its_tokens;
        // Reasoning whose opening tag was in the prompt looks like prose until it closes.
        let may_have_reasoned = reasoned || ran_out && values.is_none() && !is_blank;
        let adapted = may_have_reasoned && lessons.concede(dialect, Concession::Reasoning)
            || ran_out && reasoned && lessons.concede(dialect, Concession::Room);
        if ran_out && adapted && !self.has_streamed() {
            return Ok(None);
        }

        let values = values.ok_or_else(|| unanswered(reply, reasoned))?;
        if !(values.iter().zip(&self.streamed)).all(|(value, shown)| value.starts_with(shown)) {
            return Err(Fault::fatal(
                ErrorKind::ModelFailed,
                "the model took back its answer",
            ));
        }
        self.show(&values);
        Ok(Some(values))
    }

    fn show(&mut self, values: &[String]) {
        let Some(stream) = self.stream else { return };
        for (field, (value, shown)) in values.iter().zip(&mut self.streamed).enumerate() {
            if value.len() > shown.len() && value.starts_with(&*shown) {
                stream(self.form.index, field, value);
                shown.clone_from(value);
            }
        }
    }

    fn names(&self) -> Vec<&str> {
        self.form.keys.iter().map(|key| &*key.name).collect()
    }

    fn has_streamed(&self) -> bool {
        self.streamed.iter().any(|shown| !shown.is_empty())
    }
}

/// Why a reply holds no answer. Reasoning is not quoted, since errors are shown and logged.
fn unanswered(reply: &Reply, reasoned: bool) -> Fault {
    let failed = |message: &str| Fault::fatal(ErrorKind::ModelFailed, message);
    if !reply.refusal.is_empty() {
        failed(&format!("the model refused: {}", reply.refusal))
    } else if reply.finish_reason == "content_filter" {
        failed("a content filter withheld the answer")
    } else if reasoned {
        failed("the model reasoned, but gave no JSON object")
    } else if reply.hit_the_cap() && !reply.content.trim().is_empty() {
        failed("the token cap came before any JSON object")
    } else if reply.content.trim().is_empty() {
        let message = "the answer is empty, which is how some servers meet too long a prompt";
        Fault::fatal(ErrorKind::ContextFull, message)
    } else {
        failed(&format!(
            "the answer is not a JSON object: {}",
            reply.content
        ))
    }
}

fn jittered(first: Duration, retries: u32) -> Duration {
    let longest = first.saturating_mul(2_u32.saturating_pow(retries));
    longest
        .min(LONGEST_BACKOFF)
        .mul_f64(0.5 + fastrand::f64() / 2.)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backoff_doubles_to_a_limit_and_varies() {
        for (retries, longest) in [(0, 500), (1, 1000), (3, 4000), (99, 8000)] {
            let waits =
                [(); 50].map(|()| jittered(Duration::from_millis(500), retries).as_millis());
            assert!(
                waits
                    .iter()
                    .all(|wait| (longest / 2..=longest).contains(wait))
            );
            assert!(waits.iter().any(|wait| *wait != waits[0]));
        }
    }
}
