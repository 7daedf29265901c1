use std::fs;

use bevy::prelude::*;
use bevy_resonant_minds::prelude::*;
use serde::Deserialize;

use crate::{Setup, Table, has_any};

#[derive(Deserialize)]
struct Trial {
    /// Tom's half of a hundred turns. The facts come first.
    lines: Vec<String>,
    /// What he asks at the end, and the word that shows that it was recalled.
    questions: Vec<(String, String)>,
}

fn read(file: &str) -> Result<Trial> {
    Ok(serde_json::from_slice(&fs::read(file)?)?)
}

pub fn chatter(setup: &Setup, file: &str, save: &str) -> Result {
    let mut table = Table::new(setup, Persona::named("Mara"), ());
    for line in read(file)?.lines {
        table.ask(line);
    }
    Ok(SavedMinds::capture(table.world_mut()).write(save)?)
}

/// Each question starts from the save, which another process wrote.
pub fn ask(setup: &Setup, file: &str, save: &str) -> Result {
    let mut table = Table::new(setup, Persona::named("Mara"), ());
    table.run_to_rest();
    let (questions, mut recalled) = (read(file)?.questions, 0);
    for (question, word) in &questions {
        SavedMinds::read(save)?.restore(table.world_mut());
        recalled += usize::from(has_any(&table.ask(Line::new(question)), &[word]));
    }
    println!("{recalled} of {} facts were recalled.", questions.len());
    Ok(())
}
