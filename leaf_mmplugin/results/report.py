"""What the report shows of a result."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from leaf_mmplugin.core.notes import Note, notes_in, urgency
from leaf_mmplugin.report.page import write_page
from leaf_mmplugin.results.folder import Entry, ResultFolder

__all__ = ["write_report"]

_SIZE_COLUMNS = ["leaf", "class", "score", "notes", "area_cm2", "area_px"]
_LENGTH_COLUMNS = ["length", "width", "curved_length", "petiole_length"]
_OTHER_COLUMNS = [
    "eaten_pct",
    "aspect_ratio",
    "solidity",
    "temp_mean_c",
    "temp_min_c",
    "temp_max_c",
    "cwsi",
    "reviewed",
]
_VIEWER_COLUMNS = ["x_px", "y_px", "length_px"]
_PHOTO_COLUMNS = [
    *(
        "leaf_count",
        "area_cm2",
        "area_px",
        "eaten_pct",
        "cover_pct",
        "temp_mean_c",
        "cwsi",
        "scale",
    ),
    *("image_width_px", "image_height_px"),
]
_TABLES = ["results.xlsx", "leaves.csv", "images.csv", "groups.csv"]
# Not WebP: browsers differ on whether its EXIF orientation applies.
_SHOWN_BY_BROWSERS = {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp"}


def write_report(
    result: ResultFolder, title: str, sheet_columns: list[str], agreement: dict[str, Any] | None
) -> None:
    header = result.header()
    shares = header.traits.part_columns
    has_cm = any(entry.to_cm for _, entry in result.overview())
    length, area = ("cm", "cm2") if has_cm else ("px", "px")
    shown = [
        *_SIZE_COLUMNS,
        f"blade_area_{area}",
        *(f"{name}_{length}" for name in _LENGTH_COLUMNS),
        *shares,
        f"hole_area_{area}",
        *_OTHER_COLUMNS,
    ]
    hidden = [column for column in _VIEWER_COLUMNS if column not in shown]
    leaf_columns = shown + hidden

    def photos() -> Iterator[dict[str, Any]]:
        for entry in result.shown():
            overlay = result.file("overlays", entry.name).relative_to(result.root).as_posix()
            seen = dict(reviewed="yes" if entry.verdict.review else None)
            yield {
                "name": entry.name,
                "overlay": None if entry.error else _url(overlay),
                "file": _url(entry.name),
                **_original(entry),
                "notes": entry.summary["notes"],
                "noted": _noted(entry),
                "urgency": urgency([] if entry.verdict.review else entry.notes),
                "seen": bool(entry.verdict.review or entry.verdict.excluded),
                "values": {column: entry.summary.get(column) for column in _PHOTO_COLUMNS}
                | {"miou_pct": (entry.agreement or {}).get("miou_pct")},
                "sheet": [entry.metadata.get(column) for column in sheet_columns],
                "leaves": [[*map((leaf | seen).get, leaf_columns)] for leaf in entry.leaves],
            }

    write_page(
        result.root / "report.html",
        header.classes,
        photos(),
        title=title,
        header=header,
        agreement=agreement,
        tables=[name for name in _TABLES if (result.root / name).exists()]
        + ["agreement.csv"] * bool(agreement),
        layout=dict(
            kind=header.kind,
            perPlant=header.per_plant,
            leaf=leaf_columns,
            hidden=hidden,
            sheet=sheet_columns,
        ),
    )


def _noted(entry: Entry) -> list[dict[str, Any]]:
    """Each note with its code, and the places of the leaves that it is about."""
    places: dict[Note, list[int]] = {note: [] for note in entry.notes}
    for place, leaf in enumerate(entry.leaves):
        for note in notes_in(leaf["notes"]):
            places.setdefault(note, []).append(place)
    return [
        dict(words=note, code=note.code and note.code.name, leaves=its)
        for note, its in places.items()
    ]


def _original(entry: Entry) -> dict[str, str]:
    """The address of the photo, or why the view at full size cannot show it."""
    if entry.photo is None:
        return dict(not_shown="This result was made without the photo.")
    if entry.photo == entry.thermal:
        return dict(not_shown="This picture is drawn from temperatures.")
    path = Path(entry.photo)
    if entry.page or path.suffix.lower() not in _SHOWN_BY_BROWSERS:
        return dict(not_shown=f"The report cannot show a {path.suffix} file in a browser.")
    return dict(photo=path.as_uri() if path.is_absolute() else _url(entry.photo))


def _url(path: str) -> str:
    return quote(path, errors="surrogateescape")
