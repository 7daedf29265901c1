use serde::{Deserialize, Serialize};

use super::direction::any_price;
use crate::Ware;

/// What a line does.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Move {
    /// Says something, and asks for nothing.
    #[default]
    Tell,
    /// Asks a question that is not about the price.
    Ask,
    /// Asks what a thing costs, or asks to trade.
    AskPrice,
    /// Names a price that the speaker would settle at.
    Offer,
    /// Says yes to what was proposed.
    Accept,
    /// Says no to it.
    Refuse,
    /// Puts off deciding.
    Stall,
    /// Asks the listener to do or give something.
    Request,
    /// Begs.
    Plead,
    /// Threatens.
    Threaten,
    /// Accuses the listener, or digs for what they hide.
    Pry,
    /// Walks away.
    Leave,
    /// Asks about something that the speaker once said of themselves.
    Recall,
    /// Asks what a shop deals in.
    Browse,
    /// Announces a [`Deal`](crate::Deal) that the speaker has struck. Only an agent's line does.
    Close,
}

/// Where the partner seems to stand in a trade, by their words, their voice and their face.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stance {
    /// They could take it or leave it.
    Steady,
    /// They need the deal, so they get half as much ground, and the agent holds out.
    Eager,
    /// They are ready to go without, so they get twice as much.
    Walking,
}

/// How the partner comes across, by their words, their voice and their face.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Manner {
    /// Nothing stands out.
    Plain,
    /// Warm or comforting, which earns trust.
    Kind,
    /// Insulting or hostile, which costs it.
    Rude,
    /// Frightened, whatever they say.
    Afraid,
}

/// What an agent takes its partner's line to mean.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// What the line does.
    #[serde(rename = "move")]
    pub kind: Move,
    /// The price that it offers or accepts. One that a model read is a number in the line.
    #[serde(serialize_with = "any_price")]
    pub price: Option<f64>,
    /// What is being traded: a ware's name, or the first sentence of the agent's goal.
    pub ware: Option<String>,
    /// How many of a shop's ware.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quantity: Option<u32>,
    /// Whether the speaker means to sell that ware to the shop.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sells: bool,
    /// The name of the way out of the talk that it takes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub way_out: Option<String>,
    /// From 0 to 1. An agent asks before it acts on an unsure yes.
    pub certainty: f32,
    /// Where the partner stands, if the agent has Theory of Mind.
    pub stance: Option<Stance>,
    /// How they come across, if it has.
    pub manner: Option<Manner>,
}

impl Reading {
    /// How certain a yes must be to act on. A needless question costs far less than a wrong charge.
    pub(crate) const SURE: f32 = 0.9;

    /// A certain offer.
    pub fn offer(price: f64) -> Self {
        Self {
            price: Some(price),
            ..Move::Offer.into()
        }
    }

    /// Makes it about that many of a shop's ware.
    #[must_use]
    pub fn of(mut self, ware: &Ware, quantity: u32) -> Self {
        (self.ware, self.quantity) = (Some(ware.name.clone()), Some(quantity));
        self.sells = ware.buys;
        self
    }
}

/// Something that the partner may say to end an agent's part in the talk.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WayOut {
    /// The game's name for it.
    pub name: String,
    /// The partner's words, such as "I'll help you." Any line that means the same takes it.
    pub line: String,
}

impl WayOut {
    /// A way out from its parts.
    pub fn new(name: impl Into<String>, line: impl Into<String>) -> Self {
        let (name, line) = (name.into(), line.into());
        Self { name, line }
    }
}

/// A certain move.
impl From<Move> for Reading {
    fn from(kind: Move) -> Self {
        Self {
            kind,
            price: None,
            ware: None,
            quantity: None,
            sells: false,
            way_out: None,
            certainty: 1.,
            stance: None,
            manner: None,
        }
    }
}
