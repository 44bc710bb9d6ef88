"""The numbers in a row of leaves.csv and of images.csv. docs/measurements.md defines each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from leaf_mmplugin.core.labels import Legend, count_classes, resize_labels
from leaf_mmplugin.core.segmentation import Box, Kind, Leaf, Segmentation
from leaf_mmplugin.measure.blade import BLADE_COLUMNS, Parts, measure_blade, parts_of
from leaf_mmplugin.measure.holes import HOLE_COLUMNS, measure_holes, total_holes, with_bites
from leaf_mmplugin.measure.marks import Marks, closed_bites
from leaf_mmplugin.measure.outline import as_pairs
from leaf_mmplugin.measure.scale import Scale
from leaf_mmplugin.measure.shape import SHAPE_COLUMNS, is_uniform, measure_shape, outer_contours
from leaf_mmplugin.measure.temperature import TEMPERATURE_COLUMNS, measure_temperature

__all__ = ["COLOUR_COLUMNS", "Traits", "guides_of"]

COLOUR_COLUMNS = ["mean_red", "mean_green", "mean_blue"]
_COLOUR_SAMPLES_A_SIDE = 256
_FADE_SHARE_OF_LEAF, _FADE_SHARE_OF_PHOTO = 0.015, 0.003
_CUT_SHARE_OF_LEAF = 0.15


@dataclass(frozen=True)
class Traits:
    """Measures the masks of one set of classes. A value that is unknown is left out."""

    classes: Sequence[str]
    kind: Kind
    legend: Legend | None = None
    """How the classes were written, where the masks came from files of another tool."""
    per_plant: bool = False
    """Cover has a row for each plant that stands apart, and not for each class."""

    @property
    def is_per_class(self) -> bool:
        return self.kind == "cover" and not self.per_plant

    @property
    def share_columns(self) -> dict[int, str]:
        return self._class_columns("share") if self.kind == "parts" else {}

    @property
    def part_columns(self) -> list[str]:
        """The shares but that of the leaf's healthy body, which is what the others leave."""
        body = self.classes.index("leaf") if "leaf" in self.classes else 1
        return [column for class_id, column in self.share_columns.items() if class_id != body]

    @property
    def cover_columns(self) -> dict[int, str]:
        return self._class_columns("cover")

    @property
    def leaf_columns(self) -> list[str]:
        return [
            *("leaf", "class", "score", "area_px", "area_cm2"),
            *self.share_columns.values(),
            *SHAPE_COLUMNS,
            *BLADE_COLUMNS,
            *HOLE_COLUMNS,
            *COLOUR_COLUMNS,
            *("x_px", "y_px", "touches_edge"),
            *TEMPERATURE_COLUMNS,
            "cwsi",
        ]

    @property
    def photo_columns(self) -> list[str]:
        return [
            *("leaf_count", "area_px", "area_cm2", "cover_pct"),
            *self.cover_columns.values(),
            *self.share_columns.values(),
            *HOLE_COLUMNS,
            *TEMPERATURE_COLUMNS,
            "cwsi",
            *("image_width_px", "image_height_px"),
        ]

    def of_leaves(
        self,
        found: Segmentation,
        scale: Scale,
        photo_rgb: np.ndarray | None = None,
        celsius: np.ndarray | None = None,
        marks: Mapping[int, Marks] | None = None,
        known: Mapping[int, dict[str, Any]] | None = None,
        frame: Box | None = None,
    ) -> list[dict[str, Any]]:
        """The photo may be a reduced decoding, and the thermal grid coarser than the mask.

        `known` has the rows of leaves that have not changed since they were measured. Only their
        temperatures are taken again, which may depend on their neighbours. `frame` is the photo
        without its padding.
        """
        marks, known = marks or {}, known or {}
        frame = frame or (0, 0, found.mask.shape[1], found.mask.shape[0])
        everywhere = scale.cm2_per_pixel(found.objects) if is_uniform(scale) else None
        rows = [
            {key: value for key, value in row.items() if key not in TEMPERATURE_COLUMNS}
            if (row := known.get(leaf.number))
            else self._of_leaf(
                found, leaf, scale, everywhere, photo_rgb, marks.get(leaf.number), frame
            )
            for leaf in found.leaves
        ]
        if celsius is not None:
            objects = resize_labels(found.objects, celsius.shape)
            for row, leaf in zip(rows, found.leaves, strict=True):
                around = _window(leaf.box, found.mask.shape, celsius.shape, margin=2)
                row.update(measure_temperature(celsius[around], objects[around] == leaf.number))
        return rows

    def of_photo(
        self,
        found: Segmentation,
        scale: Scale,
        celsius: np.ndarray | None = None,
        leaves: list[dict[str, Any]] | None = None,
        inside: np.ndarray | None = None,
    ) -> dict[str, Any]:
        """Of all plant pixels together: the canopy. Given `of_leaves`' rows, it is quicker.

        The cover is that of the pixels `inside`, where some are transparent or padding.
        """
        mask = found.mask
        counts = count_classes(mask, likely=[leaf.class_id for leaf in found.leaves])
        area = sum(counts.values())
        row: dict[str, Any] = _areas(area, scale.cm2_per_pixel(mask))
        if not area and self.kind != "cover":  # a missed leaf has no area, and 0 would pass for one
            row = dict.fromkeys(row)
        row.update(image_width_px=mask.shape[1], image_height_px=mask.shape[0])
        covered, whole = counts, mask.size
        if inside is not None:
            covered, whole = count_classes(mask * inside), int(np.count_nonzero(inside))
        row.update(cover_pct=100 * sum(covered.values()) / whole)
        row.update(_percentages(self.cover_columns, covered, whole))
        if area:
            row.update(_percentages(self.share_columns, counts, area))
        if not self.is_per_class:
            row["leaf_count"] = len(found.leaves)
        if self.kind != "cover":
            row.update(total_holes(leaves or [_holes(found, leaf, scale) for leaf in found.leaves]))
        if celsius is not None:
            row.update(measure_temperature(celsius, resize_labels(mask, celsius.shape) != 0))
        return row

    def _class_columns(self, prefix: str) -> dict[int, str]:
        return {index: f"{prefix}_{name}_pct" for index, name in enumerate(self.classes) if index}

    def _of_leaf(
        self,
        found: Segmentation,
        leaf: Leaf,
        scale: Scale,
        pixel_area: float | None,
        photo_rgb: np.ndarray | None,
        marks: Marks | None,
        frame: Box,
    ) -> dict[str, Any]:
        left, top, right, bottom = leaf.box
        region = _region(found, leaf)
        area = cv2.countNonZero(region)
        row = {"leaf": leaf.number, "class": self.classes[leaf.class_id], "score": leaf.score}
        pixel_area = pixel_area or scale.cm2_per_pixel(region, left, top)
        row.update(_areas(area, pixel_area))
        if not area:
            return row
        if self.kind == "parts":
            parts = count_classes(found.mask[top:bottom, left:right] * region)
            row.update(_percentages(self.share_columns, parts, area))
        if not self.is_per_class:
            contours = outer_contours(region, left, top)
            row.update(_position(contours))
        if self.kind != "cover":
            row.update(measure_shape(contours, area, scale, pixel_area))
            row["touches_edge"] = is_cut = _touches_edge(region, leaf.box, frame)
            cut_by = frame if is_cut else None
            cut = marks.cut if marks else None
            row.update(measure_blade(contours, area, scale, pixel_area, cut_by, cut))
            row.update(measure_holes(region, contours, (left, top), area, scale, pixel_area))
            if marks and marks.bites:
                row.update(with_bites(row, contours, marks.bites, scale))
        if photo_rgb is not None:
            crop = photo_rgb[_window(leaf.box, found.mask.shape, photo_rgb.shape)]
            row.update(_mean_colour(crop, region))
        return row


