"""docs/photos.md, followed as it is written but for the time that `fit` takes.

A table under a comment that names a CSV file shows some of that file's rows and columns.
"""

import csv
import json
import re
import runpy
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/photos.md").read_text("utf-8")
NUMBER = r"\d+(?:\.\d+)?"


def delete_the_scrap():
    """What the reader does in LabelMe."""
    path = Path("by_plant/labelme/B2.json")
    labels = json.loads(path.read_text("utf-8"))
    labels["shapes"] = [shape for shape in labels["shapes"] if shape["group_id"] != 5]
    path.write_text(json.dumps(labels), "utf-8")


def apart_from_training(output):
    """A model that has trained for a second has other scores, leaves and notes."""
    lines = re.sub(rf"(?<= ){NUMBER}\b", "N", output).splitlines()
    left_out = ("...", "Photos to look at", "Warning")
    return [line.split(". ")[0].split() for line in lines if not line.startswith(left_out)]


def as_shown(cell):
    return pytest.approx(float(cell), rel=0.01) if re.fullmatch(NUMBER, cell) else cell


def as_written(cell):
    return float(cell) if re.fullmatch(NUMBER, cell) else cell


def test_the_walkthrough_prints_and_writes_what_it_shows(leafseg, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line, shown in re.findall(r"^\$ (.*)\n((?:[^$`].*\n)*)", PAGE, re.M):
        program, *words = shlex.split(line)
        if program == "python":
            runpy.run_path(str(ROOT / words[0]), run_name="__main__")
            continue
        if words[0] == "measure":
            delete_the_scrap()
        brief = ["--minutes", "0.02", "--no-pretrained"] if words[0] == "fit" else []
        code, printed, error = leafseg(*words, *brief)
        assert code == 0, (line, error)
        if "my_model" in words:
            assert apart_from_training(printed) == apart_from_training(shown)
        else:
            assert printed.replace("\\", "/") == shown

    tables = re.findall(r"<!-- (\S+\.csv) -->\n((?:\|.*\n)+)", PAGE)
    assert len(tables) == PAGE.count("\n| --- |")
    for name, table in tables:
        columns, _, *rows = (
            [cell.strip() for cell in row.split("|")[1:-1]] for row in table.splitlines()
        )
        with Path(name).open(encoding="utf-8-sig") as file:
            written = [[as_written(row[one]) for one in columns] for row in csv.DictReader(file)]
        for row in rows:
            assert list(map(as_shown, row)) in written, (name, row)
