"""The starter's data sets, from the published sets and the labels of label.py.

    python recipes/starter/make_views.py SETS LABELLED OUT [KIND ...]

OUT/head is for the head on DINOv2. OUT/pair has the same views for the small detector and
segmenter, as far as their leaves have numbers. With KINDs, only those views are made anew.
"""

import multiprocessing
import sys
import zlib
from collections.abc import Callable
from pathlib import Path

import cv2
import gardens
import numpy as np
import real_cover
import shoots
import tables
from canvas import SIDE, STEM, THING, UNKNOWN, Canvas
from chance import Rng, pick, spread
from fields import draw_field
from gardens import viewed
from label import leaf_coloured
from material import Material
from weather import photographed

from leaf_mmplugin.core.progress import track
from leaf_mmplugin.core.segmentation import IGNORE
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.voc.writer import write_index, write_sample

CLASSES = [
    *("background", "stem", "leaf", "rim", "main leaf", "main rim"),
    *("some plant", "no leaf", "not the main leaf"),  # where a label knows no more
]
BACKGROUND, STEM_CLASS, LEAF, RIM, MAIN, MAIN_RIM, SOME_PLANT, NO_LEAF, NOT_MAIN = range(9)
RIM_WIDTH = 3
LEAST_CONTRAST = 20
VAL_SHARE = 0.04


def _empty(rng: Rng, material: Material) -> Canvas:
    """Flowers, bare ground, things without a leaf, or a frame that was taken in the dark."""
    if (sort := rng.random()) < 0.15:
        grain = rng.normal(spread(rng, 2, 30), spread(rng, 0.5, 6), (SIDE, SIDE, 3))
        return Canvas.of(grain.clip(0, 255).astype(np.uint8))
    for _ in range(20 if sort < 0.35 else 0):
        view = viewed(rng, pick(rng, material.unlabelled), 0.4)
        if leaf_coloured(view.rgb, 1.2).mean() < 0.01:
            return view
    if sort < 0.5:
        return gardens.bed(rng, material.stock)
    table = tables.bare_table(rng, material.stock.grounds)
    tables.add_things(rng, table, int(rng.integers(5)))
    return viewed(rng, table, 0.5)


Maker = Callable[[Rng, Material], Canvas]
# Each kind of view: how many there are, and how one is made.
ON_SURFACES: dict[str, tuple[int, Maker]] = dict(
    table=(
        3300,
        lambda r, m: tables.laid_out(r, m.species, m.stock.grounds, pick(r, tables.COUNTS)),
    ),
    rows=(650, lambda r, m: tables.in_rows(r, m.species, m.stock.grounds)),
    shapes=(70, lambda r, m: tables.paper_shapes(r, m.stock.grounds)),
    detached=(350, lambda r, m: viewed(r, pick(r, m.detached), 0.9)),
    standing=(650, lambda r, m: shoots.standing(r, m.shoot_species, m.stock.grounds)),
    rosette=(1000, lambda r, m: gardens.rosette(r, m.stock)),
    real_rosette=(550, lambda r, m: gardens.real_rosette(r, pick(r, m.rosettes), m.stock)),
    tray=(250, lambda r, m: gardens.tray(r, m.stock)),
    empty=(300, _empty),
    stalked=(
        650,
        lambda r, m: tables.laid_out(
            r, m.species, m.stock.grounds, pick(r, tables.COUNTS[:-3]), True
        ),
    ),
    sunlit=(400, lambda r, m: tables.in_the_sun(r, m.species, m.stock.grounds)),
    compound=(
        600,
        lambda r, m: tables.laid_out(
            r,
            [[tables.compound_leaf(r, pick(r, m.shoot_species))]],
            m.stock.grounds,
            pick(r, tables.COUNTS[:-7]),
        ),
    ),
    potted=(550, lambda r, m: gardens.rosette(r, m.stock, potted=True)),
)
# In these, what has no label may still be a plant.
IN_FOLIAGE: dict[str, tuple[int, Maker]] = dict(
    photo=(850, lambda r, m: viewed(r, pick(r, m.mains), 0.9)),
    copies=(350, lambda r, m: gardens.among_copies(r, pick(r, m.mains), m.stock)),
    close_up=(950, lambda r, m: gardens.close_up(r, m.stock)),
    canopy=(220, lambda r, m: gardens.canopy(r, m.stock)),
    foliage=(160, lambda r, m: viewed(r, pick(r, m.crowded), 0.5)),
)
# These tell only plant from ground, as 1 and 0.
COVER: dict[str, tuple[int, Maker]] = dict(
    field=(1200, lambda r, m: Canvas(*draw_field(r, m.field_stock, m.stock.grounds))),
    clods=(200, lambda r, m: Canvas(*draw_field(r, m.field_stock, m.stock.grounds, True))),
    real_field=(450, lambda r, m: Canvas(*real_cover.view_of(r, pick(r, m.cover)))),
)
KINDS = ON_SURFACES | IN_FOLIAGE | COVER


