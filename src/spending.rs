//! What the language models have used, as a resource and as Bevy diagnostics.

use std::time::Duration;

use bevy::{
    diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic},
    prelude::*,
};
use resonant_mind::{Meter, Stage};

use crate::{
    ResonantMindsSystems,
    events::{Proposed, SentenceStarted},
    turn::{CurrentTurn, Turn},
};

/// The tokens, cost and time of every language model call so far. Past its cap, turns fail with
/// [`ErrorKind::OverBudget`](resonant_mind::ErrorKind::OverBudget).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_resonant_minds::{Spending, mind::Cap};
/// fn limit(spending: Res<Spending>) {
///     spending.set_cap(Some(Cap::Cost(0.50)));
///     info!("{} tokens so far", spending.total().tokens());
/// }
/// ```
#[derive(Clone, Debug, Default, Deref, Resource)]
pub struct Spending(Meter);

/// Reports [`Spending`] and the time that replies take, for `LogDiagnosticsPlugin` or an overlay.
#[derive(Debug, Default)]
pub struct ReasoningDiagnosticsPlugin;

impl ReasoningDiagnosticsPlugin {
    /// All prompt tokens that had to be read.
    pub const TOKENS_READ: DiagnosticPath = DiagnosticPath::const_new("resonant/tokens/read");
    /// All prompt tokens that a cache held.
    pub const TOKENS_CACHED: DiagnosticPath = DiagnosticPath::const_new("resonant/tokens/cached");
    /// All tokens that were written.
    pub const TOKENS_WRITTEN: DiagnosticPath = DiagnosticPath::const_new("resonant/tokens/written");
    /// All that servers charge for them.
    pub const COST: DiagnosticPath = DiagnosticPath::const_new("resonant/cost");
    /// Seconds from the end of one line to the start of an agent's next.
    pub const SILENCE: DiagnosticPath = DiagnosticPath::const_new("resonant/silence");

    /// The seconds that the calls of `stage` took from one proposal to the next.
    pub fn stage_time(stage: Stage) -> DiagnosticPath {
        DiagnosticPath::new(format!("resonant/stage/{stage:?}"))
    }
}

impl Plugin for ReasoningDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        for total in [
            Self::TOKENS_READ,
            Self::TOKENS_CACHED,
            Self::TOKENS_WRITTEN,
            Self::COST,
        ] {
            let diagnostic = Diagnostic::new(total).with_smoothing_factor(0.);
            app.register_diagnostic(diagnostic.with_max_history_length(1));
        }
        let stages = Stage::ALL.iter().map(|&stage| Self::stage_time(stage));
        for time in stages.chain([Self::SILENCE]) {
            app.register_diagnostic(Diagnostic::new(time).with_suffix(" s"));
        }
        app.add_observer(measure_stages)
            .add_observer(measure_silence)
            .add_systems(Update, measure_totals.in_set(ResonantMindsSystems::Present));
    }
}

fn measure_totals(mut diagnostics: Diagnostics, spending: Res<Spending>) {
    use ReasoningDiagnosticsPlugin as Paths;
    let total = spending.total();
    diagnostics.add_measurement(&Paths::TOKENS_READ, || total.read as f64);
    diagnostics.add_measurement(&Paths::TOKENS_CACHED, || total.cached as f64);
    diagnostics.add_measurement(&Paths::TOKENS_WRITTEN, || total.written as f64);
    diagnostics.add_measurement(&Paths::COST, || total.cost);
}

fn measure_stages(
    _: On<Proposed>,
    mut diagnostics: Diagnostics,
    spending: Res<Spending>,
    mut before: Local<Vec<Duration>>,
) {
    before.resize(Stage::ALL.len(), Duration::ZERO);
    for (&stage, before) in Stage::ALL.iter().zip(before.iter_mut()) {
        let now = spending.of(stage).time;
        let taken = now.saturating_sub(std::mem::replace(before, now));
        let path = ReasoningDiagnosticsPlugin::stage_time(stage);
        diagnostics.add_measurement(&path, || taken.as_secs_f64());
    }
}

fn measure_silence(
    sentence: On<SentenceStarted>,
    mut diagnostics: Diagnostics,
    conversations: Query<&CurrentTurn>,
    turns: Query<&Turn>,
) {
    let turn = conversations.get(sentence.conversation).ok();
    if let (0, Some(Ok(turn))) = (sentence.index, turn.map(|turn| turns.get(**turn))) {
        let silence = || turn.since.elapsed().as_secs_f64();
        diagnostics.add_measurement(&ReasoningDiagnosticsPlugin::SILENCE, silence);
    }
}
