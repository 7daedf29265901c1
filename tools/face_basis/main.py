"""Builds the template, shapes and mouth sprites, and writes them for resonant_face to embed.

The file is a zlib stream of little-endian arrays, each after its length in bytes as a u32.
crates/face/src/portrait/basis.rs reads them in the same order.
"""

import struct
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from basis import build_emotions
from imaging import Array, f32, to_bytes
from sources import MESH_EDGES, load_cell
from teeth import cut_mouth_sprites
from template import TEMPLATE_PEOPLE, Template, locate
from units import mouth_units, upper_face_units

OFFSET_STEPS, SHADING_STEPS = 64, 96  # in a pixel; in one unit of log luminance
SHADING_LEFT, SHADING_TOP, SHADING_WIDTH, SHADING_HEIGHT = 128, 96, 256, 320


def arrays() -> Iterator[Array]:
    template = Template([load_cell(person, "neutral").landmarks for person in TEMPLATE_PEOPLE], MESH_EDGES)
    knots, weights = locate(np.vstack([template.open_points, template.anchors]), template.vertices)
    yield from (f32(template.points), f32(template.anchors), f32(template.vertices))
    yield from (template.triangles.astype("<u2"), knots.astype("<u2"), f32(weights))

    sprites = cut_mouth_sprites(template)
    for sprite in (sprites.teeth, np.dstack([sprites.cavity, np.ones(sprites.cavity.shape[:2])])):
        yield to_bytes(
            cv2.resize(f32(sprite[..., [2, 1, 0, 3]]), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        )

    emotions = build_emotions(template)
    shapes = emotions | mouth_units(template, emotions) | upper_face_units(template, emotions)
    rest = template.mesh(template.points)
    placement = template.place(template.points)
    for shape in shapes.values():
        offsets = template.mesh(template.points + shape.offsets, placement) - rest
        yield np.round(offsets * OFFSET_STEPS).astype("<i2")
        ratio = shape.ratio[SHADING_TOP:, SHADING_LEFT:][:SHADING_HEIGHT, :SHADING_WIDTH]
        steps = np.clip(np.round(ratio * SHADING_STEPS), -127, 127).astype(np.int8)
        yield steps if steps.any() else steps[:0]


if __name__ == "__main__":
    cv2.setNumThreads(1)
    data = b"".join(struct.pack("<I", array.nbytes) + array.tobytes() for array in arrays())
    Path(sys.argv[1]).write_bytes(zlib.compress(data, 9))
