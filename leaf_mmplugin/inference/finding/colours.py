"""Which colours are those of plants in this photo, learnt from examples of plant and of ground."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from leaf_mmplugin.inference.geometry import EVEN, LEVELS_A_LOGIT

__all__ = ["Colours", "colour_codes", "fit_colours"]

_DARK = 12  # the noise of darker levels would swamp their ratios
_LOG_UNIT = 255 / np.log(1 + 255 / _DARK)
_LOGS = np.rint(_LOG_UNIT * np.log1p(np.arange(256) / _DARK)).astype(np.uint8)
_RATIO = 110 / _LOG_UNIT
_TO_CODES = np.array([[0.3, 0.5, 0.2, 0], [-_RATIO, _RATIO, 0, 138], [0, _RATIO, -_RATIO, 102]])
_BINS = 32, 64, 64
_BLUR = 0.7  # in bins

# Examples are partly wrong: those of a leaf hold its holes, and those of the ground its teeth.
_GROUND_AMONG_PLANT, _PLANT_AMONG_GROUND = 0.12, 0.03
# What each class is granted of every colour. Stalks and spots vary more than the ground does.
_RARE_ON_PLANTS, _RARE_ON_GROUND = 1e-4, 2e-5
_SHADOW_SHARE, _DEEPEST_SHADOW = 0.1, 10  # of the ground, and in bins of lightness
_LEAST_VARIANCE, _MOST_LINEAR_ODDS = 4.0, 6


def colour_codes(rgb: np.ndarray) -> np.ndarray:
    """The logarithms of lightness, green to red and green to blue. Shade changes only the first."""
    return cv2.transform(cv2.LUT(rgb, _LOGS), _TO_CODES)


@dataclass(frozen=True)
class Colours:
    """`table` holds the log odds of plant against ground for each bin of the codes."""

    table: np.ndarray

    def levels(self, codes: np.ndarray) -> np.ndarray:
        """Each pixel's odds in a byte around EVEN."""
        table = cv2.Mat(EVEN + 0.5 + LEVELS_A_LOGIT * self.table, wrap_channels=False)
        return cv2.calcBackProject([codes], [0, 1, 2], table, [0, 256] * 3, 1)

    def odds(self, codes: np.ndarray) -> np.ndarray:
        return (self.levels(codes) - np.float32(EVEN + 0.5)) / LEVELS_A_LOGIT


def fit_colours(
    codes: np.ndarray, plant: np.ndarray, ground: np.ndarray, halfway: bool = False
) -> Colours:
    """The odds are the ratio of two histograms, from each of which the other's share is taken.

    That calls each blend of the two a plant. With `halfway`, half of the odds are those of
    Fisher's discriminant, which parts blends in their middle.
    """
    if not (plant.any() and ground.any()):
        return Colours(np.zeros(_BINS, np.float32))
    of_plant, of_ground = (_shares(codes, examples) for examples in (plant, ground))
    pure_plant = np.maximum(of_plant - _GROUND_AMONG_PLANT * of_ground, 0)
    pure_ground = np.maximum(of_ground - _PLANT_AMONG_GROUND * of_plant, 0)
    shaded = pure_ground + _SHADOW_SHARE * _darker(pure_ground)
    odds = np.log((pure_plant + _RARE_ON_PLANTS) / (shaded + _RARE_ON_GROUND))
    return Colours((odds + _discriminant(of_plant, of_ground)) / 2 if halfway else odds)


def _discriminant(*shares: np.ndarray) -> np.ndarray:
    rgb, means, spread = _colours_of_bins(), [], _LEAST_VARIANCE * np.eye(3)
    for one in map(np.ravel, shares):
        seen = np.flatnonzero(one)
        means.append(np.average(rgb[seen], 0, one[seen]))
        spread += np.cov(rgb[seen].T, aweights=one[seen], ddof=0) / 2
    way = np.linalg.solve(spread, means[0] - means[1])
    odds = cv2.transform(rgb[:, None], np.r_[way, -way @ np.mean(means, axis=0)][None])
    return odds.reshape(_BINS).clip(-_MOST_LINEAR_ODDS, _MOST_LINEAR_ODDS)


@cache
def _colours_of_bins() -> np.ndarray:
    codes = (np.indices(_BINS).reshape(3, -1).T + 0.5) * np.divide(256, _BINS) - 0.5
    logs = np.linalg.solve(_TO_CODES[:, :3], (codes - _TO_CODES[:, 3]).T).T
    return np.ascontiguousarray(_DARK * np.expm1(logs / _LOG_UNIT), np.float32)


def _shares(codes: np.ndarray, examples: np.ndarray) -> np.ndarray:
    # With lightness last, OpenCV takes its bins for the channels of a picture.
    bins = [*_BINS[1:], _BINS[0]]
    counts = cv2.calcHist([codes], [1, 2, 0], examples.view(np.uint8), bins, [0, 256] * 3)
    rows = cv2.GaussianBlur(np.array(counts), (5, 5), _BLUR).reshape(-1, _BINS[0])
    smooth = cv2.transpose(cv2.GaussianBlur(rows, (5, 1), _BLUR)).reshape(_BINS)
    return smooth / smooth.sum()


def _darker(shares: np.ndarray) -> np.ndarray:
    rows = shares.reshape(_BINS[0], -1)
    spread = cv2.blur(rows, (1, _DEEPEST_SHADOW), anchor=(0, 0), borderType=cv2.BORDER_CONSTANT)
    return spread.reshape(_BINS)
