"""Scores of single leaves as an MMSeg metric."""

from collections.abc import Sequence
from typing import Any

from mmengine.evaluator import BaseMetric
from mmseg.registry import METRICS

from leaf_mmplugin.evaluation.masks import masks_of
from leaf_mmplugin.measure.leaf_scores import LeafComparison, compare_leaves, summarise_leaves

__all__ = ["LeafMetric"]


@METRICS.register_module()
class LeafMetric(BaseMetric):
    """Symmetric best Dice (SBD), countError and leafAcc. Cover data has no leaves to score."""

    default_prefix = ""

    def process(self, data_batch: Any, data_samples: Sequence[dict[str, Any]]) -> None:
        for sample in data_samples:
            predicted, true = masks_of(sample)
            sides = (predicted, sample["pred_objects"]), (true, sample["gt_objects"])
            is_cover = self.dataset_meta["kind"] == "cover"
            self.results.append(None if is_cover else compare_leaves(*sides))

    def compute_metrics(self, results: list[LeafComparison]) -> dict[str, float]:
        return summarise_leaves(results) if all(results) else {}
