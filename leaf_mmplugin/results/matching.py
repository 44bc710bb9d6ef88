"""Which true mask goes with which prediction, and which class with which."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from leaf_mmplugin.core.errors import InputError, UsageError
from leaf_mmplugin.core.labels import Legend
from leaf_mmplugin.core.progress import say
from leaf_mmplugin.core.segmentation import IGNORE
from leaf_mmplugin.formats.annotations.pairing import PhotoIndex, nearest_by_folder
from leaf_mmplugin.formats.masks.codes import WHITE, rgb_of
from leaf_mmplugin.formats.masks.meaning import MaskOptions
from leaf_mmplugin.formats.masks.png import VOC_IDS
from leaf_mmplugin.formats.masks.sets import is_green
from leaf_mmplugin.formats.masks.smoothing import SAME_COLOUR
from leaf_mmplugin.results.mask_sources import MaskSource, open_masks
from leaf_mmplugin.storage.files import fold

__all__ = ["ClassMatch", "is_on_white", "legend_of", "match_classes", "match_files", "open_beside"]

Pairs = dict[int, int]
"""For each true class, by its place, the place of the predicted class that is the same."""


def match_files(predicted: dict[str, Path], true: dict[str, Path]) -> dict[str, str]:
    """The true name of each predicted one that has one. Either may end in `_mask` or the like."""
    pairs = {name: name for name in predicted if name in true}
    index = PhotoIndex(Path(), predicted.values())
    names = {path: name for name, path in predicted.items()}
    rivals: dict[Path, list[str]] = defaultdict(list)
    for name, path in true.items():
        with suppress(InputError):  # one that could be either of two is left without
            if name not in pairs and (match := index.find(path)) and names[match] not in pairs:
                rivals[match].append(name)
    folders = {fold(path.absolute().parent.name) for path in true.values()}

    def is_elsewhere(ours: Path, theirs: Path) -> bool:
        """Whether the mask is of another folder, although the photo's own has masks too."""
        own, other = (fold(path.absolute().parent.name) for path in (ours, theirs))
        return own in folders and own != other

    for path, its in rivals.items():
        if left := {true[name]: name for name in its if not is_elsewhere(path, true[name])}:
            with suppress(InputError):
                pairs[names[path]] = left[nearest_by_folder(path, list(left))]
    index, names = PhotoIndex(Path(), true.values()), {path: name for name, path in true.items()}
    taken = set(pairs.values())
    for name, path in predicted.items():
        with suppress(InputError):
            match = None if name in pairs else index.find(path)
            if match and names[match] not in taken and not is_elsewhere(path, match):
                pairs[name] = names[match]
                taken.add(names[match])
    return pairs


def legend_of(source: MaskSource) -> Legend:
    if (meaning := source.meaning) is None:
        return Legend.of_classes(source.classes)
    masks, label_map = meaning.masks, meaning.masks.label_map
    if meaning.class_ids is None:
        return Legend(["background", "plant"], named=False, is_plant_only=True)
    values = {place: value for value, place in meaning.class_ids.items() if place != IGNORE}
    codes = {place: masks.codes[value] for place, value in values.items() if value in masks.codes}
    if label_map and label_map.numbers:
        places = {name: place for place, name in enumerate(meaning.classes)}
        numbers, colours = (
            {places[name]: key for key, name in stated.items() if name in places}
            for stated in (label_map.numbers, label_map.colours)
        )
        return Legend(meaning.classes, True, numbers, colours, is_noisy=masks.is_noisy)

    is_painted = masks.by_colour or masks.is_binary or meaning.has_shades
    if is_painted:
        numbers, colours = {}, codes
    elif masks.palette:
        shown = {place: masks.palette[v] for place, v in values.items() if v in masks.palette}
        numbers, colours = values, {} if set(shown.values()) <= VOC_IDS.keys() else shown
    else:
        numbers, colours = values, codes if masks.encoding.startswith("VOC") else {}
    if not meaning.named and len(values) == 2 and values[0]:  # 1 is the paper
        numbers = {0: 0, 1: 1}
    classes = ["background", "plant"] if masks.is_binary and not meaning.named else meaning.classes
    return Legend(
        classes, meaning.named, numbers, colours, masks.is_binary, is_painted, masks.is_noisy
    )


