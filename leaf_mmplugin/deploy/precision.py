"""Networks run in fp32, unless a faster copy has matched that on the processor at hand.

OpenVINO's 16-bit and int8 kernels differ between processors, and some are wrong or do not compile.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from leaf_mmplugin.core.errors import first_sentence
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.model_folder import Role
from leaf_mmplugin.inference.geometry import View
from leaf_mmplugin.inference.logits import softmax
from leaf_mmplugin.inference.runtimes import Network, openvino
from leaf_mmplugin.sample.lights import LIGHTS
from leaf_mmplugin.sample.scenes import draw_scene
from leaf_mmplugin.storage.atomic import atomic_file
from leaf_mmplugin.storage.cache import cache_path, input_digest

__all__ = ["Trial", "sample_inputs"]

_VERSION = 1  # raise it when the trial changes
# The share of the answer that may change. An int8 copy was scored on its own data when it was
# made, and differs more on these drawn scenes, so its limit is there for a processor that errs.
_MOST_CHANGE_IN_16_BITS, _MOST_CHANGE_IN_INT8 = 0.001, 0.1
_BOX_SLACK = 0.1  # of a box's side


@dataclass(frozen=True)
class Trial:
    """`reference` gives the folder of the network in fp32, and is called only for a new trial."""

    reference: Callable[[], Path | None]
    role: Role
    size: tuple[int, int]

    def fault_of(self, copy: Path, half: bool = False) -> str | None:
        """Why this int8 copy, or this network in 16 bits, must not run here. None if it may."""
        files = [input_digest(one) for one in sorted(copy.glob("network.*"))]
        path = cache_path("trials", files, half, openvino.processor(), _VERSION, suffix=".json")
        if path.is_file():
            return json.loads(path.read_bytes())
        fault = self._tried(copy, half)
        with suppress(OSError), atomic_file(path) as draft:  # the cache may be read-only
            draft.write_text(json.dumps(fault))
        return fault

    def _tried(self, copy: Path, half: bool) -> str | None:
        if (folder := self.reference()) is None:
            return "has no fp32 form to be compared with"
        reference, plain = openvino.OpenVinoNetwork(folder), sample_inputs(self.size)
        network: Network = openvino.OpenVinoNetwork(copy, half=half)
        change_of = _change_of_boxes if self.role == "detector" else _change_of_classes
        relit = {light: np.stack([*map(lit, plain)]) for light, lit in LIGHTS.items()}
        for light, batch in {"plain light": plain, **relit}.items():
            expected = reference(batch)
            try:
                change = change_of(network(batch), expected)
            except RuntimeError as error:
                return f"does not run on this processor ({first_sentence(error)})"
            if not change <= (_MOST_CHANGE_IN_16_BITS if half else _MOST_CHANGE_IN_INT8):
                return f"gives other results than fp32 on this processor, under {light}"
        return None


def _change_of_classes(found: np.ndarray, expected: np.ndarray) -> float:
    """The share of the pixels that get another class, or of the probability that moves."""
    moved = np.abs(softmax(found.swapaxes(0, 1)) - softmax(expected.swapaxes(0, 1))).sum(axis=0) / 2
    return float(np.maximum(moved.mean(), np.mean(found.argmax(axis=1) != expected.argmax(axis=1))))


def _change_of_boxes(found: np.ndarray, expected: np.ndarray) -> float:
    """The share of the boxes that move, or else the mean change in each picture's best score."""
    corners = expected[..., :4]
    sides = np.tile(corners[..., 2:] - corners[..., :2], 2)
    stays = (np.abs(found[..., :4] - corners) <= _BOX_SLACK * sides).all(axis=-1)
    best = np.abs(found[..., 4].max(axis=1) - expected[..., 4].max(axis=1)).mean()
    return float(np.maximum(best, np.average(~stays, weights=expected[..., 4] ** 2 + 1e-12)))


def sample_inputs(size: tuple[int, int]) -> np.ndarray:
    """A batch of drawn leaves, on which two forms of a network can be compared."""
    photos = [Photo(draw_scene(seed).rgb) for seed in range(3)]
    return np.stack([View(size).whole(one.width, one.height).cut(one) for one in photos])
