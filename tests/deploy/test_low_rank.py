import copy

import numpy as np
import pytest
import torch
from torch import nn

from leaf_mmplugin.deploy import low_rank

INPUTS = list(np.random.default_rng(0).integers(0, 256, (20, 16, 16, 3), np.uint8))


class Graph(nn.Module):
    """Its wide layer varies in all its channels, but the answer reads only six mixtures of them."""

    def __init__(self, **settings):
        super().__init__()
        torch.manual_seed(0)
        self.stem = nn.Sequential(nn.Conv2d(3, 32, 3, padding=1), nn.ReLU())
        self.wide = nn.Conv2d(32, 96, 3, **settings)
        self.head = nn.Sequential(nn.Conv2d(96, 6, 1), nn.Tanh(), nn.Conv2d(6, 3, 1))

    def forward(self, pixels):
        return 5 * self.head(self.wide(self.stem(pixels.permute(0, 3, 1, 2) / 32 - 4)))


def error_on_a_new_input(graph, original):
    pixels = torch.from_numpy(np.random.default_rng(1).integers(0, 256, (1, 24, 20, 3), np.uint8))
    with torch.no_grad():
        return float((graph(pixels) - original(pixels)).std() / original(pixels).std())


@pytest.mark.parametrize(
    "settings",
    [
        dict(padding=1),
        dict(stride=2, bias=False),
        dict(padding=2, dilation=2, padding_mode="reflect"),
    ],
)
def test_a_layer_keeps_just_what_the_answer_depends_on(settings, monkeypatch):
    monkeypatch.setattr(low_rank, "_HARM", 1e-6)
    monkeypatch.setattr(low_rank, "_RANK_STEP", 6)
    monkeypatch.setattr(low_rank, "_STEPS", 0)
    graph = copy.deepcopy(original := Graph(**settings))
    assert low_rank.narrow(graph, INPUTS, 60) < 0.3
    assert graph.wide[0].out_channels == 6
    assert error_on_a_new_input(graph, original) < 1e-3


def test_distillation_takes_back_some_of_the_loss(monkeypatch):
    monkeypatch.setattr(low_rank, "_RANK_STEP", 2)
    monkeypatch.setattr(low_rank, "_HARM", 1)
    original, errors = Graph(padding=1), []
    for steps in (0, 128):
        monkeypatch.setattr(low_rank, "_STEPS", steps)
        low_rank.narrow(graph := copy.deepcopy(original), INPUTS, 60)
        errors.append(error_on_a_new_input(graph, original))
    assert errors[1] < errors[0]


def test_a_network_with_nothing_to_spare_is_left_alone():
    graph = Graph(padding=1, groups=32)
    graph.stem[0] = nn.Sequential(nn.Conv2d(3, 8, 3, padding=1), nn.Conv2d(8, 32, 1, groups=8))
    before = copy.deepcopy(graph.state_dict())
    assert low_rank.narrow(graph, INPUTS, 60) is None
    torch.testing.assert_close(graph.state_dict(), before, atol=0, rtol=0)


def test_the_time_limits_the_inputs_that_it_sees():
    graph, calls = Graph(padding=1), []
    graph.register_forward_hook(lambda *_: calls.append(1))
    low_rank.narrow(graph, INPUTS, 0)
    assert len(calls) == 1


def test_layers_that_run_without_gradients_stay_whole():
    graph = Graph(padding=1)
    graph.stem.forward = torch.no_grad()(lambda batch, stem=graph.stem[0]: stem(batch).relu())
    assert low_rank.narrow(graph, INPUTS, 60) < 0.5
    assert type(graph.stem[0]) is nn.Conv2d and type(graph.wide) is nn.Sequential
