//! What all portraits share: the average face, its mesh and the shapes it can take.
//!
//! `tools/face_basis` builds the data from openpeople (MIT) and MakeHuman (CC0). Its coordinates
//! are called face space: upright, with 160 units between the outer corners of the eyes.

use std::sync::LazyLock;

use glam::{Affine2, Vec2, Vec4};

use super::{grid::Grid, topology::RIGID};

pub(super) static BASIS: LazyLock<Basis> = LazyLock::new(Basis::read);

/// The x of the face's midline.
pub(super) const MIDLINE: f32 = 255.5;
/// The part of face space that shading covers.
pub(super) const SHADING_CORNER: Vec2 = Vec2::new(128., 96.);
pub(super) const SHADING_WIDTH: usize = 256;
pub(super) const SHADING_HEIGHT: usize = 320;
/// Steps of shading in one unit of log luminance.
pub(super) const SHADING_STEPS: f32 = 96.;
const OFFSET_STEPS: f32 = 64.;
const SPRITE_WIDTH: usize = 240;

/// The shapes in the file's order. The emotions are in the order of `Emotion`.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    Contempt,
    Sadness,
    Happiness,
    Surprise,
    Anger,
    Disgust,
    Fear,
    Jaw,
    Pucker,
    Funnel,
    Widen,
    UpperLip,
    LowerLip,
    Press,
    Tuck,
    CornersDown,
    BrowsUp,
    InnerBrowsUp,
    Knit,
    Sneer,
}

pub(super) const SHAPES: usize = Shape::Sneer as usize + 1;

pub(super) struct Basis {
    /// The average face, with its mouth closed.
    pub landmarks: Vec<Vec2>,
    /// Rings of points around the head.
    pub anchors: Vec<Vec2>,
    /// The mesh on the average face with its mouth open, which is how shading is laid out. The
    /// outlines of the mouth and eyes come first.
    pub vertices: Vec<Vec2>,
    /// The openings come first, so that lips and lids are drawn over them.
    pub triangles: Vec<[u16; 3]>,
    /// Each vertex as a blend of three landmarks or anchors.
    pub bindings: Vec<([u16; 3], [f32; 3])>,
    /// Premultiplied, two texels a unit.
    pub teeth: Grid<Vec4>,
    pub cavity: Grid<Vec4>,
    /// For each shape, how each vertex moves.
    pub offsets: Vec<Vec<Vec2>>,
    /// For each shape, how the skin darkens. Empty where it does not.
    pub shading: Vec<Vec<i8>>,
}

impl Basis {
    fn read() -> Self {
        let packed = include_bytes!("../../assets/basis.bin");
        let data = miniz_oxide::inflate::decompress_to_vec_zlib(packed).expect("a valid basis");
        let mut file = Arrays(&data);
        let pair = |pair: [f32; 2]| Vec2::from(pair);
        let [landmarks, anchors, vertices] = [(); 3].map(|()| file.next(f32::from_le_bytes, pair));
        let triangles = file.next(u16::from_le_bytes, |corners| corners);
        let knots = file.next(u16::from_le_bytes, |knots| knots);
        let weights = file.next(f32::from_le_bytes, |weights| weights);
        let [teeth, cavity] = [(); 2].map(|()| {
            let cells = file.next(|[byte]| f32::from(byte) / 255., Vec4::from_array);
            Grid {
                width: SPRITE_WIDTH,
                height: cells.len() / SPRITE_WIDTH,
                cells,
            }
        });
        let offset = |bytes| f32::from(i16::from_le_bytes(bytes)) / OFFSET_STEPS;
        let (offsets, shading) = (0..SHAPES)
            .map(|_| {
                (
                    file.next(offset, pair),
                    file.next(i8::from_le_bytes, |[step]| step),
                )
            })
            .unzip();
        Self {
            landmarks,
            anchors,
            vertices,
            triangles,
            bindings: knots.into_iter().zip(weights).collect(),
            teeth,
            cavity,
            offsets,
            shading,
        }
    }

    /// The vertex that follows `landmark` most closely.
    pub fn vertex_at(&self, landmark: usize) -> usize {
        let share = |&vertex: &usize| {
            let (knots, weights) = self.bindings[vertex];
            let place = knots.iter().position(|&knot| usize::from(knot) == landmark);
            place.map_or(0., |place| weights[place])
        };
        let closest = (0..self.vertices.len()).max_by(|a, b| share(a).total_cmp(&share(b)));
        closest.unwrap_or(0)
    }

    /// From face space to the space of `landmarks`.
    pub fn place(&self, landmarks: &[Vec2]) -> Affine2 {
        similarity(&RIGID.map(|i| (self.landmarks[i], landmarks[i])))
    }
}

/// The turn, scale and shift that best take each pair's first point to its second.
pub(super) fn similarity(pairs: &[(Vec2, Vec2)]) -> Affine2 {
    let count = pairs.len() as f32;
    let from = pairs.iter().map(|pair| pair.0).sum::<Vec2>() / count;
    let to = pairs.iter().map(|pair| pair.1).sum::<Vec2>() / count;
    let (mut turn, mut spread) = (Vec2::ZERO, 0.);
    for (a, b) in pairs.iter().map(|&(a, b)| (a - from, b - to)) {
        turn += Vec2::new(a.dot(b), a.perp_dot(b));
        spread += a.length_squared();
    }
    let turn = turn / spread;
    Affine2::from_cols(turn, turn.perp(), to - turn.rotate(from))
}

/// Little-endian arrays, each after its length in bytes.
struct Arrays<'a>(&'a [u8]);

impl Arrays<'_> {
    fn next<const BYTES: usize, const GROUP: usize, N, T>(
        &mut self,
        number: impl Fn([u8; BYTES]) -> N,
        item: impl Fn([N; GROUP]) -> T,
    ) -> Vec<T> {
        let (length, rest) = self.0.split_first_chunk().expect("a whole basis");
        let (array, rest) = rest.split_at(u32::from_le_bytes(*length) as usize);
        self.0 = rest;
        let groups = array.as_chunks().0.as_chunks().0.iter();
        groups.map(|group| item(group.map(&number))).collect()
    }
}
