//! Makes a Piper model give its phoneme lengths and take its noise.

use crate::graph::Graph;

/// The output that holds each symbol's length in frames.
pub(super) const LENGTHS: &str = "/Ceil_output_0";
/// The input that varies the rhythm: 1 x 2 x any length.
pub(super) const RHYTHM_NOISE: &str = "rhythm_noise";
/// The input that varies the sound: 1 x 192 x any length.
pub(super) const SOUND_NOISE: &str = "sound_noise";

/// Each new input, the random tensor that it replaces, and a tensor of the same shape.
const NOISES: [[&str; 3]; 2] = [
    [
        RHYTHM_NOISE,
        "/dp/RandomNormalLike_output_0",
        "/dp/ConstantOfShape_output_0",
    ],
    [
        SOUND_NOISE,
        "/RandomNormalLike_output_0",
        "/Transpose_3_output_0",
    ],
];

/// Older exports name their tensors otherwise, and are left as they are.
pub(super) fn edit(model: Vec<u8>) -> Vec<u8> {
    let mut graph = Graph::new(model);
    let mut needed = NOISES.iter().flat_map(|it| &it[1..]).chain([&LENGTHS]);
    if needed.all(|tensor| graph.has(tensor)) {
        graph.output(LENGTHS);
        // ONNX Runtime's generators cannot be reset between runs, so a seed would not repeat a line.
        for [input, random, like] in NOISES {
            let shape = format!("{input}_shape");
            graph.divert(random);
            graph.input(input);
            graph.node("Shape", &[like], &shape);
            // Resizing picks the nearest values, so the noise keeps its distribution.
            graph.node("Resize", &[input, "", "", &shape], random);
        }
    }
    graph.into_bytes()
}
