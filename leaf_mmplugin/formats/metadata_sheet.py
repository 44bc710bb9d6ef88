"""The user's sheet of plots and treatments, joined to the photos by their names."""

import csv
import io
import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.formats.images.pages import Page
from leaf_mmplugin.formats.images.photos import PHOTO_SUFFIXES
from leaf_mmplugin.formats.images.pictures import UNREAD_SUFFIXES
from leaf_mmplugin.formats.tables import unguarded
from leaf_mmplugin.formats.workbook import WORKBOOK_SUFFIXES, read_workbook
from leaf_mmplugin.storage.files import fold, read_text

__all__ = ["read_rows", "read_sheet"]

_FILE_HEADING = re.compile(r"(image|img|file|photo|picture|scan)[ _.-]?(file|name|path|id|no)?")
_FILE_SUFFIXES = (*PHOTO_SUFFIXES, *UNREAD_SUFFIXES, ".pdf", ".json", ".csv")
_MOST_FOLDERS = 4

Rows = dict[int, list[str]]
"""The cells of each line, by its number."""
Spellings = dict[str, list[tuple[str, str]]]
Join = dict[str, list[int]]
"""The lines that name each photo."""


def read_sheet(path: Path, pages: Mapping[str, Page]) -> dict[str, dict[str, str]]:
    """The sheet's other columns, as text, for each of the named photos that it lists.

    A row that names a file of several pages is for all of them, unless a column `page` says which.
    """
    rows = read_rows(path)
    spellings = {name: _spellings(name, page) for name, page in pages.items()}
    known = {spelling for options in spellings.values() for pair in options for spelling in pair}
    if not any(known.intersection(_readings(cell)) for cells in rows.values() for cell in cells):
        raise InputError(
            f"{path}: no column names any of the photos. Add a column `image` with names "
            f"such as {next(iter(pages.values())).path.name}."
        )
    header = _take_header(path, rows, known)
    for line, cells in rows.items():
        if any(cells[max(header) + 1 :]):
            raise InputError(
                f"{path}, line {line}: more cells than headings. Put quotes round text that "
                "holds a comma, or give the column a heading."
            )
    columns = {
        column: {line: cells[column] if column < len(cells) else "" for line, cells in rows.items()}
        for column in range(max(header) + 1)
    }
    page_cells = next((columns[c] for c, title in header.items() if fold(title) == "page"), {})
    joins = {
        column: _of_their_pages(_join(cells, spellings, known), pages, page_cells)
        for column, cells in columns.items()
    }
    key = _key_column(path, header, columns, joins)

    joined: dict[str, dict[str, str]] = {}
    for name, lines in joins[key].items():
        for line in lines:
            values = {title: columns[c][line] for c, title in header.items() if c != key}
            if joined.setdefault(name, values) != values:
                raise InputError(
                    f"{path}, lines {str(lines)[1:-1]}: different rows for {name}. Keep one, or "
                    "put each photo's folder before its name, or its page in a column `page`."
                )
    return joined


def _join(cells: dict[int, str], spellings: Spellings, known: set[str]) -> Join:
    """A row's folders may differ from a moved photo's, unless other rows name the photo's own."""
    listed: dict[str, set[int]] = {}
    elsewhere = set()
    for line, cell in cells.items():
        if spelling := next((one for one in _readings(cell) if one in known), None):
            listed.setdefault(spelling, set()).add(line)
            if len(PurePosixPath(_plain(cell)).parts) > len(PurePosixPath(spelling).parts):
                elsewhere.add(line)
    folders = {spelling.rpartition("/")[0] for spelling in listed} - {""}
    join = {}
    for name, options in spellings.items() if listed else ():
        barred: set[int] = set()
        for whole, stem in options:
            if lines := (listed.get(whole, set()) | listed.get(stem, set())) - barred:
                join[name] = sorted(lines)
                break
            if stem.rpartition("/")[0] in folders:
                barred = elsewhere
    return join


def _of_their_pages(join: Join, pages: Mapping[str, Page], page_cells: dict[int, str]) -> Join:
    def fits(line: int, number: int | None) -> bool:
        cell = page_cells.get(line, "").removesuffix(".0").lstrip("0")
        return not number or cell in ("", str(number))

    kept = {name: [n for n in lines if fits(n, pages[name].number)] for name, lines in join.items()}
    return {name: lines for name, lines in kept.items() if lines}


