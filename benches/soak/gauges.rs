//! What could leak.

use bevy::prelude::*;
use bevy_kira_audio::{AudioInstance, AudioSource};
use sysinfo::{ProcessesToUpdate, System, get_current_pid};

use crate::town::{Tally, Town};

/// Each gauge's name, and how much it may rise by chance.
const GAUGES: [(&str, usize); 6] = [
    ("MB", 20),
    ("threads", 12),
    ("textures", 4),
    ("sounds", 25),
    ("playing", 25),
    ("entities", 50),
];
const MOST_GROWTH: f64 = 1.1;

#[derive(Default)]
pub struct Gauges(Vec<[usize; GAUGES.len()]>);

impl Gauges {
    pub fn read(&mut self, town: &mut Town) -> Result {
        let (mut system, id) = (System::new(), get_current_pid()?);
        system.refresh_processes(ProcessesToUpdate::Some(&[id]), false);
        let process = system.process(id).ok_or("this process is not listed")?;
        let world = town.world_mut();
        let reading = [
            (process.memory() >> 20) as usize,
            // Only Linux lists them.
            process.tasks().map_or(0, |tasks| tasks.len()),
            world.resource::<Assets<Image>>().len(),
            world.resource::<Assets<AudioSource>>().len(),
            world.resource::<Assets<AudioInstance>>().len(),
            world.query::<()>().iter(world).count(),
        ];
        let shown =
            (reading.iter().zip(GAUGES)).map(|(value, (name, _))| format!("{value} {name}"));
        println!(
            "{:>6} turns: {}",
            town.turns(),
            Vec::from_iter(shown).join(", ")
        );
        self.0.push(reading);
        Ok(())
    }

    /// Fails unless the last third of the run is level with the middle one.
    pub fn conclude(&self, town: &Town) -> Result {
        let Tally {
            sentences, faults, ..
        } = town.world().resource::<Tally>();
        println!("{sentences} sentences, through {faults:?}");
        let third = self.0.len() / 3;
        let (earlier, late) = self.0.split_at(self.0.len() - third);
        for (index, (name, chance)) in GAUGES.into_iter().enumerate() {
            let peak = |readings: &[[usize; GAUGES.len()]]| {
                readings.iter().map(|it| it[index]).max().unwrap_or(0)
            };
            let (middle, late) = (peak(&earlier[third..]), peak(late));
            if late as f64 > (middle as f64 * MOST_GROWTH).max((middle + chance) as f64) {
                return Err(format!("{name} rose from {middle} to {late}").into());
            }
        }
        println!("All levelled off");
        Ok(())
    }
}
