//! From pictures to a face that moves.

mod animated;
mod basis;
mod corrections;
mod flat;
mod grid;
mod landmarker;
mod picture;
mod pyramid;
mod rig;
mod sprite;
mod still;
mod topology;

pub use animated::Animated;
pub use corrections::{Corrections, FacePoint, Sheet, Style};
pub use landmarker::{Landmarker, Landmarks, to_onnx};
pub use picture::{MAX_PICTURE_BYTES, MAX_PICTURE_SIDE, decode_picture, stock_portrait};
pub use rig::{Rig, RigSettings};
pub use still::StillPicture;
