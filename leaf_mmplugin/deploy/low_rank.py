"""Narrows a segmenter's costly convolutions to the directions that its answers depend on.

Each becomes a convolution to fewer channels and a 1 x 1 one back. The directions are those in
which its output both varies on real inputs and moves the classes' odds: a balanced truncation.
A short distillation from the original then takes back most of what was lost.
"""

import copy
import itertools
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

__all__ = ["narrow"]

_HARM = 0.06  # how far the probabilities may move, as a share of their own variance
_RANK_STEP = 8  # the channels in one of a processor's vectors
_LEAST_SHARE_OF_WORK, _WORTHWHILE_SAVING = 0.015, 0.15
_WORK_TO_STORE_A_VALUE = 24  # in multiplications
_OBSERVED_INPUTS, _PIXELS_AN_INPUT = 40, 4096
_STEPS, _WARM_UP = 128, 10
_RATE = 1e-4  # of each layer's typical weight, as their sizes differ widely


@dataclass
class _Observed:
    """Sums over a convolution's outputs, and over their gradients."""

    conv: nn.Conv2d
    pixels: int = 0
    samples: int = 0
    total: Any = 0
    products: Any = 0
    gradient_products: Any = None

    def watch(self, _: nn.Module, __: Any, output: Tensor) -> None:
        rows = _rows(output.detach())
        self.pixels += len(rows)
        rows = rows[:: len(rows) // _PIXELS_AN_INPUT | 1].double()
        self.samples += len(rows)
        self.total, self.products = self.total + rows.sum(dim=0), self.products + rows.T @ rows
        if output.requires_grad:  # a frozen backbone may run without gradients
            output.register_hook(self._watch_gradient)

    def _watch_gradient(self, gradient: Tensor) -> None:
        rows, so_far = _rows(gradient), self.gradient_products
        self.gradient_products = rows.T @ rows + (0 if so_far is None else so_far)

    @property
    def work(self) -> int:
        return self.pixels * self.conv.weight.numel()


class _Directions:
    """Of one convolution's output, the weightiest first."""

    def __init__(self, seen: _Observed) -> None:
        self._seen, self._mean = seen, seen.total / seen.samples
        variation = _root(seen.products / seen.samples - torch.outer(self._mean, self._mean))
        sensitivity = _root(seen.gradient_products.double())
        left, weights, right = torch.linalg.svd(sensitivity @ variation)
        # Balanced so, the weightiest directions get the most of int8's levels.
        spreads = (weights / weights[0]).sqrt()
        self._down = left.T @ sensitivity * (spreads / weights)[:, None]
        self._up = variation @ right.T / spreads
        conv = seen.conv
        a_channel = conv.weight[0].numel() + conv.out_channels + _WORK_TO_STORE_A_VALUE
        self.choices = {0: (0.0, seen.work)} | {
            rank: (float(weights[rank:].square().sum()), seen.pixels * a_channel * rank)
            for rank in range(_RANK_STEP, conv.out_channels, _RANK_STEP)
            if weights[rank - 1] > 1e-6 * weights[0]
        }
        """The harm and the work of each rank. Rank 0 leaves the convolution whole."""

    def best_rank(self, price_of_work: float) -> int:
        return min(self.choices, key=lambda rank: np.dot(self.choices[rank], (1, price_of_work)))

    def factored(self, rank: int) -> nn.Module:
        conv: Any = self._seen.conv
        shape = conv.kernel_size, conv.stride, conv.padding, conv.dilation
        first = nn.Conv2d(conv.in_channels, rank, *shape, padding_mode=conv.padding_mode)
        second, down = nn.Conv2d(rank, conv.out_channels, 1), self._down[:rank]
        offset = (0 if conv.bias is None else conv.bias) - self._mean
        weight = torch.tensordot(down, conv.weight.double(), 1)
        first.load_state_dict(dict(weight=weight, bias=down @ offset))
        second.load_state_dict(dict(weight=self._up[:, :rank, None, None], bias=self._mean))
        return nn.Sequential(first, second)


def narrow(graph: nn.Module, inputs: Sequence[np.ndarray], seconds: float) -> float | None:
    """Changes `graph`, and gives the share of its convolutions' work that is left.

    Where that would save little, it changes nothing and gives None. A slow network sees fewer
    of the inputs, so that this takes about `seconds` at most.
    """
    original, deadline = copy.deepcopy(graph).requires_grad_(False), time.monotonic() + seconds
    batches = _varied(inputs)
    layers = {
        name: _Observed(layer)
        for name, layer in graph.requires_grad_().named_modules()
        if type(layer) is nn.Conv2d and layer.groups == 1
    }
    allowed = _HARM * _observe(
        graph, list(layers.values()), batches[-_OBSERVED_INPUTS:], seconds / 3
    )
    whole = max(1, sum(seen.work for seen in layers.values()))
    costly = {
        name: _Directions(seen)
        for name, seen in layers.items()
        if seen.work > _LEAST_SHARE_OF_WORK * whole and seen.gradient_products is not None
    }
    for price in allowed / whole * np.geomspace(100, 0.001, 100):
        ranks = {name: one.best_rank(price) for name, one in costly.items()}
        if sum(costly[name].choices[rank][0] for name, rank in ranks.items()) <= allowed:
            break
    saved = sum(layers[name].work - costly[name].choices[rank][1] for name, rank in ranks.items())
    if saved < _WORTHWHILE_SAVING * whole:
        return None
    for name, rank in ranks.items():
        if rank:
            graph.set_submodule(name, costly[name].factored(rank))
    _distil(graph, original, batches, deadline - time.monotonic())
    return 1 - saved / whole


def _varied(inputs: Sequence[np.ndarray]) -> list[Tensor]:
    """Shuffled, and every other one in another light, which the copy must also bear."""
    random, batches = np.random.default_rng(0), []
    for count, place in enumerate(random.permutation(len(inputs))):
        gains = random.uniform(0.75, 1.2, 3) * random.uniform(0.7, 1.2) if count % 2 else 1.0
        batches.append(
            torch.from_numpy((inputs[place] * gains).clip(0, 255).astype(np.uint8)[None])
        )
    return batches


def _observe(
    graph: nn.Module, layers: list[_Observed], batches: list[Tensor], seconds: float
) -> float:
    """Sends back noise with the softmax's covariance, which gives Fisher's information.

    Returns the summed variance of the softmax.
    """
    hooks = [one.conv.register_forward_hook(one.watch) for one in layers]
    random, variance = torch.Generator().manual_seed(0), 0.0
    deadline = time.monotonic() + seconds
    for pixels in batches:
        logits = graph(pixels)
        shares = logits.detach().softmax(dim=1)
        noise = torch.randn(shares.shape, generator=random) * shares.sqrt()
        logits.backward(noise - shares * noise.sum(dim=1, keepdim=True))
        variance += float((shares * (1 - shares)).sum())
        if time.monotonic() > deadline:
            break
    for hook in hooks:
        hook.remove()
    graph.requires_grad_(False).zero_grad()
    return variance


def _distil(graph: nn.Module, original: nn.Module, batches: list[Tensor], seconds: float) -> None:
    weights = [weight for weight in graph.parameters() if weight.ndim == 4]
    rates = [_RATE * float(weight.detach().square().mean().sqrt()) for weight in weights]
    optimiser = torch.optim.Adam([dict(params=[one.requires_grad_()]) for one in weights])
    start = time.monotonic()
    for step, pixels in zip(range(_STEPS), itertools.cycle(batches)):
        if (spent := time.monotonic() - start) >= seconds:
            break
        left = 1 - max(step / _STEPS, spent / seconds)
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * left * min(1, (step + 1) / _WARM_UP)
        cross_entropy(graph(pixels), original(pixels).softmax(dim=1)).backward()
        optimiser.step()
        optimiser.zero_grad()


def _rows(features: Tensor) -> Tensor:
    return features.permute(0, 2, 3, 1).flatten(0, 2)


def _root(covariance: Tensor) -> Tensor:
    values, vectors = torch.linalg.eigh(covariance)
    return vectors * values.clamp(min=0).sqrt() @ vectors.T