def is_on_white(legend: Legend) -> bool:
    return rgb_of(legend.colours.get(0, 0)) == rgb_of(WHITE)


def open_beside(source: Path, skip: Path | None, other: Legend) -> MaskSource:
    """Masks to compare with those of `other`, which settle what these leave open.

    That is whether white is the paper, and whether values that could number leaves are classes.
    """
    options = MaskOptions(invert_if_unclear=is_on_white(other))
    masks = open_masks(source, skip, options=options)
    if masks.meaning and masks.meaning.class_ids is None and len(other.classes) > 2:
        highest = max(masks.meaning.masks.values.keys() - {IGNORE})
        if highest < len(other.classes) or not other.named:
            return open_masks(source, skip, options=replace(options, values="classes"))
    return masks


@dataclass(frozen=True)
class ClassMatch:
    """One list of classes for both sides, and each side's ids in it."""

    classes: list[str]
    predicted_ids: Sequence[int]
    true_ids: Sequence[int]

    def predicted(self, mask: np.ndarray) -> np.ndarray:
        return _renumbered(mask, self.predicted_ids)

    def true(self, mask: np.ndarray) -> np.ndarray:
        return _renumbered(mask, self.true_ids)


def match_classes(
    predicted: Legend, true: Legend, source: Path, confusion: Callable[[], np.ndarray] | None = None
) -> ClassMatch:
    """By name, else by colour, else by id. The predicted classes keep their ids.

    `source` holds the truth. Colours on one side and ids on the other are matched by where they
    lie, where `confusion` can count the pixels by true (rows) and predicted place.
    """
    pairs = _by_name(predicted, true) or _by_colour(predicted, true)
    if pairs is None and _compares_as_plant(predicted, true):
        if max(len(predicted.classes), len(true.classes)) > 2:
            say(f"{source}: one side has only plant and background, so all classes count as plant.")
            as_plant = [0, *[1] * (IGNORE - 1)]
            background = predicted.classes[0] if predicted.named else "background"
            return ClassMatch([background, "plant"], as_plant, as_plant)
        pairs = {0: 0, 1: 1}
    elif pairs is None and predicted.numbers and true.numbers:
        places = {number: place for place, number in predicted.numbers.items()}
        pairs = {place: places[n] for place, n in true.numbers.items() if n in places}
    elif pairs is None:
        pairs = _by_shade(predicted, true) or (
            _by_overlap(confusion()) if confusion else _by_green(predicted, true, source)
        )
        named = (f"{true.classes[t]} as {predicted.classes[p]}" for t, p in pairs.items() if t)
        say(
            f"{source}: no name, colour or id says which class is which. Taking "
            f"{', '.join(named) or 'none as the same'}. A labelmap.txt can state it."
        )
    if 0 not in pairs and 0 not in pairs.values():
        pairs[0] = 0

    classes = list(predicted.classes)
    for place, name in enumerate(true.classes):
        if place not in pairs:
            pairs[place] = len(classes)
            classes.append(f"{name} (true)" if name in classes else name)
        elif true.named and not predicted.named and name not in classes:
            classes[pairs[place]] = name
    true_ids = [pairs[place] for place in range(len(true.classes))]
    return ClassMatch(classes, range(len(predicted.classes)), true_ids)


def _by_name(predicted: Legend, true: Legend) -> Pairs | None:
    if predicted.guessed and true.guessed and _by_colour(predicted, true):
        return None
    # `convert` calls a colour or shade that has no name class_00b000 or class_128.
    ours, theirs = (
        [re.sub(r"^(#|(?=\d+$))", "class_", fold(name)) for name in side.classes]
        for side in (predicted, true)
    )
    pairs = {place: ours.index(name) for place, name in enumerate(theirs) if name in ours[1:]}
    pairs.pop(0, None)
    return {0: 0} | pairs if pairs and (predicted.named or true.named) else None


