"""`predict` and `LeafInferencer` around a stand-in model, which thresholds colours."""

import csv
import json
import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from leaf_mmplugin.apis import LeafInferencer, inferencer, measure, predict
from leaf_mmplugin.core.errors import InputError, UsageError
from leaf_mmplugin.core.regions import leaf_boxes, number_leaves
from leaf_mmplugin.core.segmentation import Leaf, Segmentation

GREEN, BROWN, RED = (40, 150, 30), (120, 80, 20), (220, 30, 30)


class Threshold:
    """All that has little blue is leaf, and lesion where it is redder than green."""

    classes = ("background", "leaf", "lesion")
    kind, workers = "parts", 2

    def __call__(self, photos):
        return [self.segment(photo.pixels()) for photo in photos]

    def segment(self, pixels):
        mask = ((pixels[..., 2] < 110) * (1 + (pixels[..., 0] > pixels[..., 1]))).astype(np.uint8)
        objects = number_leaves(mask)
        boxes = leaf_boxes(objects)
        return Segmentation(mask, objects, [Leaf(n, 1, 1 / n - 0.1, boxes[n]) for n in boxes])


@pytest.fixture(autouse=True)
def stand_in(monkeypatch, tmp_path):
    for module in (import_module("leaf_mmplugin.apis.predict"), inferencer):
        monkeypatch.setattr(module, "choose_pipeline", lambda *_, **__: Threshold())
    monkeypatch.chdir(tmp_path)


def scene():
    """A leaf of 6000 px with a hole and a lesion of 600, and one of 1200 px at the edge."""
    pixels = np.full((160, 240, 3), 235, np.uint8)
    pixels[20:84, 20:120] = pixels[130:160, 150:190] = GREEN
    pixels[30:50, 30:50] = 235
    pixels[50:70, 70:100] = BROWN
    return pixels


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "photos"
    (folder / "wet").mkdir(parents=True)
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2024:06:01 09:30:00"
    Image.fromarray(scene()).save(folder / "wet" / "叶 (1).png", exif=exif.tobytes())
    Image.new("RGB", (60, 40), "white").save(folder / "bare.jpg", dpi=(300, 300))
    return folder


