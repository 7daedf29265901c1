use bevy::prelude::*;
use resonant_mind::{Error, ErrorKind, Language};

use crate::{
    Agent, Models, PersonaAsset, PromptTemplates,
    casting::{Casting, GameLanguage},
    failure::ReportExt,
};

/// Tells the developer, as each agent is cast, of whatever cannot do its language.
pub(crate) fn check(
    mut commands: Commands,
    models: Res<Models>,
    templates: Res<PromptTemplates>,
    usual: Res<GameLanguage>,
    personas: Res<Assets<PersonaAsset>>,
    agents: Query<(Entity, &Agent, &Casting), Changed<Casting>>,
) {
    for (entity, agent, casting) in agents {
        let Some(persona) = personas.get(&agent.persona) else {
            continue;
        };
        let (name, language, mut faults) = (&persona.name, casting.language, Vec::new());
        if let Some(Err(cause)) = persona.language.as_deref().map(str::parse::<Language>) {
            faults.push(format!("{cause}, so {name} speaks {}", usual.0));
        }
        if models.language().is_some_and(|it| it.lacks(language)) {
            faults.push(format!(
                "{name} speaks {language}, which the language model was not made for"
            ));
        }
        if casting.is_mute {
            faults.push(format!(
                "{name} speaks {language}, and the voice {} does not, so there are only subtitles; \
                 name a Piper voice whose name starts with {}_",
                casting.voice,
                language.code()
            ));
        }
        if !templates.0.has(language) {
            faults.push(format!(
                "{name}'s authored lines are English, as no prompts file has them in {language}"
            ));
        }
        for fault in faults {
            commands.report_once(entity, Error::new(ErrorKind::Language, fault));
        }
    }
}
