"""Names for MediaPipe's face landmarks. Left and right are as seen in the image."""

from typing import NamedTuple

LANDMARK_COUNT = 468

# Lips: four rows each, from the opening outwards. Every row runs left to right.
UPPER_LIP = [
    [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308],
    [62, 183, 42, 41, 38, 12, 268, 271, 272, 407, 292],
    [76, 184, 74, 73, 72, 11, 302, 303, 304, 408, 306],
    [61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291],
]
LOWER_LIP = [
    [78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308],
    [62, 96, 89, 179, 86, 15, 316, 403, 319, 325, 292],
    [76, 77, 90, 180, 85, 16, 315, 404, 320, 307, 306],
    [61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291],
]
UPPER_INNER, UPPER_OUTER = UPPER_LIP[0], UPPER_LIP[3]
LOWER_INNER, LOWER_OUTER = LOWER_LIP[0], LOWER_LIP[3]
LIP_MIDDLE = 5  # position of the centre within a row
UPPER_LIP_CENTRE, LOWER_LIP_CENTRE = 13, 14
INNER_MOUTH_LEFT, INNER_MOUTH_RIGHT = 78, 308
MOUTH_LEFT, MOUTH_RIGHT = 61, 291


class Eye(NamedTuple):
    """Three rings per lid, from its edge outwards. Rows run outer corner to inner."""

    upper: list[int]
    upper2: list[int]
    upper3: list[int]
    lower: list[int]
    lower2: list[int]
    lower3: list[int]
    inward: int  # the x direction of the nose


EYES = (
    Eye(
        [33, 246, 161, 160, 159, 158, 157, 173, 133],
        [130, 247, 30, 29, 27, 28, 56, 190, 243],
        [226, 113, 225, 224, 223, 222, 221, 189, 244],
        [33, 7, 163, 144, 145, 153, 154, 155, 133],
        [130, 25, 110, 24, 23, 22, 26, 112, 243],
        [226, 31, 228, 229, 230, 231, 232, 233, 244],
        1,
    ),
    Eye(
        [263, 466, 388, 387, 386, 385, 384, 398, 362],
        [359, 467, 260, 259, 257, 258, 286, 414, 463],
        [446, 342, 445, 444, 443, 442, 441, 413, 464],
        [263, 249, 390, 373, 374, 380, 381, 382, 362],
        [359, 255, 339, 254, 253, 252, 256, 341, 463],
        [446, 261, 448, 449, 450, 451, 452, 453, 464],
        -1,
    ),
)
OUTER_EYE_LEFT, OUTER_EYE_RIGHT = 33, 263

BROWS = ([70, 63, 105, 66, 107, 55, 65, 52, 53, 46], [300, 293, 334, 296, 336, 285, 295, 282, 283, 276])
INNER_BROWS = (107, 336)
MID_BROW_LEFT = 105
FOREHEAD, NOSE_BRIDGE, CHIN, ABOVE_CHIN = 10, 168, 152, 175
CHEEKS = [50, 101, 330, 280, 425, 205]
FACE_OVAL = [
    10,
    338,
    297,
    332,
    284,
    251,
    389,
    356,
    454,
    323,
    361,
    288,
    397,
    365,
    379,
    378,
    400,
    377,
    152,
    148,
    176,
    149,
    150,
    136,
    172,
    58,
    132,
    93,
    234,
    127,
    162,
    21,
    54,
    103,
    67,
    109,
]
# Points that expressions barely move; used for alignment.
RIGID = [33, 133, 362, 263, 168, 6, 197, 195, 10, 151, 234, 454, 127, 356, 162, 389, 21, 251]
