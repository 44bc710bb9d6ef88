"""The random draws that all made scenes share."""

import colorsys
from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np

Item = TypeVar("Item")
Rng = np.random.Generator


def pick(rng: Rng, items: Sequence[Item]) -> Item:
    return items[int(rng.integers(len(items)))]


def spread(rng: Rng, low: float, high: float) -> float:
    """A value between two bounds, even on a log scale."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def colour(hue: float, saturation: float, value: float) -> np.ndarray:
    """RGB from 0 to 255, of a hue in degrees."""
    return 255 * np.array(colorsys.hsv_to_rgb(hue / 360 % 1, saturation, value), np.float32)


def leaf_colour(rng: Rng, green: float = 0.8) -> np.ndarray:
    """`green` is the chance of some green. The rest are autumn's colours, straw and purple."""
    if rng.random() < green:
        return colour(rng.triangular(58, 88, 175), rng.uniform(0.14, 0.88), rng.uniform(0.2, 0.8))
    if rng.random() < 0.7:
        return colour(rng.uniform(8, 60), rng.uniform(0.25, 0.85), rng.uniform(0.3, 0.92))
    return colour(rng.uniform(290, 368), rng.uniform(0.25, 0.8), rng.uniform(0.18, 0.7))


def noise(rng: Rng, shape: Sequence[int], grain: float, octaves: int = 1) -> np.ndarray:
    """Of unit spread, in blobs of `grain` pixels and, with further octaves, in finer ones."""
    total = np.zeros(shape[:2], np.float32)
    for octave in range(octaves):
        cells = [max(2, min(side, int(side * 2**octave / grain))) for side in shape[:2]]
        coarse = rng.standard_normal(cells, np.float32)
        total += 0.6**octave * cv2.resize(coarse, total.shape[::-1], interpolation=cv2.INTER_CUBIC)
    return total / (total.std() + np.float32(1e-6))


def blend(under: np.ndarray, over: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    return under + (over - under) * opacity.clip(0, 1)[..., None]
