"""From single runs to rows: means over seeds, and differences with their intervals."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.stats import t as student

from leaf_mmplugin.measure.intervals import paired_interval

__all__ = ["MODES", "Difference", "Group", "Run", "Section", "sections_of"]

MODES = dict(whole="whole photos", detector="detector", true_boxes="true boxes")
Interval = tuple[float, float]


@dataclass(frozen=True)
class Run:
    """One training, scored in one of the MODES. `scores` and `photos` have an entry for each split.

    Each of the photos has a list of its true class, predicted class and number of pixels.
    """

    model: str
    mode: str
    seed: int
    parameters: int
    steps: int
    pretrained: bool
    ms_per_photo: float | None
    scores: dict[str, dict[str, Any]]
    setting: str = ""
    data: str | None = None
    detector: str | None = None
    photos: dict[str, dict[str, list[list[int]]]] = field(default_factory=dict, repr=False)
    size: Sequence[int] | None = None
    batch_size: int | None = None
    flops: int | None = None
    ms_per_step: float | None = None
    timed_on: str | None = None
    machine: str | None = None
    versions: dict[str, str] = field(default_factory=dict)
    changes: Sequence[str] = ()
    folder: str | None = None


@dataclass(frozen=True)
class Group:
    """The seeds of one row, on one split. The first holds the times."""

    runs: list[Run]
    split: str

    @property
    def first(self) -> Run:
        return self.runs[0]

    def values(self, score: str, class_name: str | None = None) -> list[float]:
        summaries = [run.scores[self.split] for run in self.runs]
        if class_name is not None:
            summaries = [summary["classes"][class_name] for summary in summaries]
        return [summary[score] for summary in summaries if summary[score] is not None]

    def mean(self, score: str, class_name: str | None = None) -> float | None:
        values = self.values(score, class_name)
        return statistics.mean(values) if values else None

    def sd(self, score: str, class_name: str | None = None) -> float | None:
        values = self.values(score, class_name)
        return statistics.stdev(values) if len(values) > 1 else None

    @property
    def classes(self) -> list[str]:
        return list(self.first.scores[self.split]["classes"])

    @cached_property
    def matrices(self) -> np.ndarray:
        """Each photo's confusion matrix, summed over the seeds."""
        photos, count = self.first.photos.get(self.split, {}), len(self.classes)
        matrices = np.zeros((len(photos), count, count))
        for run in self.runs:
            for matrix, name in zip(matrices, photos, strict=True):
                for true, predicted, pixels in run.photos[self.split][name]:
                    matrix[true, predicted] += pixels
        return matrices


@dataclass(frozen=True)
class Difference:
    """In points of mIoU, with 95% intervals for the choice of photos and for that of seeds."""

    group: Group
    other: Group

    @property
    def points(self) -> float:
        return (self.group.mean("mIoU") or 0) - (self.other.mean("mIoU") or 0)

    @cached_property
    def over_photos(self) -> Interval | None:
        if len(self.group.matrices) < 2:
            return None
        return paired_interval(self.group.matrices, self.other.matrices)

    @cached_property
    def over_seeds(self) -> Interval | None:
        """Welch's interval."""
        sides = [group.values("mIoU") for group in (self.group, self.other)]
        if min(map(len, sides)) < 2:
            return None
        shares = [(statistics.variance(side) / len(side), len(side) - 1) for side in sides]
        if not (variance := sum(share for share, _ in shares)):
            return self.points, self.points
        freedom = variance**2 / sum(share**2 / degrees for share, degrees in shares)
        half = float(student.ppf(0.975, freedom)) * math.sqrt(variance)
        return self.points - half, self.points + half


@dataclass(frozen=True)
class Section:
    """Rows that can be compared: those of one setting, data set and split."""

    groups: list[Group]
    baseline: str

    @cached_property
    def differences(self) -> list[Difference]:
        return [Difference(group, other) for group in self.groups for other in self._peers(group)]

    def against_baseline(self, group: Group) -> Difference | None:
        for one in self.differences:
            if one.group is group and one.other.first.mode == group.first.mode:
                return one
        return None

    def _peers(self, group: Group) -> Iterator[Group]:
        """The baseline in the same mode, and what shows the gain and the cost of the detector."""
        run = group.first
        wanted = [(self.baseline, run.mode)]
        if run.mode == "detector":
            wanted += [(run.model, "whole"), (self.baseline, "whole")]
        if run.mode == "true_boxes":
            wanted = [(run.model, "detector")]
        for key in dict.fromkeys(wanted):
            for other in self.groups:
                detectors = {run.detector, other.first.detector} - {None}
                is_wanted = (other.first.model, other.first.mode) == key and len(detectors) < 2
                if is_wanted and other is not group:
                    yield other


def sections_of(runs: Sequence[Run], baseline: str) -> list[Section]:
    """A section that lacks the `baseline` takes its own first model."""
    nested: dict[tuple, dict[tuple, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        for split in run.scores:
            nested[run.setting, run.data, split][run.model, run.mode, run.detector].append(run)
    sections = []
    for (*_, split), rows in nested.items():
        models = list(dict.fromkeys(model for model, *_ in rows))
        order = sorted(rows, key=lambda key: (models.index(key[0]), list(MODES).index(key[1])))
        groups = [Group(sorted(rows[key], key=lambda run: run.seed), split) for key in order]
        sections.append(Section(groups, baseline if baseline in models else models[0]))
    return sections
