"""What the views are made of: the published sets, the labels of label.py, and drawn leaves.

Every tenth leaf, photo and piece of ground is kept for validation.
"""

from collections.abc import Iterator
from pathlib import Path

import blades
import cv2
import growth
import numpy as np
import real_cover
import sources
from canvas import UNKNOWN, Canvas, rotated, scaled
from cutouts import cut_out, whole_leaves
from gardens import Stock
from label import leaf_coloured

LEAST_CLEAR_SHARE = 0.008  # of a close-up: SAM's smaller pieces are mostly blurred or dark
GROUPS_OF_A_FORM, LEAVES_IN_A_GROUP = 30, 3


class Material:
    def __init__(self, sets: Path, labelled: Path, split: str) -> None:
        def kept(items: Iterator | list) -> list:
            return [item for at, item in enumerate(items) if (at % 10 == 0) == (split == "val")]

        def canvases(photos: Iterator[sources.Labelled]) -> list[Canvas]:
            return [Canvas(rgb, objects.astype(np.uint8)) for rgb, objects in kept(photos)]

        rng, folders = np.random.default_rng(split == "val"), {s.name: s for s in sets.iterdir()}
        photos = kept(labelled_photos(labelled))
        potted = {
            name: canvases(sources.potted(sets / "counting", name)) for name in sources.LEAF_CLASS
        }
        coffee, citrus = (
            canvases(sources.coffee(sets / "bracol")),
            canvases(sources.citrus(sets / "citrus")),
        )
        self.detached = coffee + citrus
        self.rosettes = canvases(sources.rosettes(sets / "tracking", rng))
        self.mains = [photo for _, photo in photos if photo.main]
        fatsia = [photo for name, photo in photos if name == "fatsia"]
        real = [
            *([cut_out(one.rgb, one.objects) for one in some] for some in (coffee, citrus)),
            *(_main_leaves(photos, name) for name in ("bean", "blackgram", "chilli")),
            _whole_leaves(fatsia, 110, 0.55),
            _whole_leaves(potted["Strawberry"], 110, 0.96),
            _whole_leaves(potted["Agapanthus"] + potted["Yucca"], 200, 0.8),
        ]
        real = [[lying_flat(leaf) for leaf in group] for group in real if group]
        self.crowded = fatsia + [
            with_unknown_foliage(one) for some in potted.values() for one in some
        ]
        paths = [
            *sorted(sets.glob("flowers/flower_photos/*/*.jpg"))[::10],
            *sorted(sets.glob("soy/labeled/*/*.jpg"))[::16],
        ]
        self.unlabelled = [
            with_unknown_foliage(Canvas.of(sources.read(one))) for one in kept(paths)
        ]
        hands = [_below_the_leaf(photo) for name, photo in photos if name == "bean" and photo.main]
        same = np.random.default_rng(0)  # so that both splits choose among the same photos
        self.cover = kept(real_cover.labelled_photos(same, folders))
        grounds, textures = (
            kept(some(same, folders)) for some in (real_cover.grounds, real_cover.textures)
        )

        def drawn(form: blades.Draw, times: float) -> list[list[np.ndarray]]:
            """The leaves of a group have one form, and differ in their texture and their veins."""
            forms = [form(rng) for _ in range(int(times * GROUPS_OF_A_FORM))]
            return [
                [blades.painted(rng, one, textures) for _ in range(LEAVES_IN_A_GROUP)]
                for one in forms
            ]

        made = [group for form, times in blades.FORMS.items() for group in drawn(form, times)]
        self.species = made + real * (len(made) // len(real) * 2 // 3)
        blades_alone = drawn(lambda rng: blades.simple(rng, 0), 2)
        self.shoot_species = blades_alone + real[:-1] * 8
        on_plants = real * 30 + blades_alone + made[:: len(made) // 40]
        self.stock = Stock(
            on_plants, drawn(blades.spoon, 5), grounds, self.unlabelled + self.crowded + hands
        )
        sprites = [scaled(leaf, 160) for group in real for leaf in group[:40]]
        self.field_stock = growth.Stock(sprites, textures)


def _whole_leaves(photos: list[Canvas], length: int, solidity: float) -> list[np.ndarray]:
    return [leaf for one in photos for leaf in whole_leaves(one.rgb, one.leaves, length, solidity)]


def _main_leaves(photos: list[tuple[str, Canvas]], of_set: str) -> list[np.ndarray]:
    """Those that the frame does not cut."""
    masks = [(one.rgb, one.objects == 1) for name, one in photos if name == of_set and one.main]
    return [
        cut_out(rgb, own.view(np.uint8))
        for rgb, own in masks
        if np.r_[own[[1, -2]].ravel(), own[:, [1, -2]].ravel()].mean() < 0.02
    ]


def labelled_photos(folder: Path) -> Iterator[tuple[str, Canvas]]:
    for path in sorted(folder.glob("*.png")):
        rgb, objects = sources.read(path.with_suffix(".jpg")), cv2.imread(str(path), 0)
        if _is_half_a_leaf((objects == 1).view(np.uint8)):
            continue
        main = int((objects == 1).any())
        if main:
            is_small = np.bincount(objects.ravel()) < LEAST_CLEAR_SHARE * objects.size
            objects[is_small[objects] & (objects > 1)] = UNKNOWN
        yield path.stem.split("_")[0], with_unknown_foliage(Canvas(rgb, objects, main))


def _is_half_a_leaf(mask: np.ndarray) -> bool:
    """SAM sometimes stops at the midrib, which leaves a straight side as long as the leaf."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return False
    outline = max(contours, key=len)
    length = max(cv2.minAreaRect(outline)[1])
    corners = cv2.approxPolyDP(outline, 0.02 * length, True)[:, 0]
    return bool(np.linalg.norm(corners - np.roll(corners, 1, 0), axis=1).max() > 0.75 * length)


def with_unknown_foliage(photo: Canvas) -> Canvas:
    """Green that is in focus but has no label may be a leaf."""
    detail = np.abs(cv2.Laplacian(cv2.GaussianBlur(photo.rgb[..., 1], (0, 0), 1), cv2.CV_32F))
    usual = np.median(detail[photo.objects == photo.main]) if photo.main else 0.5
    green = cv2.blur(leaf_coloured(photo.rgb, 1.12).astype(np.float32), (7, 7)) > 0.5
    is_sharp = cv2.blur(detail, (25, 25)) > 0.8 * usual
    near_leaf = cv2.dilate(photo.objects, np.ones((5, 5))) > 0
    photo.objects[green & is_sharp & ~near_leaf] = UNKNOWN
    return photo


def lying_flat(leaf: np.ndarray) -> np.ndarray:
    """With its long axis from left to right, so that a plant can point it."""
    points = np.argwhere(leaf[::3, ::3, 3]) @ (1j, 1)
    angle = np.degrees(np.angle(np.mean((points - points.mean()) ** 2)) / 2)
    return rotated(leaf, min(max(leaf.shape), 480), angle)


def _below_the_leaf(photo: Canvas) -> Canvas:
    """The part of a photo that most often shows the hand."""
    low = np.s_[-len(photo.rgb) * 2 // 5 :]
    return Canvas(photo.rgb[low], np.where(photo.objects[low], UNKNOWN, 0).astype(np.uint8))
