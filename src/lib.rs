//! Socially aware NPCs for Bevy.
//!
//! An [`Agent`] **perceives** its partner's voice and face, **reasons** about what they believe,
//! desire, intend and feel, weighs several replies, and **expresses** one as speech and a talking
//! face, which the partner perceives in turn.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_resonant_minds::prelude::*;
//!
//! fn main() -> AppExit {
//!     App::new()
//!         .add_plugins((DefaultPlugins, ResonantMindsPlugins))
//!         .add_systems(Startup, setup)
//!         .run()
//! }
//!
//! fn setup(mut commands: Commands, assets: Res<AssetServer>) {
//!     let inn = commands.spawn(Conversation::new("A wet night at the inn.")).id();
//!     commands
//!         .spawn((
//!             Agent::new(assets.load("personas/mara.persona.ron")),
//!             Goals::from("Rent the room for 12 silver. [at least 8]"),
//!             TalkingHead::default(),
//!             InConversation(inn),
//!         ))
//!         .observe(|line: On<LineStarted>| info!("{}", line.text));
//!     commands
//!         .spawn((Player::named("Tom"), InConversation(inn)))
//!         .say("How much for a room?");
//! }
//! ```
//!
//! # Where to look
//!
//! | To | See |
//! | --- | --- |
//! | React to each stage of a turn | [`events`] |
//! | Show a face on a node, a sprite or a mesh | [`TalkingHead`] |
//! | Drive a face of your own | [`FacePose`], [`Animation`] |
//! | Read what an agent makes of its partner | [`TheoryOfMind`] |
//! | Set how much it thinks, and how it perceives | [`Reasoning`], [`Perception`] |
//! | Bound how long it thinks, and what it costs | [`Deadline`], [`Spending`] |
//! | Tell it what is so, and what it may reveal | [`Facts`], [`Lore`], [`News`], [`Secrets`] |
//! | Let it change the world | [`Actions`] |
//! | Keep a shop | [`Wares`] |
//! | Follow a script, and offer replies | [`Scripted`], [`WaysOut`], [`Suggestions`] |
//! | Remark on an event | [`Bark`] |
//! | Speak another language | [`GameLanguage`] |
//! | Limit what may be said | [`ContentFilter`] |
//! | Save and load | [`SavedMinds`] |
//! | See every prompt, and rewind | [`Trace`] |
//! | Check a line before it is spoken | [`NeedsReview`] |
//! | Choose a model, a server or the model folder | [`Models`] |
//! | Test your game's dialogue | [`Headless`], [`mind::ScriptedModel`] |
//!
//! # Cargo features
//!
//! All but `camera`, `vrm` and the GPU ones are on by default.
//!
//! | Feature | Brings |
//! | --- | --- |
//! | `embedded` | Language models inside the game, through llama.cpp |
//! | `vulkan` | A build that fails without the Vulkan SDK. Otherwise `VULKAN_SDK` decides whether it can use a GPU |
//! | `cuda` | The embedded model on CUDA. Apple's systems always have `metal` |
//! | `pacing` | `SoftwarePacingPlugin`, which keeps a software renderer from starving the models |
//! | `server` | Language models on OpenAI-compatible servers |
//! | `emotion` | Emotion weights from words. Without it, faces and voices are neutral |
//! | `voice` | Speech. Without it, a line lasts as long as it takes to read |
//! | `portrait` | Talking faces from portraits |
//! | `morph` | `MorphHead`, which makes a 3D head talk |
//! | `vrm` | `VrmHead`, which makes a VRM talk, through `bevy_vrm1` |
//! | `senses` | [`Perception::Media`] |
//! | `microphone` | `Microphone::device`, through cpal |
//! | `camera` | `Webcam::device`, through nokhwa |
//! | `openai`, `elevenlabs`, `worker` | `Models::with_services`: speech, perception and video from each kind of service |
//! | `services` | Only its cache of performances. Those three turn it on |
//! | `audio` | Playback, through `bevy_kira_audio` |

mod actions;
mod agent;
mod assets;
mod audition;
mod barks;
mod bridge;
mod casting;
mod commands;
mod commit;
mod conversation;
pub mod events;
mod express;
mod failure;
mod filter;
mod headless;
mod inner_life;
mod language;
#[cfg(feature = "senses")]
mod microphone;
mod models;
#[cfg(feature = "pacing")]
mod pacing;
mod perceive;
mod performance;
mod postbox;
mod reason;
mod recording;
mod save;
mod schedule;
mod script;
mod shop;
mod spending;
mod suggestions;
mod trace;
mod transcript;
mod turn;

use bevy::{app::PluginGroupBuilder, prelude::*};
pub use resonant_face as face;
pub use resonant_language::{EmbeddedModel, ModelChoice, ServerModel};
pub use resonant_mind as mind;
#[cfg(feature = "services")]
pub use resonant_remote as services;
#[cfg(feature = "senses")]
pub use resonant_senses::{Gate, PictureSource, Slides, SoundSource, Tape};
pub use resonant_store::{InstallStep, Progress, Store};
#[cfg(feature = "voice")]
pub use resonant_voice::EmbeddedVoices;
pub use schemars;

