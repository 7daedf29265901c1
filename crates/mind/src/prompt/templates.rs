use std::{
    collections::BTreeMap,
    fmt,
    sync::{Arc, LazyLock},
};

use minijinja::{Environment, Value, syntax::SyntaxConfig, value::Serde};
use serde::{Deserialize, Serialize};

use super::names;
use crate::{Error, ErrorKind, Language, Segment, Text, first_version, read_version};

/// Put around each value that a template prints, and taken out again when it is cut into segments.
const FENCE: &str = "\u{E000}";

const LANGUAGES: [&str; 3] = [
    include_str!("../../languages/de.toml"),
    include_str!("../../languages/es.toml"),
    include_str!("../../languages/fr.toml"),
];

/// The templates that all prompts are made from. Cheap to clone.
#[derive(Clone)]
pub struct Prompts {
    /// One that is for a single language has that language's code before its name, as in `de:guard.lines`.
    all: Arc<Environment<'static>>,
    language: Language,
}

#[derive(Deserialize)]
struct File {
    #[serde(default = "first_version", deserialize_with = "read_version")]
    version: u32,
    #[serde(flatten)]
    sections: BTreeMap<String, BTreeMap<String, String>>,
}

impl Prompts {
    /// The built-in templates, as the TOML file to start from when writing your own.
    pub const DEFAULT: &str = include_str!("../../prompts.toml");

    /// Templates for calls of your own, from TOML that is laid out like [`Prompts::DEFAULT`].
    pub fn new(toml: &str) -> Result<Self, Error> {
        let about = || ErrorKind::BadFile.about("prompt templates");
        let mut environment = Environment::new();
        let syntax = SyntaxConfig::builder().trim_blocks(true).build();
        environment.set_syntax(syntax.map_err(about())?);
        environment.set_formatter(|out, _, value| {
            let value = value.to_string().replace(FENCE, "");
            Ok(write!(out, "{FENCE}{value}{FENCE}")?)
        });
        for (name, source) in parse(toml)? {
            (environment.add_template_owned(name, source)).map_err(about())?;
        }
        Ok(Self {
            all: Arc::new(environment),
            language: Language::ENGLISH,
        })
    }

    /// Fills in the template `section.key`. What it prints of `values` is not trusted.
    pub fn text(&self, name: &str, values: &impl Serialize) -> Result<Text, Error> {
        self.render(name, &Serde(values).into())
    }

    /// Replaces the templates that `toml` names, and keeps the others. A key or a `{{ name }}` that is
    /// not known is an error, and a key that is no longer used is logged as a warning.
    ///
    /// With a `language.code`, they are only for those who speak that language.
    pub fn overridden(mut self, toml: &str) -> Result<Self, Error> {
        let mut templates = parse(toml)?;
        let code = templates.remove("language.code");
        let language = code.map(|it| it.parse::<Language>()).transpose()?;
        for (name, source) in templates {
            if names::is_retired(&name) {
                tracing::warn!("the prompt template {name} is no longer used, and is ignored");
                continue;
            }
            if self.all.get_template(&name).is_err() {
                let message = format!("there is no prompt template called {name}");
                return Err(Error::new(ErrorKind::BadFile, message));
            }
            let key = language.map_or(name.clone(), |it| key_in(it, &name));
            Arc::make_mut(&mut self.all)
                .add_template_owned(key.clone(), source)
                .map_err(ErrorKind::BadFile.about("prompt templates"))?;
            if let Some(unknown) = self.unknown_name(&key, &name) {
                let message =
                    format!("the prompt template {name} knows nothing called `{unknown}`");
                return Err(Error::new(ErrorKind::BadFile, message));
            }
        }
        Ok(self)
    }

    /// The same templates, with that language's own in place of the usual ones.
    #[must_use]
    pub fn in_language(self, language: Language) -> Self {
        Self { language, ..self }
    }

    /// Whether its authored lines can be had in `language`.
    pub fn has(&self, language: Language) -> bool {
        let own = self.all.get_template(&key_in(language, "guard.lines"));
        language == Language::ENGLISH || own.is_ok()
    }

