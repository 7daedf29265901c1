"""A pixel canvas that holds a material and a tone, so later shapes can shade it."""

from functools import cache

from PIL import Image, ImageDraw
from script import Knots, trace

SIZE = 64
OUTLINE, DEEP, SHADOW, BASE, LIGHT = range(5)

Pixel = tuple[int, int]
Colour = tuple[int, ...]


def ramp(spec: str) -> list[Colour]:
    """Five tones, either all given or derived: cool shadows and a warm light."""
    given: list[Colour] = [tuple(bytes.fromhex(tone)) for tone in spec.split("/")]
    if len(given) > 1:
        return given
    dusk, sun = (30, 14, 42), (255, 240, 190)
    mixes = [(dusk, 0.8), (dusk, 0.52), (dusk, 0.27), (dusk, 0.0), (sun, 0.28)]
    return [
        tuple(round(a + (b - a) * share) for a, b in zip(given[0], tint, strict=True))
        for tint, share in mixes
    ]


@cache
def area(knots: Knots) -> set[Pixel]:
    """The pixels that a shape half covers, with a margin so no edge is shaded."""
    scale, margin = 8, 8
    side = SIZE + 2 * margin
    mask = Image.new("L", (side * scale, side * scale))
    outline = [
        ((x + margin) * scale - 0.5, (y + margin) * scale - 0.5)
        for x, y in trace(knots, closed=True)
    ]
    ImageDraw.Draw(mask).polygon(outline, fill=255)
    cover = enumerate(mask.reduce(scale).tobytes())
    return {(i % side - margin, i // side - margin) for i, v in cover if v > 127}


def thin_line(knots: Knots) -> list[Pixel]:
    """A line one pixel wide, without the doubled corners that look like noise."""
    line: list[Pixel] = []
    for x, y in ((round(x), round(y)) for x, y in trace(knots, closed=False)):
        if len(line) > 1 and max(abs(x - line[-2][0]), abs(y - line[-2][1])) == 1:
            line.pop()
        if not line or line[-1] != (x, y):
            line.append((x, y))
    return line


def shifted(pixels: set[Pixel], *offsets: Pixel) -> set[Pixel]:
    return {(x + dx, y + dy) for x, y in pixels for dx, dy in offsets}


class Canvas:
    def __init__(self) -> None:
        self.paint: dict[Pixel, tuple[str, int]] = {}
        self.last_shape: set[Pixel] = set()

    def put(self, pixels: set[Pixel], material: str, tone: int) -> None:
        self.paint.update(dict.fromkeys(pixels, (material, tone)))

    def darken(self, pixels: set[Pixel]) -> None:
        for pixel in pixels & self.paint.keys():
            material, tone = self.paint[pixel]
            self.paint[pixel] = (material, min(tone, SHADOW))

    def solid(self, shape: set[Pixel], material: str, casts_shadow: bool) -> None:
        """An outlined form, lit from the upper left."""
        rim = shifted(shape, (1, 0), (-1, 0), (0, 1), (0, -1)) - shape
        if casts_shadow:
            self.darken(shifted(shape | rim, (0, 1), (1, 1)))
        # Against skin a black line is harsh, so the outline softens there.
        on_skin = {p for p in rim if self.paint.get(p, ("", 0))[0] == "skin"}
        soft = {p for p in on_skin if self.paint[p][1] > OUTLINE}
        self.put(rim, material, OUTLINE)
        self.put(soft, material, DEEP)
        depth = 3 if len(shape) > 250 else 2 if len(shape) > 70 else 1
        self.put(shape, material, BASE)
        if material != "skin":
            self.put(shape - shifted(shape, (1, 1)), material, LIGHT)
        self.put(shape - shifted(shape, (-depth, -1)), material, SHADOW)
        self.last_shape = shape

    def fold(self, line: list[Pixel], material: str) -> None:
        """A groove with a lit ridge beside it: a fold of cloth, or a lock of hair."""
        ridge = shifted(set(line[1:-1]), (1, 0), (1, 1)) - set(line)
        for pixel in ridge & self.last_shape:
            if self.paint[pixel] == (material, BASE):
                self.paint[pixel] = (material, LIGHT)
        for pixel in set(line) & self.last_shape:
            lit = self.paint[pixel][1] >= BASE
            self.paint[pixel] = (material, SHADOW if lit else DEEP)

    def image(self, colours: dict[str, str]) -> Image.Image:
        ramps = {material: ramp(spec) for material, spec in colours.items()}
        image = Image.new("RGBA", (SIZE, SIZE))
        for (x, y), (material, tone) in self.paint.items():
            if 0 <= x < SIZE and 0 <= y < SIZE:
                image.putpixel((x, y), (*ramps[material][tone], 255))
        return image
