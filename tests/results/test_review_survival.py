"""A review is the user's work: no kill, full disk or later command may lose it."""

import errno
import json
import shutil
import sqlite3
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from leaf_mmplugin import apis
from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.regions import leaf_boxes, number_leaves
from leaf_mmplugin.core.segmentation import Leaf, Segmentation
from leaf_mmplugin.formats.masks.png import write_mask
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.results.folder import RESULT
from leaf_mmplugin.results.review import NotSaved, Review
from leaf_mmplugin.sample.radiometric import Camera
from leaf_mmplugin.storage.ledger import Ledger
from leaf_mmplugin.storage.output import new_folder

from .reviewing import (
    FREE,
    NAMES,
    assert_as_measured,
    column,
    painted,
    seen,
    stored,
    table,
    write_photos,
)

KILLED = """
import os, sys
from reviewing import *
from leaf_mmplugin.results.review import Review
from leaf_mmplugin.storage.ledger import Ledger
review, put = Review(sys.argv[1]), Ledger.put
review.accept(seen(review, "b"))
Ledger.put = lambda *a: os._exit(9) if "objects" in a[2].parts else put(*a)
review.save(painted(review, "a", FREE))
"""


class Model:
    """Finds what is green, less `shrink` pixels at the top, and calls it by its last class."""

    workers = 1

    def __init__(self, classes=("leaf",), kind="species", shrink=0):
        self.classes, self.kind, self.shrink = ["background", *classes], kind, shrink

    def __call__(self, photos):
        return [self.segment(photo.pixels()) for photo in photos]

    def segment(self, pixels):
        class_id = len(self.classes) - 1
        mask = (pixels[..., 0] < 100) * np.uint8(class_id)
        mask[: 20 + self.shrink] = 0
        objects = number_leaves(mask)
        leaves = [Leaf(n, class_id, 0.75, box) for n, box in leaf_boxes(objects).items()]
        return Segmentation(mask, objects, leaves)


@pytest.fixture
def predict(tmp_path, monkeypatch):
    def run(model, photos=tmp_path / "photos", **options):
        module = import_module("leaf_mmplugin.apis.predict")
        monkeypatch.setattr(module, "choose_pipeline", lambda *_, **__: model)
        return apis.predict([photos], out=tmp_path / "out", **dict(overwrite=True) | options)

    write_photos(tmp_path)
    return run


@pytest.fixture
def out(predict):
    return predict(Model()).out


@pytest.fixture
def reviewed(out):
    with Review(out) as review:
        review.save(painted(review, "a", FREE))
        review.accept(seen(review, "b"))
    return out


def test_a_kill_between_the_two_masks_is_mended_by_the_next_command(out):
    killed = subprocess.run([sys.executable, "-c", KILLED, out], cwd=Path(__file__).parent)
    assert killed.returncode == 9 and len(table(out)) == 6
    assert_as_measured(out)
    assert column(out, "score", image="a") == ["0.75", "0.75", ""]
    assert column(out, "reviewed", "images") == ["True", "True", "False"]
    assert (stored(out, "a", "objects")[FREE] == 3).all()
    assert not [*out.glob("earlier_*"), *out.glob(".unfinished")]


def test_other_commands_see_the_saved_state_while_the_review_is_open(out):
    with Review(out) as review:
        review.save(painted(review, "a", FREE, review.add_class("oak")))
        review.set_scale(seen(review, "b"), (0, 0), (10, 0), 1)
        apis.measure(out, out=out.with_name("meanwhile"))
        assert review.is_pending
    assert table(out.with_name("meanwhile")) == table(out)


