"""The pipeline, with networks whose answers are known: they read the logits off the colours."""

import tracemalloc
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from leaf_mmplugin.formats.images import photos
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.model_folder import Postprocess
from leaf_mmplugin.inference.detector import Detector
from leaf_mmplugin.inference.geometry import PADDING, View
from leaf_mmplugin.inference.logits import CropLogits
from leaf_mmplugin.inference.pipeline import Candidate, Pipeline
from leaf_mmplugin.inference.segmenter import Segmenter

CLASSES = ["background", "green", "red"]
GREEN, RED = (0, 255, 0), (255, 0, 0)


def by_colour(batch):
    red, green, _ = np.moveaxis(batch.astype(np.float32) / 25.5, 3, 0)
    return np.stack([np.full_like(red, 5), green - red / 2, red - green / 2], axis=1)


def pipeline(kind, candidates=None, network=by_colour, **settings):
    """`candidates` are the detector's output on its canvas, which is half of the photo's size."""
    rows = np.array(candidates or [], np.float32).reshape(1, -1, 5)
    detector = Detector(lambda batch: rows.repeat(len(batch), 0), View((200, 150)), 0.3)
    view = View((128, 96), None if candidates is None else 0.1)
    segmenter = Segmenter(network, view, kind, **settings)
    return Pipeline(CLASSES, kind, segmenter, None if candidates is None else detector)


def spotted_leaf():
    photo = np.zeros((300, 400, 3), np.uint8)
    cv2.circle(photo, (200, 150), 80, GREEN, -1)
    cv2.circle(photo, (220, 150), 25, RED, -1)
    return photo


def iou(one, other):
    return (one & other).sum() / (one | other).sum()


@pytest.mark.parametrize("candidates", [None, [(60, 35, 140, 115, 0.9)]])
def test_a_spotted_leaf_is_one_species_but_keeps_its_lesion_as_a_part(candidates):
    photo = spotted_leaf()
    (species,) = pipeline("species", candidates)([Photo(photo)])
    assert set(np.unique(species.mask)) == {0, 1}
    assert iou(species.mask == 1, photo.any(axis=2)) > 0.97
    assert [leaf.class_id for leaf in species.leaves] == [1]
    assert species.leaves[0].score == pytest.approx(1 - (25 / 80) ** 2, abs=0.04)

    (parts,) = pipeline("parts", candidates)([Photo(photo)])
    assert iou(parts.mask == 2, photo[..., 0] > 0) > 0.93
    assert ((parts.objects == 1) == (parts.mask > 0)).all()


def test_cover_gives_a_row_a_class():
    (found,) = pipeline("cover")([Photo(spotted_leaf())])
    assert [(leaf.number, leaf.class_id) for leaf in found.leaves] == [(1, 1), (2, 2)]
    assert (found.objects == found.mask).all()


@pytest.mark.parametrize("candidates", [None, [], [(10, 10, 90, 90, 0.9)], [(9, 9, 90, 90, 0.1)]])
def test_a_photo_without_a_leaf_gives_empty_masks(candidates):
    (found,) = pipeline("species", candidates)([Photo(np.zeros((300, 400, 3), np.uint8))])
    assert found.leaves == []
    assert found.mask.shape == (300, 400)
    assert not found.mask.any() and not found.objects.any()


@pytest.mark.parametrize("fade", [0, 2])
def test_a_box_that_is_too_tight_costs_no_area(fade):
    def fading_at_the_rim(batch):
        content = (batch[0] != PADDING).any(axis=2).view(np.uint8)
        seen = cv2.erode(content, None, iterations=fade, borderValue=0)
        return by_colour(batch * seen[..., None])

    photo = spotted_leaf()
    (found,) = pipeline("species", [(75, 45, 130, 105, 0.9)], fading_at_the_rim)([Photo(photo)])
    assert iou(found.mask > 0, photo.any(axis=2)) > 0.97


def test_a_neighbour_that_reaches_into_the_crop_stays_its_own_leaf():
    photo = np.zeros((300, 400, 3), np.uint8)
    cv2.line(photo, (60, 240), (240, 60), GREEN, 40)
    cv2.circle(photo, (260, 230), 65, RED, -1)
    boxes = [(20, 20, 130, 130, 0.9), (97, 82, 163, 148, 0.8)]
    (found,) = pipeline("species", boxes)([Photo(photo)])
    assert [leaf.class_id for leaf in found.leaves] == [1, 2]
    assert iou(found.objects == 1, photo[..., 1] > 0) > 0.95


def test_two_boxes_around_one_leaf_give_one_leaf():
    boxes = [(60, 35, 140, 115, 0.9), (30, 10, 170, 140, 0.8)]
    assert len(pipeline("species", boxes)([Photo(spotted_leaf())])[0].leaves) == 1


