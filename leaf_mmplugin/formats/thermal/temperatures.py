"""Temperatures from radiometric FLIR JPEG, TIFF, and CSV or text."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.formats.images.pictures import (
    container_of,
    open_picture,
    orientation_of,
    same_view,
)
from leaf_mmplugin.formats.images.tiff import open_tiff
from leaf_mmplugin.formats.thermal.jpeg import is_radiometric, read_flir
from leaf_mmplugin.formats.thermal.text import holds_grid, read_grid
from leaf_mmplugin.formats.thermal.tiff import Band, holds_temperatures, read_band, stated_steps

__all__ = [
    "TEXT_SUFFIXES",
    "CameraSettings",
    "draw_temperatures",
    "is_thermal",
    "read_temperatures",
    "thermal_picture",
    "unit_is_assumed",
]

TEXT_SUFFIXES = {".csv", ".tsv", ".txt", ".asc", ".dat"}
_ZERO_CELSIUS = 273.15
_COLDEST, _HOTTEST = -50, 100  # °C, for the median of a view of plants
_HOTTEST_LEAF, _HOTTEST_IN_F = 55, 160
_USUAL_STEP = 0.01  # kelvin, as Lepton and Altum write. Raw counts seldom lie in its range.
_OTHER_STEPS = (0.04, 0.1)


@dataclass(frozen=True)
class CameraSettings:
    """Corrections for a FLIR JPEG, where None keeps what the camera stored.

    `kelvin_step` is the kelvin that a count stands for, in a TIFF or table that does not say.
    """

    emissivity: float | None = None
    distance_m: float | None = None
    air_c: float | None = None
    reflected_c: float | None = None
    humidity_pct: float | None = None
    kelvin_step: float | None = None


_AS_STORED = CameraSettings()


def is_thermal(path: Path, page: int | None = None) -> bool:
    """Whether the file is a thermal camera's. An ordinary photo costs a look at its header."""
    try:
        if path.suffix.lower() in TEXT_SUFFIXES:
            return holds_grid(path)
        if container_of(path) == "tiff":
            with open_tiff(path, page or 1) as tiff:
                return holds_temperatures(tiff, page or 1)
        with open_picture(path) as image:
            return is_radiometric(image)
    except (OSError, ValueError, InputError):
        return False  # the photo reader says what is wrong with it


def read_temperatures(
    path: Path, settings: CameraSettings = _AS_STORED, page: int | None = None
) -> np.ndarray:
    """An upright grid in °C, NaN where a pixel has no value."""
    corrections = _corrections(settings)
    if path.suffix.lower() in TEXT_SUFFIXES:
        values, unit = read_grid(path)
        # A title may name °C for the air, above a grid in kelvin.
        band = Band(values, False, "" if unit == "C" and _median(values) > _HOTTEST else unit)
    elif container_of(path) == "tiff":
        band = _read_tiff(path, page, settings)
    elif is_thermal(path):
        return read_flir(path, corrections)
    else:
        raise _no_temperatures(path, "the colours of a pseudo-colour picture are none")
    if corrections:
        raise InputError(
            f"{path}: holds finished temperatures, which emissivity, distance and air settings "
            "cannot change. Leave those out, or give the radiometric JPEG."
        )
    step = settings.kelvin_step
    if not step and unit_is_assumed(path, settings, page) and _fits(band.values, _USUAL_STEP):
        step = _USUAL_STEP
    return _in_celsius(path, band, None if band.is_scaled else step)


def unit_is_assumed(path: Path, settings: CameraSettings, page: int | None = None) -> bool:
    """Whether it is a TIFF of counts whose step neither the file nor the user states."""
    if settings.kelvin_step or container_of(path) != "tiff":
        return False
    with open_tiff(path, page) as tiff:
        return tiff.first.dtype.kind != "f" and stated_steps(tiff) is None


def thermal_picture(path: Path, page: int | None = None) -> np.ndarray | None:
    """The RGB picture that models see of a thermal file; None for an ordinary photo.

    A FLIR JPEG's has the size of the JPEG, so that labels drawn on that still fit.
    """
    if not is_thermal(path, page):
        return None
    if container_of(path) == "tiff":
        with open_tiff(path, page) as tiff:  # the picture is the same in any unit
            return draw_temperatures(read_band(tiff).values)
    if path.suffix.lower() in TEXT_SUFFIXES:
        return draw_temperatures(_known(read_grid(path)[0]))
    picture = draw_temperatures(read_temperatures(path))
    with open_picture(path) as image:
        width, height = image.size[::-1] if orientation_of(image) >= 5 else image.size
    if same_view(picture.shape, (height, width)):
        return cv2.resize(picture, (width, height), interpolation=cv2.INTER_CUBIC)
    return picture


