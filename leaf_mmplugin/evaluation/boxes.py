"""The detector's scores: the four of the leaf paper's Table 1."""

from typing import Any

import numpy as np
from mmdet.evaluation import CocoMetric
from mmdet.evaluation.functional.mean_ap import tpfp_default
from mmdet.registry import METRICS

__all__ = ["LeafBoxMetric"]

_THRESHOLDS = np.geomspace(0.005, 0.5, 60).round(4)  # a briefly trained detector scores low


@METRICS.register_module()
class LeafBoxMetric(CocoMetric):
    """COCO's mAP50 and mAP50-95, with precision and recall at IoU 0.5, all in percent.

    Precision and recall are taken at `threshold`, the score that gives the best F1.
    """

    default_prefix = ""

    def compute_metrics(self, results: list[Any]) -> dict[str, float]:
        coco = super().compute_metrics(results)  # empty where nothing was found
        self._coco_api = None  # or it would stop collecting the true boxes after the first run
        return _at_best_threshold(results) | {
            "mAP50": 100 * coco.get("bbox_mAP_50", 0.0),
            "mAP50-95": 100 * coco.get("bbox_mAP", 0.0),
        }


def _at_best_threshold(results: list[Any]) -> dict[str, float]:
    scored_hits = [np.empty((2, 0))]
    for truth, found in results:
        for label in np.unique(found["labels"]):
            boxes = np.column_stack([found["bboxes"], found["scores"]])[found["labels"] == label]
            true = [leaf["bbox"] for leaf in truth["anns"] if leaf["bbox_label"] == label]
            hits, _ = tpfp_default(boxes, np.reshape(true, (-1, 4)), np.empty((0, 4)), iou_thr=0.5)
            scored_hits.append(np.stack([boxes[:, 4], hits[0]]))
    scores, hits = np.hstack(scored_hits)
    leaves = max(1, sum(len(truth["anns"]) for truth, _ in results))
    kept = np.array([np.count_nonzero(scores >= threshold) for threshold in _THRESHOLDS])
    right = np.array([hits[scores >= threshold].sum() for threshold in _THRESHOLDS])
    f1 = 2 * right / (kept + leaves)
    # The middle of equally good ones leaves the most room for other photos.
    equals = np.flatnonzero(f1 == f1.max())
    best = equals[np.abs(_THRESHOLDS[equals] - _THRESHOLDS[equals[[0, -1]]].mean()).argmin()]
    return dict(
        precision=float(100 * right[best] / max(1, kept[best])),
        recall=float(100 * right[best] / leaves),
        threshold=float(_THRESHOLDS[best]),
    )
