//! The prompts that an agent keeps.

use minijinja::{Value, context, value::Serde};

use crate::{Author, Bdie, Error, Prompt, Prompts, Recollection, Text, View};

impl View {
    /// One of the agent's prompts, with `lines` past lines at most.
    pub(crate) fn log(&self, log: Log, prompts: &Prompts, lines: usize) -> Result<Prompt, Error> {
        let (section, context) = match log {
            Log::Private => ("reply", self.private_context()),
            Log::Public => ("theory_of_mind", self.public_context()),
            Log::Blank => {
                let system = prompts.render("farewell.system", &self.public_context())?;
                return Ok(Prompt::default().with(Author::System, system));
            }
        };
        let render = |name: &str, details: Value| {
            let context = context! { ..details, ..context.clone() };
            prompts.render(&format!("{section}.{name}"), &context)
        };
        let summary = self.history.summary().text.as_str();
        let mut prompt = Prompt::default()
            .with(Author::System, render("system", context! {})?)
            .with(Author::User, render("scene", context! { summary })?);
        let recent = self.history.recent(lines);
        for (recollection, number) in recent.iter().zip(1..) {
            match recollection {
                Recollection::Heard {
                    speaker,
                    observation,
                    estimate,
                    estimate_is_earlier,
                } => {
                    let details = context! { speaker => speaker.name.as_str(), observation => Serde(observation) };
                    let mut texts = vec![render("heard", details)?];
                    if let (Log::Private, Some(estimate)) = (log, estimate)
                        && (!estimate_is_earlier || number == recent.len())
                    {
                        texts.insert(
                            usize::from(!estimate_is_earlier),
                            self.inferred(prompts, estimate, *estimate_is_earlier)?,
                        );
                    }
                    texts
                        .into_iter()
                        .for_each(|text| prompt.push(Author::User, text));
                }
                Recollection::Said { line, scores } => {
                    let details =
                        context! { text => line.text.as_str(), emotion => line.shown.as_str() };
                    if log == Log::Public {
                        prompt.push(Author::User, render("said", details)?);
                        continue;
                    }
                    prompt.push(Author::Assistant, render("said", details)?);
                    let named = scores.iter().flat_map(|scores| scores.named());
                    let best_judge = named.max_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0);
                    let details = context! { best_judge, scores => Serde(scores) };
                    prompt.push(Author::User, render("decided", details)?);
                }
            }
        }
        Ok(prompt)
    }

    pub(crate) fn inferred(
        &self,
        prompts: &Prompts,
        estimate: &Bdie,
        earlier: bool,
    ) -> Result<Text, Error> {
        let context = context! { tom => Serde(estimate), earlier, ..self.public_context() };
        prompts.render("reply.inferred", &context)
    }
}

/// Each only grows at its end, until it is summarised.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Log {
    /// The paper's three layers: system, core, and then the empirical one, turn by turn.
    Private,
    /// The scene and what was said and seen. A model that is told the agent's private text credits
    /// the partner with knowing it, so Theory of Mind reads this instead.
    Public,
    /// For questions about a line on its own.
    Blank,
}
