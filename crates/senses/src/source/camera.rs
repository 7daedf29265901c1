use std::{
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
    time::Duration,
};

use nokhwa::{
    Camera,
    pixel_format::RgbAFormat,
    utils::{CameraFormat, CameraIndex, FrameFormat, RequestedFormat, RequestedFormatType},
};
use resonant_mind::{Error, ErrorKind, Frame};

use super::PictureSource;

const SUBJECT: &str = "cannot use the camera";

/// What the camera's thread has for the next read. It films only while this is empty.
type Latest = Arc<Mutex<Option<Result<Frame, Error>>>>;

/// The system's first camera, through nokhwa. It is opened when first read, on a thread of its own, and
/// closed when this is dropped.
#[derive(Debug, Default)]
pub struct CameraDevice(Option<Latest>);

impl PictureSource for CameraDevice {
    fn read(&mut self, _: Duration) -> Result<Option<Frame>, Error> {
        let latest = match &mut self.0 {
            Some(latest) => latest,
            closed => closed.insert(open()?),
        };
        let mut latest = latest.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take().transpose()
    }
}

fn open() -> Result<Latest, Error> {
    let latest = Latest::default();
    let shared = latest.clone();
    let run = move || {
        if let Err(cause) = film(&shared) {
            let error = ErrorKind::Io.about(SUBJECT)(cause);
            *shared.lock().unwrap_or_else(PoisonError::into_inner) = Some(Err(error));
        }
    };
    let thread = thread::Builder::new().name("camera".into());
    thread.spawn(run).map_err(ErrorKind::Io.about(SUBJECT))?;
    Ok(latest)
}

fn film(latest: &Latest) -> Result<(), Box<dyn std::error::Error>> {
    // macOS asks the player here.
    let (answer, answered) = mpsc::channel();
    nokhwa::nokhwa_initialize(move |is_allowed| answer.send(is_allowed).unwrap_or_default());
    if !answered.recv()? {
        return Err("the system does not allow it".into());
    }
    let lock = || latest.lock().unwrap_or_else(PoisonError::into_inner);
    let open = |format| {
        Camera::new(
            CameraIndex::Index(0),
            RequestedFormat::new::<RgbAFormat>(format),
        )
    };
    let modest = CameraFormat::new_from(640, 480, FrameFormat::YUYV, 15);
    let mut camera =
        open(RequestedFormatType::Closest(modest)).or_else(|_| open(RequestedFormatType::None))?;
    camera.open_stream()?;
    while Arc::strong_count(latest) > 1 {
        let buffer = camera.frame()?;
        if lock().is_some() {
            continue;
        }
        let frame = if buffer.source_frame_format() == FrameFormat::MJPEG {
            resonant_face::decode_picture(buffer.buffer())?
        } else {
            let picture = buffer.decode_image::<RgbAFormat>()?;
            Frame::from_rgba(picture.width(), picture.height(), picture.into_raw())
                .unwrap_or_default()
        };
        *lock() = Some(Ok(frame));
    }
    Ok(())
}
