"""Notes on a scale that is unlikely, in itself or beside the other photos of its job."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from leaf_mmplugin.core.notes import Code, Note, cell_of, notes_in
from leaf_mmplugin.core.segmentation import Kind
from leaf_mmplugin.formats.tables import Row
from leaf_mmplugin.measure.scale import Scale
from leaf_mmplugin.results.folder import Entry

__all__ = ["doubts_of_size", "has_odd_scale", "odd_ones_out", "with_odd_scale"]

_WIDEST_PHOTO_CM = 200
_SMALLEST_LEAF_CM2 = 0.005  # a frond of Wolffia
_FEWEST_PHOTOS, _MANY_PHOTOS = 3, 8
_ODD_AMONG_FEW, _ODD_AMONG_MANY = np.log(1.7), np.log(1.3)
_ODD_IN_DEVIATIONS = 6
_ALIKE = np.log(1.1)
_SHARE_OF_ANOTHER_SETUP = 0.2


def doubts_of_size(
    scale: Scale, shape: tuple[int, ...], leaves: list[Row], kind: Kind
) -> list[Note]:
    """These mostly come from a length in mm or inches. Cover may be seen from any height."""
    if scale.to_cm is None or kind == "cover":
        return []
    if max(shape) * scale.cm_per_pixel(shape[1] / 2, shape[0] / 2) > _WIDEST_PHOTO_CM:
        return [Code.HUGE_PHOTO()]
    if leaves and max(leaf["area_cm2"] or 0 for leaf in leaves) < _SMALLEST_LEAF_CM2:
        return [Code.TINY_LEAVES()]
    return []


def odd_ones_out(entries: Iterable[Entry]) -> set[int]:
    """The places of the photos whose marker's scale is far from that of the others of their size.

    The bar rises with the spread, which is wide for a hand-held camera. Many photos that agree
    with each other are a second camera position, and no mistake.
    """
    by_size: dict[tuple[int, int], dict[int, float]] = defaultdict(dict)
    for place, entry in enumerate(entries):
        if entry.by_marker and entry.to_cm and not entry.verdict.px_per_cm:
            width, height = entry.summary["image_width_px"], entry.summary["image_height_px"]
            step = Scale("", np.array(entry.to_cm)).cm_per_pixel(width / 2, height / 2)
            by_size[min(width, height), max(width, height)][place] = step
    return {
        place
        for steps in by_size.values()
        if len(steps) >= _FEWEST_PHOTOS
        for place, is_odd in zip(steps, _are_odd(np.log([*steps.values()])), strict=True)
        if is_odd
    }


def has_odd_scale(entry: Entry) -> bool:
    return Code.ODD_SCALE() in entry.notes


def with_odd_scale(entry: Entry, is_odd: bool = True) -> Entry:
    """With the note or without it, whichever it had."""

    def noted(row: Row) -> Row:
        others = [one for one in notes_in(row["notes"]) if one.code is not Code.ODD_SCALE]
        return row | dict(notes=cell_of([Code.ODD_SCALE()] * is_odd + others))

    return replace(entry, summary=noted(entry.summary), leaves=[*map(noted, entry.leaves)])


def _are_odd(logs: np.ndarray) -> np.ndarray:
    deviations, ordered = np.abs(logs - np.median(logs)), np.sort(logs)
    least = _ODD_AMONG_MANY if len(logs) >= _MANY_PHOTOS else _ODD_AMONG_FEW
    alike = ordered.searchsorted(logs + _ALIKE) - ordered.searchsorted(logs - _ALIKE)
    is_far = deviations > max(least, _ODD_IN_DEVIATIONS * np.median(deviations))
    return is_far & (alike <= max(1, _SHARE_OF_ANOTHER_SETUP * len(logs)))
