"""Data sets and their transforms, registered with MMSeg and MMDet."""

import leaf_mmplugin.compat  # noqa: F401  (MMSeg and MMDet do not import without it)
from leaf_mmplugin.datasets.boxes import LeafBoxDataset, LoadCanvas
from leaf_mmplugin.datasets.crops import LeafCropDataset
from leaf_mmplugin.datasets.mosaic import ScaleJitter
from leaf_mmplugin.datasets.photos import LeafVOCDataset, LoadLeafSample, PackWholePhoto
from leaf_mmplugin.datasets.random_view import RandomView
from leaf_mmplugin.datasets.random_warp import RandomWarp

__all__ = [
    "LeafBoxDataset",
    "LeafCropDataset",
    "LeafVOCDataset",
    "LoadCanvas",
    "LoadLeafSample",
    "PackWholePhoto",
    "RandomView",
    "RandomWarp",
    "ScaleJitter",
]
