use std::{collections::HashMap, path::PathBuf};

use anyhow::{Context, Result, ensure};
use bevy_resonant_minds::{TurnRecord, prelude::*};
use clap::Args;
use resonant_authoring::{check_file_writable, read_persona, read_text, replace_file};
use serde::{Deserialize, Serialize};

use crate::{
    harness::{self, MindOptions, PartOptions},
    print, print_json, script_line, warned,
};

#[derive(Args)]
pub struct Audition {
    /// A .persona.ron or .persona.json file
    persona: PathBuf,
    /// What to say to the persona, one line each
    #[arg(long, value_name = "FILE")]
    lines: PathBuf,
    /// Where to keep the answers, for a later --against
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The answers of an earlier run, to compare with
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Print each answer as a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    part: PartOptions,
    #[command(flatten)]
    mind: MindOptions,
}

/// What is kept of an answer. A file has one a line, so the output of `--json` will do as well.
#[derive(Deserialize, Serialize)]
struct Kept {
    line: String,
    text: String,
}

#[derive(Serialize)]
struct Take<'a> {
    line: &'a str,
    #[serde(flatten)]
    turn: &'a TurnRecord,
    before: Option<&'a str>,
    changed: Option<bool>,
}

impl Audition {
    pub fn run(self) -> Result<()> {
        let persona = warned(read_persona(&self.persona)?);
        let (text, file) = (read_text(&self.lines)?, self.lines.display());
        let lines = bevy_resonant_minds::Audition::lines(&text).context(file.to_string())?;
        ensure!(!lines.is_empty(), "{file}: it has no lines");
        self.out.as_deref().map(check_file_writable).transpose()?;
        let (earlier, mind) = (self.earlier()?, self.part.read()?);
        let mut audition = bevy_resonant_minds::Audition::of(persona);
        audition.scene =
            Conversation::new(&self.part.setting).with_seed(self.mind.seed.unwrap_or(0));
        audition.player.clone_from(&self.part.player);
        let mut app = self.mind.app(Models::default().without_voice())?;

        let (mut kept, mut changes, mut failures) = (String::new(), 0, 0);
        for &line in &lines {
            let rest = (mind.clone(), Reasoning::from(self.mind.thinking));
            let mut turn = audition.ask(&mut app, line, rest);
            let before = earlier.get(line).map(String::as_str);
            if let Err(error) = harness::take_fault(&mut app) {
                eprintln!("error: {line}: {error}");
                (turn.error, failures) = (Some(error.to_string()), failures + 1);
            }
            let answer = turn.error.is_none().then_some(turn.text.as_str());
            if let Some(text) = answer.or(before) {
                let (line, text) = (line.into(), text.into());
                kept += &(serde_json::to_string(&Kept { line, text })? + "\n");
            }
            let changed = before.zip(answer).map(|(before, now)| before != now);
            changes += usize::from(changed == Some(true));
            self.show(&Take {
                line,
                turn: &turn,
                before,
                changed,
            })?;
        }
        if let Some(path) = &self.out {
            replace_file(path, kept.as_bytes())?;
        }
        if self.against.is_some() && !self.json {
            print(&format!("{changes} of {} answers changed.", lines.len()))?;
        }
        ensure!(failures == 0, "{failures} of the lines failed");
        Ok(())
    }

    fn earlier(&self) -> Result<HashMap<String, String>> {
        let Some(path) = &self.against else {
            return Ok(HashMap::new());
        };
        let text = read_text(path)?;
        let all = serde_json::Deserializer::from_str(&text).into_iter();
        let all = all.map(|it| it.map(|it: Kept| (it.line, it.text)));
        let about = || format!("{} is not an earlier audition", path.display());
        all.collect::<Result<_, _>>().with_context(about)
    }

    fn show(&self, take: &Take) -> Result<()> {
        let Take { line, turn, .. } = take;
        if self.json {
            return print_json(take);
        } else if turn.error.is_some() {
            return Ok(());
        }
        print(&script_line(&self.part.player, "", line))?;
        print(&script_line(&turn.speaker, &turn.emotion, &turn.text))?;
        if let Some(before) = take.before.filter(|_| take.changed == Some(true)) {
            print(&format!("  changed from: {before}"))?;
        }
        print("")
    }
}
