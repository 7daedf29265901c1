//! ffmpeg runs as a program, so nothing of it is linked into a game.

use std::{
    fs,
    io::{self, Write},
    path::Path,
    process::Stdio,
};

use resonant_mind::{Audio, Error, ErrorKind};
use resonant_store::windowless;

use super::FRAMES_A_SECOND;

/// Encoders and their settings, the best first. An LGPL build of ffmpeg has no x264.
const ENCODERS: [&[&str]; 3] = [
    &["libx264", "-preset", "veryfast", "-crf", "20"],
    &["libopenh264", "-b:v", "4M"],
    &["mpeg4", "-q:v", "3"],
];

/// The best encoder that this machine's ffmpeg has.
pub(super) fn check() -> Result<&'static [&'static str], Error> {
    const NEED: &str = "saving a video needs the ffmpeg program";
    let list = windowless("ffmpeg").arg("-encoders").output();
    let list = list.map_err(ErrorKind::Io.about(NEED))?.stdout;
    best_encoder(&String::from_utf8_lossy(&list))
        .ok_or_else(|| ErrorKind::Io.about(NEED)("this one has no encoder for MP4"))
}

fn best_encoder(list: &str) -> Option<&'static [&'static str]> {
    let has = |encoder: &&[&str]| list.split_whitespace().any(|word| word == encoder[0]);
    ENCODERS.into_iter().find(has)
}

/// Writes an MP4 from RGBA frames. `path` changes only once the video is whole.
pub(super) fn encode(
    path: &Path,
    (width, height): (usize, usize),
    mut frames: impl Iterator<Item = Vec<u8>>,
    audio: &Audio,
) -> Result<(), Error> {
    let encoder = check()?;
    let mut run = || {
        // ffmpeg sees only fixed names, so nothing in `path` can be read as an option or a protocol.
        let scratch = tempfile::tempdir_in(std::path::absolute(path)?.parent().unwrap_or(path))?;
        let samples: Vec<u8> = audio
            .samples()
            .iter()
            .flat_map(|sample| sample.to_le_bytes())
            .collect();
        fs::write(scratch.path().join("sound"), samples)?;
        let mut ffmpeg = windowless("ffmpeg")
            .current_dir(&scratch)
            .args(["-v", "error", "-f", "rawvideo", "-pix_fmt", "rgba"])
            .args([
                "-s",
                &format!("{width}x{height}"),
                "-r",
                &FRAMES_A_SECOND.to_string(),
                "-i",
                "-",
            ])
            .args([
                "-f",
                "f32le",
                "-ar",
                &audio.sample_rate().to_string(),
                "-ac",
                "1",
                "-i",
                "sound",
            ])
            .args([
                "-vf",
                "premultiply=inplace=1",
                "-pix_fmt",
                "yuv420p",
                "-c:v",
            ])
            .args(encoder)
            .args(["-movflags", "+faststart", "video.mp4"])
            .stdin(Stdio::piped())
            .stderr(fs::File::create(scratch.path().join("log"))?)
            .spawn()?;
        let fed = ffmpeg
            .stdin
            .take()
            .map(|mut input| frames.try_for_each(|frame| input.write_all(&frame)));
        if !ffmpeg.wait()?.success() {
            return Err(io::Error::other(
                fs::read_to_string(scratch.path().join("log"))?.trim(),
            ));
        }
        fed.transpose()?;
        fs::rename(scratch.path().join("video.mp4"), path)
    };
    run().map_err(ErrorKind::Io.about(format_args!("cannot write {}", path.display())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ffmpeg_without_x264_gets_none_of_its_settings() {
        let list = " V....D libx264rgb  H.264 RGB\n V.S... mpeg4  MPEG-4 part 2";
        assert_eq!(best_encoder(list).unwrap(), ["mpeg4", "-q:v", "3"]);
        assert_eq!(best_encoder(" A....D aac  AAC"), None);
    }
}
