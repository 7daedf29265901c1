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
            ('ː' | 'ʲ' | '\u{303}', _) => before.map_or(Viseme::Sil, shape),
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
    "aæɐɑʌeɛəɚɜɘiɪɨᵻyʏoɒɔøœɵuʊʉɯAIOQWY".contains(symbol)
}

/// The capitals are Kokoro's diphthongs and its flapped t.
fn shape(symbol: char) -> Viseme {
    match symbol {
        'p' | 'b' | 'm' | 'β' => Viseme::Pp,
        'f' | 'v' | 'ʋ' => Viseme::Ff,
        'θ' | 'ð' => Viseme::Th,
        't' | 'd' | 'T' | 'ɾ' | 'r' => Viseme::Dd,
        'k' | 'ɡ' | 'ŋ' | 'x' | 'ç' | 'ɣ' | 'ʁ' | 'χ' | 'ʔ' | 'c' | 'ɟ' => Viseme::Kk,
        'ʃ' | 'ʒ' | 'ʧ' | 'ʤ' | 'ɕ' | 'ʑ' | 'ʂ' | 'ʐ' => Viseme::Ch,
        's' | 'z' => Viseme::Ss,
        'n' | 'l' | 'ɲ' | 'ʎ' | 'ɫ' | 'ɭ' => Viseme::Nn,
        'ɹ' | 'ɜ' | 'ɚ' => Viseme::Rr,
        'a' | 'ɑ' | 'ʌ' | 'ɒ' | 'æ' | 'I' | 'W' => Viseme::Aa,
        'e' | 'ɛ' | 'ə' | 'ɐ' | 'ᵊ' | 'ɘ' | 'A' => Viseme::E,
        'i' | 'ɪ' | 'j' | 'ɨ' | 'ᵻ' => Viseme::Ih,
        'o' | 'ɔ' | 'ø' | 'œ' | 'ɵ' | 'O' | 'Q' | 'Y' => Viseme::Oh,
        'u' | 'ʊ' | 'w' | 'y' | 'ʏ' | 'ʉ' | 'ɯ' | 'ɥ' => Viseme::Ou,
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
