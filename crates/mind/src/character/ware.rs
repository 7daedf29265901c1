use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::lenient::{Number, nullable};

/// Something that an agent sells or buys.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ware {
    /// What players and the game call one of it.
    pub name: String,
    /// For one. The agent starts from it.
    #[serde(deserialize_with = "price")]
    pub price: f64,
    /// The worst price that it will settle for, which no prompt holds. With none, the price is fixed.
    #[serde(
        default,
        deserialize_with = "amount",
        skip_serializing_if = "Option::is_none"
    )]
    pub limit: Option<f64>,
    /// How many it has. With none, it never runs out.
    #[serde(
        default,
        deserialize_with = "count",
        skip_serializing_if = "Option::is_none"
    )]
    pub stock: Option<u32>,
    /// Whether the agent buys it, and does not sell it. List a ware twice for both.
    #[serde(
        default,
        deserialize_with = "nullable",
        skip_serializing_if = "std::ops::Not::not"
    )]
    pub buys: bool,
}

impl Ware {
    /// One that the agent sells, at a fixed price.
    pub fn new(name: impl Into<String>, price: impl Into<f64>) -> Self {
        Self {
            name: name.into(),
            price: price.into(),
            ..Self::default()
        }
    }

    /// One that the agent buys, at a fixed price.
    pub fn wanted(name: impl Into<String>, price: impl Into<f64>) -> Self {
        Self {
            buys: true,
            ..Self::new(name, price)
        }
    }

    /// Lets the agent haggle, as far as `limit`.
    #[must_use]
    pub fn with_limit(mut self, limit: impl Into<f64>) -> Self {
        self.limit = Some(limit.into());
        self
    }

    /// Sets how many the agent has.
    #[must_use]
    pub fn with_stock(mut self, stock: u32) -> Self {
        self.stock = Some(stock);
        self
    }

    /// The most of it that can change hands now.
    pub fn available(&self) -> u32 {
        match self.stock.filter(|_| !self.buys) {
            _ if !(0.0..f64::MAX).contains(&self.price) => 0,
            stock => stock.unwrap_or(u32::MAX),
        }
    }
}

fn amount<'de, D: Deserializer<'de>>(field: D) -> Result<Option<f64>, D::Error> {
    Number::AMOUNT.read(field)
}

fn price<'de, D: Deserializer<'de>>(field: D) -> Result<f64, D::Error> {
    amount(field)?.ok_or(de::Error::missing_field("price"))
}

fn count<'de, D: Deserializer<'de>>(field: D) -> Result<Option<u32>, D::Error> {
    Ok(Number::WHOLE.read(field)?.map(|number| number as u32))
}
