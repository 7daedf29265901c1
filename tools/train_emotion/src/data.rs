//! The table of descriptors, and what is kept out of training.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use resonant_mind::{Emotion, EmotionWeights};

pub const DESCRIPTORS: &str = include_str!("../data/descriptors.txt");
const HELD_OUT: &str = include_str!("../../../crates/emotion/tests/held_out.tsv");

#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    pub text: String,
    pub weights: EmotionWeights,
}

/// Reads lines such as `fear .5 sadness .2: worried | troubled`.
pub fn parse(table: &str) -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    let mut seen = HashSet::new();
    for (number, line) in rows(table) {
        for example in parse_line(line).with_context(|| format!("line {number}"))? {
            let text = &example.text;
            ensure!(seen.insert(key(text)), "line {number} repeats {text:?}");
            examples.push(example);
        }
    }
    Ok(examples)
}

/// Removes the examples that the held-out test also holds, and says how many there were.
pub fn drop_held_out(examples: &mut Vec<Example>) -> usize {
    let held_out: HashSet<_> = rows(HELD_OUT)
        .filter_map(|(_, line)| line.split_once('\t'))
        .map(|(_, text)| key(text))
        .collect();
    let before = examples.len();
    examples.retain(|example| !held_out.contains(&key(&example.text)));
    before - examples.len()
}

/// The lines that are neither blank nor comments, with their numbers.
fn rows(table: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(table.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// Texts that differ only in case, spacing or punctuation have the same key.
fn key(text: &str) -> String {
    text.to_lowercase()
        .replace(|c| !char::is_alphanumeric(c), "")
}

fn parse_line(line: &str) -> Result<Vec<Example>> {
    let (weights, texts) = line.split_once(':').context("no colon after the weights")?;
    let weights = parse_weights(weights)?;
    let example = |text: &str| {
        ensure!(!key(text).is_empty(), "a descriptor is blank");
        let text = text.trim().into();
        Ok(Example { text, weights })
    };
    texts.split('|').map(example).collect()
}

fn parse_weights(text: &str) -> Result<EmotionWeights> {
    let mut weights = [0_f32; 8];
    let mut words = text.split_whitespace();
    while let Some(name) = words.next() {
        let Some(emotion) = Emotion::ALL.into_iter().find(|e| e.name() == name) else {
            bail!("{name:?} is not one of the eight emotions");
        };
        match words.next().map(str::parse::<f32>) {
            Some(Ok(weight @ 0.0..=1.0)) => weights[emotion as usize] += weight,
            _ => bail!("{name} needs a weight from 0 to 1"),
        }
    }
    let sum: f32 = weights.iter().sum();
    ensure!(sum > 0., "no weights before the colon");
    ensure!(sum < 1.001, "the weights sum to {sum}, which is over 1");
    weights[Emotion::Neutral as usize] += 1. - sum;
    Ok(weights.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn training_has_enough_descriptors_and_none_that_are_held_out() {
        let mut examples = parse(DESCRIPTORS).unwrap();
        drop_held_out(&mut examples);
        assert!(examples.len() >= 2500, "only {}", examples.len());
        let held_out: HashSet<_> = HELD_OUT
            .lines()
            .filter_map(|line| Some(line.split('\t').nth(1)?.trim().to_lowercase()))
            .collect();
        assert!(held_out.len() >= 200);
        let shared = examples
            .iter()
            .filter(|example| held_out.contains(&example.text.to_lowercase()));
        assert_eq!(shared.count(), 0);
    }

    #[test]
    fn neutral_takes_what_is_left() {
        let examples = parse("# A comment\n\nfear .5 sadness .25: worried | on edge").unwrap();
        let weights = [0., 0.25, 0., 0., 0., 0., 0.5, 0.25].into();
        let expected = ["worried", "on edge"].map(|text| Example {
            text: text.into(),
            weights,
        });
        assert_eq!(examples, expected);
    }

    #[test]
    fn a_bad_line_is_named_with_its_cause() {
        for (line, cause) in [
            ("fear .5 worried", "no colon"),
            ("joy .5: glad", "\"joy\" is not one"),
            ("fear: worried", "needs a weight"),
            ("fear NaN: worried", "needs a weight"),
            ("fear .6 anger .6: cornered", "over 1"),
            (": worried", "no weights"),
            ("fear .5: worried |", "blank"),
            ("fear .5: Calm!", "repeats"),
        ] {
            let error = parse(&format!("neutral 1: calm\n{line}")).unwrap_err();
            let error = format!("{error:#}");
            assert!(error.contains("line 2") && error.contains(cause), "{error}");
        }
    }
}
