"""From a model folder to a pipeline, on the fastest runtime that can run it."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from leaf_mmplugin import __version__
from leaf_mmplugin.core.errors import LeafError, UsageError
from leaf_mmplugin.core.progress import say
from leaf_mmplugin.deploy.assembly import assemble_model
from leaf_mmplugin.deploy.int8_check import is_sound
from leaf_mmplugin.deploy.placement import Placement, Runtime, place
from leaf_mmplugin.deploy.precision import Trial, sample_inputs
from leaf_mmplugin.formats.model_folder import Role, Stage
from leaf_mmplugin.inference.detector import Detector
from leaf_mmplugin.inference.geometry import View
from leaf_mmplugin.inference.pipeline import Pipeline
from leaf_mmplugin.inference.resizing import view_of_stage
from leaf_mmplugin.inference.runtimes import Network, openvino
from leaf_mmplugin.inference.segmenter import Segmenter
from leaf_mmplugin.inference.selection import main_leaf_of
from leaf_mmplugin.storage.cache import cache_path, cached_folder

__all__ = [
    "Runtime",
    "converted",
    "import_modules",
    "load_detector",
    "load_network",
    "load_pipeline",
]


_CONVERSION_ERROR = 1e-3  # as a share of the largest output
_GRAPH_VERSION = 2  # raise it when models/graphs.py changes what a stored network gives
_SHAPES_KEPT = 8


class _NotConvertible(Exception):
    pass


def load_pipeline(
    model: Path,
    *,
    detector: str | Path | None = None,
    device: str | None = None,
    runtime: Runtime = "auto",
    imports: Sequence[str] = (),
    many: bool = False,
) -> Pipeline:
    """`device`, `runtime` and `many` are those of `place`."""
    import_modules(imports)
    stored = assemble_model(Path(model), detector)
    placement = place(device, runtime, many)
    first, second = stored.stages.get("detector"), stored.stages["segmenter"]
    view = view_of_stage(second)
    segmenter = load_network(second, "segmenter", placement)
    return Pipeline(
        stored.classes,
        stored.kind,
        Segmenter(segmenter, view, stored.kind, postprocess=second.postprocess),
        load_detector(first, placement, view) if first else None,
        workers=placement.workers,
        finish=main_leaf_of if second.finds_main_leaf else None,
    )


def load_detector(stage: Stage, placement: Placement, next_view: View | None = None) -> Detector:
    network = load_network(stage, "detector", placement)
    return Detector(network, View(stage.size), stage.threshold, next_view)


def load_network(stage: Stage, role: Role, placement: Placement) -> Network:
    runtime, callers = placement.runtime, placement.callers
    if runtime == "openvino" and stage.test_pipeline is not None:
        try:
            return openvino.OpenVinoNetwork(_convert(stage, role), callers)
        except _NotConvertible:
            return _converted_for_each_shape(stage, callers)
    if placement.is_openvino:
        trial = Trial(partial(converted, stage, role), role, stage.size)
        if runtime == "auto" and is_sound(stage.int8_folder, trial.reference):
            if not (fault := trial.fault_of(stage.int8_folder)):
                return openvino.OpenVinoNetwork(stage.int8_folder, callers)
            say(f"The int8 copy of the {role} {fault}, so the model runs without it.")
        if folder := converted(stage, role, required=runtime == "openvino"):
            # 16 bits would round a box's corners to whole pixels or worse.
            may_halve = runtime == "auto" and role == "segmenter" and openvino.half_precision()
            half = bool(may_halve) and not trial.fault_of(folder, half=True)
            return openvino.OpenVinoNetwork(folder, callers, half)
    return _torch_network(stage, role, placement.device, placement.half)


def import_modules(names: Sequence[str]) -> None:
    """Import the modules that register a user's own components."""
    for name in names:
        import_module("leaf_mmplugin.register")  # theirs import MMSeg, which needs our patches
        try:
            import_module(name)
        except ModuleNotFoundError as error:
            raise UsageError(f"--import {name}: {error}. Put its folder on PYTHONPATH.") from error


def converted(stage: Stage, role: Role, required: bool = False) -> Path | None:
    """The stage's OpenVINO copy in the cache, made on first use; None if it cannot be made."""
    try:
        return _convert(stage, role)
    except _NotConvertible as error:
        cause = f"OpenVINO cannot convert the {role} ({error})"
        if required:
            raise LeafError(f"{stage.weights}: {cause}. Use --runtime pytorch.") from error
        say(f"{cause}, so it runs in PyTorch.")
        return None


def _convert(stage: Stage, role: Role) -> Path:
    any_size = stage.test_pipeline is not None

    def convert(folder: Path) -> None:
        from leaf_mmplugin.inference.runtimes.pytorch import TorchNetwork
        from leaf_mmplugin.models.stored import load_graph

        graph: Any = load_graph(stage, role)
        if not graph.traceable:
            raise _NotConvertible("its output depends on the picture in ways that a trace misses")
        if any_size and graph.slides:
            raise _NotConvertible("its sliding windows depend on the size of each photo")
        say(f"Converting the {role} for this computer; this happens once.")
        graph.any_size |= any_size
        try:
            openvino.convert_graph(graph, stage.size, folder)
            if role == "segmenter" and (any_size or not graph.is_plain):
                size = _another_size(stage) if any_size else stage.size
                copy = openvino.OpenVinoNetwork(folder)
                _check_equal(copy, TorchNetwork(graph), sample_inputs(size)[:1])
        except LeafError:  # such as a missing compiled op, which PyTorch needs too
            raise
        except Exception as error:  # the tracer and the converter raise all kinds
            raise _NotConvertible((str(error).strip() or repr(error)).splitlines()[0]) from error

    key = stage.digest, any_size, openvino.openvino_version(), __version__, _GRAPH_VERSION
    return cached_folder(cache_path("openvino", *key), convert)


def _another_size(stage: Stage) -> tuple[int, int]:
    """An input size that the trace has not seen: that of an odd portrait photo."""
    return view_of_stage(stage).whole(235, 401).input_size


def _check_equal(copy: Network, original: Network, batch: np.ndarray) -> None:
    """A trace records one path through Python code, and may keep sizes as constants."""
    found, expected = copy(batch), original(batch)
    slack = _CONVERSION_ERROR * np.abs(expected).max()
    if found.shape != expected.shape or not np.mean(np.abs(found - expected) <= slack) > 0.999:
        raise ValueError("its converted copy gives other results")


def _converted_for_each_shape(stage: Stage, callers: int) -> Network:
    """For a segmenter that takes each photo's own shape, but whose trace holds for only one."""
    lock = threading.Lock()

    @lru_cache(_SHAPES_KEPT)
    def network(height: int, width: int) -> Network:
        one_shape = replace(stage, size=(width, height), test_pipeline=None)
        folder = converted(one_shape, "segmenter", required=True)
        assert folder
        return openvino.OpenVinoNetwork(folder, callers)

    def run(batch: np.ndarray) -> np.ndarray:
        with lock:
            chosen = network(*batch.shape[1:3])
        return chosen(batch)

    return run


def _torch_network(stage: Stage, role: Role, device: str, half: bool) -> Network:
    from leaf_mmplugin.inference.runtimes.pytorch import TorchNetwork
    from leaf_mmplugin.models.stored import load_graph

    return TorchNetwork(load_graph(stage, role, device), half)
