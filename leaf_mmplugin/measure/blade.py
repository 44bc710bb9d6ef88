"""A leaf's blade and stalk, measured apart."""

from dataclasses import dataclass

import cv2
import numpy as np

from leaf_mmplugin.core.segmentation import Box
from leaf_mmplugin.measure.centre_line import centre_line
from leaf_mmplugin.measure.marks import Points, cut_apart
from leaf_mmplugin.measure.outline import Outline, area_inside, as_complex, as_pairs, length_along
from leaf_mmplugin.measure.scale import Scale
from leaf_mmplugin.measure.shape import is_uniform
from leaf_mmplugin.measure.stalk import Stalk, find_stalks, middle_of_stalk

__all__ = ["BLADE_COLUMNS", "Parts", "measure_blade", "parts_of"]

BLADE_COLUMNS = [
    *("blade_area_px", "blade_area_cm2", "petiole_length_px", "petiole_length_cm"),
    *("curved_length_px", "curved_length_cm"),
]

_FEWEST_OUTLINE_PIXELS = 12
_STRAY_SHARE_OF_OUTLINE = 0.04
_NEEDLES = 0.15  # the breadth of the whole, as a share of its longest thin part
_SHORTEST_AXIS = 0.6  # of the way from the base to the farthest margin
_SHARPEST_TURN = np.radians(110)
_NEAR_THE_EDGE = 0.03  # of the leaf's size: a network's mask fades before the photo ends


@dataclass(frozen=True)
class Parts:
    """Lines in the photo, as x + iy. Those of the stalk are None where the leaf has none."""

    centre_line: np.ndarray | None = None
    stalk_line: np.ndarray | None = None
    stalk_outline: np.ndarray | None = None


def measure_blade(
    contours: list[np.ndarray],
    pixels: int,
    scale: Scale,
    pixel_area: float | None,
    cut_by: Box | None,
    cut: Points | None = None,
) -> dict[str, float]:
    """`cut_by` is the photo's frame, if the leaf touches its edge. What is unknown is left out."""
    parts = parts_of(contours, scale, pixel_area, cut)
    if parts is None:
        return {}
    stalk = parts.stalk_line
    lines = {} if parts.centre_line is None else {"curved_length": parts.centre_line}
    if cut_by is None or _ends_inside(parts, cut_by):
        lines["petiole_length"] = np.zeros(1, complex) if stalk is None else stalk
    ring = parts.stalk_outline
    stalk_pixels = 0 if ring is None else round(area_inside(ring))
    traits: dict[str, float] = {f"{name}_px": length_along(line) for name, line in lines.items()}
    traits["blade_area_px"] = pixels - stalk_pixels
    if pixel_area is None:
        return traits
    if is_uniform(scale):
        traits.update({f"{name}_cm": traits[f"{name}_px"] * pixel_area**0.5 for name in lines})
        return traits | dict(blade_area_cm2=(pixels - stalk_pixels) * pixel_area)
    traits.update({f"{name}_cm": length_along(_in_cm(line, scale)) for name, line in lines.items()})
    stalk_area = 0 if ring is None else area_inside(_in_cm(ring, scale))
    return traits | dict(blade_area_cm2=pixels * pixel_area - stalk_area)


def parts_of(
    contours: list[np.ndarray], scale: Scale, pixel_area: float | None, cut: Points | None = None
) -> Parts | None:
    """None for a speck, a leaf in pieces, and one whose stalk cannot be told.

    `cut` is a person's, as in `Marks`.
    """
    contour = max(contours, key=len)[:, 0]
    strays = sum(map(len, contours)) - len(contour) if cut is None else 0
    place = None if cut is None else as_complex(np.array(cut))
    if len(contour) < _FEWEST_OUTLINE_PIXELS or strays > _STRAY_SHARE_OF_OUTLINE * len(contour):
        return None
    if scale.to_cm is None or pixel_area is None or is_uniform(scale):
        return _parts(Outline.of_contour(contour), place)

    # A tilted camera makes a stalk taper, and moves a leaf's long axis.
    to_plane = np.diag([pixel_area**-0.5, pixel_area**-0.5, 1]) @ scale.to_cm
    if np.linalg.det(to_plane) * (to_plane[2] @ [*contour[0], 1]) < 0:
        to_plane[0] *= -1  # a mirror image would run the outline the other way round
    if place is not None and len(place):
        place = as_complex(_mapped(place, to_plane))
    parts = _parts(Outline.of_contour(_mapped(as_complex(contour), to_plane)), place)
    to_photo = np.linalg.inv(to_plane)
    lines = vars(parts).items() if parts else ()
    return parts and Parts(
        **{name: as_complex(_mapped(line, to_photo)) for name, line in lines if line is not None}
    )


def _parts(outline: Outline, cut: np.ndarray | None) -> Parts | None:
    if cut is not None and len(cut):
        return _as_cut(outline, cut)
    stalks = find_stalks(outline) if cut is None else []
    if not stalks:
        return Parts(centre_line(outline.points, has_base=False))
    if len(stalks) == 1 and (parts := _with_stalk(outline.points, stalks[0])):
        return parts
    are_needles = outline.breadth < _NEEDLES * max(length_along(stalk.line) for stalk in stalks)
    return Parts() if are_needles and len(stalks) > 1 else None


def _as_cut(outline: Outline, cut: np.ndarray) -> Parts | None:
    if (sides := cut_apart(outline.points, cut)) is None:
        return None
    stalk, blade = sides
    line = middle_of_stalk(stalk, outline.step)
    base = line[-1:]
    return Parts(centre_line(np.concatenate([base, blade[1:-1], base]), has_base=True), line, stalk)


def _with_stalk(points: np.ndarray, stalk: Stalk) -> Parts | None:
    """None unless the stalk leads into the blade's middle, which a side branch does not."""
    blade = points.take(np.arange(stalk.last, stalk.first + len(points) + 1), mode="wrap")
    base = stalk.line[-1:]
    line = centre_line(np.concatenate([base, blade, base]), has_base=True)
    if line is None or not stalk.is_certain:
        return None
    turn = abs(np.angle((line[1] - line[0]) * (stalk.line[-1] - stalk.line[-2]).conjugate()))
    if turn > _SHARPEST_TURN or length_along(line) < _SHORTEST_AXIS * abs(blade - base).max():
        return None
    return Parts(line, stalk.line, points.take(np.arange(stalk.first, stalk.last + 1), mode="wrap"))


def _mapped(points: np.ndarray, homography: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(as_pairs(points)[None], homography)[0]


def _in_cm(points: np.ndarray, scale: Scale) -> np.ndarray:
    return as_complex(scale.points(as_pairs(points)))


def _ends_inside(parts: Parts, frame: Box) -> bool:
    """Whether the photo holds a whole stalk. One that is not seen may lie outside it."""
    if parts.stalk_line is None or parts.centre_line is None:
        return False
    end, size = (
        parts.stalk_line[0],
        length_along(parts.stalk_line) + length_along(parts.centre_line),
    )
    left, top, right, bottom = frame
    gap = min(end.real - left, end.imag - top, right - 1 - end.real, bottom - 1 - end.imag)
    return bool(gap > 2 + _NEAR_THE_EDGE * size)
