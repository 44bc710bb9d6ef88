"""Each CUDA path against the CPU's answer in fp32, or against PyTorch's own. They need a GPU."""

import copy
import json
import os
import socket
import subprocess
import sys
import warnings
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import torch
from mmengine.hooks import Hook
from safetensors.torch import load_file, save_file
from torch import nn

from leaf_mmplugin import apis
from leaf_mmplugin.core.devices import choose_device
from leaf_mmplugin.core.parallel import map_in_threads
from leaf_mmplugin.core.shipped import STARTER
from leaf_mmplugin.deploy.large import load_sam
from leaf_mmplugin.deploy.loading import load_network
from leaf_mmplugin.deploy.placement import place
from leaf_mmplugin.deploy.precision import sample_inputs
from leaf_mmplugin.deploy.starter import load_head
from leaf_mmplugin.engine.hooks.model_folder import best_scores
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.model_folder import read_model
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.inference.runtimes.pytorch import TorchNetwork
from leaf_mmplugin.sample.scenes import draw_scene
from leaf_mmplugin.storage.hub import LargeWeights
from leaf_mmplugin.training.runner import open_runner, training_on

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

TOOLS = Path(__file__).parents[1] / "tools"
SEGMENTER, DETECTOR = "leaf/deeplabv3plus_dense_sp.py", "leaf/yolov8m.py"
WHOLE = "leaf/deeplabv3plus_dense_sp_whole.py"
QUICK = {"env_cfg.cudnn_benchmark": False, "train_dataloader.dataset.size": (128, 96)}
QUICK |= {f"{split}_dataloader.num_workers": 0 for split in ("train", "val", "test")}
QUICK |= {"param_scheduler": None, "default_hooks.checkpoint.interval": 5}
FROM_SCRATCH = {"model.backbone.pretrained": False}
ADAM = {"optim_wrapper.optimizer": dict(_delete_=True, type="AdamW", lr=0.002, weight_decay=0.01)}


def epochs(count):
    return QUICK | {"train_cfg.max_epochs": count, "train_cfg.val_interval": count}


def photos_of(data):
    return [sample.photo for sample in VocFolder(data).samples("val")]


def error_of(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def on_cpu():
    return place("cpu", "pytorch")


def test_the_gpu_is_the_default():
    assert choose_device(None) == "cuda:0"


@pytest.mark.parametrize(("config", "amp"), [(SEGMENTER, False), (WHOLE, True)])
def test_a_segmenter_learns_resumes_and_scores_as_on_a_cpu(config, amp, drawn_data, tmp_path):
    run, options = tmp_path / "run", FROM_SCRATCH | ADAM
    apis.train(config, drawn_data, work_dir=run, amp=amp, options=epochs(5) | options)
    apis.train(config, drawn_data, work_dir=run, amp=amp, resume=True, options=epochs(20) | options)
    assert best_scores(run)["aAcc"] > 90 and (run / "epoch_20.pth").is_file()

    scoring = dict(detector="none", split="val", work_dir=tmp_path / "test", options=QUICK)
    with training_on("cpu"):
        expected = apis.test(config, run, drawn_data, **scoring)
    found = apis.test(config, run, drawn_data, **scoring)
    assert found["mIoU"] == pytest.approx(expected["mIoU"], abs=0.5)

    call = dict(model=run, detector="none")
    apis.predict(photos_of(drawn_data), out=tmp_path / "gpu", **call)
    apis.predict(
        photos_of(drawn_data), out=tmp_path / "cpu", device="cpu", runtime="pytorch", **call
    )
    assert apis.score(tmp_path / "gpu", tmp_path / "cpu").summary()["aAcc"] > 99.5

    model = apis.pack(run, detector="none", out=tmp_path / "model")
    assert apis.explain(photos_of(drawn_data)[0], model=model, out=tmp_path / "why.png").is_file()
    assert apis.export(model, out=tmp_path / "onnx")["segmenter"] < 0.01


@pytest.mark.parametrize("amp", [False, True])
def test_the_detector_learns_resumes_and_scores_as_on_a_cpu(amp, drawn_data, tmp_path):
    options = ADAM | {"model.scale": "n", "train_dataloader.batch_size": 8}
    options["train_dataloader.dataset.pipeline.1.mosaic"] = False
    call = dict(work_dir=tmp_path / "run", amp=amp)
    apis.train(DETECTOR, drawn_data, start_from=STARTER, options=epochs(5) | options, **call)
    run = apis.train(DETECTOR, drawn_data, resume=True, options=epochs(15) | options, **call)
    with training_on("cpu"):
        expected = apis.test(None, run, drawn_data, split="val", work_dir=tmp_path, options=QUICK)
    assert expected["mAP50"] > 50
    assert best_scores(run)["mAP50"] == pytest.approx(expected["mAP50"], abs=2)


@pytest.mark.parametrize("config", ["rtmdet_tiny", "faster_rcnn_resnet50"])
def test_an_mmdet_detector_trains_and_scores_as_on_a_cpu(config, drawn_data, tmp_path):
    options = epochs(1) | (FROM_SCRATCH if "resnet" in config else {})
    apis.train(f"zoo/{config}.py", drawn_data, work_dir=tmp_path, options=options)
    stage, batch = read_model(tmp_path).stages["detector"], sample_inputs((128, 96))
    found, expected = (load_network(stage, "detector", one)(batch) for one in (place(), on_cpu()))
    np.testing.assert_allclose(found[:, :1, 4], expected[:, :1, 4], atol=0.02)


@contextmanager
def exact_kernels():
    with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False):
        yield


