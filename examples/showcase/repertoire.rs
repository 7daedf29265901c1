//! The scenarios that can be played: the showcase's own, in pixel art, flat art and with a creature, and
//! then the whole set, in photographs.

use std::{fs, path::Path, sync::LazyLock};

pub const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets");
const OWN: [&str; 4] = [
    "scenarios/room.scenario.ron",
    "scenarios/midnight.scenario.ron",
    "scenarios/crossing.scenario.json",
    "scenarios/wolf.scenario.ron",
];
const SET: &str = "set/scenarios";

/// Their asset paths.
pub static SCENARIOS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let files = fs::read_dir(Path::new(ASSETS).join(SET))
        .into_iter()
        .flatten()
        .flatten();
    let mut set = Vec::from_iter(files.map(|it| format!("{SET}/{}", it.file_name().display())));
    set.retain(|path| path.ends_with(".scenario.json"));
    set.sort();
    OWN.map(String::from).into_iter().chain(set).collect()
});

/// The index of the scenario with this number or name.
pub fn find(wanted: &str) -> Result<usize, String> {
    let file = format!("/{wanted}.");
    let mut all = SCENARIOS.iter().zip(1..);
    all.position(|(path, number)| {
        wanted.parse() == Ok(number) || format!("/{path}.").contains(&file)
    })
    .ok_or(format!(
        "it is no scenario's name, nor a number from 1 to {}",
        SCENARIOS.len()
    ))
}
