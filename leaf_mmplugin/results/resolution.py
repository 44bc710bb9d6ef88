"""The scale of a scan, from `--dpi` and the resolution that its file states.

Either can be wrong: a folder may mix resolutions, and resizing a scan keeps its header. Where the
two differ and nothing shows which is right, the scan gets no area.
"""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from math import isclose
from typing import Literal

import numpy as np

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.core.notes import Code, Note
from leaf_mmplugin.formats.images.capture import Dpi, is_from_camera, scanned_dpi
from leaf_mmplugin.formats.images.pages import Page
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.images.pictures import container_of
from leaf_mmplugin.measure.scale import Scale

__all__ = ["scale_from_dpi", "stated_alike"]

_CM_PER_INCH = 2.54
_ROUNDING = 0.01  # formats store a resolution in whole dots a cm, or a page in whole points
_BEDS = [(8.27, 11.69), (8.5, 11), (8.5, 11.69), (11.69, 16.54), (12.2, 17.2)]  # inches


def stated_alike(pages: Iterable[Page]) -> Callable[[], bool]:
    """Tells whether a job has several scans that all state one resolution, reading when asked."""

    one_at_a_time = threading.Lock()  # `pages` may be a generator

    @cache
    def read() -> bool:
        stated = []
        for page in pages:
            with suppress(InputError):
                stated.append(scanned_dpi(page.path, page.number) or (0, 0))
        return len(stated) > 1 and np.allclose(stated, stated[0], rtol=_ROUNDING)

    def answer() -> bool:
        with one_at_a_time:
            return read()

    return answer


def scale_from_dpi(
    given: float | Literal["header"],
    photo: Photo | None,
    shape: tuple[int, ...],
    headers_alike: Callable[[], bool],
) -> tuple[Scale, Note | None]:
    """The scale of a mask of this shape, and a note if it is missing or in doubt."""
    path = photo.path if photo and not photo.is_thermal else None
    stated = scanned_dpi(path, photo.page) if photo and path else None
    if photo is None or path is None or stated is None:
        if isinstance(given, str):
            return Scale("none: the file states no scanner's resolution"), Code.NO_DPI()
        doubted = photo and path and is_from_camera(path, photo.page)
        return _scale((given, given)), Code.CAMERA_DPI() if doubted else None
    stated = stated[0] * shape[1] / photo.width, stated[1] * shape[0] / photo.height
    if isinstance(given, str):
        return _scale(stated), None
    agrees = [isclose(one, given, rel_tol=_ROUNDING) for one in stated]
    if any(agrees):  # some scanners step more finely down the bed than across it
        return _scale((given, given) if all(agrees) else stated), None

    # A PDF has no header to go stale: its page keeps its size when the picture is resized.
    may_be_stale = _is_square(stated) and container_of(path) != "pdf"
    if may_be_stale and not _fills_a_bed(shape, stated[0]):
        if _fills_a_bed(shape, given):
            return _scale((given, given)), None
        if headers_alike():
            return _scale((given, given)), Code.OTHER_DPI(_words(stated))
    cause = (
        f"none: the file states {_words(stated)}, not {given:g}. Give --dpi header if the file "
        f"is right, or else --px-per-cm {given / _CM_PER_INCH:.5g}"
    )
    return Scale(cause), Code.CONTRARY_DPI(_words(stated))


def _is_square(dpi: Dpi) -> bool:
    return isclose(*dpi, rel_tol=_ROUNDING)


def _words(dpi: Dpi) -> str:
    across, down = (f"{round(one, 1):g}" for one in dpi)
    return f"{across} dpi" if _is_square(dpi) else f"{across} x {down} dpi"


def _scale(dpi: Dpi) -> Scale:
    return Scale(_words(dpi), np.diag([_CM_PER_INCH / dpi[0], _CM_PER_INCH / dpi[1], 1]))


def _fills_a_bed(shape: tuple[int, ...], dpi: float) -> bool:
    """Whether, at this resolution, it is as large as a sheet of paper or a scanner's glass."""
    inches = np.sort(shape[:2]) / dpi
    return any(np.allclose(inches, bed, rtol=0.02) for bed in _BEDS)
