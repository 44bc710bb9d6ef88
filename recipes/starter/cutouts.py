"""Leaves that are cut out of photos, as RGBA."""

from collections.abc import Iterator

import cv2
import numpy as np


def cut_out(rgb: np.ndarray, mask: np.ndarray) -> np.ndarray:
    inner = cv2.erode(mask, np.ones((3, 3)))  # the rim holds some of the old background
    return trimmed(np.dstack([rgb, 255 * inner])).copy()


def whole_leaves(
    rgb: np.ndarray, objects: np.ndarray, length: int, solidity: float
) -> Iterator[np.ndarray]:
    """A plant's leaves of at least that length which neither the frame nor another leaf cuts."""
    at_frame = np.r_[objects[[0, 1, -2, -1]].ravel(), objects[:, [0, 1, -2, -1]].ravel()]
    for number in np.setdiff1d(objects, np.r_[0, at_frame]):
        mask = (objects == number).view(np.uint8)
        contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        hull = cv2.convexHull(contours[0])
        width, long = sorted(cv2.minAreaRect(hull)[1])
        is_solid = cv2.contourArea(contours[0]) >= solidity * cv2.contourArea(hull)
        if len(contours) == 1 and long >= length and width >= 12 and is_solid:
            yield cut_out(rgb, mask)


def trimmed(rgba: np.ndarray) -> np.ndarray:
    left, top, width, height = cv2.boundingRect(rgba[..., 3].copy())
    return rgba[top : top + max(1, height), left : left + max(1, width)]