def weights_after_steps(config, data, folder, options):
    """And how many recordings were replayed on the way."""
    cfg = apis.load_config(config, data, copy.deepcopy(options))
    cfg.work_dir, replays, replay = str(folder), set(), torch.cuda.CUDAGraph.replay
    cfg.val_cfg = cfg.val_dataloader = cfg.val_evaluator = None
    with pytest.MonkeyPatch.context() as patch, open_runner(cfg) as runner, exact_kernels():
        patch.setattr(torch.cuda.CUDAGraph, "replay", lambda g: (replays.add(id(g)), replay(g)))
        weights = runner.train().state_dict()
    return {name: one.cpu().double().numpy() for name, one in weights.items()}, len(replays)


@pytest.mark.parametrize(
    ("config", "options", "recordings"),
    [
        (SEGMENTER, FROM_SCRATCH, 4),
        ("canopy/thelr547v1.py", {}, 4),
        (DETECTOR, {"model.scale": "n", "custom_hooks": []}, 2),
    ],
)
def test_our_gpu_hooks_leave_the_steps_as_mmengine_takes_them(
    config, options, recordings, drawn_data, tmp_path, monkeypatch
):
    """With a rate of 0 no rounding error grows, and SGD's momentum sums all the gradients."""
    for dropout in (nn.Dropout, nn.Dropout2d):  # the warm-up of a recording draws numbers too
        monkeypatch.setattr(dropout, "forward", lambda _, features: features)
    options = options | epochs(1) | {"train_dataloader.batch_size": 4}
    options["default_hooks.checkpoint.interval"] = 1
    sgd = dict(type="SGD", lr=0, momentum=0.9)
    options["optim_wrapper"] = dict(_delete_=True, optimizer=sgd, accumulative_counts=2)
    stock = {"default_hooks.graphs": None, "default_hooks.queue": None}
    ours, count = weights_after_steps(config, drawn_data, tmp_path / "ours", options)
    theirs, none = weights_after_steps(config, drawn_data, tmp_path / "theirs", options | stock)
    assert (count, none) == (recordings, 0)
    for name in theirs:
        np.testing.assert_allclose(ours[name], theirs[name], rtol=1e-3, atol=1e-5, err_msg=name)

    def momentum(run):
        state = torch.load(tmp_path / run / "epoch_1.pth", "cpu")["optimizer"]["state"]
        return np.concatenate([state[key]["momentum_buffer"].flatten() for key in sorted(state)])

    assert error_of(momentum("ours"), momentum("theirs")) < 1e-3


