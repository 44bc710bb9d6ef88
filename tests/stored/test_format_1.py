"""What users stored in format 1 opens whole.

format_1/ was written by release 0.1.0 from four drawn photos, and must never be written anew.
"""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from leaf_mmplugin import apis
from leaf_mmplugin.core.regions import best_overlaps
from leaf_mmplugin.results.folder import ResultFolder


@pytest.fixture(params=["ours", "public"])
def trial(request, tmp_path, monkeypatch):
    source = Path(__file__).with_name("format_1")
    if request.param == "public":
        source = request.getfixturevalue("real_data").with_name("stored") / "fd57506"
    monkeypatch.chdir(tmp_path)
    for path in filter(Path.is_file, source.rglob("*")):  # without their read-only flags
        copy = "moved" / path.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return Path("moved")


def table(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_data_set_is_sound_and_converts_to_itself(trial):
    checked = apis.check(trial / "data")
    assert (checked.problems, checked.data.kind) == ([], "parts")
    assert checked.data.classes == ["background", "leaf", "lesion"]
    again = apis.convert(trial / "data", out="again").data
    for split in ("train", "val"):
        for old, new in zip(checked.data.samples(split), again.samples(split), strict=True):
            assert old.name == new.name
            assert np.array_equal(Image.open(old.mask), new.read_labels()[0])


def test_the_model_gives_the_stored_masks_with_its_int8_copy(trial, capsys):
    results = apis.LeafInferencer(trial / "model", device="cpu")(trial / "data/JPEGImages")
    assert "damaged" not in capsys.readouterr().err
    assert len(results) >= 4
    for result in results:
        mask, objects = (
            np.array(Image.open(trial / "result" / folder / f"{result.name}.png"))
            for folder in ("masks", "objects")
        )
        assert np.mean(result.mask == mask) > 0.998  # processors round differently
        # The leaves are the same, although they are now numbered in reading order.
        assert result.objects.max() == objects.max()
        assert best_overlaps(result.objects, objects)[2].sum() > 0.99 * np.count_nonzero(objects)


@pytest.mark.parametrize("source", ["result", "result/labelme"])
def test_the_result_gives_its_rows_again_and_finds_its_photos(trial, source):
    apis.measure(trial / source, out="again")
    for name in ("leaves.csv", "images.csv"):
        for old, new in zip(table(trial / "result" / name), table(f"again/{name}"), strict=True):
            assert {column: new[column] for column in old} == old
    again = ResultFolder(Path("again"))
    for entry in again.entries():
        assert again.source(entry, "photo").samefile(trial / f"data/JPEGImages/{entry.name}.jpg")


def test_overwrite_moves_the_earlier_files_aside_as_none_has_a_hash(trial):
    before = (trial / "result/leaves.csv").read_bytes()
    apis.measure(trial / "data", out=trial / "result", overwrite=True)
    assert (trial / "result/earlier_1/leaves.csv").read_bytes() == before
    assert not (trial / "result/labelme").exists()
