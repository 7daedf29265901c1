//! Whether a line ends the conversation. Ending a scene by mistake is worse than going on, so the model
//! must say so both in the scene and of the line alone.

use minijinja::context;

use super::{Reasoner, editor::Editor, likeliest, log::Log};
use crate::{Candidate, Error, Shape, Stage, Thinking};

impl Reasoner {
    /// Whether each draft says if it takes leave. A player should not wait while a slow model does that.
    pub(super) fn drafts_tell_of_leaving(&self) -> bool {
        self.thinking == Thinking::Paper || !self.model.is_slow()
    }

    pub(super) fn may_take_leave(&self, line: &Candidate) -> bool {
        line.leaves || !self.drafts_tell_of_leaving()
    }

    /// `draft` is the index of `line`.
    pub(super) async fn takes_leave(
        &self,
        editor: &Editor,
        draft: usize,
        line: &Candidate,
    ) -> Result<bool, Error> {
        let view = &editor.plan.view;
        let seems_to = (self.does(Stage::Farewell, view, &line.text, "leaves")).await?;
        if !seems_to || line.leaves {
            return Ok(seems_to);
        }
        let said = self.put_forward(draft, line, &editor.context)?;
        let context = context! { draft, ..editor.context.clone() };
        let mut field = self.choice("reply", "leaves", &context, Shape::no_or_yes())?;
        let stem = [&said.stem, &field.stem].map(|it| it.segments().to_vec());
        field.stem = stem.into_iter().flatten().collect();
        field.description = said.description.then(field.description);
        let (place, request) = (
            (Stage::Farewell, view, Log::Private),
            self.reply_request(&context)?,
        );
        Ok(likeliest(&self.weigh(place, request, &[field]).await?[0]) == 1)
    }
}