class WaitsHook(Hook):
    """Lists where steps 6 and later wait for the GPU."""

    def __init__(self):
        self.places, self._catcher = set(), warnings.catch_warnings(record=True)

    def before_train_iter(self, runner, batch_idx, data_batch=None):
        if runner.iter == 5:
            self._caught = self._catcher.__enter__()
            warnings.simplefilter("always")
            torch.cuda.set_sync_debug_mode("warn")

    def after_train_epoch(self, runner):
        torch.cuda.set_sync_debug_mode("default")
        self._catcher.__exit__()
        waits = [one for one in self._caught if "synchronizing CUDA op" in str(one.message)]
        self.places = {f"{one.filename}:{one.lineno}" for one in waits}


@pytest.mark.parametrize(
    ("config", "options", "may_wait"),
    [
        (SEGMENTER, FROM_SCRATCH, set()),
        ("canopy/thelr547v1.py", {}, {"mmseg"}),
        (DETECTOR, {"model.scale": "n"}, {"mmengine", "mmdet", "ultralytics", "torch"}),
    ],
)
def test_a_step_waits_for_the_gpu_only_inside_stock_losses(
    config, options, may_wait, drawn_data, tmp_path
):
    options = options | epochs(1) | {"train_dataloader.batch_size": 4}
    cfg = apis.load_config(config, drawn_data, options)
    cfg.work_dir, hook = str(tmp_path), WaitsHook()
    with open_runner(cfg) as runner:
        runner.register_hook(hook, "HIGHEST")
        runner.train()
    assert [one for one in hook.places if may_wait.isdisjoint(Path(one).parts)] == []
    assert hook.places or config != DETECTOR  # which shows that waits are seen
    assert len(runner.message_hub.get_scalar("train/loss").data[0]) == runner.iter


def test_a_broken_run_stops_before_it_stores_anything(leafseg, drawn_data, tmp_path):
    options = epochs(5) | FROM_SCRATCH | {"model.decode_head.loss_decode.loss_weight": 1e300}
    flags = ["--cfg-options", *(f"{key}={value}" for key, value in options.items())]
    code, _, error = leafseg(
        "train", SEGMENTER, "--data", drawn_data, "--work-dir", tmp_path, *flags
    )
    assert code == 1 and "NaN at step 1;" in error
    assert not [*tmp_path.glob("*.pth"), *tmp_path.glob("*.safetensors")]


@pytest.mark.parametrize("role", ["detector", "segmenter"])
def test_recorded_networks_give_each_thread_its_own_answer(role):
    stage = read_model(STARTER).stages[role]
    sizes = [stage.size, (160, 128)]
    batches = [one[None] for size in sizes for one in sample_inputs(size)]
    expected = list(map(load_network(stage, role, on_cpu()), batches))
    network = load_network(stage, role, place())
    found = list(map_in_threads(network, batches * 10, workers=8))
    assert len(network._recordings) == len(sizes)
    assert max(map(error_of, found, expected * 10)) < 0.01


def test_two_stages_give_the_masks_of_the_cpu(drawn_data, tmp_path):
    photos = photos_of(drawn_data) + [one.photo for one in VocFolder(drawn_data).samples("test")]
    apis.predict(photos, model=STARTER, out=tmp_path / "gpu", device="cuda")
    apis.predict(photos, model=STARTER, out=tmp_path / "cpu", device="cpu", runtime="pytorch")
    assert apis.score(tmp_path / "gpu", tmp_path / "cpu").summary()["mIoU"] > 98


