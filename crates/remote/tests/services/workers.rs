use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Command, Stdio},
    sync::Arc,
};

use resonant_face::{FrameSource, Pose};
use resonant_mind::{Error, ErrorKind, Frame};
use resonant_remote::{Service, ServiceKind, Services, protocol::Blob};
use serde_json::json;

use crate::mock::{Mock, say, shot, square, voice, wav};

/// One second of video, asked of a worker that sends these frames.
fn film(fps: f32, frames: Vec<Blob>) -> Result<Arc<dyn FrameSource>, Error> {
    let mut services = Services::default();
    services.video =
        Some(Mock::json(json!({ "fps": fps, "frames": frames })).service(ServiceKind::Worker));
    services.video()?.unwrap().film(&shot(1.))
}

fn sliding(count: u32, side: u32) -> Vec<Blob> {
    Vec::from_iter((0..count).map(|it| Blob::jpeg(&square(side, 4 * it)).unwrap()))
}

fn draw(clip: &dyn FrameSource, time: f64) -> Frame {
    let mut frame = Frame::default();
    clip.draw(time, &Pose::default(), &mut frame);
    frame
}

fn left_edge(frame: &Frame) -> usize {
    frame.pixels()[32 * 64 * 4..]
        .chunks(4)
        .position(|it| it[0] > 200)
        .unwrap()
}

#[test]
fn half_rate_video_gains_frames_that_lie_between() {
    let clip = film(12.5, sliding(13, 64)).unwrap();
    let edges =
        Vec::from_iter((8..14).map(|frame| left_edge(&draw(&*clip, f64::from(frame) / 25.))));
    assert_eq!(edges, [16, 18, 20, 22, 24, 26]);
    assert_eq!(left_edge(&draw(&*clip, 9.)), 48);
}

#[test]
fn video_is_fitted_to_the_portrait_or_refused() {
    assert_eq!(draw(&*film(25., sliding(25, 96)).unwrap(), 0.).width(), 64);
    let mut damaged = sliding(25, 64);
    damaged[20].0.truncate(40);
    for (fps, frames) in [
        (25., sliding(5, 64)),
        (25., sliding(99, 64)),
        (0., sliding(25, 64)),
        (25., damaged),
    ] {
        assert_eq!(film(fps, frames).unwrap_err().kind(), ErrorKind::BadAnswer);
    }
}

#[test]
fn the_reference_worker_is_understood() {
    const WORKER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tools/worker");
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mara.wav"), wav(1., 22_050)).unwrap();
    let mut worker = Command::new("python3")
        .args([
            &format!("{WORKER}/worker.py"),
            "indextts2",
            "--port",
            "0",
            "--voices",
        ])
        .arg(folder.path())
        .current_dir(format!("{WORKER}/tests/upstream"))
        .env("RESONANT_TOKEN", "open")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let url = BufReader::new(worker.stdout.take().unwrap()).lines().next();
    let service = Service::new(ServiceKind::Worker).with_url(url.unwrap().unwrap());
    let speech = say(&*voice(service.with_key("open")), "Hello.");
    worker.kill().and_then(|()| worker.wait()).unwrap();
    assert_eq!(Blob::wav(&speech.unwrap().audio).0, wav(1., 22_050));
}
