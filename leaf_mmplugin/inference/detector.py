"""The finder that is a detection network: YOLOv8, or any MMDet detector."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.geometry import Crop, View
from leaf_mmplugin.inference.pipeline import Candidate
from leaf_mmplugin.inference.runtimes import Network

__all__ = ["SAME_BOX_IOU", "Detector"]

SAME_BOX_IOU = 0.6
_STRIDE = 32
_LIKELY_ZOOM = 2.2  # of a crop: a finer decoding costs far less than a second one


@dataclass(frozen=True)
class Detector:
    """Its network gives batch x candidates x (left, top, right, bottom, score)."""

    network: Network
    view: View
    threshold: float
    next_view: View | None = None
    """That of the network which follows, so that one decoding of a photo most often serves both."""

    def __call__(self, photos: Sequence[Photo]) -> list[list[Candidate]]:
        if self.next_view:
            for photo in photos:
                photo.pixels(_LIKELY_ZOOM * self.next_view.whole(photo.width, photo.height).scale)
        crops = [self.view.whole(photo.width, photo.height) for photo in photos]
        batch = np.stack([crop.cut(photo) for crop, photo in zip(crops, photos, strict=True)])
        # Padding costs as much as picture, so only what the coarsest grid needs is kept.
        width, height = -(-np.max([crop.content for crop in crops], axis=0) // _STRIDE) * _STRIDE
        outputs = self.network(np.ascontiguousarray(batch[:, :height, :width]))
        return [self._boxes(*pair) for pair in zip(outputs, crops, strict=True)]

    def _boxes(self, candidates: np.ndarray, crop: Crop) -> list[Candidate]:
        candidates = candidates[candidates[:, 4] >= self.threshold]
        corners, scores = candidates[:, :4], candidates[:, 4]
        sized = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])
        kept = list(cv2.dnn.NMSBoxes(sized.tolist(), scores.tolist(), 0, SAME_BOX_IOU))
        boxes = np.clip(crop.boxes_on_photo(corners[kept]).round(), 0, crop.window_size * 2)
        return [
            Candidate((left, top, right, bottom))
            for left, top, right, bottom in boxes.astype(int).tolist()
            if right > left and bottom > top
        ]
