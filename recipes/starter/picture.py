"""The README's picture: what the starter model makes of a drawn scan.

python recipes/starter/picture.py docs/result.png
"""

import sys

import cv2
import numpy as np
from PIL import Image
from props import THINGS

from leaf_mmplugin.apis import LeafInferencer
from leaf_mmplugin.sample.leaves import SPECIES, draw_leaf

WIDTH, HEIGHT, PX_PER_CM = 1200, 760, 60  # as on its ruler
PLACES = ((60, 40), (420, 60), (780, 30), (90, 340), (500, 350))


def lay(page: np.ndarray, rgb: np.ndarray, opacity: np.ndarray, left: int, top: int) -> None:
    place = page[top : top + len(rgb), left : left + rgb.shape[1]]
    place += opacity[..., None] * (rgb - place)


def main(out: str) -> None:
    rng, page = np.random.default_rng(4), np.full((HEIGHT, WIDTH, 3), 243.0)
    for index, place in enumerate(PLACES):
        lay(page, *draw_leaf(rng, SPECIES[index % len(SPECIES)], 240), *place)
    for (draw, _), place in zip(THINGS, ((300, 648), (1000, 560), (900, 360)), strict=False):
        rgba = draw(rng)
        lay(page, rgba[..., :3], rgba[..., 3] / 255, *place)
    scan = page.clip(0, 255).astype(np.uint8)
    result = LeafInferencer("starter", px_per_cm=PX_PER_CM)(scan)
    table = np.full((HEIGHT // 2, 250, 3), 255, np.uint8)
    rows = [("leaf", "area_cm2")] + [
        (row["leaf"], f"{row['area_cm2']:.1f}") for row in result.leaves
    ]
    for line, cells in enumerate(rows):
        for left, cell in zip((30, 110), cells, strict=True):
            cv2.putText(table, str(cell), (left, 70 + 45 * line), 0, 0.7, (30,) * 3, 1, cv2.LINE_AA)
    Image.fromarray(np.hstack([result.overlay(WIDTH // 2), table])).save(out, optimize=True)


if __name__ == "__main__":
    main(sys.argv[1])
