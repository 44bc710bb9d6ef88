"""Arrays of class ids or leaf numbers: what the ids stand for, and small operations on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

__all__ = ["Legend", "count_classes", "frame_of", "paint", "resize_labels"]


@dataclass(frozen=True)
class Legend:
    """The classes of a set of masks, background first, and what identifies each place among them.

    `numbers` are class ids, and `colours` the codes of colours or shades of grey. Names are
    `guessed` where a plain list was dealt out to colours by their area.
    """

    classes: list[str]
    named: bool = True
    numbers: dict[int, int] = field(default_factory=dict)
    colours: dict[int, int] = field(default_factory=dict)
    is_plant_only: bool = False
    guessed: bool = False
    is_noisy: bool = False

    @classmethod
    def of_classes(cls, classes: Sequence[str]) -> "Legend":
        return cls(list(classes), numbers={place: place for place in range(len(classes))})


def resize_labels(labels: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Each new pixel takes the label under its centre."""
    if labels.dtype not in (np.uint8, np.uint16):
        labels = labels.astype(np.uint16 if labels.max() < 2**16 else np.int32)
    return cv2.resize(labels, (shape[1], shape[0]), interpolation=cv2.INTER_NEAREST_EXACT)


def frame_of(labels: np.ndarray) -> np.ndarray:
    """The pixels along the four edges."""
    return np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])


def paint(target: np.ndarray, label: int, where: np.ndarray) -> None:
    """As `target[where] = label` for a uint8 `where` of 0 and 1, but several times faster."""
    if where.size <= 4:  # OpenCV would take it for a colour
        target[where > 0] = label
        return
    depth = cv2.CV_8U if target.dtype == np.uint8 else cv2.CV_16U
    cv2.add(where, (label - 1, 0, 0, 0), target, where, depth)  # type: ignore[call-overload]


def count_classes(mask: np.ndarray, likely: Iterable[int] = ()) -> dict[int, int]:
    """The pixels of each class but background.

    A mask holds few classes, so asking for each in turn is far quicker than a histogram.
    """
    counts: dict[int, int] = {}
    remaining, highest = cv2.countNonZero(mask), int(mask.max(initial=0))
    unasked = dict.fromkeys(one for one in (*likely, *range(1, highest + 1)) if 0 < one <= highest)
    for place, class_id in enumerate(unasked, start=1):
        if not remaining:
            break
        is_last = place == len(unasked)
        if count := remaining if is_last else cv2.countNonZero((mask == class_id).view(np.uint8)):
            counts[class_id] = count
            remaining -= count
    return counts
