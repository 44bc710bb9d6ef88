"""Labels that are the photo again, with all but the plant made black, white or transparent."""

from pathlib import Path

import cv2
import numpy as np

from leaf_mmplugin.formats.annotations.source import align
from leaf_mmplugin.formats.photos import Photo
from leaf_mmplugin.formats.pictures import open_picture, orientation_of, turn_upright
from leaf_mmplugin.measure.regions import number_leaves

__all__ = ["is_cutout", "read_cutout"]

_JPEG_NOISE = 16
_LEAST_LIKENESS = 0.6
_FEWEST_SHADES = 32


def is_cutout(path: Path, photo: Photo) -> bool:
    """Whether what the file keeps has the photo's own light and shade, unlike a mask's colours."""
    cutout, shown = _read(path, photo)
    kept = shown & (np.abs(cutout - _backdrop(cutout)).max(axis=2) > 2 * _JPEG_NOISE)
    inside = cv2.erode(kept.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
    ours, theirs = cutout[inside][:, 1], photo.pixels()[inside][:, 1]
    if len(np.unique(ours)) < _FEWEST_SHADES or np.ptp(theirs) == 0:
        return False
    alike = np.median(np.abs(cutout[inside] - photo.pixels()[inside])) < 2 * _JPEG_NOISE
    return bool(alike and np.corrcoef(ours, theirs)[0, 1] > _LEAST_LIKENESS)


def read_cutout(path: Path, photo: Photo) -> np.ndarray:
    """1 where the plant is.

    No threshold parts JPEG noise from a dark leaf, so each pixel is held against the photo's:
    it is plant where it has kept at least half of its distance from the backdrop.
    """
    cutout, shown = _read(path, photo)
    if not shown.all():
        return shown.view(np.uint8)
    backdrop = _backdrop(cutout)
    kept = np.abs(cutout - backdrop).mean(axis=2, dtype=np.float32)
    whole = np.abs(photo.pixels().astype(np.int16) - backdrop).mean(axis=2, dtype=np.float32)
    plant = (2 * kept > whole).view(np.uint8)
    # Where the photo itself is as dark as the backdrop, only the surroundings can tell.
    unsure = whole < _JPEG_NOISE
    around = cv2.blur(kept, (3, 3))
    plant[unsure] = ((2 * around > cv2.blur(whole, (3, 3))) & (around > _JPEG_NOISE / 4))[unsure]
    count, gaps = cv2.connectedComponents(np.pad(1 - plant, 1, constant_values=1), connectivity=4)
    gaps = gaps[1:-1, 1:-1]
    dark = (
        np.bincount(gaps.ravel(), unsure.ravel(), count)
        > np.bincount(gaps.ravel(), None, count) / 2
    )
    dark[1] = False  # the gap that reaches the picture's edge is the backdrop
    return (number_leaves(plant | dark[gaps]) > 0).view(np.uint8)


def _read(path: Path, photo: Photo) -> tuple[np.ndarray, np.ndarray]:
    """The colours, and where they are not transparent."""
    with open_picture(path) as image:
        rgba = turn_upright(np.asarray(image.convert("RGBA")), orientation_of(image))
    planes = [align(plane, photo, path) for plane in cv2.split(rgba)]
    return np.dstack(planes[:3]).astype(np.int16), planes[3] > 127


def _backdrop(cutout: np.ndarray) -> int:
    rim = np.concatenate([cutout[0], cutout[-1], cutout[:, 0], cutout[:, -1]])
    return (
        255
        if (rim.min(axis=1) > 255 - _JPEG_NOISE).mean() > (rim.max(axis=1) < _JPEG_NOISE).mean()
        else 0
    )
