"""Which pipeline a user's options ask for: a trained model, the starter, or both."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.shipped import STARTER, model_path
from leaf_mmplugin.deploy.assembly import assemble_model
from leaf_mmplugin.deploy.large import is_sam, load_sam, load_summariser
from leaf_mmplugin.deploy.loading import import_modules, load_detector, load_pipeline
from leaf_mmplugin.deploy.placement import place
from leaf_mmplugin.deploy.species import read_table, species_pipeline
from leaf_mmplugin.deploy.starter import small_pair, starter_pipeline
from leaf_mmplugin.inference.finding.edge import CLEAR_CONTRAST, ColourEdge
from leaf_mmplugin.inference.finding.leaf_outliner import Background
from leaf_mmplugin.inference.finding.plant_rows import CLASSES, as_plants
from leaf_mmplugin.inference.finding.sam_outliner import SamOutliner
from leaf_mmplugin.inference.finding.survey import Find
from leaf_mmplugin.inference.pipeline import Pipeline
from leaf_mmplugin.inference.selection import main_leaf_of
from leaf_mmplugin.inference.thermal_pair import with_thermal_pairs

__all__ = ["Background", "Find", "choose_pipeline", "model_folder"]

_NETWORKS_REACH = 2


def model_folder(model: str | os.PathLike[str] | None) -> Path:
    return STARTER if model is None else model_path(model)


def choose_pipeline(
    model: str | os.PathLike[str] | None,
    background: Background = "auto",
    find: Find = "leaves",
    **loading: Any,
) -> Pipeline:
    """`loading` holds the options of `load_pipeline`."""
    if background not in get_args(Background):
        raise UsageError(f"--background {background}: give auto, plain or natural.")
    if find not in get_args(Find):
        raise UsageError(f"--find {find}: give leaves, main-leaf or plants.")
    if model is None and not loading.get("detector"):
        import_modules(loading.pop("imports", ()))
        loading.pop("detector", None)
        return with_thermal_pairs(starter_pipeline(find, background, **loading))
    folder = model_folder(model)
    pipeline = _given_model(folder, background, **loading)
    # A user's model gives the masks that it was validated on, unless they ask for more.
    if background == "plain" and pipeline.kind != "cover":
        pipeline = replace(pipeline, edge=ColourEdge(_NETWORKS_REACH))
    elif background == "auto" and folder == STARTER:
        pipeline = replace(pipeline, edge=ColourEdge(_NETWORKS_REACH, CLEAR_CONTRAST))
    if find == "main-leaf" and pipeline.kind == "cover":
        raise UsageError(f"{folder}: tells cover, not single leaves. Leave out --find main-leaf.")
    return _narrowed(pipeline, find)


def _given_model(
    folder: Path,
    background: Background,
    detector: str | Path | None = None,
    imports: Sequence[str] = (),
    **placing: Any,
) -> Pipeline:
    import_modules(imports)
    if folder == STARTER:
        return small_pair(detector=detector, **placing)
    stored = assemble_model(folder, detector)
    if (second := stored.stages["segmenter"]).is_species_only:
        starter = starter_pipeline(
            "main-leaf" if second.finds_main_leaf else "leaves", background, **placing
        )
        return species_pipeline(
            stored.classes, read_table(stored), starter, load_summariser(**placing)
        )
    if not is_sam(second):
        return load_pipeline(folder, detector=detector, **placing)
    placement, first = place(**placing), stored.stages.get("detector")
    outliner = SamOutliner(load_sam(second.size[0], **placing))
    finder = load_detector(first, placement) if first else None
    return Pipeline(stored.classes, stored.kind, outliner, finder, workers=placement.workers)


def _narrowed(pipeline: Pipeline, find: Find) -> Pipeline:
    if find == "plants":
        return replace(pipeline, classes=[*CLASSES], kind="cover", finish=as_plants)
    return replace(pipeline, finish=main_leaf_of) if find == "main-leaf" else pipeline
