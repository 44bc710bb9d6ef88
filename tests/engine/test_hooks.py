"""The hooks around a step, on a network of two layers."""

from functools import partial

import numpy as np
import pytest
import torch
from mmengine.model import BaseModel
from mmengine.optim.optimizer import amp_optimizer_wrapper
from mmengine.runner import Runner
from torch import nn

from leaf_mmplugin.compat import safe_checkpoints
from leaf_mmplugin.core.errors import LeafError
from leaf_mmplugin.engine import FreezeHook, StopOnNaNHook
from leaf_mmplugin.engine.readings import Readings


class Tiny(BaseModel):
    def __init__(self):
        super().__init__()
        self.backbone, self.norm = nn.Linear(2, 2), nn.BatchNorm1d(2)

    def forward(self, inputs, mode):
        return dict(loss=self.norm(self.backbone(inputs))[0].float().square().sum())


def train(folder, sizes, hooks, wrapper="OptimWrapper", **settings):
    """One step for each of `sizes`, by which its inputs are multiplied."""
    torch.manual_seed(0)
    batches = [dict(inputs=size * torch.tensor([[1.0, 2], [0, 1], [3, -1]])) for size in sizes]
    return Runner(
        Tiny(),
        str(folder),
        torch.utils.data.DataLoader(batches, batch_size=None),
        train_cfg=dict(by_epoch=True, max_epochs=1 + settings.get("resume", 0)),
        optim_wrapper=dict(type=wrapper, optimizer=dict(type="SGD", lr=0.01)),
        custom_hooks=hooks,
        default_hooks=dict(sampler_seed=None),
        log_level="ERROR",
        experiment_name=f"{folder.name}_{len(settings)}",
        **settings,
    ).train()


@pytest.fixture(autouse=True)
def scaler_on_any_device(monkeypatch):
    device = "cuda" if torch.cuda.is_available() else "cpu"
    monkeypatch.setattr(amp_optimizer_wrapper, "is_cuda_available", lambda: True)
    monkeypatch.setattr(
        amp_optimizer_wrapper, "GradScaler", partial(torch.amp.GradScaler, device, 8)
    )
    monkeypatch.setattr("mmengine.runner.runner.collect_env", dict)  # which takes a second


def test_with_a_scaler_a_step_that_overflows_is_as_if_left_out(tmp_path):
    found = train(tmp_path / "a", [1, np.inf, 2], [StopOnNaNHook()], "AmpOptimWrapper")
    expected = train(tmp_path / "b", [1, 2], [], "AmpOptimWrapper")
    found.norm.num_batches_tracked -= 1
    torch.testing.assert_close(found.state_dict(), expected.state_dict())


@pytest.mark.parametrize("lags", [False, True])
@pytest.mark.parametrize(
    ("wrapper", "sizes", "message"),
    [
        ("OptimWrapper", [1, np.inf, 1], "loss became NaN at step 2"),
        ("OptimWrapper", [1, 1, np.inf], "loss became NaN at step 3"),
        ("AmpOptimWrapper", [1, np.inf] * 10, "overflowed 10 times by step 20"),
    ],
)
def test_a_broken_run_stores_nothing(wrapper, sizes, message, lags, tmp_path, monkeypatch):
    class Event:
        def synchronize(self):
            pass

    def add_as_from_a_gpu(readings, step, values):
        readings._steps.append((step, values, Event()))

    if lags:
        monkeypatch.setattr(Readings, "add", add_as_from_a_gpu)
    with pytest.raises(LeafError, match=message):
        train(tmp_path, sizes, [StopOnNaNHook()], wrapper)
    assert not list(tmp_path.glob("*.pth"))


def test_frozen_layers_stay_frozen_in_a_resumed_run(tmp_path):
    def run(pretrained, **settings):
        cfg = dict(model=dict(backbone=dict(pretrained=pretrained)))
        return train(tmp_path, [1, 2], [FreezeHook(["backbone"])], cfg=cfg, **settings)

    with safe_checkpoints():
        first, resumed = run(True), run(False, resume=True)
    assert torch.equal(first.backbone.weight, resumed.backbone.weight)
    assert not torch.equal(first.norm.weight, resumed.norm.weight)
