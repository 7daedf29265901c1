//! What is said and heard, and what it stands for.

mod direction;
mod ensemble;
mod history;
mod line;
mod observation;
mod proposal;
mod reading;

pub use self::{
    direction::{Deal, Deed, Direction, DirectionKind, Lot},
    ensemble::{Candidate, Ensemble, Scores},
    history::{Bdie, History, Recollection, Summary},
    line::{Identity, Line, MemberId},
    observation::{Cues, Observation},
    proposal::Proposal,
    reading::{Manner, Move, Reading, Stance, WayOut},
};
