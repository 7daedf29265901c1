//! Work between turns that keeps the next one quick.

use super::{MOST_LINES, Reasoner, log::Log};
use crate::{
    Author, ContentLevel, Error, ErrorKind, Priority, Stage, Summary, Thinking, View, text,
};

const SUMMARY_TOKENS: usize = 96;
/// The latest lines stay word for word after a summary.
const KEPT_LINES: usize = 4;

impl Reasoner {
    /// Has the model read all of the next turn's prompts that is known already. Gives false if they
    /// have outgrown its context, so that it is time to [`summarise`](Self::summarise).
    pub async fn warm_up(&self, view: &View) -> Result<bool, Error> {
        let estimate = (view.estimate.clone()).filter(|_| self.thinking == Thinking::Quick);
        let mut view = view.clone();
        view.history.infer(estimate.clone(), true);
        let view = &view;
        let mut calls = vec![self.call(Stage::Candidates, view, Log::Private, MOST_LINES)?];
        if let Some(estimate) = estimate.filter(|_| !view.is_answering()) {
            let estimate = view.inferred(&self.prompts, &estimate, true)?;
            calls[0].prompt.push(Author::User, estimate);
        }
        if self.thinking != Thinking::Plain {
            calls.push(self.call(Stage::TheoryOfMind, view, Log::Public, MOST_LINES)?);
        }
        for call in calls {
            match self.model.warm(call).await {
                Err(error) if error.kind() == ErrorKind::ContextFull => return Ok(false),
                outcome => outcome?,
            }
        }
        let mut others = Vec::new();
        for (is_needed, stage, log, template, context) in [
            (
                self.reads(view),
                Stage::Reading,
                Log::Reading,
                "reading.request",
                view.reading_context(),
            ),
            (
                self.looks_up(view),
                Stage::Lookup,
                Log::Lookup,
                "lookup.request",
                view.lookup_context(),
            ),
            (
                !view.wares.is_empty(),
                Stage::Order,
                Log::Alone("order"),
                "order.request",
                view.order_context(),
            ),
        ] {
            if is_needed {
                let mut call = self.call(stage, view, log, MOST_LINES)?;
                call.request = self.prompts.render(template, &context)?;
                others.push(call);
            }
        }
        if view.has_stakes() {
            others.push(self.call(Stage::Guard, view, Log::Blank, 0)?);
        }
        if self.filter.level != ContentLevel::Unjudged {
            others.push(self.call(Stage::Filter, view, Log::Alone("filter"), 0)?);
        }
        if view.is_suggesting {
            others.push(self.call(Stage::Suggestions, view, Log::Alone("suggestions"), 0)?);
        }
        for call in others {
            // Where its examples do not fit, a call goes without them.
            self.model.warm(call).await.ok();
        }
        Ok(true)
    }

    /// Sums up the conversation, to stand in for all but its latest lines. Gives nothing if there
    /// are too few. It reads only what a bystander heard, because Theory of Mind will read it too.
    pub async fn summarise(&self, view: &View) -> Result<Option<Summary>, Error> {
        let recent = view.history.recent(usize::MAX).len();
        if recent < 2 {
            return Ok(None);
        }
        let context = view.public_context();
        let fields = vec![self.field("summary", "summary", &context, SUMMARY_TOKENS)?];
        let request = self.prompts.render("summary.request", &context)?;
        let values = self
            .ask((Stage::Summary, view, Log::Public), request, |mut call| {
                // Prompts grow for as long as it is put off.
                call.priority = call.priority.max(Priority::Normal);
                self.model.fill(call, fields.clone())
            })
            .await?;
        let text = text::spoken_part(&values.concat(), &[], usize::MAX);
        if text.is_empty() {
            let message = "the language model wrote no summary";
            return Err(Error::new(ErrorKind::ModelFailed, message));
        }
        let lines = view.history.recollections().len() - KEPT_LINES.min(recent / 2);
        Ok(Some(Summary { text, lines }))
    }
}
