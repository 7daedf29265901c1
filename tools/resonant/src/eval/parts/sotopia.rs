//! Sotopia's hard scenarios, which nothing here was written for or tuned on.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use resonant_authoring::{CASES, Scene, import};
use serde::Deserialize;

use super::{dialogues, read_json, wording};
use crate::eval::{
    arm::Arm,
    episode::Staging,
    lab::{Lab, counting},
    report::{Report, Table},
};

const SCENARIOS: &str = "environment_profiles.jsonl";
const CASTS: [&str; 2] = ["agent_profiles.jsonl", "env_agent_combo_storages.jsonl"];

#[derive(Deserialize)]
struct Ids {
    sotopia_hard_env_id: Vec<String>,
}

/// The first ten of the hard ones, through the importer.
pub fn read(folder: &Path) -> Result<Vec<Scene>> {
    let ids: Ids = read_json(&folder.join("env_ids.json"))?;
    let path = folder.join(SCENARIOS);
    let all = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
    let hard =
        (ids.sotopia_hard_env_id.iter()).filter_map(|id| all.lines().find(|it| it.contains(id)));

    let scratch = tempfile::tempdir()?;
    let hard_ones = scratch.path().join(SCENARIOS);
    fs::write(&hard_ones, Vec::from_iter(hard.take(CASES)).join("\n"))?;
    let mut files = CASTS.map(|name| folder.join(name)).to_vec();
    files.push(hard_ones);
    let written = import(&files)?.value.write(scratch.path())?;
    let scenarios = (written.iter()).filter(|it| it.to_string_lossy().contains(".scenario."));
    scenarios.map(|path| Ok(Scene::read(path)?.value)).collect()
}

pub fn run(scenes: &[Scene], lab: &Lab, report: &mut Report) -> Result<()> {
    for scene in counting("Sotopia", scenes) {
        let staging = Staging {
            scene,
            arm: Arm::Ours,
            opponent: None,
            turns: lab.size.turns,
            is_watched: false,
        };
        report.sotopia.push(staging.play(lab, |_| false)?);
    }
    let mut table = Table::new("Sotopia's hard scenarios", dialogues::NOTE);
    table.column(
        Arm::Ours,
        wording::measures(&Vec::from_iter(&report.sotopia)),
    );
    report.add(table);
    Ok(())
}
