"""Which parts of a photo a network should look at, so that it sees each leaf large enough."""

from collections.abc import Sequence

import numpy as np

from leaf_mmplugin.core.segmentation import Box
from leaf_mmplugin.inference.geometry import pad_box

__all__ = ["nearly_square", "side_of", "windows_for"]

_MOST_STRETCH = 1.5
_LEAST_GAIN = 1.2


def side_of(box: Box) -> float:
    return float(np.sqrt((box[2] - box[0]) * (box[3] - box[1])))


def windows_for(
    boxes: Sequence[Box],
    bounds: Box,
    margin: float,
    leaves_across: float,
    least_side: int,
    most: int,
) -> list[tuple[Box, list[int]]]:
    """Up to `most` windows, each with the places of the boxes that it is for.

    A window is halved while it is more than `leaves_across` of its usual leaves across. None is
    under `least_side` pixels, where a closer look would show nothing more.
    """
    corners = np.array(boxes)

    def window_of(group: list[int]) -> Box:
        around = *corners[group, :2].min(axis=0).tolist(), *corners[group, 2:].max(axis=0).tolist()
        rim = margin * max(side_of(boxes[place]) for place in group) / side_of(around)
        return nearly_square(pad_box(around, rim, bounds), least_side, bounds)

    def across(group: list[int]) -> float:
        return side_of(window_of(group)) / float(np.median([side_of(boxes[at]) for at in group]))

    done: list[list[int]] = []
    pending = [list(range(len(boxes)))] if boxes else []
    while pending:
        group = pending.pop(0)
        has_room = len(done) + len(pending) + 2 <= most
        halves = _halved(corners, group) if has_room and across(group) > leaves_across else []
        sides = [side_of(window_of(half)) for half in halves]
        if halves and _LEAST_GAIN * min(sides) < side_of(window_of(group)):
            pending += halves
        else:
            done.append(group)
    return [(window_of(group), group) for group in done]


def _halved(corners: np.ndarray, group: list[int]) -> list[list[int]]:
    """Across the longer side, at a wide gap near the middle, so that plants stay whole."""
    if len(group) < 2:
        return []
    centres = (corners[group, :2] + corners[group, 2:]) / 2
    along = centres[:, np.ptp(centres, axis=0).argmax()]
    order = np.argsort(along)
    places = along[order]
    middles = (places[1:] + places[:-1]) / 2
    evenness = np.minimum(middles - places[0], places[-1] - middles)
    cut = int(np.argmax(np.diff(places) * evenness**2)) + 1
    return [[group[at] for at in part] for part in (order[:cut], order[cut:])]


def nearly_square(box: Box, least_side: int, bounds: Box) -> Box:
    size = np.subtract(box[2:], box[:2])
    wanted = np.minimum(np.maximum(size, max(least_side, size.max() / _MOST_STRETCH)), bounds[2:])
    wanted = wanted.astype(int)
    corner = np.clip(box[:2] - (wanted - size) // 2, 0, bounds[2:] - wanted)
    left, top, right, bottom = np.r_[corner, corner + wanted].tolist()
    return left, top, right, bottom
