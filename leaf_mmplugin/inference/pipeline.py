"""Find, outline, refine: the one path that validation, `test` and `predict` all take.

Every model is a choice for each of the three slots below.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from leaf_mmplugin.core.notes import Note
from leaf_mmplugin.core.segmentation import Box, Kind, Segmentation
from leaf_mmplugin.formats.images.photos import Photo

__all__ = ["Candidate", "Edge", "Finder", "Outliner", "Pipeline"]


@dataclass(frozen=True)
class Candidate:
    """Where a finder sees a leaf. `rough_mask` covers the box, at the finder's own resolution."""

    box: Box
    rough_mask: np.ndarray | None = None
    doubts: tuple[Note, ...] = ()
    score: float | None = None


class Finder(Protocol):
    def __call__(self, photos: Sequence[Photo], /) -> Sequence[list[Candidate]]:
        """The candidates in each photo, the most likely first."""


class Outliner(Protocol):
    def __call__(
        self, photos: Sequence[Photo], candidates: Sequence[list[Candidate]] | None, /
    ) -> list[Segmentation]:
        """A leaf for each candidate that holds one. Without candidates, the whole of each photo."""


class Edge(Protocol):
    def __call__(self, photo: Photo, found: Segmentation, /) -> Segmentation:
        """The same leaves, with their outlines decided at the photo's own pixels."""


@dataclass(frozen=True)
class Pipeline:
    """Safe to call from several threads: `workers` of them.

    `finish` is a last step after the edge, such as keeping only the main leaf.
    """

    classes: list[str]
    kind: Kind
    outliner: Outliner
    finder: Finder | None = None
    edge: Edge | None = None
    workers: int = 1
    finish: Callable[[Segmentation], Segmentation] | None = None

    def __call__(self, photos: Sequence[Photo]) -> list[Segmentation]:
        if not photos:
            return []
        results = self.outliner(photos, self.finder(photos) if self.finder else None)
        if self.edge:
            results = list(map(self.edge, photos, results))
        return list(map(self.finish, results)) if self.finish else results
