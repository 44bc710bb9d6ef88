"""The surface method, on drawn scenes whose leaves are known."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from leaf_mmplugin.inference.surface.finder import SurfaceFinder, surface_pipeline

from leaf_mmplugin.core.regions import leaf_boxes
from leaf_mmplugin.core.segmentation import Leaf, Segmentation, reading_order
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.finding.edge import ColourEdge
from leaf_mmplugin.sample.leaves import mottle
from leaf_mmplugin.sample.surfaces import DIFFICULTIES, draw_table


def segment(rgb):
    return surface_pipeline(insist=True)([Photo(rgb)])[0]


def doubts(found):
    return {doubt for leaf in found.leaves for doubt in leaf.doubts}


def scene(*ellipses, size=(600, 800), colour=(50, 115, 45), surface=235):
    """Each ellipse is its centre, half axes and angle. Gives the photo and the leaves' pixels."""
    mask = np.zeros(size, np.uint8)
    for centre, axes, angle in ellipses:
        cv2.ellipse(mask, centre, axes, angle, 0, 360, 1, -1)
    tissue = np.multiply(colour, 1 + 0.06 * mottle(np.random.default_rng(0), size, 80))
    return np.where(mask[..., None], tissue, surface).astype(np.uint8), mask > 0


@pytest.mark.parametrize("difficulty", DIFFICULTIES)
def test_each_leaf_is_found_once_with_its_area(difficulty):
    table = draw_table(difficulty, seed=0)
    found = segment(table.rgb)
    assert len(found.leaves) == table.objects.max()
    assert np.count_nonzero(found.mask) == pytest.approx(np.count_nonzero(table.objects), 0.02)
    assert np.array_equal(found.mask > 0, found.objects > 0)
    for leaf in found.leaves[:12]:
        own = found.objects == leaf.number
        x, y, width, height = cv2.boundingRect(own.view(np.uint8))
        assert leaf.box == (x, y, x + width, y + height)
        true = table.objects == np.bincount(table.objects[own])[1:].argmax() + 1
        assert (own & true).sum() / (own | true).sum() > 0.85


