"""Networks as ONNX files, checked against PyTorch, and the description that goes with them."""

import os
import warnings
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from torch import nn

from leaf_mmplugin.core.errors import LeafError, UsageError, first_sentence
from leaf_mmplugin.core.segmentation import Kind
from leaf_mmplugin.deploy.adaptive_pooling import FixedPooling
from leaf_mmplugin.deploy.precision import sample_inputs
from leaf_mmplugin.formats.model_folder import Model, Role, Stage
from leaf_mmplugin.inference.detector import SAME_BOX_IOU
from leaf_mmplugin.inference.geometry import PADDING
from leaf_mmplugin.inference.runtimes.pytorch import TorchNetwork
from leaf_mmplugin.models.stored import load_graph

__all__ = ["FILES", "OnnxNetwork", "describe_export", "export_stage"]

FILES = {"detector": "detector.onnx", "segmenter": "segmenter.onnx"}

# Other programs rely on these names and on the keys of the description.
_INPUT, _OUTPUTS = "canvases", {"detector": "boxes", "segmenter": "logits"}
_FORMAT_VERSION = 1
_OPSET = 17
_TOLERANCE = 1e-3
_FATAL_ONLY = 4
_CLASS_RULES = {
    "species": "one for the leaf: the highest mean softmax over its pixels, from class 1 on",
    "parts": "each leaf pixel's highest logit, from class 1 on",
    "cover": "each pixel's highest logit",
}


def export_stage(stage: Stage, role: Role, folder: Path) -> float:
    """Write one network, and return the largest difference between its output and PyTorch's."""
    graph, path = load_graph(stage, role), folder / FILES[role]
    if role == "detector" and not graph.traceable:
        raise UsageError(
            f"{stage.weights}: only a YOLOv8 detector can be exported. "
            "Give one with --detector, or --detector none."
        )
    batch = sample_inputs(stage.size)
    try:
        expected = TorchNetwork(graph)(batch)
        _trace(graph, batch[:1], _OUTPUTS[role], path)
        found = OnnxNetwork(path)(batch)  # a larger batch than the trace has seen
        if found.shape != expected.shape:
            raise ValueError("its trace holds for one photo at a time only")
    except (LeafError, OSError):
        raise
    except Exception as error:  # the tracer, the exporter and ONNX Runtime raise all kinds
        raise LeafError(
            f"{stage.weights}: the {role} cannot be exported to ONNX ({first_sentence(error)}), so "
            "nothing was written. Use it with `leafseg predict`, or train another network."
        ) from error
    difference = float(np.max(np.abs(found - expected) / np.maximum(np.abs(expected), 1)))
    if not difference <= _TOLERANCE:
        raise LeafError(
            f"{stage.weights}: in ONNX Runtime it differs from PyTorch by {difference:.2g}, "
            "so nothing was written. It may hold a layer that cannot be traced."
        )
    return difference


def _trace(graph: nn.Module, example: np.ndarray, output: str, path: Path) -> None:
    without_log = patch("torch._C._jit_onnx_log")  # a failure would print the whole graph
    with warnings.catch_warnings(), without_log, torch.no_grad(), FixedPooling():
        warnings.simplefilter("ignore")  # the tracer warns of every shape that it fixes
        torch.onnx.export(
            graph,
            (torch.from_numpy(example),),
            os.fspath(path),
            input_names=[_INPUT],
            output_names=[output],
            dynamic_axes={name: {0: "batch"} for name in (_INPUT, output)},
            opset_version=_OPSET,
            dynamo=False,
        )


class OnnxNetwork:
    def __init__(self, path: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _FATAL_ONLY  # it would print each error as well as raise it
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        return self._session.run(None, {_INPUT: batch})[0]


def describe_export(model: Model) -> dict[str, Any]:
    """The contents of export.json: all that another program needs to use the networks."""
    stored: dict[str, Any] = dict(format=_FORMAT_VERSION, classes=model.classes, kind=model.kind)
    for role, stage in model.stages.items():
        behind_detector = role == "segmenter" and "detector" in model.stages
        tensor = dict(name=_INPUT, type="uint8", layout="NHWC", colours="RGB")
        fitting: dict[str, Any] = dict(
            width=stage.size[0],
            height=stage.size[1],
            box_margin=stage.margin if behind_detector else None,
            transpose_to_fill=True,
            keep_aspect=True,
            anchor="top left",
            padding=PADDING,
        )
        output: dict[str, Any]
        if role == "detector":
            columns = ["left", "top", "right", "bottom", "score"]
            output = dict(columns=columns, threshold=stage.threshold, nms_iou=SAME_BOX_IOU)
        else:
            kind = _kind_of_rules(stage, model.kind)
            output = dict(layout="NCHW", resize="bilinear", class_rule=_CLASS_RULES[kind])
            if stage.test_pipeline is not None:
                fitting["test_pipeline"] = stage.test_pipeline
            if kind != "cover":
                output["leaf_rule"] = "the softmax of class 0 is below 0.5"
            if stage.finds_main_leaf:
                output["leaf_rule"] += ", in the connected region that fills most of the middle"
        stored[role] = dict(
            file=FILES[role],
            input=tensor | fitting,
            output=dict(name=_OUTPUTS[role]) | output,
        )
    return stored


def _kind_of_rules(stage: Stage, kind: Kind) -> Kind:
    """Without post-processing, a model decides each pixel on its own, as one of cover does."""
    steps = stage.postprocess
    if stage.margin is None and not (steps.drop_specks or steps.one_species_per_leaf):
        return "cover"
    return "parts" if kind == "species" and not steps.one_species_per_leaf else kind
