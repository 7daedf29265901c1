use std::fmt::Display;

use jiff::{
    civil::{DateTime, datetime},
    fmt::strtime,
};
use llama_cpp_2::{model::LlamaModel, token::LlamaToken};
use minijinja::{Environment, Value, context, syntax::SyntaxConfig};
use resonant_mind::{Author, Error, ErrorKind, Prompt};

/// Turns a prompt into tokens through the model's own chat template.
pub(super) struct Chat<'m> {
    model: &'m LlamaModel,
    template: Template,
}

impl<'m> Chat<'m> {
    pub fn new(model: &'m LlamaModel) -> Result<Self, Error> {
        let source = model.meta_val_str("tokenizer.chat_template").map_err(|_| {
            Error::new(
                ErrorKind::ModelCorrupt,
                "it has no chat template; choose an instruct model",
            )
        })?;
        let vocab = model.vocab();
        let spelling = |token: LlamaToken| match token.0 {
            ..0 => String::new(),
            _ => String::from_utf8_lossy(&vocab.token_to_piece(token, true, None)).into(),
        };
        let template = Template::new(source, spelling(vocab.bos()), spelling(vocab.eos()))?;
        Ok(Self { model, template })
    }

    /// The prompt, followed by the start of the model's answer.
    pub fn tokens(&self, prompt: &Prompt, answer_starts: &str) -> Result<Vec<LlamaToken>, Error> {
        let vocab = self.model.vocab();
        let mut text = self.template.render(prompt)? + answer_starts;
        if answer_starts.is_empty() {
            // A space belongs to the token that follows it.
            text.truncate(text.trim_end_matches(' ').len());
        }
        let mut tokens = vocab.tokenize(text.as_bytes(), false, true);
        if vocab.should_add_bos() && tokens.first() != Some(&vocab.bos()) {
            tokens.insert(0, vocab.bos());
        }
        Ok(tokens)
    }
}

struct Template {
    environment: Environment<'static>,
    takes_system: bool,
}

impl Template {
    const NAME: &str = "chat template";
    /// Stands for the model's answer.
    const ANSWER: &str = "\u{e000}answer\u{e000}";
    /// A real date would change the prompt at midnight, and no seeded run would repeat.
    const TODAY: DateTime = datetime(2025, 1, 1, 12, 0, 0, 0);

    fn new(source: String, bos: String, eos: String) -> Result<Self, Error> {
        let broken = || ErrorKind::ModelCorrupt.about("its chat template is unusable");
        // Templates are written for the Python environment that Transformers gives them.
        let mut environment = Environment::new();
        let syntax = SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .build();
        environment.set_syntax(syntax.map_err(broken())?);
        environment
            .set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment.add_function("raise_exception", |message: String| -> Result<(), _> {
            Err(minijinja::Error::new(
                minijinja::ErrorKind::InvalidOperation,
                message,
            ))
        });
        environment.add_function("strftime_now", |format: &str| {
            strtime::format(format, Self::TODAY).unwrap_or_default()
        });
        environment.add_global("bos_token", bos);
        environment.add_global("eos_token", eos);
        environment
            .add_template_owned(Self::NAME, without_training_marks(source))
            .map_err(broken())?;

        let mut template = Self {
            environment,
            takes_system: true,
        };
        let probe = Prompt::default()
            .with(Author::System, "PROBE".into())
            .with(Author::User, "Hello".into());
        template.takes_system = template
            .render(&probe)
            .is_ok_and(|text| text.contains("PROBE"));
        template.render(&probe)?;
        Ok(template)
    }

    /// The prompt, up to where a finished answer's own words would start. What a template puts there
    /// for a new answer may open a passage of thinking, whatever it is told.
    fn render(&self, prompt: &Prompt) -> Result<String, Error> {
        let mut accepted = Prompt::default();
        for message in prompt.messages() {
            let refused = message.author == Author::System && !self.takes_system;
            accepted.push(
                if refused {
                    Author::User
                } else {
                    message.author
                },
                message.text.clone(),
            );
        }
        let message = |role: &str, content: &str| context! { role, content };
        let asked = accepted.messages().iter();
        let asked = asked.map(|it| message(it.author.role(), &it.text.to_string()));
        let messages: Vec<Value> = asked.chain([message("assistant", Self::ANSWER)]).collect();
        let context = context! {
            messages,
            add_generation_prompt => false,
            enable_thinking => false,
            thinking => false,
        };
        let unusable = |cause: &dyn Display| {
            ErrorKind::ModelCorrupt.about("its chat template is unusable")(cause.to_string())
        };
        let template = self.environment.get_template(Self::NAME);
        let text = template.and_then(|it| it.render(context));
        let mut text = text.map_err(|cause| unusable(&cause))?;
        let end = text.rfind(Self::ANSWER);
        text.truncate(end.ok_or_else(|| unusable(&"it leaves out the answer"))?);
        Ok(text)
    }
}

/// Transformers has a tag of its own, which marks the text that is trained on.
fn without_training_marks(mut source: String) -> String {
    for start in ["{% ", "{%- ", "{%", "{%-"] {
        source = source
            .replace(&format!("{start}generation"), &format!("{start}if true"))
            .replace(&format!("{start}endgeneration"), &format!("{start}endif"));
    }
    source
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_that_refuses_system_messages_gets_them_from_the_user() {
        let source = "{{ bos_token }}{% for m in messages %}\
            {% if m.role == 'system' %}{{ raise_exception('no') }}{% endif %}\
            <{{ m.role }}>{{ m.content.strip() }}{% endfor %}";
        let template = Template::new(source.into(), "<s>".into(), "</s>".into()).unwrap();
        let prompt = Prompt::default()
            .with(Author::System, "Be Mara.".into())
            .with(Author::User, "Hi. ".into());
        assert_eq!(
            template.render(&prompt).unwrap(),
            "<s><user>Be Mara.\nHi.<assistant>"
        );
    }

    #[test]
    fn what_transformers_adds_is_understood_and_thinking_is_never_opened() {
        let source = "{{ strftime_now('%d %B %Y') }}{% for m in messages %}<{{ m.role }}>\
            {%- generation %}{{ m.content }}{% endgeneration -%} </>{% endfor %}\
            {% if add_generation_prompt %}<assistant><think>{% endif %}";
        let template = Template::new(source.into(), "".into(), "".into()).unwrap();
        let prompt = Prompt::default().with(Author::User, "Hi.".into());
        let expected = "01 January 2025<user>Hi.</><assistant>";
        assert_eq!(template.render(&prompt).unwrap(), expected);
    }
}
