"""The manual's tables of columns and of notes say what the code writes, and nothing else."""

import ast
import csv
import re
from pathlib import Path

import numpy as np

from leaf_mmplugin.apis import measure
from leaf_mmplugin.core.notes import Code, Note
from leaf_mmplugin.formats.masks.png import write_mask

ROOT = Path(__file__).parents[1]
WHERE_GROUPS_ARE_NOTED = ["groups.py", "masses.py", "weighing.py"]
MESSAGES = {"say", "Scale", "uniform", "InputError", "UsageError"}
NO_NOTES = {"written once", "repeated on each row"}


def first_column(page, heading=""):
    """The words in backticks that begin the rows of the tables under a heading, or of the page."""
    text = (ROOT / "docs" / page).read_text("utf-8")
    section = text.split(f"## {heading}\n")[1].split("\n#")[0] if heading else text
    cells = re.findall(r"^\| (`.*?`) \|", section, re.M)
    return [word for cell in cells for word in re.findall("`(.*?)`", cell)]


def test_every_column_is_defined(tmp_path):
    mask = np.zeros((60, 80), np.uint8)
    mask[10:50, 10:70], mask[20:30, 20:30] = 1, 2
    write_mask(tmp_path / "masks/a.png", mask)
    (tmp_path / "sheet.csv").write_text("file,weighed\na,1.5\n")
    out, classes = tmp_path / "out", ["background", "leaf", "lesion"]
    sheet = dict(metadata=tmp_path / "sheet.csv", mass="weighed")
    measure(tmp_path / "masks", out=out, classes=classes, px_per_cm=10, **sheet)

    def written(name):
        with (out / name).open(encoding="utf-8-sig") as file:
            columns = next(csv.reader(file))
        return {re.sub("_(leaf|lesion)_", "_CLASS_", one) for one in columns} - {"weighed"}

    leaves = written("leaves.csv")
    assert set(first_column("measurements.md", "leaves.csv")) == leaves
    for name in ("images.csv", "groups.csv"):
        assert set(first_column("measurements.md", name)) == written(name) - leaves


def texts(node):
    """The strings below a node but for docstrings and messages, with {} for what is filled in."""
    match node:
        case ast.Raise() | ast.Expr(ast.Constant()):
            return
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if name in MESSAGES:
            return
        case ast.Constant(str(text)):
            yield text
        case ast.JoinedStr(parts):
            yield "".join(one.value if isinstance(one, ast.Constant) else "{}" for one in parts)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from texts(child)


def notes_of_groups():
    """A note is a phrase that begins in lower case, and has no full stop."""
    paths = [ROOT / "leaf_mmplugin/results" / name for name in WHERE_GROUPS_ARE_NOTED]
    found = {text for path in paths for text in texts(ast.parse(path.read_text("utf-8")))}
    phrase = r"(?!.*\.( |$))[a-z]\S* .+"
    return {text for text in found if re.fullmatch(phrase, text)} - NO_NOTES


def test_every_note_is_explained_under_its_code():
    rows = re.findall(
        r"^\| `(.*?)` \| `([A-Z_]+)` \|", (ROOT / "docs/notes.md").read_text("utf-8"), re.M
    )
    assert {Note(words).code: name for words, name in rows} == {code: code.name for code in Code}


def test_every_note_of_a_group_is_explained():
    def is_shown_by(note, shown):
        pattern = ".+".join(map(re.escape, note.split("{}")))
        return re.fullmatch(pattern + "(: PHOTOS|, though some are equal)?", shown)

    notes, manual = notes_of_groups(), first_column("notes.md", "In groups.csv")
    assert not [note for note in notes if not any(is_shown_by(note, one) for one in manual)]
    unmade = [one for one in manual if not any(is_shown_by(note, one) for note in notes)]
    assert unmade == ["failed: PHOTOS", "excluded: PHOTOS"]  # single words are no phrases
