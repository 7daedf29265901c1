use serde::{Deserialize, Serialize};

use super::direction::any_price;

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
    /// What is being traded: the first sentence of the agent's goal.
    pub ware: Option<String>,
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
}

/// A certain move.
impl From<Move> for Reading {
    fn from(kind: Move) -> Self {
        Self {
            kind,
            price: None,
            ware: None,
            certainty: 1.,
            stance: None,
            manner: None,
        }
    }
}
