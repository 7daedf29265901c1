"""Offline: cut the teeth and mouth cavity that all portraits share."""

from typing import NamedTuple

import numpy as np

from imaging import Array, blur, f32, inpaint, mix, sample, smoothstep
from sources import load_cell
from template import Template
from topology import UPPER_LIP_CENTRE

TEETH_SOURCE, CAVITY_SOURCE = (10, "happiness"), (4, "shocked")
SPRITE_WIDTH, SPRITE_HEIGHT, SPRITE_ZOOM = 480, 240, 4  # zoom: sprite pixels per template pixel
SPRITE_CENTRE_X, SPRITE_LIP_Y, SPRITE_BITE_Y = 240, 70, 141
# Edges of the tooth row, estimated by a model from the picture: (distances from the centre, rows).
TEETH_TOP = ([0, 60, 130, 190], [76, 72, 64, 54])
TEETH_BOTTOM = ([0, 55, 95, 125, 160, 190], [141, 139, 132, 122, 100, 72])
GUM_BGR = f32([0.33, 0.35, 0.58])


class MouthSprites(NamedTuple):
    teeth: Array  # premultiplied BGRA
    cavity: Array  # BGR


def cut_mouth_sprites(template: Template) -> MouthSprites:
    y, x = np.mgrid[:SPRITE_HEIGHT, :SPRITE_WIDTH]
    off_centre = abs(x - SPRITE_CENTRE_X)

    def crop(person: int, expression: str) -> Array:
        image, landmarks = load_cell(person, expression)
        grid = np.dstack([x - (SPRITE_WIDTH - 1) / 2, y - SPRITE_LIP_Y]) / SPRITE_ZOOM
        return sample(
            image, grid @ template.place(landmarks).matrix + landmarks[UPPER_LIP_CENTRE, :2], cubic=True
        )

    smile = crop(*TEETH_SOURCE)
    top, bottom = np.interp(off_centre, *TEETH_TOP), np.interp(off_centre, *TEETH_BOTTOM)
    # Extend the teeth up under the donor's lip and fade them into gum.
    gum = GUM_BGR * (1 - smoothstep(60, 190, off_centre))[..., None]
    colour = mix(
        sample(smile, np.dstack([x, np.maximum(y, top)])), gum, smoothstep(0, 14, top - y)[..., None]
    )
    # Near the biting edge, keep only what is not red.
    enamel = smoothstep(0.62, 0.8, smile[..., 1] / (smile[..., 2] + 0.02))
    alpha = (
        smoothstep(2, -3, y - bottom)
        * smoothstep(195, 150, off_centre)
        * np.maximum(enamel, smoothstep(6, 16, bottom - y))
    )
    # The donor is smiling; straighten the row, and sharpen it for its small size on screen.
    arch = (off_centre / SPRITE_ZOOM) ** 2 / 520 * SPRITE_ZOOM
    colour = colour + 0.9 * (blur(colour, 1) - blur(colour, 5))
    teeth = sample(blur(np.dstack([colour * alpha[..., None], alpha]), 1), np.dstack([x, y - arch]))

    inside_lips = (off_centre / 128) ** 2 + ((y - 140) / 66) ** 2 < 1
    return MouthSprites(teeth, blur(inpaint(crop(*CAVITY_SOURCE), inside_lips, (40, 20, 8, 3)), 2.5))
