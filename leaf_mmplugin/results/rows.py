"""From one photo's masks to its rows. The commands and `LeafInferencer` all pass through here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.core.notes import Code, Note, cell_of
from leaf_mmplugin.core.segmentation import Segmentation
from leaf_mmplugin.formats.images.capture import capture_time
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.images.pictures import same_view
from leaf_mmplugin.formats.tables import Row
from leaf_mmplugin.formats.thermal.temperatures import read_temperatures, unit_is_assumed
from leaf_mmplugin.measure.markers import erase_marker, find_marker
from leaf_mmplugin.measure.marks import Marks
from leaf_mmplugin.measure.scale import Scale
from leaf_mmplugin.measure.temperature import TEMPERATURE_COLUMNS
from leaf_mmplugin.measure.traits import COLOUR_COLUMNS, Traits
from leaf_mmplugin.results.folder import Entry, Verdict
from leaf_mmplugin.results.odd_scales import doubts_of_size
from leaf_mmplugin.results.options import MeasureOptions
from leaf_mmplugin.results.photo_metadata import PhotoMetadata
from leaf_mmplugin.results.resolution import scale_from_dpi, stated_alike
from leaf_mmplugin.results.thermal_view import view_of
from leaf_mmplugin.results.water_stress import add_cwsi, checked_reference
from leaf_mmplugin.storage.cache import input_digest

__all__ = [
    "NO_SCALE",
    "Measured",
    "Measurer",
    "Segmented",
    "scale_set_in_review",
    "table_row",
    "with_sources_of",
]

_CONTEXT_COLUMNS = ["folder", "captured", "scale", "model", "reviewed", "notes"]
NO_SCALE = Scale("none: give --dpi, --px-per-cm or --marker")
_NO_MARKER = Scale("none: no marker found")
_OF_THE_PHOTO = "0"
_CONFIDENT = 0.5
_ROUNDING = 1.00001  # tables hold seven digits
_ON_ITS_OWN = stated_alike([])


@dataclass(frozen=True)
class Segmented:
    """Masks and what belongs with them. `earlier` is their entry in an earlier result."""

    name: str
    found: Segmentation
    photo: Photo | None = None
    thermal: Path | None = None
    source: Path | None = None
    earlier: Entry | None = None
    keeps_numbers: bool = False
    """The leaf numbers are the user's or an earlier result's, so a gap in them must stay."""
    verdict: Verdict = field(default_factory=Verdict)
    marks: Mapping[int, Marks] = field(default_factory=dict)
    metadata: dict[str, str] = field(default_factory=dict)
    revision: int = 0
    known: Mapping[int, Row] = field(default_factory=dict)
    """The `Measured.traits` of the leaves that an edit has left alone."""
    celsius: np.ndarray | None = None
    """The temperatures, if they have been read already."""
    keeps_scale: bool = False
    """The job's options are not meant for this photo, so its earlier scale holds."""
    replaces: Entry | None = None
    """The photo's entry in the result that these new masks replace, for its scale."""

    @classmethod
    def again(cls, earlier: Entry, found: Segmentation, **more: Any) -> "Segmented":
        """The masks of an earlier result, with all that a person has said about them."""
        marks = {int(number): Marks.of(fields) for number, fields in earlier.marks.items()}
        stored: dict[str, Any] = dict(
            verdict=earlier.verdict, marks=marks, metadata=earlier.metadata
        )
        return cls(earlier.name, found, earlier=earlier, keeps_numbers=True, **stored | more)


@dataclass(frozen=True)
class Measured:
    """`found` is without the marker, and `pixels` may be a reduced decoding of the photo."""

    entry: Entry
    found: Segmentation
    scale: Scale
    pixels: np.ndarray | None
    celsius: np.ndarray | None
    traits: dict[int, Row]
    """Each leaf's own values, not rounded."""


