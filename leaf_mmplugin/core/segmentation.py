"""What a model makes of one photo, and the types that describe it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from leaf_mmplugin.core.notes import Note

__all__ = ["IGNORE", "KINDS", "Box", "Kind", "Leaf", "Segmentation", "reading_order"]

IGNORE = 255
"""The class id of pixels that count neither in a loss nor in a score."""

Kind = Literal["species", "parts", "cover"]
"""What the classes mean: one species a leaf, the parts of a leaf, or what covers the ground."""
KINDS: tuple[Kind, ...] = get_args(Kind)

Box = tuple[int, int, int, int]
"""Left, top, right and bottom in pixels; right and bottom lie just outside."""


@dataclass(frozen=True)
class Leaf:
    """One leaf or, in cover data, one plant or all of one class."""

    number: int
    class_id: int
    score: float | None
    box: Box
    doubts: tuple[Note, ...] = ()
    """What a person should look at."""
    by_sam: bool = False


@dataclass(frozen=True)
class Segmentation:
    """`mask` holds class ids and `objects` leaf numbers, both at the photo's upright size."""

    mask: np.ndarray
    objects: np.ndarray
    leaves: list[Leaf]
    method: str | None = None
    """Which of a model's ways was taken, where it has several."""
    doubts: tuple[Note, ...] = ()
    """The notes that are about no one leaf."""


def reading_order(boxes: Sequence[Box]) -> list[int]:
    """The places of the boxes, row by row from the top and within a row from the left.

    A box joins a row if the middle of either it or the row's first box is level with the other.
    """
    rows: list[list[int]] = []
    for place in sorted(range(len(boxes)), key=lambda place: boxes[place][1] + boxes[place][3]):
        _, top, _, bottom = boxes[place]
        first = boxes[rows[-1][0]] if rows else None
        if first and ((top + bottom) / 2 < first[3] or top < (first[1] + first[3]) / 2):
            rows[-1].append(place)
        else:
            rows.append([place])
    return [
        one for row in rows for one in sorted(row, key=lambda one: boxes[one][0] + boxes[one][2])
    ]
