"""Where a piece of a photo lands on a network's input. Training and prediction share this."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from leaf_mmplugin.core.segmentation import Box
from leaf_mmplugin.formats.images.photos import Photo

__all__ = [
    "EVEN",
    "LEVELS_A_LOGIT",
    "PADDING",
    "Crop",
    "View",
    "pad_box",
    "resized_window",
    "to_levels",
]

PADDING = 114
"""The grey that fills the rest of the network input."""
EVEN = 127
"""In an enlarged map, the levels above this are positive log odds."""
LEVELS_A_LOGIT = 8


@dataclass(frozen=True)
class View:
    """How a network sees photos: scaled to fit `size` (width, height), and padded to it.

    With a `margin` it sees one leaf's box and that share of the box around it; with none, the
    whole photo.
    """

    size: tuple[int, int]
    margin: float | None = None

    def crop(self, box: Box, bounds: Box) -> "Crop":
        window = bounds if self.margin is None else pad_box(box, self.margin, bounds)
        width, height = window[2] - window[0], window[3] - window[1]
        transposed = (width - height) * (self.size[0] - self.size[1]) < 0
        if transposed:
            width, height = height, width
        scale = min(self.size[0] / width, self.size[1] / height)
        content = max(1, round(width * scale)), max(1, round(height * scale))
        return Crop(window, self.size, content, transposed, scale)

    def whole(self, width: int, height: int) -> "Crop":
        return self.crop((0, 0, width, height), (0, 0, width, height))


@dataclass(frozen=True)
class Crop:
    """A `window` of the photo, scaled to `content` pixels in the top left of the network input.

    A portrait window is `transposed` to fill a landscape input, and the other way round.
    With an `interpolation`, one of OpenCV's, the photo is resized as MMSeg's Resize does it.
    """

    window: Box
    input_size: tuple[int, int]
    content: tuple[int, int]
    transposed: bool
    scale: float
    padding: tuple[int, ...] = (PADDING,) * 3
    interpolation: int | None = None

    @property
    def slices(self) -> tuple[slice, slice]:
        left, top, right, bottom = self.window
        return slice(top, bottom), slice(left, right)

    @property
    def window_size(self) -> tuple[int, int]:
        return self.window[2] - self.window[0], self.window[3] - self.window[1]

    @property
    def to_input(self) -> np.ndarray:
        """The 3 x 3 matrix from photo to input coordinates, both counted from pixel corners."""
        across, down = np.divide(self._upright_content, self.window_size)
        matrix = np.array(
            [[across, 0, -self.window[0] * across], [0, down, -self.window[1] * down], [0, 0, 1]]
        )
        return matrix[[1, 0, 2]] if self.transposed else matrix

    @property
    def _upright_content(self) -> tuple[int, int]:
        return self.content[::-1] if self.transposed else self.content

    def cut(self, photo: Photo) -> np.ndarray:
        """The network's input: height x width x RGB."""
        size = self._upright_content
        if self.interpolation is None:
            piece = resized_window(photo, self.window, size)
        else:
            piece = cv2.resize(photo.pixels()[self.slices], size, interpolation=self.interpolation)
        if self.transposed:
            piece = cv2.transpose(piece)
        right, below = np.subtract(self.input_size, self.content)
        return cv2.copyMakeBorder(
            piece, 0, below, 0, right, cv2.BORDER_CONSTANT, value=self.padding
        )

    def boxes_on_input(self, boxes: np.ndarray) -> np.ndarray:
        return _map_boxes(boxes, self.to_input)

    def boxes_on_photo(self, boxes: np.ndarray) -> np.ndarray:
        return _map_boxes(boxes, np.linalg.inv(self.to_input))

    def uncut(self, scores: np.ndarray) -> np.ndarray:
        """A map over the network input, at any stride, as an upright map over the window alone."""
        scores = cv2.resize(scores, self.input_size)[: self.content[1], : self.content[0]]
        return cv2.transpose(scores) if self.transposed else scores

    def enlarge(self, odds: np.ndarray) -> np.ndarray:
        """An `uncut` map of log odds at the photo's own scale, in a byte a pixel around EVEN."""
        return cv2.resize(to_levels(odds), self.window_size, interpolation=cv2.INTER_LINEAR_EXACT)

    def positive(self, odds: np.ndarray) -> np.ndarray:
        """1 where the enlarged `odds` are above zero, and else 0."""
        levels = self.enlarge(odds)
        return cv2.threshold(levels, EVEN, 1, cv2.THRESH_BINARY, levels)[1]


def to_levels(odds: np.ndarray) -> np.ndarray:
    """Log odds in a byte a pixel."""
    return cv2.addWeighted(odds, LEVELS_A_LOGIT, odds, 0, EVEN + 0.5, dtype=cv2.CV_8U)


def pad_box(box: Box, margin: float, bounds: Box) -> Box:
    """`box` with an equal rim on all sides, `margin` times its mean side, within `bounds`."""
    rim = math.ceil(margin * math.sqrt((box[2] - box[0]) * (box[3] - box[1])))
    return (
        max(box[0] - rim, bounds[0]),
        max(box[1] - rim, bounds[1]),
        min(box[2] + rim, bounds[2]),
        min(box[3] + rim, bounds[3]),
    )


def resized_window(photo: Photo, window: Box, size: tuple[int, int]) -> np.ndarray:
    """`window` of the photo at `size`, to a fraction of a pixel, from a reduced decoding."""
    left, top, right, bottom = window
    zoom = np.divide(size, (right - left, bottom - top))
    pixels = photo.pixels(float(zoom.max()))
    decoded = np.divide(pixels.shape[1::-1], (photo.width, photo.height))
    corner = np.multiply((left, top), decoded)
    step = decoded / zoom  # source pixels for each pixel of the result
    start = np.maximum(corner - 2 * step, 0).astype(int)
    stop = np.ceil(corner + step * size + 2 * step).astype(int)
    piece, corner = pixels[start[1] : stop[1], start[0] : stop[0]], corner - start
    # Bilinear sampling skips pixels beyond a step of two, so average down to that first.
    while step.min() >= 2 and min(piece.shape[:2]) >= 2:
        even = piece[: len(piece) // 2 * 2, : piece.shape[1] // 2 * 2]
        piece = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        corner, step = corner / 2, step / 2
    first = corner + step / 2 - 0.5
    matrix = np.array([[step[0], 0, first[0]], [0, step[1], first[1]]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(piece, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _map_boxes(boxes: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return (np.reshape(boxes, (-1, 2)) @ matrix[:2, :2].T + matrix[:2, 2]).reshape(-1, 4)
