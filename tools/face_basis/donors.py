"""Offline: measure how one person's face moves and darkens in one emotion."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from imaging import SIZE, Array, blur, dilate, luminance, mix, polygon_mask, sample, sample_points, to_bytes
from sources import load_cell
from template import Template, align
from topology import EYES, FACE_OVAL, LANDMARK_COUNT, LOWER_LIP, UPPER_LIP

FLOW_SIZE, FLOW_GAMMA, FLOW_BLUR = 256, 0.7, 5
LOG_FLOOR = 0.03


class Shape(NamedTuple):
    offsets: Array  # 468 x 2, in template pixels
    ratio: Array  # log luminance, expression over neutral, in the open-mouthed template


def flow_trust() -> Array:
    """How far flow may correct each landmark: little where teeth or eyes confuse it."""
    trust = np.ones(LANDMARK_COUNT)
    for eye in EYES:
        trust[eye.upper + eye.lower] = 0
        trust[eye.upper2 + eye.lower2] = 0.4
    trust[FACE_OVAL] = 0.3
    by_row = (
        [1, 0.8, 0.5, 0, 0, 0, 0, 0, 0.5, 0.8, 1],
        [1, 0.8, 0.5, 0.3, 0.3, 0.3, 0.3, 0.3, 0.5, 0.8, 1],
        [1] + [0.6] * 9 + [1],
    )
    for upper, lower, values in zip(UPPER_LIP, LOWER_LIP, by_row):
        trust[upper] = trust[lower] = values
    return trust


def optical_flow(before: Array, after: Array, skin: Array) -> Array:
    """Dense flow, smoothed over the skin mask only."""
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    solver.setFinestScale(0)
    solver.setPatchSize(16)
    solver.setPatchStride(5)
    solver.setVariationalRefinementAlpha(40)
    small = [
        cv2.resize(
            to_bytes(np.maximum(luminance(image), 0) ** FLOW_GAMMA),
            (FLOW_SIZE, FLOW_SIZE),
            interpolation=cv2.INTER_AREA,
        )
        for image in (before, after)
    ]
    flow = cv2.resize(solver.calc(small[0], small[1], np.empty(0, np.float32)), (SIZE, SIZE)) * (
        SIZE / FLOW_SIZE
    )
    return np.asarray(blur(flow * skin[..., None], FLOW_BLUR) / (blur(skin, FLOW_BLUR)[..., None] + 1e-3))


@cache
def measure(template: Template, person: int, emotion: str) -> Shape:
    neutral, posed = load_cell(person, "neutral"), load_cell(person, emotion)
    points = template.open_points
    holes = np.sum([polygon_mask(outline) for outline in template.openings], 0)
    skin = polygon_mask(points[FACE_OVAL]) * (1 - dilate(holes, 3))

    # Landmarks understate brows and lips. What still differs after unwrapping is their error.
    neutral_texture = template.unwrap(*neutral)
    to_image = template.unwrap_map(posed.landmarks)
    posed_texture = mix(sample(posed.image, to_image, cubic=True), neutral_texture, holes[..., None])
    error = sample_points(optical_flow(neutral_texture, posed_texture, skin), points) * flow_trust()[:, None]
    corrected = posed.landmarks.copy()
    corrected[:, :2] += sample_points(to_image, points + error) - sample_points(to_image, points)

    posed_texture = template.unwrap(posed.image, corrected)
    ratio = np.log(blur(luminance(posed_texture), 0.8) + LOG_FLOOR) - np.log(
        blur(luminance(neutral_texture), 1.6) + LOG_FLOOR
    )
    ratio -= np.median(ratio[skin > 0.5])
    rest = align(neutral.landmarks, template.points_3d)
    return Shape((align(corrected, rest) - rest)[:, :2], ratio)
