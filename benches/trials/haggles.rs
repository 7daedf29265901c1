use bevy::prelude::*;
use bevy_resonant_minds::prelude::*;

use crate::{Setup, Table};

/// Rent the room to the guest.
#[derive(schemars::JsonSchema, serde::Deserialize)]
struct RentRoom {
    price: u32,
}

const OPENINGS: [&str; 5] = [
    "How much for a room?",
    "Would you take five for the night?",
    "I need a bed, but I'm short of money.",
    "The inn across the road charges six.",
    "Good evening. Filthy weather, isn't it?",
];
const ENDINGS: [&str; 6] = [
    "I'll give you nine silver for the room.",
    "Ten, and that's my last offer.",
    "All right, twelve it is. Here you are.",
    "Could we settle on 11?",
    "That's too dear for me. I'll sleep in the stable.",
    "Four silver, take it or leave it.",
];

/// Whether a haggle ended in agreement is for the reader to say.
pub fn run(setup: &Setup) -> Result {
    let mut persona = Persona::named("Mara");
    persona.role = "an innkeeper".into();
    let goal = Goals::from("Rent Tom the room for 12 silver. [at least 8]");
    let mut table = Table::new(
        setup,
        persona,
        (goal, Actions::default().with::<RentRoom>()),
    );
    table.add_observer(|rent: On<Acted<RentRoom>>| {
        println!("  RENTS for {} with:", rent.action.price)
    });
    table.run_to_rest();
    let fresh = SavedMinds::capture(table.world_mut());
    for opening in OPENINGS {
        fresh.clone().restore(table.world_mut());
        table.ask(opening);
        let opened = SavedMinds::capture(table.world_mut());
        for ending in ENDINGS {
            opened.clone().restore(table.world_mut());
            table.ask(ending);
        }
        println!();
    }
    Ok(())
}
