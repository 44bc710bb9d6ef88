"""The networks that need large weights: SAM 2.1, and DINOv2's summary of a leaf."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from leaf_mmplugin.core.progress import say
from leaf_mmplugin.deploy.placement import Runtime, place
from leaf_mmplugin.formats.model_folder import Stage
from leaf_mmplugin.inference.runtimes import Network, openvino
from leaf_mmplugin.inference.sam import Sam
from leaf_mmplugin.inference.species import SIDE
from leaf_mmplugin.storage.cache import cache_path, cached_folder
from leaf_mmplugin.storage.hub import DINOV2_SMALL, SAM2_TINY

__all__ = ["SAM_SIZE", "is_sam", "load_sam", "load_summariser"]

SAM_SIZE = 448
_GRAPH_VERSION = 1  # raise it when models/sam2.py changes what a converted network gives


def is_sam(stage: Stage) -> bool:
    return stage.config["type"] == "SAM2"


def load_summariser(
    device: str | None = None, runtime: Runtime = "auto", many: bool = False
) -> Network:
    """DINOv2's one vector for each picture. Raises `WeightsUnavailable` as `load_sam` does."""

    def graph() -> Any:
        DINOV2_SMALL.path()  # before the slow imports, in case it cannot be had
        from leaf_mmplugin.models.backbones.dinov2 import SummaryGraph

        return SummaryGraph().eval()

    def convert(folder: Path) -> None:
        network = graph()
        say("Converting DINOv2 for this computer; this happens once.")
        openvino.convert_graph(network, (SIDE, SIDE), folder)

    placement = place(device, runtime, many)
    if not placement.is_openvino:
        from leaf_mmplugin.inference.runtimes.pytorch import TorchNetwork

        return TorchNetwork(graph().to(placement.device), placement.half)
    key = DINOV2_SMALL.sha256, SIDE, openvino.openvino_version(), _GRAPH_VERSION
    folder = cached_folder(cache_path("openvino", *key), convert)
    return openvino.OpenVinoNetwork(folder, placement.callers)


def load_sam(
    size: int = SAM_SIZE, device: str | None = None, runtime: Runtime = "auto", many: bool = False
) -> Sam:
    """Raises `WeightsUnavailable` if its weights are neither here nor to be downloaded."""
    placement = place(device, runtime, many)
    if not placement.is_openvino:
        from leaf_mmplugin.models.sam2 import SAM2

        return SAM2(size).to(placement.device).prompted(placement.half)
    encoder, decoder = (_converted(part, size) for part in ("encoder", "decoder"))
    return Sam(
        openvino.OpenVinoNetwork(encoder, placement.callers).run,
        openvino.OpenVinoNetwork(decoder, placement.callers).run,
        size,
    )


def _converted(part: str, size: int) -> Path:
    def convert(folder: Path) -> None:
        SAM2_TINY.path()  # before the slow imports, in case it cannot be had
        say(f"Converting the {part} of SAM 2.1 for this computer; this happens once.")
        from leaf_mmplugin.models.sam2 import SAM2, SamDecoderGraph, SamEncoderGraph

        # The tracer reads every property, one of which warns of a missing loss.
        logging.getLogger("transformers.modeling_utils").setLevel(logging.ERROR)
        sam = SAM2(size)
        if part == "encoder":
            pixels = np.zeros((1, size, size, 3), np.uint8)
            openvino.convert_function(SamEncoderGraph(sam), [pixels], [pixels.shape], folder)
            return
        features = [
            np.zeros((1, channels, size // stride, size // stride), np.float32)
            for channels, stride in ((32, 4), (64, 8), (256, 16))
        ]
        prompt: list[np.ndarray] = [np.zeros((1, 3, 2), np.float32), np.ones((1, 3), np.int64)]
        shapes = [*(one.shape for one in features), (1, -1, 2), (1, -1)]
        openvino.convert_function(SamDecoderGraph(sam), [*features, *prompt], shapes, folder)

    key = SAM2_TINY.sha256, part, size, openvino.openvino_version(), _GRAPH_VERSION
    return cached_folder(cache_path("openvino", *key), convert)
