"""Transparent, no-data and padded pixels lie outside the photo."""

import csv

import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from leaf_mmplugin.apis import measure
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.masks.png import write_mask

SOIL = cv2.resize(np.random.default_rng(0).integers(40, 200, (12, 16, 3), np.uint8), (160, 120))
SHOWN = np.tri(120, 160, 20, bool)
RGBA = np.dstack([SOIL, 255 * SHOWN.view(np.uint8)])
WRITERS = {
    "a.png": lambda path: Image.fromarray(RGBA).save(path),
    "a.webp": lambda path: Image.fromarray(RGBA).save(path, lossless=True),
    "alpha.tif": lambda path: tifffile.imwrite(path, RGBA, extrasamples=["unassalpha"]),
    "unmarked.tif": lambda path: tifffile.imwrite(path, RGBA, extrasamples=["unspecified"]),
    "no_data.tif": lambda path: tifffile.imwrite(
        path, SOIL * SHOWN[..., None], extratags=[(42113, "s", 0, "0", True)]
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_the_cover_is_that_of_the_pixels_that_show(name, tmp_path):
    (tmp_path / "photos").mkdir()
    WRITERS[name](path := tmp_path / "photos" / name)
    assert np.array_equal(Photo(path).inside, SHOWN)
    mask = np.zeros(SHOWN.shape, np.uint8)
    mask[70:110, 10:60] = 1
    write_mask(tmp_path / f"masks/{path.stem}.png", mask)
    measure(tmp_path / "masks", photos=tmp_path / "photos", out=tmp_path / "out")
    path.unlink()
    measure(tmp_path / "out", out=tmp_path / "without the photo")
    for out in ("out", "without the photo"):
        (row,) = csv.DictReader((tmp_path / out / "images.csv").read_text("utf-8-sig").splitlines())
        assert float(row["cover_pct"]) == pytest.approx(100 * 40 * 50 / SHOWN.sum())


def test_near_infrared_that_is_marked_as_alpha_changes_nothing(tmp_path):
    tifffile.imwrite(
        tmp_path / "a.tif", np.dstack([SOIL, SOIL[..., 1]]), extrasamples=["unassalpha"]
    )
    photo = Photo(tmp_path / "a.tif")
    assert np.array_equal(photo.pixels(), SOIL) and photo.inside is None


@given(st.tuples(*[st.sampled_from([0, 2, 31, 200])] * 4))
def test_black_bars_are_found_to_the_pixel(bars):
    left, top, right, bottom = bars
    photo = Photo(np.pad(SOIL, [(top, bottom), (left, right), (0, 0)]))
    assert photo.frame == (left, top, left + 160, top + 120)


def test_black_bars_are_found_through_jpegs_smear(tmp_path):
    Image.fromarray(np.pad(SOIL, [(37, 43), (0, 0), (0, 0)])).save(tmp_path / "a.jpg", quality=80)
    assert Photo(tmp_path / "a.jpg").frame == (0, 37, 160, 157)


def test_a_leaf_on_pure_black_and_a_black_frame_are_not_padded():
    leaf = cv2.ellipse(
        np.zeros((200, 300, 3), np.uint8), (150, 100), (110, 60), 0, 0, 360, (60, 130, 40), -1
    )
    assert Photo(leaf).inside is None and Photo(0 * leaf).inside is None


def test_a_leaf_at_the_padding_is_cut_off(tmp_path):
    mask = np.zeros((200, 160), np.uint8)
    mask[40:80, 20:60] = mask[100:140, 90:130] = 1
    write_mask(tmp_path / "masks/a.png", mask)
    (tmp_path / "photos").mkdir()
    Image.fromarray(np.pad(SOIL, [(40, 40), (0, 0), (0, 0)])).save(tmp_path / "photos/a.png")
    measure(tmp_path / "masks", photos=tmp_path / "photos", out=tmp_path / "out")
    rows = csv.DictReader((tmp_path / "out/leaves.csv").read_text("utf-8-sig").splitlines())
    assert [row["notes"] for row in rows] == ["cut off", ""]