def table(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_the_rows_and_files_of_a_job(leafseg, photos, tmp_path):
    (tmp_path / "plots.csv").write_text("file,plot,class\n叶 (1).png,=1+1,-3\n", "utf-8")
    code, printed, _ = leafseg(
        "predict", photos, "--model=m", "--out=out", "--px-per-cm=10", "--metadata=plots.csv"
    )
    assert (code, "no leaf (1)" in printed) == (0, True)
    first, second = table("out/leaves.csv")
    expected = dict(image="wet/叶 (1)", leaf="1", score="0.9", area_px="6000", area_cm2="60.0")
    expected |= dict(share_lesion_pct="10.0", folder="wet", captured="2024-06-01T09:30:00")
    expected |= dict(model="m", temp_mean_c="", notes="", plot="'=1+1", sheet_class="-3")
    assert first | expected == first
    assert second["notes"] == "low confidence; cut off"
    bare, wet = table("out/images.csv")
    assert (bare["leaf_count"], bare["notes"], wet["area_cm2"]) == ("0", "no leaf", "72.0")
    assert not np.asarray(Image.open("out/masks/bare.png")).any()
    assert np.bincount(np.ravel(Image.open("out/objects/wet/叶 (1).png")))[1:].tolist() == [
        6000,
        1200,
    ]


def test_python_gets_the_values_of_the_command(photos):
    predict([photos], model="m", out="out", dpi=254)
    model = LeafInferencer("m", dpi=254)
    bare, wet = model(photos)
    as_text = [{k: "" if v is None else str(v) for k, v in row.items()} for row in wet.leaves]
    assert (as_text, bare.leaves) == (table("out/leaves.csv"), [])
    from_array, from_path = model([scene(), str(photos / "wet" / "叶 (1).png")])
    assert from_array.leaves[0]["area_cm2"] == from_path.leaves[0]["area_cm2"] == 0.6
    assert np.array_equal(model(scene()).mask, Image.open("out/masks/wet/叶 (1).png"))
    assert from_path.overlay(120).shape == (80, 120, 3)


def test_many_photos_come_back_in_their_order():
    widths = range(400, 130, -30)
    results = LeafInferencer("m")([np.tile(scene(), (1, 2, 1))[:, :width] for width in widths])
    assert [result.mask.shape[1] for result in results] == list(widths)


def test_bad_photos_are_named_and_the_rest_finish(leafseg, photos):
    (photos / "empty.jpg").touch()
    (photos / "cut.png").write_bytes((photos / "wet" / "叶 (1).png").read_bytes()[:-200])
    code, _, errors = leafseg("predict", photos, "--model=m", "--out=out")
    assert (code, "empty.jpg" in errors, "cut.png" in errors) == (1, True, True)
    failed = [row["image"] for row in table("out/images.csv") if row["notes"].startswith("failed")]
    assert (failed, len(table("out/leaves.csv"))) == (["cut", "empty"], 2)


def test_a_result_is_replaced_only_when_asked_and_users_files_stay(photos):
    out = photos / "out"
    predict([photos], model="m", out=out)
    (out / "masks" / "mine.png").write_text("keep")
    with pytest.raises(UsageError, match="--overwrite"):
        predict([photos], model="m", out=out)
    (photos / "bare.jpg").write_text("spoilt")
    with pytest.raises(InputError, match="Nothing could be measured"):
        predict([photos / "bare.jpg"], model="m", out=out, overwrite=True)
    assert len(table(out / "images.csv")) == 2
    (photos / "bare.jpg").unlink()
    assert predict([photos], model="m", out=out, overwrite=True).photos == 1
    assert sorted(path.name for path in (out / "masks").iterdir()) == ["mine.png", "wet"]
    assert [path.name for path in out.glob(".*")] == [".leafseg-files.jsonl"]


def test_the_marker_gives_the_scale_and_a_photo_without_one_says_so(photos):
    pixels = scene()
    pixels[20:60, 160:200] = RED
    Image.fromarray(pixels).save(photos / "marked.png")
    predict([photos], model="m", out="out", marker="red", marker_cm=2)
    rows = [(row["area_cm2"], row["scale"]) for row in table("out/leaves.csv")]
    found, missing = "red marker of 2 cm", "none: no marker found"
    assert rows == [("15.0", found), ("3.0", found), ("", missing), ("", missing)]


def test_measuring_a_result_gives_its_tables_again_even_without_the_photos(photos, tmp_path):
    celsius = np.random.default_rng(0).normal(25, 2, (80, 120)).astype(np.float32)
    Image.fromarray(celsius).save(tmp_path / "frame.tif")
    (tmp_path / "plots.csv").write_text("file,plot\n叶 (1),7\n", "utf-8")
    predict([photos], model="m", out="out", dpi=100, thermal="frame.tif", metadata="plots.csv")
    assert float(table("out/leaves.csv")[1]["temp_max_c"]) == pytest.approx(
        celsius[65:, 75:95].max()
    )
    measure("out", out="again")
    photos.rename("moved")
    (tmp_path / "frame.tif").unlink()
    measure("out", out="without")
    for name in ("leaves.csv", "images.csv"):
        assert table(f"out/{name}") == table(f"again/{name}") == table(f"without/{name}")


def test_a_thermal_file_goes_straight_in(tmp_path):
    celsius = np.full((40, 60), 30.0)
    celsius[10:30, 10:40] = 24.5
    np.savetxt(tmp_path / "frame.csv", celsius, "%.1f", ";")
    [leaf] = LeafInferencer("m")("frame.csv").leaves
    assert (leaf["area_px"], leaf["temp_mean_c"], leaf["mean_red"]) == (600, 24.5, None)


def test_a_labelme_file_can_be_corrected_and_measured(photos, tmp_path):
    predict([photos], model="m", out="out", px_per_cm=10, labelme=True)
    measure("out/labelme", out="same")
    name = "masks/wet/叶 (1).png"
    assert np.array_equal(Image.open(f"same/{name}"), Image.open(f"out/{name}"))
    path = tmp_path / "out/labelme/wet/叶 (1).json"
    content = json.loads(path.read_text())
    assert (path.parent / content["imagePath"]).samefile(photos / "wet" / "叶 (1).png")
    content["shapes"] = [shape for shape in content["shapes"] if shape["label"] != "lesion"]
    path.write_text(json.dumps(content))
    os.utime(path, (0, 0))
    measure("out/labelme", out="corrected")
    rows = [(row["area_cm2"], row["share_lesion_pct"]) for row in table("corrected/leaves.csv")]
    assert rows == [("60.0", "0.0"), ("12.0", "0.0")]
    with pytest.raises(UsageError, match="was changed"):
        predict([photos], model="m", out="out", overwrite=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--model=m", "--dpi=300", "--px-per-cm=5"], "only one"),
        (["--model=m", "--dpi=0"], "--dpi 0"),
        (["--model=m", "--marker=red"], "--marker-cm"),
        (["--model=m", "missing.jpg"], "no such file"),
    ],
)
def test_a_wrong_call_writes_nothing(leafseg, photos, tmp_path, arguments, message):
    code, _, errors = leafseg("predict", photos, "--out=out", *arguments)
    assert (code, message in errors, (tmp_path / "out").exists()) == (2, True, False)


