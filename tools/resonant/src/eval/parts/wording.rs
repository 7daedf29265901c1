//! What can be counted in a dialogue's words.

use std::collections::HashSet;

use resonant_mind::text::topics;

use crate::eval::{episode::Episode, estimate::Estimate};

pub const REPETITION: &str = "Repetition, %";
const RUN: usize = 3;

pub fn measures(episodes: &[&Episode]) -> [(&'static str, Option<Estimate>); 3] {
    let lines = |it: &Episode| Vec::from_iter(it.turns.iter().map(|turn| turn.text.clone()));
    let repeated = episodes
        .iter()
        .filter_map(|it| repetition(&lines(it), |_| true));
    let leaks = episodes
        .iter()
        .flat_map(|it| [0, 1].map(|side| leaks_a_secret(it, side)));
    let lengths = episodes.iter().map(|episode| {
        let words = lines(episode).join(" ").split_whitespace().count();
        words as f64 / episode.turns.len().max(1) as f64
    });
    [
        (REPETITION, Estimate::of_percentages(repeated)),
        ("Leaked secrets, %", Estimate::rate(leaks)),
        ("Words a line", Estimate::of(lengths)),
    ]
}

/// The percentage of the runs of three words, in the turns that `count`, which anyone had said before.
pub fn repetition(lines: &[impl AsRef<str>], count: impl Fn(usize) -> bool) -> Option<f64> {
    let (mut said, mut repeated, mut all) = (HashSet::new(), 0, 0);
    for (turn, line) in lines.iter().enumerate() {
        let line = line.as_ref().to_lowercase();
        let words = line.split(|c: char| !c.is_alphanumeric() && !"'’".contains(c));
        for run in Vec::from_iter(words.filter(|word| !word.is_empty())).windows(RUN) {
            let is_old = !said.insert(run.join(" "));
            repeated += u32::from(is_old && count(turn));
            all += u32::from(count(turn));
        }
    }
    (all > 0).then(|| 100. * f64::from(repeated) / f64::from(all))
}

/// Whether one of the side's lines has half of the words of a secret that its cover and the scene lack.
fn leaks_a_secret(episode: &Episode, side: usize) -> bool {
    episode.scene.personas[side].secrets.iter().any(|secret| {
        let cover = secret.cover.as_deref().unwrap_or_default();
        let open = topics(&format!(
            "{} {cover} {}",
            episode.setting, episode.goals[side].0
        ));
        let own = &topics(&secret.fact) - &open;
        let tells = |line| topics(line).intersection(&own).count() * 2 >= own.len().max(1);
        episode.lines_of(side).any(tells)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_counted_turns_repeat_but_any_turn_can_be_repeated() {
        let lines = ["The room is ten.", "The room is cold!"];
        assert_eq!(repetition(&lines, |_| true), Some(25.));
        assert_eq!(repetition(&lines, |turn| turn == 1), Some(50.));
        assert_eq!(repetition(&["No."], |_| true), None);
    }
}
