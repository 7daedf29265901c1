"""Draws a pixel portrait's stills, and the mouth and eye layers that cover them."""

import re

from PIL import Image, ImageChops
from pixels import BASE, SIZE, Canvas, area, thin_line
from script import Drawing, read_grids

EMOTIONS = ["neutral", "happy", "sad", "angry"]
EMOTIONS += ["afraid", "disgusted", "surprised", "contempt"]
FACE_WIDTH, BROW_RISE, TEMPLE = 23, 5j, 43 + 20j
GRIDS = read_grids("features.txt")
LEGEND = (
    "K=ink3 W=white3 w=white2 *=white4 P=iris0 I=iris2 i=iris4 o=skin0 d=skin1 s=skin2"
    " b=skin3 h=skin4 B=brow2 c=brow3 M=lip0 m=lip1 L=lip2 l=lip3 D=throat1"
    " G=tongue3 g=tongue2 Y=gold4 y=gold2 R=red3 T=tear4 t=tear3 H=hair4 u=hair3 U=hair1"
)
INKS = {entry[0]: (entry[2:-1], int(entry[-1])) for entry in LEGEND.split()}


def mirrored(row: str) -> str:
    """Flips a row but not its iris, so both eyes catch the same light."""
    return re.sub(r"[*PIi]+", lambda iris: iris[0][::-1], row[::-1])


def stamp(canvas: Canvas, rows: list[str], corner: complex) -> None:
    for y, row in enumerate(rows, int(corner.imag)):
        for x, letter in enumerate(row, int(corner.real)):
            if letter != ".":
                canvas.put({(x, y)}, *INKS[letter])


def stamp_pair(canvas: Canvas, name: str, corner: complex) -> None:
    right = [mirrored(row) for row in GRIDS.get(f"{name}_right", GRIDS[name])]
    stamp(canvas, GRIDS[name], corner)
    stamp(canvas, right, corner + FACE_WIDTH - len(right[0]))


def draw(person: Drawing, brows: str, eyes: str, mouth: str) -> Image.Image:
    canvas = Canvas()
    for stroke in person.strokes:
        verb, noun = stroke.verb, stroke.noun
        material, _, digit = noun.partition(".")
        tone = int(digit) if digit.isdigit() else BASE
        for path in stroke.paths:
            if verb == "face":
                eye_style, brow_style, resting_mouth = noun.split("/")
                (eyes_at, _), (mouth_at, _) = path
                stamp_pair(canvas, f"{eye_style}.{eyes}", eyes_at)
                stamp_pair(canvas, f"{brow_style}.{brows}", eyes_at - BROW_RISE)
                lips = resting_mouth if mouth == "neutral" else mouth
                stamp(canvas, GRIDS[f"lips.{lips}"], mouth_at)
            elif verb == "stamp":
                stamp(canvas, GRIDS[noun], path[0][0])
            elif verb in ("solid", "flush"):
                canvas.solid(area(path), material, verb == "solid")
            elif verb == "patch":
                canvas.put(area(path) & canvas.last_shape, material, tone)
            elif verb == "weave":
                shape = area(path) & canvas.last_shape
                canvas.put({p for p in shape if sum(p) % 2}, material, tone)
            elif verb == "fold":
                canvas.fold(thin_line(path), material)
            elif verb == "line":
                canvas.put(set(thin_line(path)), material, tone)
            elif verb == "dots":
                dots = {(int(at.real), int(at.imag)) for at, _ in path}
                canvas.put(dots, material, tone)
            else:
                raise ValueError(f"unknown verb {verb}")
    if brows == "afraid":
        stamp(canvas, GRIDS["detail.sweat"], TEMPLE)
    return canvas.image(person.colours)


def as_layers(
    posed: dict[str, Image.Image], resting: list[Image.Image]
) -> dict[str, Image.Image]:
    """Keeps just the pixels that any pose changes, so a layer hides every other."""
    changed = Image.new("L", (SIZE, SIZE))
    for other in [*posed.values(), *resting]:
        for band in ImageChops.difference(other, resting[0]).split():
            changed = ImageChops.lighter(changed, band)
    mask = changed.point(lambda value: 255 if value else 0)
    clear = Image.new("RGBA", (SIZE, SIZE))
    return {name: Image.composite(face, clear, mask) for name, face in posed.items()}


def draw_cells(person: Drawing) -> dict[str, Image.Image]:
    calm = "neutral"
    mouths = {f"mouth_{shape}": shape for shape in "ABCDEFGH"}
    # Without these a smile would vanish as soon as its owner spoke.
    smiles = {f"happy_mouth_{shape}": f"happy_{shape}" for shape in "ABCD"}
    stills = {name: draw(person, name, name, name) for name in EMOTIONS}
    speech = as_layers(
        {name: draw(person, calm, calm, to) for name, to in (mouths | smiles).items()},
        [draw(person, calm, calm, name) for name in EMOTIONS],
    )
    blinks = as_layers(
        {f"eyes_{lid}": draw(person, calm, lid, calm) for lid in ("half", "closed")},
        [draw(person, calm, name, calm) for name in EMOTIONS],
    )
    return stills | {name: speech[name] for name in mouths} | blinks | speech
