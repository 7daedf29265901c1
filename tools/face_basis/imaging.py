"""Small image and curve operations. Images are float BGR in 0..1; points are (x, y)."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import CubicSpline

Array = NDArray[Any]

SIZE = 512
YY, XX = np.mgrid[:SIZE, :SIZE].astype(np.float32)
PIXELS = np.dstack([XX, YY])  # the identity sampling map
POLYGON_SUPERSAMPLING = 8


def f32(values: ArrayLike) -> Array:
    return np.ascontiguousarray(values, np.float32)


def to_bytes(image: Array) -> Array:
    return np.asarray((np.clip(image, 0, 1) * 255 + 0.5).astype(np.uint8))


def luminance(image: Array) -> Array:
    return image @ f32([0.114, 0.587, 0.299])


def smoothstep(zero_at: float, one_at: float, x: Array | float) -> Array:
    """Falls instead of rising when zero_at > one_at."""
    t = np.clip((x - zero_at) / (one_at - zero_at), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def mix(a: Array, b: Array, amount: Array | float) -> Array:
    return np.asarray(a + (b - a) * amount)


def blur(image: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(f32(image), (0, 0), sigma)


def dilate(mask: Array, radius: int) -> Array:
    return cv2.dilate(f32(mask), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2))


def erode(mask: Array, radius: int) -> Array:
    return 1 - dilate(1 - mask, radius)


def sample(image: Array, where: Array, cubic: bool = False) -> Array:
    """Read the image at a grid of positions, clamping at its border."""
    method = cv2.INTER_CUBIC if cubic else cv2.INTER_LINEAR
    return np.asarray(
        cv2.remap(f32(image), f32(where[..., 0]), f32(where[..., 1]), method, borderMode=cv2.BORDER_REPLICATE)
    )


def sample_points(image: Array, points: Array) -> Array:
    return np.asarray(sample(image, points[None])[0])


def inpaint(image: Array, known: Array, sigmas: tuple[float, ...] = (16, 8, 4, 2, 1)) -> Array:
    """Spread the known pixels over the rest, coarse to fine."""
    known = f32(known)
    per_pixel = (..., None) if image.ndim == 3 else ...
    weighted = image * known[per_pixel]
    guess = np.zeros_like(image) + weighted.sum((0, 1)) / known.sum()
    for sigma in sigmas:
        support = blur(known, sigma)[per_pixel]
        guess = mix(guess, blur(weighted, sigma) / (support + 1e-6), np.clip(support * 5, 0, 1))
    return f32(weighted + guess * (1 - known[per_pixel]))


def polygon_mask(outline: Array) -> Array:
    """Antialiased coverage, SIZE x SIZE."""
    low = np.clip(np.floor(outline.min(0)).astype(int) - 2, 0, SIZE - 2)
    high = np.clip(np.ceil(outline.max(0)).astype(int) + 3, low + 1, SIZE)
    width, height = (high - low).tolist()
    n = POLYGON_SUPERSAMPLING
    fine = np.zeros((height * n, width * n), np.uint8)
    cv2.fillPoly(fine, [np.round((outline - low + 0.5) * n - 0.5).astype(np.int32)], (255,))
    mask = np.zeros((SIZE, SIZE), np.float32)
    mask[low[1] : high[1], low[0] : high[0]] = (
        cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA) / 255
    )
    return mask


def spline(points: Array, steps: int = 4) -> Array:
    """Natural cubic spline through the points, with `steps` samples per span."""
    spans = len(points) - 1
    curve = CubicSpline(np.arange(spans + 1), points, bc_type="natural")
    return np.asarray(curve(np.linspace(0, spans, spans * steps + 1)))


def contour(points: Array, upper: list[int], lower: list[int]) -> Array:
    """Closed outline from two landmark rows that share their ends."""
    return np.vstack([spline(points[upper]), spline(points[lower])[::-1][1:-1]])


def contour_mask(points: Array, upper: list[int], lower: list[int]) -> Array:
    return polygon_mask(contour(points, upper, lower))
