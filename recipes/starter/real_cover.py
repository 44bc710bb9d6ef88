"""Views of real photos, labelled where a colour rule or the set's own polygons leave no doubt."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from chance import spread
from ground import SHAPE
from sources import Labelled, bare_ground, potted

from leaf_mmplugin.core.segmentation import IGNORE


def labelled_photos(rng: np.random.Generator, sets: dict[str, Path]) -> list[Labelled]:
    photos = []
    for path in _some(rng, sets["soy"], "labeled/train/*.jpg", 110):
        rgb = _read(path)
        green = _greenness(rgb)
        photos.append((rgb, _labels(green > 0.07, ~_grown(green > 0.025, 5))))
    for path in _some(rng, sets["counting"], "Tomato/train/images/*.jpg", 12):
        rgb = _read(path)
        green = _greenness(rgb) > 0.07
        photos.append((rgb, _labels(green, ~_grown(green, 21))))
    for path in _close_ups(rng, sets, 60):
        rgb = _read(path)
        green = _greenness(cv2.blur(rgb, (5, 5)))
        # Lesions are as red as soil and hands, but small, and the leaf is in the middle.
        is_red = cv2.blur(_greenness(rgb), (25, 25)) < -0.04
        middle = cv2.circle(np.zeros(green.shape, np.uint8), (256, 256), 60, 1, -1) > 0
        is_plant = (green > 0.05) | (middle & (green > -0.04))
        photos.append((rgb, _labels(is_plant, is_red & (green < -0.02) & ~_grown(middle, 120))))
    for plant in ("Agapanthus", "Yucca", "Strawberry"):
        for rgb, leaves in islice(potted(sets["counting"], plant), 10, 50):  # the first are tests
            is_leaf = leaves > 0
            if plant == "Strawberry":
                is_leaf |= _greenness(rgb) > 0.07
            # Not every leaf has a polygon, so only what is grey or blue is known to be none.
            red, green, blue = cv2.split(cv2.blur(rgb, (3, 3)).astype(np.float32))
            is_grey = (blue > 0.92 * np.maximum(red, green)) & (plant != "Strawberry")
            is_grey |= (plant == "Strawberry") & (rgb.min(axis=2) > 200)
            photos.append((rgb, _labels(is_leaf, is_grey & ~_grown(is_leaf, 3))))
    return photos


def view_of(rng: np.random.Generator, photo: Labelled) -> Labelled:
    """A square of the photo, in which the plants are at times made red or yellow."""
    rgb, labels = photo
    side = int(min(labels.shape) * spread(rng, 0.5, 1))
    top, left = rng.integers(np.subtract(labels.shape, side - 1))
    window = np.s_[top : top + side, left : left + side]
    rgb = cv2.resize(rgb[window], SHAPE, interpolation=cv2.INTER_AREA)
    labels = cv2.resize(labels[window], SHAPE, interpolation=cv2.INTER_NEAREST_EXACT)
    if rng.random() < 0.2:
        change = (
            rng.uniform((0, -1.3, 0), (0.5, -0.6, 0.6)) if rng.random() < 0.6 else (0.9, 0.1, 0)
        )
        excess = (rgb[..., 1] - np.maximum(rgb[..., 0], rgb[..., 2]).astype(np.float32)).clip(0)
        rgb = (rgb + 1.5 * excess[..., None] * change).clip(0, 255).astype(np.uint8)
    return rgb, labels


def grounds(rng: np.random.Generator, sets: dict[str, Path]) -> list[np.ndarray]:
    paths = _some(rng, sets["soy"], "labeled/train/*.jpg", 300)
    paths += _some(rng, sets["bean"], "train/*/*.jpg", 400)
    paths += _some(rng, sets["counting"], "[AT]*/train/images/*.jpg", 60)
    return list(bare_ground(paths, rng))


def textures(rng: np.random.Generator, sets: dict[str, Path]) -> list[np.ndarray]:
    """Patches from the middle of real leaves."""
    middles = [_read(path)[176:336, 176:336] for path in _close_ups(rng, sets, 150)]
    return [one for one in middles if (_greenness(one) > -0.02).mean() > 0.97]


def _close_ups(rng: np.random.Generator, sets: dict[str, Path], count: int) -> Iterator[Path]:
    yield from _some(rng, sets["bean"], "train/*/*.jpg", count)
    yield from _some(rng, sets["blackgram"], "blackgrams/*/images/*", count)


def _some(rng: np.random.Generator, root: Path, pattern: str, count: int) -> list[Path]:
    paths = sorted(root.glob(pattern))
    return [paths[index] for index in rng.choice(len(paths), count, replace=False)]


def _read(path: Path) -> np.ndarray:
    return cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)


def _greenness(rgb: np.ndarray) -> np.ndarray:
    """Above zero for green, near zero for grey and yellow, and below it for brown and red."""
    red, green, blue = cv2.split(rgb.astype(np.float32))
    return (green - np.maximum(0.75 * red + 0.25 * blue, blue)) / (green + 20) - 0.02


def _grown(mask: np.ndarray, size: int) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), np.ones((size, size), np.uint8)) > 0


def _labels(is_plant: np.ndarray, is_background: np.ndarray) -> np.ndarray:
    return np.select([is_plant, is_background], [1, 0], IGNORE).astype(np.uint8)
