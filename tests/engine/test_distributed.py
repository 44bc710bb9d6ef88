"""Two real processes on loopback against one."""

import json
import os
import runpy
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from mmengine.model import MMDistributedDataParallel
from safetensors.torch import load_file
from timm.layers import BatchNormAct2d
from torch import nn

from leaf_mmplugin import apis
from leaf_mmplugin.engine import LeafDataParallel
from leaf_mmplugin.engine.hooks.model_folder import best_scores
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.models.detectors.ultralytics_bridge import build_yolov8

TOOLS = Path(__file__).parents[2] / "tools"
RANKS = Path(__file__).with_name("ranks.py")
PHOTOS = 3  # which two processes cannot share evenly
BRIEF = {"train_cfg.max_epochs": 2, "train_dataloader.batch_size": 2}
BRIEF |= {"train_dataloader.dataset.indices": 8, "train_dataloader.dataset.size": (96, 64)}
BRIEF |= {f"{split}_dataloader.dataset.indices": PHOTOS for split in ("val", "test")}
NETWORKS = {
    "leaf/deeplabv3plus_dense_sp_whole.py": {
        "model.backbone.pretrained": False,
        "custom_hooks": [dict(type="FrozenFromScratchHook", prefixes=["backbone.timm_model.bn1"])],
    },
    "canopy/thelr547v1.py": {"train_cfg.val_interval": 2, "optim_wrapper.accumulative_counts": 2},
    "fit/fast_detector.py": {
        "train_cfg": dict(
            _delete_=True, type="EpochBasedTrainLoop", max_epochs=25, val_interval=25
        ),
        "param_scheduler": None,
        "default_hooks.checkpoint.interval": 25,
        "train_dataloader.dataset.indices": 16,
        "custom_hooks": [dict(type="EMAHook", momentum=0.3, update_buffers=True)],
    },
}


def launch(*command, gpus=False):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = str(free.getsockname()[1])
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    settings = dict(PORT=port, PYTHON=sys.executable, GLOO_SOCKET_IFNAME=loopback)
    settings |= {} if gpus else dict(CUDA_VISIBLE_DEVICES="")
    words = [str(word).replace("PORT", port) for word in command]
    done = subprocess.run(
        words, env=os.environ | settings, capture_output=True, text=True, timeout=500
    )
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stdout


two_gpus = pytest.mark.skipif(torch.cuda.device_count() < 2, reason="needs two GPUs")


@pytest.fixture(scope="module", params=["gloo", pytest.param("nccl", marks=two_gpus)])
def runs(request, drawn_data, tmp_path_factory):
    root = tmp_path_factory.mktemp("ranks")
    jobs = {}
    for config, options in NETWORKS.items():
        options = BRIEF | options
        if "train_cfg" in options:
            del options["train_cfg.max_epochs"]
        work_dir = str(root / Path(config).stem)
        jobs[config] = dict(config=config, data=str(drawn_data), work_dir=work_dir, options=options)
    # Both processes convert this file at the same moment.
    torch.manual_seed(0)
    torch.save(dict(model=build_yolov8("n", 1)), root / "start.pt")
    jobs["fit/fast_detector.py"]["start_from"] = str(root / "start.pt")
    (root / "jobs.json").write_text(json.dumps(list(jobs.values())))
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc_per_node=2"]
    torchrun += ["--master_addr=127.0.0.1", "--master_port=PORT"]
    launch(*torchrun, RANKS, root / "jobs.json", gpus=request.param == "nccl")
    return {config: Path(job["work_dir"]) for config, job in jobs.items()}


@pytest.mark.parametrize("config", NETWORKS)
def test_both_ranks_end_with_equal_weights_and_log_one_process_s_scores(
    runs, config, drawn_data, tmp_path
):
    first, second = (load_file(runs[config] / f"rank{rank}") for rank in (0, 1))
    assert all(torch.equal(first[name], second[name]) for name in first)

    options = {"test_dataloader.dataset.indices": PHOTOS}
    alone = apis.test(
        config, runs[config], drawn_data, split="val", work_dir=tmp_path, options=options
    )
    logged = best_scores(runs[config])
    assert logged.get("mAP50", logged.get("mIoU")) > 0
    assert {name: alone[name] for name in logged} == pytest.approx(logged, abs=0.05)


