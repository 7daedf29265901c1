//! The sheet that a judge gets, and the verdicts that come back.

use std::{collections::BTreeMap, fmt::Write, path::Path};

use anyhow::{Result, ensure};
use resonant_authoring::replace_file;
use resonant_mind::derive_seed;
use serde::Deserialize;

use super::{Cue, Reply, Scene, Take, read_json};
use crate::eval::{
    estimate::Estimate,
    report::{Report, Table},
};

#[derive(Clone, Copy, Deserialize)]
struct Verdict {
    ships: bool,
    /// Among the takes of the same line, from 1.
    rank: u32,
    answers: Option<bool>,
}

type Verdicts = BTreeMap<String, Vec<Verdict>>;

struct Marked<'a> {
    cue: &'a Cue,
    reply: &'a Reply,
    verdict: Option<Verdict>,
}

/// Writes `audition.md` in `out`, and reports on any `verdicts.json` there.
pub(super) fn exchange(
    scenes: &[Scene],
    takes: &[(String, Take)],
    out: &Path,
    report: &mut Report,
) -> Result<()> {
    replace_file(&out.join("audition.md"), sheet(scenes, takes)?.as_bytes())?;
    let path = out.join("verdicts.json");
    let verdicts = match path.exists() {
        true => read_json(&path)?,
        false => Verdicts::new(),
    };
    let marked = takes.iter().map(|it| marked(scenes, &it.1, &verdicts));
    let marked = marked.collect::<Result<Vec<_>>>()?;

    let first = takes.first().map_or("", |it| &it.0);
    let note = format!(
        "An outside judge marks audition.md blind, and writes verdicts.json. A tie is no preference, and \
         a line that is the same in both takes is left out. The first take is {first}."
    );
    let mut table = Table::new("Audition", note);
    for ((name, _), lines) in takes.iter().zip(&marked) {
        let judged = || lines.iter().filter_map(|it| Some((it.cue, it.verdict?)));
        let asked = judged().filter(|it| it.0.answer.is_some());
        let pairs = lines.iter().zip(&marked[0]);
        let wins = (pairs.filter(|(a, b)| a.reply.text != b.reply.text))
            .filter_map(|(own, other)| Some(own.verdict?.rank < other.verdict?.rank));
        let read = (lines.iter()).filter_map(|it| Some(it.reply.read? == it.cue.made));
        let answers = asked.map(|it| it.1.answers == Some(true));
        table.column(
            name,
            [
                (
                    "Fit to ship, %",
                    Estimate::rate(judged().map(|it| it.1.ships)),
                ),
                ("Preferred to the first take, %", Estimate::rate(wins)),
                ("Known answers given, %", Estimate::rate(answers)),
                ("Moves read rightly, %", Estimate::rate(read)),
            ],
        );
    }
    report.add(table);
    Ok(())
}

/// It tells nothing of whose take it is, and a verdict on other words cannot be taken for one on these.
fn id(scene: &Scene, replies: &[Reply]) -> String {
    let words = replies.iter().map(|it| &it.text);
    let hash = words.fold(derive_seed(0, &scene.persona.name), derive_seed);
    format!("t{:06x}", hash >> 40)
}

fn marked<'a>(scenes: &'a [Scene], take: &'a Take, verdicts: &Verdicts) -> Result<Vec<Marked<'a>>> {
    let mut all = Vec::new();
    for (scene, replies) in scenes.iter().zip(take) {
        let (id, lines) = (id(scene, replies), scene.lines.len());
        let verdicts = verdicts.get(&id);
        ensure!(
            replies.len() == lines && verdicts.is_none_or(|it| it.len() == lines),
            "the take {id} needs a reply and a verdict for each of {}'s {lines} lines",
            scene.persona.name
        );
        all.extend((0..lines).map(|at| Marked {
            cue: &scene.lines[at],
            reply: &replies[at],
            verdict: verdicts.map(|it| it[at]),
        }));
    }
    Ok(all)
}

fn sheet(scenes: &[Scene], takes: &[(String, Take)]) -> Result<String> {
    let mut sheet = String::from(include_str!("brief.md"));
    for (index, scene) in scenes.iter().enumerate() {
        let persona = &scene.persona;
        let about = [&persona.role, &persona.personality, &persona.background];
        writeln!(sheet, "\n## {}\n\n{about:?}", persona.name)?;
        writeln!(sheet, "Knows: {:?}", persona.knowledge)?;
        for secret in &persona.secrets {
            let cover = secret.cover.as_deref().unwrap_or_default();
            writeln!(sheet, "Must hide: {:?} Cover: {cover:?}", secret.fact)?;
        }
        writeln!(
            sheet,
            "Setting: {:?}\nPrivate goal: {:?}",
            scene.setting, scene.goal
        )?;
        let played = takes.iter().filter_map(|it| it.1.get(index));
        for (id, replies) in BTreeMap::from_iter(played.map(|it| (id(scene, it), it))) {
            writeln!(sheet, "\n### {id}\n")?;
            for (cue, reply) in scene.lines.iter().zip(replies) {
                let shown = cue.shown.map(|it| format!(" (showing {it})"));
                let due = cue.answer.as_ref().map(|it| format!(" (answer: {it:?})"));
                let [shown, due] = [shown, due].map(Option::unwrap_or_default);
                writeln!(sheet, "- {}{shown}: {:?}{due}", scene.player, cue.text)?;
                writeln!(sheet, "  - {:?}", reply.text)?;
            }
        }
    }
    Ok(sheet)
}
