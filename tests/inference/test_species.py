"""Naming species from a few leaves, and saying when a leaf is of none of them."""

import csv
from importlib import import_module

import cv2
import numpy as np
import pytest
import torch
from scipy import ndimage
from sklearn.linear_model import Ridge

from leaf_mmplugin import apis
from leaf_mmplugin.core.errors import InputError, UsageError
from leaf_mmplugin.core.segmentation import IGNORE
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.masks.png import write_mask
from leaf_mmplugin.inference.geometry import PADDING
from leaf_mmplugin.inference.species import doubts_about, portraits, unit
from leaf_mmplugin.models import EdgePixelSampler, SlimHead
from leaf_mmplugin.models.layers.known_species import KnownSpecies
from leaf_mmplugin.training.fit_species import Example, learn_species

COLOURS = dict(ash=(40, 120, 40), elm=(130, 150, 30), oak=(25, 65, 20))


def test_the_table_is_a_ridge_regression_with_balanced_species():
    random = np.random.default_rng(0)
    class_ids = [1, 1, 1, 1, 2, 2, 4, 4, 4]
    leaves = [unit(random.normal(size=(2, 16)) + np.eye(16)[one]) for one in class_ids]
    pairs = enumerate(zip(class_ids, leaves, strict=True))
    table = learn_species([Example(str(place), *pair) for place, pair in pairs], 4)
    targets, weights = np.eye(5)[class_ids, 1:], 3 / np.bincount(class_ids)[class_ids]
    ridge = Ridge(0.1).fit(np.vstack(leaves), targets.repeat(2, axis=0), weights.repeat(2))
    np.testing.assert_allclose(table.weights / 10, ridge.coef_, atol=1e-5)
    np.testing.assert_allclose(table.biases[[0, 1, 3]] / 10, ridge.intercept_[[0, 1, 3]], atol=1e-5)
    assert all(table.shares(one)[2] < 0.25 for leaf in leaves for one in leaf)


@pytest.mark.parametrize("species", [2, 5, 40])
def test_a_network_keeps_its_mask_and_evens_the_odds_of_an_unknown_leaf(species):
    torch.manual_seed(0)
    known, centres = KnownSpecies(species, 64), torch.randn(species + 2, 64)
    for _ in range(300):
        class_ids = torch.randint(species + 1, (8,))
        known.learn(centres[class_ids] + 0.3 * torch.randn(8, 64), class_ids)
    logits = torch.randn(3, species + 1, 6, 6) + 9 * (torch.arange(species + 1) == 2)[:, None, None]
    # Class 0 marks crops without a leaf, which must not become known.
    found = known(logits, centres[[2, 0, -1]] + 0.3 * torch.randn(3, 64))
    torch.testing.assert_close(found[0], logits[0])
    torch.testing.assert_close(found.softmax(1)[:, 0], logits.softmax(1)[:, 0])
    shares = found.softmax(1)[:, 1:].mean(dim=(2, 3)).numpy()
    assert shares.argmax(axis=1).tolist() == [1, 1, 1]
    assert [len(doubts_about(one)) for one in shares] == [0, 1, 1]


def test_a_close_second_species_is_noted():
    assert doubts_about(np.array([0.7, 0.01, 0.29])) == ("may be another species",)
    assert doubts_about(np.array([0.85, 0.05, 0.1])) == doubts_about(np.array([0.4])) == ()


def test_edges_weigh_more_but_the_rim_of_the_padding_does_not():
    labels = cv2.circle(np.zeros((40, 50), np.uint8), (20, 20), 9, 2, -1)
    near = ndimage.binary_dilation(labels, np.ones((5, 5))) & ~ndimage.binary_erosion(
        labels, np.ones((5, 5))
    )
    labels[:, 44:] = IGNORE
    head = SlimHead([4, 4], [4, 4], num_classes=3)
    weights = EdgePixelSampler(head).sample(None, torch.tensor(labels)[None, None].long())
    assert np.array_equal(weights[0], 1 + 3 * near)


def test_a_portrait_greys_out_the_other_leaves():
    objects = np.zeros((100, 200), np.uint8)
    objects[30:70, 60:100], objects[30:70, 100:140] = 1, 2
    rgb = np.array([(250, 250, 250), (0, 200, 0), (200, 0, 0)], np.uint8)[objects]
    picture, alone = portraits(Photo(rgb), objects, 1, (60, 30, 100, 70))
    assert picture[112, [10, 112, 210]].tolist() == [[250] * 3, [0, 200, 0], [PADDING] * 3]
    assert alone[112, [2, 112, 221]].tolist() == [[PADDING] * 3, [0, 200, 0], [PADDING] * 3]


def scan(path, colours, length=90):
    rgb, mask = np.full((300, 400, 3), 245, np.uint8), np.zeros((300, 400), np.uint8)
    for place, colour in enumerate(colours):
        for canvas, value in ((rgb, np.array(colour).tolist()), (mask, 255)):
            cv2.ellipse(canvas, (80 + 120 * place, 150), (40, length), 0, 0, 360, value, -1)
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), rgb[..., ::-1])
    return mask


def test_a_few_scans_teach_species_and_the_starter_outlines(tmp_path, monkeypatch):
    def leaf_colour(batch):
        colours = np.array([np.median(one[one[..., 2] < 60], axis=0) for one in batch])
        return np.cos(colours @ np.random.default_rng(1).normal(0, 0.02, (3, 64)))

    for module in ("apis.fit", "deploy.choice"):
        where = import_module(f"leaf_mmplugin.{module}")
        monkeypatch.setattr(where, "load_summariser", lambda **_: leaf_colour)
    monkeypatch.setattr("leaf_mmplugin.training.fit_recipe._has_dinov2", lambda: True)
    random = np.random.default_rng(0)
    lengths = iter(range(60, 132, 6))
    for name, colour in COLOURS.items():
        for number in range(4):
            path = f"{name}/{name}{number}.png"
            mask = scan(
                tmp_path / "photos" / path, [colour + random.integers(-6, 7, 3)] * 2, next(lengths)
            )
            write_mask(tmp_path / "masks" / path, mask // 255)
    data, model = tmp_path / "data", tmp_path / "model"
    apis.convert(tmp_path / "photos", tmp_path / "masks", out=data, classes_from_folders=True)
    fitted = apis.fit(data, out=model, minutes=1, device="cpu")
    assert (fitted.recipe, fitted.cross_validated, fitted.recommended) == ("species", True, True)
    assert fitted.scores["segmenter"]["mIoU"] > 97 > fitted.interval[0]
    assert apis.test(None, model, data, split="train")["mIoU"] > 97

    scan(tmp_path / "new.png", [COLOURS["oak"], (70, 200, 20), COLOURS["ash"]])
    apis.predict([tmp_path / "new.png"], model=model, out=tmp_path / "out")
    with (tmp_path / "out/leaves.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert [rows[0]["class"], rows[2]["class"]] == ["oak", "ash"]
    assert ["unlike the species" in row["notes"] for row in rows] == [False, True, False]

    with pytest.raises(UsageError, match="no network of its own"):
        apis.export(model, out=tmp_path / "onnx")
    (model / "segmenter.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="damaged"):
        apis.LeafInferencer(model)
