"""Scoring a model on photos that it has not trained on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from leaf_mmplugin.core.labels import count_classes
from leaf_mmplugin.core.parallel import map_in_threads
from leaf_mmplugin.core.segmentation import IGNORE
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.masks.png import read_mask
from leaf_mmplugin.formats.voc.folder import Sample, VocFolder
from leaf_mmplugin.inference.pipeline import Pipeline
from leaf_mmplugin.measure.scores import Comparison, Scores, compare

__all__ = [
    "Division",
    "Judged",
    "divide",
    "folds_of",
    "judge",
    "leaf_against_background",
    "summary_of",
]

Judged = dict[str, Comparison]
"""By the photo's name."""

_FEWEST_TO_VALIDATE_ON, _MOST_TO_CROSS_VALIDATE = 20, 100


@dataclass(frozen=True)
class Division:
    """Without `val`, the score comes from a cross-validation on `train`."""

    train: list[Sample]
    val: list[Sample]


def divide(data: VocFolder) -> Division:
    """A few photos are too few both to spare some and to trust a score on those."""
    train, val = data.samples("train"), data.samples("val")
    if len(val) < _FEWEST_TO_VALIDATE_ON and len(train) + len(val) <= _MOST_TO_CROSS_VALIDATE:
        return Division(list(dict.fromkeys(train + val)), [])
    return Division(train, val)


def folds_of(samples: Sequence[Sample], count: int) -> list[list[Sample]]:
    """The photos of each class are dealt out in turn, those of the rarest class first."""
    shown = [
        set(counts) - {IGNORE}
        for counts in map_in_threads(lambda one: count_classes(read_mask(one.mask)), samples)
    ]
    photos = Counter(class_id for classes in shown for class_id in classes)
    rarest = [min(((photos[one], one) for one in classes), default=(0, 0)) for classes in shown]
    dealt = [samples[place] for place in sorted(range(len(samples)), key=rarest.__getitem__)]
    return [dealt[first::count] for first in range(min(count, len(dealt)))]


def judge(pipeline: Pipeline, samples: Sequence[Sample], class_count: int) -> Judged:
    def judged(sample: Sample) -> tuple[str, Comparison]:
        (found,) = pipeline([Photo(sample.photo)])
        return sample.name, compare(found.mask, read_mask(sample.mask), class_count)

    return dict(map_in_threads(judged, samples, pipeline.workers))


def summary_of(judged: Judged, classes: list[str]) -> dict[str, Any]:
    scores = Scores(classes)
    for comparison in judged.values():
        scores.add(comparison)
    return scores.summary()


def leaf_against_background(comparisons: Sequence[Comparison]) -> np.ndarray:
    """Each photo's confusion matrix, with all classes but the background taken as one."""
    matrices = np.array([one.confusion for one in comparisons])
    return np.add.reduceat(np.add.reduceat(matrices, [0, 1], axis=1), [0, 1], axis=2)
