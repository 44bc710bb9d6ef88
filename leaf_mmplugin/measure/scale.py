"""From pixels to centimetres on the plane that the leaves lie in."""

from dataclasses import dataclass

import cv2
import numpy as np

from leaf_mmplugin.core.notes import Note

__all__ = ["UNIT_SQUARE", "Marker", "Scale"]

UNIT_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float64)
_SAMPLES_A_SIDE = 200


@dataclass(frozen=True)
class Scale:
    """`to_cm` is a homography, or None where `source` says why there is no scale."""

    source: str
    to_cm: np.ndarray | None = None

    @classmethod
    def uniform(cls, source: str, px_per_cm: float) -> "Scale":
        return cls(source, np.diag([1 / px_per_cm, 1 / px_per_cm, 1]))

    def points(self, pixels: np.ndarray) -> np.ndarray:
        """N x 2 positions in the photo, as positions in cm."""
        return cv2.perspectiveTransform(pixels[None].astype(np.float64), self.to_cm)[0]

    def cm_per_pixel(self, x: float, y: float) -> float:
        """The side of a square with the area of the pixel at this place."""
        corners = self.points(UNIT_SQUARE + np.array([x, y]))
        return float(abs(np.linalg.det(corners[[1, 3]] - corners[0])) ** 0.5)

    def cm2_per_pixel(self, region: np.ndarray, left: int = 0, top: int = 0) -> float | None:
        """The mean area of a region's pixels. Under a tilted camera the far ones are larger."""
        if self.to_cm is None:
            return None
        determinant = abs(np.linalg.det(self.to_cm))
        per_x, per_y, constant = self.to_cm[2]
        if per_x == per_y == 0:
            return float(determinant / abs(constant) ** 3)
        step = max(1, int(cv2.countNonZero(region) ** 0.5) // _SAMPLES_A_SIDE)
        rows, columns = np.nonzero(region[::step, ::step])
        if not len(rows):  # empty, or a hairline between the samples
            rows, columns = (np.array([side / 2 / step]) for side in region.shape)
        depth = per_x * (left + columns * step) + per_y * (top + rows * step) + constant
        return float(np.mean(determinant / np.abs(depth) ** 3))


@dataclass(frozen=True)
class Marker:
    """A thing of known size in a photo. Its scale has no size where the marker is in doubt."""

    scale: Scale
    outlines: list[np.ndarray]
    doubts: tuple[Note, ...] = ()
    """What a person should look at."""
