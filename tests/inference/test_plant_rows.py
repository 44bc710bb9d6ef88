"""From plant pixels to rows."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaf_mmplugin.core.segmentation import Leaf, Segmentation
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.finding.plant_rows import as_plants, plant_rows
from leaf_mmplugin.inference.pipeline import Pipeline

GRID = [(100 + 200 * column, 100 + 200 * row) for row in range(3) for column in range(4)]


def rosettes(centres, radii=None, shape=(600, 800)):
    mask = np.zeros(shape, np.uint8)
    for (x, y), radius in zip(centres, radii or [60] * len(centres), strict=True):
        for degrees in range(0, 360, 60):
            tip = x + 1j * y + 0.65 * radius * np.exp(1j * np.radians(degrees))
            cv2.ellipse(mask, ((tip.real, tip.imag), (0.7 * radius, 0.4 * radius), degrees), 1, -1)
            cv2.line(mask, (int(x), int(y)), (round(tip.real), round(tip.imag)), 1, 2)
    return mask


def grass(shape=(600, 800)):
    rng, mask = np.random.default_rng(0), np.zeros(shape, np.uint8)
    for _ in range(150):
        foot = np.array([rng.integers(shape[1]), shape[0] // 4 * rng.choice([1, 3])])
        cv2.line(mask, foot.tolist(), (foot + rng.integers(-90, 90, 2)).tolist(), 1, 3)
    return mask


@pytest.mark.parametrize("scale", [1, 4])
def test_a_tray_has_a_row_for_each_plant_in_reading_order(scale):
    rng = np.random.default_rng(0)
    centres = np.delete(GRID + rng.integers(-15, 15, (12, 2)), 5, axis=0) * scale
    radii = scale * np.array([70, 50, 60, 15, 75, 40, 65, 55, 70, 45, 60])
    mask = rosettes(centres, list(radii), (600 * scale, 800 * scale))
    cv2.circle(mask, (centres[0] + (0, 75 * scale)).tolist(), 8 * scale, 1, -1)  # a loose leaf
    mask[5, 400] = 1
    found = plant_rows(mask)
    assert [found.objects[y, x] for x, y in centres] == [row.number for row in found.leaves]
    assert [row.number for row in found.leaves] == list(range(1, 12))
    assert found.objects[centres[0][1] + 75 * scale, centres[0][0]] == 1
    assert {row.number: row.doubts for row in found.leaves if row.doubts} == {
        4: ("may be a weed or a piece of a plant",)
    }


def test_plants_of_a_tray_that_touch_or_are_cut_off_are_noted():
    found = plant_rows(rosettes([(145, 100), (255, 100), *GRID[2:-1], (760, 500)]))
    assert {row.number: row.doubts for row in found.leaves if row.doubts} == {
        1: ("may be plants that touch",),
        11: ("cut off",),
    }


@pytest.mark.parametrize(
    "mask",
    [
        grass(),
        rosettes([(x, y) for x in (150, 400, 650) for y in range(30, 600, 60)], [18] * 30),
        rosettes(np.random.default_rng(0).uniform(20, (780, 580), (40, 2)), [16] * 40),
        rosettes([(400, 300)], [250]),
    ],
    ids=["sward", "crop rows", "weeds", "one plant"],
)
def test_a_field_has_one_row(mask):
    assert len(plant_rows(mask).leaves) == 1


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 119), st.integers(0, 89), st.integers(0, 14)), max_size=9))
def test_rows_share_out_all_plant_pixels(discs):
    mask = np.zeros((90, 120), np.uint8)
    for x, y, radius in discs:
        cv2.circle(mask, (x, y), radius, 1, -1)
    found = plant_rows(mask)
    assert np.array_equal(found.objects > 0, mask > 0)
    assert [row.number for row in found.leaves] == list(range(1, found.objects.max() + 1))
    for row in found.leaves:
        ys, xs = np.nonzero(found.objects == row.number)
        assert row.box == (xs.min(), ys.min(), xs.max() + 1, ys.max() + 1)


def test_another_model_s_leaves_become_plants():
    objects = np.zeros((100, 200), np.uint8)
    objects[30:60, 130:160], objects[30:60, 30:40], objects[30:60, 40:60] = 1, 2, 3
    leaves = [
        Leaf(1, 1, None, (130, 30, 160, 60)),
        Leaf(2, 2, 0.6, (30, 30, 40, 60), ("odd",)),
        Leaf(3, 3, 0.9, (40, 30, 60, 60)),
    ]
    leafy = Segmentation(objects.copy(), objects, leaves, "its own")
    pipeline = Pipeline([*"-abc"], "species", lambda photos, _: [leafy])
    (found,) = replace(pipeline, finish=as_plants)([Photo(np.zeros((100, 200, 3), np.uint8))])
    assert np.array_equal(found.mask, objects > 0) and found.method == "its own"
    assert found.leaves == [
        Leaf(1, 1, pytest.approx(0.8), (30, 30, 60, 60), ("odd",)),
        Leaf(2, 1, None, (130, 30, 160, 60)),
    ]
    assert as_plants(replace(leafy, mask=0 * objects, objects=0 * objects, leaves=[])).leaves == []
