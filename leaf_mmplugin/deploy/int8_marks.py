"""Whether a quicker copy of a model scores as well as the model, on the same photos."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from leaf_mmplugin.core.parallel import map_in_threads
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.voc.folder import Sample
from leaf_mmplugin.inference.pipeline import Pipeline
from leaf_mmplugin.measure.intervals import paired_interval
from leaf_mmplugin.measure.scores import Comparison, Scores, compare
from leaf_mmplugin.sample.lights import LIGHTS

__all__ = ["Change", "Mark", "change_from", "marks_of"]

_MIOU_LOSS, _IOU_LOSS, _BF_LOSS, _LEAF_COUNT_CHANGE = 0.2, 1, 0.5, 0.02
_MOST_MIOU_BY_CHANCE, _MOST_BF_BY_CHANCE = 0.2, 1
_MIOU_LOSS_IN_OTHER_LIGHT = 1


@dataclass(frozen=True)
class Mark:
    """Of one photo. It is `doubted` if the model says that a leaf may be another species."""

    comparison: Comparison
    leaves: int
    doubted: bool = False


@dataclass(frozen=True)
class Change:
    """In points. Each `error` is the standard error of that change."""

    miou: float
    miou_error: float
    worst_iou: float
    bf: float
    bf_error: float
    leaves: tuple[int, int]

    @property
    def is_harmless(self) -> bool:
        before, after = self.leaves
        return (
            self.miou > -_MIOU_LOSS - min(self.miou_error, _MOST_MIOU_BY_CHANCE)
            and self.worst_iou > -_IOU_LOSS
            and self.bf > -_BF_LOSS - min(self.bf_error, _MOST_BF_BY_CHANCE)
            and abs(after - before) <= _LEAF_COUNT_CHANGE * before
        )

    @property
    def is_small(self) -> bool:
        """The wider limit for photos unlike those that the copy was calibrated on."""
        return self.miou > -_MIOU_LOSS_IN_OTHER_LIGHT

    def __str__(self) -> str:
        return (
            f"mIoU moves by {self.miou:+.2f}, the worst class's IoU by {self.worst_iou:+.2f}, mBF "
            f"by {self.bf:+.2f}, and the leaves from {self.leaves[0]} to {self.leaves[1]}."
        )


def marks_of(pipeline: Pipeline, samples: Sequence[Sample], relit: bool = False) -> list[Mark]:
    """With `relit`, the photos get colour casts, dim light and noise in turn."""

    def run(job: tuple[Sample, Callable[[np.ndarray], np.ndarray]]) -> Mark:
        sample, lit = job
        photo = Photo(sample.photo)
        (found,) = pipeline([Photo(lit(photo.pixels())) if relit else photo])
        comparison = compare(found.mask, sample.read_labels()[0], len(pipeline.classes))
        return Mark(comparison, len(found.leaves), any(leaf.doubts for leaf in found.leaves))

    jobs = list(zip(samples, cycle(LIGHTS.values())))
    return list(map_in_threads(run, jobs, pipeline.workers))


def change_from(before: Sequence[Mark], after: Sequence[Mark], species: bool) -> Change:
    """Among several `species`, each has only a few photos, and one near tie would decide its IoU.

    So their worst IoU is that of all leaves together, and a photo whose leaf is doubted both
    times counts as unchanged.
    """
    pairs = [[one.comparison for one in marks] for marks in (before, after)]
    if species:
        pairs[1] = [
            (old if old.doubted and new.doubted else new).comparison
            for old, new in zip(before, after, strict=True)
        ]
    (old_miou, _, old_ious), (miou, _, ious) = map(_scores, pairs)
    old_bf, bf = (np.array([_scores([one])[1] for one in each]) for each in pairs)
    old_matrices, matrices = (np.array([one.confusion for one in each]) for each in pairs)
    low, high = paired_interval(matrices, old_matrices)
    if species:
        old_ious, ious = (_leaf_iou(each.sum(axis=0)) for each in (old_matrices, matrices))
    counts = sum(one.leaves for one in before), sum(one.leaves for one in after)
    worst = float(np.nanmin(ious - old_ious))
    bf_change, bf_error = float(np.mean(bf - old_bf)), float(np.std(bf - old_bf) / len(bf) ** 0.5)
    return Change(miou - old_miou, (high - low) / 4, worst, bf_change, bf_error, counts)


def _scores(comparisons: Sequence[Comparison]) -> tuple[float, float, np.ndarray]:
    scores = Scores([str(index) for index in range(len(comparisons[0].confusion))])
    for comparison in comparisons:
        scores.add(comparison)
    summary = scores.summary()
    ious = np.array([one["IoU"] for one in summary["classes"].values()], float)
    return summary["mIoU"] or 0, summary["mBF"] or 0, ious


def _leaf_iou(matrix: np.ndarray) -> np.ndarray:
    return np.array([100 * matrix[1:, 1:].sum() / max(1, matrix.sum() - matrix[0, 0])])
