"""Metrics, registered with MMSeg and MMDet."""

import leaf_mmplugin.compat  # noqa: F401  (MMSeg and MMDet do not import without it)
from leaf_mmplugin.evaluation.boxes import LeafBoxMetric
from leaf_mmplugin.evaluation.leaves import LeafMetric
from leaf_mmplugin.evaluation.masks import BFScoreMetric

__all__ = ["BFScoreMetric", "LeafBoxMetric", "LeafMetric"]
