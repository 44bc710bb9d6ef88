"""The model folder: model.json and one safetensors file a stage. Neither can hold code."""

import json
import shutil
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args

from leaf_mmplugin.core.errors import InputError, UsageError
from leaf_mmplugin.core.segmentation import Kind
from leaf_mmplugin.storage.atomic import atomic_file
from leaf_mmplugin.storage.cache import key_digest
from leaf_mmplugin.storage.files import file_digest
from leaf_mmplugin.storage.output import Contents

__all__ = [
    "INT8_FOLDER",
    "LOG_FILE",
    "MODEL",
    "MODEL_FILE",
    "SPECIES_ONLY",
    "Model",
    "Postprocess",
    "Role",
    "Stage",
    "read_model",
    "weights_path",
    "write_model",
]

MODEL_FILE, INT8_FOLDER, LOG_FILE = "model.json", "int8", "training.log"
MODEL = Contents(
    "model",
    MODEL_FILE,
    ["detector.safetensors", "segmenter.safetensors", f"{INT8_FOLDER}/*/*", LOG_FILE],
)
SPECIES_ONLY = "SpeciesOnStarter"
"""The `type` of a segmenter that only names the leaves which the starter outlines."""
_FORMAT_VERSION = 2

Role = Literal["detector", "segmenter"]


@dataclass(frozen=True)
class Postprocess:
    """What is done to a segmenter's masks beyond taking each pixel's best class."""

    one_species_per_leaf: bool = True
    drop_specks: bool = True


@dataclass(frozen=True)
class Stage:
    """A network's resolved config, its weights, and the input size that it was trained at."""

    config: dict[str, Any]
    weights: Path
    size: tuple[int, int]
    margin: float | None = None
    """Segmenters only: the rim around a leaf's box, or None if trained on whole photos."""
    threshold: float = 0.25
    """Detectors only: the lowest score that counts as a leaf."""
    postprocess: Postprocess = Postprocess()
    test_pipeline: list[dict[str, Any]] | None = None
    """The config's steps between loading a photo and packing it. None pads it to `size`."""

    @property
    def is_species_only(self) -> bool:
        return self.config.get("type") == SPECIES_ONLY

    @property
    def finds_main_leaf(self) -> bool:
        return bool((self.config.get("test_cfg") or {}).get("main_leaf"))

    @cached_property
    def digest(self) -> str:
        """Changes with anything that a converted copy is made from."""
        return key_digest(file_digest(self.weights), json.dumps(self.config), self.size)

    @property
    def int8_folder(self) -> Path:
        """Where the model keeps this network in int8, if validation allowed that."""
        return self.weights.parent / INT8_FOLDER / self.digest[:12]


@dataclass(frozen=True)
class Model:
    classes: list[str]
    kind: Kind
    stages: dict[Role, Stage]


def weights_path(folder: Path, role: Role) -> Path:
    return folder / f"{role}.safetensors"


def read_model(folder: Path) -> Model:
    path = folder / MODEL_FILE
    if not path.is_file():
        raise UsageError(
            f"{folder}: not a model folder or work directory (it has no {MODEL_FILE}). "
            "Make one with `leafseg fit DATA --out MODEL`."
        )
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > _FORMAT_VERSION:
            raise InputError(f"{path}: written by a later release. Upgrade leaf_mmplugin.")
        if stored["kind"] not in get_args(Kind):
            raise ValueError(f"unknown kind {stored['kind']!r}")
        stages = {
            role: _read_stage(stored[role], weights_path(folder, role))
            for role in get_args(Role)
            if role in stored
        }
        return Model([str(name) for name in stored["classes"]], stored["kind"], stages)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: damaged ({error!r}). Copy the model folder again.") from error


def _read_stage(stored: dict[str, Any], weights: Path) -> Stage:
    if not weights.is_file():
        raise InputError(f"{weights}: missing. Copy the whole model folder.")
    width, height = stored["size"]
    postprocess = Postprocess(**stored.get("postprocess", {}))
    size = int(width), int(height)
    return Stage(**{**stored, "size": size, "weights": weights, "postprocess": postprocess})


def write_model(folder: Path, model: Model) -> None:
    """Describe `model` in `folder`, and copy in the weights that lie elsewhere."""
    stored: dict[str, Any] = dict(format=1, classes=model.classes, kind=model.kind)
    for role, stage in model.stages.items():
        if stage.weights != weights_path(folder, role):
            with atomic_file(weights_path(folder, role)) as draft:
                shutil.copyfile(stage.weights, draft)
        unused = ["weights", "margin" if role == "detector" else "threshold"]
        if (stage.postprocess, stage.test_pipeline) == (Postprocess(), None):
            unused += ["postprocess", "test_pipeline"]  # so that earlier releases can open it
        else:
            stored["format"] = _FORMAT_VERSION
        stored[role] = {key: value for key, value in asdict(stage).items() if key not in unused}
    with atomic_file(folder / MODEL_FILE) as draft:
        draft.write_text(json.dumps(stored, indent=2, ensure_ascii=False) + "\n", "utf-8")
