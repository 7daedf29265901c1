//! The face crate from outside, on the real models.

mod common;
mod drawing;
mod flat;
mod portraits;
mod speech;
mod sprites;
mod track;
