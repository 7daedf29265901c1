"""The average face, its triangle mesh, and the warp from landmarks to mesh vertices."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import Delaunay, cKDTree

from imaging import PIXELS, SIZE, Array, contour, f32, sample, smoothstep
from topology import (
    BROWS,
    EYES,
    INNER_MOUTH_RIGHT,
    LANDMARK_COUNT,
    LOWER_INNER,
    LOWER_LIP,
    OUTER_EYE_LEFT,
    OUTER_EYE_RIGHT,
    RIGID,
    UPPER_INNER,
    UPPER_LIP,
    UPPER_LIP_CENTRE,
)

TEMPLATE_PEOPLE = (1, 3, 4, 8, 9, 10)  # none of them is in the showcase
CENTRE_X, EYE_Y, EYE_SPAN = 255.5, 200, 160
MOUTH_OPENING = 14  # the mesh is built with the jaw open, so the lips move independently
FLIP_X = np.array([-1, 1, 1])

# Two pinned ellipses around the head. The inner one is the mesh's border.
RING_Y, RING_ASPECT, RING_RADII, RING_POINTS = 250, 0.8, (232, 300), 32
MESH_RADIUS, GRID_STEP = 224, 14
LANDMARK_SPACING, MIDPOINT_SPACING, GRID_SPACING = 1.2, 3.5, 8  # least distance to earlier vertices
SPLINE_UNIT, SMOOTHING, LIP_AND_LID_SMOOTHING = 100, 2e-3, 1e-6


class Placement(NamedTuple):
    """Similarity from template to image: image = template @ matrix + shift."""

    matrix: Array
    shift: Array

    def apply(self, points: Array) -> Array:
        return points @ self.matrix + self.shift

    def to_template(self, vectors: Array) -> Array:
        return vectors @ np.linalg.inv(self.matrix)


def align(points: Array, target: Array, on: list[int] | slice = RIGID) -> Array:
    """Rotate, scale and shift 3D points onto the target (Procrustes)."""
    centre, target_centre = points[on].mean(0), target[on].mean(0)
    a, b = points[on] - centre, target[on] - target_centre
    u, singular, vt = np.linalg.svd(a.T @ b)
    return np.asarray((points - centre) @ (u @ vt) * singular.sum() / (a * a).sum() + target_centre)


def find_mirror(face: Array) -> Array:
    """Each landmark's partner on the other side of a face centred at x = 0."""
    flipped = face * FLIP_X
    for _ in range(3):
        mirror = linear_sum_assignment(((face[:, None] - flipped) ** 2).sum(2))[1]
        flipped = align(flipped[mirror], face, slice(None))[np.argsort(mirror)]
    # Crowded rows are paired explicitly.
    left, right = EYES
    pairs = [(row, row[::-1]) for row in UPPER_LIP + LOWER_LIP]
    pairs += [
        (left.upper, right.upper),
        (left.lower, right.lower),
        (left.upper2, right.upper2),
        (left.lower2, right.lower2),
        BROWS,
    ]
    for a, b in pairs:
        mirror[a], mirror[b] = b, a
    return np.asarray(mirror)


def openings(points: Array) -> list[Array]:
    """Outlines of the mouth, left eye and right eye."""
    return [contour(points, UPPER_INNER, LOWER_INNER)] + [contour(points, e.upper, e.lower) for e in EYES]


def locate(knots: Array, points: Array) -> tuple[Array, Array]:
    """The three knots around each point, and their weights: all zero outside the knots' hull."""
    mesh = Delaunay(knots)
    found = mesh.find_simplex(points, tol=1e-6)
    transform = mesh.transform[found]
    two = np.einsum("nij,nj->ni", transform[:, :2], points - transform[:, 2])
    return mesh.simplices[found], np.c_[two, 1 - two.sum(1)] * (found >= 0)[:, None]


def thin_plate_kernel(a: Array, b: Array) -> Array:
    r = np.linalg.norm(a[:, None] - b, axis=2) / SPLINE_UNIT
    return np.asarray(r * r * np.log(r + 1e-9))


