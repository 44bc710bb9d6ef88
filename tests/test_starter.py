"""The model in the package."""

import csv
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from leaf_mmplugin.apis import LeafInferencer, measure, predict
from leaf_mmplugin.core.notes import Code
from leaf_mmplugin.core.shipped import STARTER
from leaf_mmplugin.deploy import starter
from leaf_mmplugin.sample.leaves import SPECIES, draw_leaf
from leaf_mmplugin.storage.hub import SAM2_TINY


def test_it_is_at_most_15_mb():
    assert 1e6 < sum(path.stat().st_size for path in STARTER.rglob("*.*")) <= 15e6


@pytest.mark.parametrize(
    ("options", "used", "tolerance"),
    [
        ([], "starter (small network)", 0.01),
        (["--model", "starter"], "starter", 0.02),
    ],
)
def test_predict_measures_a_scan_and_says_what_it_used(options, used, tolerance, leafseg, tmp_path):
    rng, scan, areas = np.random.default_rng(1), np.full((1170, 830, 3), 245.0), []
    for index, species in enumerate(SPECIES[:3]):
        rgb, opacity = draw_leaf(rng, species, 260)
        place = scan[20 + 380 * index :, 80 + 150 * index :][: len(rgb), : rgb.shape[1]]
        place += opacity[..., None] * (rgb - place)
        areas.append(opacity.sum() * (2.54 / 100) ** 2)
    cv2.rectangle(scan, (650, 60), (730, 140), (210, 30, 30), -1)
    Image.fromarray(scan.astype(np.uint8)).save(tmp_path / "scan.jpg", quality=92)
    call = ["predict", tmp_path / "scan.jpg", "--dpi=100", "--out", tmp_path / "out", *options]
    assert leafseg(*call)[0] == 0
    with (tmp_path / "out/leaves.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert [float(row["area_cm2"]) for row in rows] == pytest.approx(areas, tolerance)
    assert {row["model"] for row in rows} == {used}
    assert {row["notes"] for row in rows} == {""}


def test_notes_and_the_method_outlive_measuring_again(tmp_path, monkeypatch):
    def doubting(photo, found):
        leaves = [replace(leaf, doubts=(Code.DISAGREEMENT(),)) for leaf in found.leaves]
        return replace(found, leaves=leaves, doubts=(Code.TOO_SMALL(3),))

    monkeypatch.setattr(starter, "starter_edge", doubting)
    scan = np.full((600, 800, 3), 235, np.uint8)
    cv2.ellipse(scan, (300, 300), (130, 220), 0, 0, 360, (50, 115, 45), -1)
    Image.fromarray(scan).save(tmp_path / "scan.png")
    predict([tmp_path / "scan.png"], out=tmp_path / "out")
    measure(tmp_path / "out", out=tmp_path / "again")
    first, second = ((tmp_path / name / "leaves.csv").read_text() for name in ("out", "again"))
    assert first == second and "starter (small network)" in first
    assert "left out as too small: 3" in (tmp_path / "again/images.csv").read_text()
    assert "two methods disagree" in second


def test_a_blank_page_has_no_leaf():
    model = LeafInferencer()
    for grey in (0, 128, 255):
        assert model(np.full((600, 400, 3), grey, np.uint8)).leaves == []


@pytest.mark.parametrize(
    ("name", "areas"),
    [("A1-01", [116.799, 124.069]), ("A2", [41.427, 43.328, 44.875, 47.558])],
)
def test_real_scans_give_imagejs_areas(real_data, name, areas):
    leaves = LeafInferencer(dpi=100)(real_data / f"scale/scans/{name}.jpeg").leaves
    assert sorted(leaf["area_cm2"] for leaf in leaves) == pytest.approx(areas, 0.01)


def test_a_lesion_drawn_into_a_leaf_becomes_its_part(leafseg, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scan = np.full((400, 600, 3), 240, np.uint8)
    cv2.ellipse(scan, (300, 200), (220, 110), 0, 0, 360, (50, 120, 40), -1)
    Image.fromarray(scan).save("scan.png")
    assert "Sizes are in pixels" in leafseg("predict", "scan.png", "--labelme", "--out=out")[1]
    path = tmp_path / "out/labelme/scan.json"
    content = json.loads(path.read_text())
    square = dict(label="lesion", shape_type="rectangle", points=[[250, 150], [299, 199]])
    path.write_text(json.dumps(content | dict(shapes=[*content["shapes"], square])))
    measure("out/labelme", out="again")
    with (tmp_path / "again/leaves.csv").open() as table:
        [row] = csv.DictReader(table)
    area = np.count_nonzero(scan[..., 0] < 100)
    assert int(row["area_px"]) == pytest.approx(area, 0.002)
    assert float(row["share_lesion_pct"]) == pytest.approx(100 * 50 * 50 / area, 0.002)
    code, _, said = leafseg("convert", "out", "--out=data")
    assert (code, "is a result" in said) == (2, True)


def test_offline_both_missing_files_are_named_on_one_line(capsys):
    LeafInferencer(background="natural")(np.zeros((64, 64, 3), np.uint8))
    [line] = [line for line in capsys.readouterr().err.splitlines() if "downloaded" in line]
    assert "DINOv2 could not" in line and str(SAM2_TINY.own_copy) in line
