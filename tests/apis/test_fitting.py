"""The main job on drawn photos: fit, predict and score, with real networks and runtimes."""

import csv
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest
import torch
from mmengine.structures import PixelData
from mmseg.structures import SegDataSample
from PIL import Image

from leaf_mmplugin import apis
from leaf_mmplugin.core.errors import InputError, UsageError
from leaf_mmplugin.deploy.precision import sample_inputs
from leaf_mmplugin.engine.loops import timed as timed_loop
from leaf_mmplugin.formats.model_folder import read_model, write_model
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.inference.runtimes.pytorch import TorchNetwork
from leaf_mmplugin.models import TwoStageSegmentor
from leaf_mmplugin.models.stored import build_network, load_graph, load_network
from leaf_mmplugin.sample.scenes import draw_scene

CONFIG = "leaf/deeplabv3plus_dense_sp.py"


def fit_in_steps(steps, data, **options):
    """`fit` by a clock that ticks with each step, so that a busy machine trains as far."""

    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

    clock, run_iter = Clock(), timed_loop.TimedTrainLoop.run_iter

    def step(loop, batch):
        clock.now += 1
        run_iter(loop, batch)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(timed_loop, "time", clock)
        patch.setattr(import_module("leaf_mmplugin.apis.fit"), "time", clock)
        patch.setattr("leaf_mmplugin.training.timed.time", clock)
        patch.setattr("leaf_mmplugin.training.fit_networks.time", clock)
        patch.setattr("leaf_mmplugin.training.held_out._MOST_TO_CROSS_VALIDATE", 0)
        patch.setattr(timed_loop.TimedTrainLoop, "run_iter", step)
        patch.setattr("leaf_mmplugin.training.fit_plan.core_count", lambda: 0.5)
        patch.setattr("leaf_mmplugin.training.fit_plan._GPU_IN_PAIRS_OF_CORES", 0.25)
        fitted = apis.fit(data, minutes=steps / 60, pretrained=False, **options)
    assert 0.7 * steps <= clock.now <= steps
    return fitted


@pytest.fixture(scope="module")
def fitted(drawn_data, tmp_path_factory):
    return fit_in_steps(300, drawn_data, out=tmp_path_factory.mktemp("fit") / "model")


@pytest.fixture(scope="module")
def model(fitted):
    return fitted.model


@pytest.fixture(scope="module")
def photos(drawn_data):
    return [sample.photo for sample in VocFolder(drawn_data).samples("test")]


def test_predict_and_test_give_one_score_which_shows_learning(model, drawn_data, photos, tmp_path):
    scores = {}
    for runtime in ("auto", "pytorch"):
        apis.predict(photos, model=model, out=tmp_path / runtime, runtime=runtime)
        scores[runtime] = apis.score(tmp_path / runtime, drawn_data, split="test").summary()
    tested = apis.test(CONFIG, model, drawn_data, work_dir=tmp_path / "work")
    assert tested["mIoU"] > 60
    assert scores["pytorch"]["mIoU"] == pytest.approx(tested["mIoU"], abs=0.01)
    assert scores["auto"]["mIoU"] == pytest.approx(tested["mIoU"], abs=0.5)


def test_fit_gives_the_score_that_test_gives_on_val(fitted, drawn_data, tmp_path):
    tested = apis.test(None, fitted.model, drawn_data, split="val", work_dir=tmp_path)
    assert fitted.scores["segmenter"]["mIoU"] == pytest.approx(tested["mIoU"], abs=0.01)
    assert fitted.interval[0] < tested["mIoU"] < fitted.interval[1]
    assert (fitted.photos, fitted.cross_validated, fitted.recipe) == (8, False, "fast")


def test_a_copied_and_converted_model_predicts_without_torch(model, photos, tmp_path):
    apis.LeafInferencer(model, device="cpu")
    copy = shutil.copytree(model, tmp_path / "copy")
    Image.new("RGB", (300, 200), (112, 96, 78)).save(tmp_path / "bare.png")
    code = (
        "import sys; sys.modules['torch'] = None; from leaf_mmplugin.cli.main import main; main()"
    )
    call = ["predict", photos[0], tmp_path / "bare.png", "--model", copy, "--out", tmp_path / "out"]
    subprocess.run([sys.executable, "-c", code, *call, "--device", "cpu"], check=True)
    with (tmp_path / "out/images.csv").open() as table:
        notes = {row["image"]: row["notes"] for row in csv.DictReader(table)}
    assert notes["bare"] == "no leaf" != notes[photos[0].stem]


