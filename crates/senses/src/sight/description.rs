//! Says in plain words what a face did, from its measures alone.

use super::Measures;

// MediaPipe's landmarks, on the picture's left.
const INNER_BROW: [usize; 2] = [107, 55];
const OUTER_BROW: [usize; 2] = [105, 63];
const MOUTH_CORNER: usize = 61;
const LIP_PEAK: usize = 37;
/// Outer and inner edge.
const UPPER_LIP: [usize; 2] = [0, 13];
const LOWER_LIP: [usize; 2] = [17, 14];

/// A movement is marked once it is this many times the least that shows.
const MARKED: f32 = 2.;
/// People differ at rest, so a stranger must move this many times as far for it to count.
const STRANGER_DOUBT: f32 = 1.7;

/// Describes a change from the person's own face at rest, or a stranger's from the average face.
///
/// When the change was read as `emotional`, movements of half the usual size will do.
pub(super) fn describe(change: &Measures, stranger: bool, emotional: bool) -> String {
    let doubt = if stranger { STRANGER_DOUBT } else { 1. };
    movements_past(doubt, change)
        .or_else(|| movements_past(doubt / 2., change).filter(|_| emotional))
        .unwrap_or_else(|| "a still face".into())
}

fn movements_past(doubt: f32, change: &Measures) -> Option<String> {
    // Each part of the face is described by its clearest movement.
    let clearest = |movements: Vec<Movement>| {
        let shown = movements.into_iter().filter(|m| m.strength >= doubt);
        shown.max_by(|a, b| a.strength.total_cmp(&b.strength))
    };
    let parts = [brows(change), eyes(change), mouth(change)].map(clearest);
    let words: Vec<&str> = parts
        .iter()
        .flatten()
        .map(|movement| movement.words[usize::from(movement.strength >= MARKED * doubt)])
        .collect();
    Some(match words.split_last()? {
        (only, []) => (*only).into(),
        (last, others) => format!("{} and {last}", others.join(", ")),
    })
}

struct Movement {
    /// 1 is the least that stands out from speech and from the landmarks' own error.
    strength: f32,
    /// For a slight movement, and for a marked one.
    words: [&'static str; 2],
}

/// The movement shows as far as the weakest of its `signs` does. Each is a distance and the least
/// that counts, in eye spans.
fn movement(signs: &[(f32, f32)], slight: &'static str, marked: &'static str) -> Movement {
    let strengths = signs.iter().map(|(moved, least)| moved / least);
    Movement {
        strength: strengths.fold(f32::MAX, f32::min),
        words: [slight, marked],
    }
}

fn lift(change: &Measures, [first, second]: [usize; 2]) -> f32 {
    -change.depth(first).midpoint(change.depth(second))
}

#[rustfmt::skip]
fn brows(change: &Measures) -> Vec<Movement> {
    let (inner, outer) = (lift(change, INNER_BROW), lift(change, OUTER_BROW));
    vec![
        movement(&[(inner + outer, 0.017)], "slightly raised brows", "raised brows"),
        movement(&[(-inner, 0.009)], "slightly lowered brows", "lowered brows"),
        movement(&[(inner - outer, 0.005), (-outer, 0.005)], "slightly drooping brows", "drooping brows"),
    ]
}

#[rustfmt::skip]
fn eyes(change: &Measures) -> Vec<Movement> {
    let opening = change.eye_opening();
    vec![
        movement(&[(opening, 0.005)], "slightly widened eyes", "wide eyes"),
        movement(&[(-opening, 0.008)], "slightly narrowed eyes", "narrowed eyes"),
    ]
}

#[rustfmt::skip]
fn mouth(change: &Measures) -> Vec<Movement> {
    let [left, right] = change.place(MOUTH_CORNER);
    let [upper_outer, upper_inner] = UPPER_LIP.map(|landmark| change.depth(landmark));
    let [lower_outer, lower_inner] = LOWER_LIP.map(|landmark| change.depth(landmark));
    let gap = lower_inner - upper_inner;
    let fullness = lower_outer - upper_outer - gap;
    let width = left.x.midpoint(right.x);
    let curve = upper_inner.midpoint(lower_inner) - change.depth(MOUTH_CORNER);
    // A nod moves the lip too, but only a sneer also brings the brows down.
    let sneer = [(-change.depth(LIP_PEAK), 0.02), (-lift(change, INNER_BROW), 0.006)];
    // Fear stretches the mouth too, but with wide eyes.
    let smiling = [(width, 0.014), (curve, 0.006), (0.012 - change.eye_opening(), 0.003)];
    let smile = if width > 0.06 { "a broad smile" } else { "a smile" };
    vec![
        movement(&smiling, "a faint smile", smile),
        movement(&[((left.y - right.y).abs(), 0.008)], "a slightly lopsided mouth", "a lopsided smirk"),
        movement(&[(-curve, 0.004)], "a slightly downturned mouth", "a downturned mouth"),
        movement(&[(-fullness, 0.006), (0.02 - gap, 0.008), (-width, 0.004)], "tight lips", "pressed lips"),
        movement(&sneer, "a slightly raised upper lip", "a curled upper lip"),
        movement(&[(gap, 0.09)], "an open mouth", "a dropped jaw"),
    ]
}
