"""Segment and measure from Python, with the values that `leafseg predict` writes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, overload

import numpy as np

from leaf_mmplugin.core.notes import Note, notes_in
from leaf_mmplugin.core.parallel import map_in_threads
from leaf_mmplugin.core.segmentation import Segmentation
from leaf_mmplugin.deploy.choice import Background, Find, choose_pipeline, model_folder
from leaf_mmplugin.deploy.loading import Runtime
from leaf_mmplugin.formats.images.pages import Page, find_pages
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.tables import Row
from leaf_mmplugin.measure.traits import Traits
from leaf_mmplugin.report.overlay import LONG_SIDE, draw_overlay
from leaf_mmplugin.results.folder import Entry
from leaf_mmplugin.results.odd_scales import odd_ones_out, with_odd_scale
from leaf_mmplugin.results.options import MeasureOptions
from leaf_mmplugin.results.photo_metadata import PhotoMetadata, photo_metadata
from leaf_mmplugin.results.resolution import stated_alike
from leaf_mmplugin.results.rows import Measurer, Segmented
from leaf_mmplugin.storage.files import distinct_names, folder_names

__all__ = ["LeafInferencer", "LeafResult"]

Source = str | os.PathLike[str] | np.ndarray
Named = tuple[str, Page | np.ndarray]


@dataclass(frozen=True)
class LeafResult:
    """`leaves` holds the photo's rows of leaves.csv, and `summary` its row of images.csv."""

    name: str
    mask: np.ndarray = field(repr=False)
    objects: np.ndarray = field(repr=False)
    leaves: list[Row]
    summary: Row
    source: Path | np.ndarray = field(repr=False)
    page: int | None = None

    @property
    def notes(self) -> list[Note]:
        """Why the result may be wrong. Each is a string that also has a `code`."""
        return notes_in(self.summary["notes"])

    def overlay(self, long_side: int = LONG_SIDE) -> np.ndarray:
        pixels = Photo(self.source, self.page).pixels(long_side / max(self.mask.shape))
        return draw_overlay(pixels, self.mask, self.objects, long_side)


class LeafInferencer:
    """A model, or else the starter. `options` are those of `MeasureOptions`, such as `dpi=300`.

    `metadata` is a sheet whose columns are added to the rows of the files that it names.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        find: Find = "leaves",
        background: Background = "auto",
        detector: str | Path | None = None,
        device: str | None = None,
        runtime: Runtime = "auto",
        imports: Sequence[str] = (),
        metadata: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> None:
        measure_options, folder = MeasureOptions(**options), model_folder(model)
        self._pipeline = choose_pipeline(
            model,
            background,
            find=find,
            detector=detector,
            device=device,
            runtime=runtime,
            imports=imports,
        )
        self.classes = list(self._pipeline.classes)
        traits = Traits(self.classes, self._pipeline.kind, per_plant=find == "plants")
        self._sheet = Path(metadata) if metadata else None
        self._measurer = Measurer(traits, measure_options, folder.resolve().name)
        if self._sheet is None:
            self._measurer.with_sheet(PhotoMetadata())  # refuses the name of a column

    @overload
    def __call__(self, source: np.ndarray) -> LeafResult: ...
    @overload
    def __call__(self, source: list[Any] | tuple[Source, ...]) -> list[LeafResult]: ...
    @overload
    def __call__(self, source: Source | Sequence[Source]) -> LeafResult | list[LeafResult]: ...
    def __call__(self, source: Source | Sequence[Source]) -> LeafResult | list[LeafResult]:
        """A `LeafResult` for an RGB array or a file of one picture.

        A list, a folder or a file of several pages gives a list of them.
        """
        if not isinstance(source, np.ndarray | str | os.PathLike):
            return self._run([photo for one in source for photo in _named(one)])
        results = self._run(_named(source))
        return results if _is_folder(source) or results[0].page else results[0]

    def _run(self, sources: list[Named]) -> list[LeafResult]:
        files = [(name, one) for name, one in sources if isinstance(one, Page)]
        names = distinct_names([[name] for name, _ in files])
        pages = dict(zip(names, (page for _, page in files), strict=True))
        measurer = replace(
            self._measurer,
            headers_alike=stated_alike(pages.values()),
            folders=folder_names(page.path for page in pages.values()),
        )
        cells = {}
        if self._sheet and pages:
            taken = {*measurer.leaf_columns, *measurer.photo_columns}
            sheet = photo_metadata(self._sheet, None, pages, taken)
            measurer = measurer.with_sheet(sheet)
            cells = {pages[name]: row for name, row in sheet.by_name.items()}
        run = partial(self._run_one, measurer, cells)
        workers = self._pipeline.workers
        done = list(map_in_threads(run, sources, workers) if sources[1:] else map(run, sources))
        odd = odd_ones_out(entry for entry, _ in done)
        results = []
        for place, ((name, one), (entry, found)) in enumerate(zip(sources, done, strict=True)):
            rows = with_odd_scale(entry) if place in odd else entry
            source = one.path if isinstance(one, Page) else one
            leaves, summary = (
                [row | entry.metadata for row in rows.leaves],
                rows.summary | entry.metadata,
            )
            results.append(
                LeafResult(name, found.mask, found.objects, leaves, summary, source, entry.page)
            )
        return results

    def _run_one(
        self, measurer: Measurer, cells: dict[Page, dict[str, str]], named: Named
    ) -> tuple[Entry, Segmentation]:
        name, source = named
        photo = source.open() if isinstance(source, Page) else Photo(source)
        row = cells.get(source, {}) if isinstance(source, Page) else {}
        measured = measurer(Segmented(name, self._pipeline([photo])[0], photo, metadata=row))
        return measured.entry, measured.found


def _is_folder(source: Source) -> bool:
    return not isinstance(source, np.ndarray) and Path(source).is_dir()


def _named(source: Source) -> list[Named]:
    if isinstance(source, np.ndarray):
        return [("array", source)]
    return list(find_pages([Path(source)]).items())