def test_a_disk_that_fills_at_any_point_loses_nothing_that_was_saved(out, monkeypatch):
    room, replace = 0, Path.replace

    def replace_if_room(path, target):
        nonlocal room
        if (room := room - 1) < 0:
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(path, target)

    areas, refused = [], 0
    with Review(out) as review:
        for writes in range(16):
            room, area = writes, 50 * (writes + 1)
            state = painted(review, "a", np.s_[100 : 101 + writes, 20:70])
            with monkeypatch.context() as patch:
                patch.setattr(Path, "replace", replace_if_room)
                try:
                    review.save(state)
                    areas = [area]
                    review.refresh()
                except NotSaved as error:
                    refused += "the disk is full" in str(error)
            assert [row["area_px"] for row in review.load("a").leaves[2:]] == areas
    assert refused > 8 and column(out, "area_px", image="a")[2] == "800"
    assert not list(out.glob("earlier_*"))
    assert_as_measured(out)


def test_a_full_database_takes_none_of_several_decisions(out, monkeypatch):
    def connect(*arguments, connect=sqlite3.connect, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    with Review(out) as review, monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", connect)
        with pytest.raises(NotSaved, match="the disk is full"):
            review.accept(seen(review, *NAMES))
        assert not any(photo.reviewed for photo in review.photos())


def test_a_read_only_result_can_be_looked_at(reviewed, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr("filelock.FileLock.acquire", refuse)
    with Review(reviewed) as review:
        assert len(review.load("a").leaves) == 3
        with pytest.raises(NotSaved, match="Read-only file system"):
            review.accept(seen(review, "c"))


def test_no_other_job_takes_a_review_for_an_earlier_result(reviewed):
    with pytest.raises(UsageError, match="holds a review"):
        apis.measure(reviewed.with_name("masks"), out=reviewed, overwrite=True)
    # As a release that knows of no reviews claims its folder.
    with (
        pytest.raises(UsageError, match="reviewed result"),
        new_folder(reviewed, RESULT, overwrite=True),
    ):
        pass


def test_a_model_with_other_classes_updates_only_what_was_not_reviewed(reviewed, predict):
    with Review(reviewed) as review:
        review.set_scale(seen(review, "c"), (0, 0), (20, 0), 1)
    predict(Model(["elm", "oak"], shrink=10), px_per_cm=10)
    assert column(reviewed, "area_cm2", "images") == ["92.0", "72.0", "16.0"]
    assert column(reviewed, "class") == ["leaf"] * 5 + ["oak"] * 2
    assert [stored(reviewed, name).max() for name in NAMES] == [3, 3, 2]
    assert_as_measured(reviewed)
    with Review(reviewed) as review:
        assert not review.is_pending
        review.restore(seen(review, "a"))
    assert column(reviewed, "area_cm2", image="a") == ["48.0", "24.0"]
    assert stored(reviewed, "a").max() == 3


def test_an_update_keeps_the_settings_that_are_not_given_again(predict, tmp_path):
    (tmp_path / "sheet.csv").write_text("image,plot\na,1\nb,1\nc,2\n")
    (tmp_path / "thermal").mkdir()
    for name in NAMES:
        photo = Image.open(tmp_path / f"photos/{name}.png").crop((0, 0, 200, 150))
        photo.save(tmp_path / f"photos/{name}.png")  # in the thermal camera's proportions
        Camera().write(tmp_path / f"thermal/{name}.jpg", np.array(photo), np.full((150, 200), 22.0))
    settings = dict(metadata=tmp_path / "sheet.csv", group_by="plot", find="plants", px_per_cm=10)
    settings |= dict(thermal=tmp_path / "thermal", emissivity=0.6, wet_c=15, dry_c=35)
    out = predict(Model(["plant"], "cover"), **settings).out
    with Review(out) as review:
        review.accept(seen(review, "a"))
    before = [table(out, name) for name in ("leaves", "images", "groups")]
    assert before[1][2]["cwsi"] and before[1][2]["area_cm2"]
    predict(Model(["plant"], "cover"))
    assert [table(out, name) for name in ("leaves", "images", "groups")] == before


def test_a_job_that_is_killed_as_it_replaces_the_files_loses_no_review(
    reviewed, predict, monkeypatch
):
    make_way = Ledger.make_way
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(
            Ledger, "make_way", lambda *a: 1 / 0 if "overlays" in a[1].parts else make_way(*a)
        )
        predict(Model(shrink=10))
    assert not (reviewed / "masks/b.png").exists()
    predict(Model(shrink=20))
    assert column(reviewed, "area_px", "images") == ["9200", "7200", "5600"]


def test_reviewed_photos_stay_when_they_are_renamed_lost_or_not_given(reviewed, predict, tmp_path):
    (tmp_path / "photos/a.png").rename(tmp_path / "photos/z.png")
    (tmp_path / "photos/b.png").rename(tmp_path / "b.away")
    predict(Model(shrink=10), px_per_cm=10)
    rows = {row["image"]: (row["area_px"], row["area_cm2"]) for row in table(reviewed, "images")}
    assert rows == dict(a=("9200", "92.0"), b=("7200", ""), c=("6400", "64.0"))
    (tmp_path / "b.away").rename(tmp_path / "photos/b.png")
    with Review(reviewed) as review:
        assert review.load("b").photo


def test_what_cannot_be_joined_with_a_review_is_refused(reviewed, predict, tmp_path):
    before = table(reviewed)
    with pytest.raises(UsageError, match="a row for each leaf"):
        predict(Model(["plant"], "cover"), find="plants")
    write_photos(tmp_path, ["c", "b", "a"])
    with pytest.raises(UsageError, match="not the photo that was reviewed as a"):
        predict(Model())
    assert table(reviewed) == before


def test_the_reviews_that_measure_has_carried_over_are_kept_too(reviewed, predict):
    shutil.move(reviewed, first := reviewed.with_name("first"))
    apis.measure(first, out=reviewed)
    predict(Model(shrink=10))
    assert column(reviewed, "area_px", "images") == ["9200", "7200", "6400"]


def test_plants_that_share_a_class_keep_a_row_each(predict):
    out = predict(Model(["plant"], "cover"), find="plants", labelme=True).out
    assert column(out, "leaf_count", "images") == ["2"] * 3
    assert column(out, "x_px", image="a") == ["60", "150"]
    assert_as_measured(out)
    outlines = json.loads((out / "labelme/b.json").read_text())
    corners = [[20, 100], [69, 100], [69, 139], [20, 139]]
    outlines["shapes"].append(outlines["shapes"][0] | dict(points=corners, group_id=None))
    (out / "labelme/b.json").write_text(json.dumps(outlines))
    apis.measure(out / "labelme", out=out.with_name("outlined"))
    assert column(out.with_name("outlined"), "leaf_count", "images") == ["2", "3", "2"]
    mask = stored(out, "a")
    mask[FREE] = 1
    write_mask(out / "masks/a.png", mask)
    apis.measure(out, out=out.with_name("painted"))
    assert column(out.with_name("painted"), "area_px", image="a") == ["4800", "2400", "2000"]


def test_a_result_remembers_that_each_photo_is_of_one_leaf(out, predict):
    for find in ("main-leaf", "leaves"):
        apis.measure(predict(Model(), find=find).out, out=out.with_name(find))
        with Review(out.with_name(find)) as review:
            assert review.main_leaf == (find == "main-leaf")


def test_a_data_set_has_the_reviewed_photos_and_says_who_labelled_them(out, tmp_path):
    with pytest.raises(UsageError, match="no photo is reviewed"):
        apis.convert(out, out=tmp_path / "data")
    with Review(out) as review:
        review.add_class("lesion", part=True)
        review.save(painted(review, "a", FREE, review.add_class("oak")))
        review.accept(seen(review, "b", "c"))
        review.exclude(seen(review, "c"), "blurred")
        apis.convert(out, out=tmp_path / "data")
    data = VocFolder(tmp_path / "data")
    assert data.classes == ["background", "leaf", "oak"]
    mask, objects = data.sample("a").read_labels()
    assert (mask[FREE] == 2).all() and (objects == stored(out, "a", "objects")).all()
    assert table(data.root, "label_origins") == [
        dict(image="a", labels="corrected by a person"),
        dict(image="b", labels="model-labelled and accepted"),
    ]
