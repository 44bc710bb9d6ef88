"""`predict` on made radiometric pairs, around a stand-in that takes what is green for a plant."""

import csv
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from leaf_mmplugin.apis import measure, predict
from leaf_mmplugin.core.regions import leaf_boxes, number_leaves
from leaf_mmplugin.core.segmentation import Leaf, Segmentation
from leaf_mmplugin.deploy.starter import starter_pipeline
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.pipeline import Pipeline
from leaf_mmplugin.inference.thermal_pair import with_thermal_pairs
from leaf_mmplugin.sample.radiometric import Camera

GREEN, SOIL, PAPER = (50, 150, 40), (130, 100, 80), (225, 225, 225)
LEAF_C, SOIL_C = 24.0, 38.0
CAMERA = Camera()
MISPLACED = "the outline does not follow the thermal edges"


def green_things(photos, _):
    results = []
    for photo in photos:
        red, green, blue = np.moveaxis(photo.pixels().astype(int), 2, 0)
        mask = (2 * green - red - blue > 100).astype(np.uint8)
        objects = number_leaves(mask, 20)
        leaves = [Leaf(number, 1, None, box) for number, box in leaf_boxes(objects).items()]
        results.append(Segmentation(mask, objects, leaves, "green"))
    return results


GREEN_THINGS = Pipeline(["background", "plant"], "cover", green_things)


def use(monkeypatch, pipeline):
    module = import_module("leaf_mmplugin.apis.predict")
    monkeypatch.setattr(module, "choose_pipeline", lambda *_, **__: with_thermal_pairs(pipeline))


@pytest.fixture(autouse=True)
def stand_in(monkeypatch, tmp_path):
    use(monkeypatch, GREEN_THINGS)
    monkeypatch.chdir(tmp_path)


def rosette(x=330, y=220, radius=120):
    rows, columns = np.ogrid[-y : 480 - y, -x : 640 - x]
    lobes = 0.75 + 0.25 * np.cos(5 * np.arctan2(rows, columns))
    return np.hypot(rows, columns) < radius * lobes


def write(plant, camera=CAMERA, celsius=None, surface=SOIL, **options):
    picture = np.where(plant[..., None], GREEN, surface).astype(np.uint8)
    celsius = np.where(plant, LEAF_C, SOIL_C) if celsius is None else celsius
    return camera.write(Path("pair.jpg"), picture, celsius, **options)


def table(name="out/leaves.csv"):
    with Path(name).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def rows_of(path):
    predict([path], out="out", overwrite=True)
    return table()


@pytest.mark.parametrize(
    ("camera", "leaf_c", "orientation"),
    [
        (CAMERA, LEAF_C, 1),
        (Camera(blur=0), LEAF_C, 3),
        (Camera(blur=2.5, ratio=1.63, offset=(-9, -46)), LEAF_C, 6),
        (Camera(size=(80, 60), ratio=1.16, offset=(-30, 21)), LEAF_C, 8),
        (Camera(parallax=(0, 3)), LEAF_C, 1),
        (CAMERA, SOIL_C + 8, 1),
    ],
)
def test_the_canopy_mean_is_within_a_tenth_of_a_degree(camera, leaf_c, orientation):
    plant = rosette()
    soil = SOIL_C + 2 * np.sin(np.arange(640) / 25)
    celsius = np.where(plant, leaf_c, soil)
    celsius[340:, :200] = leaf_c - 3  # wet soil, which the temperatures alone would take for leaf
    [row] = rows_of(write(plant, camera, celsius, orientation=orientation))
    [whole] = table("out/images.csv")
    for one in (row, whole):
        assert float(one["temp_mean_c"]) == pytest.approx(leaf_c, abs=0.1)
        assert float(one["temp_max_c"]) - float(one["temp_min_c"]) < 0.7
        assert (one["notes"], one["model"]) == ("", "starter (visible, green)")
    cover = 100 * plant.mean() * camera.ratio**2
    assert float(whole["cover_pct"]) == pytest.approx(cover, rel=0.01)
    assert [float(row[f"mean_{name}"]) for name in ("red", "green", "blue")] == pytest.approx(
        GREEN, abs=3
    )


def test_the_starter_finds_the_leaves_of_a_pair(monkeypatch):
    use(monkeypatch, starter_pipeline("leaves"))
    leaves = np.zeros((480, 640), np.uint8)
    for value, x in ((1, 240), (2, 440)):
        cv2.ellipse(leaves, (x, 220), (50, 110), 15, 0, 360, value, -1)
    rows = rows_of(write(leaves > 0, celsius=np.array([35, 22, 27])[leaves], surface=PAPER))
    assert [float(row["temp_mean_c"]) for row in rows] == pytest.approx([22, 27], abs=0.1)


