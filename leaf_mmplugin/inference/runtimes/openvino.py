"""OpenVINO: the fast path on a CPU. Running a converted network needs no torch."""

import io
import logging
import os
import sys
import threading
import warnings
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.core.parallel import core_count

__all__ = [
    "OpenVinoNetwork",
    "convert_function",
    "convert_graph",
    "half_precision",
    "openvino_version",
    "processor",
    "quantise",
    "read_network",
]

_NETWORK_FILE = "network.xml"
_INPUT_SHAPES_KEPT = 8
# OpenVINO's bindings deadlock when two threads make a process's first inference at once.
_first_run, _has_run = threading.Lock(), threading.Event()


def _openvino() -> ModuleType:
    """It and NNCF report usage unless the telemetry package looks absent."""
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    return import_module("openvino")


@cache
def _core() -> Any:
    """One for the process. Each sets a stack for signals, and several that are freed out of order
    leave a dead one behind, so that the next signal, such as Ctrl-C, is a segmentation fault.
    """
    core = _openvino().Core()
    core.set_property({"ENABLE_MMAP": False})  # Windows cannot replace a file that is mapped
    return core


def openvino_version() -> str:
    return str(_openvino().__version__)


def processor() -> tuple[str, ...]:
    """All that decides which kernels run."""
    name, abilities = (
        _core().get_property("CPU", key)
        for key in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
    )
    return openvino_version(), name, *abilities


def half_precision() -> str | None:
    """The 16-bit type that OpenVINO would choose on this processor, if any."""
    chosen = _core().get_property("CPU", "INFERENCE_PRECISION_HINT").get_type_name()
    return chosen if chosen in ("bf16", "f16") else None


def convert_graph(graph: Any, size: tuple[int, int], folder: Path) -> None:
    """Trace a torch module for one picture of `size`, and store it in `folder`."""
    example = np.zeros((1, size[1], size[0], 3), np.uint8)
    convert_function(
        graph, [example], [[1, -1, -1, 3] if graph.any_size else example.shape], folder
    )


def convert_function(
    graph: Any, examples: Sequence[np.ndarray], shapes: Sequence[Sequence[int]], folder: Path
) -> None:
    """In `shapes`, -1 marks a length that may differ from that of the example."""
    import torch

    inputs = tuple(map(torch.from_numpy, examples))
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # the tracer warns of every shape that it fixes
        traced = torch.jit.trace(graph, inputs, check_trace=False)
        # OpenVINO would convert only the torch calls inside these, and skip a compiled kernel.
        steps = traced.inlined_graph  # its nodes last only as long as it does
        if custom := steps.findAllNodes("prim::PythonOp"):
            raise NotImplementedError(f"it has the custom op {custom[0].pyname()}")
        stated = [_openvino().PartialShape(list(shape)) for shape in shapes]
        _save(_openvino().convert_model(traced, example_input=inputs, input=stated), folder)


def quantise(source: Path, inputs: Sequence[np.ndarray], folder: Path) -> None:
    """Store an int8 copy of a converted network, with its ranges taken from `inputs`."""
    network = read_network(source)
    # It loads torch's compiler support, which warns of a missing CUDA.
    logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)
    import nncf  # after OpenVINO, which has hidden the telemetry

    nncf.disable_logging()
    # Seven-bit weights: with eight, sums saturate on processors without VNNI, and only there.
    settings = nncf.AdvancedQuantizationParameters(
        overflow_fix=nncf.OverflowFix.ENABLE, disable_bias_correction=True
    )
    with redirect_stdout(io.StringIO()):  # its progress bars
        quantised = nncf.quantize(
            network,
            nncf.Dataset([one[None] for one in inputs]),
            preset=nncf.QuantizationPreset.MIXED,
            subset_size=len(inputs),
            ignored_scope=nncf.IgnoredScope(names=_last_steps(network), validate=False),
            advanced_parameters=settings,
        )
    _save(quantised, folder)


def _last_steps(network: Any) -> list[str]:
    """All after the last convolutions. Box corners and logits need more than 256 levels."""
    names, pending = set(), list(network.get_results())
    while pending:
        step = pending.pop()
        if step.get_friendly_name() not in names and step.get_type_name() != "Convolution":
            names.add(step.get_friendly_name())
            if step.get_type_name() != "ShapeOf":
                pending += [source.get_node() for source in step.input_values()]
    return sorted(names)


def read_network(folder: Path) -> Any:
    try:
        return _core().read_model(os.fspath(folder / _NETWORK_FILE))
    except RuntimeError as error:
        raise InputError(f"{folder}: OpenVINO cannot read it. Delete that folder.") from error


def _save(network: Any, folder: Path) -> None:
    _openvino().save_model(network, folder / _NETWORK_FILE, compress_to_fp16=False)


class OpenVinoNetwork:
    """`callers` threads each get their share of the cores.

    It computes in fp32, or with `half` in the 16 bits that this processor has.
    """

    def __init__(self, folder: Path, callers: int = 1, half: bool = False) -> None:
        self._settings = {
            "PERFORMANCE_HINT": "THROUGHPUT" if callers > 1 else "LATENCY",
            "NUM_STREAMS": str(callers),
            "INFERENCE_NUM_THREADS": str(core_count()),
            "ENABLE_CPU_PINNING": "NO",  # the cores also decode and write
            "INFERENCE_PRECISION_HINT": half_precision() if half else "f32",
        }
        self._network, self._lock = read_network(folder), threading.Lock()
        self._idle_requests = lru_cache(_INPUT_SHAPES_KEPT)(self._compile)

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        return np.concatenate([self.run(one[None])[0] for one in batch], dtype=np.float32)

    def run(self, *inputs: np.ndarray) -> list[np.ndarray]:
        with self._lock:
            compiled, idle = self._idle_requests(inputs[0].shape)
            request = idle.pop() if idle else compiled.create_infer_request()
        with nullcontext() if _has_run.is_set() else _first_run:
            outputs = request.infer(list(inputs), share_inputs=True).to_tuple()
            _has_run.set()
        idle.append(request)
        return list(outputs)

    def _compile(self, shape: tuple[int, ...]) -> tuple[Any, list[Any]]:
        self._network.reshape({0: list(shape)})  # a fixed shape runs faster than a free one
        return _core().compile_model(self._network, "CPU", self._settings), []
