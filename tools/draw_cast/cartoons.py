"""Draws the flat, cel-shaded pictures.

A verb ending in `.twice` is repeated across the middle of the picture, and one
ending in `.whole` has only its left half written down.
"""

import math
from itertools import pairwise

from PIL import Image, ImageChops, ImageDraw
from script import Drawing, Knots, Point, Stroke, trace

SIZE = 512
OVERSAMPLE = 3
OUTLINE_WIDTH = 4.0
CANVAS = (SIZE * OVERSAMPLE, SIZE * OVERSAMPLE)


def with_symmetry(stroke: Stroke) -> list[Knots]:
    flipped = [tuple((SIZE - at.conjugate(), c) for at, c in p) for p in stroke.paths]
    if stroke.verb.endswith(".whole"):
        return [a + b[-2:0:-1] for a, b in zip(stroke.paths, flipped, strict=True)]
    return stroke.paths + flipped if stroke.verb.endswith(".twice") else stroke.paths


def ink(mask: Image.Image, points: list[Point], width: float, tapered: bool) -> None:
    pen = ImageDraw.Draw(mask)
    for index, (start, end) in enumerate(pairwise(points)):
        steps = int(math.dist(start, end)) + 1
        for step in range(steps):
            along = step / steps
            x, y = (a + (b - a) * along for a, b in zip(start, end, strict=True))
            swell = math.sin(math.pi * (index + along) / (len(points) - 1))
            radius = width * OVERSAMPLE / 2 * (0.3 + 0.7 * swell if tapered else 1)
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), fill=255)


def draw_cartoon(drawing: Drawing) -> Image.Image:
    image = Image.new("RGBA", CANVAS)
    # Shading stays inside the last outlined shapes, and off their outlines.
    inside = Image.new("L", CANVAS)
    for stroke in drawing.strokes:
        verb = stroke.verb.partition(".")[0]
        name, _, width = stroke.noun.partition("/")
        colour = "#" + drawing.colours[name]
        if verb in ("solid", "bare"):
            inside = Image.new("L", CANVAS)
        for path in with_symmetry(stroke):
            curve = trace(path, closed=verb != "line")
            points = [(x * OVERSAMPLE, y * OVERSAMPLE) for x, y in curve]
            mask, outline = Image.new("L", CANVAS), Image.new("L", CANVAS)
            if verb == "line":
                ink(mask, points, float(width or 3), tapered=True)
            else:
                ImageDraw.Draw(mask).polygon(points, fill=255)
            if verb == "patch":
                mask = ImageChops.darker(mask, inside)
            image.paste(colour, mask=mask)
            if verb == "solid":
                ink(outline, points, float(width or OUTLINE_WIDTH), tapered=False)
                image.paste("#" + drawing.colours["ink"], mask=outline)
            if verb in ("solid", "bare"):
                inside = ImageChops.subtract(ImageChops.lighter(inside, mask), outline)
    return image.resize((SIZE, SIZE), Image.Resampling.BOX)
