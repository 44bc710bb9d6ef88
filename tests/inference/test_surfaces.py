"""`predict` without a model or options, on drawn scenes whose leaves are known."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaf_mmplugin.core.notes import Code
from leaf_mmplugin.core.regions import leaf_boxes
from leaf_mmplugin.core.segmentation import Leaf, Segmentation, reading_order
from leaf_mmplugin.deploy.choice import choose_pipeline
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.finding.edge import CLEAR_CONTRAST, ColourEdge
from leaf_mmplugin.sample.leaves import SPECIES, draw_leaf, mottle
from leaf_mmplugin.sample.lights import LIGHTS
from leaf_mmplugin.sample.surfaces import DIFFICULTIES, Table, draw_table

SEEDS = 2, 3
# Of the area and of each leaf's IoU. The small network loses some stalks and needles.
LIMITS = {"DINOv2": (0.02, 0.85), "small network": (0.06, 0.3)}


@cache
def pipeline(network, find):
    """It looks for the large weights at its first photo."""
    return choose_pipeline(None, find=find, device="cpu")


@pytest.fixture(params=["small network", "DINOv2"])
def segment(request):
    if request.param == "DINOv2":
        request.getfixturevalue("large_weights")

    def run(rgb, find="leaves"):
        (found,) = pipeline(request.param, find)([Photo(rgb)])
        assert found.method.startswith(request.param)
        return found

    return run


def codes(found):
    return {note.code for one in (found, *found.leaves) for note in one.doubts}


def scene(*ellipses, size=(600, 800), colour=(50, 115, 45), surface=235):
    """Each ellipse is its centre, half axes and angle. Gives the photo and the leaves' pixels."""
    mask = np.zeros(size, np.uint8)
    for centre, axes, angle in ellipses:
        cv2.ellipse(mask, centre, axes, angle, 0, 360, 1, -1)
    tissue = np.multiply(colour, 1 + 0.06 * mottle(np.random.default_rng(0), size, 80))
    return np.where(mask[..., None], tissue, surface).astype(np.uint8), mask > 0


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("difficulty", DIFFICULTIES)
def test_each_leaf_is_found_once_with_its_area(difficulty, seed, segment):
    table = draw_table(difficulty, seed)
    found = segment(table.rgb)
    missed = int(table.objects.max()) - len(found.leaves)
    assert 0 <= missed <= table.objects.max() // 100 + (Code.LEFT_OUT in codes(found))
    slack, least_iou = LIMITS[found.method.removesuffix(" and SAM")]
    assert np.count_nonzero(found.mask) == pytest.approx(
        np.count_nonzero(table.objects), slack + missed / table.objects.max()
    )
    assert np.array_equal(found.mask > 0, found.objects > 0)
    for leaf in found.leaves[:12]:
        own = found.objects == leaf.number
        x, y, width, height = cv2.boundingRect(own.view(np.uint8))
        assert leaf.box == (x, y, x + width, y + height)
        true = table.objects == np.bincount(table.objects[own])[1:].argmax() + 1
        assert (own & true).sum() / (own | true).sum() > least_iou


