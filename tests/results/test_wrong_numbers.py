"""Ordinary files and steps around which a table could get a wrong number."""

import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

from leaf_mmplugin import apis
from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.formats.thermal.temperatures import read_temperatures
from leaf_mmplugin.results import recording
from leaf_mmplugin.results.matching import match_files

from .reviewing import GREEN, column, write_photos


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_photos(tmp_path)


def test_folders_of_one_name_are_two_groups():
    for name, folder in zip("abc", ("wet/rep1", "dry/rep1", "dry/rep2"), strict=True):
        Path("in", folder).mkdir(parents=True)
        shutil.copy(f"photos/{name}.png", Path("in", folder))
    apis.predict("in", out="out", group_by="folder")
    assert column("out", "folder", "groups") == ["dry/rep1", "rep2", "wet/rep1"]


def test_the_true_masks_of_another_folder_are_not_taken():
    true = {name: Path(f"truth/{name}.png") for name in ("day1/a", "day1/b", "day2/a")}
    assert match_files({name: Path(f"day2/{name}.jpg") for name in "ab"}, true) == {"a": "day2/a"}


def test_new_photos_give_new_colours():
    apis.measure("masks", photos="photos", out="out")
    Path("new").mkdir()
    for name in "abc":
        cv2.imwrite(f"new/{name}.png", cv2.imread(f"photos/{name}.png") // 2)
    apis.measure("out", photos="new", out="again")
    assert set(column("again", "mean_green")) == {str(GREEN[1] / 2)}


def test_a_photo_that_runs_out_of_memory_fails_alone(monkeypatch):
    write = recording.write_overlay

    def greedy(path, measured):
        if path.stem == "b":
            raise MemoryError
        write(path, measured)

    monkeypatch.setattr(recording, "write_overlay", greedy)
    outcome = apis.measure("masks", out="out")
    assert outcome.photos == 2 and "not enough memory" in outcome.failures[0]


@pytest.mark.parametrize(
    "title", ["Units = Temperature (F)", "Temp [F]", "deg F", "degF", "ºF", "℉"]
)
def test_fahrenheit_is_converted_where_a_title_names_it_and_else_refused(title):
    celsius = np.linspace(20, 30, 400).reshape(20, 20)
    np.savetxt(
        "a.csv", celsius * 1.8 + 32, "%.3f", ",", header=title, comments="", encoding="utf-8"
    )
    assert read_temperatures(Path("a.csv")) == pytest.approx(celsius, abs=0.001)
    np.savetxt("a.csv", celsius * 1.8 + 32, "%.3f", ",")
    with pytest.raises(InputError, match="If it is in °F"):
        read_temperatures(Path("a.csv"))
    np.savetxt("a.csv", celsius + 40, "%.3f", ",", header="Unit: °C", comments="", encoding="utf-8")
    assert read_temperatures(Path("a.csv")) == pytest.approx(celsius + 40, abs=0.001)
