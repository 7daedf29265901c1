//! A face as numbers that do not depend on where it is, how it is turned or how bright it is.

use std::array;

use glam::{Vec2, Vec3};
use resonant_face::Landmarks;
use resonant_mind::Frame;

/// The measured places, as MediaPipe's landmarks on the picture's left and right.
#[rustfmt::skip]
const PLACES: [[usize; 2]; 56] = [
    // Forehead and brows.
    [151, 151], [108, 337], [69, 299], [9, 9], [8, 8], [70, 300], [63, 293], [105, 334], [66, 296],
    [107, 336], [55, 285], [65, 295], [52, 282], [53, 283],
    // Eyes.
    [33, 263], [161, 388], [159, 386], [157, 384], [133, 362], [163, 390], [145, 374], [154, 381],
    [223, 443], [228, 448], [230, 450], [232, 452],
    // Nose and cheeks.
    [168, 168], [122, 351], [198, 420], [1, 1], [2, 2], [98, 327], [129, 358], [50, 280], [101, 330],
    [205, 425], [206, 426], [216, 436], [212, 432],
    // Lips.
    [0, 0], [37, 267], [40, 270], [61, 291], [91, 321], [84, 314], [17, 17], [13, 13], [81, 311],
    [78, 308], [178, 402], [14, 14],
    // Chin.
    [18, 18], [204, 424], [199, 199], [176, 400], [152, 152],
];
/// Places that expressions barely move.
const EYE_CORNERS: [[usize; 2]; 2] = [[33, 263], [133, 362]];
const TEMPLES: [[usize; 2]; 3] = [[21, 251], [162, 389], [127, 356]];
const TOP: [[usize; 2]; 3] = [[10, 10], [109, 338], [103, 332]];
const BOTTOM: [[usize; 2]; 3] = [[195, 195], [234, 454], [93, 323]];

const CHANNELS: usize = 4;
const SIDE: usize = PLACES.len() * CHANNELS;

/// Four numbers for each of 56 places on each side of a face: how far out and down it lies, in eye
/// spans, and how light and how wrinkled the skin is there.
#[derive(Clone, Debug, PartialEq)]
pub struct Measures(pub [f32; Self::LENGTH]);

impl Measures {
    /// How many numbers there are.
    pub const LENGTH: usize = 2 * SIDE;

    /// Measures the face whose `landmarks` were found in `frame`.
    pub fn new(frame: &Frame, landmarks: &Landmarks) -> Self {
        let point = |index: usize| Vec3::from(landmarks.points()[index]);
        let mean = |places: &[[usize; 2]], of: fn(Vec3, Vec3) -> Vec3| {
            let each = places.iter().map(|&[l, r]| of(point(l), point(r)));
            each.sum::<Vec3>() / places.len() as f32
        };
        let (middle, across) = (Vec3::midpoint, |left, right| right - left);
        let origin = mean(&EYE_CORNERS, middle);
        let width = mean(&EYE_CORNERS, across) + mean(&TEMPLES, across);
        // Between the outer corners of the eyes, but steadier.
        let span = width.length() * 0.47;
        let right = width.normalize_or(Vec3::X);
        let down = (mean(&BOTTOM, middle) - mean(&TOP, middle)).reject_from(right);
        let down = down.normalize_or(Vec3::Y);

        let mut places = [(0, -1.), (1, 1.)].map(|(side, outward)| {
            PLACES.map(|place| {
                let at = point(place[side]);
                let [light, wrinkles] = skin(frame, at.truncate(), right.truncate() * span);
                let offset = (at - origin) / span;
                [
                    offset.dot(right) * outward,
                    offset.dot(down),
                    light,
                    wrinkles,
                ]
            })
        });
        for side in &mut places {
            let light = side.iter().map(|place| place[2]).sum::<f32>() / side.len() as f32;
            side.iter_mut().for_each(|place| place[2] -= light);
        }
        Self(array::from_fn(|i| places.as_flattened().as_flattened()[i]))
    }

    /// One face for several frames of a person: their mean, without the blinks.
    pub fn over_time(frames: &[Self]) -> Option<Self> {
        const BLINK: f32 = 0.7;
        let mut openings: Vec<f32> = frames.iter().map(Self::eye_opening).collect();
        openings.sort_by(f32::total_cmp);
        let usual = *openings.get(frames.len() / 2)?;
        let is_open = |frame: &&Self| frame.eye_opening() >= usual.min(usual * BLINK);
        Self::mean(frames.iter().filter(is_open))
    }

    /// The mean of `faces`, if there are any.
    pub fn mean<'a>(faces: impl Iterator<Item = &'a Self> + Clone) -> Option<Self> {
        let count = faces.clone().count();
        let mean = |i| faces.clone().map(|face| face.0[i]).sum::<f32>() / count as f32;
        (count > 0).then(|| Self(array::from_fn(mean)))
    }

    /// How this face differs from `rest`.
    #[must_use]
    pub fn change_from(&self, rest: &Self) -> Self {
        Self(array::from_fn(|i| self.0[i] - rest.0[i]))
    }

    /// The same face in a mirror.
    #[must_use]
    pub fn mirrored(&self) -> Self {
        Self(array::from_fn(|i| self.0[(i + SIDE) % Self::LENGTH]))
    }

    /// Where the place with this left landmark lies on each side: outwards, and down.
    pub(super) fn place(&self, landmark: usize) -> [Vec2; 2] {
        let index = PLACES.iter().position(|place| place[0] == landmark);
        let at = index.expect("callers name measured places") * CHANNELS;
        [at, at + SIDE].map(|at| Vec2::from_slice(&self.0[at..]))
    }

    /// How far down a place lies, on average over both sides.
    pub(super) fn depth(&self, landmark: usize) -> f32 {
        let [left, right] = self.place(landmark);
        left.midpoint(right).y
    }

    pub(super) fn eye_opening(&self) -> f32 {
        self.depth(145) - self.depth(159)
    }
}

/// The mean and the spread of log-brightness in a small patch. `across` is one eye span.
fn skin(frame: &Frame, centre: Vec2, across: Vec2) -> [f32; 2] {
    const STEP: f32 = 0.018;
    const GRID: usize = 7;
    let (width, height) = (frame.width() as usize, frame.height() as usize);
    let brightness = |at: Vec2| {
        let (x, y) = ((at.x + 0.5) as usize, (at.y + 0.5) as usize);
        let pixel = (y.min(height - 1) * width + x.min(width - 1)) * 4;
        let colour = &frame.pixels()[pixel..pixel + 3];
        colour.iter().map(|&c| f32::from(c)).sum::<f32>()
    };
    let cells: [f32; GRID * GRID] = array::from_fn(|i| {
        let cell = Vec2::new((i % GRID) as f32, (i / GRID) as f32) - (GRID / 2) as f32;
        // Four samples a cell, so that pores and sharpness count for less than folds.
        let samples = [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y]
            .map(|nudge| brightness(centre + across.rotate((cell + nudge * 0.4) * STEP)));
        (samples.iter().sum::<f32>() / 12. + 10.).ln()
    });
    let mean = cells.iter().sum::<f32>() / cells.len() as f32;
    let variance = cells.iter().map(|c| (c - mean).powi(2)).sum::<f32>() / cells.len() as f32;
    [mean, variance.sqrt()]
}
