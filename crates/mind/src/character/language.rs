use std::{fmt, str::FromStr};

use crate::{Error, ErrorKind};

/// A language that a character speaks. It parses from a code such as `de` or `pt-BR`, or from its
/// English name.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Language(isolang::Language);

impl Language {
    /// The default.
    pub const ENGLISH: Self = Self(isolang::Language::Eng);

    /// Its ISO 639 code, of two letters if it has one.
    pub fn code(self) -> &'static str {
        self.0.to_639_1().unwrap_or(self.0.to_639_3())
    }
}

impl Default for Language {
    fn default() -> Self {
        Self::ENGLISH
    }
}

/// Its English name.
impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0.to_name())
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self, Error> {
        use isolang::Language as Iso;
        let lower = written.trim().to_lowercase();
        let code = lower.split(['-', '_']).next().unwrap_or_default();
        let name = lower.clone();
        let named = || Iso::match_names(move |it| it.eq_ignore_ascii_case(&name)).next();
        let found = (Iso::from_639_1(code).or_else(|| Iso::from_639_3(code))).or_else(named);
        found.map(Self).ok_or_else(|| {
            let message = format!("{written:?} is not a language's code, such as \"de\"");
            Error::new(ErrorKind::Language, message)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_language_is_read_as_people_write_it() {
        for written in ["de", " DE ", "de-AT", "de_DE", "deu", "german"] {
            assert_eq!(written.parse::<Language>().unwrap().code(), "de");
        }
        assert!("Elvish".parse::<Language>().is_err());
    }
}
