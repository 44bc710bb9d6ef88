"""The check of an int8 copy, on photos whose scores follow from their counts of pixels."""

import numpy as np
import pytest

from leaf_mmplugin.deploy.int8_marks import Mark, change_from
from leaf_mmplugin.measure.scores import Comparison


def photo(true=1, named=None, lost=0, classes=2, leaves=1, bf=1.0, doubted=False):
    """10,000 pixels each of background and leaf."""
    matrix = np.zeros((classes, classes), int)
    matrix[0, 0], matrix[true, named or true], matrix[true, 0] = 10_000, 10_000 - lost, lost
    scores = np.where(matrix.any(axis=0) & matrix.any(axis=1), bf, np.nan)
    return Mark(Comparison(matrix, scores), leaves, doubted)


BEFORE = [photo(lost=500)] * 50


def test_the_change_is_that_of_the_scores():
    change = change_from([photo()] * 50, [photo(lost=100)] * 50, species=False)
    assert change.worst_iou == pytest.approx(-1)
    assert change.miou == pytest.approx(100 * (0.99 + 1 / 1.01) / 2 - 100)


@pytest.mark.parametrize(
    ("after", "harmless"),
    [
        ([photo(lost=510)] * 50, True),
        ([photo(lost=0)] * 50, True),
        ([photo(lost=530)] * 50, False),
        ([photo(lost=330), photo(lost=730)] * 25, True),  # the same loss, but it may be chance
        ([photo(lost=4000), *BEFORE[1:]], False),  # chance excuses only so much
        ([photo(lost=500, bf=0.99)] * 50, False),
        ([photo(lost=500, bf=0.6), *BEFORE[1:]], True),  # as when one tiny lesion is lost
        ([photo(lost=500, bf=0.6)] * 4 + BEFORE[4:], False),
        ([photo(lost=500, leaves=3), *BEFORE[1:]], False),
    ],
)
def test_only_a_loss_beyond_chance_refuses_a_copy(after, harmless):
    assert change_from(BEFORE, after, species=False).is_harmless == harmless


@pytest.mark.parametrize("doubted", [(False, False), (True, False), (False, True), (True, True)])
def test_a_leaf_may_change_its_species_only_if_it_is_noted_as_doubtful(doubted):
    others = [photo(species, classes=41) for species in range(2, 41)]
    before = [photo(1, classes=41, doubted=doubted[0]), *others]
    after = [photo(1, named=2, classes=41, doubted=doubted[1]), *others]
    assert change_from(before, after, species=True).is_harmless == all(doubted)


def test_one_photos_outline_does_not_decide_for_its_species():
    before = [photo(species, classes=41) for species in range(1, 41)]
    after = [photo(1, lost=200, classes=41), *before[1:]]
    assert change_from(before, after, species=True).is_harmless
    assert not change_from(before, after, species=False).is_harmless
