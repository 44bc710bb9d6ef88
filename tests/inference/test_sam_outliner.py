"""Outlining with a stand-in for SAM that goes by colour, and choosing among the outlines."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaf_mmplugin.core.regions import leaf_boxes
from leaf_mmplugin.core.segmentation import Leaf, Segmentation
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.finding.sam_outliner import SamOutliner
from leaf_mmplugin.inference.finding.windows import windows_for
from leaf_mmplugin.inference.pipeline import Candidate, Pipeline
from leaf_mmplugin.inference.sam import Sam, clicks_inside
from leaf_mmplugin.inference.selection import main_leaf_of, with_hidden_noted
from leaf_mmplugin.inference.stalks import with_stalks_joined


def drawn(size, ellipses):
    """Green leaves on black, each with a red level of its own, and their numbers."""
    objects = np.zeros(size[::-1], np.uint8)
    for number, (centre, axes, angle) in enumerate(ellipses, start=1):
        cv2.ellipse(objects, centre, axes, angle, 0, 360, number, -1)
    rgb = np.dstack([objects * 37 * (objects > 0), 200 * (objects > 0), 0 * objects])
    return Photo(rgb.astype(np.uint8)), objects


def sam(quality=0.95):
    """It answers with the green piece at the prompt's last point, or in the middle of a box."""

    def decoder(pixels, points, labels):
        green = cv2.resize(pixels[0, ..., 1], (112, 112), interpolation=cv2.INTER_AREA)
        _, pieces = cv2.connectedComponents((green > 100).astype(np.uint8))
        x, y = ((points[0, -1] if labels[0, -1] == 1 else points[0].mean(0)) / 4).astype(int)
        own = cv2.dilate((pieces == pieces[y, x]).astype(np.uint8), np.ones((3, 3)))
        odds = (green * own - np.float32(100)) / 10
        return [np.array([[odds] * 4]), np.full((1, 4), quality)]

    return SamOutliner(Sam(lambda pixels: [pixels], decoder, 448))


def rough(true):
    """A finder that gives the one leaf at an eighth of the size."""
    box = left, top, right, bottom = leaf_boxes(true)[1]
    mask = cv2.resize(true[top:bottom, left:right], None, fx=1 / 8, fy=1 / 8) > 0
    return lambda _: [[Candidate(box, mask)]]


def run(finder, photo, outliner=None):
    return Pipeline(["background", "leaf"], "species", outliner or sam(), finder)([photo])[0]


def iou(one, other):
    return (one & other).sum() / (one | other).sum()


@pytest.mark.parametrize(
    ("size", "ellipse"),
    [
        ((256, 256), ((120, 130), (90, 50), 30)),
        ((1500, 2100), ((900, 1000), (500, 260), 100)),
        ((3000, 1000), ((2100, 420), (130, 70), 10)),
    ],
)
def test_a_rough_mask_lands_on_the_photos_own_pixels(size, ellipse):
    photo, true = drawn(size, [ellipse])
    found = run(rough(true), photo)
    assert iou(found.mask > 0, true > 0) > 0.98
    assert np.argwhere(found.mask).mean(0) == pytest.approx(ellipse[0][::-1], abs=1)
    assert [(leaf.box, leaf.doubts) for leaf in found.leaves] == [
        (leaf_boxes(found.objects)[1], ())
    ]


def test_sam_takes_bare_boxes_and_gives_a_leaf_once():
    photo, true = drawn((800, 600), [((250, 300), (150, 90), 40), ((620, 250), (100, 60), 0)])
    first, second = leaf_boxes(true).values()
    found = run(lambda _: [[Candidate(first), Candidate(second), Candidate(first)]], photo)
    assert len(found.leaves) == 2 and iou(found.mask > 0, true > 0) > 0.98


