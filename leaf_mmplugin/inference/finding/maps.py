"""What the starter's network says of a picture."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from leaf_mmplugin.inference.runtimes import Network

__all__ = ["Head", "Maps", "chance"]


class Maps(NamedTuple):
    """Log odds at each pixel."""

    plant: np.ndarray
    leaf: np.ndarray
    """Of a leaf against a stem, a flower or blurred foliage, if the pixel is of a plant."""
    rim: np.ndarray
    """Of lying where two leaves meet, if it is of a leaf."""
    main: np.ndarray
    """Of the leaf that the photo is of against any other."""

    def resized(self, size: tuple[int, int]) -> "Maps":
        return Maps(*(cv2.resize(one, size) for one in self))

    def chance_of_leaf(self) -> np.ndarray:
        return chance(self.plant) * chance(self.leaf)

    def chance_of_main_leaf(self) -> np.ndarray:
        return self.chance_of_leaf() * chance(self.main)


def chance(odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * odds)


@dataclass(frozen=True)
class Head:
    """Its classes are those of recipes/starter/make_views.py. It learnt on stretched pictures."""

    network: Network
    size: tuple[int, int]

    def __call__(self, rgb: np.ndarray) -> Maps:
        """At the network's own stride."""
        shrinks = rgb.shape[0] * rgb.shape[1] > self.size[0] * self.size[1]
        how = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
        logits = self.network(cv2.resize(rgb, self.size, interpolation=how)[None])[0, :6]
        ground, stem, other, other_rim, main, main_rim = np.exp(logits - logits.max(axis=0)) + 1e-9
        leaf = other + other_rim + main + main_rim
        return Maps(
            np.log((stem + leaf) / ground),
            np.log(leaf / stem),
            np.log((other_rim + main_rim) / (other + main)),
            np.log((main + main_rim) / (other + other_rim)),
        )
