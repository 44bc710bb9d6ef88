"""Blade, stalk, centre line and holes, on drawn leaves whose sizes follow from formulas."""

import csv
import math

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaf_mmplugin.core.regions import leaf_boxes
from leaf_mmplugin.core.segmentation import Leaf, Segmentation
from leaf_mmplugin.deploy.starter import starter_pipeline
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.measure.scale import Scale
from leaf_mmplugin.measure.traits import Traits

TRAITS = Traits(["background", "leaf"], "species")
AROUND = np.linspace(0, 2 * math.pi, 240, endpoint=False)
ALONG = np.linspace(0, 1, 100)

# Shapes are polygons in cm, as x + iy. A blade's base lies at 0, and its tip to the right.


def ellipse(length, width):
    return length / 2 * (1 - np.cos(AROUND)) + 0.5j * width * np.sin(AROUND)


def arc(length, bend):
    return (
        length * ALONG + 0j if not bend else length * (np.exp(1j * bend * ALONG) - 1) / (1j * bend)
    )


def band(line, widths):
    aside = 0.5j * widths * np.exp(1j * np.angle(np.gradient(line)))
    return np.concatenate([line + aside, (line - aside)[::-1]])


def stalk(length, bend=0, width=0.2):
    return [band(-arc(length, bend), width), band(arc(0.3, 0), np.max(width))]


def area_of(polygon):
    return abs((polygon.conj() * np.roll(polygon, -1)).imag.sum()) / 2


_DROP = 13 * np.cos(AROUND) - 5 * np.cos(2 * AROUND) - 2 * np.cos(3 * AROUND) - np.cos(4 * AROUND)
_LOBES = np.linspace(-2.4, 2.4, 241)
BLADES = {  # each is 8 cm from base to tip
    "oval": ellipse(8, 4),
    "round": ellipse(8, 8),
    "wide": ellipse(8, 10),
    "lance": band(arc(8, 0), 2.5 * np.sin(math.pi * ALONG) ** 0.7),
    "heart": 8 * (5 - _DROP) / 22 + 4j * np.sin(AROUND) * abs(np.sin(AROUND)) ** 0.3,
    "lobed": np.append(
        (8 - abs(_LOBES)) * (1 - 0.5 * abs(np.sin(_LOBES * math.pi))) * np.exp(1j * _LOBES), 0
    ),
}


def inside(corners, shape):
    """The pixels whose centres have an odd number of the polygon's sides to their left."""
    (x, y), (next_x, next_y) = corners.T, np.roll(corners, -1, axis=0).T
    levels = np.arange(shape[0])[:, None]
    rows, side = np.nonzero((y <= levels) != (next_y <= levels))
    at = x[side] + (rows - y[side]) * (next_x - x)[side] / (next_y - y)[side]
    crossings = np.zeros(shape, np.uint8)
    np.add.at(crossings, (rows, np.ceil(at).astype(int)), 1)
    return np.bitwise_xor.accumulate(crossings & 1, axis=1).view(bool)


def photographed(shapes, view, holes=()):
    angle, px_per_cm, tilt = view
    points = np.concatenate(shapes)
    middle = points.mean()
    to_photo = np.array([[px_per_cm, 0, 0], [0, px_per_cm, 0], [0, tilt, 1]])

    def seen(polygon):
        polygon = (polygon - middle) * np.exp(1j * angle)
        return cv2.perspectiveTransform(np.c_[polygon.real, polygon.imag][None], to_photo)[0]

    to_photo = np.c_[np.eye(3)[:, :2], [*(60 - seen(points).min(axis=0)), 1]] @ to_photo
    mask = np.zeros(seen(points).max(axis=0).astype(int)[::-1] + 60, np.uint8)
    for value, polygons in ((1, shapes), (0, holes)):
        for polygon in polygons:
            mask[inside(seen(polygon), mask.shape)] = value
    return mask, Scale("drawn", np.linalg.inv(to_photo))


