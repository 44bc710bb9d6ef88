"""How far a score could move on other photos of the same kind: 95% intervals of mIoU.

They come from Rubin's Bayesian bootstrap over photos. Each photo is a confusion matrix, with the
true classes in its rows.
"""

import numpy as np

__all__ = ["miou_interval", "paired_interval"]

_DRAWS = 2000
_TAILS = 2.5, 97.5
_UNSEEN_PHOTOS = 0.5  # as in Jeffreys' interval for a share


def miou_interval(matrices: np.ndarray, species: bool = False) -> tuple[float, float]:
    """In points. A few photos may all have gone well by luck, which no resampling of them shows.

    So the upper end allows for half an unseen photo that is perfect, and the lower end for half a
    photo whose leaves are all missed or, among several `species`, all misnamed.
    """
    random, matrices = np.random.default_rng(0), np.asarray(matrices, float)
    weights = random.exponential(size=(_DRAWS, len(matrices)))
    unseen = random.gamma(_UNSEEN_PHOTOS, size=(_DRAWS, 1))
    right, true, predicted = (weights @ part for part in _margins(matrices))
    usual = matrices.sum(axis=2).mean(axis=0)
    background = np.arange(len(usual)) == 0
    true = true + unseen * usual
    taken_for = usual.sum() * background
    if species and len(usual) > 2:
        taken_for = np.r_[usual[0], np.roll(usual[1:], 1)]
    worst = _miou(right + unseen * usual * background, true, predicted + unseen * taken_for)
    best = _miou(right + unseen * usual, true, predicted + unseen * usual)
    return float(np.percentile(worst, _TAILS[0])), float(np.percentile(best, _TAILS[1]))


def paired_interval(matrices: np.ndarray, baseline_matrices: np.ndarray) -> tuple[float, float]:
    """Of the points by which one model leads another on the same photos."""
    weights = np.random.default_rng(0).exponential(size=(_DRAWS, len(matrices)))
    ours, theirs = (
        _miou(*(weights @ part for part in _margins(np.asarray(one, float))))
        for one in (matrices, baseline_matrices)
    )
    low, high = np.percentile(ours - theirs, _TAILS)
    return float(low), float(high)


def _margins(matrices: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return np.diagonal(matrices, axis1=1, axis2=2), matrices.sum(axis=2), matrices.sum(axis=1)


def _miou(right: np.ndarray, true: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return 100 * np.nanmean(right / (true + predicted - right), axis=1)
