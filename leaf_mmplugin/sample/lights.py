"""The same photo under another lamp or through a worse camera, on which a result should hold."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

__all__ = ["LIGHTS"]

_NOISE = 6  # the spread, in levels of 255


def _tinted(gains: tuple[float, float, float], rgb: np.ndarray) -> np.ndarray:
    return cv2.transform(rgb, np.diag(gains))


def _noisy(rgb: np.ndarray) -> np.ndarray:
    grain = _NOISE * np.random.default_rng(0).standard_normal(rgb.shape, np.float32)
    return cv2.add(rgb, grain, dtype=cv2.CV_8U)


LIGHTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "warm light": partial(_tinted, (1.1, 1, 0.85)),
    "cool light": partial(_tinted, (0.88, 1, 1.1)),
    "dim light": partial(_tinted, (0.55, 0.55, 0.55)),
    "noise": _noisy,
}