def test_doubts_come_from_disagreement_and_from_sams_own_estimate():
    photo, true = drawn((400, 400), [((200, 200), (150, 90), 0)])
    box = left, top, right, bottom = leaf_boxes(true)[1]
    whole = Candidate(box, true[top:bottom, left:right] > 0)
    half = Candidate((left, top, 200, bottom), true[top:bottom, left:200] > 0)
    doubts = [
        run(lambda _, one=one: [[one]], photo, sam(quality)).leaves[0].doubts
        for one, quality in ((whole, 0.95), (whole, 0.5), (half, 0.95))
    ]
    assert doubts == [
        (),
        ("the outliner is unsure",),
        ("two methods disagree on the outline",),
    ]


def test_a_real_hole_stays_open():
    photo, true = drawn((400, 400), [((200, 200), (160, 110), 0)])
    cv2.circle(photo.pixels(), (150, 200), 20, (0, 0, 0), -1)
    found = run(rough(true), photo)
    assert np.sum(
        (true > 0) & (found.mask == 0) & (np.abs(np.arange(400) - 150) < 25)
    ) == pytest.approx(np.pi * 400, 0.2)


boxes = st.builds(
    lambda x, y, w, h: (x, y, min(x + w, 3000), min(y + h, 2000)),
    *(st.integers(*ends) for ends in ((0, 2999), (0, 1999), (1, 900), (1, 900))),
)


@given(st.lists(boxes, max_size=40), st.integers(1, 12), st.integers(0, 2500))
def test_each_box_lies_whole_in_the_one_window_that_is_for_it(some, most, least_side):
    windows = windows_for(some, (0, 0, 3000, 2000), 0.3, 8, least_side, most)
    assert len(windows) <= most
    assert sorted(place for _, group in windows for place in group) == list(range(len(some)))
    for (left, top, right, bottom), group in windows:
        assert 0 <= left < right <= 3000 and 0 <= top < bottom <= 2000
        for box in (some[place] for place in group):
            assert left <= box[0] and top <= box[1] and box[2] <= right and box[3] <= bottom


@given(st.integers(0, 10_000), st.integers(1, 5))
def test_clicks_fall_on_the_mask(seed, count):
    mask = cv2.blur(np.random.default_rng(seed).random((40, 60)), (7, 7)) > 0.52
    clicks = clicks_inside(mask, (100, 50, 280, 130), count)
    assert len(clicks) == count
    assert all(mask[int((y - 50) / 2), int((x - 100) / 3)] for x, y, _ in clicks)


def as_found(objects):
    leaves = [Leaf(number, 1, None, box) for number, box in leaf_boxes(objects).items()]
    return Segmentation((objects > 0).astype(np.uint8), objects, leaves)


def test_only_the_leaf_behind_is_called_hidden():
    ellipses = [((200, 200), (150, 80), 0), ((220, 110), (100, 55), 90), ((200, 345), (120, 64), 0)]
    found = with_hidden_noted(as_found(drawn((400, 420), ellipses)[1]))
    assert [leaf.doubts for leaf in found.leaves] == [("partly hidden by another leaf",), (), ()]


def test_of_several_leaves_the_main_one_is_the_large_one_near_the_middle():
    _, objects = drawn((900, 600), [((90, 90), (85, 80), 0), ((470, 310), (90, 60), 0)])
    found = main_leaf_of(as_found(objects))
    assert np.array_equal(found.objects, objects == 2) and np.array_equal(found.mask, objects == 2)
    assert [(leaf.number, leaf.doubts) for leaf in found.leaves] == [(1, ())]
    _, twins = drawn((900, 600), [((300, 300), (90, 60), 0), ((600, 300), (90, 60), 0)])
    assert main_leaf_of(as_found(twins)).leaves[0].doubts == ("another leaf may be the main one",)


def test_a_stalk_joins_its_blade_but_a_small_leaf_and_a_loose_needle_do_not():
    shapes = [
        ((200, 200), (120, 90), 0),
        ((365, 200), (45, 3), 0),
        ((200, 308), (25, 18), 0),
        ((100, 380), (45, 3), 0),
    ]
    _, objects = drawn((420, 400), shapes)
    found = with_stalks_joined(as_found(objects))
    assert np.array_equal(found.objects, np.array([0, 1, 1, 2, 3])[objects])
    assert [leaf.box for leaf in found.leaves] == list(leaf_boxes(found.objects).values())