def guides_of(found: Segmentation, leaf: Leaf, scale: Scale, marks: Marks) -> dict[str, Any]:
    """The lines that a leaf's blade, stalk and closed bites are measured by, as lists of x, y."""
    region, corner = _region(found, leaf), leaf.box[:2]
    contours = outer_contours(region, *corner)
    parts = parts_of(contours, scale, scale.cm2_per_pixel(region, *corner), marks.cut) or Parts()
    cut = None if parts.stalk_outline is None else parts.stalk_outline[[0, -1]]
    lines = dict(cut=cut, stalk=parts.stalk_line, centre=parts.centre_line)
    eaten = []
    if marks.bites:
        bites, corner = closed_bites(contours, marks.bites)
        eaten = [cv2.approxPolyDP(one, 0.5, True) for one in outer_contours(bites, *corner)]
    return {
        **{name: None if line is None else as_pairs(line).tolist() for name, line in lines.items()},
        "eaten": [outline[:, 0].tolist() for outline in eaten],
    }


def _region(found: Segmentation, leaf: Leaf) -> np.ndarray:
    left, top, right, bottom = leaf.box
    return (found.objects[top:bottom, left:right] == leaf.number).view(np.uint8)


def _holes(found: Segmentation, leaf: Leaf, scale: Scale) -> dict[str, Any]:
    region, corner = _region(found, leaf), leaf.box[:2]
    area, pixel_area = cv2.countNonZero(region), scale.cm2_per_pixel(region, *corner)
    contours = outer_contours(region, *corner) if area else []
    holes = measure_holes(region, contours, corner, area, scale, pixel_area) if area else {}
    return _areas(area, pixel_area) | holes