class Brightness(nn.Module):
    traceable = True

    def __init__(self, waits):
        super().__init__()
        self.layer, self.waits = nn.Linear(3, 1, bias=False), waits
        nn.init.constant_(self.layer.weight, 128)

    def forward(self, pixels):
        sums = self.layer(pixels.float())
        return -sums if self.waits and pixels.max() > 100 else sums


@pytest.mark.parametrize("waits", [False, True])
def test_overflows_and_choices_in_python_survive_the_fast_path(waits):
    graph = Brightness(waits)
    exact, fast = TorchNetwork(graph), TorchNetwork(copy.deepcopy(graph).cuda(), half=True)
    for level in (1, 2, 4, 8, 128, 255, 16):
        batch = np.full((1, 4, 4, 3), level, np.uint8)
        np.testing.assert_array_equal(fast(batch), exact(batch))


@pytest.fixture
def random_weights(tmp_path, monkeypatch):
    """Stands in for the large weights, which would have to be downloaded."""

    def use(network):
        weights = {name: one.clone() for name, one in network.state_dict().items()}
        save_file(weights, tmp_path / "weights")
        monkeypatch.setattr(LargeWeights, "path", lambda _: tmp_path / "weights")

    torch.manual_seed(0)
    return use


def test_a_head_on_dinov2_gives_the_logits_of_the_cpu(random_weights):
    import timm

    random_weights(timm.create_model("vit_small_patch14_dinov2"))
    fast, exact = (load_head("leaves", one) for one in (place(), on_cpu()))
    batch = sample_inputs(fast.size)[:1]
    expected = exact.network(batch)
    assert max(error_of(fast.network(batch), expected) for _ in range(5)) < 0.02


def test_sam_gives_the_odds_of_the_cpu(random_weights):
    from transformers import Sam2Config, Sam2Model

    random_weights(Sam2Model(Sam2Config()))
    photo = Photo(draw_scene(0).rgb)
    views = [load_sam(256, *one).encode(photo) for one in (["cuda"], ["cpu", "pytorch"])]
    for found, expected in zip(*(view.features for view in views), strict=True):
        assert error_of(found, expected) < 0.02
    found, expected = (view.masks(box=(20, 20, 200, 150))[0].odds for view in views)
    assert error_of(found, expected) < 0.02


def test_fit_learns_in_half_a_minute(drawn_data, tmp_path):
    model = apis.fit(drawn_data, out=tmp_path / "m", minutes=0.6, pretrained=False, device="cuda")
    placing = dict(model=model.model, device="cpu", runtime="pytorch")
    apis.predict(photos_of(drawn_data), out=tmp_path / "cpu", **placing)
    assert apis.score(tmp_path / "cpu", drawn_data, split="val").summary()["aAcc"] > 90


def test_the_scripts_train_and_test_through_nccl(drawn_data, tmp_path):
    def launch(script, *words, **options):
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            settings = dict(PORT=str(free.getsockname()[1]), PYTHON=sys.executable)
        flags = [f"{key}={value}" for key, value in (epochs(5) | FROM_SCRATCH | options).items()]
        call = [TOOLS / script, WHOLE, *words, "--data", drawn_data, "--cfg-options", *flags]
        settings |= dict(NCCL_SOCKET_IFNAME="lo", GLOO_SOCKET_IFNAME="lo")
        subprocess.run(["bash", *map(str, call)], env=os.environ | settings, check=True)

    run = tmp_path / "run"
    launch("dist_train.sh", 1, "--work-dir", run, sync_bn="torch")
    launch("dist_test.sh", run, 1, "--work-dir", tmp_path / "test", "--split", "val")
    (scores,) = (json.loads(path.read_text()) for path in tmp_path.glob("test/*/scores.json"))
    assert scores["mIoU"] == pytest.approx(best_scores(run)["mIoU"], abs=0.5)
    assert all(one.isfinite().all() for one in load_file(run / "segmenter.safetensors").values())