def found_in(objects):
    leaves = [Leaf(number, 1, None, box) for number, box in leaf_boxes(objects).items()]
    return Segmentation(np.minimum(objects, 1), objects, leaves)


def measured(shapes, view=(0.3, 30, 0), holes=()):
    mask, scale = photographed(shapes, view, holes)
    return TRAITS.of_leaves(found_in(mask), scale)[0]


def in_any_view(test):
    views = st.tuples(
        st.floats(0, 6.28), st.sampled_from([16, 25, 50]), st.sampled_from([0, 0.015])
    )
    return settings(max_examples=8, deadline=None, derandomize=True)(given(view=views)(test))


@pytest.mark.parametrize("name", BLADES)
@pytest.mark.parametrize(("length", "bend"), [(2, 0), (6, 2)])
@in_any_view
def test_a_stalk_is_measured_along_its_curve_and_left_out_of_the_blade(name, length, bend, view):
    row = measured([BLADES[name], *stalk(length, bend)], view)
    # The stalk lies against a notched base, and a pointed base starts inside the stalk.
    hidden = {"heart": 0.45, "lobed": 0.45, "lance": 0.25}.get(name, 0.15)
    assert row["petiole_length_cm"] == pytest.approx(length, abs=hidden)
    assert row["curved_length_cm"] == pytest.approx(8, abs=hidden)
    assert row["blade_area_cm2"] == pytest.approx(area_of(BLADES[name]), rel=0.01)
    assert row["area_cm2"] - row["blade_area_cm2"] == pytest.approx(0.2 * length, rel=0.1, abs=0.1)
    if not view[2]:
        assert row["petiole_length_px"] == pytest.approx(row["petiole_length_cm"] * view[1])
        assert row["blade_area_px"] == pytest.approx(row["blade_area_cm2"] * view[1] ** 2, abs=1)


@pytest.mark.parametrize("name", ["oval", "round", "lance", "heart"])
@in_any_view
def test_a_leaf_with_no_stalk_is_all_blade(name, view):
    row = measured([BLADES[name]], view)
    assert (row["petiole_length_cm"], row["blade_area_px"]) == (0, row["area_px"])
    assert row["curved_length_cm"] == pytest.approx(8, abs=0.3 if name == "heart" else 0.12)


@pytest.mark.parametrize("widths", [0.7 * (1 - ALONG), 1.6 * (1 - ALONG) ** 2 + 0.04])
@pytest.mark.parametrize("petiole", [0, 2])
@in_any_view
def test_a_drip_tip_is_no_stalk(widths, petiole, view):
    shapes = [ellipse(8, 5), band(7.7 + arc(4, 0), widths), *(stalk(petiole) if petiole else [])]
    row = measured(shapes, view)
    assert row["petiole_length_cm"] == pytest.approx(petiole, abs=0.15)
    drawn_in_pieces = 4 * np.mean(widths * view[1] < 1)  # where it is finer than a pixel
    assert 11.7 - drawn_in_pieces - 0.2 < row["curved_length_cm"] < 11.7 + 0.2


@pytest.mark.parametrize(
    "line", [arc(20, 0), arc(20, 1), arc(20, 4), np.append(-arc(10, 2)[:0:-2], arc(10, 2)[::2])]
)
@pytest.mark.parametrize("widths", [0.15, 1, np.minimum(1, 3 * (1 - ALONG)) + 0.1])
@in_any_view
def test_grass_and_needles_are_all_blade_and_as_long_as_their_arc(line, widths, view):
    row = measured([band(line, widths)], view)
    assert (row["petiole_length_cm"], row["blade_area_cm2"]) == (0, row["area_cm2"])
    assert row["curved_length_cm"] == pytest.approx(20, rel=0.015)


def pinnate(spacing, leaflet):
    places = np.arange(3) * spacing
    sides = [place + side * leaflet for place in places for side in (1j, -1j)]
    return [*sides, places[-1] + leaflet, band(arc(places[-1] + 0.3, 0), 0.2)]


