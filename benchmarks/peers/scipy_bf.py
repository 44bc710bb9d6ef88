"""The BF score from SciPy's distance transform, for each class that both masks hold."""

import numpy as np
from scipy import ndimage


def scipy_bf_scores(predicted: np.ndarray, true: np.ndarray, class_count: int) -> np.ndarray:
    tolerance, scores = 0.0075 * np.hypot(*true.shape), np.full(class_count, np.nan)
    for class_id in np.intersect1d(predicted, true):
        regions = predicted == class_id, true == class_id
        ours, theirs = (region & ~ndimage.binary_erosion(region) for region in regions)
        precision = np.mean(ndimage.distance_transform_edt(~theirs)[ours] < tolerance)
        recall = np.mean(ndimage.distance_transform_edt(~ours)[theirs] < tolerance)
        scores[class_id] = 2 * precision * recall / (precision + recall) if precision else 0
    return scores
