//! Names for MediaPipe's face landmarks. Left and right are as seen in the picture.

pub(super) const LANDMARKS: usize = 468;

/// Three rings for each lid, from its edge outwards. Rows run from the outer corner to the inner.
pub(super) struct Eye {
    pub upper: [[usize; 9]; 3],
    pub lower: [[usize; 9]; 3],
    /// The x direction of the nose.
    pub inward: f32,
}

pub(super) const EYES: [Eye; 2] = [
    Eye {
        upper: [
            [33, 246, 161, 160, 159, 158, 157, 173, 133],
            [130, 247, 30, 29, 27, 28, 56, 190, 243],
            [226, 113, 225, 224, 223, 222, 221, 189, 244],
        ],
        lower: [
            [33, 7, 163, 144, 145, 153, 154, 155, 133],
            [130, 25, 110, 24, 23, 22, 26, 112, 243],
            [226, 31, 228, 229, 230, 231, 232, 233, 244],
        ],
        inward: 1.,
    },
    Eye {
        upper: [
            [263, 466, 388, 387, 386, 385, 384, 398, 362],
            [359, 467, 260, 259, 257, 258, 286, 414, 463],
            [446, 342, 445, 444, 443, 442, 441, 413, 464],
        ],
        lower: [
            [263, 249, 390, 373, 374, 380, 381, 382, 362],
            [359, 255, 339, 254, 253, 252, 256, 341, 463],
            [446, 261, 448, 449, 450, 451, 452, 453, 464],
        ],
        inward: -1.,
    },
];
pub(super) const OUTER_EYES: [usize; 2] = [33, 263];

/// Four rows for each lip, from the opening outwards. Rows run from left to right.
pub(super) const UPPER_LIP: [[usize; 11]; 4] = [
    [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308],
    [62, 183, 42, 41, 38, 12, 268, 271, 272, 407, 292],
    [76, 184, 74, 73, 72, 11, 302, 303, 304, 408, 306],
    [61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291],
];
pub(super) const LOWER_LIP: [[usize; 11]; 4] = [
    [78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308],
    [62, 96, 89, 179, 86, 15, 316, 403, 319, 325, 292],
    [76, 77, 90, 180, 85, 16, 315, 404, 320, 307, 306],
    [61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291],
];

pub(super) const FOREHEAD: usize = 10;
pub(super) const CHIN: usize = 152;
pub(super) const CHEEKS: [[usize; 3]; 2] = [[50, 101, 205], [280, 330, 425]];
pub(super) const FACE_OVAL: [usize; 36] = [
    10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377, 152,
    148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109,
];
/// Points that expressions barely move.
pub(super) const RIGID: [usize; 18] = [
    33, 133, 362, 263, 168, 6, 197, 195, 10, 151, 234, 454, 127, 356, 162, 389, 21, 251,
];
