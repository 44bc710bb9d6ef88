"""Scoring a model on photos that it has not trained on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from leaf_mmplugin.core.labels import count_classes
from leaf_mmplugin.core.parallel import map_in_threads
from leaf_mmplugin.core.progress import say
from leaf_mmplugin.core.sampling import spread
from leaf_mmplugin.core.segmentation import IGNORE
from leaf_mmplugin.formats.images.copies import copies_among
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
    copies: list[Sample] = field(default_factory=list)
    """Of photos in `train`. The model trains on them too, but no fold does."""


def divide(data: VocFolder) -> Division:
    """A few photos are too few both to spare some and to trust a score on those.

    A copy of a training photo is never scored.
    """
    train, listed = data.samples("train"), data.samples("val")
    val = [one for one, copies in zip(listed, _copies(listed, train), strict=True) if not copies]
    if copied := len(listed) - len(val):
        say(f"Not scored, as they are copies of training photos: {copied} validation photos.")
    if len(val) < _FEWEST_TO_VALIDATE_ON and len(both := train + val) <= _MOST_TO_CROSS_VALIDATE:
        firsts = [min(copies, default=place) for place, copies in enumerate(_copies(both, both))]
        distinct = list(dict.fromkeys(both[first] for first in firsts))
        if len(distinct) > 1:
            return Division(distinct, [], [one for one in both if one not in distinct])
    if not val:
        val = spread(train, max(_FEWEST_TO_VALIDATE_ON, len(train) // 10))
        taken = {train[place] for copies in _copies(val, train) for place in copies} | set(val)
        train = [one for one in train if one not in taken]
    if not train:
        say("All the photos are copies of one, so the score says nothing about others.")
        return Division(data.samples("train"), listed)
    return Division(train, val)


def _copies(samples: list[Sample], others: list[Sample]) -> list[list[int]]:
    return copies_among([one.photo for one in samples], [one.photo for one in others])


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
