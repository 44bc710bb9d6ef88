"""Scale from a red square of known size, as Easy Leaf Area has it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import cv2
import numpy as np

from leaf_mmplugin.core.notes import Code, Note
from leaf_mmplugin.measure.colour_card import is_chip
from leaf_mmplugin.measure.scale import Marker, Scale

__all__ = ["find_red_square"]

_SMALLEST_SIDE, _EXACT_SIDE = 12, 30  # pixels
_SPECK = 5  # a red square this many times narrower than another is no rival to it
_SAME_SIZE = 1.05
_MOST_SKEW = 1.07  # a camera that is tilted by 21 degrees
_CLIPPED = 248


@dataclass(frozen=True)
class _Square:
    corners: np.ndarray
    side: float
    doubts: tuple[Note, ...]


def find_red_square(photo_rgb: np.ndarray, side_cm: float) -> Marker | None:
    step = max(1, max(photo_rgb.shape) // 400)
    samples = photo_rgb[::step, ::step].reshape(-1, 3)
    gains = _white_balance(samples)
    foliage = cache(partial(_green_of_foliage, samples * gains))
    red, green, blue = cv2.split(cv2.transform(photo_rgb, np.diag(gains)))
    # Overexposure leaves a marker pale, and a bluish red then shows in the green channel alone.
    for others, share in ((cv2.max(green, blue), 3), (green, 3), (green, 6), (green, 12)):
        candidates = cv2.subtract(red, others) > np.maximum(red // share, 20)
        if squares := _red_squares(photo_rgb, candidates.view(np.uint8), gains, foliage):
            break
    else:
        return None
    largest = max(square.side for square in squares)
    squares = [square for square in squares if square.side > largest / _SPECK]
    outlines, sides = [one.corners for one in squares], [one.side for one in squares]
    if largest > _SAME_SIZE * min(sides):
        cause = "none: red squares of different sizes; cover all but the marker"
        return Marker(Scale(cause), outlines, (Code.SEVERAL_MARKERS(),))
    scale = Scale.uniform(f"red marker of {side_cm:g} cm", float(np.mean(sides)) / side_cm)
    return Marker(scale, outlines, tuple(sorted({note for one in squares for note in one.doubts})))


def _white_balance(samples: np.ndarray) -> np.ndarray:
    """The gain of each channel that makes the photo's brightest part grey, if it may be white."""
    brightness = samples.min(axis=1)
    white = np.median(samples[brightness >= np.percentile(brightness, 98)], axis=0) + 1
    return white.max() / white if white.min() > 0.6 * white.max() else np.ones(3)


def _green_of_foliage(samples: np.ndarray) -> float | None:
    red, green, blue = samples.T
    is_foliage = (green >= red) & (green > blue + 25)
    return float(np.percentile(green[is_foliage], 75)) if is_foliage.mean() > 0.001 else None


def _red_squares(
    photo_rgb: np.ndarray,
    candidates: np.ndarray,
    gains: np.ndarray,
    foliage: Callable[[], float | None],
) -> list[_Square]:
    """Those that are no chip of a colour card."""
    squares = []
    for contour in cv2.findContours(candidates, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if not _is_whole_square(contour, candidates):
            continue
        corners = cv2.boxPoints(cv2.minAreaRect(contour))
        left, top, width, height = cv2.boundingRect(contour)
        middle = photo_rgb[top + height // 3 :, left + width // 3 :][: height // 3, : width // 3]
        doubts = _doubts_of_colour(np.array(cv2.mean(middle)[:3]), gains, foliage)
        if doubts is None or is_chip(photo_rgb, corners):
            continue
        side, skew = _side_and_skew(contour, photo_rgb)
        doubts += (Code.SMALL_MARKER(),) * (side < _EXACT_SIDE) + (Code.SKEWED_MARKER(),) * (
            skew > _MOST_SKEW + 1 / side
        )
        squares.append(_Square(corners, side, doubts))
    return squares


def _is_whole_square(contour: np.ndarray, red: np.ndarray) -> bool:
    """A red leaf or fruit is not square, and a marker that is cut off gives a wrong scale."""
    short, long = sorted(cv2.minAreaRect(contour)[1])
    if short < _SMALLEST_SIDE or short < 0.85 * long:
        return False
    left, top, width, height = cv2.boundingRect(contour)
    if min(left, top) == 0 or left + width == red.shape[1] or top + height == red.shape[0]:
        return False
    area = cv2.contourArea(contour)
    # A square hole in something red is no marker either.
    is_outer = cv2.contourArea(contour, oriented=True) < 0
    return is_outer and area > 0.9 * short * long


def _doubts_of_colour(
    colour: np.ndarray, gains: np.ndarray, foliage: Callable[[], float | None]
) -> tuple[Note, ...] | None:
    """None for orange or pink.

    Red ink reflects less green than a leaf does, and pink paper more. That holds at any exposure.
    """
    red, green, blue = colour * gains
    is_clipped = red >= _CLIPPED  # then only green and blue tell the hue
    if green - blue > 0.4 * (red - blue) and (green > 1.35 * blue or not is_clipped):
        return None
    if green < 0.45 * red and blue < 0.62 * red:
        return ()
    is_bluish = blue > 1.15 * green
    if (of_leaves := foliage()) is None:
        return None if is_bluish or green > 0.7 * red else (Code.PINK_MARKER(),)
    if is_clipped and of_leaves > 235 and 0.65 * of_leaves < green < 0.9 * of_leaves:
        return (Code.PINK_MARKER(),) * int(
            is_bluish or green > 0.8 * of_leaves
        )  # the leaves are clipped too
    if green > (0.65 if is_bluish else 0.8) * of_leaves or (is_bluish and not is_clipped):
        return None
    return (Code.PINK_MARKER(),) * int(is_bluish)


def _side_and_skew(square: np.ndarray, photo_rgb: np.ndarray) -> tuple[float, float]:
    """The side in pixels, and how many times longer the square is one way than the other."""
    left, top, width, height = cv2.boundingRect(square)
    rim = 4 + width // 20
    corner = np.maximum(0, [left - rim, top - rim])
    view = photo_rgb[corner[1] : top + height + rim, corner[0] : left + width + rim]
    inside = cv2.fillPoly(np.zeros(view.shape[:2], np.uint8), [square - corner], 1)
    near = cv2.dilate(inside, None, iterations=rim).view(bool)
    ring = view[near & (cv2.dilate(inside, None, iterations=rim - 2) == 0)]
    ink = np.median(view[inside.view(bool)], axis=0)
    paper = np.median(ring, axis=0) if len(ring) else np.full(3, 255)
    # Brightness is sharper than colour in a JPEG, but tells the edge only on bright, even paper.
    is_on_paper = len(ring) and np.percentile(ring[:, 1], 5) > ink[1] + 0.7 * (paper - ink)[1] + 8
    weights = np.array([0, 1, 0] if is_on_paper else [-1, 1, 0], np.float32)
    towards_paper = (view @ weights - ink @ weights) / max(1, (paper - ink) @ weights)
    # A blurred edge lies halfway to the paper's true brightness, which clipping hides. The paler
    # the ink has come out, the more is hidden.
    is_clipped = is_on_paper and paper[1] >= _CLIPPED
    edge = np.interp(ink[1], [60, 160], [0.5, 0.78]) if is_clipped else 0.5
    moments = cv2.moments(((towards_paper < edge) & near).view(np.uint8))
    spread = [[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]
    narrow, wide = np.linalg.eigvalsh(spread) + 1
    return max(1, moments["m00"]) ** 0.5, float(np.sqrt(wide / narrow))
