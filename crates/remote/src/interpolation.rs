//! Motion interpolation for slow generators, by ffmpeg, in the part that RIFE has in the paper.

use std::{
    fs, io,
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use resonant_store::windowless;

use crate::protocol::{Blob, Filmed};

const FPS: f32 = 25.;
const SMOOTH_ENOUGH: f32 = 20.;

/// The video at 25 frames a second. If ffmpeg is missing or late, each frame is just held for longer.
pub(crate) fn smoothed(filmed: Filmed, deadline: Instant) -> Filmed {
    if filmed.fps >= SMOOTH_ENOUGH {
        return filmed;
    }
    match interpolate(&filmed, deadline) {
        Ok(frames) => Filmed { fps: FPS, frames },
        Err(cause) => {
            tracing::warn!(
                "the video stays at {} fps, without ffmpeg's help: {cause}",
                filmed.fps
            );
            filmed
        }
    }
}

fn interpolate(filmed: &Filmed, deadline: Instant) -> io::Result<Vec<Blob>> {
    let folder = tempfile::tempdir()?;
    for (index, frame) in filmed.frames.iter().enumerate() {
        fs::write(folder.path().join(format!("in{index}.jpg")), &frame.0)?;
    }
    let count = (filmed.frames.len() as f32 * FPS / filmed.fps).round() as usize;
    // The filter needs frames past the last that it gives.
    let filter = format!("tpad=stop=3:stop_mode=clone,minterpolate=fps={FPS}:scd=none");
    let mut ffmpeg = windowless("ffmpeg")
        .current_dir(&folder)
        .args(["-v", "quiet", "-framerate", &filmed.fps.to_string()])
        .args([
            "-i",
            "in%d.jpg",
            "-vf",
            &filter,
            "-frames:v",
            &count.to_string(),
        ])
        .args(["-q:v", "3", "-start_number", "0", "out%d.jpg"])
        .stdin(Stdio::null())
        .spawn()?;
    while ffmpeg.try_wait()?.is_none() {
        if Instant::now() > deadline {
            ffmpeg.kill()?;
            ffmpeg.wait()?;
            return Err(io::ErrorKind::TimedOut.into());
        }
        thread::sleep(Duration::from_millis(10));
    }
    let frames = (0..count).map(|index| fs::read(folder.path().join(format!("out{index}.jpg"))));
    frames.map(|bytes| bytes.map(Blob)).collect()
}
