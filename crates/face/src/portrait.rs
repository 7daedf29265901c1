//! From one picture to a face that moves.

mod basis;
mod corrections;
mod grid;
mod landmarker;
mod picture;
mod pyramid;
mod rig;
mod topology;

pub use corrections::{Corrections, FacePoint};
pub use landmarker::{Landmarker, Landmarks, to_onnx};
pub use picture::{
    MAX_PICTURE_BYTES, MAX_PICTURE_SIDE, StillPicture, decode_picture, stock_portrait,
};
pub use rig::{Rig, RigSettings};
