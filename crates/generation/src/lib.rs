//! Writes personas and scenarios by the paper's sparse-to-rich pipeline.
//!
//! ```no_run
//! # async fn write(model: std::sync::Arc<dyn resonant_mind::LanguageModel>) -> Result<(), resonant_mind::Error> {
//! use resonant_generation::{FactChecker, Generator};
//! use resonant_mind::Persona;
//!
//! let mut sparse = Persona::named("Mara");
//! sparse.facts = vec!["Mara is 52.".into(), "Mara keeps an inn.".into()];
//! let checker = FactChecker::load(&resonant_store::Store::default())?;
//! let rich = Generator::new(model, 7).enrich(sparse, &checker).await?.persona;
//! # Ok(())
//! # }
//! ```
//!
//! 1. A fact is written about each of childhood, household, training, pastime and past.
//! 2. Each new sentence is checked against all that is known. One that contradicts something is reported and
//!    written again, and after three tries it is left out.
//! 3. A background is written from the facts, and is checked too.
//! 4. A personality is written from a keyword for each trait that is not medium. If all are, they are drawn
//!    at random first.
//! 5. A secret is written, with no cover.
//!
//! The last three leave alone what the persona has, and it may start with up to 50 facts. The check is a
//! small natural-language-inference model, a download of 330 MB that reads English only. It also flags
//! unrelated facts, so the language model may overrule it.
//!
//! For a scenario, the model says how well each persona fits the setting. The best two are cast, and each
//! one's goal is written in a call that knows only the other's name.

mod checker;
mod keywords;
mod persona;
mod scene;

use std::sync::Arc;

use resonant_mind::{
    Author, Call, Error, ErrorKind, Field, LanguageModel, Persona, Prompt, Prompts, Stage,
    derive_seed, text,
};
use serde_json::{Value, json};

pub use self::{checker::FactChecker, persona::Enriched};

const TEMPERATURE: f32 = 0.8;

/// Writes with a language model. The same seed gives the same text, where the model can promise that.
#[derive(Clone, Debug)]
pub struct Generator {
    model: Arc<dyn LanguageModel>,
    prompts: Prompts,
    seed: u64,
}

impl Generator {
    /// One that asks `model`.
    pub fn new(model: Arc<dyn LanguageModel>, seed: u64) -> Self {
        let prompts = Prompts::new(include_str!("../prompts.toml"));
        Self {
            model,
            prompts: prompts.expect("every test compiles the templates"),
            seed,
        }
    }

    /// A call with the `system` and `sheet` templates of `log`.
    fn call(&self, log: &str, about: &Value) -> Result<Call, Error> {
        let text = |key| self.prompts.text(&format!("{log}.{key}"), about);
        let prompt = Prompt::default().with(Author::System, text("system")?);
        let prompt = prompt.with(Author::User, text("sheet")?);
        let mut call = Call::new(Stage::Authoring, prompt, Default::default());
        (call.temperature, call.seed) = (TEMPERATURE, derive_seed(self.seed, about));
        call.log = derive_seed(0, log);
        Ok(call)
    }

    /// Up to `sentences` whole sentences that follow the stem of `section`, without it.
    async fn write(
        &self,
        (log, section): (&str, &str),
        mut about: Value,
        sentences: usize,
    ) -> Result<String, Error> {
        const TOKENS_A_SENTENCE: usize = 36;
        let text = |key, about: &Value| self.prompts.text(&format!("{section}.{key}"), about);
        let stem = text("stem", &about)?;
        let lead = stem.to_string();
        about["stem"] = lead.as_str().into();
        let mut field = Field::new(
            section,
            text("value", &about)?,
            stem,
            sentences * TOKENS_A_SENTENCE,
        );
        field.brief = sentences == 1;
        let mut call = self.call(log, &about)?;
        call.request = text("request", &about)?;

        let written = self.model.fill(call, vec![field]).await?.concat();
        // A model that was only told the stem may repeat it.
        let written = written.trim().strip_prefix(&lead).unwrap_or(&written);
        let mut whole = text::sentences(written);
        whole.truncate(sentences);
        if whole.len() > 1 {
            whole.retain(|sentence| text::ends_sentence(sentence));
        }
        match whole.is_empty() {
            true => Err(Error::new(
                ErrorKind::ModelFailed,
                format!("the model wrote no {section}"),
            )),
            false => Ok(text::closed(&whole.join(" "))),
        }
    }
}

/// What anyone could know of a persona, for templates.
fn about(persona: &Persona) -> Value {
    json!({
        "name": persona.name,
        "role": persona.role,
        "facts": persona.facts,
        "background": persona.background,
        "personality": persona.personality,
    })
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}
