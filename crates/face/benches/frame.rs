//! The cost of a rig and of a frame, against OpenCV's `remap` of the same picture.
//!
//! `PYTHON` names an interpreter that has OpenCV. Times are the thread's processor time.
#![expect(clippy::print_stdout, reason = "this is a report")]

use std::{
    env,
    error::Error,
    hint::black_box,
    io::Write,
    process::{Command, Stdio},
};

use cpu_time::ThreadTime;
use resonant_face::{Activity, FrameSource, Landmarker, PoseTrack, Rig, stock_portrait};
use resonant_mind::{Audio, BigFive, EmotionWeights, Frame, Speech, TimedViseme, Viseme};
use resonant_store::Store;

const PEOPLE: [&str; 8] = [
    "P001", "P002", "P003", "P004", "P005", "P006", "P007", "P008",
];
const FPS: u32 = 25;
const SECONDS: u32 = 10;

fn main() -> Result<(), Box<dyn Error>> {
    let store = Store::default();
    let landmarker = Landmarker::load(&store)?;
    let (mut faces, mut slowest_rig) = (Vec::new(), 0_f64);
    for (seed, id) in (0..).zip(PEOPLE) {
        let picture = stock_portrait(&store, id)?;
        let start = ThreadTime::now();
        let rig = Rig::new(&landmarker, &picture)?;
        slowest_rig = slowest_rig.max(start.elapsed().as_secs_f64());
        faces.push((rig, busy_track(seed), Frame::default()));
    }
    let largest = faces.iter().map(|face| face.0.bytes()).max().unwrap_or(0);
    println!(
        "rig, at worst: {slowest_rig:.2} s, {:.1} MB",
        largest as f64 / 1e6
    );

    // The faces take turns, as in a game, so none finds its texture in the cache.
    let mut costs = Vec::new();
    for index in 0..SECONDS * FPS {
        let time = f64::from(index) / f64::from(FPS);
        for (rig, track, frame) in &mut faces {
            let start = ThreadTime::now();
            rig.draw(time, &track.pose(time), black_box(frame));
            costs.push(start.elapsed().as_secs_f64() * 1000.);
        }
    }
    costs.sort_by(f64::total_cmp);
    let mean = costs.iter().sum::<f64>() / costs.len() as f64;
    let [median, slow] = [50, 99].map(|percent| costs[costs.len() * percent / 100]);
    println!(
        "frame: {median:.2} ms median, {mean:.2} ms mean, {slow:.2} ms at the 99th percentile"
    );
    println!(
        "faces on one core at {FPS} fps: {:.1}",
        1000. / f64::from(FPS) / mean
    );

    let remap = opencv_remap(&faces[0].2)
        .map_err(|cause| format!("cannot time OpenCV; set PYTHON to one that has it: {cause}"))?;
    println!(
        "OpenCV remap: {remap:.2} ms median; a frame is {:.2} times that",
        median / remap
    );
    Ok(())
}

/// Unbroken speech under a blend of all the emotions, which is the most a frame can cost.
fn busy_track(seed: u64) -> PoseTrack {
    let mut random = fastrand::Rng::with_seed(seed);
    let visemes = (0..SECONDS * 10).map(|i| {
        let start = i as f32 / 10.;
        TimedViseme::new(Viseme::ALL[random.usize(1..15)], start, start + 0.1)
    });
    let audio = Audio::new(vec![0.1; SECONDS as usize * 8000], 8000);
    let mut track = PoseTrack::new(seed, BigFive::default());
    track.feel(-1., EmotionWeights::new([1.; 8]));
    track.act(0., Activity::Speaking);
    track.speak(0., &Speech::new("", audio, visemes.collect()));
    track
}

fn opencv_remap(frame: &Frame) -> Result<f64, Box<dyn Error>> {
    let mut python = Command::new(env::var("PYTHON").unwrap_or_else(|_| "python3".into()))
        .args(["-c", include_str!("remap.py")])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    python
        .stdin
        .take()
        .ok_or("no pipe")?
        .write_all(frame.pixels())?;
    Ok(String::from_utf8(python.wait_with_output()?.stdout)?
        .trim()
        .parse()?)
}
