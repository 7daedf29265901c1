//! Animates a portrait into a talking face.
//!
//! Animation and drawing are separate. A [`PoseTrack`] says what a face does at any time, as a
//! [`Pose`]; a [`FrameSource`] draws a pose. With the `portrait` feature, any [`Artwork`]
//! gives such a source. A game's own 3D head can follow the same poses.
//!
//! ```
//! use resonant_face::{Activity, PoseTrack};
//! use resonant_mind::{BigFive, Emotion};
//!
//! let mut track = PoseTrack::new(7, BigFive::default());
//! track.act(1.0, Activity::Listening);
//! track.feel(1.5, Emotion::Surprise.into());
//! assert_eq!(track.pose(3.0).emotion.strongest(), Emotion::Surprise);
//! ```
//!
//! # Motion
//!
//! Idle eyes wander, a listener's stay on the partner, and a thinker's go up and aside. Speech moves fifteen
//! coarticulated visemes, the jaw follows loudness, and head and brows mark stresses. Speech with no visemes
//! gets them from its sound, through a small network over mel bands.
//!
//! | Trait | When high |
//! | --- | --- |
//! | Openness | Wider glances, livelier brows |
//! | Conscientiousness | Less sway |
//! | Extraversion | Larger sway, beats and gestures; more eye contact |
//! | Agreeableness | The head tilts while listening |
//! | Neuroticism | More blinks and saccades, quicker breath, less eye contact |
//!
//! # Photographs
//!
//! Once for each portrait, MediaPipe's detector, face mesh and iris models find the largest face; they are
//! translated from TFLite to ONNX on first use. A triangle mesh is laid over it, the irises are lifted out,
//! and closed lids are made from the portrait's own. Teeth and lids take on its palette and light, a smile
//! is closed at rest, and the skin under glasses is held nearly still.
//!
//! Each frame sums shapes from a shared basis, warps the portrait through the mesh, and multiplies in the
//! shapes' wrinkles. Irises, lids, teeth and tongue are layers on top. No model runs, and nothing is
//! allocated after a thread's first frame.
//!
//! # Known artefacts
//!
//! - On flat art, a blink takes the rims of glasses that touch the eye, a lid can cut into dark hair, and
//!   the irises do not move.
//! - A frown or a smile in the picture stays at rest, and a broad smile leaves its folds under other
//!   feelings.
//! - Photographs and paintings all share one set of photographic teeth and wrinkles.
//! - Closed lids are smoother than real ones, and dark eye shadow pales in a blink.
//! - Contempt can pass for a smirk, and is weak under a beard.
//! - The background within about a fifth of the face's width bends when the head moves. Long hair and
//!   shoulders stay still.
//! - Glasses hold the brows back. Their handling has only been tried on drawn frames.
//!
//! # Rebuilding its data
//!
//! | What | Command |
//! | --- | --- |
//! | `assets/basis.bin`: the average face, 20 shapes and the mouth sprites | `tools/face_basis/run WORKDIR`, with Python 3.11 |
//! | `assets/hearing.bin`: the viseme network | `cargo run -p resonant_face --example train_hearing -- crates/face/assets/hearing.bin` |
//! | The examples' portraits and tiles | `python tools/draw_cast/draw.py assets` |

mod arkit;
mod artwork;
mod curve;
#[cfg(feature = "portrait")]
mod portrait;
mod pose;
mod track;
mod video;

pub use arkit::{ARKIT_NAMES, VISEME_NAMES};
pub use artwork::Artwork;
#[cfg(feature = "portrait")]
pub use portrait::{
    Animated, Corrections, FacePoint, Landmarker, MAX_PICTURE_BYTES, MAX_PICTURE_SIDE, Rig,
    RigSettings, Sheet, Style, decode_picture, stock_portrait,
};
#[cfg(feature = "portrait")]
#[doc(hidden)]
pub use portrait::{Landmarks, StillPicture, to_onnx};
pub use pose::{FrameSource, Pose};
pub use track::{Activity, Gesture, PoseTrack};
pub use video::{Shot, VideoGenerator};

/// The side of a frame in pixels, unless another is asked for.
pub const DEFAULT_RESOLUTION: u32 = 512;
/// Added to a picture's name, it names the file that holds an artist's corrections to the fit.
pub const CORRECTIONS_SUFFIX: &str = ".face.json";
/// The ids of the portraits that a persona can name as `stock:<id>`.
pub const STOCK_PORTRAITS: [&str; 10] = [
    "P001", "P002", "P003", "P004", "P005", "P006", "P007", "P008", "P009", "P010",
];
