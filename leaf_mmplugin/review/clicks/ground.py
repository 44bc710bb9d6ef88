"""The plain ground of a photo, if it has one, so that a click there needs no network."""

from dataclasses import dataclass

import cv2
import numpy as np

from leaf_mmplugin.core.labels import frame_of

__all__ = ["Ground", "plain_ground"]

_LOG = np.log(np.arange(256, dtype=np.float32) + 14)  # so that noise in the dark is no colour
_OPPONENT = np.array([[0.3, 0.5, 0.2], [-1, 1, 0], [0.5, 0.5, -1]], np.float32)
_SAME = np.array([0.12, 0.04, 0.05], np.float32)  # how far each channel may be from the ground's
_SEARCH_SIDE, _ROUNDS = 96, 5
_LEAST_SHARE = 0.2


@dataclass(frozen=True)
class Ground:
    change: np.ndarray
    """Each pixel less the ground: the logarithms of brightness, of green and of yellow."""
    noise: np.ndarray
    """The spread of each of those on the ground."""
    share_of_frame: float
    """A smooth leaf can pass for the ground, but it does not surround the rest."""


def plain_ground(rgb: np.ndarray) -> Ground | None:
    """The commonest colour, with a quadratic fall of the light. None if little is of it."""
    colours = cv2.transform(cv2.LUT(rgb, _LOG), _OPPONENT)
    grid = cv2.resize(colours, (_SEARCH_SIDE,) * 2, interpolation=cv2.INTER_NEAREST_EXACT)
    values = grid.reshape(-1, 3)
    y, x = np.indices(grid.shape[:2], np.float32).reshape(2, -1) / _SEARCH_SIDE
    terms = np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])
    bins, counts = np.unique(np.round(values / _SAME), axis=0, return_counts=True)
    field = bins[counts.argmax()] * _SAME
    for _ in range(_ROUNDS):
        alike = (np.abs(values - field) < _SAME).all(axis=1)
        field = terms @ np.linalg.lstsq(terms[alike], values[alike], rcond=1e-3)[0]
    if alike.mean() < _LEAST_SHARE:
        return None
    return Ground(
        colours - cv2.resize(field.reshape(grid.shape), rgb.shape[1::-1]),
        (values - field)[alike].std(axis=0),
        float(frame_of(alike.reshape(grid.shape[:2])).mean()),
    )
