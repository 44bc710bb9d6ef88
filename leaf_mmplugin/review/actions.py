"""What the page may ask for, checked on arrival, and which edit each request means."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field, StringConstraints

from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.morphology import Region, grown, holes_of
from leaf_mmplugin.core.segmentation import Box, Kind
from leaf_mmplugin.measure.marks import Marks
from leaf_mmplugin.results.review import PhotoState
from leaf_mmplugin.review import edits
from leaf_mmplugin.review.clicks.clicker import Clicker
from leaf_mmplugin.review.clicks.tidying import piece_near, with_crumbs, with_seam
from leaf_mmplugin.review.edits import Masks
from leaf_mmplugin.review.strokes import brushed, lassoed, pixel_at, window_around

__all__ = ["Action", "Context", "Edited", "Place", "Text", "View"]

_Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Place = tuple[_Coordinate, _Coordinate]
View = tuple[_Coordinate, _Coordinate, _Coordinate, _Coordinate]
"""The left, top, right and bottom of what the page shows of the photo."""
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
_Stroke = Annotated[list[Place], Field(min_length=1, max_length=50_000)]
_Radius = Annotated[float, Field(gt=0, le=10_000)]
_Number = Annotated[int, Field(ge=1, lt=2**16)]


@dataclass(frozen=True)
class Context:
    """`by_class` is set where a row is all of one class, and so its number is the class id."""

    state: PhotoState
    classes: list[str]
    kind: Kind
    by_class: bool
    one_leaf: bool
    add_class: Callable[[str, bool], int]
    clicker: Callable[[View | None, Box | None], Clicker]
    """For what is in view, and for the box of the leaf that is to change."""

    @property
    def masks(self) -> Masks:
        found = self.state.found
        return Masks(found.mask, found.objects, self.state.marks)

    @property
    def body(self) -> int:
        return self.classes.index("leaf") if "leaf" in self.classes else 1

    def class_of(self, number: int) -> int:
        """What a leaf's new pixels are. A new leaf is of the photo's commonest class."""
        if self.by_class or self.kind == "parts":
            return number if self.by_class else self.body
        known = {leaf.number: leaf.class_id for leaf in self.state.found.leaves}
        usual = list(known.values())
        return known.get(number) or max(usual, key=usual.count, default=1)

    def box_of(self, number: int) -> Box | None:
        return next((leaf.box for leaf in self.state.found.leaves if leaf.number == number), None)

    def new_number(self, class_id: int) -> int:
        if not self.by_class:
            return self.masks.next_number()
        if class_id >= len(self.classes):
            raise UsageError(f"This result has no class {class_id}.")
        return class_id

    def with_region(self, region: Region, number: int, takes: bool = False) -> "Edited":
        return Edited(edits.add(self.masks, region, number, self.class_of(number), takes), number)

    def merged(self, number: int, others: list[int]) -> "Edited":
        class_id = None if self.kind == "parts" else self.class_of(number)
        return Edited(edits.merge(self.masks, number, others, class_id), number)

    def near(self, point: Place, reach: float, otherwise: str) -> int:
        if number := self.masks.nearest(point, reach):
            return number
        raise UsageError(otherwise)


@dataclass(frozen=True)
class Edited:
    """`leaf` is the one to select afterwards."""

    masks: Masks
    leaf: int | None = None


class _Action(BaseModel):
    leaf: _Number | None = None
    """The one that is selected."""
    class_id: _Number = 1
    """The class that is painted, where a row is all of one class."""

    def answers(self, context: Context) -> Iterator[Edited]:
        """The most likely meaning first. Only a click has several."""
        if self.leaf:
            context.masks.leaf(self.leaf)
        return self._answers(context)

    def _answers(self, context: Context) -> Iterator[Edited]:
        raise NotImplementedError


class _Click(_Action):
    point: Place
    view: View | None = None


class AddLeaf(_Click):
    kind: Literal["add"]

    def _answers(self, context: Context) -> Iterator[Edited]:
        leaves = context.clicker(self.view, None).leaves_at(self.point)
        for leaf in _some(leaves, "No leaf was found there. Draw it with the brush."):
            yield self._with(leaf, context)

    def _with(self, leaf: Region, context: Context) -> Edited:
        masks, number = context.masks, context.new_number(self.class_id)
        if context.by_class:
            return context.with_region(leaf, number)
        areas = {row["leaf"]: row["area_px"] for row in context.state.leaves}
        covered = masks.under(leaf)
        if context.one_leaf and areas:
            number = next(iter(covered), min(areas))
            emptied = edits.delete(masks, areas.keys())
            return Edited(edits.add(emptied, leaf, number, context.class_of(number)), number)
        if covered:
            leaf = piece_near(leaf, leaf.mask & (masks.objects[leaf.window] == 0), self.point)
        for other, shared in covered.items():
            if shared > areas[other] / 2:  # the click was on a missing part of that leaf
                return context.with_region(with_seam(leaf, masks.leaf(other)), other)
        return context.with_region(leaf, number)


class AddPart(_Click):
    kind: Literal["include"]

    def _answers(self, context: Context) -> Iterator[Edited]:
        masks = context.masks
        clicked = int(masks.objects[pixel_at(self.point, masks.shape)])
        number = self._receiver(context, clicked)
        if clicked == number:
            raise UsageError("This is inside the outline already. Click the part that is missing.")
        if clicked and not context.by_class:
            yield context.merged(number, [clicked])
        clicker = context.clicker(self.view, context.box_of(number))
        leaf = masks.leaf(number)
        parts = clicker.parts_to_add(leaf, self.point)
        for part in _some(parts, "No part was found there. Paint it with the brush."):
            yield context.with_region(with_seam(part, leaf), number, takes=bool(clicked))

    def _receiver(self, context: Context, clicked: int) -> int:
        """The nearest leaf, or the selected one if it is about as near.

        An edit leaves its leaf selected, so that alone does not show that the leaf is meant.
        """
        masks = context.masks
        if clicked:
            leaf = masks.leaf(clicked)
            beside = masks.under(replace(leaf, mask=grown(leaf.mask, 3)))
            return self.leaf if self.leaf and self.leaf in beside else clicked
        if not context.state.found.leaves:
            raise UsageError("This photo has no outline yet. Add the leaf first.")
        reach = 8
        while not (nearest := masks.nearest(self.point, reach)) and reach < max(masks.shape):
            reach *= 2
        around = masks.objects[window_around([self.point], 1.5 * reach, masks.shape)]
        return self.leaf if self.leaf and self.leaf in around else nearest or 0


class RemovePart(_Click):
    kind: Literal["exclude"]
    reach: _Radius = 1

    def _answers(self, context: Context) -> Iterator[Edited]:
        number = context.near(self.point, self.reach, "Click inside an outline, on the wrong part.")
        leaf = context.masks.leaf(number)
        clicker = context.clicker(self.view, context.box_of(number))
        for part in clicker.parts_to_remove(leaf, self.point):
            yield Edited(edits.erase(context.masks, with_crumbs(part, leaf), number), number)
        yield Edited(edits.erase(context.masks, piece_near(leaf, leaf.mask, self.point)), number)


class _Stroked(_Action):
    points: _Stroke
    radius: _Radius = 1


class Brush(_Stroked):
    kind: Literal["brush"]

    def _answers(self, context: Context) -> Iterator[Edited]:
        masks = context.masks
        stroke = brushed(self.points, self.radius, masks.shape)
        touched = [] if context.by_class else list(masks.under(stroke))
        start = int(masks.objects[pixel_at(self.points[0], masks.shape)])
        number = next((one for one in (start, self.leaf, *touched) if one in touched), None)
        # A loop is filled, but not the holes and the other leaves that lie in it.
        inside = holes_of(stroke.mask) & (masks.objects[stroke.window] == 0)
        if inside.any():
            inside &= ~holes_of(masks.objects[stroke.window] > 0)
        filled = replace(stroke, mask=stroke.mask | inside)
        yield context.with_region(filled, number or context.new_number(self.class_id), takes=True)


class Erase(_Stroked):
    kind: Literal["erase"]

    def _answers(self, context: Context) -> Iterator[Edited]:
        stroke = brushed(self.points, self.radius, context.masks.shape)
        yield Edited(edits.erase(context.masks, stroke), self.leaf)


class PaintPart(_Stroked):
    """Without a `part`, the leaf is healthy there again."""

    kind: Literal["part"]
    part: Text | None = None

    def _answers(self, context: Context) -> Iterator[Edited]:
        stroke = brushed(self.points, self.radius, context.masks.shape)
        stroke = replace(stroke, mask=stroke.mask | holes_of(stroke.mask))
        if not (touched := context.masks.under(stroke)):
            raise UsageError("Paint inside a leaf's outline.")
        class_id = context.add_class(self.part, True) if self.part else context.body
        yield Edited(edits.paint_part(context.masks, stroke, class_id), next(iter(touched)))


class Split(_Stroked):
    kind: Literal["split"]

    def _answers(self, context: Context) -> Iterator[Edited]:
        masks, smaller = context.masks, None
        line = brushed(_lengthened(self.points, self.radius), 1.5, masks.shape)
        for number in masks.under(line):
            if parted := edits.split(masks, number, line):
                masks, smaller = parted, masks.next_number()
        if smaller is None:
            raise UsageError("Draw the line right across the leaf, from outside to outside.")
        yield Edited(masks, smaller)


class Merge(_Stroked):
    kind: Literal["merge"]

    def _answers(self, context: Context) -> Iterator[Edited]:
        touched = list(context.masks.under(brushed(self.points, self.radius, context.masks.shape)))
        if len(touched) < 2:
            raise UsageError("Draw a line from one piece to the other.")
        yield context.merged(min(touched), sorted(touched)[1:])


class CloseBite(_Stroked):
    """Without `closes`, the bites along the stroke are opened again."""

    kind: Literal["bite"]
    closes: bool = True

    def _answers(self, context: Context) -> Iterator[Edited]:
        masks, fix = context.masks, "Draw along the missing margin, from one side of the bite."
        if not self.closes:
            yield self._opened(context)
            return
        number = context.near(self.points[0], 4 * self.radius, fix)
        marks = masks.marks.get(number, Marks())
        marks = replace(marks, bites=(*marks.bites, _as_mark(self.points)))
        yield Edited(edits.with_marks(masks, number, marks), number)

    def _opened(self, context: Context) -> Edited:
        def distance(bite: tuple[Place, ...]) -> float:
            line = np.linspace(bite[:-1] or bite, bite[1:] or bite, 8).reshape(-1, 2)
            return float(np.linalg.norm(line - self.points[0], axis=1).min())

        bites = [(n, bite) for n, marks in context.masks.marks.items() for bite in marks.bites]
        if not bites:
            raise UsageError("No bite is closed in this photo.")
        number, nearest = min(bites, key=lambda numbered: distance(numbered[1]))
        marks = context.masks.marks[number]
        marks = replace(marks, bites=tuple(bite for bite in marks.bites if bite is not nearest))
        return Edited(edits.with_marks(context.masks, number, marks), number)


class CutStalk(_Stroked):
    """A point cuts at the narrowest place through it, and a line cuts along itself."""

    kind: Literal["stalk"]
    has_stalk: bool = True

    def _answers(self, context: Context) -> Iterator[Edited]:
        masks, first, last = context.masks, self.points[0], self.points[-1]
        crossed = masks.under(brushed([first, last], self.radius, masks.shape))
        if not crossed:
            raise UsageError("Click on the stalk, where the blade begins.")
        number = self.leaf if self.leaf and self.leaf in crossed else next(iter(crossed))
        cut = _as_mark(dict.fromkeys([first, last])) if self.has_stalk else ()
        marks = replace(masks.marks.get(number, Marks()), cut=cut)
        yield Edited(edits.with_marks(masks, number, marks), number)


class SelectRange(_Stroked):
    """Inside the drawn region, the selected leaf or a new one is exactly what is in the range."""

    kind: Literal["range"]
    low: _Coordinate
    high: _Coordinate

    def _answers(self, context: Context) -> Iterator[Edited]:
        masks, celsius = context.masks, context.state.celsius
        if celsius is None:
            raise UsageError("This photo has no temperatures.")
        chosen = edits.in_range(celsius, self.points, self.low, self.high, masks.shape)
        if not chosen.area:
            raise UsageError(f"Nothing in there is between {self.low:g} and {self.high:g} °C.")
        inside = lassoed(self.points, masks.shape)
        touched = [] if context.by_class else list(masks.under(inside))
        number = self.leaf if self.leaf and self.leaf in touched else next(iter(touched), None)
        number = number or context.new_number(self.class_id)
        cleared = edits.erase(masks, replace(inside, mask=inside.mask & ~chosen.mask), number)
        yield Edited(edits.add(cleared, chosen, number, context.class_of(number)), number)


class _OfLeaf(_Action):
    leaf: _Number


class Delete(_OfLeaf):
    kind: Literal["delete"]

    def _answers(self, context: Context) -> Iterator[Edited]:
        yield Edited(edits.delete(context.masks, [self.leaf]))


class KeepOnly(_OfLeaf):
    kind: Literal["keep"]

    def _answers(self, context: Context) -> Iterator[Edited]:
        others = {0, *(leaf.number for leaf in context.state.found.leaves)} - {self.leaf}
        yield Edited(edits.delete(context.masks, others), self.leaf)


class SetSpecies(_OfLeaf):
    kind: Literal["species"]
    name: Text

    def _answers(self, context: Context) -> Iterator[Edited]:
        if context.by_class or context.kind == "parts" or self.name == context.classes[0]:
            raise UsageError(f"A leaf of this result cannot be {self.name}.")
        class_id = context.add_class(self.name, False)
        yield Edited(edits.set_class(context.masks, self.leaf, class_id), self.leaf)


Action = Annotated[
    AddLeaf
    | AddPart
    | RemovePart
    | Brush
    | Erase
    | PaintPart
    | Split
    | Merge
    | CloseBite
    | CutStalk
    | SelectRange
    | Delete
    | KeepOnly
    | SetSpecies,
    Field(discriminator="kind"),
]


def _some(regions: Iterable[Region], otherwise: str) -> Iterator[Region]:
    regions = (region for region in regions if region.area)
    if (first := next(regions, None)) is None:
        raise UsageError(otherwise)
    return chain([first], regions)


def _as_mark(points: Iterable[Place]) -> tuple[Place, ...]:
    """Marks count from the middle of the first pixel, and the page from its corner."""
    return tuple((x - 0.5, y - 0.5) for x, y in points)


def _lengthened(points: list[Place], by: float) -> list[Place]:
    """A little at both ends, since a hand stops just short of the margin."""
    way = np.subtract(points[-1], points[0])
    way = way * by / max(float(np.linalg.norm(way)), 1e-9)
    return [tuple(points[0] - way), *points, tuple(points[-1] + way)]
