//! What is at stake, and the rules for it: a reading in, a direction out. No model is asked here.

mod action;
mod goal;
mod secrets;
mod shop;
mod trade;

pub use self::{
    action::Action,
    goal::{Goal, Limit},
};
pub(crate) use self::{
    action::Argument,
    secrets::guard_secret,
    shop::{Named, Order, Service, Shop},
    trade::{Haggle, Temper},
};
