"""Reading a segmenter's output. Only the few maps that decide a pixel are ever enlarged."""

from functools import cached_property

import cv2
import numpy as np

from leaf_mmplugin.core.labels import paint, resize_labels
from leaf_mmplugin.inference.geometry import Crop

__all__ = ["CropLogits", "softmax"]

_LOGITS_AT_A_TIME = 1 << 20


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(axis=0))
    return powers / powers.sum(axis=0)


class CropLogits:
    """`values` is classes x height x width over the input of `crop`, at the network's stride."""

    def __init__(self, values: np.ndarray, crop: Crop) -> None:
        self.values = values
        self.crop = crop

    @cached_property
    def probabilities(self) -> np.ndarray:
        return softmax(self.values)

    @cached_property
    def leafness(self) -> np.ndarray:
        """Over the window: the log odds of any leaf class against the background."""
        best = self.values[1:].max(axis=0)
        any_leaf = best + np.log(np.exp(self.values[1:] - best).sum(axis=0))
        return self.crop.uncut(any_leaf - self.values[0])

    def mean_probabilities(self, region: np.ndarray) -> np.ndarray:
        """Each class's mean probability in `region`, a uint8 map over the window at any scale."""
        height, width = self.values.shape[1:]
        size = np.multiply(self.crop.content, (width, height)) / self.crop.input_size
        columns, rows = np.maximum(size.round().astype(int), 1)
        region = cv2.transpose(region) if self.crop.transposed else region
        weights = cv2.resize(region, (columns, rows)) + np.float32(1e-9)
        inside = self.probabilities[:, :rows, :columns]
        return np.einsum("chw,hw->c", inside, weights) / weights.sum()

    def best_classes(self, first: int = 0) -> np.ndarray:
        """The best class from `first` on at each pixel of the window, at the photo's scale."""
        classes = np.empty(self.crop.window_size[::-1], np.uint8)
        self.paint_classes(classes, first)
        return classes

    def paint_classes(
        self, target: np.ndarray, first: int, where: np.ndarray | None = None
    ) -> None:
        """Writes `best_classes` into `target`, or only `where` that is 1."""
        candidates = self.values[first:]
        wins = (candidates == candidates.max(axis=0)).any(axis=(1, 2))
        base, *rivals = (np.flatnonzero(wins) + first).tolist()
        if where is None:
            target.fill(base)
        else:
            paint(target, base, where)
        best = self.values[base]
        for rival in rivals:  # each paints over those before it, where it leads them all
            leads = self.crop.positive(self.crop.uncut(self.values[rival] - best))
            if where is not None:
                leads &= where
            paint(target, rival, leads)
            best = np.maximum(best, self.values[rival])

    def argmax(self) -> np.ndarray:
        """MMSeg's mask: each pixel's best class once all logits are enlarged to the window.

        Where neighbouring cells agree, so does all between them. Only the rest is interpolated.
        """
        maps = np.stack([self.crop.uncut(one) for one in self.values], axis=2)
        coarse, shape = maps.argmax(axis=2).astype(np.uint8), self.crop.window_size[::-1]
        classes = resize_labels(coarse, shape)
        border = cv2.morphologyEx(coarse, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        border = resize_labels(border, shape)
        down, across = map(_neighbours, coarse.shape, shape)
        step = max(1, _LOGITS_AT_A_TIME // shape[1] // maps.shape[2])
        for first in range(0, shape[0], step):
            rows, columns = np.divmod(np.flatnonzero(border[first : first + step] > 0), shape[1])
            rows += first
            logits = sum(
                maps[y[rows], x[columns]] * (y_share[rows] * x_share[columns])[:, None]
                for y, y_share in down
                for x, x_share in across
            )
            classes[rows, columns] = np.argmax(logits, axis=1)
        return classes


def _neighbours(coarse: int, fine: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """The two coarse cells around each fine one, with their weights in linear interpolation."""
    position = np.clip((np.arange(fine) + 0.5) * coarse / fine - 0.5, 0, coarse - 1)
    before = position.astype(int)
    share = (position - before).astype(np.float32)
    return [(before, 1 - share), (np.minimum(before + 1, coarse - 1), share)]