def test_the_registered_model_gives_the_inferencers_mask(model):
    stages, rgb = read_model(model).stages, draw_scene(999, (256, 192)).rgb
    first, second = stages["detector"], stages["segmenter"]
    config = dict(type="TwoStageSegmentor", segmenter=second.config, detector=first.config)
    config |= dict(size=second.size, margin=second.margin)
    built = build_network(
        config | dict(detector_size=first.size, threshold=first.threshold), "segmenter"
    )
    assert isinstance(built, TwoStageSegmentor)
    for role in stages:
        getattr(built, role).load_state_dict(load_network(stages[role], role).state_dict())
    bgr = torch.tensor(rgb).permute(2, 0, 1).flip(0)
    (sample,) = built.eval().test_step(dict(inputs=[bgr]))
    expected = apis.LeafInferencer(model, runtime="pytorch", device="cpu")(rgb).mask
    assert expected.any()
    assert np.mean(sample.pred_sem_seg.data[0].numpy() == expected) > 0.9999

    truth = [SegDataSample(gt_sem_seg=PixelData(data=torch.tensor(expected)[None].long()))]
    assert built.train()([bgr], truth, mode="loss")["decode.loss_ce"].requires_grad


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_half_precision_on_cuda_agrees_with_fp32(model, photos):
    half, full = (
        apis.LeafInferencer(model, device="cuda", runtime=one) for one in ("auto", "pytorch")
    )
    for one, other in zip(half(photos), full(photos), strict=True):
        assert np.mean(one.mask == other.mask) > 0.995


def test_a_model_that_cannot_be_converted_runs_in_pytorch(model, photos, tmp_path, monkeypatch):
    def refuse(*_):
        raise RuntimeError("no such op")

    monkeypatch.setenv("LEAFSEG_CACHE", str(tmp_path))
    monkeypatch.setattr("leaf_mmplugin.inference.runtimes.openvino.convert_graph", refuse)
    masks = [
        apis.LeafInferencer(model, device="cpu", runtime=one)(photos[0]).mask
        for one in ("auto", "pytorch")
    ]
    assert np.array_equal(*masks)


@pytest.mark.parametrize(
    "change",
    [
        dict(type="os.mkdir"),
        dict(type="antigravity"),
        dict(type="CameraMotionCompensation", warp_mode="print()"),
        dict(_scope_="elsewhere"),
        dict(custom_imports=dict(imports=["os"])),
        dict(model_name="hf-hub:someone/something"),
    ],
)
def test_a_stored_config_cannot_name_code(model, tmp_path, change):
    copy = shutil.copytree(model, tmp_path / "copy")
    stored = json.loads((copy / "model.json").read_text())
    stored["segmenter"]["config"]["backbone"].update(change)
    (copy / "model.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match="no registered component"):
        apis.LeafInferencer(copy, runtime="pytorch")


@pytest.mark.parametrize("damaged", ["model.json", "segmenter.safetensors"])
def test_a_damaged_model_is_named(model, tmp_path, damaged):
    copy = shutil.copytree(model, tmp_path / "copy")
    os.truncate(copy / damaged, 100)
    with pytest.raises(InputError, match=f"{damaged}: damaged"):
        apis.LeafInferencer(copy)


def test_fit_replaces_no_model_unasked(model, drawn_data):
    with pytest.raises(UsageError, match="--overwrite"):
        apis.fit(drawn_data, out=model)


def test_cover_data_gets_one_stage_and_may_start_from_a_leaf_model(
    model, drawn_cover, photos, tmp_path
):
    fitted = fit_in_steps(
        60, drawn_cover, out=tmp_path / "canopy", recipe="canopy", start_from=model
    )
    assert list(read_model(fitted.model).stages) == ["segmenter"]
    assert fitted.scores["segmenter"]["mIoU"] > 80
    leaves = apis.LeafInferencer(fitted.model, runtime="pytorch")(photos[0]).leaves
    assert [row["class"] for row in leaves] == ["plant"]


def test_the_main_leaf_recipe_gives_one_leaf_whichever_way_round(
    model, drawn_data, photos, tmp_path
):
    cfg = apis.load_config("fit/main_leaf_segmenter.py", drawn_data)
    stored = read_model(model)
    stage = stored.stages["segmenter"]
    stage = replace(stage, config=stage.config | dict(test_cfg=cfg.model.test_cfg), margin=None)
    write_model(tmp_path / "one", replace(stored, stages={"segmenter": stage}))
    several = apis.LeafInferencer(model, detector="none", runtime="pytorch")
    one = apis.LeafInferencer(tmp_path / "one", runtime="pytorch")
    assert max(len(found.leaves) for found in several(photos)) > 1
    assert max(len(found.leaves) for found in one(photos)) == 1
    network = TorchNetwork(load_graph(stage, "segmenter"))
    batch = sample_inputs(stage.size)
    mirrored = network(batch[:, :, ::-1].copy())
    np.testing.assert_allclose(mirrored[..., ::-1], network(batch), atol=1e-3)

    apis.predict(photos, model=tmp_path / "one", out=tmp_path / "out", runtime="pytorch")
    predicted = apis.score(tmp_path / "out", drawn_data, split="test").summary()
    tested = apis.test(None, tmp_path / "one", drawn_data, work_dir=tmp_path / "work")
    assert tested["mIoU"] == pytest.approx(predicted["mIoU"], abs=0.01)


def test_explain_draws_the_crop_of_a_leaf(leafseg, model, photos, tmp_path):
    call = ["explain", photos[0], "--model", model, "--out", tmp_path / "why.png"]
    assert leafseg(*call, "--leaf", 99)[0] == 1
    assert leafseg(*call)[0] == 0
    assert Image.open(tmp_path / "why.png").width > 1000
    assert leafseg(*call)[0] == 2
