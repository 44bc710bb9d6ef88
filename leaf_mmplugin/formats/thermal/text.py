"""A grid of temperatures in CSV or text, as cameras and spreadsheets export it."""

import csv
import math
import re
from pathlib import Path

import numpy as np

from leaf_mmplugin.core.errors import InputError

__all__ = ["holds_grid", "read_grid"]

_MAX_BYTES = 100_000_000
_SMALLEST_SENSOR = 16
# A letter in brackets is a unit only after a word for temperature: (C) is also a copyright sign.
_BEFORE_A_UNIT = r"(?:[°º\ufffd]\s?|\bdeg(?:rees?)?[ ._]?|\b(?:units?|temp[a-z]*)\W+)"
_UNITS = {
    "F": re.compile(rf"{_BEFORE_A_UNIT}F\b|fahrenheit|℉", re.IGNORECASE),
    "C": re.compile(rf"{_BEFORE_A_UNIT}C\b|celsius|℃", re.IGNORECASE),
}
_GAPS = {"", "nan", "na", "n/a", "#n/a", "null", "-"}


def holds_grid(path: Path) -> bool:
    """Tells a camera's export from the other text files that lie among photos."""
    if path.stat().st_size > _MAX_BYTES:
        return False
    lines = [line for line in _read_lines(path) if line.strip()]
    if len(lines) < _SMALLEST_SENSOR:
        return False
    middle = lines[len(lines) // 2]
    values = [_number(cell) for cell in _split(middle, _delimiter(middle))[1:]]
    # YOLO's label files are grids of numbers too, but none of theirs is above 1.
    above_one = sum(value is not None and abs(value) > 1 for value in values)
    return None not in values and above_one >= _SMALLEST_SENSOR - 1


def read_grid(path: Path) -> tuple[np.ndarray, str]:
    """The values without labels and row or column numbers, and any unit that the titles name.

    A gap is NaN.
    """
    lines = _read_lines(path)
    filled = [line for line in lines if re.search(r"\d", line)] or [""]
    middle = filled[len(filled) // 2]
    delimiter = _delimiter(middle)
    width = len(_split(middle, delimiter))
    rows = {
        number: cells
        for number, line in enumerate(lines, start=1)
        if any(cells := _split(line, delimiter))
    }
    values = {number: [_number(cell) for cell in cells] for number, cells in rows.items()}
    body = [number for number, row in values.items() if _is_data(row, width)]
    if len(body) < 2:
        raise InputError(
            f"{path}: no grid of temperatures found. Export one value a pixel, as UTF-8 CSV."
        )
    if delimiter == "," and not re.search(r'[."]', middle):
        raise InputError(
            f"{path}: commas alone separate the numbers, so decimals cannot be told from "
            "columns. Export it with decimal points or with semicolons."
        )
    body = [number for number in rows if body[0] <= number <= body[-1]]
    if _counts_up(values[body[0]]):
        body = body[1:]
    _check_one_frame(path, [rows[number][0] for number in body])
    # A label such as "Frame 1" may stand in the first cell, on one row or on all.
    first_cells = [values[number][0] for number in body]
    labelled = all(cell is None or math.isnan(cell) for cell in first_cells)
    start = int(labelled or _counts_up(first_cells))
    for number in body:
        _check_row(path, number, rows[number][start:], values[number][start:], width - start)
    grid = np.array([values[number][start:width] for number in body], np.float64)
    if np.isnan(grid[:, -1]).all():  # each line ends in a delimiter
        grid = grid[:, :-1]
    titles = "\n".join(lines[: body[0] - 1])
    return grid, next((unit for unit, words in _UNITS.items() if words.search(titles)), "")


def _read_lines(path: Path) -> list[str]:
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path}: over {_MAX_BYTES // 10**6} MB. Export one frame a file.")
    # Only titles hold anything but ASCII, and they are not kept.
    return path.read_text("utf-8-sig", errors="replace").splitlines()


def _delimiter(line: str) -> str:
    for delimiter in "\t;|":
        if delimiter in line:
            return delimiter
    return " " if len(re.findall(r"\d +-?\d", line)) > line.count(",") / 3 else ","


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return line.split()
    cells = next(csv.reader([line.replace("\0", "?")], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _number(cell: str) -> float | None:
    """NaN for a gap, None for text."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan if cell.lower() in _GAPS else None


def _is_data(row: list[float | None], width: int) -> bool:
    """Titles hold a few numbers at most. A short or damaged row still counts, to be named."""
    numbers = sum(value is not None and not math.isnan(value) for value in row)
    return numbers > width / 2 or (numbers > 1 and None not in row)


def _counts_up(cells: list[float | None]) -> bool:
    """Row or column numbers, from 0 or 1."""
    numbers = [cell for cell in cells if cell is not None and not math.isnan(cell)]
    return len(numbers) > 1 and any(
        numbers == list(range(first, first + len(numbers))) for first in (0, 1)
    )


def _check_one_frame(path: Path, labels: list[str]) -> None:
    if sum(label.lower().startswith("frame") for label in labels) > 1:
        raise InputError(f"{path}: holds several frames. Export one frame a file.")


def _check_row(
    path: Path, line: int, cells: list[str], values: list[float | None], width: int
) -> None:
    if None in values:
        cause = f"{cells[values.index(None)][:40]!r} is not a temperature"
    elif len(cells) < width or any(cells[width:]):
        cause = f"{len(cells)} values, where the other rows have {width}"
    else:
        return
    raise InputError(f"{path}, line {line}: {cause}. Export the file again.")