def _by_colour(predicted: Legend, true: Legend) -> Pairs | None:
    tolerance = SAME_COLOUR // 2 if predicted.is_noisy or true.is_noisy else 0
    pairs = {
        true_place: place
        for true_place, true_code in true.colours.items()
        for place, code in predicted.colours.items()
        if np.abs(np.subtract(rgb_of(code), rgb_of(true_code))).max() <= tolerance
    }
    fewest = min(len(predicted.colours), len(true.colours))
    shares_plant = any(true_place and place for true_place, place in pairs.items())
    if predicted.numbers and true.numbers and len(pairs) < fewest:  # ids in two palettes
        return None
    return pairs if shares_plant or (pairs and fewest == 1) else None


def _compares_as_plant(predicted: Legend, true: Legend) -> bool:
    """Whether one side has a single kind of plant, which is none of the other's classes."""
    if predicted.is_plant_only or true.is_plant_only:
        return True
    if predicted.numbers and true.numbers:
        is_foreign = true.numbers.get(1) not in predicted.numbers.values()
        return len(true.classes) == 2 and (
            (true.named and predicted.named) or (predicted.named and is_foreign)
        )
    if len(true.classes) == 2:  # a green leaf may be one that has no lesion
        is_leaf = is_green(true.colours.get(1, 0)) and len(predicted.classes) == 3
        return not is_leaf
    return len(predicted.classes) == 2 and predicted.named


def _by_shade(predicted: Legend, true: Legend) -> Pairs | None:
    """Shades of grey go in the order of the ids, where there is one for each."""
    shaded, other = (true, predicted) if predicted.numbers else (predicted, true)
    numbers = other.numbers.values()
    are_shades = all(len(set(rgb_of(code))) == 1 for code in shaded.colours.values())
    if not (are_shades and numbers and max(numbers) < len(shaded.classes)):
        return None
    return (
        {n: place for place, n in other.numbers.items()} if shaded is true else dict(other.numbers)
    )


def _by_overlap(confusion: np.ndarray) -> Pairs:
    from scipy.optimize import linear_sum_assignment

    union = np.add.outer(confusion.sum(axis=1), confusion.sum(axis=0)) - confusion
    iou = (confusion / union.clip(1))[1:, 1:]
    rows, columns = linear_sum_assignment(iou, maximize=True)
    return {0: 0} | {int(r) + 1: int(c) + 1 for r, c in zip(rows, columns, strict=True)}


def _by_green(predicted: Legend, true: Legend, source: Path) -> Pairs:
    """Of two classes the green one is the leaf or the first."""
    if true.numbers:
        return {ours: theirs for theirs, ours in _by_green(true, predicted, source).items()}
    ours, theirs = len(predicted.classes), len(true.classes)
    if 1 in (ours, theirs):
        return {0: 0}
    greens = [place for place, code in true.colours.items() if place and is_green(code)]
    if greens == [1] and max(ours, theirs) <= 3:
        leaf = 2 if fold(predicted.classes[-1]) == "leaf" and ours == 3 else 1
        return dict(zip(range(min(ours, theirs)), (0, leaf, 3 - leaf), strict=False))
    raise UsageError(
        f"{source}: nothing says which of {', '.join(true.classes[1:])} is which of "
        f"{', '.join(predicted.classes[1:])}. Put a labelmap.txt beside the colour masks, with "
        "lines such as leaf:0,176,0::, or give the data set that `leafseg convert` makes of them."
    )


def _renumbered(mask: np.ndarray, ids: Sequence[int]) -> np.ndarray:
    table = np.full(256, IGNORE, np.uint8)
    table[: len(ids)] = ids
    return cv2.LUT(mask, table)
