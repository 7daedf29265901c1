//! Reads values as people and their tools write them.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeOwned, IntoDeserializer},
};

/// Exports write `null` for a field that was left empty.
pub(crate) fn nullable<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(
    field: D,
) -> Result<T, D::Error> {
    Option::deserialize(field).map(Option::unwrap_or_default)
}

/// A number in another crate's file, however it is spelt.
#[derive(Clone, Copy, Debug)]
pub struct Spelt<T>(pub T);

impl<'de> Deserialize<'de> for Spelt<f64> {
    fn deserialize<D: Deserializer<'de>>(field: D) -> Result<Self, D::Error> {
        Number::ANY.require(field).map(Self)
    }
}

impl<'de> Deserialize<'de> for Spelt<u64> {
    fn deserialize<D: Deserializer<'de>>(field: D) -> Result<Self, D::Error> {
        let whole = Number {
            allows: |number| number >= 0. && number.fract() == 0.,
            ..Number::WHOLE
        };
        whole.require(field).map(|it| Self(it as u64))
    }
}

/// Reads an enum whose variants are words in lower case, from a word in any case.
pub fn read_keyword<T: DeserializeOwned, E: de::Error>(word: &str) -> Result<T, E> {
    T::deserialize(word.trim().to_lowercase().into_deserializer())
}

/// Reads a number, which may be in quotes or be a word. Null gives `None`.
#[derive(Clone, Copy)]
pub(crate) struct Number {
    pub expected: &'static str,
    pub allows: fn(f64) -> bool,
    pub words: &'static [(&'static str, f32)],
}

impl Number {
    const ANY: Self = Self {
        expected: "a number",
        allows: f64::is_finite,
        words: &[],
    };
    pub const WHOLE: Self = Self {
        expected: "a whole number",
        allows: |number| f64::from(number as u32) == number,
        words: &[],
    };
    pub const AMOUNT: Self = Self {
        expected: "a number from 0 up",
        allows: |number| (0.0..f64::MAX).contains(&number),
        words: &[],
    };
    pub const FRACTION: Self = Self {
        expected: "a number from 0 to 1",
        allows: |number| (0.0..=1.0).contains(&number),
        words: &[],
    };

    pub fn read<'de, D: Deserializer<'de>>(self, field: D) -> Result<Option<f64>, D::Error> {
        field.deserialize_option(self)
    }

    fn require<'de, D: Deserializer<'de>>(self, field: D) -> Result<f64, D::Error> {
        (self.read(field)?).ok_or_else(|| de::Error::invalid_type(de::Unexpected::Unit, &self))
    }
}

impl<'de> de::Visitor<'de> for Number {
    type Value = Option<f64>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.expected)
    }

    fn visit_none<E: de::Error>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_some<D: Deserializer<'de>>(self, field: D) -> Result<Self::Value, D::Error> {
        field.deserialize_any(self)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self::Value, E> {
        if (self.allows)(number) {
            Ok(Some(number))
        } else {
            let found = number.to_string();
            Err(E::invalid_value(de::Unexpected::Other(&found), &self))
        }
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        let mut words = self.words.iter();
        let word = words.find(|(word, _)| word.eq_ignore_ascii_case(text.trim()));
        match (word, text.trim().parse()) {
            (Some((_, number)), _) => Ok(Some(f64::from(*number))),
            (None, Ok(number)) => self.visit_f64(number),
            (None, Err(_)) => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
        }
    }
}
