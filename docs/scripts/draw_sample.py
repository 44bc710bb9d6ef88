"""Draws the sample of docs/photos.md into the current folder: scans, photos and plants.csv.

python docs/scripts/draw_sample.py
"""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from leaf_mmplugin.report.marker_sheet import draw_sheet
from leaf_mmplugin.sample.leaves import SPECIES, draw_leaf
from leaf_mmplugin.sample.surfaces import Table

DPI, PAGE = 150, (1240, 1754)  # A4
PLANTS = {"A": ("watered", 1.62), "B": ("watered", 1.75), "C": ("dry", 1.21), "D": ("dry", 1.14)}
SCANS_OF_A_PLANT = 3
SCAN_WITH_SCRAP = "B2"
LEAF = replace(SPECIES[1], rgb=(62, 124, 54), half_width=0.33, widest_at=0.36, petiole=0.3)


def main() -> None:
    rng = np.random.default_rng(0)
    for folder in ("scans", "photos"):
        Path(folder).mkdir()
    rows = ["file,plant,treatment,dry_mass_g"]
    for plant, (treatment, grams) in PLANTS.items():
        for name in (f"{plant}{number + 1}" for number in range(SCANS_OF_A_PLANT)):
            page = draw_scan(rng, 400 if treatment == "watered" else 320, name == SCAN_WITH_SCRAP)
            page.save(f"scans/{name}.jpg", quality=92, dpi=(DPI, DPI))
            rows.append(f"{name}.jpg,{plant},{treatment},{grams}")
    Path("plants.csv").write_text("\n".join(rows) + "\n", "utf-8")
    for number in (1, 2):
        draw_photo(rng).save(f"photos/IMG_{number}.jpg", quality=92)


def draw_scan(rng: np.random.Generator, leaf_length: int, with_scrap: bool) -> Image.Image:
    table = table_of(rng, Image.new("RGB", PAGE, (243, 243, 240)))
    for x, y in ((330, 400), (900, 440), (340, 1080), (890, 1120)):
        table.lay(*draw_leaf(rng, LEAF, leaf_length * rng.uniform(0.85, 1.05)), x, y)
    if with_scrap:  # of an earlier leaf, which was left at the edge of the glass
        rgb, opacity = draw_leaf(rng, LEAF, leaf_length)
        half = len(rgb) // 2
        table.lay(rgb[:half], opacity[:half], 620, PAGE[1] - half + half // 2)
    return with_noise(rng, table.rgb)


def draw_photo(rng: np.random.Generator) -> Image.Image:
    """The marker sheet with two leaves, as a tilted camera sees it."""
    table = table_of(rng, draw_sheet().resize((1050, 1395)).point(lambda grey: 25 + 0.84 * grey))
    for x, y in ((400, 480), (640, 860)):
        table.lay(*draw_leaf(rng, LEAF, 320), x, y, shadow=0.25)
    flat = np.array([(0, 0), (1050, 0), (1050, 1395), (0, 1395)], np.float32)
    seen = np.array([(190, 110), (1030, 130), (1150, 1380), (60, 1350)]) + rng.normal(0, 12, (4, 2))
    view = cv2.getPerspectiveTransform(flat, seen.astype(np.float32))
    rgb = cv2.warpPerspective(table.rgb, view, (1200, 1500), borderValue=(150, 150, 155))
    return with_noise(rng, rgb)


def table_of(rng: np.random.Generator, paper: Image.Image) -> Table:
    rgb = np.array(paper.convert("RGB"), np.float32)
    return Table(rng, rgb, np.zeros(rgb.shape[:2], np.uint16))


def with_noise(rng: np.random.Generator, rgb: np.ndarray) -> Image.Image:
    noise = 1.5 * rng.standard_normal((*rgb.shape[:2], 1), np.float32)
    return Image.fromarray((cv2.GaussianBlur(rgb, (0, 0), 0.7) + noise).clip(0, 255).astype("u1"))


if __name__ == "__main__":
    main()
