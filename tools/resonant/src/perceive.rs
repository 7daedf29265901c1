use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use resonant_emotion::TextAdapter;
use resonant_face::decode_picture;
use resonant_mind::{Audio, Frame, Language, Media, Senses};
use resonant_senses::EmbeddedSenses;
use resonant_store::Store;
use serde_json::Value;

use crate::{perform::has_extension, print_json};

const MAX_SECONDS: f32 = 600.;
const SAMPLE_RATE: u32 = 16_000;
/// The frames that are taken from a video, and the side of the square that each is fitted into.
const FRAMES: usize = 12;
const SIDE: u32 = 1024;

#[derive(Args)]
pub struct Perceive {
    /// A picture (PNG, JPEG or WebP), or a sound or video that ffmpeg reads, of up to 10 minutes
    file: PathBuf,
    /// A picture, sound or video of the same person at rest. It may be given twice
    #[arg(long, value_name = "FILE")]
    neutral: Vec<PathBuf>,
    /// What is spoken, such as de
    #[arg(long, value_name = "CODE", default_value = "en")]
    language: Language,
}

impl Perceive {
    pub fn run(self) -> Result<()> {
        let (mut at_rest, mut media) = (Media::default(), read_media(&self.file)?);
        (at_rest.language, media.language) = (self.language, self.language);
        for path in &self.neutral {
            let Media { audio, frames, .. } = read_media(path)?;
            at_rest.audio = audio.or(at_rest.audio);
            at_rest.frames.extend(frames);
        }
        let store = Store::default();
        let mut senses = EmbeddedSenses::load(&store)?;
        if media.audio.is_some() {
            senses = senses.with_adapter(Arc::new(TextAdapter::load(&store)?));
        }
        let observation = senses.perceive_known(&media, &mut senses.meet(&at_rest)?)?;

        let mut report = serde_json::to_value(&observation)?;
        let senses = [
            ("not heard", observation.was_heard()),
            ("not seen", observation.was_seen()),
        ];
        report["missing"] = senses.iter().filter(|it| !it.1).map(|it| it.0).collect();
        print_json(&report)
    }
}

fn read_media(path: &Path) -> Result<Media> {
    let mut media = Media::default();
    let pictures = ["png", "jpg", "jpeg", "webp"];
    if pictures.iter().any(|it| has_extension(path, it)) {
        media.frames.push(read_picture(path)?);
    } else {
        (media.audio, media.frames) =
            read_clip(path).with_context(|| path.display().to_string())?;
    }
    Ok(media)
}

pub fn read_sound(path: &Path) -> Result<Audio> {
    let options = format!("-t {MAX_SECONDS} -f f32le -ac 1 -ar {SAMPLE_RATE} -");
    let bytes = run("ffmpeg", path, &options)?;
    let samples = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes);
    Ok(Audio::new(Vec::from_iter(samples), SAMPLE_RATE))
}

pub fn read_picture(path: &Path) -> Result<Frame> {
    let read = || anyhow::Ok(decode_picture(&fs::read(path)?)?);
    read().with_context(|| path.display().to_string())
}

fn read_clip(path: &Path) -> Result<(Option<Audio>, Vec<Frame>)> {
    let probe = run(
        "ffprobe",
        path,
        "-of json -show_entries stream=codec_type:format=duration",
    )?;
    let probe: Value = serde_json::from_slice(&probe)?;
    let has = |kind| {
        probe["streams"]
            .as_array()
            .is_some_and(|streams| streams.iter().any(|stream| stream["codec_type"] == kind))
    };
    let seconds = probe["format"]["duration"]
        .as_str()
        .and_then(|seconds| seconds.parse().ok())
        .unwrap_or(0_f32);
    ensure!(
        seconds <= MAX_SECONDS,
        "it lasts {seconds:.0} s, and the limit is {MAX_SECONDS} s"
    );
    ensure!(
        has("audio") || has("video"),
        "it has no sound and no pictures"
    );

    let audio = has("audio").then(|| read_sound(path)).transpose()?;
    let mut frames = Vec::new();
    if has("video") {
        let rate = FRAMES as f32 / seconds.max(0.5);
        let fit = format!(
            "fps={rate},scale={SIDE}:{SIDE}:force_original_aspect_ratio=decrease,pad={SIDE}:{SIDE}"
        );
        let bytes = run(
            "ffmpeg",
            path,
            &format!("-vf {fit} -frames:v {FRAMES} -f rawvideo -pix_fmt rgba -"),
        )?;
        let pictures = bytes.chunks((SIDE * SIDE * 4) as usize);
        frames.extend(pictures.filter_map(|pixels| Frame::from_rgba(SIDE, SIDE, pixels.into())));
    }
    Ok((audio, frames))
}

/// The `file:` prefix and the whitelist keep a name, or a playlist, from reaching the network.
fn run(program: &str, input: &Path, options: &str) -> Result<Vec<u8>> {
    let output = Command::new(program)
        .args(["-v", "error", "-protocol_whitelist", "file", "-i"])
        .arg(OsString::from_iter(["file:".as_ref(), input.as_os_str()]))
        .args(options.split(' '))
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("reading sound and video needs the {program} program"))?;
    let log = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{program} cannot read it: {}",
        log.trim().lines().last().unwrap_or_default()
    );
    Ok(output.stdout)
}
