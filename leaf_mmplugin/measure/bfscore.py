"""The boundary F1 score (Csurka and others, 2013), with the conventions of MATLAB's `bfscore`."""

import math

import cv2
import numpy as np
from scipy.spatial import KDTree

__all__ = ["bf_scores"]

_TOLERANCE_SHARE_OF_DIAGONAL = 0.0075
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def bf_scores(
    predicted: np.ndarray, true: np.ndarray, class_count: int, tolerance: float | None = None
) -> np.ndarray:
    """Each class's score from 0 to 1; NaN where either mask lacks the class."""
    if tolerance is None:
        tolerance = _TOLERANCE_SHARE_OF_DIAGONAL * math.hypot(*true.shape)
    predicted_edges, true_edges = _boundaries(predicted), _boundaries(true)
    scores = np.full(class_count, np.nan)
    for class_id in predicted_edges.keys() & true_edges.keys() & set(range(class_count)):
        precision = _share_near(predicted_edges[class_id], true_edges[class_id], tolerance)
        recall = _share_near(true_edges[class_id], predicted_edges[class_id], tolerance)
        scores[class_id] = 2 * precision * recall / (precision + recall) if precision else 0.0
    return scores


def _boundaries(mask: np.ndarray) -> dict[int, np.ndarray]:
    """Each class's boundary pixels as (x, y), found for all classes in one pass."""
    edge = cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, _CROSS)
    edge[[0, -1], :] = edge[:, [0, -1]] = 1  # outside the image counts as another class
    points = cv2.findNonZero(edge).reshape(-1, 2)
    class_ids = mask[points[:, 1], points[:, 0]]
    return {int(class_id): points[class_ids == class_id] for class_id in np.unique(class_ids)}


def _share_near(points: np.ndarray, others: np.ndarray, tolerance: float) -> float:
    tree = KDTree(others, balanced_tree=False, compact_nodes=False)
    distances, _ = tree.query(points, distance_upper_bound=tolerance + 1)
    return float(np.mean(distances < tolerance))
