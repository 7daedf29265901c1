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