def test_frozen_layers_keep_their_weights_in_two_processes(runs):
    weights = load_file(runs["leaf/deeplabv3plus_dense_sp_whole.py"] / "rank1")
    assert weights["backbone.timm_model.bn1.weight"].eq(1).all()
    assert not weights["backbone.timm_model.blocks.0.0.bn1.weight"].eq(1).any()


def test_two_processes_give_yolov8_the_gradient_of_their_joint_batch(runs):
    saved = runs["fit/fast_detector.py"].with_name("gradients")
    if not saved.exists():
        pytest.skip("it is taken on CPUs")
    model, batch = runpy.run_path(str(RANKS))["detector_and_batch"](copies=2)
    sum(model(**batch, mode="loss").values()).backward()
    expected = model.net.model[0].bn.bias.grad
    assert (load_file(saved)["bias"] - expected).norm() < 0.01 * expected.norm()


@pytest.mark.parametrize("sync_bn", [None, "torch"])
def test_gpus_get_sync_bn_only_where_the_config_asks(sync_bn, drawn_data, monkeypatch):
    options = {"sync_bn": sync_bn, "train_dataloader.dataset.size": (64, 64)}
    cfg = apis.load_config("leaf/deeplabv3plus_dense_sp.py", drawn_data, options)
    assert cfg.sync_bn is None and cfg.model_wrapper_cfg.pop("type") == "LeafDataParallel"

    def keep(wrapper, module, **_):
        vars(wrapper).update(kept=module)

    monkeypatch.setattr(MMDistributedDataParallel, "__init__", keep)
    monkeypatch.setattr(nn.Parameter, "is_cuda", True)
    model = nn.Sequential(BatchNormAct2d(2), nn.SyncBatchNorm(2))
    plain, synchronised = LeafDataParallel(model, [0], **cfg.model_wrapper_cfg).kept
    assert isinstance(plain, nn.SyncBatchNorm) == bool(sync_bn) and isinstance(plain.act, nn.ReLU)
    assert isinstance(synchronised, nn.SyncBatchNorm)


def test_dist_test_gives_the_scores_of_one_process(runs, drawn_data, tmp_path):
    config = "leaf/deeplabv3plus_dense_sp_whole.py"
    flags = ["--data", drawn_data, "--split", "val", "--work-dir", tmp_path]
    flags += ["--cfg-options", f"test_dataloader.dataset.indices={PHOTOS}"]
    launch(TOOLS / "dist_test.sh", config, runs[config], 2, *flags)
    (scores,) = (json.loads(path.read_text()) for path in tmp_path.glob("*/scores.json"))
    assert scores["mIoU"] == pytest.approx(best_scores(runs[config])["mIoU"], abs=0.05)


def test_predict_in_two_processes_writes_the_files_of_one(runs, drawn_data, tmp_path):
    photos = [sample.photo for sample in VocFolder(drawn_data).samples("val")[:5]]
    model, truth = runs["leaf/deeplabv3plus_dense_sp_whole.py"], drawn_data
    one, two = tmp_path / "one/out", tmp_path / "two/out"
    apis.predict(photos, model=model, out=one, truth=truth, device="cpu")
    launch(
        TOOLS / "torchrun.sh",
        2,
        "predict",
        *photos,
        "--model",
        model,
        "--out",
        two,
        "--truth",
        truth,
    )

    def contents(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}

    assert len(contents(one)) > 15
    assert contents(one) == contents(two)


def test_slurm_starts_one_torchrun_a_node(tmp_path):
    stand_ins = dict(
        srun='while [[ $1 == --* ]]; do echo "$1"; shift; done; SLURM_NODEID=1 exec "$@"',
        scontrol="echo first-node; echo second-node",
        python='echo "$@"',
    )
    for name, script in stand_ins.items():
        (tmp_path / name).write_text(f"#!/usr/bin/env bash\n{script}\n")
        (tmp_path / name).chmod(0o755)
    settings = dict(PATH=f"{tmp_path}{os.pathsep}{os.environ['PATH']}", GPUS="8", PYTHON="python")
    command = [TOOLS / "slurm_train.sh", "gpu", "job", "my config.py", "--resume"]
    printed = subprocess.check_output(command, env=os.environ | settings, text=True)
    assert {"--nodes=2", "--gres=gpu:4"} <= set(printed.split())
    assert printed.splitlines()[-1] == (
        "-m torch.distributed.run --nnodes=2 --node_rank=1 --master_addr=first-node "
        "--master_port=29500 --nproc_per_node=4 "
        "-m leaf_mmplugin train my config.py --launcher pytorch --resume"
    )