@dataclass(frozen=True)
class Measurer:
    """`headers_alike` comes from `stated_alike`; without it each scan is judged on its own.

    `folders` comes from `folder_names`.
    """

    traits: Traits
    options: MeasureOptions
    model: str | None = None
    headers_alike: Callable[[], bool] = _ON_ITS_OWN
    folders: Mapping[Path, str] = field(default_factory=dict)

    @property
    def leaf_columns(self) -> list[str]:
        return ["image", *self.traits.leaf_columns, *_CONTEXT_COLUMNS]

    @property
    def photo_columns(self) -> list[str]:
        return ["image", *self.traits.photo_columns, *_CONTEXT_COLUMNS]

    def folder_of(self, file: Path) -> str:
        return self.folders.get(file.absolute().parent, file.absolute().parent.name)

    def with_sheet(self, metadata: PhotoMetadata) -> "Measurer":
        """Checks the columns that the options name, before any photo is measured."""
        wet = checked_reference("--wet-c", self.options.wet_c, metadata)
        dry = checked_reference("--dry-c", self.options.dry_c, metadata)
        return replace(self, options=replace(self.options, wet_c=wet, dry_c=dry))

    def __call__(self, segmented: Segmented) -> Measured:
        photo = segmented.photo
        path, page = (photo.path, photo.page) if photo else (None, None)
        own_temperatures = photo is not None and photo.is_thermal
        thermal = segmented.thermal or (path if own_temperatures else None)
        thermal_page = page if thermal == path else None
        celsius = segmented.celsius
        if thermal and celsius is None:
            celsius = self._temperatures(thermal, thermal_page, segmented.found)
        scale, found, scale_doubts = self._scale(segmented)
        verdict, replaced = segmented.verdict, None
        if verdict.px_per_cm:
            replaced = dict(source=scale.source, to_cm=_listed(scale), doubts=scale_doubts)
            scale, scale_doubts = scale_set_in_review(verdict.px_per_cm), []
        view = view_of(found, photo, celsius, segmented.earlier)
        is_its_size = photo is not None and found.mask.shape == (photo.height, photo.width)
        frame, inside = (photo.frame, photo.inside) if photo and is_its_size else (None, None)

        leaves = self.traits.of_leaves(
            found, scale, view.colours, view.celsius, segmented.marks, segmented.known, frame
        )
        own_values = {row["leaf"]: dict(row) for row in leaves}
        summary = self.traits.of_photo(found, scale, view.celsius, leaves, inside)
        origin = path or thermal or segmented.source
        method = segmented.found.method
        model = f"{self.model} ({method})" if method else self.model
        context: Row = dict(image=segmented.name, scale=scale.source, model=model)
        context["reviewed"] = verdict.review is not None
        if origin:
            context.update(folder=self.folder_of(origin), captured=capture_time(origin, page))
        if segmented.earlier:
            stored = segmented.earlier.digests.get("photo")
            is_same_photo = not (path and stored) or stored == input_digest(path)
            _carry_over(segmented.earlier, context, summary, leaves, is_same_photo)
            if photo is None:
                _keep_size_of_inside(segmented.earlier.summary, summary)

        notes = scale_doubts + doubts_of_size(scale, found.mask.shape, leaves, self.traits.kind)
        if thermal and unit_is_assumed(thermal, self.options.camera, thermal_page):
            notes.append(Code.ASSUMED_STEPS())
        references = self.options.wet_c, self.options.dry_c
        notes += add_cwsi(summary, leaves, references, segmented.metadata)
        of_model = _doubts_of_model(found, leaves, segmented.earlier)
        doubts = [
            of_model.get(str(row["leaf"]), []) + _doubts(row) + view.doubts.get(row["leaf"], [])
            for row in leaves
        ] or [[Code.NO_LEAF()]]
        all_doubts = sorted({doubt for of_leaf in doubts for doubt in of_leaf})
        all_doubts += of_model.get(_OF_THE_PHOTO, [])
        if segmented.source and not self.traits.per_plant:
            numbered = sum(row["area_px"] for row in leaves)
            all_doubts += [Code.SPECKS()] * (numbered < (summary["area_px"] or 0))
        entry = Entry(
            segmented.name,
            table_row(self.photo_columns, summary | context, notes + all_doubts),
            [
                table_row(self.leaf_columns, leaf | context, notes + of_leaf)
                for leaf, of_leaf in zip(leaves, doubts, strict=False)
            ],
            photo=str(path.absolute()) if path else None,
            thermal=str(thermal.absolute()) if thermal else None,
            to_cm=_listed(scale),
            metadata=segmented.metadata,
            page=page,
            doubts=of_model,
            by_marker=self._is_by_marker(segmented),
            scale_doubts=scale_doubts,
            verdict=verdict,
            marks={str(n): vars(marks) for n, marks in segmented.marks.items() if n in own_values},
            replaced_scale=replaced,
            revision=segmented.revision,
        )
        return Measured(entry, found, scale, view.backdrop, celsius, own_values)

    def _temperatures(self, path: Path, page: int | None, found: Segmentation) -> np.ndarray:
        celsius = read_temperatures(path, self.options.camera, page)
        if not same_view(celsius.shape, found.mask.shape):
            (rows, columns), (height, width) = celsius.shape, found.mask.shape
            raise InputError(
                f"{path}: its {columns} x {rows} temperatures are not the view of the "
                f"{width} x {height} mask. Segment the thermal file itself, or crop both alike."
            )
        return celsius

    def _scale(self, segmented: Segmented) -> tuple[Scale, Segmentation, list[str]]:
        """The scale, the masks without the marker, and notes if the scale is in doubt."""
        options, earlier = self._options_for(segmented), segmented.earlier or segmented.replaces
        if options.marker and options.marker_cm:
            if segmented.photo is None:
                raise InputError(
                    f"{segmented.name}: no photo to find the marker in. Give --photos."
                )
            pixels, (height, width) = segmented.photo.pixels(), segmented.found.mask.shape
            if pixels.shape[:2] != (height, width):  # a mask made on a smaller copy
                pixels = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
            marker = find_marker(pixels, options.marker, options.marker_cm)
            if marker is None:
                return _NO_MARKER, segmented.found, [Code.NO_MARKER()]
            if segmented.verdict.review:  # a person has said which pixels are leaf
                return marker.scale, segmented.found, [*marker.doubts]
            renumber = not (segmented.keeps_numbers or self.traits.is_per_class)
            return marker.scale, erase_marker(segmented.found, marker, renumber), [*marker.doubts]
        scale = NO_SCALE
        doubts: list[str] = []
        if options.dpi:
            shape = segmented.found.mask.shape
            scale, note = scale_from_dpi(options.dpi, segmented.photo, shape, self.headers_alike)
            doubts = [note] if note else []
        elif options.px_per_cm:
            scale = Scale.uniform(f"{options.px_per_cm:g} px per cm", options.px_per_cm)
        elif earlier and (own := earlier.replaced_scale):
            scale = Scale(own["source"], np.array(own["to_cm"]) if own["to_cm"] else None)
            doubts = own["doubts"]
        elif earlier:
            to_cm = np.array(earlier.to_cm) if earlier.to_cm else None
            scale = Scale(earlier.summary["scale"], to_cm)
            # Format 1 stores no doubts, and had only this one.
            doubts = (
                [Code.NO_MARKER()] if scale.source == _NO_MARKER.source else earlier.scale_doubts
            )
        return scale, segmented.found, doubts

    def _is_by_marker(self, segmented: Segmented) -> bool:
        options, earlier = self._options_for(segmented), segmented.earlier or segmented.replaces
        return bool(options.marker if options.gives_scale else earlier and earlier.by_marker)

    def _options_for(self, segmented: Segmented) -> MeasureOptions:
        return MeasureOptions() if segmented.keeps_scale else self.options


