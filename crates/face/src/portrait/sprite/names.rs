//! What a picture is, by the name that its artist gave it.

use heck::ToSnakeCase;
use resonant_mind::Emotion;

/// Rhubarb Lip Sync's shapes. `X` is rest.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Mouth {
    A,
    B,
    C,
    D,
    E,
    F,
    G,
    H,
    X,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Lids {
    Open,
    Half,
    Closed,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Part {
    Still,
    Mouth(Mouth),
    Lids(Lids),
}

/// A layer with no emotion goes with every still.
pub(super) type Role = (Option<Emotion>, Part);

/// The surest word comes first.
const EMOTIONS: [(Emotion, &str); 8] = [
    (
        Emotion::Contempt,
        "contempt contemptuous scorn scornful sneer smug smirk",
    ),
    (
        Emotion::Sadness,
        "sadness sad unhappy sorrow cry crying upset",
    ),
    (
        Emotion::Happiness,
        "happiness happy joy smile smiling glad grin laugh laughing",
    ),
    (Emotion::Surprise, "surprise surprised shock shocked amazed"),
    (Emotion::Anger, "anger angry mad furious rage annoyed"),
    (Emotion::Disgust, "disgust disgusted"),
    (
        Emotion::Fear,
        "fear afraid scared fearful frightened worried concerned nervous",
    ),
    (Emotion::Neutral, "neutral normal default idle calm base"),
];

/// Each name's role, if it has one, and a rank: of two with one role, the lower is the better fit.
pub(super) fn roles(names: &[&str]) -> Vec<Option<(Role, [usize; 2])>> {
    let snakes = Vec::from_iter(names.iter().map(|it| it.to_snake_case()));
    let words = Vec::from_iter(snakes.iter().map(|it| words(it)));
    // A word that every name has is the character's, even if she is called Joy.
    let is_shared = |word: &&str| words.iter().all(|it| it.contains(word));
    let own = |all: &Vec<_>| Vec::from_iter(all.iter().copied().filter(|it| !is_shared(it)));
    let words = Vec::from_iter(words.iter().map(own));
    // Mouths may be named for the five vowels, where `a` is wide open. Rhubarb's have no `u`.
    let are_vowels = words.iter().any(|it| it.last() == Some(&"u"));
    words.iter().map(|it| role(it, are_vowels)).collect()
}

/// A number is a word of its own.
fn words(snake: &str) -> Vec<&str> {
    let parts = snake.split('_').flat_map(|word| {
        let (letters, number) = word.split_at(word.trim_end_matches(char::is_numeric).len());
        [letters, number]
    });
    parts.filter(|it| !it.is_empty()).collect()
}

fn role(words: &[&str], are_vowels: bool) -> Option<(Role, [usize; 2])> {
    let has = |any: &str| any.split(' ').any(|it| words.contains(&it));
    let named = EMOTIONS.iter().filter_map(|&(emotion, all)| {
        Some((all.split(' ').position(|it| words.contains(&it))?, emotion))
    });
    let named = named.min_by_key(|it| it.0);
    let lettered = || words.iter().rev().find_map(|it| mouth(it, are_vowels));
    let part = if has("eyes eye blink blinking") {
        Part::Lids(match () {
            _ if has("half mid") => Lids::Half,
            _ if has("open") => Lids::Open,
            _ if has("closed close shut blink blinking") => Lids::Closed,
            _ => Lids::Open,
        })
    } else if has("mouth mouths lips") {
        Part::Mouth(lettered().or(named.map(|_| Mouth::X))?)
    } else if has("talk talking speak speaking") {
        Part::Mouth(lettered().unwrap_or(Mouth::C))
    } else if named.is_some() || words.is_empty() {
        Part::Still
    } else {
        Part::Mouth(lettered().filter(|_| words.len() == 1)?)
    };
    let usual = (part == Part::Still).then_some((usize::MAX, Emotion::Neutral));
    let (sureness, emotion) = named.or(usual).unzip();
    Some(((emotion, part), [words.len().max(1), sureness.unwrap_or(0)]))
}

fn mouth(word: &str, are_vowels: bool) -> Option<Mouth> {
    Some(match (word, are_vowels) {
        ("a", false) => Mouth::A,
        ("b" | "i" | "half" | "mid", _) => Mouth::B,
        ("c" | "open", _) | ("e", true) => Mouth::C,
        ("d" | "a" | "wide", _) => Mouth::D,
        ("e" | "o", _) => Mouth::E,
        ("f" | "u", _) => Mouth::F,
        ("g", _) => Mouth::G,
        ("h", _) => Mouth::H,
        ("x" | "closed" | "close" | "shut" | "rest", _) => Mouth::X,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use Emotion::*;

    use super::*;

    fn read<const N: usize>(names: [&str; N]) -> Vec<Option<Role>> {
        roles(&names).into_iter().map(|it| Some(it?.0)).collect()
    }

    #[test]
    fn names_are_read_as_artists_type_them() {
        let still = |emotion| Some((Some(emotion), Part::Still));
        assert_eq!(
            read(["Joy", "joy_SAD", "JoyAngry2", "joy - happy", "joy_cape"]),
            [
                still(Neutral),
                still(Sadness),
                still(Anger),
                still(Happiness),
                None
            ]
        );
        assert_eq!(
            read([
                "mouthA",
                "mouth/d",
                "Happy talk",
                "blink",
                "sad_eyes_half",
                "X"
            ]),
            [
                (None, Part::Mouth(Mouth::A)),
                (None, Part::Mouth(Mouth::D)),
                (Some(Happiness), Part::Mouth(Mouth::C)),
                (None, Part::Lids(Lids::Closed)),
                (Some(Sadness), Part::Lids(Lids::Half)),
                (None, Part::Mouth(Mouth::X)),
            ]
            .map(Some)
        );
        let vowels = read(["mouth_a", "mouth_u", "idle"]);
        assert_eq!(vowels[0], Some((None, Part::Mouth(Mouth::D))));
    }
}