@pytest.mark.parametrize("size", [(600, 800), (1301, 1703), (2500, 3301)])
def test_a_sharp_outline_is_found_to_the_pixel_at_any_size(size):
    rgb, true = scene(((size[1] - 150, size[0] - 90), (size[1] // 4, size[0] // 7), 30), size=size)
    found = segment(rgb)
    assert np.count_nonzero((found.mask > 0) != true) <= 2
    assert doubts(found) == set()


def test_leaves_that_touch_at_their_sides_are_parted_and_say_so():
    rgb, true = scene(((300, 300), (70, 200), 0), ((438, 310), (70, 190), 0))
    found = segment(rgb)
    areas = np.bincount(found.objects.ravel())[1:]
    assert areas == pytest.approx([np.pi * 70 * 200, np.pi * 70 * 190], 0.02)
    assert areas.sum() == pytest.approx(true.sum(), 0.001)
    assert doubts(found) == {"parted from a leaf that it touches"}


def test_leaves_that_cross_are_doubted_among_their_like():
    apart = [((80 + 110 * place, 120), (35, 90), 0) for place in range(5)]
    found = segment(scene(*apart, ((400, 420), (35, 90), 0), ((400, 420), (35, 90), 70))[0])
    assert [leaf.doubts for leaf in found.leaves] == [()] * 5 + [("may be leaves that overlap",)]


def test_a_blurred_outline_is_doubted():
    rgb, _ = scene(((400, 300), (250, 130), 0))
    rgb[:, 400:] = cv2.GaussianBlur(rgb, (0, 0), 12)[:, 400:]
    assert "weak contrast along the outline" in doubts(segment(rgb))


def test_a_leaf_shaped_thing_that_is_left_out_is_noted():
    rgb, true = scene(((200, 300), (80, 200), 0))
    grey, other = scene(((550, 300), (80, 200), 0), colour=(70, 70, 70))
    rgb[other] = grey[other]
    found = segment(rgb)
    assert np.array_equal(found.mask > 0, true)
    assert doubts(found) == {"something leaf-like nearby is left out"}


def test_a_sheet_on_a_dark_table_is_the_surface():
    rgb, true = scene(((400, 300), (60, 120), 20))
    sheet = np.zeros(true.shape, np.uint8)
    cv2.fillPoly(sheet, [np.array([[180, 70], [640, 90], [660, 530], [160, 510]])], 1)
    rgb[sheet == 0] = 60, 40, 25
    assert np.array_equal(segment(rgb).mask > 0, true)


def test_foliage_is_no_plain_surface():
    rng = np.random.default_rng(0)
    light = 1 + 0.3 * mottle(rng, (400, 400), 60)
    foliage = (np.array([70, 120, 50]) * light).clip(0, 255).astype(np.uint8)
    assert SurfaceFinder()([Photo(foliage)]) == [None]


@given(st.integers(1, 90), st.integers(1, 90), st.integers(0, 2**16), st.sampled_from([1, 3, 20]))
def test_any_picture_gives_masks_that_agree_with_its_leaves(height, width, seed, cells):
    coarse = np.random.default_rng(seed).integers(0, 256, (cells, cells, 3), np.uint8)
    found = segment(cv2.resize(coarse, (width, height), interpolation=seed % 2))
    assert found.mask.shape == (height, width)
    assert set(np.unique(found.objects)) - {0} == {leaf.number for leaf in found.leaves}


@given(st.integers(1, 5), st.integers(1, 5), st.randoms())
def test_rows_of_uneven_leaves_are_read_from_left_to_right(rows, columns, dice):
    def box(row, column):
        x, y, reach = 100 * column, 100 * row + dice.randint(-8, 8), dice.randint(20, 40)
        return x - 30, y - reach, x + 30, y + reach

    in_order = [box(row, column) for row in range(rows) for column in range(columns)]
    shuffled = dice.sample(in_order, len(in_order))
    assert [shuffled[place] for place in reading_order(shuffled)] == in_order


def test_two_leaves_that_overlap_are_doubted_and_a_lobed_leaf_is_not():
    pair = segment(scene(((340, 300), (70, 200), 20), ((450, 300), (70, 200), -20))[0])
    assert [leaf.doubts for leaf in pair.leaves] == [("may be leaves that overlap",)]
    turns = np.radians([-60, 0, 60, 120, 240])
    lobes = [
        ((int(400 + 110 * np.sin(a)), int(300 - 110 * np.cos(a))), (50, 130), np.degrees(a))
        for a in turns
    ]
    assert [leaf.doubts for leaf in segment(scene(*lobes)[0]).leaves] == [()]


def test_a_tan_spot_is_leaf_and_a_hole_of_two_millimetres_is_not():
    rgb, true = scene(((1240, 1750), (500, 1100), 0), size=(3508, 2480))  # A4 at 300 dpi
    cv2.circle(rgb, (1240, 1400), 60, (222, 208, 185), -1)
    cv2.circle(rgb, (1240, 2000), 12, (235, 235, 235), -1)
    assert np.array_equal(segment(rgb).mask > 0, true & (rgb[..., 2] != 235))


def test_the_edge_slot_corrects_a_networks_outline_only_on_a_plain_surface():
    rgb, true = scene(((800, 600), (500, 300), 20), size=(1200, 1600))

    def refined(photo):
        rough = cv2.dilate(true.view(np.uint8), np.ones((5, 5), np.uint8))
        found = Segmentation(2 * rough, rough, [Leaf(1, 2, 0.9, leaf_boxes(rough)[1])])
        return ColourEdge(reach=2, checks_surface=True)(Photo(photo), found).mask

    assert np.array_equal(refined(rgb), 2 * true)
    soil = np.random.default_rng(0).integers(40, 220, (60, 80, 3), np.uint8)
    rgb[~true] = cv2.resize(soil, (1600, 1200))[~true]
    assert np.count_nonzero(refined(rgb)) > 1.005 * true.sum()


def test_leaves_on_ruled_paper_stay_apart_and_leave_the_lines_out():
    rgb, true = scene(*(((200 + 200 * place, 300), (60, 170), 10) for place in range(3)))
    rgb[::40][~true[::40]] = 90, 90, 110
    found = segment(rgb)
    assert len(found.leaves) == 3
    assert np.count_nonzero(found.mask) == pytest.approx(true.sum(), 0.01)


def test_a_leaf_beyond_the_edge_of_a_shadow_is_found():
    rgb, true = scene(*(((130 + 260 * place, 300), (60, 170), 10) for place in range(3)))
    rgb[:, 260:] = rgb[:, 260:] * 0.55
    assert np.count_nonzero(segment(rgb).mask) == pytest.approx(true.sum(), 0.01)


def test_writing_in_a_grey_scan_is_no_leaf():
    rgb, true = scene(((400, 350), (250, 110), 0), colour=(80, 80, 80))
    rgb[
        cv2.putText(np.zeros(true.shape, np.uint8), "Quercus 128", (60, 90), 0, 2, 255, 4) > 127
    ] = 20
    assert np.array_equal(segment(rgb).mask > 0, true)


def test_a_shoot_that_reaches_in_over_blurred_soil_is_no_plain_surface():
    def shoot(ground, reaches_in):
        rgb = np.full((400, 400, 3), ground, np.uint8)
        cv2.ellipse(rgb, (200, 220), (70, 130), 10, 0, 360, (60, 130, 45), -1)
        cv2.ellipse(rgb, (290, 20 if reaches_in else 70), (90, 55), 0, 0, 360, (55, 120, 45), -1)
        return SurfaceFinder()([Photo(rgb)])[0]

    soil, paper = (190, 130, 95), (235, 235, 235)
    assert shoot(soil, reaches_in=True) is None
    assert shoot(soil, reaches_in=False) and shoot(paper, reaches_in=True)
