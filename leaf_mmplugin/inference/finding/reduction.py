"""The reduced copy of a photo in whose cells leaves are found."""

import math
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from leaf_mmplugin.formats.images.photos import Photo

__all__ = ["reduced"]

_MOST_PIXELS = 560_000  # on A4, a pixel is then a third of a millimetre or a little more

_copies: WeakKeyDictionary[Photo, tuple[np.ndarray, int]] = WeakKeyDictionary()


def reduced(photo: Photo) -> tuple[np.ndarray, int]:
    """The copy, and the side of the square of the photo's pixels that each of its own averages."""
    if photo not in _copies:
        step, pixels = (
            math.ceil(math.sqrt(photo.width * photo.height / _MOST_PIXELS)),
            photo.pixels(),
        )
        step = min(step, photo.width, photo.height)
        rows, columns = photo.height // step, photo.width // step
        whole_squares = pixels[: rows * step, : columns * step]
        small = cv2.resize(whole_squares, (columns, rows), interpolation=cv2.INTER_AREA)
        below, beside = int(photo.height % step > 0), int(photo.width % step > 0)
        _copies[photo] = cv2.copyMakeBorder(small, 0, below, 0, beside, cv2.BORDER_REPLICATE), step
    return _copies[photo]