@in_any_view
def test_the_stalk_of_a_compound_leaf_ends_at_the_first_leaflets(view):
    row = measured([*pinnate(3, ellipse(4, 1.8)), *stalk(4, 0.5)], view)
    assert row["petiole_length_cm"] == pytest.approx(3.7, abs=0.35)
    assert row["curved_length_cm"] == pytest.approx(10.3, abs=0.4)


@in_any_view
def test_a_stalk_may_taper_or_swell_at_its_end(view):
    for widths in (0.45 - 0.12 * ALONG, 0.2 + 0.3 * ALONG**8):
        row = measured([BLADES["oval"], *stalk(5, 0, widths)], view)
        assert row["petiole_length_cm"] == pytest.approx(5, abs=0.2)


def test_what_cannot_be_told_is_left_empty():
    two_stalks = measured([BLADES["oval"], *stalk(3), band(7.8 + arc(3, 0), 0.2)])
    assert not {"petiole_length_cm", "blade_area_cm2", "curved_length_cm"} & set(two_stalks)

    mask, scale = photographed([BLADES["oval"], *stalk(4)], (0, 30, 0))
    [stalk_cut] = TRAITS.of_leaves(found_in(mask[:, 100:].copy()), scale)
    assert "petiole_length_cm" not in stalk_cut
    assert stalk_cut["blade_area_cm2"] == pytest.approx(8 * math.pi, rel=0.01)
    [tip_cut] = TRAITS.of_leaves(found_in(mask[:, :-80].copy()), scale)
    assert tip_cut["petiole_length_cm"] == pytest.approx(4, abs=0.1)


@in_any_view
def test_holes_are_a_share_of_the_filled_leaf(view):
    row = measured([ellipse(12, 6)], view, holes=[1 + ellipse(2, 2), 5 + ellipse(2, 1)])
    assert row["hole_area_px"] == row["filled_area_px"] - row["area_px"]
    assert row["hole_area_cm2"] == pytest.approx(1.5 * math.pi, rel=0.02)
    assert row["eaten_pct"] == pytest.approx(100 * 6 / 72, rel=0.02)


def test_gaps_between_touching_leaflets_are_not_counted_as_eaten():
    leaf = [*pinnate(1.75, ellipse(4, 1.8)), *stalk(3)]
    wide_gaps = measured(leaf)
    assert wide_gaps["filled_area_px"] > 1.02 * wide_gaps["area_px"]
    assert "eaten_pct" not in wide_gaps

    leaflets = [ellipse(6, 2.6) * np.exp(1j * angle) for angle in (-1.7, 0, 1.7)]
    slit, hole = 0.5 + band(arc(1.5, 0), 0.2 * (1 - ALONG)), 3 + ellipse(1, 1)
    row = measured([*leaflets, *stalk(3)], holes=[slit, hole])
    assert row["hole_area_cm2"] == pytest.approx(math.pi / 4, rel=0.03)


def test_the_holes_of_a_photo_are_those_of_its_leaves():
    objects = np.zeros((60, 120), np.uint8)
    objects[10:50, 10:50], objects[10:30, 60:80], objects[20:30, 20:40] = 1, 2, 0
    found, scale = found_in(objects), Scale.uniform("ruler", 10)
    for leaves in (None, TRAITS.of_leaves(found, scale)):
        row = TRAITS.of_photo(found, scale, leaves=leaves)
        assert [row["hole_area_px"], row["hole_area_cm2"], row["eaten_pct"]] == pytest.approx(
            [200, 2, 10]
        )


def test_eaten_shares_agree_with_leafbyte(real_data, large_weights):
    folder, errors, pipeline = real_data / "surfaces/leafbyte", [], starter_pipeline("leaves")
    for row in csv.DictReader((folder / "areas.csv").read_text().splitlines()):
        [found] = pipeline([Photo(folder / f"{row['name']}.jpg")])
        eaten = TRAITS.of_photo(found, Scale("none"))["eaten_pct"]
        errors.append(abs(eaten - 100 * float(row["eaten_cm2"]) / float(row["whole_cm2"])))
    assert np.mean(errors) < 1, errors
