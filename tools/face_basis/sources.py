"""Offline inputs: files inside the installed packages, and MediaPipe's attention landmarks."""

import sys
import types
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from imaging import Array, f32
from topology import LANDMARK_COUNT

# mediapipe imports this for audio, which is not used here.
sys.modules.setdefault("sounddevice", types.ModuleType("sounddevice"))
from mediapipe.python.solutions import face_mesh, face_mesh_connections

MESH_EDGES = [(a, b) for a, b in face_mesh_connections.FACEMESH_TESSELATION if a < b]

# An emotion sheet is a 4 x 4 grid, counted row by row. Contempt is its "Smug".
CELL_INDEX = {
    "neutral": 0,
    "happiness": 1,
    "sadness": 2,
    "anger": 3,
    "surprise": 4,
    "disgust": 5,
    "fear": 6,
    "contempt": 8,
    "shocked": 13,
}
FIRST_CELL_CENTRE, CELL_PITCH, CELL_SIZE = (350.5, 250.5), (567, 432), 480
CELL_JPEG_QUALITY = 97


class Cell(NamedTuple):
    image: Array
    landmarks: Array  # 468 x 3


def package_file(package: str, relative: str) -> Path:
    """Locate a file without importing its package."""
    return Path(str(distribution(package).locate_file(f"{package}/{relative}")))


def read_asset(person: int, name: str) -> Array:
    return cv2.imread(str(package_file("openpeople", f"data/curated/P{person:03d}/assets/{name}.jpg")))


def track(image: Array) -> list[Array]:
    """Three passes over one 8-bit image; each refines the crop of the one before."""
    height, width = image.shape[:2]
    passes = []
    with face_mesh.FaceMesh(static_image_mode=False, max_num_faces=1, refine_landmarks=True) as model:
        for _ in range(3):
            faces = model.process(np.ascontiguousarray(image[..., ::-1])).multi_face_landmarks
            if not faces:
                raise ValueError("no face found")
            points = [(p.x * width - 0.5, p.y * height - 0.5, p.z * width) for p in faces[0].landmark]
            passes.append(np.array(points)[:LANDMARK_COUNT])
    return passes


def settled_landmarks(image: Array) -> Array:
    return np.asarray(np.mean(track(image)[1:], 0))


@cache
def load_cell(person: int, expression: str) -> Cell:
    """One face from an emotion sheet, enlarged twice."""
    row, column = divmod(CELL_INDEX[expression], 4)
    centre = (FIRST_CELL_CENTRE[0] + column * CELL_PITCH[0], FIRST_CELL_CENTRE[1] + row * CELL_PITCH[1])
    image = cv2.getRectSubPix(read_asset(person, "emotions_sheet"), (CELL_SIZE, CELL_SIZE), centre)
    image = cv2.resize(image, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    # The numbers were tuned on cells stored as JPEG; this keeps the same pixels.
    stored = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, CELL_JPEG_QUALITY])[1]
    return Cell(f32(cv2.imdecode(stored, cv2.IMREAD_COLOR)) / 255, settled_landmarks(image))