    fn unknown_name(&self, key: &str, template: &str) -> Option<String> {
        let used = self.all.get_template(key).ok()?.undeclared_variables(true);
        let is_built_in = |name: &str| self.all.globals().any(|it| it.0 == name);
        let unknown = |name: &String| !names::is_known(template, name) && !is_built_in(name);
        used.into_iter().filter(unknown).min()
    }

    /// The template's own words are trusted, and every value that it prints is not.
    pub(crate) fn render(&self, name: &str, context: &Value) -> Result<Text, Error> {
        let own = self.all.get_template(&key_in(self.language, name));
        let rendered = (own.or_else(|_| self.all.get_template(name)))
            .and_then(|template| template.render(context.clone()))
            .map_err(ErrorKind::BadFile.about("prompt templates"))?;
        let runs = rendered.trim_end().split(FENCE).enumerate();
        Ok(runs
            .filter(|(_, run)| !run.is_empty())
            .map(|(index, run)| match index % 2 {
                0 => Segment::Trusted(run.into()),
                _ => Segment::Untrusted(run.into()),
            })
            .collect())
    }
}

fn key_in(language: Language, name: &str) -> String {
    format!("{}:{name}", language.code())
}

fn parse(toml: &str) -> Result<BTreeMap<String, String>, Error> {
    // TOML keeps the line ends of a string that spans lines.
    let toml = toml.replace("\r\n", "\n");
    let file: File = toml::from_str(&toml).map_err(ErrorKind::BadFile.about("prompt templates"))?;
    if file.version != first_version() {
        let message = format!(
            "prompt templates: version {} is unknown to this release",
            file.version
        );
        return Err(Error::new(ErrorKind::BadFile, message));
    }
    let templates = file.sections.into_iter().flat_map(|(section, templates)| {
        (templates.into_iter()).map(move |(key, source)| (format!("{section}.{key}"), source))
    });
    Ok(templates.collect())
}

impl Default for Prompts {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Prompts> = LazyLock::new(|| {
            let usual = Prompts::new(Prompts::DEFAULT);
            (usual.and_then(|it| LANGUAGES.into_iter().try_fold(it, Prompts::overridden)))
                .expect("every test of reasoning compiles the built-in templates")
        });
        BUILT_IN.clone()
    }
}

impl fmt::Debug for Prompts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Prompts").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use minijinja::context;

    use super::*;

    #[test]
    fn values_are_untrusted_even_when_they_hold_the_fence() {
        let prompts = Prompts::default()
            .overridden("reply.request = '<b> {{ name }}!'")
            .unwrap();
        let text = prompts
            .render("reply.request", &context!(name => "a\u{E000}<b>"))
            .unwrap();
        assert_eq!(text.to_string(), "<b> a‹b›!");
    }

    #[test]
    fn an_override_saved_on_windows_has_plain_line_ends() {
        let toml = "reply.request = '''\r\nOne\r\nTwo'''\r\n";
        let prompts = Prompts::default().overridden(toml).unwrap();
        let text = prompts.render("reply.request", &context!()).unwrap();
        assert_eq!(text.to_string(), "One\nTwo");
    }

    #[test]
    fn a_bad_override_names_its_fault() {
        let fault = |toml| Prompts::default().overridden(toml).unwrap_err().to_string();
        assert!(fault("reply.sistem = 'x'").contains("reply.sistem"));
        assert!(fault("reply.system = '{% if'").contains("syntax error"));
        assert!(fault("version = 2").contains("version 2"));
        assert!(fault("reply.request = 'Hi {{ parnter }}'").contains("`parnter`"));
        assert!(fault("reply.heard = '{{ observation.words }}'").contains("observation.words"));
        assert!(fault("theory_of_mind.scene = '{{ goals }}'").contains("`goals`"));
        Prompts::default().overridden(Prompts::DEFAULT).unwrap();
    }
}
