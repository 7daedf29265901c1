//! Scores an adapter on descriptors that it was not trained on.

use anyhow::Result;
use resonant_mind::{Emotion, EmotionAdapter};

use crate::data::Example;

/// A label with less than this on its top emotion is a blend, with no one right answer.
const CLEAR: f32 = 0.6;

/// Prints the misses, the confusion table and the scores.
pub fn report(adapter: &impl EmotionAdapter, examples: &[Example]) -> Result<()> {
    let mut confusion = [[0_usize; 8]; 8];
    let mut misplaced = 0.;
    for Example { text, weights } in examples {
        let answer = adapter.weights(text)?;
        let gaps = weights.iter().map(|(e, weight)| (weight - answer[e]).abs());
        misplaced += gaps.sum::<f32>() / 2.;
        let (label, top) = (weights.strongest(), answer.strongest());
        if weights[label] >= CLEAR {
            confusion[label as usize][top as usize] += 1;
            if top != label {
                println!("{text:?} is {label}, not {top}");
            }
        }
    }
    let headings = Emotion::ALL.map(|emotion| format!("{emotion:>10}"));
    println!("\n{:10}{}", "label", headings.concat());
    for (label, row) in Emotion::ALL.iter().zip(confusion) {
        println!("{label:10}{}", row.map(|n| format!("{n:10}")).concat());
    }
    let right: usize = (0..8).map(|i| confusion[i][i]).sum();
    let (clear, all) = (
        confusion.as_flattened().iter().sum::<usize>(),
        examples.len(),
    );
    println!("\nTop emotion right for {right} of the {clear} clearly labelled descriptors");
    println!(
        "Mean weight misplaced over all {all}: {:.3}",
        misplaced / all as f32
    );
    Ok(())
}
