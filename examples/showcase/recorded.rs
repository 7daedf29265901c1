//! The same scene with no window, saved as a video.

use std::path;

use bevy::{log::LogPlugin, prelude::*};
use bevy_resonant_minds::{Headless, Recording, prelude::*};

use crate::{
    Options,
    stage::{self, Scenarios, Stage},
};

pub fn run(options: Options, models: Models, assets: AssetPlugin) -> AppExit {
    let path = options.record.clone().unwrap_or("showcase.mp4".into());
    let mut app = Headless::with_assets(models, assets);
    app.insert_resource(Options {
        play: None,
        ..options
    })
    .register_required_components::<Stage, Recording>()
    .add_plugins((LogPlugin::default(), stage::plugin));
    match record(&mut app, &path) {
        Ok(()) => AppExit::Success,
        Err(error) => {
            error!("{error}");
            AppExit::error()
        }
    }
}

fn record(app: &mut Headless, path: &path::Path) -> Result {
    Recording::check_encoder()?;
    println!("There is no window, so the scene is being recorded.");
    for scenario in app.world().resource::<Scenarios>().0.clone() {
        app.wait_for_asset(&scenario)?;
    }
    app.run_to_rest();
    let mut finished = app.world_mut().query_filtered::<&Recording, With<Ended>>();
    finished
        .single(app.world())
        .map_err(|_| "the conversation could not be finished")?
        .save_video(path)?;
    println!("\nThe video is {}", path::absolute(path)?.display());
    Ok(())
}