def _key_column(
    path: Path, header: dict[int, str], columns: dict[int, dict[int, str]], joins: dict[int, Join]
) -> int:
    """The column that names the photos. Plots or replicates may be numbered as the photos are."""
    signs = {column: _signs(header.get(column, ""), cells) for column, cells in columns.items()}
    titles = {column: f"`{header.get(column, f'column {column + 1}')}`" for column in columns}
    rivals = [column for column, join in joins.items() if join]
    rivals = [one for one in rivals if not any(signs[one] < signs[other] for other in rivals)]
    if not rivals:
        raise InputError(f"{path}: no row is for one of the pages. Check the column `page`.")
    # A column of replicates names few photos, and each many times over.
    named_once = {one: sum(len(lines) == 1 for lines in joins[one].values()) for one in rivals}
    key = max(rivals, key=lambda column: (named_once[column], len(joins[column])))
    for other in rivals:
        differs = any(joins[key].get(name) != lines for name, lines in joins[other].items())
        if differs and 2 * named_once[other] >= named_once[key] > 0:
            raise InputError(
                f"{path}: the columns {titles[key]} and {titles[other]} both name photos, in "
                "different rows. Head the right one `image`, and give it whole file names."
            )
    matched = (columns[key][line] for lines in joins[key].values() for line in lines)
    for other in columns if not signs[key] and all(map(str.isdigit, matched)) else ():
        if signs[other]:
            raise InputError(
                f"{path}: the column {titles[other]} names none of the photos, and the numbers in "
                f"{titles[key]} may do so by chance. Head the right one `image`."
            )
    return key


def _signs(title: str, cells: dict[int, str]) -> set[str]:
    """What shows that a column is one of file names."""
    names = sum(cell.lower().endswith(_FILE_SUFFIXES) for cell in cells.values())
    shown = dict(heading=_FILE_HEADING.fullmatch(title.lower()), suffixes=2 * names > len(cells))
    return {sign for sign, holds in shown.items() if holds}


def read_rows(path: Path) -> Rows:
    """The rows that are not blank, by line number."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return read_workbook(path)
    text = read_text(path)
    try:
        options = [_split(text, delimiter) for delimiter in "\t;,|"]
    except csv.Error as error:
        raise InputError(f'{path}: not a CSV file. Save it as "CSV UTF-8".') from error
    rows = max(options, key=lambda rows: sum(len(cells) > 1 for cells in rows.values()))
    if rows.get(1, [])[:1] == ["image"]:  # as our own tables begin
        return {line: list(map(unguarded, cells)) for line, cells in rows.items()}
    return rows


def _split(text: str, delimiter: str) -> Rows:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    return {line: cells for line, cells in rows if any(cells)}


def _take_header(path: Path, rows: Rows, known: set[str]) -> dict[int, str]:
    """Removes the titles and the header from `rows`; gives the headings by column."""
    above = []
    for line, cells in rows.items():
        if any(known.intersection(_readings(cell)) for cell in cells):
            break
        above.append(line)
    if not above:
        raise InputError(f"{path}: no headings. Add a first row such as image,plot,treatment.")

    def likeness(line: int) -> tuple[bool, int]:
        cells = [cell.lower() for cell in rows[line] if cell]
        return len(cells) > 1 and (
            "name" in cells or any(map(_FILE_HEADING.fullmatch, cells))
        ), len(cells)

    header_line = max(above, key=likeness)
    header = {column: title for column, title in enumerate(rows[header_line]) if title}
    if len(set(header.values())) < len(header):
        raise InputError(f"{path}, line {header_line}: two columns share a heading. Rename one.")
    for line in above[: above.index(header_line) + 1]:
        del rows[line]
    return header


def _plain(text: str) -> str:
    return " ".join(fold(text).split()).replace("\\", "/")


def _spellings(name: str, page: Page) -> list[tuple[str, str]]:
    """How a sheet may name a file, with its suffix and without, the most exact first."""
    file = page.path
    stems, folders = [name], file.absolute().parent.parts[1:][-_MOST_FOLDERS:]
    for stem in dict.fromkeys([page.as_file.stem, file.stem]):
        stems += ["/".join([*folders[start:], stem]) for start in range(len(folders) + 1)]
    stems.sort(key=lambda stem: -stem.count("/"))
    return [(_plain(stem + file.suffix), _plain(stem)) for stem in stems]


def _readings(cell: str) -> list[str]:
    """A cell may hold a whole path, or the photo's suffix where only its mask is at hand."""
    parts = PurePosixPath(_plain(cell)).parts
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    suffix = PurePosixPath(cell).suffix.lower()
    suffix = suffix if suffix[1:].isalpha() else ""
    return [reading for tail in tails for reading in (tail, tail.removesuffix(suffix))]
