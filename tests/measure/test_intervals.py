import numpy as np
import pytest
from scipy.stats import beta

from leaf_mmplugin.measure.intervals import miou_interval, paired_interval


def miou(matrices):
    total = matrices.sum(axis=0)
    return 100 * np.mean(np.diag(total) / (total.sum(0) + total.sum(1) - np.diag(total)))


def photos(random, count, wrong_share=0.06):
    """One leaf of one of three species on each, which is now and then taken for the next."""
    matrices = np.zeros((count, 4, 4))
    for place, matrix in enumerate(matrices):
        species, area = 1 + place % 3, random.uniform(2000, 4000)
        named = 1 + species % 3 if random.random() < wrong_share else species
        lost, gained = random.exponential(0.02 * area, 2)
        matrix[species, [named, 0]] = area - lost, lost
        matrix[0, [named, 0]] = gained, 10000 - area - gained
    return matrices


@pytest.mark.parametrize("count", [10, 100])
def test_photos_without_a_fault_leave_the_doubt_of_a_beta_distribution(count):
    missed = beta.ppf(0.975, 0.5, count)
    expected = 100 * ((1 - missed) + 1 / (1 + missed)) / 2
    low, high = miou_interval(np.tile(np.eye(2), (count, 1, 1)))
    assert 100 - low == pytest.approx(100 - expected, rel=0.15)
    assert high == pytest.approx(100)


def test_twenty_leaves_that_are_named_rightly_allow_for_jeffreys_share_of_wrong_names():
    matrices = [np.diag(np.eye(6)[0] + np.eye(6)[1 + place % 5]) for place in range(20)]
    wrong = beta.ppf(0.975, 0.5, 20)
    expected = 100 * (1 + 5 * (1 - wrong) / (1 + wrong)) / 6
    assert miou_interval(matrices, species=True)[0] == pytest.approx(expected, abs=3)


@pytest.mark.parametrize("count", [18, 120])
def test_the_interval_covers_the_score_of_all_such_photos(count):
    random = np.random.default_rng(0)
    truth = miou(photos(random, 9000))
    lows, highs = np.transpose([miou_interval(photos(random, count)) for _ in range(60)])
    assert np.mean((lows <= truth) & (truth <= highs)) >= 0.9
    assert np.mean(highs - lows) < 170 / np.sqrt(count)


def test_pairing_shows_a_small_steady_lead_among_photos_that_differ_much():
    ours = photos(np.random.default_rng(1), 30, wrong_share=0.2)
    theirs = ours.copy()
    theirs[:, 1:, 0] += 0.01 * ours[:, 1:, 1:].sum(axis=2)
    theirs[:, 1:, 1:] *= 0.99
    low, high = paired_interval(ours, theirs)
    assert 0 < low < miou(ours) - miou(theirs) < high < 1.5
    assert paired_interval(theirs, ours) == pytest.approx((-high, -low))
    assert paired_interval(ours, ours) == (0, 0)