#[doc(hidden)]
pub use self::bridge::run_errand;
#[cfg(feature = "morph")]
pub use self::express::{MorphHead, MorphHeadPlugin};
#[cfg(feature = "audio")]
pub use self::express::{SpeechChannel, SpeechPlaybackPlugin};
#[cfg(feature = "vrm")]
pub use self::express::{VrmHead, VrmHeadPlugin};
#[cfg(feature = "pacing")]
pub use self::pacing::SoftwarePacingPlugin;
pub use self::{
    actions::Actions,
    agent::{Agent, Goals, Member, Memory, Player, StableId, Suggestions, TheoryOfMind, Typing},
    assets::{PersonaAsset, ScenarioAsset},
    audition::Audition,
    barks::{Bark, Barks},
    casting::GameLanguage,
    commands::DialogueCommandsExt,
    conversation::{Conversation, Ended, InConversation, Members, Stalled},
    express::{
        Animation, Backchannels, Face, FacePose, FaceSettings, FaceTexturePlugin, Reactive,
        ShowsFace, TalkingHead,
    },
    filter::ContentFilter,
    headless::Headless,
    inner_life::{Facts, Feelings, KnowsSecrets, Lore, News, Secrets},
    models::Models,
    perceive::Perception,
    performance::Performance,
    reason::{CallRecord, Deadline, NeedsReview, PromptTemplates, Reasoning, ThinkAhead},
    recording::Recording,
    save::{SaveFile, SavedMinds, Unsaved},
    schedule::ResonantMindsSystems,
    script::{Scripted, WaysOut},
    shop::Wares,
    spending::{ReasoningDiagnosticsPlugin, Spending},
    trace::Trace,
    transcript::{ListenerRecord, Seconds, SuggestionRecord, Transcript, TurnRecord},
};
#[cfg(feature = "senses")]
pub use self::{microphone::Microphone, perceive::Webcam};

/// What most games need.
pub mod prelude {
    pub use resonant_mind::{
        Deal, Emotion, EmotionWeights, ErrorKind, Line, Persona, Thinking, Ware,
    };

    pub use crate::{
        Actions, Agent, Conversation, DialogueCommandsExt, EmbeddedModel, Ended, Facts, Feelings,
        Goals, InConversation, Lore, Member, Members, Models, News, Perception, PersonaAsset,
        Player, Reasoning, ResonantMindsPlugins, ResonantMindsSystems, SavedMinds, Secrets,
        ServerModel, Stalled, TalkingHead, TheoryOfMind, Wares, events::*,
    };
}

/// Everything that a game with a window needs. Add it after `DefaultPlugins`.
#[derive(Debug, Default)]
pub struct ResonantMindsPlugins;

impl PluginGroup for ResonantMindsPlugins {
    fn build(self) -> PluginGroupBuilder {
        let group = PluginGroupBuilder::start::<Self>()
            .add(ConversationPlugin)
            .add(ReasoningDiagnosticsPlugin)
            .add(FaceTexturePlugin);
        #[cfg(feature = "morph")]
        let group = group.add(MorphHeadPlugin);
        #[cfg(feature = "vrm")]
        let group = group.add(VrmHeadPlugin);
        #[cfg(feature = "audio")]
        let group = group.add(SpeechPlaybackPlugin);
        #[cfg(feature = "pacing")]
        let group = group.add(SoftwarePacingPlugin);
        group
    }
}

/// The turn loop. It needs only time and assets: it draws nothing and plays no sound.
#[derive(Debug, Default)]
pub struct ConversationPlugin;

impl Plugin for ConversationPlugin {
    fn build(&self, app: &mut App) {
        use ResonantMindsSystems::*;
        app.configure_sets(
            Update,
            (Prepare, Perceive, Reason, Express, Present).chain(),
        )
        .init_resource::<bridge::Bridge>()
        .init_resource::<failure::Reported>()
        .init_resource::<Models>()
        .init_resource::<Spending>()
        .init_resource::<postbox::Postbox>()
        .init_resource::<ContentFilter>()
        .init_resource::<GameLanguage>()
        .register_required_components::<Agent, Barks>()
        .register_required_components::<Suggestions, suggestions::Suggesting>()
        .add_plugins((
            assets::plugin,
            transcript::plugin,
            trace::plugin,
            recording::plugin,
            save::plugin,
            perceive::plugin,
            reason::plugin,
            express::plugin,
        ))
        .add_observer(actions::report_faults)
        .add_systems(
            Update,
            (
                (
                    models::adopt,
                    casting::seat,
                    casting::report_broken_personas,
                    language::check,
                    save::resume_floors,
                    turn::abandon,
                    express::dress(),
                )
                    .chain()
                    .in_set(Prepare),
                (
                    barks::pool,
                    barks::start,
                    express::perform(),
                    shop::withdraw,
                    commit::commit,
                    barks::finish,
                    express::pose(),
                    suggestions::offer,
                    postbox::deliver,
                )
                    .chain()
                    .in_set(Express),
            ),
        );
        #[cfg(feature = "senses")]
        app.add_plugins(microphone::plugin);
        #[cfg(feature = "services")]
        app.add_systems(Update, models::services::report.in_set(Present));
    }
}
