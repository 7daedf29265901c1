//! Telling whether the chosen line does something, and what.

use minijinja::context;

use super::{ENDS_OF_AN_EMOTION, Reasoner};
use crate::{
    Action, Deed, Error, Recollection, Shape, Stage, Text, View, bargain::Bargain, log::Log, text,
};

const ARGUMENT_TOKENS: usize = 12;
/// A number must have been spoken within this many lines, and a deed is not repeated within them.
const RECENT_LINES: usize = 6;
const SURE: f32 = 0.5;

impl Reasoner {
    /// The deed that `words` commit the agent to. It reads only what was said, since a private goal
    /// would make the model see what it hopes for.
    pub async fn deed(&self, view: &View, words: &str) -> Result<Option<Deed>, Error> {
        let recent = view.history.recent(usize::MAX);
        let recent = &recent[recent.len().saturating_sub(RECENT_LINES)..];
        let spoken = recent.iter().map(Recollection::words).chain([words]);
        let mut spoken = Vec::from_iter(spoken.flat_map(text::numbers));
        let terms = Bargain::new(&self.prompts)?.terms(recent, words);
        let numbers_to_agree = |action: &Action| {
            let numbers = action
                .arguments
                .iter()
                .filter(|it| it.is_number() && it.is_required);
            numbers.filter(|_| !action.is_one_sided).count()
        };
        let mut possible = view.actions.to_vec();
        possible.retain(|action| numbers_to_agree(action) == 0 || !terms.is_empty());
        let Some(action) = self.commitment(view, &possible, words).await? else {
            return Ok(None);
        };
        // With more numbers than a price, such as a count, the others may have been settled earlier.
        if numbers_to_agree(action) == 1 {
            spoken = terms;
        }

        let context = context! { text => words, action => action.description.as_str(), ..view.public_context() };
        let (mut asked, mut fields) = (Vec::new(), Vec::new());
        for argument in &action.arguments {
            let mut shape = argument.shape.clone();
            if argument.is_number() {
                let fitting = spoken
                    .iter()
                    .filter(|it| shape == Shape::Number || it.fract() == 0.);
                let mut options = Vec::from_iter(fitting.map(f64::to_string));
                options.sort();
                options.dedup();
                match options.is_empty() {
                    true if argument.is_required => return Ok(None),
                    true => continue,
                    false => shape = Shape::OneOf(options),
                }
            }
            let context = context! {
                argument => argument.path.join(" ").replace('_', " "),
                about => argument.description.as_str(),
                ..context.clone()
            };
            let mut field = self.field("deed", "argument", &context, ARGUMENT_TOKENS)?;
            field.name = argument.path.join("_");
            fields.push(field.ending_at(ENDS_OF_AN_EMOTION).shaped(shape));
            asked.push(argument);
        }
        let mut values = Vec::new();
        if !fields.is_empty() {
            let request = self.prompts.render("deed.request", &context)?;
            values = self
                .ask((Stage::Deed, view, Log::Public), request, |mut call| {
                    call.temperature = 0.;
                    self.model.fill(call, fields.clone())
                })
                .await?;
        }
        let arguments = action.assemble(&Vec::from_iter(asked.into_iter().zip(values)));
        let deed = arguments.map(|arguments| Deed::new(&action.name, arguments));
        // People go on confirming a bargain after they have struck it.
        let is_done = |line: &Recollection| matches!(line, Recollection::Said { line, .. } if line.deed == deed);
        Ok(deed.clone().filter(|_| !recent.iter().any(is_done)))
    }

    /// The likeliest of `actions` that `words` agree to, if any.
    pub(super) async fn commitment<'a>(
        &self,
        view: &View,
        actions: &'a [Action],
        words: &str,
    ) -> Result<Option<&'a Action>, Error> {
        if actions.is_empty() || Bargain::new(&self.prompts)?.is_declined_by(words) {
            return Ok(None);
        }
        let context = context! { text => words, ..view.public_context() };
        let line = self.prompts.render("theory_of_mind.said", &context)?;
        let questions = actions.iter().map(|action| {
            let context = context! { action => action.description.as_str(), ..context.clone() };
            Ok(self.prompts.render("deed.question", &context)?.into())
        });
        let questions = questions.collect::<Result<Vec<_>, Error>>()?;
        let verdicts = self
            .ask((Stage::Deed, view, Log::Public), Text::default(), |call| {
                self.model
                    .judge(call, vec![line.clone().into()], questions.clone())
            })
            .await?;
        let sure = actions
            .iter()
            .zip(verdicts.concat())
            .filter(|(_, yes)| (SURE..=1.).contains(yes));
        Ok(sure
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(action, _)| action))
    }
}
