"""Single movements, from which the crate mixes visemes and strengthens emotions."""

import numpy as np

from basis import Basis, face_fade
from donors import Shape
from imaging import XX, YY, Array, smoothstep
from pucker import measure_pucker
from template import CENTRE_X, Template
from topology import (
    EYES,
    INNER_BROWS,
    INNER_MOUTH_LEFT,
    LIP_MIDDLE,
    LOWER_LIP,
    MOUTH_LEFT,
    MOUTH_RIGHT,
    UPPER_LIP,
)

ROUND_ARCH = np.array([0.2, 0.62, 0.87, 0.97, 1, 0.97, 0.87, 0.62, 0.2])  # between the lip corners
ROUND_ROW_GAINS = (0.65, 0.7, 0.8, 0.85, 0.72, 0.8, 0.86, 0.92)  # upper rows, then lower
UNSHADED = np.zeros_like(XX)


def field(x: Array | float = 0.0, y: Array | float = 0.0) -> Array:
    return np.column_stack(np.broadcast_arrays(x, y))


def mouth_units(template: Template, emotions: Basis) -> Basis:
    def near(sigma_x: float, sigma_y: float) -> Array:
        return template.bump((CENTRE_X, template.mouth_y), sigma_x, sigma_y)

    dx, y = template.dx, template.points[:, 1]
    upper, lower = (template.side < 0) * 1.0, (template.side > 0) * 1.0
    widen = field(x=np.tanh(dx / 40) * near(62, 30))
    narrow = field(x=-np.clip(dx, -48, 48) * 0.07 * near(70, 30))
    thicken = field(y=np.clip(template.below_seam, -14, 20) * near(34, 24))
    circle = np.sqrt(np.clip(1 - (dx / (template.mouth_half_width * 0.8)) ** 2, 0, 1))
    part = field(y=(lower - upper) * circle * near(999, 17))
    gape = emotions["surprise"].offsets * smoothstep(255, 295, y)[:, None]
    smile = emotions["happiness"].offsets * smoothstep(240, 290, y)[:, None]
    corners = sum(template.bump(template.points[i], 17, 18) for i in (MOUTH_LEFT, MOUTH_RIGHT))

    pucker = measure_pucker(template)
    rounded = pucker.offsets * 0.9 + narrow * 1.6
    corner = rounded[INNER_MOUTH_LEFT, 1]
    for row, gain in zip(UPPER_LIP + LOWER_LIP, ROUND_ROW_GAINS):  # the transferred lips are pointed
        rounded[row[1:-1], 1] = corner + (rounded[row[LIP_MIDDLE], 1] - corner) * gain * ROUND_ARCH

    return {
        "jaw": Shape(gape * 0.75 + widen * 3, emotions["surprise"].ratio * smoothstep(260, 300, YY) * 0.6),
        "pucker": Shape(rounded, pucker.ratio * 0.5 * face_fade(template)),
        "funnel": Shape(part * 3 + thicken * 0.12 + narrow, UNSHADED),
        "widen": Shape(
            widen * 8 - thicken * 0.15 + smile * 0.1,
            emotions["happiness"].ratio * smoothstep(240, 280, YY) * 0.3,
        ),
        "upper_lip": Shape(
            field(y=-6 * upper * template.lip_profile * near(999, 17)),
            emotions["disgust"].ratio * smoothstep(270, 300, YY) * 0.2,
        ),
        "lower_lip": Shape(field(y=6 * lower * template.lip_profile * near(999, 26)), UNSHADED),
        "press": Shape(widen * 1.5 - thicken * 0.4, UNSHADED),
        "tuck": Shape(-thicken * lower[:, None] * 0.55, UNSHADED),
        "corners_down": Shape(field(y=5 * corners), UNSHADED),
    }


def upper_face_units(template: Template, emotions: Basis) -> Basis:
    y = template.points[:, 1]
    off_the_eyes = np.ones(len(y))
    for eye in EYES:
        off_the_eyes[eye.upper + eye.lower + eye.lower2] = 0
        off_the_eyes[eye.upper2] = 0.4
    inner = off_the_eyes * sum(template.bump(template.points[i] + [0, 4], 21, 14) for i in INNER_BROWS)
    brows = smoothstep(200, 185, y) * off_the_eyes
    nose = template.bump((CENTRE_X, 250), 34, 26) * off_the_eyes
    nose_shading = np.exp(-(((XX - CENTRE_X) / 50) ** 2) - ((YY - 225) / 45) ** 2)
    return {
        "brows_up": Shape(
            emotions["surprise"].offsets * brows[:, None],
            emotions["surprise"].ratio * smoothstep(200, 180, YY),
        ),
        "inner_brows_up": Shape(field(y=-4 * inner), UNSHADED),
        "knit": Shape(field(-3 * np.tanh(template.dx / 14) * inner, 3 * inner), UNSHADED),
        "sneer": Shape(field(template.dx * 0.05 * nose, -4 * nose), emotions["disgust"].ratio * nose_shading),
    }