class Template:
    def __init__(self, neutrals: list[Array], edges: list[tuple[int, int]]) -> None:
        face = np.mean([align(n, neutrals[0]) for n in neutrals], 0)
        left, right = face[OUTER_EYE_LEFT], face[OUTER_EYE_RIGHT]
        face = (face - (right + left) / 2) * (EYE_SPAN / np.linalg.norm(right - left))
        self.mirror = find_mirror(face)
        self.points_3d = (face + face[self.mirror] * FLIP_X) / 2 + [CENTRE_X, EYE_Y, 0]
        self.points = self.points_3d[:, :2].copy()  # mouth closed
        self._describe_mouth()
        self.open_points = self.points.copy()  # mouth open: the layout of all ratio images
        self.open_points[:, 1] += MOUTH_OPENING * self.jaw
        self.openings = openings(self.open_points)
        angle = np.arange(RING_POINTS) * np.pi / (RING_POINTS / 2)
        self.anchors = np.vstack(
            [
                np.c_[CENTRE_X + r * RING_ASPECT * np.sin(angle), RING_Y + r * np.cos(angle)]
                for r in RING_RADII
            ]
        )
        self.vertices, self.triangles = self._triangulate(edges)
        self.weights = self._thin_plate_weights()  # vertices x (landmarks + anchors)
        self._pixel_corners, self._pixel_weights = locate(self.vertices, PIXELS.reshape(-1, 2))

    def _describe_mouth(self) -> None:
        """Per-landmark fields around the mouth."""
        points = self.points
        self.mouth_y = points[UPPER_LIP_CENTRE, 1]
        self.mouth_half_width = points[INNER_MOUTH_RIGHT, 0] - CENTRE_X
        self.dx = points[:, 0] - CENTRE_X
        seam = (points[UPPER_INNER, 1] + points[LOWER_INNER, 1]) / 2
        self.below_seam = points[:, 1] - np.interp(points[:, 0], points[UPPER_INNER, 0], seam)
        self.side = np.sign(self.below_seam)  # -1 above the seam, +1 below, 0 at the corners
        for upper, lower in zip(UPPER_LIP, LOWER_LIP):
            self.side[upper], self.side[lower] = -1, 1
            self.side[[upper[0], upper[-1]]] = 0
        # 1 at the middle of the mouth, 0 from its corners outwards.
        self.lip_profile = np.sqrt(np.clip(1 - (self.dx / self.mouth_half_width) ** 2, 0, 1)) ** 1.2
        # How much each point follows the jaw: a hard split at the lips, a soft one on the cheeks.
        past_corner = np.clip(abs(self.dx) - self.mouth_half_width, 0, 99)
        soft_split = smoothstep(-1, 1, self.below_seam / (6 + 0.9 * past_corner))
        split = soft_split * (1 - self.lip_profile) + self.lip_profile * (self.side > 0)
        self.jaw = split * (1 - 0.85 * smoothstep(45, 135, abs(self.dx)))

    def _depth_in_openings(self, points: Array) -> Array:
        """Signed distance, positive inside the mouth or an eye."""
        outlines = [f32(o) for o in self.openings]
        return np.array(
            [max(cv2.pointPolygonTest(o, (float(x), float(y)), True) for o in outlines) for x, y in points]
        )

    def _triangulate(self, edges: list[tuple[int, int]]) -> tuple[Array, Array]:
        points = self.open_points
        midpoints = np.array([(points[a] + points[b]) / 2 for a, b in edges])
        grid = np.mgrid[20:500:GRID_STEP, 0:530:GRID_STEP].reshape(2, -1).T.astype(float)
        vertices = np.vstack(self.openings)
        for new, spacing in ((points, LANDMARK_SPACING), (midpoints, MIDPOINT_SPACING), (grid, GRID_SPACING)):
            apart = cKDTree(vertices).query(new)[0] > spacing
            in_ring = np.hypot((new[:, 0] - CENTRE_X) / RING_ASPECT, new[:, 1] - RING_Y) < MESH_RADIUS
            vertices = np.vstack([vertices, new[apart & in_ring & (self._depth_in_openings(new) < -1)]])
        vertices = np.vstack([vertices, self.anchors[:RING_POINTS]])
        triangles = Delaunay(vertices).simplices
        # The openings are drawn first, so that lips and lids cover them.
        inside = self._depth_in_openings(vertices[triangles].mean(1)) > 0
        return vertices, np.ascontiguousarray(np.vstack([triangles[inside], triangles[~inside]]), np.int32)

    def _thin_plate_weights(self) -> Array:
        knots = np.vstack([self.open_points, self.anchors])
        smoothing = np.full(len(knots), SMOOTHING)
        for row in UPPER_LIP + LOWER_LIP + [e.upper + e.lower + e.upper2 + e.lower2 for e in EYES]:
            smoothing[row] = LIP_AND_LID_SMOOTHING
        affine = np.c_[np.ones(len(knots)), knots / SPLINE_UNIT]
        system = np.block(
            [[thin_plate_kernel(knots, knots) + np.diag(smoothing), affine], [affine.T, np.zeros((3, 3))]]
        )
        vertices = self.vertices
        rows = np.c_[thin_plate_kernel(vertices, knots), np.ones(len(vertices)), vertices / SPLINE_UNIT]
        return np.asarray((rows @ np.linalg.inv(system))[:, : len(knots)])

    def place(self, landmarks: Array) -> Placement:
        """Least-squares fit on the rigid points, treating (x, y) as complex numbers."""
        a, b = (p[RIGID, 0] + 1j * p[RIGID, 1] for p in (self.points, landmarks))
        z = np.vdot(a - a.mean(), b - b.mean()) / np.vdot(a - a.mean(), a - a.mean())
        shift = b.mean() - z * a.mean()
        return Placement(np.array([[z.real, z.imag], [-z.imag, z.real]]), np.array([shift.real, shift.imag]))

    def mesh(self, landmarks: Array, placement: Placement | None = None) -> Array:
        """Vertex positions for these landmarks. Pass a placement to keep the anchors still."""
        points = landmarks[:LANDMARK_COUNT, :2]
        anchors = (placement or self.place(points)).apply(self.anchors)
        vertices = self.weights @ np.vstack([points, anchors])
        outlines = np.vstack(openings(points))
        vertices[: len(outlines)] = outlines
        return np.asarray(vertices)

    def unwrap_map(self, landmarks: Array) -> Array:
        """For each template pixel, its position in the landmarked image."""
        corners = self.mesh(landmarks)[self._pixel_corners]
        return f32((corners * self._pixel_weights[..., None]).sum(1).reshape(SIZE, SIZE, 2))

    def unwrap(self, image: Array, landmarks: Array) -> Array:
        return sample(image, self.unwrap_map(landmarks), cubic=True)

    def symmetrise(self, offsets: Array) -> Array:
        return np.asarray((offsets + offsets[self.mirror] * FLIP_X[:2]) / 2)

    def bump(self, centre: Array | tuple[float, float], sigma_x: float, sigma_y: float) -> Array:
        """Gaussian weight of every landmark."""
        return np.asarray(np.exp(-(((self.points - centre) / [sigma_x, sigma_y]) ** 2).sum(1) / 2))
