"""Offline: combine the donors into seven emotions."""

from typing import NamedTuple

import numpy as np

from donors import Shape, measure
from imaging import (
    XX,
    Array,
    blur,
    contour_mask,
    dilate,
    erode,
    f32,
    inpaint,
    mix,
    polygon_mask,
    smoothstep,
)
from template import Template
from topology import (
    BROWS,
    EYES,
    FACE_OVAL,
    LOWER_INNER,
    LOWER_OUTER,
    MID_BROW_LEFT,
    MOUTH_LEFT,
    MOUTH_RIGHT,
    UPPER_INNER,
    UPPER_OUTER,
)

Basis = dict[str, Shape]


class Recipe(NamedTuple):
    donors: tuple[int, ...]  # omits bearded, turned and atypical faces
    detail_donor: int  # lends the fine wrinkles
    gain: float
    lips_sealed: bool = False


# P002, P005, P006 and P007 give nothing, so that they can test the result.
EMOTIONS = {
    "contempt": Recipe((1, 3, 4, 8), 4, 1.0, lips_sealed=True),
    "sadness": Recipe((1, 3, 4, 10), 4, 1.3, lips_sealed=True),
    "happiness": Recipe((1, 3, 4, 8, 9, 10), 4, 1.0),
    "surprise": Recipe((1, 3, 4, 8, 9, 10), 8, 1.1),
    "anger": Recipe((1, 3, 4, 8, 9, 10), 4, 1.3, lips_sealed=True),
    "disgust": Recipe((1, 3, 9, 10), 10, 1.05),
    "fear": Recipe((3, 4, 8, 9, 10), 4, 1.15),
}
BROW_SMOOTHING = 9

AVERAGE_RATIO_RANGE, DETAIL_RATIO_RANGE = (-0.8, 0.5), (-0.7, 0.3)
DETAIL_WEIGHT, BRIGHTENING_WEIGHT, SHADING_GAIN = 0.65, 0.55, 1.1
LID_ARCH = np.sin(np.linspace(0, np.pi, 9))  # along a lid row


def face_fade(template: Template) -> Array:
    return blur(erode(polygon_mask(template.open_points[FACE_OVAL]), 9), 5)


def emotion_shading(template: Template, ratios: list[Array], detail_ratio: Array) -> Array:
    points = template.open_points
    mouth, left_eye, right_eye = (polygon_mask(outline) for outline in template.openings)
    eyes = left_eye + right_eye
    lips = contour_mask(points, UPPER_OUTER, LOWER_OUTER)
    brows = np.sum([polygon_mask(points[brow]) for brow in BROWS], 0)
    known = 1 - np.clip(dilate(eyes, 3) + dilate(mouth, 6), 0, 1)

    ratio = np.mean([np.clip(r, *AVERAGE_RATIO_RANGE) for r in ratios], 0)
    ratio = inpaint((ratio + ratio[:, ::-1]) / 2, known)

    # Averaging blurs wrinkles: on plain skin, swap some fine detail for one donor's.
    detail = inpaint(np.clip(detail_ratio, *DETAIL_RATIO_RANGE), known)
    detail = blur(detail, 0.6) - blur(detail, 4)
    plain_skin = 1 - blur(np.clip(dilate(brows, 6) + dilate(eyes, 8) + dilate(lips, 4), 0, 1), 2)
    ratio = ratio + DETAIL_WEIGHT * plain_skin * (detail - (ratio - blur(ratio, 4)) * 0.5)
    ratio = ratio - 0.5 * blur(ratio, 30)

    # Brows and lips differ between people, so they only get soft shading.
    ratio = mix(ratio, np.minimum(blur(ratio, 4), 0), blur(dilate(brows, 3), 3))
    ratio = mix(ratio, blur(ratio, 4) * 0.5, blur(dilate(lips, 2), 2))
    return f32(np.where(ratio > 0, ratio * BRIGHTENING_WEIGHT, ratio) * face_fade(template) * SHADING_GAIN)


def build_emotion(template: Template, emotion: str) -> Shape:
    recipe = EMOTIONS[emotion]
    shapes = [measure(template, person, emotion) for person in recipe.donors]
    offsets = template.symmetrise(np.mean([s.offsets for s in shapes], 0)) * recipe.gain
    if recipe.lips_sealed:
        offsets[UPPER_INNER] = offsets[LOWER_INNER] = (offsets[UPPER_INNER] + offsets[LOWER_INNER]) / 2
    # Uneven motion kinks a thick brow.
    points = template.points
    kernel = np.exp(-((points[:, None] - points) ** 2).sum(2) / 2 / BROW_SMOOTHING**2)
    on_brow = np.max([template.bump(points[i], 7, 5) for brow in BROWS for i in brow], 0)
    offsets = mix(offsets, kernel @ offsets / kernel.sum(1)[:, None], on_brow[:, None])
    detail = measure(template, recipe.detail_donor, emotion).ratio
    return Shape(offsets, emotion_shading(template, [s.ratio for s in shapes], detail))


def make_one_sided(template: Template, smug: Shape, happiness: Shape) -> Shape:
    """Contempt: keep the right half, lift that lip corner and the other brow, lower the lids."""
    offsets = smug.offsets * (smoothstep(-25, 35, template.dx) * 1.1)[:, None]
    for landmark, sigmas, push in (
        (MOUTH_RIGHT, (24, 22), (3, -8)),
        (MOUTH_LEFT, (20, 16), (2, 1.5)),
        (MID_BROW_LEFT, (24, 11), (0, -4)),
    ):
        offsets += template.bump(template.points[landmark], *sigmas)[:, None] * push
    for eye in EYES:
        offsets[eye.upper, 1] += 1.5 * LID_ARCH
    return Shape(offsets, (smug.ratio + 0.6 * happiness.ratio) * smoothstep(250, 290, XX))


def build_emotions(template: Template) -> Basis:
    emotions = {name: build_emotion(template, name) for name in EMOTIONS}
    emotions["contempt"] = make_one_sided(template, emotions["contempt"], emotions["happiness"])
    return emotions
