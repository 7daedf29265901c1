//! From IPA symbols and their lengths to timed mouth shapes.

use resonant_mind::{TimedViseme, Viseme};

/// A gap between words that lasts longer than this, in seconds, is a pause.
const LONGEST_JOIN: f32 = 0.2;

/// An IPA symbol, and the number of samples that it lasts.
pub(crate) type TimedSymbol = (char, usize);

/// Mouth shapes that cover the symbols' samples from first to last, with no gaps.
pub(crate) fn timed_visemes(symbols: &[TimedSymbol], sample_rate: u32) -> Vec<TimedViseme> {
    let seconds = |samples: usize| samples as f32 / sample_rate as f32;
    let mut visemes: Vec<TimedViseme> = Vec::new();
    let mut now = 0;
    let mut stressed = false;
    for (index, &(symbol, samples)) in symbols.iter().enumerate() {
        let before = symbols[..index].last().map(|&(symbol, _)| symbol);
        let after = symbols.get(index + 1).map(|&(symbol, _)| symbol);
        now += samples;
        let viseme = match (symbol, after) {
            // These take the shape of the sound that follows, which starts early.
            ('ˈ', _) => {
                stressed = true;
                continue;
            }
            ('ˌ' | 'h', _) => continue,
            (' ', _)
                if before.is_some_and(char::is_alphabetic) && seconds(samples) <= LONGEST_JOIN =>
            {
                continue;
            }
            ('ː', _) => before.map_or(Viseme::Sil, shape),
            ('t', Some('ʃ')) | ('d', Some('ʒ')) => Viseme::Ch,
            ('ə', Some('ʊ')) | ('ɔ', Some('ɪ')) => Viseme::Oh,
            _ => shape(symbol),
        };
        match visemes.last_mut() {
            Some(last) if last.viseme == viseme && !stressed => last.end = seconds(now),
            last => {
                let start = last.map_or(0., |last| last.end);
                let mut timed = TimedViseme::new(viseme, start, seconds(now));
                timed.stressed = std::mem::take(&mut stressed) && is_vowel(symbol);
                visemes.push(timed);
            }
        }
    }
    if let Some(last) = visemes.last_mut() {
        last.end = seconds(now);
    }
    visemes.retain(|timed| timed.end > timed.start);
    visemes
}

pub(crate) fn is_vowel(symbol: char) -> bool {
    "aɐɑʌeɛəɜiɪoɒɔuʊ".contains(symbol)
}

fn shape(symbol: char) -> Viseme {
    match symbol {
        'p' | 'b' | 'm' => Viseme::Pp,
        'f' | 'v' => Viseme::Ff,
        'θ' | 'ð' => Viseme::Th,
        't' | 'd' => Viseme::Dd,
        'k' | 'ɡ' | 'ŋ' | 'x' => Viseme::Kk,
        'ʃ' | 'ʒ' => Viseme::Ch,
        's' | 'z' => Viseme::Ss,
        'n' | 'l' => Viseme::Nn,
        'ɹ' | 'ɜ' => Viseme::Rr,
        'a' | 'ɑ' | 'ʌ' | 'ɒ' => Viseme::Aa,
        'e' | 'ɛ' | 'ə' | 'ɐ' => Viseme::E,
        'i' | 'ɪ' | 'j' => Viseme::Ih,
        'o' | 'ɔ' => Viseme::Oh,
        'u' | 'ʊ' | 'w' => Viseme::Ou,
        _ => Viseme::Sil,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_and_spaces_join_their_neighbours() {
        let symbols: Vec<_> = "^mˈuːn tʃˌɪp.".chars().map(|c| (c, 100)).collect();
        let got: Vec<_> = timed_visemes(&symbols, 1000)
            .iter()
            .map(|v| (v.viseme, v.end, v.stressed))
            .collect();
        let expected = [
            (Viseme::Sil, 0.1, false),
            (Viseme::Pp, 0.2, false),
            (Viseme::Ou, 0.5, true),
            (Viseme::Nn, 0.6, false),
            (Viseme::Ch, 0.9, false),
            (Viseme::Ih, 1.1, false),
            (Viseme::Pp, 1.2, false),
            (Viseme::Sil, 1.3, false),
        ];
        assert_eq!(got, expected);
    }
}