def _position(contours: list[np.ndarray]) -> dict[str, int]:
    """The outline's centroid or, where that lies beside the leaf, the nearest point of its edge."""
    contour = max(contours, key=len)
    moments = cv2.moments(contour)
    x, y = (round(moments[key] / (moments["m00"] or 1)) for key in ("m10", "m01"))
    if not moments["m00"] or cv2.pointPolygonTest(contour, (x, y), False) < 0:
        x, y = contour[np.square(contour[:, 0] - (x, y)).sum(axis=1).argmin(), 0].tolist()
    return dict(x_px=x, y_px=y)


def _touches_edge(region: np.ndarray, box: Box, frame: Box) -> bool:
    """Whether the leaf runs off the photo, though a network's mask fades just before the edge.

    A network sees each leaf at one size, so the gap grows with the leaf. A gap that is also wide
    for the photo counts only where the leaf ends in a straight cut, and not in a tip or a curve.
    """
    size = max(region.shape)
    fade = round(_FADE_SHARE_OF_LEAF * size)
    gaps = box[0] - frame[0], box[1] - frame[1], frame[2] - box[2], frame[3] - box[3]
    if min(gaps) > fade:
        return False
    for gap, rows in zip(gaps, (region.T, region, region.T[::-1], region[::-1]), strict=True):
        if gap <= min(fade, max(1, _FADE_SHARE_OF_PHOTO * max(frame))):
            return True
        if gap <= fade:
            near, far = (rows[: depth * fade].any(axis=0).sum() for depth in (1, 4))
            # A curve widens as the root of the depth, so it would double from near to far.
            if near >= _CUT_SHARE_OF_LEAF * size and far < 1.5 * near:
                return True
    return False


def _areas(pixels: int, cm2_per_pixel: float | None) -> dict[str, Any]:
    return dict(area_px=pixels, area_cm2=None if cm2_per_pixel is None else pixels * cm2_per_pixel)


def _percentages(columns: dict[int, str], counts: dict[int, int], whole: int) -> dict[str, float]:
    return {column: 100 * counts.get(class_id, 0) / whole for class_id, column in columns.items()}


def _window(
    box: Box, shape: tuple[int, ...], other: tuple[int, ...], margin: int = 0
) -> tuple[slice, slice]:
    """Where a box in an array of `shape` lies in another array of the same view."""

    def span(start: int, stop: int, axis: int) -> slice:
        first, last = (round(edge * other[axis] / shape[axis]) for edge in (start, stop))
        first = max(0, min(first - margin, other[axis] - 1))
        return slice(first, max(first + 1, last + margin))

    return span(box[1], box[3], 0), span(box[0], box[2], 1)


def _mean_colour(crop: np.ndarray, region: np.ndarray) -> dict[str, float]:
    shape = tuple(min(side, _COLOUR_SAMPLES_A_SIDE) for side in crop.shape[:2])
    if shape != crop.shape[:2]:
        crop = cv2.resize(crop, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    inside = resize_labels(region, shape)
    if not cv2.countNonZero(inside):
        return {}
    means = cv2.mean(crop, inside)
    return {name: round(mean, 1) for name, mean in zip(COLOUR_COLUMNS, means, strict=False)}