def classes_of(view: Canvas, in_foliage: bool) -> np.ndarray:
    """A rim is where a leaf lies on another, or very near to one."""
    objects, leaves = view.objects, view.leaves
    plants = np.where((objects == THING) | (objects == STEM), 0, objects).astype(np.uint8)
    disk = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * RIM_WIDTH + 1,) * 2)
    # Less one, zero wraps round to the highest number, and so is never the lowest nearby.
    is_rim = cv2.dilate(plants, disk) != cv2.erode(plants - 1, disk) + 1
    is_main = leaves == (view.main or _most_prominent(leaves))
    green = cv2.dilate(leaf_coloured(view.rgb).view(np.uint8), disk) > 0
    return np.select(
        [leaves > 0, objects == STEM, objects == UNKNOWN, green & in_foliage],
        [LEAF + is_rim + (MAIN - LEAF) * is_main, STEM_CLASS, NOT_MAIN, NO_LEAF],
    ).astype(np.uint8)


def _most_prominent(leaves: np.ndarray) -> int:
    """Large, and near the middle."""
    bell = np.exp(-(np.linspace(-1.8, 1.8, SIDE) ** 2))
    weights = np.bincount(leaves.ravel(), np.outer(bell, bell).ravel(), 2)[1:]
    return int(weights.argmax()) + 1


def _contrast(view: Canvas) -> float:
    """Between the leaves' colour and that around them. Nobody could label what does not show."""
    own = (view.leaves > 0).view(np.uint8)
    around = cv2.dilate(own, np.ones((15, 15))) - own
    gap = np.subtract(cv2.mean(view.rgb, own), cv2.mean(view.rgb, around))
    return float(np.abs(gap).max()) if own.any() else np.inf


def write_view(job: tuple[Path, str, str, int]) -> None:
    out, split, kind, place = job
    name = _name(split, kind, place)
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    view = KINDS[kind][1](rng, _material).squared()
    while kind in ON_SURFACES and _contrast(view) < LEAST_CONTRAST:
        view = KINDS[kind][1](rng, _material).squared()
    if kind in COVER:
        classes = np.where(view.objects == 1, SOME_PLANT, view.objects).astype(np.uint8)
    else:
        classes = classes_of(view, kind in IN_FOLIAGE)
    is_grey = not np.ptp(view.rgb[::8, ::8], axis=2).any()
    photo = Photo(view.rgb if is_grey or rng.random() < 0.1 else photographed(rng, view.rgb))
    write_sample(out / "head", name, photo, classes, None)
    if kind not in COVER:
        mask = np.where(view.objects == UNKNOWN, IGNORE, view.leaves > 0).astype(np.uint8)
        write_sample(out / "pair", name, photo, mask, view.leaves)


def _name(split: str, kind: str, place: int) -> str:
    return f"{split}_{kind}_{place}"


_material: Material  # the workers inherit it, which is far quicker than sending it


def main(sets: Path, labelled: Path, out: Path, kinds: list[str]) -> None:
    global _material
    cv2.setNumThreads(0)
    views = {
        split: [
            (kind, at) for kind, (count, _) in KINDS.items() for at in range(int(share * count))
        ]
        for split, share in dict(train=1, val=VAL_SHARE).items()
    }
    for split, its in views.items():
        _material = Material(sets, labelled, split)
        jobs = [(out, split, kind, at) for kind, at in its if kind in (kinds or KINDS)]
        with multiprocessing.get_context("fork").Pool() as pool:
            list(track(pool.imap_unordered(write_view, jobs, 8), split, len(jobs)))
    names = {split: [_name(split, *one) for one in its] for split, its in views.items()}
    write_index(out / "head", CLASSES, "cover", names)
    numbered = {
        split: [_name(split, *one) for one in its if one[0] not in COVER]
        for split, its in views.items()
    }
    write_index(out / "pair", ["background", "leaf"], "species", numbered)


if __name__ == "__main__":
    sets, labelled, out, *kinds = sys.argv[1:]
    main(Path(sets), Path(labelled), Path(out), kinds)
