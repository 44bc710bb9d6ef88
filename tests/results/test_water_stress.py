"""The crop water stress index, on frames whose temperatures are known."""

from importlib import import_module

import numpy as np
import pytest

from leaf_mmplugin import apis
from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.segmentation import Leaf, Segmentation
from leaf_mmplugin.results.review import Review

from .reviewing import FIRST, NAMES, SECOND, assert_as_measured, column, painted, write_photos


@pytest.fixture
def job(tmp_path):
    """The leaves are at 24 and 27 degrees, which makes 25 for both together."""
    write_photos(tmp_path)
    celsius = np.full((160, 200), 35.0)
    celsius[FIRST], celsius[SECOND] = 24, 27
    (tmp_path / "frames").mkdir()
    for name in NAMES:
        np.savetxt(tmp_path / f"frames/{name}.csv", celsius, "%.1f", ",")
    sheet = "file;Wet;dry\na;19,5;29.5 °C\nb;NA;30\nc;3.1E+01;30\n"
    (tmp_path / "sheet.csv").write_text(sheet, "utf-8")
    return [
        "measure",
        tmp_path / "masks",
        "--thermal",
        tmp_path / "frames",
        "--out",
        tmp_path / "out",
    ]


def test_two_numbers_hold_for_all_and_outlive_an_edit_and_the_frames(job, leafseg):
    out = job[-1]
    assert leafseg(*job, "--wet-c", 22, "--dry-c", 32)[0] == 0
    assert column(out, "cwsi", image="a") == ["0.2", "0.5"]
    with Review(out) as review:
        review.save(painted(review, "a", FIRST, 0, 0))
    assert column(out, "cwsi", "images") == ["0.5", "0.3", "0.3"]
    (out.parent / "frames/b.csv").unlink()
    assert_as_measured(out)


def test_columns_give_each_photo_its_own_or_a_note(job, leafseg):
    out = job[-1]
    sheet = ["--metadata", out.parent / "sheet.csv"]
    assert leafseg(*job, *sheet, "--wet-c", "wet", "--dry-c", "dry")[0] == 0
    assert column(out, "cwsi", "images") == ["0.55", "", ""]
    _, missing, swapped = column(out, "notes", "images")
    assert "is missing" in missing and "not above" in swapped
    assert_as_measured(out)
    apis.measure(out, out=out.with_name("hot"), wet_c=20, dry_c=24)
    assert "outside 0 to 1" in column(out.with_name("hot"), "notes")[0]


@pytest.mark.parametrize(
    ("wet", "dry", "said"),
    [
        ("30", "30", "must be above --wet-c"),
        ("20", None, "together"),
        ("293", "303", "give -30 to 100"),
        ("damp", "30", "no such column"),
        ("plot", "30", "line 2: `north` in the column `plot` is no temperature"),
    ],
)
def test_references_that_cannot_be_right_stop_the_job(job, leafseg, wet, dry, said):
    (sheet := job[-1].parent / "sheet.csv").write_text("file,plot\na,north\n")
    code, _, error = leafseg(
        *job, "--metadata", sheet, "--wet-c", wet, *["--dry-c", dry] * bool(dry)
    )
    assert code and said in error and not job[-1].exists()


def test_predict_and_the_inferencer_take_them_too(job, tmp_path, monkeypatch):
    class FirstLeaf:
        classes, kind, workers = ("background", "leaf"), "species", 1

        def __call__(self, photos):
            mask = np.zeros((160, 200), np.uint8)
            mask[FIRST] = 1
            scale = photos[0].width // 200
            mask = mask.repeat(scale, 0).repeat(scale, 1)
            box = tuple(scale * edge for edge in (20, 20, 100, 80))
            return [Segmentation(mask, mask, [Leaf(1, 1, None, box)])]

    for name in ("predict", "inferencer"):
        module = import_module(f"leaf_mmplugin.apis.{name}")
        monkeypatch.setattr(module, "choose_pipeline", lambda *_, **__: FirstLeaf())
    options = dict(metadata=tmp_path / "sheet.csv", wet_c="Wet", dry_c=28.5)
    out = apis.predict([tmp_path / "frames"], out=tmp_path / "out", **options).out
    assert column(out, "cwsi") == ["0.5", "", ""]
    results = apis.LeafInferencer(**options)(tmp_path / "frames")
    assert [one.leaves[0]["cwsi"] for one in results] == [0.5, None, None]
    assert results[0].summary["dry"] == "29.5 °C"
    with pytest.raises(UsageError, match="give --metadata"):
        apis.LeafInferencer(wet_c="Wet", dry_c=30)
