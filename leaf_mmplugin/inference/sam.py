"""SAM 2.1 on a window of a photo: encoded once, and then asked for each box or click."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from leaf_mmplugin.core.morphology import depth_in
from leaf_mmplugin.core.segmentation import Box
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.geometry import EVEN, Crop
from leaf_mmplugin.inference.runtimes import Function

__all__ = ["Click", "Sam", "SamMask", "SamView", "clicks_inside"]

Click = tuple[float, float, bool]
"""A point in the photo's pixels, and whether it is on the leaf."""

_BOX_CORNERS = [2, 3]
_WELL_INSIDE = 0.5  # of the greatest distance from the outline


@dataclass(frozen=True)
class SamMask:
    """`odds` holds log odds over the crop's window, at a quarter of the network's input size."""

    odds: np.ndarray
    quality: float
    """SAM's own estimate of the mask's IoU."""
    crop: Crop

    @property
    def stability(self) -> float:
        """Near 1 where the outline hardly moves with the threshold."""
        return float(np.sum(self.odds > 1)) / max(1, int(np.sum(self.odds > -1)))

    def fine_odds(self) -> np.ndarray:
        """At the network's input size. Cubic, since linear steps would show in a large photo."""
        return cv2.resize(self.odds, self.crop.input_size, interpolation=cv2.INTER_CUBIC)

    def inside(self) -> np.ndarray:
        """The mask over `crop.window`, at the photo's own pixels."""
        return self.crop.enlarge(self.fine_odds()) > EVEN


@dataclass(frozen=True)
class SamView:
    decoder: Function
    features: Sequence[np.ndarray]
    crop: Crop

    def masks(self, clicks: Sequence[Click] = (), box: Box | None = None) -> list[SamMask]:
        """Four answers. The first suits a box or several clicks; the rest suit one click."""
        points = [*(np.reshape(box, (2, 2)) if box else []), *(click[:2] for click in clicks)]
        labels = [*(_BOX_CORNERS if box else []), *(int(click[2]) for click in clicks)]
        matrix = self.crop.to_input
        on_input = np.multiply(points, matrix.diagonal()[:2]) + matrix[:2, 2] - 0.5
        odds, qualities = self.decoder(
            *self.features, on_input[None].astype(np.float32), np.array([labels], np.int64)
        )
        return [
            SamMask(one, float(quality), self.crop)
            for one, quality in zip(odds[0], qualities[0], strict=True)
        ]


@dataclass(frozen=True)
class Sam:
    """Safe to call from several threads."""

    encoder: Function
    decoder: Function
    size: int

    def encode(self, photo: Photo, window: Box | None = None) -> SamView:
        """The slow step. The window is stretched to a square, as in SAM's training."""
        window = window or (0, 0, photo.width, photo.height)
        square, shorter = (self.size,) * 2, min(window[2] - window[0], window[3] - window[1])
        crop = Crop(window, square, square, False, self.size / shorter)
        return SamView(self.decoder, self.encoder(crop.cut(photo)[None]), crop)


def clicks_inside(mask: np.ndarray, window: Box, count: int) -> list[Click]:
    """Points well inside a mask that covers `window`, and far from each other.

    One click often gives the half of a leaf on one side of its midrib; several do not.
    """
    depth = depth_in(mask)
    inner = np.argwhere(depth >= _WELL_INSIDE * depth.max())[:, ::-1]
    chosen = [inner[depth[inner[:, 1], inner[:, 0]].argmax()]]
    while len(chosen) < count:
        distances = np.linalg.norm(inner[:, None] - np.array(chosen), axis=2).min(axis=1)
        chosen.append(inner[distances.argmax()])
    step = np.subtract(window[2:], window[:2]) / mask.shape[::-1]
    return [(x, y, True) for x, y in (np.add(chosen, 0.5) * step + window[:2]).tolist()]
