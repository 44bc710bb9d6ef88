"""Scores of single leaves: were they told apart, counted and named rightly?"""

from dataclasses import dataclass

import numpy as np

from leaf_mmplugin.measure.scores import count_pairs

__all__ = ["LeafComparison", "compare_leaves", "summarise_leaves"]


@dataclass(frozen=True)
class LeafComparison:
    symmetric_best_dice: float
    predicted_count: int
    true_count: int
    rightly_named: int


def compare_leaves(
    predicted: tuple[np.ndarray, np.ndarray], true: tuple[np.ndarray, np.ndarray]
) -> LeafComparison:
    """Each side is (class mask, leaf numbers).

    Symmetric best Dice is that of the CVPPP leaf segmentation challenge. A true leaf is rightly
    named if a predicted leaf of its main class matches it with a Dice of at least a half.
    """
    found, wanted = predicted[1].astype(np.uint16), true[1].astype(np.uint16)
    shared = count_pairs(wanted, found, (int(wanted.max()) + 1, int(found.max()) + 1))
    true_areas, found_areas = shared.sum(axis=1), shared.sum(axis=0)
    rows, columns = np.flatnonzero(true_areas[1:]) + 1, np.flatnonzero(found_areas[1:]) + 1
    if not len(rows) or not len(columns):
        return LeafComparison(float(len(rows) == len(columns)), len(columns), len(rows), 0)
    dice = 2 * shared[np.ix_(rows, columns)] / np.add.outer(true_areas[rows], found_areas[columns])
    same_class = np.equal.outer(
        _main_classes(true[0], wanted)[rows], _main_classes(predicted[0], found)[columns]
    )
    return LeafComparison(
        float(min(dice.max(axis=0).mean(), dice.max(axis=1).mean())),
        len(columns),
        len(rows),
        int(((dice >= 0.5) & same_class).any(axis=1).sum()),
    )


def _main_classes(mask: np.ndarray, objects: np.ndarray) -> np.ndarray:
    return count_pairs(objects, mask.astype(np.uint16), (int(objects.max()) + 1, 255)).argmax(1)


def summarise_leaves(photos: list[LeafComparison]) -> dict[str, float]:
    """Mean symmetric best Dice and leaf accuracy in percent; the mean absolute count error."""
    leaves = max(1, sum(photo.true_count for photo in photos))
    return {
        "SBD": 100 * float(np.mean([photo.symmetric_best_dice for photo in photos])),
        "countError": float(np.mean([abs(one.predicted_count - one.true_count) for one in photos])),
        "leafAcc": 100 * sum(photo.rightly_named for photo in photos) / leaves,
    }
