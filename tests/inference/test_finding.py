"""How network and colour work together, with a stand-in network whose faults are known."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaf_mmplugin.core.morphology import regions_of
from leaf_mmplugin.core.notes import Code
from leaf_mmplugin.core.segmentation import Leaf
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.finding import survey
from leaf_mmplugin.inference.finding.leaf_outliner import LeafOutliner, starter_edge
from leaf_mmplugin.inference.finding.maps import Head
from leaf_mmplugin.inference.finding.parting import parted
from leaf_mmplugin.inference.finding.plant_outliner import PlantOutliner
from leaf_mmplugin.inference.pasting import Piece, paste
from leaf_mmplugin.inference.pipeline import Pipeline

SOIL, GREEN, RED, YELLOW = (120, 95, 70), (70, 140, 60), (120, 30, 70), (200, 190, 50)
SIZE = 448, 448


@pytest.fixture(autouse=True)
def one_look(monkeypatch):
    monkeypatch.setattr(survey, "_CLOSER_LOOKS", 0)


def ellipses(*shapes, size=(600, 800)):
    objects = np.zeros(size, np.uint8)
    for number, (centre, axes) in enumerate(shapes, start=1):
        cv2.ellipse(objects, centre, axes, 15, 0, 360, number, -1)
    return objects


def photo_of(mask, plant=GREEN, seed=0, lights=(0.7, 1.2)):
    rng = np.random.default_rng(seed)
    light = cv2.resize(rng.uniform(*lights, (6, 6)), mask.shape[::-1])[..., None]
    rgb = np.where(mask[..., None] > 0, plant, SOIL) * light + rng.normal(0, 2, (*mask.shape, 3))
    return rgb.clip(0, 255).astype(np.uint8)


def logits_of(share):
    """All that is plant is the main leaf, and has no rim."""
    share = share.clip(0.001, 0.999)
    logits = np.full((1, 6, *share.shape), -20, np.float32)
    logits[0, 0], logits[0, 4] = np.log(1 - share), np.log(share)
    return logits


def knowing(mask, blur=2):
    """It knows where the plants are, but blurs them."""
    share = cv2.resize((mask > 0).astype(np.float32), (224, 224), interpolation=cv2.INTER_AREA)
    return Head(lambda _: logits_of(cv2.GaussianBlur(share, (0, 0), blur)), SIZE)


def by_green(calls):
    def network(batch):
        calls.append(batch.shape)
        is_green = (batch[0, ..., 1] > 1.15 * batch[0, ..., 0]).astype(np.float32)
        return logits_of(cv2.GaussianBlur(is_green, (0, 0), 2)[::2, ::2])

    return Head(network, SIZE)


def leaves(rgb, head, sam=lambda: None, **options):
    outliner = LeafOutliner(head, sam, **options)
    return Pipeline(["-", "leaf"], "species", outliner, edge=starter_edge)([Photo(rgb)])[0]


def plants(rgb, head):
    return PlantOutliner(head)([Photo(rgb)])[0]


def codes(found):
    return {note.code for one in (found, *found.leaves) for note in one.doubts}


def iou(found, true):
    return np.sum((found > 0) & (true > 0)) / np.sum((found > 0) | (true > 0))


@pytest.mark.parametrize(("colour", "seed"), [(GREEN, 0), (RED, 1), (YELLOW, 2)])
def test_colour_gives_the_stalk_teeth_and_holes_that_the_network_lacks(colour, seed):
    blade = ellipses(((350, 300), (220, 120)))
    true = cv2.line(blade.copy(), (550, 350), (760, 420), 1, 4)
    for x in range(200, 500, 20):
        cv2.circle(true, (x, 300), 3, 0, -1)
        cv2.circle(true, (x, int(blade[:, x].argmax())), 3, 1, -1)
    found = leaves(photo_of(true, colour, seed), knowing(blade))
    assert np.count_nonzero(found.mask != true) < 0.15 * np.count_nonzero(blade != true)
    assert len(found.leaves) == 1 and not codes(found)


@pytest.mark.parametrize("find", [leaves, plants])
def test_a_green_board_that_the_network_refuses_is_left_out_and_noted(find):
    true = ellipses(((200, 300), (150, 90)))
    board = cv2.rectangle(true.copy(), (520, 200), (700, 400), 1, -1)
    found = find(photo_of(board), knowing(true))
    assert iou(found.mask, true) > 0.99 and codes(found) == {Code.LEFT_OUT}


def test_a_patch_with_the_grounds_colour_stays_leaf_and_is_noted():
    true = ellipses(((400, 300), (250, 150)))
    found = leaves(
        photo_of(cv2.circle(true.copy(), (400, 300), 55, 0, -1), lights=(1, 1)), knowing(true)
    )
    assert iou(found.mask, true) > 0.995 and codes(found) == {Code.DISAGREEMENT}


def test_a_loose_stalk_joins_its_leaf_and_a_small_stalked_leaf_beside_it_does_not():
    true = ellipses(((300, 300), (200, 130)), ((600, 130), (50, 35)))
    cv2.line(true, (560, 130), (330, 168), 2, 4)
    cv2.line(true, (501, 340), (700, 400), 1, 4)
    found = leaves(photo_of(true), knowing(true, blur=1))
    assert cv2.connectedComponents((true > 0).view(np.uint8))[0] == 4 and len(found.leaves) == 2
    assert found.objects[130, 600] != found.objects[300, 300] == found.objects[370, 600]


def test_scraps_are_counted():
    true = ellipses(((300, 300), (250, 150)), ((650, 100), (11, 11)), ((700, 500), (12, 10)))
    found = leaves(photo_of(true), knowing(true, blur=0.5))
    assert len(found.leaves) == 1 and found.doubts == ("left out as too small: 2",)


class Boxes:
    """In place of SAM, it fills each box that it is given."""

    def pieces(self, photo, prompts):
        def levels(box):
            return lambda: np.full((box[3] - box[1], box[2] - box[0]), 200, np.uint8)

        return [Piece(Leaf(0, 1, 1, one.box, by_sam=True), levels(one.box)) for one in prompts]


@pytest.mark.parametrize(
    ("background", "by_sam"),
    [("auto", [False, True]), ("plain", [False, False]), ("natural", [True, True])],
)
def test_sam_is_asked_only_for_the_leaf_that_colour_cannot_tell(background, by_sam):
    true = ellipses(((180, 300), (130, 80)), ((600, 300), (55, 35)))
    found = leaves(photo_of(true == 1), knowing(true), Boxes, background=background)
    assert [leaf.by_sam for leaf in found.leaves] == by_sam
    assert (Code.UNSETTLED in codes(found)) == (background == "plain")
    assert ("SAM" in found.method) == any(by_sam)


def test_sam_is_not_even_loaded_for_clear_leaves():
    true = ellipses(((400, 300), (130, 80)))
    assert leaves(photo_of(true), knowing(true), pytest.fail).method == "DINOv2"


def test_the_main_leaf_has_a_note_only_beside_a_rival():
    for other, noted in (((40, 30), set()), ((125, 80), {Code.RIVAL})):
        true = ellipses(((250, 300), (140, 90)), ((620, 300), other))
        found = leaves(photo_of(true), knowing(true), main_leaf=True)
        assert iou(found.mask, true == 1) > 0.99 and codes(found) == noted


@pytest.mark.parametrize("gap", [0, 12])
def test_a_rim_parts_two_leaves_even_if_it_is_broken_and_a_neck_alone_does_not(gap):
    objects = ellipses(((100, 110), (60, 80)), ((205, 110), (60, 80)), size=(220, 320))
    meet = (cv2.dilate((objects == 1).view(np.uint8), None, iterations=3) > 0) & (
        cv2.dilate((objects == 2).view(np.uint8), None, iterations=3) > 0
    )
    meet[110 : 110 + gap] = False
    (patch,) = regions_of(objects > 0)
    parts = parted(patch, np.where(meet, 3, -6).astype(np.float32), 1)
    assert sorted(one.area for one in parts) == pytest.approx(
        np.bincount(objects.ravel())[1:], 0.02
    )
    assert len(parted(patch, np.full(objects.shape, -6, np.float32), 1)) == 1


def test_small_leaves_in_a_large_photo_get_tiles_and_large_ones_do_not(monkeypatch):
    monkeypatch.undo()
    centres = [(x, y) for y in range(300, 1600, 400) for x in range(300, 2300, 450)]
    small = ellipses(*((centre, (26, 16)) for centre in centres), size=(1800, 2400))
    found = leaves(photo_of(small), by_green(calls := []))
    assert len(calls) > 4 and iou(found.mask, small) > 0.97
    assert [found.objects[y, x] for x, y in centres] == list(range(1, len(centres) + 1))
    leaves(photo_of(ellipses(((900, 900), (500, 300)), size=(1800, 2400))), by_green(calls := []))
    assert len(calls) <= 2


@pytest.mark.parametrize(("shape", "tiles"), [((600, 800), 1), ((500, 3000), 3), ((3000, 500), 3)])
def test_a_long_photo_is_seen_in_tiles(shape, tiles):
    calls, true = [], np.zeros(shape, np.uint8)
    true[shape[0] // 5 :, shape[1] // 3 :] = 1
    assert iou(plants(photo_of(true), by_green(calls)).mask, true) > 0.995
    assert len(calls) == tiles


@pytest.mark.parametrize("colour", [GREEN, RED, YELLOW])
def test_colour_outlines_grass_that_the_network_only_guesses_at(colour):
    rng, true = np.random.default_rng(0), np.zeros((300, 400), np.uint8)
    for _ in range(60):
        foot = np.array([rng.integers(400), rng.choice([75, 225])])
        cv2.line(true, foot.tolist(), (foot + rng.integers(-50, 50, 2)).tolist(), 1, 2)
    head = knowing(true, blur=2.5)
    assert iou(cv2.resize(head(true).plant, (400, 300)) > 0, true) < 0.6
    assert iou(plants(photo_of(true, colour), head).mask, true) > 0.95


def test_a_guess_at_plants_is_noted():
    guess = Head(lambda _: logits_of(np.full((9, 9), 0.6)), SIZE)
    assert codes(plants(photo_of(np.zeros((200, 200))), guess)) == {Code.UNSETTLED}


@pytest.mark.parametrize("shape", [(300, 400), (1, 1), (2, 900)])
@pytest.mark.parametrize("is_closed", [0, 1])
def test_bare_soil_has_no_cover_and_a_closed_canopy_has_all(is_closed, shape):
    true = np.full(shape, is_closed)
    found = plants(photo_of(true), knowing(true))
    assert (found.mask == is_closed).all() and len(found.leaves) == is_closed


@pytest.mark.parametrize("find", [leaves, plants])
def test_nothing_is_found_in_padding_or_where_the_photo_is_transparent(find):
    rgb, everywhere = photo_of(np.ones((700, 900))), knowing(np.ones((9, 9)))
    shown = np.tri(700, 900, 101, dtype=np.uint8)
    assert np.array_equal(find(np.dstack([rgb, 255 * shown]), everywhere).mask, shown)
    found = find(np.pad(rgb, [(101, 53), (0, 0), (0, 0)]), everywhere)
    assert np.array_equal(found.mask, np.pad(np.ones((700, 900)), [(101, 53), (0, 0)]))


@given(st.integers(1, 90), st.integers(1, 90), st.integers(0, 2**16), st.sampled_from([1, 3, 20]))
def test_any_picture_and_any_maps_give_masks_that_agree_with_the_leaves(height, width, seed, cells):
    rng = np.random.default_rng(seed)
    coarse = rng.integers(0, 256, (cells, cells, 3), np.uint8)
    head = Head(lambda _: rng.normal(0, 4, (1, 9, cells, cells)).astype(np.float32), SIZE)
    rgb = cv2.resize(coarse, (width, height), interpolation=seed % 2)
    for found in (leaves(rgb, head), leaves(rgb, head, main_leaf=True), plants(rgb, head)):
        assert found.mask.shape == (height, width)
        assert np.array_equal(found.mask > 0, found.objects > 0)
        assert set(np.unique(found.objects)) - {0} == {leaf.number for leaf in found.leaves}


@given(st.integers(0, 2**16), st.integers(0, 6))
def test_each_pasted_pixel_is_of_one_piece_that_claims_it_most(seed, count):
    rng, pieces, highest = np.random.default_rng(seed), [], np.zeros((count + 1, 40, 60), np.uint8)
    for place in range(1, count + 1):
        x, y = rng.integers(0, (45, 30)).tolist()
        levels = highest[place, y : y + 10, x : x + 15]
        levels[:] = rng.integers(0, 170, levels.shape)
        pieces.append(Piece(Leaf(0, place, None, (x, y, x + 15, y + 10)), levels.copy))
    found = paste(pieces, 60, 40)
    highest[np.setdiff1d(range(count + 1), [leaf.class_id for leaf in found.leaves])] = 0
    highest[0] = 127
    assert np.array_equal(found.mask, highest.argmax(axis=0))
    assert all(
        (found.mask[found.objects == one.number] == one.class_id).all() for one in found.leaves
    )
