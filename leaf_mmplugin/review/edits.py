"""The corrections that a person can make. Each gives new masks, and leaves its input as it is."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.labels import resize_labels
from leaf_mmplugin.core.morphology import Region
from leaf_mmplugin.measure.marks import Marks
from leaf_mmplugin.review.strokes import Point, lassoed, window_around

__all__ = [
    "Masks",
    "add",
    "delete",
    "erase",
    "in_range",
    "merge",
    "paint_part",
    "set_class",
    "split",
    "with_marks",
]

# What a shaky cut may shave off without making a leaf of it: in pixels, and of the second part.
_SLIVER, _SHAVING = 9, 0.05


@dataclass(frozen=True)
class Masks:
    """Class ids, leaf numbers, and the bites and stalk cuts by leaf number."""

    mask: np.ndarray
    objects: np.ndarray
    marks: dict[int, Marks] = field(default_factory=dict)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.mask.shape

    def next_number(self) -> int:
        return int(self.objects.max()) + 1

    def leaf(self, number: int) -> Region:
        whole = np.s_[0 : self.shape[0], 0 : self.shape[1]]
        leaf = Region(whole, self.objects == number, self.shape)
        if not number or not leaf.mask.any():
            raise UsageError(f"This photo has no leaf {number}.")
        return leaf.cropped()

    def under(self, region: Region) -> dict[int, int]:
        """How many pixels of each leaf the region covers, the most first."""
        numbers = self.objects[region.window] * region.mask
        counts = np.bincount(numbers[numbers > 0])
        return {int(n): int(counts[n]) for n in np.argsort(-counts, kind="stable") if counts[n]}

    def nearest(self, point: Point, reach: float) -> int | None:
        rows, columns = window = window_around([point], reach, self.shape)
        down, across = np.nonzero(self.objects[window])
        if not len(down):
            return None
        x, y = point[0] - columns.start - 0.5, point[1] - rows.start - 0.5
        place = np.hypot(across - x, down - y).argmin()
        return int(self.objects[window][down[place], across[place]])


def add(masks: Masks, region: Region, number: int, class_id: int, takes: bool = False) -> Masks:
    """Gives the region to a leaf, which may be new. It `takes` other leaves' pixels, or not."""
    new = _copy(masks, number)
    objects = new.objects[region.window]
    gained = region.mask & ((objects != number) if takes else (objects == 0))
    np.copyto(objects, number, where=gained, casting="unsafe")
    np.copyto(new.mask[region.window], class_id, where=gained, casting="unsafe")
    return new


def erase(masks: Masks, region: Region, number: int | None = None) -> Masks:
    """From one leaf, or from all."""
    new = _copy(masks)
    lost = region.mask if number is None else region.mask & (new.objects[region.window] == number)
    for labels in (new.mask, new.objects):
        np.copyto(labels[region.window], 0, where=lost)
    return new


def delete(masks: Masks, numbers: Collection[int]) -> Masks:
    kept = ~_among(masks.objects, numbers)
    marks = {number: its for number, its in masks.marks.items() if number not in numbers}
    return Masks(masks.mask * kept, masks.objects * kept, marks)


def merge(masks: Masks, number: int, others: Collection[int], class_id: int | None = None) -> Masks:
    """The others become pieces of leaf `number`. Give its class unless classes are parts."""
    new, joining = _copy(masks), _among(masks.objects, others)
    new.objects[joining] = number
    if class_id is not None:
        new.mask[joining] = class_id
    theirs = [new.marks.pop(one) for one in (number, *others) if one in new.marks]
    if bites := tuple(bite for marks in theirs for bite in marks.bites):
        new.marks[number] = Marks(bites=bites)  # the stalk is looked for again
    return new


def split(masks: Masks, number: int, line: Region) -> Masks | None:
    """Parts a leaf along a line, or gives None if the line does not cross it.

    No pixel is lost: those under the line, and pieces that it did not touch, go to the nearest
    part. The largest part keeps the number.
    """
    leaf = masks.leaf(number)
    blank = Region(leaf.window, np.zeros_like(leaf.mask), masks.shape)
    both = blank.joined(line)
    cut = both.mask[leaf.window_in(both)] & leaf.mask
    _, pieces, stats, _ = cv2.connectedComponentsWithStats((leaf.mask & ~cut).view(np.uint8))
    beside = np.unique(pieces[cv2.dilate(cut.view(np.uint8), None) > 0])
    areas = stats[:, cv2.CC_STAT_AREA]
    parts = [piece for piece in beside if piece and areas[piece] > _SLIVER]
    if len(parts) < 2:
        return None
    parts.sort(key=lambda piece: -areas[piece])
    parts = [piece for piece in parts if areas[piece] >= _SHAVING * areas[parts[1]]]
    first_new = masks.next_number()
    numbers = np.zeros(len(areas), np.uint16)
    numbers[parts] = [number, *range(first_new, first_new + len(parts) - 1)]
    nearest = _spread(numbers[pieces])
    new = _copy(masks, int(numbers.max()))
    np.copyto(new.objects[leaf.window], nearest, where=leaf.mask, casting="unsafe")
    _deal_out(new, number, max(leaf.mask.shape))
    return new


def set_class(masks: Masks, number: int, class_id: int) -> Masks:
    mask = masks.mask.copy()
    mask[masks.objects == number] = class_id
    return replace(masks, mask=mask)


def paint_part(masks: Masks, region: Region, class_id: int) -> Masks:
    """A lesion, or healthy leaf again. It stays within the leaves, so their areas hold."""
    mask = masks.mask.copy()
    mask[region.window][region.mask & (masks.objects[region.window] > 0)] = class_id
    return replace(masks, mask=mask)


def with_marks(masks: Masks, number: int, marks: Marks) -> Masks:
    others = {one: its for one, its in masks.marks.items() if one != number}
    return replace(masks, marks=others if marks == Marks() else others | {number: marks})


def in_range(
    celsius: np.ndarray, around: Sequence[Point], low: float, high: float, shape: tuple[int, ...]
) -> Region:
    """The pixels inside a drawn outline whose temperature lies in a range, its ends included."""
    inside = lassoed(around, shape)
    chosen = resize_labels(((celsius >= low) & (celsius <= high)).view(np.uint8), shape)
    return replace(inside, mask=inside.mask & (chosen[inside.window] > 0))


def _copy(masks: Masks, highest: int = 0) -> Masks:
    wide_enough = np.promote_types(masks.objects.dtype, np.min_scalar_type(highest))
    return Masks(masks.mask.copy(), masks.objects.astype(wide_enough), dict(masks.marks))


def _among(objects: np.ndarray, numbers: Collection[int]) -> np.ndarray:
    if len(numbers) == 1:  # many times quicker
        return objects == next(iter(numbers))
    return np.isin(objects, list(numbers), kind="table")


def _spread(numbers: np.ndarray) -> np.ndarray:
    """Each 0 takes the nearest other number."""
    _, nearest = cv2.distanceTransformWithLabels(
        (numbers == 0).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return numbers[numbers > 0][nearest - 1]


def _deal_out(masks: Masks, number: int, reach: float) -> None:
    """Moves each bite of a leaf that was split to the part that it is on."""
    for bite in masks.marks.pop(number, Marks()).bites:
        owner = masks.nearest(bite[0], 20) or masks.nearest(bite[0], reach) or number
        masks.marks[owner] = Marks(bites=(*masks.marks.get(owner, Marks()).bites, bite))
