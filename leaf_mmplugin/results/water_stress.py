"""The crop water stress index, from the temperatures of a wet and a dry reference surface."""

import re
from collections.abc import Mapping

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.core.notes import Code, Note
from leaf_mmplugin.formats.tables import Row
from leaf_mmplugin.results.photo_metadata import NO_VALUE, PhotoMetadata, find_column

__all__ = ["REFERENCE_RANGE", "Reference", "add_cwsi", "as_celsius", "checked_reference"]

Reference = float | str | None
"""Degrees Celsius, or the column of the sheet that holds them."""

REFERENCE_RANGE = (-30, 100)
_CELSIUS = re.compile(
    r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d{1,2})?)\s*(?:[°º]?\s*C|°|℃)?", re.IGNORECASE
)


def as_celsius(text: str) -> float | None:
    match = _CELSIUS.fullmatch(text.strip().replace("\N{MINUS SIGN}", "-"))
    return float(match[1].replace(",", ".")) if match else None


def checked_reference(option: str, reference: Reference, metadata: PhotoMetadata) -> Reference:
    """A column gets the sheet's own spelling, and must hold only temperatures and blanks."""
    if not isinstance(reference, str):
        return reference
    column, (lowest, highest) = (
        find_column(option, reference, metadata.columns, []),
        REFERENCE_RANGE,
    )
    for name, cells in metadata.by_name.items():
        if (cell := cells.get(column, "")) and cell.casefold() not in NO_VALUE:
            celsius = as_celsius(cell)
            if celsius is None or not lowest <= celsius <= highest:
                raise InputError(
                    f"{metadata.place_of(name, column)}: `{cell}` in the column `{column}` is no "
                    f"temperature. Write degrees Celsius from {lowest} to {highest}, or NA."
                )
    return column


def add_cwsi(
    summary: Row,
    leaves: list[Row],
    references: tuple[Reference, Reference],
    cells: Mapping[str, str],
) -> list[Note]:
    """Puts the index into each row that has a temperature, and gives the photo's notes."""
    if references == (None, None) or not leaves:
        return []
    wet, dry = (
        as_celsius(cells.get(one, "")) if isinstance(one, str) else one for one in references
    )
    if wet is None or dry is None:
        return [Code.NO_REFERENCE()]
    if dry <= wet:
        return [Code.SWAPPED_REFERENCES()]
    if summary.get("temp_mean_c") is None:
        return [Code.NO_TEMPERATURES()]
    for row in (summary, *leaves):
        if row.get("temp_mean_c") is not None:
            # From the value in the table, which is all that is left if the thermal file is lost.
            row["cwsi"] = (float(f"{row['temp_mean_c']:.7g}") - wet) / (dry - wet)
    return [] if 0 <= summary["cwsi"] <= 1 else [Code.ODD_CWSI()]
