"""Find, outline, refine: the one path that validation, `test` and `predict` all take.

Every model is a choice for each of the three slots below.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Protocol

import numpy as np

from leaf_mmplugin.core.segmentation import Box, Kind, Segmentation
from leaf_mmplugin.formats.images.photos import Photo

__all__ = ["Candidate", "Edge", "Finder", "Outliner", "Pipeline"]


@dataclass(frozen=True)
class Candidate:
    """Where a finder sees a leaf. `rough_mask` covers the box, at the finder's own resolution."""

    box: Box
    rough_mask: np.ndarray | None = None
    doubts: tuple[str, ...] = ()
    score: float | None = None
    core: "Candidate | None" = None
    """The part that the finder is surest of, where the rest may be a neighbour."""


class Finder(Protocol):
    def __call__(self, photos: Sequence[Photo], /) -> Sequence[list[Candidate] | None]:
        """The candidates in each photo, the most likely first; None for a photo it is not for."""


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

    `otherwise` takes the photos that the finder is not for. `method` goes into the results.
    `finish` is a last step after the edge, such as keeping only the main leaf.
    """

    classes: list[str]
    kind: Kind
    outliner: Outliner
    finder: Finder | None = None
    edge: Edge | None = None
    workers: int = 1
    method: str | None = None
    otherwise: Callable[[Sequence[Photo]], list[Segmentation]] | None = None
    finish: Callable[[Segmentation], Segmentation] | None = None

    def __call__(self, photos: Sequence[Photo]) -> list[Segmentation]:
        if not photos:
            return []
        if self.finder is None:
            return self._outlined(photos, None)
        results = []
        candidates = self.finder(photos)
        for is_ours, run in groupby(
            zip(photos, candidates, strict=True),
            lambda pair: pair[1] is not None or not self.otherwise,
        ):
            some, found = zip(*run, strict=True)
            if self.otherwise and not is_ours:
                results += self.otherwise(some)
            else:
                results += self._outlined(some, [each or [] for each in found])
        return results

    def _outlined(
        self, photos: Sequence[Photo], candidates: Sequence[list[Candidate]] | None
    ) -> list[Segmentation]:
        results = self.outliner(photos, candidates)
        if self.edge:
            results = list(map(self.edge, photos, results))
        if self.finish:
            results = list(map(self.finish, results))
        return [replace(found, method=self.method) for found in results]