def draw_temperatures(celsius: np.ndarray) -> np.ndarray:
    """Stretched over the frame's own range, so that a hot day looks like a cool one."""
    cold, hot = np.nanpercentile(celsius, [0.5, 99.5])
    levels = np.nan_to_num((celsius - cold) / max(hot - cold, 1e-6)).clip(0, 1)
    colours = cv2.applyColorMap(np.rint(255 * levels).astype(np.uint8), cv2.COLORMAP_INFERNO)
    return cv2.cvtColor(colours, cv2.COLOR_BGR2RGB)


def _corrections(settings: CameraSettings) -> dict[str, float]:
    def kelvin(celsius: float | None) -> float | None:
        return None if celsius is None else celsius + _ZERO_CELSIUS

    changes = {
        "emissivity": settings.emissivity,
        "object_distance": settings.distance_m,
        "atmospheric_temperature": kelvin(settings.air_c),
        "reflected_apparent_temperature": kelvin(settings.reflected_c),
        "relative_humidity": None if settings.humidity_pct is None else settings.humidity_pct / 100,
    }
    return {name: value for name, value in changes.items() if value is not None}


def _no_temperatures(path: Path, cause: str) -> InputError:
    return InputError(
        f"{path}: holds no temperatures; {cause}. "
        "Give the camera's radiometric JPEG, a TIFF in °C or kelvin, or a CSV export."
    )


def _read_tiff(path: Path, page: int | None, settings: CameraSettings) -> Band:
    with open_tiff(path, page) as tiff:
        if not tiff.is_one_band:
            raise _no_temperatures(path, "it has several bands or is a pseudo-colour picture")
        band, is_deep = read_band(tiff), tiff.first.dtype.itemsize > 1
        if holds_temperatures(tiff, page) or band.unit or (is_deep and settings.kelvin_step):
            return band
        if abs(_median(band.values)) <= 1 and (tiff.first.dtype.kind == "f" or band.is_scaled):
            raise _no_temperatures(path, "its values lie from -1 to 1, like an index such as NDVI")
    advice = ". If its counts are steps of a kelvin, give the step with --kelvin-step"
    raise _no_temperatures(path, "its values spread like a grey picture's" + advice * is_deep)


def _known(values: np.ndarray) -> np.ndarray:
    # Mapping software marks "no data" with values such as -9999.
    return np.where(np.isfinite(values) & (values > -_ZERO_CELSIUS), values, np.nan)


def _median(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if known.size else np.nan


def _fits(counts: np.ndarray, step: float) -> bool:
    """Whether the scene would be as warm as living plants are."""
    return 0 <= _median(counts) * step - _ZERO_CELSIUS <= 60


def _in_celsius(path: Path, band: Band, step: float | None) -> np.ndarray:
    grid = _known(band.values) * (step or 1)
    unit = (
        "k" if step else band.unit.lower().removeprefix("degrees").removeprefix("deg").strip("° _")
    )
    if unit in ("f", "fahrenheit"):
        grid, unit = (grid - 32) / 1.8, "c"
    median = _median(grid)
    if not unit and median < _HOTTEST_IN_F and np.nanpercentile(grid, 1) > _HOTTEST_LEAF:
        raise InputError(
            f"{path}: states no unit, and no living plant is as hot as its coolest pixels would be "
            "in °C. If it is in °F, export it in °C, or add the first line `Unit: °F` to a table."
        )
    if unit in ("", "c", "celsius") and _COLDEST <= median <= _HOTTEST:
        return grid
    could_be_kelvin = _COLDEST <= median - _ZERO_CELSIUS <= _HOTTEST
    if could_be_kelvin and (
        unit in ("k", "kelvin") or (not unit and np.nanmin(grid) - _ZERO_CELSIUS >= _COLDEST)
    ):
        return grid - _ZERO_CELSIUS
    raise InputError(f"{path}: {_advice(median, band.unit, step)}")


def _advice(median: float, unit: str, step: float | None) -> str:
    if step:
        return (
            f"with --kelvin-step {step:g} it is around {median - _ZERO_CELSIUS:.0f} °C, which no "
            "view of plants is. Check the step, or export it in °C."
        )
    cause = f"values around {median:.0f}{f' {unit}' if unit else ''} are neither °C nor kelvin"
    for likely in (_USUAL_STEP, *_OTHER_STEPS):
        if _COLDEST <= (celsius := median * likely - _ZERO_CELSIUS) <= _HOTTEST:
            return (
                f"{cause}. If the camera writes kelvin in steps of {likely:g}, which makes them "
                f"{celsius:.0f} °C, give --kelvin-step {likely:g}. If they are the sensor's raw "
                "counts, give the radiometric JPEG or export it in °C."
            )
    return f"{cause}, and may be raw counts. Give the radiometric JPEG, or export it in °C."
