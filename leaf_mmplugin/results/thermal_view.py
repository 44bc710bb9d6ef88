"""Which temperatures and colours a photo's rows are measured on, and what its overlay shows."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from leaf_mmplugin.core.labels import resize_labels
from leaf_mmplugin.core.notes import Code, Note
from leaf_mmplugin.core.segmentation import Segmentation
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.thermal.visible import read_visible
from leaf_mmplugin.inference.thermal_pair import VISIBLE_METHOD
from leaf_mmplugin.measure.thermal_edges import without_mixed_pixels
from leaf_mmplugin.report.overlay import LONG_SIDE
from leaf_mmplugin.results.folder import Entry

__all__ = ["View", "view_of"]

_FEW, _SMALL_SHARE = 9, 0.05


@dataclass(frozen=True)
class View:
    """`celsius` is NaN where a pixel does not count, and `doubts` are by leaf number."""

    celsius: np.ndarray | None
    colours: np.ndarray | None
    backdrop: np.ndarray | None
    doubts: dict[int, list[Note]] = field(default_factory=dict)


def view_of(
    found: Segmentation, photo: Photo | None, celsius: np.ndarray | None, earlier: Entry | None
) -> View:
    """Mixed pixels are left out of outlines from a visible picture, also when measured again.

    A user's mask or model says which thermal pixels are meant, so all of those count.
    """
    pixels = photo.pixels(LONG_SIDE / max(photo.width, photo.height)) if photo else None
    # The colours of a picture drawn from temperatures are not the leaf's.
    colours = None if photo and photo.is_thermal else pixels
    model = earlier.summary["model"] if earlier else f"({found.method})"
    if celsius is None or not any(f"({VISIBLE_METHOD}{end}" in (model or "") for end in ",)"):
        return View(celsius, colours, pixels)

    if photo and photo.path and photo.is_thermal:
        colours = _visible_picture(photo)
        noted = earlier.doubts.values() if earlier else (leaf.doubts for leaf in found.leaves)
        if not any(Code.MISPLACED() in its for its in noted):  # only temperatures show that fault
            pixels = colours
    pure = without_mixed_pixels(celsius, found.mask)
    return View(pure, colours, pixels, _doubts(found, pure))


def _visible_picture(photo: Photo) -> np.ndarray:
    """In the thermal view, at about the overlay's size."""
    assert photo.path is not None
    visible = read_visible(photo.path)
    pixels, factor = visible.pixels, LONG_SIDE / max(photo.width, photo.height)
    resizing = LONG_SIDE / max(pixels.shape)
    method = cv2.INTER_AREA if resizing < 1 else cv2.INTER_CUBIC
    pixels = cv2.resize(pixels, None, fx=resizing, fy=resizing, interpolation=method)
    return visible.carry(pixels, (round(factor * photo.height), round(factor * photo.width)))


def _doubts(found: Segmentation, pure: np.ndarray) -> dict[int, list[Note]]:
    objects = resize_labels(found.objects, pure.shape)
    length = max((leaf.number for leaf in found.leaves), default=0) + 1
    under = np.bincount(objects.ravel(), minlength=length)
    counts = np.bincount(objects[np.isfinite(pure)], minlength=length)
    return {
        leaf.number: [Code.FEW_PURE_PIXELS() if counts[leaf.number] else Code.NO_PURE_PIXEL()]
        for leaf in found.leaves
        if counts[leaf.number] < max(_FEW, _SMALL_SHARE * under[leaf.number])
    }
