"""OpenVINO: the fast path on a CPU. Running a converted network needs no torch."""

import os
import sys
import threading
import warnings
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from leaf_mmplugin.formats.output import atomic_folder
from leaf_mmplugin.parallel import core_count

__all__ = ["OpenVinoNetwork", "convert_graph", "openvino_version"]

_NETWORK_FILE = "network.xml"


def _openvino() -> ModuleType:
    """Its converter reports usage on import unless the telemetry package looks absent."""
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    return import_module("openvino")


def openvino_version() -> str:
    return str(_openvino().__version__)


def convert_graph(graph: Any, size: tuple[int, int], folder: Path) -> None:
    """Trace a torch module for one canvas of `size`, and store it in `folder`."""
    import torch

    example = torch.zeros(1, size[1], size[0], 3, dtype=torch.uint8)
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # the tracer warns of every shape that it fixes
        traced = torch.jit.trace(graph, example, check_trace=False)
        network = _openvino().convert_model(traced, example_input=example, input=[*example.shape])
    with atomic_folder(folder) as draft:
        _openvino().save_model(network, draft / _NETWORK_FILE, compress_to_fp16=False)


class OpenVinoNetwork:
    """`callers` threads each get their share of the cores.

    Unless `exact`, it computes in 16 bits on processors that are faster so.
    """

    def __init__(self, folder: Path, callers: int = 1, exact: bool = False) -> None:
        settings = {
            "PERFORMANCE_HINT": "THROUGHPUT" if callers > 1 else "LATENCY",
            "NUM_STREAMS": str(callers),
            "INFERENCE_NUM_THREADS": str(core_count()),
            "ENABLE_CPU_PINNING": "NO",  # the cores also decode and write
        }
        if exact:
            settings["INFERENCE_PRECISION_HINT"] = "f32"
        path = os.fspath(folder / _NETWORK_FILE)
        self._compiled = _openvino().Core().compile_model(path, "CPU", settings)
        self._per_thread = threading.local()

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        if not hasattr(self._per_thread, "request"):
            self._per_thread.request = self._compiled.create_infer_request()
        request = self._per_thread.request
        return np.concatenate(
            [request.infer(one[None], share_inputs=True)[0] for one in batch], dtype=np.float32
        )
