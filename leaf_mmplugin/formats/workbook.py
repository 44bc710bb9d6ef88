"""The first sheet of an Excel workbook, as the text that its cells show."""

from datetime import datetime, time
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from leaf_mmplugin.core.errors import InputError

__all__ = ["WORKBOOK_SUFFIXES", "read_workbook"]

WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods", ".numbers"}
_MOST_BYTES = 300_000_000  # unpacked, which is some million cells


def read_workbook(path: Path) -> dict[int, list[str]]:
    """The rows that are not blank, by their numbers. A formula gives its stored result."""
    from openpyxl import load_workbook  # slow to import

    try:
        with path.open("rb") as file:
            if sum(part.file_size for part in ZipFile(file).infolist()) > _MOST_BYTES:
                raise InputError(f"{path}: is too large. Save the sheet of the photos on its own.")
            book = load_workbook(file, read_only=True, data_only=True)
            for sheet in (one for one in book.worksheets if one.sheet_state == "visible"):
                sheet.reset_dimensions()  # some programs state a wrong size
                lines = enumerate(sheet.iter_rows(), start=1)
                rows = {n: [_text(c.value, c.number_format) for c in cells] for n, cells in lines}
                if filled := {number: cells for number, cells in rows.items() if any(cells)}:
                    return filled
    except (BadZipFile, KeyError, ValueError, ParseError, OSError) as error:
        raise InputError(f'{path}: cannot be read. Save it as .xlsx or as "CSV UTF-8".') from error
    return {}


def _text(value: object, number_format: str | None) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, int) and set(number_format or "") == {"0"}:  # plot 007
        return str(value).zfill(len(number_format or ""))
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value).strip()
