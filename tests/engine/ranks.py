"""Run by each process: trains the networks named in a JSON file, and saves this rank's weights."""

import atexit
import json
import os
import sys
import tempfile
from pathlib import Path

import torch
from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.structures import InstanceData
from safetensors.torch import save_file

from leaf_mmplugin.apis import train
from leaf_mmplugin.engine.distributed import LeafDataParallel, bare_model
from leaf_mmplugin.engine.hooks.speed import FreezeHook
from leaf_mmplugin.models import YOLOv8Detector
from leaf_mmplugin.models.stored import save_weights


@HOOKS.register_module(force=True)
class SaveOwnWeightsHook(Hook):
    priority = "LOWEST"

    def after_train(self, runner):
        save_weights(bare_model(runner), Path(runner.work_dir, f"rank{os.environ['RANK']}"))


@HOOKS.register_module(force=True)
class FrozenFromScratchHook(FreezeHook):
    """The tests have no ImageNet weights to start from."""

    def before_train(self, runner):
        runner.cfg.model.backbone.pretrained = True
        super().before_train(runner)
        runner.cfg.model.backbone.pretrained = False


def fail_if_gloo_still_runs():
    """Its threads would now and then abort the process as Python shuts down."""
    if any("gloo" in name.read_text() for name in Path("/proc/self/task").glob("*/comm")):
        os._exit(3)


def save_detector_gradients(folder):
    """Each process gets the same pictures, so together they have a batch of twice the size."""
    model, batch = detector_and_batch()
    parallel = LeafDataParallel(model, [])
    sum(parallel(**batch, mode="loss").values()).backward()
    if os.environ["RANK"] == "0":
        save_file({"bias": model.net.model[0].bn.bias.grad}, folder / "gradients")


def detector_and_batch(copies=1):
    from mmdet.structures import DetDataSample  # only the plugin makes MMDet importable

    torch.manual_seed(0)
    model, pictures = YOLOv8Detector("n"), torch.rand(2, 3, 64, 64)
    box = InstanceData(bboxes=torch.tensor([[8.0, 8, 56, 48]]), labels=torch.tensor([0]))
    samples = [DetDataSample(gt_instances=box)] * 2 * copies
    return model, dict(inputs=pictures.repeat(copies, 1, 1, 1), data_samples=samples)


if __name__ == "__main__":
    atexit.register(fail_if_gloo_still_runs)  # before training registers its own, and so after it
    root = Path(sys.argv[1]).parent
    os.chdir(tempfile.mkdtemp(dir=root))  # as on nodes that do not share their working folder
    for job in json.loads(Path(sys.argv[1]).read_text()):
        job["options"]["default_hooks.own"] = dict(type="SaveOwnWeightsHook")
        train(**job, launcher="pytorch")
    if not torch.cuda.is_available():
        save_detector_gradients(root)
