"""Reads the drawings in `art/`: grids of letters, and scripts of strokes.

A script has `[sections]` of lines shaped `verb noun path | path ...`. A path runs
smoothly through each `x,y` and turns a corner at each `x:y`. `use NAME` splices in
another section, and `colours name=rrggbb ...` names colours.
"""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

ART = Path(__file__).parent / "art"
STEPS_PER_SEGMENT = 16

Point = tuple[float, float]
Knots = tuple[tuple[complex, bool], ...]


@dataclass
class Stroke:
    verb: str
    noun: str
    paths: list[Knots]


@dataclass
class Drawing:
    colours: dict[str, str] = field(default_factory=dict)
    strokes: list[Stroke] = field(default_factory=list)


def read_lines(file: str) -> list[str]:
    lines = (ART / file).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def read_sections(*files: str) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    for line in (line for file in files for line in read_lines(file)):
        if line.startswith("["):
            body = sections.setdefault(line.strip("[]"), [])
        else:
            body.append(line)
    return sections


def read_grids(file: str) -> dict[str, list[str]]:
    """Grids stand side by side, under a row of their names."""
    grids = {}
    for family, lines in read_sections(file).items():
        for name, *rows in zip(*(line.split() for line in lines), strict=True):
            grids[f"{family}.{name}"] = rows
    return grids


def parse_path(text: str) -> Knots:
    knots = re.findall(r"(-?[\d.]+)([,:])(-?[\d.]+)", text)
    return tuple((complex(float(x), float(y)), mark == ":") for x, mark, y in knots)


def read_drawing(sections: dict[str, list[str]], *names: str) -> Drawing:
    drawing = Drawing()
    pending = [line for name in names for line in sections[name]]
    while pending:
        verb, noun, *rest = pending.pop(0).split()
        if verb == "use":
            pending[:0] = [line for part in (noun, *rest) for line in sections[part]]
        elif verb == "colours":
            drawing.colours |= dict(pair.split("=") for pair in (noun, *rest))
        else:
            paths = [parse_path(text) for text in " ".join(rest).split("|")]
            drawing.strokes.append(Stroke(verb, noun, paths))
    return drawing


def trace(knots: Knots, closed: bool) -> list[Point]:
    """A Hermite spline, with tangents scaled to each segment so none overshoots."""
    count = len(knots)

    def tangent(index: int, chord: complex) -> complex:
        if knots[index][1] or (not closed and index in (0, count - 1)):
            return chord
        across = knots[(index + 1) % count][0] - knots[index - 1][0]
        return across / (abs(across) or math.inf) * abs(chord) * 1.1

    points = [knots[0][0]]
    for index in range(count if closed else count - 1):
        following = (index + 1) % count
        start, chord = knots[index][0], knots[following][0] - knots[index][0]
        leave, arrive = tangent(index, chord), tangent(following, chord)
        for step in range(1, STEPS_PER_SEGMENT + 1):
            t = step / STEPS_PER_SEGMENT
            bend = (leave * (1 - t) - arrive * t) * t * (1 - t)
            points.append(start + chord * t * t * (3 - 2 * t) + bend)
    return [(point.real, point.imag) for point in points]
