"""A model that knows only species: the starter outlines each leaf, and it names them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.core.segmentation import Segmentation
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.model_folder import SPECIES_ONLY, Model, Stage
from leaf_mmplugin.inference.pipeline import Pipeline
from leaf_mmplugin.inference.runtimes import Network
from leaf_mmplugin.inference.species import SIDE, SpeciesTable, named
from leaf_mmplugin.storage.atomic import atomic_file

__all__ = ["read_table", "species_pipeline", "store_table"]


def species_pipeline(
    classes: list[str], table: SpeciesTable, starter: Pipeline, summariser: Network
) -> Pipeline:
    def outline(photos: Sequence[Photo], _: Any) -> list[Segmentation]:
        pairs = zip(photos, starter(photos), strict=True)
        return [named(summariser, table, photo, found) for photo, found in pairs]

    return Pipeline(classes, "species", outline, workers=starter.workers)


def store_table(table: SpeciesTable, classes: list[str], main_leaf: bool, weights: Path) -> Model:
    with atomic_file(weights) as draft:
        draft.write_bytes(save(vars(table)))
    stage = Stage(
        dict(type=SPECIES_ONLY, test_cfg=dict(main_leaf=main_leaf)), weights, (SIDE, SIDE)
    )
    return Model(classes, "species", {"segmenter": stage})


def read_table(model: Model) -> SpeciesTable:
    weights = model.stages["segmenter"].weights
    try:
        table = SpeciesTable(**load_file(weights))
    except (SafetensorError, TypeError) as error:
        raise InputError(f"{weights}: damaged. Copy the model folder again.") from error
    if len(table.weights) != len(model.classes) - 1:
        raise InputError(f"{weights}: is for other classes. Copy the model folder again.")
    return table
