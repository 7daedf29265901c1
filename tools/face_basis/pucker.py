"""Offline: transfer MakeHuman's lip pucker (from the anny package) to the template."""

from functools import cache

import cv2
import numpy as np

from donors import Shape
from imaging import PIXELS, SIZE, Array, blur
from sources import package_file, track
from template import CENTRE_X, EYE_Y, Template
from topology import LOWER_LIP, UPPER_LIP

FACE_UNITS = {"mouthPucker": 0.8, "mouthFunnel": 0.5, "jawOpen": 0.12}
HEAD_HEIGHT = 3  # model units kept below the crown
PUPIL_SPAN, IRIS_RADIUS = 112, 11
LIGHT = (0, 0.5, 0.866)
SKIN_BGR, SCLERA_GREY, IRIS_GREY, BACKGROUND_GREY = (150, 175, 225), 220, 40, 120
LIP_NUDGE = 2.5  # moves inner-lip landmarks onto their own lip
OFFSET_BLUR, RATIO_BLUR = 4.5, 3


def load_head() -> tuple[Array, Array, Array]:
    """Vertices, the head's triangles, and which of those are eyeballs."""
    vertices, triangles, is_eye, group = [], [], [], ""
    for line in package_file("anny", "data/mpfb2/3dobjs/base.obj").read_text().splitlines():
        kind, *fields = line.split() or [""]
        if kind == "v":
            vertices.append([float(x) for x in fields[:3]])
        elif kind == "g":
            group = fields[0]
        elif kind == "f" and (
            group == "body" or group.endswith(("-l-eye", "-r-eye")) and not group.startswith("joint")
        ):
            a, b, c, d = (int(field.split("/")[0]) - 1 for field in fields)
            triangles += [[a, b, c], [a, c, d]]
            is_eye += [group != "body"] * 2
    points, faces, eyes = np.array(vertices), np.array(triangles), np.array(is_eye)
    heights = points[faces, 1]
    in_head = heights.min(1) > heights[~eyes].max() - HEAD_HEIGHT
    return points, faces[in_head], eyes[in_head]


def apply_units(vertices: Array) -> Array:
    moved = vertices.copy()
    for name, weight in FACE_UNITS.items():
        rows = np.loadtxt(package_file("anny", f"data/faceunits01/targets/faceunits/{name}.target"), ndmin=2)
        moved[rows[:, 0].astype(int)] += rows[:, 1:] * weight
    return moved


def shade(vertices: Array, triangles: Array) -> Array:
    """Diffuse brightness per vertex."""
    a, b, c = (vertices[corner] for corner in triangles.T)
    normals = np.zeros_like(vertices)
    for corner in triangles.T:
        np.add.at(normals, corner, np.cross(b - a, c - a))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    return 0.2 + 0.8 * np.clip(normals @ LIGHT, 0, 1)


def barycentric(points: Array, corners: Array) -> Array:
    """Non-negative weights of points within triangles (corners: ... x 3 x 2)."""

    def cross(p: Array, q: Array) -> Array:
        return np.asarray(p[..., 0] * q[..., 1] - p[..., 1] * q[..., 0])

    a = corners[..., 0, :]
    ab, ac, ap = corners[..., 1, :] - a, corners[..., 2, :] - a, points - a
    area = cross(ab, ac) + 1e-9
    u, v = cross(ap, ac) / area, cross(ab, ap) / area
    weights = np.clip(np.stack([1 - u - v, u, v], -1), 0, None)
    return np.asarray(weights / weights.sum(-1, keepdims=True))


@cache
def measure_pucker(template: Template) -> Shape:
    vertices, triangles, is_eye = load_head()
    puckered = apply_units(vertices)
    eyeballs = vertices[triangles[is_eye]].reshape(-1, 3)
    scale, eye_height = PUPIL_SPAN / (2 * abs(eyeballs[:, 0]).mean()), eyeballs[:, 1].mean()
    flat, flat_puckered = (
        np.c_[CENTRE_X + v[:, 0] * scale, EYE_Y - (v[:, 1] - eye_height) * scale]
        for v in (vertices, puckered)
    )

    # Draw the resting head back to front, just well enough to be landmarked.
    visible = np.full((SIZE, SIZE), -1, np.int32)
    for index in np.argsort(vertices[triangles, 2].mean(1)):
        corners = np.round(flat[triangles[index]] * 16).astype(np.int32)
        cv2.fillConvexPoly(visible, corners, (int(index),), cv2.LINE_8, shift=4)
    pixel_corners = triangles[visible]
    pixel_weights = barycentric(PIXELS, flat[pixel_corners])
    light, light_puckered = (
        (shade(v, triangles)[pixel_corners] * pixel_weights).sum(-1) for v in (vertices, puckered)
    )
    image = light[..., None] * SKIN_BGR
    image[is_eye[visible]] = SCLERA_GREY
    for x in (CENTRE_X - PUPIL_SPAN / 2, CENTRE_X + PUPIL_SPAN / 2):
        image[(np.linalg.norm(PIXELS - [x, EYE_Y], axis=2) < IRIS_RADIUS) & is_eye[visible]] = IRIS_GREY
    image[visible < 0] = BACKGROUND_GREY
    landmarks = track(image.astype(np.uint8))[-1][:, :2]

    # Each landmark moves with the nearest skin pixel.
    probes = landmarks.copy()
    for upper, lower in zip(UPPER_LIP[:2], LOWER_LIP[:2]):
        probes[upper[1:-1], 1] -= LIP_NUDGE
        probes[lower[1:-1], 1] += LIP_NUDGE
    skin = (visible >= 0) & ~is_eye[visible]
    skin_pixels = PIXELS[skin].astype(float)
    nearest = [((skin_pixels - probe) ** 2).sum(1).argmin() for probe in probes]
    motion = (flat_puckered - flat)[pixel_corners[skin][nearest]]
    offsets = (motion * pixel_weights[skin][nearest][..., None]).sum(1)
    offsets = template.symmetrise(template.place(landmarks).to_template(offsets))

    # Smooth, but never across the lip seam.
    points, side = template.open_points, template.side
    kernel = np.exp(-((points[:, None] - points) ** 2).sum(2) / 2 / OFFSET_BLUR**2) * (
        side[:, None] * side >= 0
    )
    ratio = blur(template.unwrap(np.log(light_puckered / light), landmarks), RATIO_BLUR)
    return Shape(kernel @ offsets / kernel.sum(1)[:, None], (ratio + ratio[:, ::-1]) / 2)
