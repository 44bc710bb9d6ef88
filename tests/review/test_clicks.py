"""What a click means, on drawn leaves whose true outlines are known."""

import cv2
import numpy as np
import pytest

from leaf_mmplugin.core.errors import LeafError
from leaf_mmplugin.core.morphology import depth_in
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.review.clicks.ahead import Clickers
from leaf_mmplugin.review.clicks.clicker import piece_at
from leaf_mmplugin.review.clicks.surface import SurfaceClicker
from leaf_mmplugin.review.clicks.tidying import with_crumbs, with_seam
from leaf_mmplugin.review.edits import Masks
from leaf_mmplugin.review.strokes import pixel_at
from leaf_mmplugin.sample.surfaces import draw_table


def middle_of(mask):
    row, column = np.unravel_index(depth_in(mask).argmax(), mask.shape)
    return column + 0.5, row + 0.5


def region_of(mask):
    return Masks(mask.view(np.uint8), mask.view(np.uint8)).leaf(1)


def first_of(regions):
    region = next(regions)
    mask = np.zeros(region.shape, bool)
    mask[region.window] = region.mask
    return mask


@pytest.fixture(scope="module")
def shadows():
    table = draw_table("shadows", 0)
    return table.objects == 2, SurfaceClicker.of(Photo(table.rgb))


def test_a_click_outlines_the_leaf_without_its_shadow(shadows, iou):
    leaf, clicker = shadows
    assert iou(first_of(clicker.leaves_at(middle_of(leaf))), leaf) > 0.98


def test_a_click_on_the_bare_surface_finds_nothing(shadows):
    assert not list(shadows[1].leaves_at((750, 1050)))


def test_a_click_adds_the_half_that_is_missing(shadows, iou):
    leaf, clicker = shadows
    half = leaf & (np.arange(leaf.shape[1]) < middle_of(leaf)[0])
    added = first_of(clicker.parts_to_add(region_of(half), middle_of(leaf & ~half)))
    assert iou(half | added, leaf) > 0.98


def test_a_click_removes_a_shadow(shadows, iou):
    leaf, clicker = shadows
    shadow = np.roll(leaf, (14, 18), (0, 1)) & ~leaf
    shadow = piece_at(shadow, pixel_at(middle_of(shadow), leaf.shape))
    gone = first_of(clicker.parts_to_remove(region_of(leaf | shadow), middle_of(shadow)))
    assert iou(leaf | shadow, leaf) < 0.85
    assert iou((leaf | shadow) & ~gone, leaf) > 0.97


def test_a_click_removes_a_thread_of_the_leafs_own_colour(shapes, iou):
    leaf, rgb = shapes["left"], np.full((400, 600, 3), 236, np.uint8)
    both = cv2.line(leaf.astype(np.uint8), (230, 200), (500, 260), 1, 5) > 0
    rgb[both] = 50, 130, 45
    gone = first_of(SurfaceClicker.of(Photo(rgb)).parts_to_remove(region_of(both), (410, 240)))
    assert iou(both & ~gone, leaf) > 0.99


def test_a_zoomed_view_is_encoded_on_its_own_and_gives_a_finer_outline(stand_in, iou):
    rng = np.random.default_rng(0)
    rgb = cv2.resize(
        rng.integers((90, 20, 0), (230, 90, 200), (300, 400, 3), np.uint8), (2000, 1500)
    )
    leaf = (
        cv2.ellipse(np.zeros((1500, 2000), np.uint8), (1500, 400), (60, 30), 30, 0, 360, 1, -1) > 0
    )
    rgb[leaf] = 50, 130, 45
    photo, view = Photo(rgb), (1380, 310, 1620, 490)
    clickers = Clickers(lambda _: photo, lambda: stand_in)
    coarse = first_of(clickers.get(0, view).leaves_at((1500, 400)))
    clickers.prepare(0, view)
    clickers.get(1)  # waits its turn behind the window
    fine = first_of(clickers.get(0, view).leaves_at((1500, 400)))
    clickers.close()
    assert iou(coarse, leaf) < 0.85
    assert iou(fine, leaf) > 0.93


def test_sam_adds_a_leaf_and_a_part_and_removes_one_on_soil(served, shapes, iou):
    left, right = shapes.values()
    served.edit("soil", "add", point=[430, 200])
    assert iou(served.objects("soil") == 2, right) > 0.92
    served.edit("soil", "erase", points=[[60, 200]], radius=50)
    served.edit("soil", "include", point=[85, 200], leaf=1)
    assert iou(served.objects("soil") == 1, left) > 0.96
    served.edit("soil", "brush", points=[[150, 250], [150, 330]], radius=20)
    served.edit("soil", "exclude", point=[150, 320])
    assert iou(served.objects("soil") == 1, left) > 0.96


def test_without_sam_a_click_says_why_and_plain_photos_still_work(serve, project):
    def offline():
        raise LeafError("Copy the weights.")

    served = serve(project / "out", offline)
    assert (
        served.edit("soil", "add", point=[430, 200]).json()["error"].endswith("Copy the weights.")
    )
    assert served.edit("missed", "add", point=[430, 200]).json()["leaf"] == 2


def test_cracks_and_crumbs_beside_a_part_go_with_it_but_a_hole_and_a_far_piece_stay():
    leaf, part, crack, crumb = np.zeros((4, 60, 100), bool)
    leaf[10:50, 10:50], leaf[20:22, 20:22], leaf[2:4, 2:4] = True, False, True
    crack[30:33, 50], crumb[10:13, 80:83] = True, True
    part[10:50, 50:80] = ~crack[10:50, 50:80]
    assert np.array_equal(
        first_of(iter([with_seam(region_of(part), region_of(leaf))])), part | crack
    )
    whole = region_of(leaf | part | crumb)
    assert np.array_equal(first_of(iter([with_crumbs(region_of(part), whole)])), part | crumb)


def test_a_smooth_leaf_that_was_taken_for_the_surface_can_still_be_clicked(stand_in, iou):
    noise = np.random.default_rng(0).integers((90, 20, 0), (230, 90, 200), (60, 60, 3), np.uint8)
    rgb = cv2.resize(noise, (300, 300))
    leaf = cv2.ellipse(np.zeros((300, 300), np.uint8), (90, 150), (130, 110), 0, 0, 360, 1, -1) > 0
    rgb[leaf] = 140, 150, 150
    photo = Photo(rgb)
    assert not list(SurfaceClicker.of(photo).leaves_at((90, 150)))
    clickers = Clickers(lambda _: photo, lambda: stand_in)
    assert iou(first_of(clickers.get(0).leaves_at((90, 150))), leaf) > 0.95
    clickers.close()