def _listed(scale: Scale) -> list[list[float]] | None:
    return None if scale.to_cm is None else scale.to_cm.tolist()


def scale_set_in_review(px_per_cm: float) -> Scale:
    return Scale.uniform(f"{px_per_cm:.5g} px per cm, set in review", px_per_cm)


def with_sources_of(earlier: Entry, entry: Entry) -> Entry:
    """With the paths that the same result has stored, even if the files are lost for now."""
    return replace(
        entry,
        photo=earlier.photo,
        thermal=earlier.thermal,
        page=earlier.page,
        digests=earlier.digests,
    )


def _carry_over(
    earlier: Entry, context: Row, summary: Row, leaves: list[Row], is_same_photo: bool
) -> None:
    """What masks cannot tell again, kept for each leaf that has not been edited since."""
    of_the_photo = ["folder", "captured"] * is_same_photo
    context.update({column: earlier.summary[column] for column in ("model", *of_the_photo)})
    before = {leaf["leaf"]: leaf for leaf in earlier.leaves}
    pairs = [(summary, earlier.summary), *((leaf, before.get(leaf["leaf"], {})) for leaf in leaves)]
    for row, old in pairs:
        if old.get("area_px") == row["area_px"]:
            kept = [
                "score",
                *COLOUR_COLUMNS * is_same_photo,
                *([] if "temp_mean_c" in row else TEMPERATURE_COLUMNS),
            ]
            row.update({column: old[column] for column in kept if old.get(column) is not None})


def _keep_size_of_inside(earlier: Row, summary: Row) -> None:
    """Without the photo, only the earlier cover tells how much of it was not transparent."""
    if not (earlier.get("area_px") and earlier.get("cover_pct")):
        return
    inside = 100 * earlier["area_px"] / earlier["cover_pct"]
    gain = earlier["image_width_px"] * earlier["image_height_px"] / inside
    if gain > _ROUNDING:
        summary.update({key: gain * summary[key] for key in summary if key.startswith("cover_")})


def _doubts_of_model(
    found: Segmentation, rows: list[Row], earlier: Entry | None
) -> dict[str, list[str]]:
    """By leaf number. Those of an earlier result hold until the leaf is edited."""
    noted = [
        (_OF_THE_PHOTO, found.doubts),
        *((str(one.number), one.doubts) for one in found.leaves),
    ]
    doubts: dict[str, list[str]] = {number: list(its) for number, its in noted if its}
    if earlier is None:
        return doubts
    now, before = (
        {(str(row["leaf"]), row["area_px"]) for row in each} for each in (rows, earlier.leaves)
    )
    unchanged = {number for number, _ in now & before} | (
        {_OF_THE_PHOTO} if now == before else set()
    )
    return doubts | {number: its for number, its in earlier.doubts.items() if number in unchanged}


def _doubts(leaf: Row) -> list[Note]:
    unsure = leaf["score"] is not None and leaf["score"] < _CONFIDENT
    return [Code.LOW_CONFIDENCE()] * unsure + [Code.CUT_OFF()] * leaf.get("touches_edge", False)


def table_row(columns: list[str], values: Row, notes: list[str]) -> Row:
    values = values | {"notes": cell_of(notes)}
    return {
        column: float(f"{value:.7g}") if isinstance(value, float | np.floating) else value
        for column, value in ((column, values.get(column)) for column in columns)
    }
