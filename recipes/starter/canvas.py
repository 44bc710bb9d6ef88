"""A made photo and its truth, on which leaves, stems and other things are laid."""

from dataclasses import dataclass

import cv2
import numpy as np
from chance import Rng, spread
from cutouts import trimmed

SIDE = 448
# In `objects`, beside the numbers of the leaves:
UNKNOWN = 255  # foliage in which nobody has outlined the leaves
STEM = 254  # any part of a plant that is no leaf
THING = 253  # no plant, but it takes room
LAST_LEAF = 252


@dataclass(frozen=True)
class Shadow:
    darkness: float = 0
    offset: complex = 2 + 3j
    softness: int = 9

    @classmethod
    def drawn(cls, rng: Rng, size: float) -> "Shadow":
        """None, a soft one or the sun's, for things of about this size."""
        offset = size * spread(rng, 0.008, 0.09) * np.exp(6.3j * rng.random())
        if (sort := rng.random()) < 0.3:
            return cls()
        if sort < 0.55:
            return cls(rng.uniform(0.5, 0.95), offset, int(rng.integers(1, 9)))
        return cls(rng.uniform(0.1, 0.65), offset, 2 + int(abs(offset) * rng.uniform(0.5, 3)))


@dataclass
class Canvas:
    """`main` is the number in `objects` of the leaf that the photo is of, or 0."""

    rgb: np.ndarray
    objects: np.ndarray
    main: int = 0

    @classmethod
    def of(cls, rgb: np.ndarray) -> "Canvas":
        return cls(rgb, np.zeros(rgb.shape[:2], np.uint8))

    @property
    def leaves(self) -> np.ndarray:
        return self.objects * (self.objects <= LAST_LEAF)

    def lay(
        self,
        rgba: np.ndarray,
        centre: complex,
        number: int | None = None,
        shadow: Shadow = Shadow(),
    ) -> int:
        """Gives the number, which is that of a new leaf unless one is given."""
        number = int(self.leaves.max()) % LAST_LEAF + 1 if number is None else number
        rim = int(abs(shadow.offset)) + shadow.softness
        corner = np.array([centre.real, centre.imag]) - np.array(rgba.shape[1::-1]) / 2
        start = np.maximum(corner - rim, 0).astype(int)
        stop = np.minimum(corner + rgba.shape[1::-1] + rim, self.objects.shape[::-1]).astype(int)
        if (stop <= start).any():
            return number
        window, size = np.s_[start[1] : stop[1], start[0] : stop[0]], (stop - start).tolist()
        shift = np.column_stack([np.eye(2), (corner - start).round()])
        placed = cv2.warpAffine(rgba, shift, size, flags=cv2.INTER_NEAREST)
        opacity, under = placed[..., 3] / np.float32(255), self.rgb[window]
        if shadow.darkness:
            shift[:, 2] = shadow.offset.real, shadow.offset.imag
            cast = cv2.blur(cv2.warpAffine(opacity, shift, size), (shadow.softness,) * 2)
            light = 1 - shadow.darkness * cast
            under = cv2.multiply(under, cv2.merge([light] * 3), dtype=cv2.CV_8U)
        self.rgb[window] = cv2.blendLinear(placed[..., :3].copy(), under, opacity, 1 - opacity)
        self.objects[window][opacity >= 0.5] = number
        return number

    def line(self, path: np.ndarray, colour: np.ndarray, width: float, number: int) -> None:
        """`path` holds complex numbers."""
        line = [np.column_stack([path.real, path.imag]).round().astype(np.int32)]
        cv2.polylines(self.rgb, line, False, colour.tolist(), max(1, round(width)))
        cv2.polylines(self.objects, line, False, number, max(1, round(width)))

    def squared(self) -> "Canvas":
        """Stretched to the network's input."""
        how = cv2.INTER_AREA if min(self.objects.shape) > SIDE else cv2.INTER_LINEAR
        return Canvas(
            cv2.resize(self.rgb, (SIDE, SIDE), interpolation=how),
            cv2.resize(self.objects, (SIDE, SIDE), interpolation=cv2.INTER_NEAREST_EXACT),
            self.main,
        )


def rotated(rgba: np.ndarray, length: float, angle: float, stretch: float = 1) -> np.ndarray:
    """`angle` is in degrees, against the clock."""
    return trimmed(turned(scaled(rgba, length, stretch), angle))


def scaled(rgba: np.ndarray, length: float, stretch: float = 1) -> np.ndarray:
    zoom = length / max(rgba.shape[:2])
    size = np.maximum(np.multiply(rgba.shape[1::-1], (zoom, zoom * stretch)), 3).astype(int)
    while rgba.shape[1] > 2 * size[0] and rgba.shape[0] > 2 * size[1]:
        rgba = cv2.pyrDown(rgba)
    return cv2.resize(rgba, size.tolist())


def turned(rgba: np.ndarray, angle: float) -> np.ndarray:
    """About its centre, which stays the centre."""
    framed = cv2.copyMakeBorder(rgba, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    framed[[0, -1], :, 3] = framed[:, [0, -1], 3] = 0
    size = np.array(framed.shape[1::-1])
    matrix = cv2.getRotationMatrix2D((size / 2).tolist(), float(angle), 1)
    room = (np.abs(matrix[:, :2]) @ size).astype(int) + 2
    matrix[:, 2] += (room - size) / 2
    return cv2.warpAffine(framed, matrix, room.tolist(), borderMode=cv2.BORDER_REPLICATE)


def curve(rng: Rng, start: complex, end: complex, bend: float = 0.07) -> np.ndarray:
    steps = np.linspace(0, 1, 12)
    return start + (end - start) * (steps + 1j * rng.normal(0, bend) * np.sin(np.pi * steps))
