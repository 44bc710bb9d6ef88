"""ONNX: writing a network, and running it to check what was written."""

import os
import warnings
from pathlib import Path

import numpy as np
import torch
from torch import nn

__all__ = ["INPUT", "OnnxNetwork", "export_graph"]

INPUT = "canvases"
_OPSET = 17


def export_graph(graph: nn.Module, size: tuple[int, int], output: str, path: Path) -> None:
    """For any number of canvases of `size`."""
    example = torch.zeros(1, size[1], size[0], 3, dtype=torch.uint8)
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # the tracer warns of every shape that it fixes
        torch.onnx.export(
            graph,
            (example,),
            os.fspath(path),
            input_names=[INPUT],
            output_names=[output],
            dynamic_axes={name: {0: "batch"} for name in (INPUT, output)},
            opset_version=_OPSET,
            dynamo=False,
        )


class OnnxNetwork:
    def __init__(self, path: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        return self._session.run(None, {INPUT: batch})[0]
