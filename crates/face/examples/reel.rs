//! Draws a face of each style. They speak in turn while their feelings change, as numbered frames.
//!
//! `reel FOLDER` makes the frames of the animation in the docs.
//!
//! ```sh
//! ffmpeg -framerate 25 -i frames/%03d.png -r 12.5 -vf scale=768:-1 -pix_fmt yuv420p -c:v libwebp_anim -quality 50 -loop 0 docs/faces.webp
//! ```

use std::{env, error::Error, fs, path::Path};

use image::{
    Rgba, RgbaImage,
    imageops::{self, FilterType},
};
use resonant_face::{
    Activity, Animated, Artwork, Landmarker, PoseTrack, RigSettings, stock_portrait,
};
use resonant_mind::{
    BigFive,
    Emotion::{self, *},
    Frame, SpeechRequest, Voice,
};
use resonant_store::Store;
use resonant_voice::EmbeddedVoices;

const FACES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/faces");
const SIDE: u32 = 256;
const FRAMES_A_SECOND: f64 = 25.;
/// Who speaks, in which voice, what, and how they feel in each half of the line.
const CAST: [(&str, &str, &str, [Emotion; 2]); 4] = [
    (
        "P002",
        "kristin",
        "You came back! Oh, you brought him.",
        [Happiness, Contempt],
    ),
    (
        "fenn.png",
        "norman",
        "My boat? Who moved my boat?",
        [Surprise, Anger],
    ),
    (
        "mara.png",
        "cori",
        "Please, I never meant for it to sink.",
        [Fear, Sadness],
    ),
    (
        "wolf.png",
        "john",
        "What a foul smell. I love it!",
        [Disgust, Happiness],
    ),
];

fn main() -> Result<(), Box<dyn Error>> {
    let folder = env::args().nth(1).ok_or("usage: reel FOLDER")?;
    fs::create_dir_all(&folder)?;
    let store = Store::default();
    let (landmarker, piper) = (
        Landmarker::load(&store)?,
        EmbeddedVoices::new(store.clone()),
    );

    let (mut faces, mut start) = (Vec::new(), 0.2);
    for (seed, (person, voice, text, [first, second])) in (1..).zip(CAST) {
        let speech = piper.speak(&SpeechRequest::new(text, voice, first.into()))?;
        let seconds = f64::from(speech.audio.seconds());
        let mut track = PoseTrack::new(seed, BigFive::default());
        track.act(0., Activity::Listening);
        track.act(start, Activity::Speaking);
        track.feel(start, first.into());
        track.speak(start, &speech);
        track.feel(start + seconds / 2., second.into());
        track.act(start + seconds, Activity::Listening);
        track.feel(start + seconds + 0.8, Neutral.into());
        let (path, settings) = (
            Path::new(FACES).join(person),
            RigSettings::default().with_resolution(SIDE),
        );
        let face = match path.exists() {
            true => Animated::new(&Artwork::read(&path), SIDE, || Ok(&landmarker))?,
            false => Animated::rig(&stock_portrait(&store, person)?, &settings, || {
                Ok(&landmarker)
            })?,
        };
        faces.push((face.source, track));
        start += seconds;
    }

    for number in 0..((start + 1.3) * FRAMES_A_SECOND) as u32 {
        let time = f64::from(number) / FRAMES_A_SECOND;
        let mut row =
            RgbaImage::from_pixel(SIDE * CAST.len() as u32, SIDE, Rgba([58, 50, 66, 255]));
        for (column, (rig, track)) in (0..).zip(&faces) {
            let mut frame = Frame::default();
            rig.draw(time, &track.pose(time), &mut frame);
            let face = RgbaImage::from_raw(frame.width(), frame.height(), frame.into_pixels());
            let face = imageops::resize(
                &face.ok_or("a short frame")?,
                SIDE,
                SIDE,
                FilterType::Nearest,
            );
            imageops::overlay(&mut row, &face, i64::from(column * SIDE), 0);
        }
        row.save(format!("{folder}/{number:03}.png"))?;
    }
    Ok(())
}
