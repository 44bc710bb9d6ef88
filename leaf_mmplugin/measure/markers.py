"""Scale from a marker of known size in the photo: a red square, four dots, or ArUco markers."""

from dataclasses import replace
from typing import Any, Literal

import cv2
import numpy as np

from leaf_mmplugin.core.notes import Code
from leaf_mmplugin.core.segmentation import Leaf, Segmentation
from leaf_mmplugin.measure.dots import find_dots
from leaf_mmplugin.measure.red_square import find_red_square
from leaf_mmplugin.measure.scale import UNIT_SQUARE, Marker, Scale

__all__ = [
    "SHEET_DICTIONARY",
    "SHEET_LAYOUT",
    "MarkerKind",
    "erase_marker",
    "find_marker",
]

MarkerKind = Literal["red", "dots", "aruco"]

SHEET_DICTIONARY = cv2.aruco.DICT_4X4_250
SHEET_LAYOUT = {240: (0, 0), 241: (5, 0), 242: (5, 7), 243: (0, 7)}
"""The printable sheet: each marker's id and its top left corner, in marker sides."""

_DICTIONARIES = [
    SHEET_DICTIONARY,
    cv2.aruco.DICT_5X5_250,
    cv2.aruco.DICT_6X6_250,
    cv2.aruco.DICT_ARUCO_ORIGINAL,
]
_SMALLEST_SIDE = 12  # pixels
_EXACT_SIDE = 40  # pixels of a lone marker, whose corners must also tell the tilt
_CELL = 8  # pixels for each cell of a straightened ArUco marker
_LIKE_A_PRINT = 0.7
_RIM = 1.06  # a mask of the marker spills a little past its edge


def find_marker(photo_rgb: np.ndarray, kind: MarkerKind, side_cm: float) -> Marker | None:
    finders = dict(red=find_red_square, dots=find_dots, aruco=_find_aruco)
    return finders[kind](photo_rgb, side_cm)


def erase_marker(found: Segmentation, marker: Marker, renumber: bool = True) -> Segmentation:
    """Without the marker's pixels, and without a "leaf" that was mostly marker.

    With `renumber`, the later leaves move up into the numbers of those that are gone.
    """
    covered = np.zeros(found.mask.shape, np.uint8)
    for outline in marker.outlines:
        centre = outline.mean(axis=0)
        cv2.fillConvexPoly(covered, np.rint(centre + (outline - centre) * _RIM).astype(np.int32), 1)
    under = np.flatnonzero(covered.view(bool))
    if not found.mask.take(under).any():
        return found
    lost = np.bincount(found.objects.take(under))
    mask, objects = found.mask.copy(), found.objects.copy()
    mask.put(under, 0)
    objects.put(under, 0)
    kept: list[Leaf] = []
    gone = 0
    for leaf in sorted(found.leaves, key=lambda leaf: leaf.number):
        is_touched = leaf.number < len(lost) and lost[leaf.number]
        if not is_touched and not gone:
            kept.append(leaf)
            continue
        left, top, right, bottom = leaf.box
        window = slice(top, bottom), slice(left, right)
        own = objects[window] == leaf.number
        if is_touched and lost[leaf.number] > np.count_nonzero(own):
            mask[window][own] = objects[window][own] = 0
            gone += renumber
            continue
        objects[window][own] = number = leaf.number - gone
        x, y, width, height = cv2.boundingRect(own.view(np.uint8))
        box = left + x, top + y, left + x + width, top + y + height
        kept.append(replace(leaf, number=number, box=box))
    return replace(found, mask=mask, objects=objects, leaves=kept)


def _find_aruco(photo_rgb: np.ndarray, side_cm: float) -> Marker | None:
    grey = cv2.cvtColor(photo_rgb, cv2.COLOR_RGB2GRAY)
    settings = cv2.aruco.DetectorParameters()
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    for dictionary in _DICTIONARIES:
        codes = cv2.aruco.getPredefinedDictionary(dictionary)
        corners, ids, _ = cv2.aruco.ArucoDetector(codes, settings).detectMarkers(grey)
        found = [
            (outline, number)
            for one, number in zip(corners, () if ids is None else ids.ravel(), strict=True)
            if _is_printed(grey, outline := one.reshape(4, 2), codes, int(number))
        ]
        if found:
            break
    else:
        return None
    outlines = [outline for outline, _ in found]
    on_sheet = [
        (outline, UNIT_SQUARE + SHEET_LAYOUT[number])
        for outline, number in found
        if dictionary == SHEET_DICTIONARY and number in SHEET_LAYOUT
    ]
    # Markers all round the leaves fix the plane far better than one beside them.
    pairs = on_sheet or [(max(outlines, key=cv2.contourArea), UNIT_SQUARE)]
    in_photo, on_plane = (np.concatenate(points) for points in zip(*pairs, strict=True))
    to_cm, _ = cv2.findHomography(in_photo, on_plane * side_cm)
    count = f"{len(pairs)} ArUco markers" if len(pairs) > 1 else "ArUco marker"
    is_small = len(pairs) == 1 and cv2.contourArea(pairs[0][0]) < _EXACT_SIDE**2
    return Marker(
        Scale(f"{count} of {side_cm:g} cm", to_cm), outlines, (Code.SMALL_MARKER(),) * is_small
    )


def _is_printed(grey: np.ndarray, outline: np.ndarray, codes: Any, number: int) -> bool:
    """Whether it is black and white in straight cells, and not a shadow that decodes by chance."""
    return (
        cv2.contourArea(outline) >= _SMALLEST_SIDE**2
        and _likeness(grey, outline, codes, number) > _LIKE_A_PRINT
    )


def _likeness(grey: np.ndarray, outline: np.ndarray, codes: Any, number: int) -> float:
    """The correlation with the marker of that number on white paper, in or out of focus."""
    cells = codes.markerSize + 2
    ideal = np.pad(
        cv2.aruco.generateImageMarker(codes, number, cells * _CELL), _CELL // 2, constant_values=255
    )
    square = UNIT_SQUARE * cells * _CELL + _CELL // 2 - 0.5
    to_view = cv2.getPerspectiveTransform(outline, square.astype(np.float32))
    view = cv2.warpPerspective(grey, to_view, ideal.shape, borderMode=cv2.BORDER_REPLICATE)
    return max(
        float(np.corrcoef(view.ravel(), cv2.GaussianBlur(ideal, None, blur * _CELL).ravel())[0, 1])
        for blur in (0.1, 0.25, 0.4)
    )
