import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from leaf_mmplugin.core.labels import count_classes, paint

IDS = st.sampled_from([0, 1, 2, 7, 254, 255])
SHAPES = st.tuples(st.integers(1, 5), st.integers(1, 5))


@given(arrays(np.uint8, SHAPES, elements=IDS), st.lists(IDS))
def test_counts_are_numpys_whichever_classes_are_likely(mask, likely):
    counts = np.bincount(mask.ravel())
    assert count_classes(mask, likely) == {n: c for n, c in enumerate(counts) if n and c}


@pytest.mark.parametrize(("kind", "label"), [("u1", 0), ("u1", 1), ("u1", 255), ("u2", 300)])
def test_painting_a_window_is_numpys_assignment(kind, label):
    random = np.random.default_rng(0)
    for height, width in itertools.product([1, 2, 3, 4, 5, 40], repeat=2):
        found, expected = np.full((2, 48, 48), 9, kind)
        window, where = np.s_[1 : 1 + height, 2 : 2 + width], random.random((height, width)) < 0.7
        expected[window][where] = label
        paint(found[window], label, where.view(np.uint8))
        assert np.array_equal(found, expected), (height, width)