def test_a_result_keeps_its_rule_and_a_users_mask_counts_every_pixel():
    [first] = rows_of(write(rosette()))
    measure(Path("out"), out="again")
    assert table("again/leaves.csv") == [first]
    Image.fromarray(255 * (np.asarray(Image.open("out/masks/pair.png")) > 0).astype("u1")).save(
        "drawn.png"
    )
    measure(Path("drawn.png"), thermal=Path("pair.jpg"), out="own")
    [own] = table("own/leaves.csv")
    assert own["area_px"] == first["area_px"]
    assert float(own["temp_mean_c"]) > LEAF_C + 0.5


def test_a_plant_without_a_pure_pixel_has_an_area_and_no_temperature():
    plant = rosette(radius=90)
    plant[100:340, 160:166] = True
    plant |= np.hypot(*np.ogrid[-300:180, -500:140]) < 11
    blade, large, small = sorted(rows_of(write(plant)), key=lambda row: "no t" not in row["notes"])
    assert float(blade["area_px"]) == pytest.approx(6 * 240 * 0.7**2, rel=0.1)
    assert not any(value for column, value in blade.items() if column.startswith("temp_"))
    assert blade["notes"].startswith("no temperature")
    assert (large["notes"], small["notes"]) == ("", "few thermal pixels see only leaf")


def overlay_is_green():
    red, green, _ = np.asarray(Image.open("out/overlays/pair.jpg"), int)[200, 320]
    return green > red + 50


@pytest.mark.parametrize("parallax", [(0, 10), (-25, 20), (150, 0)])
def test_parallax_is_noted_and_shown_on_the_temperatures(parallax):
    rows_of(write(rosette()))
    assert overlay_is_green()
    [row] = rows_of(write(rosette(), replace(CAMERA, parallax=parallax)))
    assert MISPLACED in row["notes"]
    assert not overlay_is_green()


def test_only_the_plant_that_is_out_of_place_is_noted():
    low, tall = rosette(230, 200, 80), rosette(450, 240, 70)
    celsius = np.where(low | np.roll(tall, 15, axis=0), LEAF_C, SOIL_C)
    assert [row["notes"] for row in rows_of(write(low | tall, celsius=celsius))] == ["", MISPLACED]


def test_a_closed_canopy_and_an_even_view_need_no_note():
    patchy = LEAF_C + np.sin(np.arange(640) / 9) * np.ones((480, 1))
    for plant, celsius in ((np.ones((480, 640), bool), patchy), (rosette(), 0 * patchy + LEAF_C)):
        [row] = rows_of(write(plant, celsius=celsius))
        assert (float(row["temp_mean_c"]), row["notes"]) == (pytest.approx(LEAF_C, abs=0.1), "")


def test_a_picture_of_part_of_the_thermal_view_is_noted():
    [row] = rows_of(write(rosette(x=600), Camera(offset=(200, 0))))
    assert float(row["temp_mean_c"]) == pytest.approx(LEAF_C, abs=0.1)
    assert row["notes"] == "the visible picture covers only part of the thermal view"


def test_temperatures_alone_are_refused_and_photos_pass():
    celsius = np.where(rosette(), LEAF_C, SOIL_C)
    CAMERA.write(Path("in/flir.jpg"), None, celsius)
    Image.fromarray(CAMERA.sense(celsius)).save("in/frame.tif")
    np.savetxt("table.csv", CAMERA.sense(celsius), "%.2f", ",")
    Image.fromarray(np.where(rosette()[..., None], GREEN, SOIL).astype("u1")).save("in/photo.png")
    outcome = predict([Path("in"), Path("table.csv")], out="out")
    assert len(outcome.failures) == 3
    assert all("no visible picture" in one and "--model" in one for one in outcome.failures)
    [row] = table()
    assert (row["model"], int(row["area_px"])) == ("starter (green)", rosette().sum())


def test_a_real_close_up_with_parallax_is_noted(real_data):
    def bright_things(photos, _):  # the plant is overexposed, on black cloth
        mask = (photos[0].pixels().min(axis=2) > 140).astype(np.uint8)
        return [Segmentation(mask, mask, [Leaf(1, 1, None, leaf_boxes(mask)[1])])]

    pipeline = with_thermal_pairs(replace(GREEN_THINGS, outliner=bright_things))
    [found] = pipeline([Photo(real_data / "thermal/plantcv/FLIR_test.jpg")])
    assert found.leaves[0].doubts == (MISPLACED,)
