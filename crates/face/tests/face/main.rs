//! The face crate from outside, on the real models.

mod common;
mod drawing;
mod portraits;
mod speech;
mod track;
