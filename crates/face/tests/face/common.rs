use std::{path::Path, sync::LazyLock};

use image::RgbaImage;
use resonant_face::{
    Animated, Artwork, FrameSource, Landmarker, Pose, Rig, RigSettings, StillPicture,
    stock_portrait,
};
use resonant_mind::{Error, Frame};
use resonant_store::Store;

pub static LANDMARKER: LazyLock<Landmarker> =
    LazyLock::new(|| Landmarker::load(&Store::default()).unwrap());
/// A stock portrait, 512 pixels a side.
pub static PORTRAIT: LazyLock<Frame> = LazyLock::new(|| stock("P002"));
pub static RIG: LazyLock<Rig> = LazyLock::new(|| Rig::new(&LANDMARKER, &PORTRAIT).unwrap());

pub fn stock(id: &str) -> Frame {
    let picture = stock_portrait(&Store::default(), id).unwrap();
    draw(&StillPicture::new(&picture), &Pose::default())
}

pub const FACES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/faces");

pub fn animate(path: impl AsRef<Path>) -> Result<Animated, Error> {
    Animated::new(&Artwork::read(path.as_ref()), 256, || Ok(&*LANDMARKER))
}

pub fn small() -> RigSettings {
    RigSettings::default().with_resolution(256)
}

pub fn draw(source: &(impl FrameSource + ?Sized), pose: &Pose) -> Frame {
    let mut frame = Frame::default();
    source.draw(0., pose, &mut frame);
    frame
}

pub fn points(frame: &Frame) -> [[f32; 3]; 468] {
    *LANDMARKER.find(frame).unwrap().expect("a face").points()
}

pub fn pixel(frame: &Frame, x: f32, y: f32) -> [u8; 4] {
    frame.pixels().as_chunks().0[y as usize * frame.width() as usize + x as usize]
}

/// A picture whose pixels come from where `source` says in `from`, or are grey.
pub fn remap(
    from: &Frame,
    [width, height]: [u32; 2],
    source: impl Fn(f32, f32) -> [f32; 2],
) -> Frame {
    let picture = RgbaImage::from_fn(width, height, |x, y| {
        let [x, y] = source(x as f32 + 0.5, y as f32 + 0.5);
        let inside =
            (0.0..from.width() as f32).contains(&x) && (0.0..from.height() as f32).contains(&y);
        image::Rgba(if inside {
            pixel(from, x, y)
        } else {
            [128, 128, 128, 255]
        })
    });
    Frame::from_rgba(width, height, picture.into_raw()).unwrap()
}

/// The mean difference in green within `reach` of `middle`.
pub fn difference(a: &Frame, b: &Frame, middle: [f32; 2], reach: [i16; 2]) -> f32 {
    let mut sum = 0.;
    for y in (-reach[1]..reach[1]).map(|y| middle[1] + f32::from(y)) {
        for x in (-reach[0]..reach[0]).map(|x| middle[0] + f32::from(x)) {
            sum += f32::from(pixel(a, x, y)[1].abs_diff(pixel(b, x, y)[1]));
        }
    }
    sum / (4. * f32::from(reach[0]) * f32::from(reach[1]))
}
