"""Draws the tavern's cast and tiles. Needs Pillow.

Usage: python tools/draw_cast/draw.py assets
"""

import argparse
import json
from pathlib import Path

from cartoons import draw_cartoon
from PIL import Image
from portraits import draw_cells
from script import read_drawing, read_grids, read_sections

COLUMNS = 8
LOOSE_FILES = "osric"
LANDMARKS = {
    "ilse": [(179, 243), (333, 243), (235, 329), (277, 329), (210, 232)],
    "fenn": [(177, 247), (335, 247), (233, 329), (281, 326), (209, 231)],
}
LANDMARK_NAMES = ["left_eye_outer", "right_eye_outer", "mouth_left", "mouth_right"]
LANDMARK_NAMES += ["left_eye_top"]
TILE_LEGEND = (
    "k=1f141a a=33211f b=422b24 c=4b3228 d=573b2d e=6e4428 f=8f5c33 g=ad7640 h=cc9858"
    " m=2c2835 n=4a4756 o=615e6c p=7b7884 q=a5a6b0 r=7a2c38 s=a8423f t=c96550"
    " v=c9b99f w=f2e8d0 y=e8b84a"
)


def save(image: Image.Image, path: Path, **manifest: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, optimize=True)
    if manifest:
        text = json.dumps({"version": 1, **manifest}) + "\n"
        Path(f"{path}.face.json").write_text(text, encoding="utf-8")


def pack(cells: list[Image.Image], columns: int) -> Image.Image:
    side, rows = cells[0].width, -(-len(cells) // columns)
    sheet = Image.new("RGBA", (columns * side, rows * side))
    for index, cell in enumerate(cells):
        sheet.paste(cell, (index % columns * side, index // columns * side))
    return sheet


def draw_tile(rows: list[str]) -> Image.Image:
    inks = {entry[0]: entry[2:] + "ff" for entry in TILE_LEGEND.split()}
    data = "".join(inks.get(letter, "00000000") for letter in "".join(rows))
    return Image.frombytes("RGBA", (len(rows[0]), len(rows)), bytes.fromhex(data))


def write_portraits(faces: Path) -> None:
    sections = read_sections("parts.txt", "cast.txt")
    for name in read_sections("cast.txt"):
        cells = draw_cells(read_drawing(sections, "palette", name))
        if name == LOOSE_FILES:
            for cell_name, cell in cells.items():
                save(cell, faces / name / f"{cell_name}.png")
        else:
            sheet = pack(list(cells.values()), COLUMNS)
            layout = {"cell": cells["neutral"].size, "names": list(cells)}
            save(sheet, faces / f"{name}.png", sheet=layout)


def write_cartoons(faces: Path) -> None:
    sections = read_sections("cartoons.txt")
    for name in sections:
        picture = draw_cartoon(read_drawing(sections, name))
        points = dict(zip(LANDMARK_NAMES, LANDMARKS.get(name, []), strict=False))
        save(picture, faces / f"{name}.png", **({"points": points} if points else {}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assets", type=Path, help="the assets folder to write into")
    assets = parser.parse_args().assets
    write_portraits(assets / "faces")
    write_cartoons(assets / "faces")
    tiles = [draw_tile(rows) for rows in read_grids("tiles.txt").values()]
    save(pack(tiles, len(tiles)), assets / "tavern" / "tiles.png")


if __name__ == "__main__":
    main()
