use std::{collections::BTreeMap, fmt, sync::Arc};

use minijinja::{Environment, Value, syntax::SyntaxConfig, value::Serde};
use serde::{Deserialize, Serialize};

use super::names;
use crate::{Error, ErrorKind, Segment, Text, character::first_version};

/// Put around each value that a template prints, and taken out again when it is cut into segments.
const FENCE: &str = "\u{E000}";

/// The templates that all prompts are made from. Cheap to clone.
#[derive(Clone)]
pub struct Prompts(Arc<Environment<'static>>);

#[derive(Deserialize)]
struct File {
    #[serde(default = "first_version")]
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
        Ok(Self(Arc::new(environment)))
    }

    /// Fills in the template `section.key`. What it prints of `values` is not trusted.
    pub fn text(&self, name: &str, values: &impl Serialize) -> Result<Text, Error> {
        self.render(name, &Serde(values).into())
    }

    /// Replaces the templates that `toml` names, and keeps the others. A key or a `{{ name }}` that is
    /// not known is an error, and a key that is no longer used is logged as a warning.
    pub fn overridden(mut self, toml: &str) -> Result<Self, Error> {
        for (name, source) in parse(toml)? {
            if names::is_retired(&name) {
                tracing::warn!("the prompt template {name} is no longer used, and is ignored");
                continue;
            }
            if self.0.get_template(&name).is_err() {
                let message = format!("there is no prompt template called {name}");
                return Err(Error::new(ErrorKind::BadFile, message));
            }
            Arc::make_mut(&mut self.0)
                .add_template_owned(name.clone(), source)
                .map_err(ErrorKind::BadFile.about("prompt templates"))?;
            if let Some(unknown) = self.unknown_name(&name) {
                let message =
                    format!("the prompt template {name} knows nothing called `{unknown}`");
                return Err(Error::new(ErrorKind::BadFile, message));
            }
        }
        Ok(self)
    }

    fn unknown_name(&self, template: &str) -> Option<String> {
        let used = self
            .0
            .get_template(template)
            .ok()?
            .undeclared_variables(true);
        let is_built_in = |name: &str| self.0.globals().any(|it| it.0 == name);
        let unknown = |name: &String| !names::is_known(template, name) && !is_built_in(name);
        used.into_iter().filter(unknown).min()
    }

    /// The template's own words are trusted, and every value that it prints is not.
    pub(crate) fn render(&self, name: &str, context: &Value) -> Result<Text, Error> {
        let rendered = (self.0.get_template(name))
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

fn parse(toml: &str) -> Result<Vec<(String, String)>, Error> {
    let file: File = toml::from_str(toml).map_err(ErrorKind::BadFile.about("prompt templates"))?;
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
        Self::new(Self::DEFAULT).expect("every test of reasoning compiles the built-in templates")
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
