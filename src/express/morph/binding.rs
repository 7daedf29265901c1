//! Which of a pose's shapes each morph target of a mesh follows.

use std::array;

use resonant_face::{ARKIT_NAMES, Pose, VISEME_NAMES};

/// Other names for the vowels, as in VRM and Ready Player Me.
const VOWELS: [(&str, &str); 6] = [
    ("a", "aa"),
    ("ee", "E"),
    ("i", "ih"),
    ("o", "oh"),
    ("u", "ou"),
    ("oo", "ou"),
];
/// A viseme's name is so short that it counts only alone or after one of these.
const VISEME_PREFIXES: [&str; 3] = ["viseme", "v", "mth"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Arkit(usize),
    /// One target for a left and a right shape, which takes their mean.
    Pair(usize, usize),
    Viseme(usize),
}

impl Shape {
    /// Case and separators do not count, nor do leading words such as `blendShape1.`.
    fn named(name: &str) -> Option<Self> {
        let words = |name: &str| {
            let words = name.split(|c: char| !c.is_alphanumeric());
            Vec::from_iter(words.map(str::to_lowercase))
        };
        let (all, own) = (words(name), words(name.rsplit(['.', ':', '|']).next()?));
        let endings = || (0..all.len()).map(|start| all[start..].concat());
        let after_prefix = |ending: String| {
            (VISEME_PREFIXES.iter()).find_map(|prefix| Self::viseme(ending.strip_prefix(prefix)?))
        };
        (endings().find_map(|ending| Self::arkit(&ending)))
            .or_else(|| endings().find_map(after_prefix))
            .or_else(|| Self::viseme(&own.concat()))
    }

    fn arkit(name: &str) -> Option<Self> {
        let find = |stem: &str, side: &str| {
            let name = [stem, side].concat();
            ARKIT_NAMES
                .iter()
                .position(|known| known.eq_ignore_ascii_case(&name))
        };
        // Some heads also split shapes that ARKit has whole, such as `browInnerUp_L`.
        let sided = [
            ("left", "left"),
            ("right", "right"),
            ("l", "left"),
            ("r", "right"),
        ]
        .into_iter()
        .find_map(|(suffix, side)| {
            let stem = name.strip_suffix(suffix)?;
            find(stem, side).or(find(stem, ""))
        });
        let both = find(name, "left").zip(find(name, "right"));
        // `jawLeft` and `mouthLeft` are directions, not sides.
        let both = both.filter(|_| !matches!(name, "jaw" | "mouth"));
        (find(name, "").or(sided).map(Self::Arkit))
            .or(both.map(|(left, right)| Self::Pair(left, right)))
    }

    fn viseme(name: &str) -> Option<Self> {
        let vowel = VOWELS.iter().find(|(alias, _)| *alias == name);
        let name = vowel.map_or(name, |(_, usual)| usual);
        (VISEME_NAMES
            .iter()
            .position(|known| known.eq_ignore_ascii_case(name)))
        .map(Self::Viseme)
    }
}

#[derive(Debug)]
pub(super) struct Binding {
    /// A target's index, and a shape that it follows.
    links: Vec<(usize, Shape)>,
    own_visemes: [bool; 15],
}

impl Binding {
    pub fn new(targets: &[String], mapping: &[(String, String)]) -> Self {
        let spelt = Vec::from_iter(targets.iter().map(|name| Shape::named(name)));
        let mut links = Vec::new();
        for (index, (target, shape)) in targets.iter().zip(&spelt).enumerate() {
            let mapped = Vec::from_iter(mapping.iter().filter(|(name, _)| name == target));
            // A head with `mouthSmile` besides both its halves would smile twice.
            let doubled = matches!(shape, Some(Shape::Pair(left, _)) if spelt.contains(&Some(Shape::Arkit(*left))));
            let own = shape.filter(|_| mapped.is_empty() && !doubled);
            let shapes = mapped.iter().filter_map(|(_, shape)| Shape::named(shape));
            links.extend(shapes.chain(own).map(|shape| (index, shape)));
        }
        let own_visemes = array::from_fn(|viseme| {
            links
                .iter()
                .any(|&(_, shape)| shape == Shape::Viseme(viseme))
        });
        Self { links, own_visemes }
    }

    pub fn apply(&self, pose: &Pose, weights: &mut [f32]) {
        let arkit = pose.arkit_without(self.own_visemes);
        for links in self.links.chunk_by(|a, b| a.0 == b.0) {
            let amounts = links.iter().map(|&(_, shape)| match shape {
                Shape::Arkit(index) => arkit[index],
                Shape::Pair(left, right) => arkit[left].midpoint(arkit[right]),
                Shape::Viseme(index) => pose.visemes[index],
            });
            if let Some(weight) = weights.get_mut(links[0].0) {
                *weight = amounts.sum::<f32>().min(1.);
            }
        }
    }

    fn follows(&self, arkit: usize) -> bool {
        self.links.iter().any(|&(_, shape)| match shape {
            Shape::Arkit(index) => index == arkit,
            Shape::Pair(left, right) => left == arkit || right == arkit,
            Shape::Viseme(_) => false,
        })
    }
}

/// The ARKit shapes that no mesh follows, then the names in `mapping` that match nothing.
pub(super) fn missing(
    meshes: &[&Binding],
    targets: &[&String],
    mapping: &[(String, String)],
) -> Vec<String> {
    let shapes = (ARKIT_NAMES.into_iter().enumerate())
        .filter(|&(index, _)| !meshes.iter().any(|mesh| mesh.follows(index)))
        .map(|(_, name)| name.to_owned());
    let mistakes = mapping.iter().flat_map(|(target, shape)| {
        [
            (!targets.contains(&target)).then(|| target.clone()),
            Shape::named(shape).is_none().then(|| shape.clone()),
        ]
    });
    shapes.chain(mistakes.flatten()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_is_known_in_every_common_spelling() {
        for (index, name) in ARKIT_NAMES.into_iter().enumerate() {
            let short = |left, right| name.replace("Left", left).replace("Right", right);
            let snake = String::from_iter(
                name.chars()
                    .flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c])),
            );
            for spelling in [
                name.into(),
                short("_L", "_R"),
                short(".L", ".R"),
                format!("blendShape1.{name}"),
                format!("A14_{snake}"),
                snake.to_uppercase().replace('_', " "),
            ] {
                assert_eq!(
                    Shape::named(&spelling),
                    Some(Shape::Arkit(index)),
                    "{spelling}"
                );
            }
        }
        for (index, name) in VISEME_NAMES.into_iter().enumerate() {
            for prefix in [
                "",
                "viseme_",
                "Viseme",
                "vrc.v_",
                "blendShape1.",
                "head:viseme_",
            ] {
                let spelling = format!("{prefix}{name}");
                assert_eq!(
                    Shape::named(&spelling),
                    Some(Shape::Viseme(index)),
                    "{spelling}"
                );
            }
        }
        assert_eq!(Shape::named("Fcl_MTH_U"), Shape::named("viseme_ou"));
        assert_eq!(Shape::named("browInnerUp_R"), Shape::named("browInnerUp"));
    }

    #[test]
    fn a_body_s_other_targets_are_not_taken_for_shapes() {
        for name in [
            "",
            "Basis",
            "Ear_Type_A",
            "Big_Jaw",
            "mouth",
            "Key 1",
            "L",
            "目",
        ] {
            assert_eq!(Shape::named(name), None, "{name}");
        }
    }
}
