//! Yarn Spinner scripts that Resonant Minds agents perform, and hand the talk over from.
//!
//! Add [`ScriptPlugin`] and `bevy_yarnspinner`'s own, and put a [`Script`] on a conversation.
//!
//! ```yarn
//! title: Inn
//! ---
//! Mara: You look half drowned. #emotion:amused
//! -> I need a bed.
//!     <<way_out deal>>
//!     <<way_out barn "I'll sleep in the barn.">>
//!     <<improvise Mara "Rent the room for 12 silver. [at least 8]">>
//!     <<if reached() == "deal">>
//!         Mara: That is {paid("Mara")}, then. Top of the stairs.
//!     <<endif>>
//! ===
//! ```
//!
//! | In a script | Does |
//! | --- | --- |
//! | `Name: words` | That member says them. With no name, the first agent does. `#emotion:word` sets how |
//! | `-> words` | Options become the player's `Suggestions` |
//! | `<<way_out name "words">>` | The next `improvise` ends when the player says something that means that |
//! | `<<way_out deal>>`, `confession`, `farewell` | Or when the agent strikes a deal, tells a secret or takes leave |
//! | `<<improvise Name "goal">>` | The agent talks with the player, with that goal first, until a way out is reached |
//! | `reached()` | That way's name |
//! | `trust("Name")` | The agent's trust in the player, from 0 to 1 |
//! | `paid("Name")` | The price of its latest deal with whomever it last talked to, or 0 |
//! | `dealt("Name", "ware")` | How many of the ware have changed hands between them |
//! | `released("Name", "id")` | Whether it may tell the player that secret |

mod functions;
mod handover;
mod lines;
mod run;
mod variables;

use bevy::prelude::*;
use bevy_resonant_minds::prelude::*;
use bevy_yarnspinner::prelude::*;

pub use self::{run::Script, variables::ScriptVariables};

/// Runs each [`Script`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ScriptPlugin;

impl Plugin for ScriptPlugin {
    fn build(&self, app: &mut App) {
        let systems = (
            run::start.run_if(resource_exists::<YarnProject>),
            run::stop_with_the_talk,
            handover::cast,
            lines::offer_options,
        );
        app.init_resource::<ScriptVariables>()
            .init_resource::<functions::Functions>()
            .add_observer(run::note_node)
            .add_observer(run::complete)
            .add_observer(run::stop)
            .add_observer(lines::perform)
            .add_observer(lines::note_options)
            .add_observer(lines::go_on)
            .add_observer(lines::pass_over)
            .add_observer(handover::take_way_out)
            .add_observer(handover::notice_outcome)
            .add_systems(
                Update,
                (systems.chain())
                    .after(YarnSpinnerSystemSet)
                    .after(ResonantMindsSystems::Prepare)
                    .before(ResonantMindsSystems::Reason),
            );
    }
}