@pytest.mark.parametrize("batch_size", [1, 3])
def test_touching_leaves_come_apart_where_their_scores_cross(batch_size):
    def central_disc(batch):
        rows, columns = np.mgrid[:96, :128].astype(np.float32)
        leafness = 40 - np.hypot(rows - 47.5, columns - 47.5)
        return np.stack([0 * leafness, leafness, leafness - 20])[None].repeat(len(batch), 0)

    boxes = [(90, 40, 150, 100, 0.9), (40, 40, 100, 100, 0.8)]
    run = pipeline("species", boxes, central_disc, batch_size=batch_size)
    for found in run([Photo(np.zeros((300, 400, 3), np.uint8))] * 2):
        assert [leaf.box for leaf in found.leaves] == [(80, 80, 190, 200), (190, 80, 300, 200)]
        assert found.objects[140, 189:191].tolist() == [1, 2]


def test_classes_are_those_of_enlarging_every_map():
    blobs = np.random.default_rng(0).normal(0, 6, size=(6, 4, 5)).astype(np.float32)
    values = np.stack([cv2.resize(one, (32, 24), interpolation=cv2.INTER_CUBIC) for one in blobs])
    enlarged = torch.nn.functional.interpolate(
        torch.tensor(values)[None], (96, 128), mode="bilinear"
    )
    enlarged = torch.nn.functional.interpolate(enlarged, (300, 400), mode="bilinear")
    ours = CropLogits(values, View((128, 96)).whole(400, 300)).best_classes()
    assert (ours == enlarged[0].argmax(0).numpy()).mean() > 0.99  # they differ where three meet


@pytest.mark.parametrize("kind", ["species", "parts", "cover"])
def test_memory_does_not_grow_with_the_classes(kind):
    def peak(classes):
        logits = np.random.default_rng(0).normal(size=(1, classes, 24, 32)).astype(np.float32)
        photo = Photo(np.zeros((900, 1200, 3), np.uint8))
        tracemalloc.start()
        pipeline(kind, network=lambda _: logits)([photo])
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(40)  # loads SciPy
    assert peak(40) < 1.5 * peak(5)


def test_any_function_can_fill_a_slot():
    def finder(photos):
        return [[Candidate((120, 70, 280, 230))] for _ in photos]

    def without_red(photo, found):
        return replace(found, mask=found.mask * (photo.pixels()[..., 0] == 0))

    photo = spotted_leaf()
    (found,) = replace(pipeline("species", []), finder=finder, edge=without_red)([Photo(photo)])
    assert iou(found.mask == 1, photo[..., 1] > 0) > 0.97


@given(st.integers(0, 99), st.integers(20, 400), st.integers(20, 300))
def test_argmax_is_that_of_enlarging_every_map(seed, width, height):
    values = np.random.default_rng(seed).normal(size=(5, 12, 16)).astype(np.float32)
    crop = View((64, 48)).whole(max(width, height), min(width, height))
    enlarge = partial(torch.nn.functional.interpolate, mode="bilinear")
    on_input = enlarge(torch.tensor(values)[None], (48, 64))[
        ..., : crop.content[1], : crop.content[0]
    ]
    expected = enlarge(on_input, crop.window_size[::-1])[0].argmax(0).numpy()
    assert (CropLogits(values, crop).argmax() == expected).mean() > 0.999


@pytest.mark.parametrize("candidates", [None, [(40, 20, 160, 130, 0.9)]])
@pytest.mark.parametrize("one_species", [False, True])
@pytest.mark.parametrize("drop_specks", [False, True])
def test_each_step_of_post_processing_has_its_own_switch(candidates, one_species, drop_specks):
    photo = spotted_leaf()
    photo[50:59, 100:109] = GREEN
    run = pipeline("species", candidates)
    outliner = replace(run.outliner, postprocess=Postprocess(one_species, drop_specks))
    (found,) = replace(run, outliner=outliner)([Photo(photo)])
    assert found.mask[150, 220] == (1 if one_species else 2)
    assert found.mask[54, 104] == (0 if drop_specks else 1)


def test_a_large_jpeg_is_decoded_once_for_a_leaf_that_spans_half_of_it(tmp_path, monkeypatch):
    cv2.imwrite(path := tmp_path / "a.jpg", np.full((900, 1200, 3), 90, np.uint8))
    decoded, decode = [], photos.jpeg_to_rgb
    monkeypatch.setattr(photos, "jpeg_to_rgb", lambda *args: decoded.append(1) or decode(*args))
    view, photo = View((128, 96), 0), Photo(path)
    Detector(lambda batch: np.zeros((1, 0, 5)), View((64, 64)), 0.3, view)([photo])
    view.crop((300, 200, 900, 650), (0, 0, 1200, 900)).cut(photo)
    assert len(decoded) == 1 and photo.pixels(0.01).shape[1] == 300