def test_heavy_libraries_stay_unloaded():
    script = (
        "import sys; from leaf_mmplugin.apis import predict, measure;"
        "print({'torch', 'mmseg', 'matplotlib', 'skimage', 'tifffile', 'pypdfium2'}"
        " & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize("name", ["scans.tif", "scans.pdf"])
def test_each_page_is_a_photo_of_its_own(tmp_path, monkeypatch, name):
    pages = [Image.fromarray(scene()), Image.fromarray(scene()[:100])]
    pages[0].save(name, save_all=True, append_images=pages[1:], dpi=(254, 254))
    (tmp_path / "plots.csv").write_text("image,plot\nscans_p2,b\nscans_p1,a\n")
    job = dict(model="m", out="out", dpi="header", metadata="plots.csv", labelme=True)
    seen, segment = [], Threshold.segment

    def stop_at_the_second(self, pixels):
        seen.append(len(pixels))
        if seen == [160, 100]:
            raise KeyboardInterrupt
        return segment(self, pixels)

    with monkeypatch.context() as patch:
        for field, value in dict(segment=stop_at_the_second, workers=1).items():
            patch.setattr(Threshold, field, value)
        with pytest.raises(KeyboardInterrupt):
            predict([name], **job)
        predict([name], resume=True, **job)
    assert seen == [160, 100, 100]
    rows = table("out/images.csv")
    assert [(row["image"], row["plot"]) for row in rows] == [("scans_p1", "a"), ("scans_p2", "b")]
    assert [float(row["area_cm2"]) for row in rows] == pytest.approx([0.72, 0.6], rel=0.02)
    assert measure("out/labelme", out="outlined").photos == 2
    measure("out", out="again")
    assert table("again/leaves.csv") == table("out/leaves.csv")
    first, second = LeafInferencer("m")(name)
    assert (first.name, second.page, second.overlay(120).shape) == ("scans_p1", 2, (50, 120, 3))


def scan(name, dpi, size=(160, 240), **tags):
    """A leaf of 60 x 100 pixels."""
    pixels, exif = np.full((*size, 3), 235, np.uint8), Image.Exif()
    pixels[20:80, 20:120] = GREEN
    exif.update({ExifTags.Base[tag]: value for tag, value in tags.items()})
    Image.fromarray(pixels).save(name, dpi=np.broadcast_to(dpi, 2).tolist(), exif=exif.tobytes())
    return name


def dpi_used(result):
    area = result.summary["area_cm2"]
    return area and round(2.54 * (result.summary["area_px"] / area) ** 0.5)


@pytest.mark.parametrize(
    ("headers", "given", "used", "note"),
    [
        ([300, 400], 300, [300, None], "no area: header says 400 dpi"),
        ([72, 400], 300, [300, None], "no area: header says 400 dpi"),
        ([400], 300, [None], "no area: header says 400 dpi"),
        ([400, 400], 300, [300, 300], "header says 400 dpi"),
        ([72, 96], 300, [300, 300], None),
        ([(300, 1200)], 300, [600], None),
        ([(200, 800)] * 2, 300, [None, None], "no area: header says 200 x 800 dpi"),
        ([300, 400, 72], "header", [300, 400, None], "no dpi in header"),
    ],
)
@pytest.mark.parametrize("suffix", ["png", "jpg", "tif"])
def test_dpi_is_checked_against_the_headers(suffix, headers, given, used, note):
    files = [scan(f"{number}.{suffix}", dpi) for number, dpi in enumerate(headers)]
    results = LeafInferencer("m", dpi=given)(files)
    assert ([*map(dpi_used, results)], results[-1].summary["notes"]) == (used, note)
    predict(files, model="m", out="out", dpi=given)
    assert [row["scale"] for row in table("out/images.csv")] == [
        result.summary["scale"] for result in results
    ]


def test_a_whole_sheet_shows_which_resolution_is_right_and_a_cameras_means_nothing():
    model, a4_at_100 = LeafInferencer("m", dpi=100), (1169, 827)
    assert dpi_used(model(scan("resized.png", 300, a4_at_100))) == 100
    by_camera = model(scan("camera.jpg", 350, Make="SONY"))
    assert (dpi_used(by_camera), by_camera.summary["notes"]) == (100, "a camera's photo has no dpi")
    assert dpi_used(model(scan("scanner.jpg", 350, Make="EPSON"))) is None
    files = [scan(name, 100, a4_at_100) for name in ("a.png", "b.png")]
    assert [*map(dpi_used, LeafInferencer("m", dpi=300)(files))] == [None, None]


def test_frames_in_steps_of_a_kelvin_go_straight_in(leafseg):
    kelvin = np.full((40, 60), 303.16)
    kelvin[10:30, 10:40] = 297.16
    for name, step in (("fine.tif", 0.01), ("coarse.tif", 0.04)):
        Image.fromarray(np.rint(kelvin / step).astype(np.uint16)).save(name)
    [leaf] = LeafInferencer("m")("fine.tif").leaves
    assert (leaf["temp_mean_c"], leaf["notes"]) == (24.01, "steps of 0.01 K assumed")
    assert "--kelvin-step 0.04" in leafseg("predict", "coarse.tif", "--model=m", "--out=out")[2]
    leafseg("predict", "coarse.tif", "--model=m", "--out=out", "--kelvin-step=0.04")
    assert [(row["temp_mean_c"], row["notes"]) for row in table("out/leaves.csv")] == [
        ("24.01", "")
    ]


def marked_photos(sides):
    Path("marked").mkdir()
    for number, side in enumerate(sides):
        pixels = np.full((300, 400, 3), 235, np.uint8)
        pixels[20:80, 20:120] = GREEN
        pixels[120 : 120 + side, 200 : 200 + side] = RED
        Image.fromarray(pixels).save(f"marked/{number}.png")


@pytest.mark.parametrize(
    ("sides", "odd"),
    [
        ([60, 61, 60, 59, 120], [4]),
        ([60, 61, 60, 59, 60, 60, 61, 43], [7]),
        ([50, 64, 72, 45, 80, 58, 66, 90], []),  # hand-held
        ([60, 61, 60, 59, 60, 120, 121, 120], []),  # two camera positions
    ],
)
def test_a_scale_far_from_the_others_is_noted(sides, odd):
    marked_photos(sides)
    options = dict(marker="red", marker_cm=2)
    outcome = predict(["marked"], model="m", out="out", **options)
    measure("out", out="again")
    from_python = [result.leaves[0] for result in LeafInferencer("m", **options)("marked")]
    for rows in (table("out/leaves.csv"), table("again/images.csv"), from_python):
        notes = [row["notes"] or "" for row in rows]
        assert [n for n, note in enumerate(notes) if note.count("far from") == 1] == odd
    assert outcome.doubts.total() == len(odd)


def test_a_resumed_job_is_judged_and_grouped_whole(monkeypatch):
    marked_photos([120, 61, 60, 59, 60])
    options = dict(model="m", out="out", marker="red", marker_cm=2, group_by="folder")
    with monkeypatch.context() as patch:
        patch.setattr("leaf_mmplugin.results.recording.write_report", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            predict(["marked"], **options)
    with pytest.raises(UsageError, match="other options"):
        predict(["marked"], resume=True, **options | dict(group_by="image"))
    [group] = predict(["marked"], resume=True, **options).groups
    assert (group["folder"], group["photos"], group["doubtful_photos"]) == ("marked", 5, 1)
    assert table("out/images.csv")[0]["notes"].count("far from") == 1


@pytest.mark.parametrize(("px_per_cm", "note"), [(1, "over 2 m"), (2000, "under 0.5")])
def test_an_absurd_size_is_noted(px_per_cm, note):
    assert note in LeafInferencer("m", px_per_cm=px_per_cm)(scene()).leaves[0]["notes"]


@pytest.mark.parametrize(
    "source", [["out"], ["out/masks", "--photos=scans"], ["copy", "--photos=scans"]]
)
def test_measure_treats_headers_as_predict_does(leafseg, source):
    Path("scans").mkdir()
    for name in "ab":
        Image.fromarray(scene()).save(f"scans/{name}.png", dpi=(600, 600))
    predict(["scans"], model="m", out="out", dpi=254)
    shutil.copytree("out/masks", "copy")
    leafseg("measure", *source, "--dpi=254", "--out=again")
    measure("again", out="third")
    for out in ("out", "again", "third"):
        row = table(f"{out}/images.csv")[0]
        assert (row["area_cm2"], "header says 600" in row["notes"]) == ("0.72", True)
