"""What the classes of a data set mean, as its masks show it."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeVar, get_args

import numpy as np

from leaf_mmplugin.formats.masks import IGNORE
from leaf_mmplugin.measure.regions import number_leaves

__all__ = ["KINDS", "Kind", "infer_kind", "spread"]

Kind = Literal["species", "parts", "cover"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Item = TypeVar("Item")

_PART_OUTLINE_ON_PLANT = 0.6
_MOST_REGIONS_AS_LEAVES = 10
_LONG_SIDE = 1024


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """At most `count` of the items, evenly spaced."""
    count = min(count, len(items))
    return [items[step * len(items) // count] for step in range(count)]


def infer_kind(labels: Iterable[tuple[np.ndarray, np.ndarray | None]]) -> Kind:
    """Parts where some class lies mostly within others; cover where plants are many patches."""
    borders = np.zeros((256, 256), np.int64)
    region_counts = []
    for full_mask, objects in labels:
        step = -(-max(full_mask.shape) // _LONG_SIDE)
        mask = np.ascontiguousarray(full_mask[::step, ::step])
        for one, other in ((mask[1:], mask[:-1]), (mask[:, 1:], mask[:, :-1])):
            differ = one != other
            np.add.at(borders, (one[differ], other[differ]), 1)
        if objects is None:
            region_counts.append(int(number_leaves(mask).max()))
    outlines = (borders + borders.T)[1:IGNORE, :IGNORE]
    if (outlines[:, 1:].sum(axis=1) > _PART_OUTLINE_ON_PLANT * outlines.sum(axis=1)).any():
        return "parts"
    if np.median(region_counts or 0) > _MOST_REGIONS_AS_LEAVES:
        return "cover"
    return "species"
