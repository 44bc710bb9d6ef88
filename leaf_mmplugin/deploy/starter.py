"""The pipelines of the networks that come with the package."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from leaf_mmplugin.core.notes import Code
from leaf_mmplugin.core.progress import say
from leaf_mmplugin.core.segmentation import Segmentation
from leaf_mmplugin.core.shipped import STARTER
from leaf_mmplugin.deploy.large import SAM_SIZE, load_sam
from leaf_mmplugin.deploy.loading import load_network, load_pipeline
from leaf_mmplugin.deploy.placement import Placement, place
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.model_folder import read_model
from leaf_mmplugin.inference.finding.leaf_outliner import Background, LeafOutliner, starter_edge
from leaf_mmplugin.inference.finding.maps import Head
from leaf_mmplugin.inference.finding.plant_outliner import PlantOutliner
from leaf_mmplugin.inference.finding.plant_rows import CLASSES
from leaf_mmplugin.inference.finding.sam_outliner import SamOutliner
from leaf_mmplugin.inference.finding.survey import Find
from leaf_mmplugin.inference.pipeline import Outliner, Pipeline
from leaf_mmplugin.inference.stalks import with_stalks_joined
from leaf_mmplugin.storage.hub import DINOV2_SMALL, SAM2_TINY, WeightsUnavailable

__all__ = ["load_head", "on_first_use", "small_pair", "starter_pipeline"]

Loaded = TypeVar("Loaded")

_MOST_WORKERS = 8  # each may hold a large scan and its masks
_SIZE_FOR_ONE_LEAF = 352  # two thirds of the time of SAM_SIZE, for half a point of IoU
_LARGE, _SMALL = "DINOv2", "small network"


def starter_pipeline(
    find: Find, background: Background = "auto", downloads: bool = True, **placing: Any
) -> Pipeline:
    """`placing` holds the options of `place`. Networks are loaded for the first photo."""
    placement = place(**placing)
    workers = min(placement.workers, _MOST_WORKERS)
    placement = replace(placement, workers=workers, callers=min(placement.callers, workers))

    @on_first_use
    def sam() -> SamOutliner | None:
        try:
            size = _SIZE_FOR_ONE_LEAF if find == "main-leaf" else SAM_SIZE
            return SamOutliner(load_sam(size, **placing)) if downloads else None
        except WeightsUnavailable as error:
            say(f"Where colour cannot tell, the network's own outline stays. {error}")
            return None

    @on_first_use
    def outliner() -> Outliner:
        is_large = downloads and _has_dinov2()
        folder = "small" if not is_large else "plants" if find == "plants" else "leaves"
        head, name = load_head(folder, placement), _LARGE if is_large else _SMALL
        if find == "plants":
            return PlantOutliner(head, name, (Code.SMALL_NETWORK(),) * (not is_large))
        unsettled = Code.UNSETTLED if is_large else Code.SMALL_NETWORK
        second = sam if is_large else lambda: None
        return LeafOutliner(head, second, find == "main-leaf", background, name, unsettled)

    def outline(photos: Sequence[Photo], _: object) -> list[Segmentation]:
        return outliner()(photos, None)

    if find == "plants":
        return Pipeline([*CLASSES], "cover", outline, workers=workers)
    return Pipeline(["background", "leaf"], "species", outline, edge=starter_edge, workers=workers)


def _has_dinov2() -> bool:
    try:
        DINOV2_SMALL.path()
    except WeightsUnavailable as error:
        say(f"A small network runs instead of the large ones. {error} ; {SAM2_TINY.by_hand}")
        return False
    return True


def load_head(folder: str, placement: Placement) -> Head:
    stage = read_model(STARTER / folder).stages["segmenter"]
    return Head(load_network(stage, "segmenter", placement), stage.size)


def small_pair(**loading: Any) -> Pipeline:
    """The starter's own detector and segmenter. `loading` holds the options of `load_pipeline`."""
    pipeline = load_pipeline(STARTER, **loading)

    def outline(photos: Sequence[Photo], candidates: Any) -> list[Segmentation]:
        return list(map(with_stalks_joined, pipeline.outliner(photos, candidates)))

    return replace(pipeline, outliner=outline)


def on_first_use(load: Callable[[], Loaded]) -> Callable[[], Loaded]:
    """Loads once, for whichever thread asks first."""
    first_goes_first, loaded = threading.Lock(), cache(load)

    def get() -> Loaded:
        with first_goes_first:
            return loaded()

    return get