@pytest.mark.parametrize("size", [(600, 800), (1301, 1703), (2500, 3301)])
def test_a_sharp_outline_is_found_to_the_pixel_at_any_size(size, segment):
    rgb, true = scene(((size[1] - 150, size[0] - 90), (size[1] // 4, size[0] // 7), 30), size=size)
    found = segment(rgb)
    assert np.count_nonzero((found.mask > 0) != true) <= 2
    assert not codes(found)


@pytest.mark.parametrize("colour", [(215, 120, 35), (150, 35, 40), (205, 180, 120), (80, 40, 85)])
def test_an_autumn_leaf_is_a_leaf_without_a_note(colour, segment):
    table = Table(rng := np.random.default_rng(colour), np.full((1100, 1500, 3), 240, np.float32))
    table.lay(*draw_leaf(rng, SPECIES[0], 420), 400, 550)
    table.lay(*draw_leaf(rng, replace(SPECIES[1], rgb=colour), 420), 1050, 550)
    found = segment(table.rgb.clip(0, 255).astype(np.uint8))
    assert np.bincount(found.objects.ravel()) == pytest.approx(
        np.bincount(table.objects.ravel()), 0.02
    )
    assert not codes(found)


@pytest.mark.parametrize("light", LIGHTS)
def test_another_light_gives_the_same_leaves(light, segment):
    table = draw_table("shadows", 4)
    first, second = (
        np.bincount(segment(one).objects.ravel()) for one in (table.rgb, LIGHTS[light](table.rgb))
    )
    assert second == pytest.approx(first, 0.02)


@pytest.mark.parametrize("segment", ["DINOv2"], indirect=True)
def test_leaves_that_touch_at_their_sides_are_parted_and_say_so(segment):
    rgb, true = scene(((300, 300), (70, 200), 0), ((438, 310), (70, 190), 0))
    found = segment(rgb)
    areas = np.bincount(found.objects.ravel())[1:]
    assert areas == pytest.approx([np.pi * 70 * 200, np.pi * 70 * 190], 0.02)
    assert areas.sum() == pytest.approx(true.sum(), 0.002)
    assert codes(found) == {Code.PARTED}


def test_a_sheet_on_a_dark_table_is_no_leaf(segment):
    rgb, true = scene(((400, 300), (60, 120), 20))
    sheet = np.zeros(true.shape, np.uint8)
    cv2.fillPoly(sheet, [np.array([[180, 70], [640, 90], [660, 530], [160, 510]])], 1)
    rgb[sheet == 0] = 60, 40, 25
    assert np.array_equal(segment(rgb).mask > 0, true)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_label_and_a_frame_in_the_dark_have_no_leaf(seed, segment):
    dark = (
        np.random.default_rng(seed).normal(4 * seed, seed, (480, 640, 3)).clip(0).astype(np.uint8)
    )
    card = cv2.putText(np.full_like(dark, 235), f"Plot {seed}", (60, 280), seed, 4, (20, 20, 20), 9)
    assert segment(dark).leaves == []
    assert all(Code.SMALL_NETWORK() in leaf.doubts for leaf in segment(card).leaves)


@given(st.integers(1, 5), st.integers(1, 5), st.randoms())
def test_rows_of_uneven_leaves_are_read_from_left_to_right(rows, columns, dice):
    def box(row, column):
        x, y, reach = 100 * column, 100 * row + dice.randint(-8, 8), dice.randint(20, 40)
        return x - 30, y - reach, x + 30, y + reach

    in_order = [box(row, column) for row in range(rows) for column in range(columns)]
    shuffled = dice.sample(in_order, len(in_order))
    assert [shuffled[place] for place in reading_order(shuffled)] == in_order


def test_a_tan_spot_is_leaf_and_a_hole_of_two_millimetres_is_not(segment):
    rgb, true = scene(((1240, 1750), (500, 1100), 0), size=(3508, 2480))  # A4 at 300 dpi
    cv2.circle(rgb, (1240, 1400), 60, (222, 208, 185), -1)
    cv2.circle(rgb, (1240, 2000), 12, (235, 235, 235), -1)
    assert np.array_equal(segment(rgb).mask > 0, true & (rgb[..., 2] != 235))


def test_the_edge_slot_corrects_only_the_listed_leaves_and_only_where_colour_is_clear():
    rgb, true = scene(((400, 600), (300, 200), 20), ((1200, 600), (300, 200), 0), size=(1200, 1600))
    rough = cv2.dilate(true.view(np.uint8), np.ones((5, 5), np.uint8))
    rough[:, 800:] *= 2

    def refined(photo):
        found = Segmentation(
            3 * (rough > 0).view(np.uint8), rough.copy(), [Leaf(1, 3, 0.9, leaf_boxes(rough)[1])]
        )
        return ColourEdge(2, CLEAR_CONTRAST)(Photo(photo), found).mask

    assert np.array_equal(refined(rgb), 3 * (true | (rough == 2)))
    rgb[~true] = 55, 120, 50
    assert np.array_equal(refined(rgb), 3 * (rough > 0))


def test_leaves_on_ruled_paper_stay_apart_and_leave_the_lines_out(segment):
    rgb, true = scene(*(((200 + 200 * place, 300), (60, 170), 10) for place in range(3)))
    rgb[::40][~true[::40]] = 90, 90, 110
    found = segment(rgb)
    assert len(found.leaves) == 3
    assert np.count_nonzero(found.mask) == pytest.approx(true.sum(), 0.01)


def test_a_leaf_beyond_the_edge_of_a_shadow_is_found(segment):
    rgb, true = scene(*(((130 + 260 * place, 300), (60, 170), 10) for place in range(3)))
    rgb[:, 260:] = rgb[:, 260:] * 0.55
    assert np.count_nonzero(segment(rgb).mask) == pytest.approx(true.sum(), 0.01)


@pytest.mark.parametrize("segment", ["DINOv2"], indirect=True)
def test_writing_in_a_grey_scan_is_no_leaf(segment):
    table = draw_table("grey scan", 2)
    found = segment(cv2.putText(table.rgb, "Quercus 128", (100, 1040), 0, 3, (20, 20, 20), 6))
    assert len(found.leaves) == table.objects.max() and not found.mask[940:].any()
