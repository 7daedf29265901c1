//! The face crate from outside, on the real models.

#[cfg(feature = "portrait")]
mod common;
#[cfg(feature = "portrait")]
mod drawing;
#[cfg(feature = "portrait")]
mod portraits;
mod speech;
mod track;
