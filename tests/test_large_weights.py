"""The real DINOv2 and SAM, where their weights can be had."""

import csv

import numpy as np
import pytest
import torch

from leaf_mmplugin import apis
from leaf_mmplugin.core.regions import leaf_boxes
from leaf_mmplugin.deploy.large import load_sam
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.models import SAM2, DINOv2
from leaf_mmplugin.sample.leaves import SPECIES
from leaf_mmplugin.sample.radiometric import Camera
from leaf_mmplugin.sample.scenes import draw_scene, write_scenes

pytestmark = pytest.mark.usefixtures("large_weights")


def iou(one, other):
    return (one & other).sum() / (one | other).sum()


@torch.no_grad()
def test_converted_sam_answers_a_box_as_transformers_does():
    scene = draw_scene(3, size=(448, 448))
    box = leaf_boxes(scene.objects)[1]
    ours = load_sam(device="cpu").encode(Photo(scene.rgb)).masks(box=box)
    pixels = (scene.rgb / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    stock = SAM2().net(
        torch.tensor(pixels).float().permute(2, 0, 1)[None],
        input_boxes=torch.tensor([[box]]) - 0.5,  # it counts from the middles of pixels
    )
    assert iou(ours[0].inside(), scene.objects == 1) > 0.9
    assert iou(ours[3].odds > 0, stock.pred_masks[0, 0, 2].numpy() > 0) > 0.98
    assert [one.quality for one in ours[1:]] == pytest.approx(
        stock.iou_scores[0, 0].tolist(), abs=0.03
    )


def test_frozen_dinov2_is_not_stored_and_its_cache_tells_inputs_apart(tmp_path):
    plain = DINOv2((1, 2), frozen=False)
    cached = DINOv2((1, 2), feature_cache=str(tmp_path))
    assert plain.state_dict() and not cached.state_dict() and not list(cached.parameters())
    batch = torch.randn(3, 3, 56, 70, generator=torch.Generator().manual_seed(0))
    for order in ([0, 1, 2], [2, 0, 1]):
        for found, wanted in zip(cached(batch[order]), plain(batch[order]), strict=True):
            torch.testing.assert_close(found, wanted, atol=0.02, rtol=0.002)
    assert len(list(tmp_path.glob("*.npy"))) == 3


def test_leaves_on_soil_need_no_model():
    scene = draw_scene(13)
    result = apis.LeafInferencer(background="natural")(scene.rgb)
    assert {leaf["model"] for leaf in result.leaves} == {"starter (DINOv2 and SAM)"}
    for number in leaf_boxes(scene.objects):  # its twigs and pebbles may get rows as well
        true = scene.objects == number
        assert iou(result.objects == np.bincount(result.objects[true]).argmax(), true) > 0.8


def test_the_main_leaf_of_real_photos(real_data):
    model = apis.LeafInferencer(find="main-leaf", runtime="pytorch")
    for folder in sorted(real_data.glob("medplant/photos/train/*"))[:3]:
        photo = min(folder.iterdir())
        mask = real_data / "medplant/masks/train" / folder.name / f"{photo.stem}.png"
        assert iou(model(photo).mask > 0, Photo(mask).pixels()[..., 0] > 0) > 0.85


def test_sam_outlines_behind_a_detector_in_predict_and_in_test(tmp_path):
    write_scenes(tmp_path, [13, 14, 15, 16])
    classes = ["background", "leaf=" + "+".join(species.name for species in SPECIES)]
    apis.convert(
        tmp_path / "photos", tmp_path / "masks", out=tmp_path / "data", classes=classes, val="0013"
    )
    scores = apis.test(None, "sam", tmp_path / "data", detector="starter", work_dir=tmp_path / "w")
    [sample] = VocFolder(tmp_path / "data").samples("val")
    found = apis.LeafInferencer("sam", detector="starter")(sample.photo).mask > 0
    true = sample.read_labels()[0] > 0
    assert scores["mIoU"] == pytest.approx(50 * (iou(found, true) + iou(~found, ~true)), abs=2)
    assert scores["mIoU"] > 60


def test_the_canopy_of_a_radiometric_pair_is_within_a_tenth_of_a_degree(tmp_path):
    scene = draw_scene(11, size=(640, 480))
    Camera().write(tmp_path / "pair.jpg", scene.rgb, np.where(scene.mask > 0, 24.0, 38.0))
    apis.predict(
        [tmp_path / "pair.jpg"], out=tmp_path / "out", runtime="pytorch", wet_c=20, dry_c=36
    )
    with (tmp_path / "out/images.csv").open(encoding="utf-8-sig") as table:
        [row] = csv.DictReader(table)
    assert row["model"] == "starter (visible, DINOv2)"
    assert float(row["temp_mean_c"]) == pytest.approx(24, abs=0.1)
    assert float(row["cwsi"]) == pytest.approx(0.25, abs=0.01)
