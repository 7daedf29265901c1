//! What a persona's `voice` means.

use resonant_mind::{Error, ErrorKind};

use crate::{kokoro, piper};

const QUALITIES: [&str; 4] = ["x_low", "low", "medium", "high"];

#[derive(Debug, PartialEq)]
pub(crate) enum Name {
    Piper(&'static str),
    /// A Piper voice in any language, such as `de_DE-thorsten-medium`.
    Hub(String),
    Kokoro(Blend),
}

/// Kokoro's voices, with shares that sum to 1.
pub(crate) type Blend = Vec<(&'static str, f32)>;

impl Name {
    pub fn parse(voice: &str) -> Result<Self, Error> {
        let voice = voice.trim();
        let hub = matches!(
            Vec::from_iter(voice.split('-'))[..],
            [locale, _, quality] if locale.contains('_') && QUALITIES.contains(&quality)
        );
        (known(&piper::NAMES, voice).map(Self::Piper))
            .or_else(|| hub.then(|| Self::Hub(voice.into())))
            .or_else(|| blend(voice).map(Self::Kokoro))
            .ok_or_else(|| {
                let all = [piper::NAMES.join(", "), kokoro::NAMES.join(", ")].join(", ");
                let message = format!(
                    "there is no voice called {voice:?}; the voices are {all}, a blend such as \
                     af_heart*2+af_bella, or a Piper voice such as de_DE-thorsten-medium"
                );
                Error::new(ErrorKind::BadInput, message)
            })
    }
}

fn known(names: &[&'static str], name: &str) -> Option<&'static str> {
    let mut names = names.iter().copied();
    names.find(|known| known.eq_ignore_ascii_case(name.trim()))
}

fn blend(voice: &str) -> Option<Blend> {
    let parts = voice.split('+').map(|part| {
        let (name, share) = part.split_once('*').unwrap_or((part, "1"));
        let share = share
            .trim()
            .parse()
            .ok()
            .filter(|it| (1e-3..1e6).contains(it))?;
        Some((known(&kokoro::NAMES, name)?, share))
    });
    let parts: Blend = parts.collect::<Option<_>>()?;
    let sum: f32 = parts.iter().map(|(_, share)| share).sum();
    Some(parts.iter().map(|&(it, share)| (it, share / sum)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_voices_blends_or_refused() {
        let blend = Name::Kokoro(vec![("af_heart", 0.75), ("bm_george", 0.25)]);
        assert_eq!(Name::parse(" AF_Heart * 3 + bm_george"), Ok(blend));
        assert_eq!(Name::parse("John"), Ok(Name::Piper("john")));
        let hub = "de_DE-eva_k-x_low";
        assert_eq!(Name::parse(hub), Ok(Name::Hub(hub.into())));
        for bad in [
            "",
            "af_heart+",
            "af_heart*0",
            "af_heart*NaN",
            "john+af_sky",
            "a-b-c",
        ] {
            assert!(Name::parse(bad).is_err(), "{bad}");
        }
    }
}
