"""What a model makes of one photo."""

from dataclasses import dataclass

import numpy as np

from leaf_mmplugin.measure.regions import Box

__all__ = ["Leaf", "Segmentation"]


@dataclass(frozen=True)
class Leaf:
    """One leaf or, in cover data, all of one class."""

    number: int
    class_id: int
    score: float | None
    box: Box


@dataclass(frozen=True)
class Segmentation:
    """`mask` holds class ids and `objects` leaf numbers, both at the photo's upright size."""

    mask: np.ndarray
    objects: np.ndarray
    leaves: list[Leaf]
