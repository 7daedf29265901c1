use serde::{Deserialize, Serialize, Serializer};

use crate::text;

/// What an agent has decided that its next line is to do.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Direction {
    /// What it does.
    pub kind: DirectionKind,
    /// The number that the line must hold.
    #[serde(serialize_with = "any_price")]
    pub price: Option<f64>,
    /// What is being traded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ware: Option<String>,
    /// How much of it, if it is one of a shop's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lot: Option<Lot>,
    /// The id of the secret that is covered or confessed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
    /// What it answers with, or what the game has cued.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fact: Option<String>,
}

/// What a shop's price is for.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Lot {
    /// How many of the ware.
    pub quantity: u32,
    /// Whether the agent is the buyer.
    pub buys: bool,
    /// The ware's own price at the time. What was said at another no longer stands.
    #[serde(serialize_with = "price")]
    pub listed: f64,
}

/// The kinds of [`Direction`].
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DirectionKind {
    /// Name a first price.
    Quote,
    /// Turn an offer down, or give ground, with a new price.
    Counter,
    /// Keep to the last price.
    Hold,
    /// Ask whether the partner means this price.
    Confirm,
    /// Close the deal.
    Agree,
    /// Keep a secret that the partner is pressing on.
    Cover,
    /// Tell a secret.
    Confess,
    /// Do a [`Deed`].
    Do,
    /// Say no.
    Refuse,
    /// Answer a question with a fact that it knows.
    Answer,
    /// Say that it does not know.
    Shrug,
    /// Say what its shop deals in.
    List,
    /// Do what the game has asked of this line.
    Cue,
}

impl Direction {
    /// Whether nothing is at stake in it.
    pub(crate) fn is_talk(&self) -> bool {
        use DirectionKind::*;
        matches!(self.kind, Answer | Shrug | Cue)
    }

    /// The deal that agreeing to it strikes.
    pub(crate) fn deal(&self) -> Option<Deal> {
        Some(Deal {
            price: self.price?,
            ware: self.ware.clone()?,
            quantity: self.lot.map_or(1, |it| it.quantity),
            bought: self.lot.is_some_and(|it| it.buys),
        })
    }

    /// The price that it leaves for the partner to take.
    pub fn asking_price(&self) -> Option<f64> {
        use DirectionKind::*;
        (self.price).filter(|_| matches!(self.kind, Quote | Counter | Hold | Confirm))
    }
}

impl From<DirectionKind> for Direction {
    fn from(kind: DirectionKind) -> Self {
        Self {
            kind,
            price: None,
            ware: None,
            lot: None,
            secret: None,
            fact: None,
        }
    }
}

/// A price that both sides have said yes to.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Deal {
    /// For all of it.
    #[serde(serialize_with = "price")]
    pub price: f64,
    /// The ware's name, the first sentence of the goal that it meets, or the name of the action that it pays for.
    pub ware: String,
    /// How many of the ware.
    pub quantity: u32,
    /// Whether it is one of the agent's wares, which the agent has bought and not sold.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bought: bool,
}

/// An act in the game's world that goes with a [`Line`](crate::Line).
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Deed {
    /// The game's name for the act.
    pub name: String,
    /// Its details, in the game's own shape.
    pub arguments: serde_json::Value,
}

impl Deed {
    /// A deed from its parts.
    pub fn new(name: impl Into<String>, arguments: serde_json::Value) -> Self {
        let name = name.into();
        Self { name, arguments }
    }
}

fn price<S: Serializer>(price: &f64, out: S) -> Result<S::Ok, S::Error> {
    text::json(*price).serialize(out)
}

pub(super) fn any_price<S: Serializer>(price: &Option<f64>, out: S) -> Result<S::Ok, S::Error> {
    price.map(text::json).serialize(out)
}
