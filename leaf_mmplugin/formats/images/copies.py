"""Photos that are one picture, although one may be rotated, mirrored, scaled or saved again."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from leaf_mmplugin.core.parallel import map_in_threads
from leaf_mmplugin.formats.images.photos import Photo

__all__ = ["copies_among"]

_SIDE = 40
_SAME_PICTURE = 0.985


def copies_among(paths: Sequence[Path], others: Sequence[Path]) -> list[list[int]]:
    """For each of the paths, the places of its copies in `others`."""
    known = np.reshape(list(map_in_threads(_detail, others)), (len(others), _SIDE**2))
    copies = []
    for detail in map_in_threads(_detail, paths):
        views = [np.rot90(one, turns).ravel() for one in (detail, detail.T) for turns in range(4)]
        likeness = (known @ np.transpose(views)).max(axis=1)
        copies.append(np.flatnonzero(likeness > _SAME_PICTURE).tolist())
    return copies


def _detail(path: Path) -> np.ndarray:
    """A thumbnail's fine detail, as a unit vector. In their coarse shapes all scans are alike."""
    photo = Photo(path)
    rgb = photo.pixels(min(1, 4 * _SIDE / min(photo.width, photo.height)))
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
    detail = cv2.Laplacian(cv2.resize(grey, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA), -1)
    return detail / max(float(np.linalg.norm(detail)), 1e-6)
