mod ahead;
mod briefing;
mod calls;
mod deadline;
mod deciding;
mod floor;
mod minds;
mod upkeep;

use bevy::prelude::*;
use resonant_mind::{Ensemble, Prompts, Reasoner, Thinking};

pub(crate) use self::{
    ahead::Forethought,
    calls::{CallLog, KeepsCalls},
    deciding::Deciding,
    minds::{Brief, Minds},
    upkeep::Upkeep,
};
pub use self::{ahead::ThinkAhead, calls::CallRecord, deadline::Deadline};
use crate::{Agent, ResonantMindsSystems, schedule::is_playing};

pub(crate) fn plugin(app: &mut App) {
    let systems = (
        briefing::check_goals,
        briefing::release_secrets,
        briefing::meet,
        upkeep::receive,
        floor::give.run_if(is_playing),
        deciding::receive,
        deadline::enforce.run_if(is_playing),
        upkeep::notice,
        upkeep::start,
        ahead::think,
    );
    app.register_required_components::<Agent, Reasoning>()
        .init_resource::<PromptTemplates>()
        .init_resource::<ThinkAhead>()
        .add_systems(Update, systems.chain().in_set(ResonantMindsSystems::Reason));
}

/// How an agent decides what to say.
#[derive(Clone, Component, Copy, Debug, PartialEq, Reflect)]
#[reflect(opaque, Component, Debug, Default)]
#[non_exhaustive]
pub struct Reasoning {
    /// How much it thinks. By default it deliberates, unless that would keep a player waiting for a
    /// model on the CPU: then it thinks quickly.
    pub thinking: Option<Thinking>,
    /// How many replies it drafts when it deliberates, and how it weighs them.
    pub ensemble: Ensemble,
    /// The most characters in one of its lines, which is cut to whole sentences. The default is 600.
    pub longest_line: usize,
}

impl Default for Reasoning {
    fn default() -> Self {
        Self {
            thinking: None,
            ensemble: default(),
            longest_line: Reasoner::LONGEST_LINE,
        }
    }
}

impl From<Thinking> for Reasoning {
    fn from(thinking: Thinking) -> Self {
        Self {
            thinking: Some(thinking),
            ..default()
        }
    }
}

/// Makes an agent wait after [`Proposed`](crate::events::Proposed) until the game calls
/// [`approve`](crate::DialogueCommandsExt::approve). It then starts no sentence before its line is
/// whole.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_resonant_minds::prelude::*;
/// fn review(proposed: On<Proposed>, mut commands: Commands) {
///     let line = match proposed.line.text.contains("dragon") {
///         true => Line::new("I'd rather not say.").with_emotion("uneasy"),
///         false => proposed.line.clone(),
///     };
///     commands.entity(proposed.entity).approve(line);
/// }
/// ```
#[derive(Clone, Component, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct NeedsReview;

/// The templates that every agent's prompts are made from.
#[derive(Clone, Debug, Default, Resource)]
pub struct PromptTemplates(pub Prompts);
