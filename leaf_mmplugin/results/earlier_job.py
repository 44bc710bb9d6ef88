"""The settings of a reviewed result, which hold when `predict` updates it without them."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from leaf_mmplugin.results.folder import Entry, Header, ResultFolder
from leaf_mmplugin.results.options import MeasureOptions
from leaf_mmplugin.results.rows import Segmented
from leaf_mmplugin.storage.cache import input_digest

__all__ = ["EarlierJob"]


@dataclass(frozen=True)
class EarlierJob:
    """Without any places, it changes nothing."""

    places: tuple[ResultFolder, ...] = ()
    header: Header = field(default_factory=lambda: Header([], "species"))
    entries: dict[str, Entry] = field(default_factory=dict)

    @classmethod
    def of(cls, *places: ResultFolder) -> "EarlierJob":
        """From the first that has an index. While a result is published, only its draft has one."""
        if (folder := cls(places).folder) is None:
            return cls()
        return cls(places, folder.header(), {one.name: one for _, one in folder.overview()})

    @property
    def folder(self) -> ResultFolder | None:
        return next((one for one in self.places if one.index.is_file()), None)

    @property
    def find(self) -> Literal["plants", "main-leaf"] | None:
        return "plants" if self.header.per_plant else "main-leaf" if self.header.main_leaf else None

    def completing(self, given: MeasureOptions, has_new_thermal: bool) -> MeasureOptions:
        """As in `measure`, other thermal files come with their own corrections."""
        camera = {} if has_new_thermal else self.header.camera
        stored: dict[str, Any] = camera | dict(wet_c=self.header.wet_c, dry_c=self.header.dry_c)
        return replace(given, **{key: stored[key] for key in stored if getattr(given, key) is None})

    def continued(self, segmented: Segmented) -> Segmented:
        """With the scale and the thermal file that this very photo had."""
        entry, path = self.entries.get(segmented.name), segmented.photo and segmented.photo.path
        if not (self.folder and entry and path) or entry.digests.get("photo") != input_digest(path):
            return segmented
        has_pair = entry.thermal != entry.photo
        thermal = self.folder.source(entry, "thermal") if has_pair else None
        return replace(segmented, replaces=entry, thermal=thermal)
