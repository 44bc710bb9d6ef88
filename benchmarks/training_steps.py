"""Seconds a step of the paper's segmenter: with our data pipeline, hooks and loss, or with MMSeg's.

python benchmarks/training_steps.py DATA ours|stock RESULT.json [--profile]
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner

from leaf_mmplugin.apis import load_config
from leaf_mmplugin.core.parallel import core_count
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.models.decode_heads.quick_loss import QuickLossHead
from leaf_mmplugin.training.runner import open_runner

PROFILED_STEPS, PROFILED_CPU_STEPS = 10, 3
STOCK_PIPELINE = [  # as in MMSeg's pascal_voc12.py
    dict(type="LoadImageFromFile"),
    dict(type="LoadAnnotations"),
    dict(type="RandomResize", scale=(2048, 512), ratio_range=(0.5, 2.0), keep_ratio=True),
    dict(type="RandomCrop", crop_size=(512, 512), cat_max_ratio=0.75),
    dict(type="RandomFlip", prob=0.5),
    dict(type="PhotoMetricDistortion"),
    dict(type="PackSegInputs"),
]


class ProfileHook(Hook):
    """Prints the longest operations of the GPU, or else of the CPU, in the steps before `last`."""

    def __init__(self, last: int) -> None:
        self.on_gpu, self.profile = torch.cuda.is_available(), torch.profiler.profile()
        self.last, self.steps = last, PROFILED_STEPS if self.on_gpu else PROFILED_CPU_STEPS

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        if runner.iter == self.last - self.steps:
            self.profile.start()
        elif runner.iter == self.last:
            if self.on_gpu:
                torch.cuda.synchronize()
            self.profile.stop()
            print(f"The sums of {self.steps} steps:")
            key = "self_device_time_total" if self.on_gpu else "self_cpu_time_total"
            print(self.profile.key_averages().table(key, row_limit=25))


def time_steps(
    data: Path, trainer: str, warm_up: int, steps: int, work_dir: Path, profile: bool = False
) -> dict[str, float]:
    """Our run leaves its model in `work_dir`."""
    on_gpu = torch.cuda.is_available()
    options = {
        "model.backbone.pretrained": False,
        "train_dataloader.dataset.size": (512, 512),  # as many pixels as MMSeg's crops
        "train_dataloader.sampler.type": "InfiniteSampler",
        "log_level": "ERROR",
        "work_dir": str(work_dir),
    }
    cfg = load_config("leaf/deeplabv3plus_dense_sp.py", data, options)
    cfg.train_cfg = dict(type="IterBasedTrainLoop", max_iters=warm_up + steps)
    cfg.param_scheduler[0].by_epoch = False
    for part in ("cfg", "dataloader", "evaluator"):
        cfg[f"val_{part}"] = cfg[f"test_{part}"] = None
    cfg.default_hooks.checkpoint = None
    if trainer == "stock":
        cfg.default_hooks, cfg.optim_wrapper.type = dict(checkpoint=None), "OptimWrapper"
        if on_gpu:  # bf16 as ours, which needs no scaler
            cfg.optim_wrapper.update(
                type="AmpOptimWrapper", dtype="bfloat16", loss_scale=dict(enabled=False)
            )
        cfg.model.data_preprocessor.update(size=(512, 512), size_divisor=None)
        # No worker queue on a CPU: over a few steps it would hide their work in the warm-up.
        workers = core_count() * on_gpu
        cfg.train_dataloader.update(num_workers=workers, persistent_workers=workers > 0)
        cfg.train_dataloader.dataset = dict(
            type="BaseSegDataset",
            data_root=str(data),
            data_prefix=dict(img_path="JPEGImages", seg_map_path="SegmentationClass"),
            ann_file="ImageSets/Segmentation/train.txt",
            metainfo=dict(classes=VocFolder(data).classes),
            pipeline=STOCK_PIPELINE,
        )
    with open_runner(cfg) as runner:
        if trainer == "stock":
            head = runner.model.decode_head
            head.loss_by_feat = super(QuickLossHead, head).loss_by_feat
        if profile:
            runner.register_hook(ProfileHook(warm_up // 2 if on_gpu else warm_up + steps - 1))
        runner.train()
    step, waiting = (
        float(runner.message_hub.get_scalar(f"train/{name}").mean(steps))
        for name in ("time", "data_time")
    )
    return dict(seconds_a_sample=step / cfg.train_dataloader.batch_size, waiting=waiting / step)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        figures = time_steps(
            Path(sys.argv[1]), sys.argv[2], 3, 4, Path(folder), "--profile" in sys.argv
        )
    Path(sys.argv[3]).write_text(json.dumps(figures))
