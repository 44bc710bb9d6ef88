"""Scale from four dark dots that make a square, as the LeafByte app has them.

The side is measured between the dots' centres. Any four points are a square from some viewpoint,
so four dots count only if an ordinary camera could see a square so, if they look alike, and if
so good a square is unlikely to turn up by chance among the photo's other spots.
"""

from dataclasses import dataclass
from itertools import combinations
from math import comb

import cv2
import numpy as np

from leaf_mmplugin.core.notes import Code, Note
from leaf_mmplugin.measure.scale import UNIT_SQUARE, Marker, Scale

__all__ = ["find_dots"]

_LONG_SIDE = 2000  # pixels of the copy that is searched
_DARKNESS_LEVELS = (0.25, 0.5)
_SMALLEST_DOT = 3.5  # pixels across
_MOST_SPOTS = 40
_SIDE_IN_DOTS = (6, 250)
_SHORTEST_SIDE = 0.1  # of the photo's long side
_FOCAL_LENGTHS = np.geomspace(0.55, 4, 40)  # in long sides: a phone has 0.75
_STEEPEST_TILT = np.radians(48)
_MOST_SKEW, _EXACT_SKEW = 0.07, 0.035
_MOST_UNLIKE, _ALIKE = np.log(1.9), np.log(1.3)
_SQUARES_BY_CHANCE, _SURELY_NO_CHANCE = 0.2, 0.05
_CLEARLY_BETTER = 8
_MOST_LIKE_THREE = 6  # among more spots of a kind, three lie in a right angle by chance


@dataclass(frozen=True, eq=False)
class _Spot:
    centre: np.ndarray
    spread: np.ndarray
    """The covariance of its pixels' positions."""
    diameter: float
    darkness: float
    outline: np.ndarray


@dataclass(frozen=True, eq=False)
class _Square:
    dots: list[_Spot]
    skew: float
    """How far from square it stays under the camera that suits it best."""
    unlike: float
    """The log of the ratio of its largest dot to its smallest."""
    peers: int
    """The spots of the photo that could as well be among its dots."""

    @property
    def corners(self) -> np.ndarray:
        return np.array([dot.centre for dot in self.dots], np.float32)

    @property
    def diameter(self) -> float:
        return float(np.mean([dot.diameter for dot in self.dots]))

    @property
    def chance(self) -> float:
        """Roughly how often four spots at random make as good a square."""
        return 0.15 * max(self.skew, 0.006) * float(np.clip(self.unlike / 0.4, 0.15, 1)) ** 2

    @property
    def expected_by_chance(self) -> float:
        return comb(self.peers, 4) * self.chance


def find_dots(photo_rgb: np.ndarray, side_cm: float) -> Marker | None:
    step = -(-max(photo_rgb.shape[:2]) // _LONG_SIDE)
    if min(photo_rgb.shape[:2]) < 16 * step:
        return None
    small = cv2.resize(photo_rgb, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    spots, size = _spots(small), np.array(small.shape[1::-1])

    def in_photo(points: np.ndarray) -> np.ndarray:
        return (points + 0.5) * step - 0.5

    def without_scale(dots: list[_Spot], cause: str, note: Note) -> Marker:
        outlines = [in_photo(dot.outline) for dot in dots]
        return Marker(Scale(f"none: {cause}"), outlines, (note,))

    squares, three = _best_squares(spots, size), _three_corners(spots, size)
    if three and _count_like(three, spots) > _MOST_LIKE_THREE:
        three = []
    if three and (not squares or _is_dust_beside(squares[0], three)):
        cause = "only three dots found. Keep all four in view and clear of the leaves"
        return without_scale(three, cause, Code.THREE_DOTS())
    if not squares:
        return None
    if len(squares) > 1:
        dots = list({dot: None for square in squares for dot in square.dots})
        cause = "the dots make several squares. Cover all dots but the four"
        return without_scale(dots, cause, Code.SEVERAL_SQUARES())
    [square] = squares
    to_cm = cv2.getPerspectiveTransform(in_photo(square.corners), np.float32(UNIT_SQUARE * side_cm))
    outlines = [in_photo(dot.outline) for dot in square.dots]
    return Marker(
        Scale(f"four dots of {side_cm:g} cm", to_cm), outlines, _doubts(square, spots, size)
    )


def _doubts(square: _Square, spots: list[_Spot], size: np.ndarray) -> tuple[Note, ...]:
    if square.skew > _EXACT_SKEW:
        return (Code.SKEWED_DOTS(),)
    twins = [one for one in spots if abs(one.diameter / square.diameter - 1) < 0.25]
    # Three more may be of the true square, whose fourth dot is hidden.
    has_rival = bool(_three_corners([one for one in twins if one not in square.dots], size))
    is_unsure = has_rival or square.expected_by_chance > _SURELY_NO_CHANCE
    return (Code.OTHER_DOTS(),) * is_unsure


def _spots(photo_rgb: np.ndarray) -> list[_Spot]:
    """The largest of the dark, compact and lone spots that are not green."""
    grey = cv2.GaussianBlur(cv2.cvtColor(photo_rgb, cv2.COLOR_RGB2GRAY), None, 0.7)
    coarse = cv2.resize(grey, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA)
    reach = max(coarse.shape) // 24 * 2 + 3
    paper = cv2.morphologyEx(coarse, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    darkness = 1 - cv2.divide(grey, cv2.resize(paper, grey.shape[::-1]) | 1, dtype=cv2.CV_32F)
    spots: list[_Spot] = []
    for level in _DARKNESS_LEVELS:
        dark = (darkness > level).view(np.uint8)
        # Opening frees a dot from a ruled line, or from the lines of a drawn square.
        for width in (1, max(3, max(grey.shape) // 300 | 1)):
            disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))
            blobs = cv2.morphologyEx(dark, cv2.MORPH_OPEN, disc)
            contours, _ = cv2.findContours(blobs, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
            compact = sorted(filter(_is_compact, contours), key=cv2.contourArea, reverse=True)
            for contour in compact[: 10 * _MOST_SPOTS]:
                start = contour[0, 0]
                is_new = all(np.hypot(*start - one.centre) > one.diameter for one in spots)
                if is_new and (spot := _spot(contour, darkness, photo_rgb)):
                    spots.append(spot)
                if len(spots) > 2 * _MOST_SPOTS:
                    break
    return sorted(spots, key=lambda spot: -spot.diameter * spot.darkness)[:_MOST_SPOTS]


def _is_compact(contour: np.ndarray) -> bool:
    if (area := -cv2.contourArea(contour, oriented=True)) < 6:  # the outline of a hole is positive
        return False
    short, long = sorted(cv2.minAreaRect(contour)[1])
    return short > 0.5 * long and area > 0.8 * cv2.contourArea(cv2.convexHull(contour))


def _spot(contour: np.ndarray, darkness: np.ndarray, photo_rgb: np.ndarray) -> _Spot | None:
    left, top, width, height = cv2.boundingRect(contour)
    if min(left, top) == 0 or left + width == darkness.shape[1] or top + height == len(darkness):
        return None
    if max(width, height) > max(darkness.shape) / _SIDE_IN_DOTS[0]:
        return None
    rim = 3 + max(width, height) // 4
    corner = np.maximum(0, [left - rim, top - rim])
    window = slice(corner[1], top + height + rim), slice(corner[0], left + width + rim)
    dark = darkness[window]
    filled = cv2.fillPoly(np.zeros(dark.shape, np.uint8), [contour - corner], 1)
    inside, around = filled.view(bool), cv2.dilate(filled, None) == 0
    depth, paper = np.percentile(dark[inside], 75), np.median(dark[around])
    is_dark = dark > (depth + paper) / 2
    if depth - paper < 0.3 or paper > 0.3 or is_dark[around].mean() > 0.15:
        return None
    body = is_dark & inside
    diameter = 2 * np.sqrt(np.count_nonzero(body) / np.pi)
    # Letters are hollow or open, so their middle is pale.
    core = cv2.distanceTransform(filled, cv2.DIST_L2, 3)
    if diameter < _SMALLEST_DOT or is_dark[core > core.max() / 2].mean() < 0.8:
        return None
    ink, white = (np.median(photo_rgb[window][part], axis=0) + 1 for part in (body, around))
    red, green, blue = ink / white
    if green - blue > max(0.07, 0.3 * green) and green > 0.95 * red:
        return None
    points = np.argwhere(body)[:, ::-1] + corner
    centre, hull = points.mean(axis=0), cv2.convexHull(contour)[:, 0]
    outline = centre + (hull - centre) * (1.15 + 3 / diameter)
    return _Spot(centre, np.cov(points.T), float(diameter), float(depth), outline)


def _alike(spots: list[_Spot], count: int) -> np.ndarray:
    """Each choice of so many spots that may be of one kind, as their places in the list."""
    choices = np.array([*combinations(range(len(spots)), count)], int).reshape(-1, count)
    sizes = np.log([spot.diameter for spot in spots])[choices]
    shades = np.array([spot.darkness for spot in spots])[choices]
    return choices[(np.ptp(sizes, axis=1) < 1.4 * _MOST_UNLIKE) & (np.ptp(shades, axis=1) < 0.4)]


def _best_squares(spots: list[_Spot], size: np.ndarray) -> list[_Square]:
    """The best square, and any others that are about as good."""
    fours = _alike(spots, 4)
    if not len(fours):
        return []
    centres = np.array([spot.centre for spot in spots])
    offsets = centres[fours] - centres[fours].mean(axis=1, keepdims=True)
    fours = np.take_along_axis(fours, np.arctan2(offsets[..., 1], offsets[..., 0]).argsort(), 1)
    corners = centres[fours]
    sides = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)
    lean = np.linalg.norm(corners[:, ::2].sum(axis=1) - corners[:, 1::2].sum(axis=1), axis=1)
    shortest = sides.min(axis=1)
    is_rough = (shortest > np.maximum(0.45 * sides.max(axis=1), _SHORTEST_SIDE * size.max())) & (
        lean < shortest
    )
    tried = (_square([spots[place] for place in four], spots, size) for four in fours[is_rough])
    squares = [one for one in tried if one and one.expected_by_chance < _SQUARES_BY_CHANCE]
    if not squares:
        return []
    bar = _CLEARLY_BETTER * min(square.chance for square in squares)
    squares = [square for square in squares if square.chance < bar]
    widest = max(squares, key=lambda square: cv2.contourArea(square.corners))
    return [square for square in squares if not _is_of_leaves(square, widest)]


def _square(dots: list[_Spot], spots: list[_Spot], size: np.ndarray) -> _Square | None:
    corners = np.array([(dot.centre - size / 2) / size.max() for dot in dots], np.float32)
    view = cv2.getPerspectiveTransform(np.float32(UNIT_SQUARE), corners)
    if (skew := _skew(view)) > _MOST_SKEW:
        return None
    # How the plane is stretched at each dot, to compare the dots as they are on the paper.
    depths = UNIT_SQUARE @ view[2, :2] + view[2, 2]
    stretch = (view[:2, :2] - corners[:, :, None] * view[2, :2]) / depths[:, None, None]
    back = np.linalg.inv(stretch * size.max())
    diameters = np.array([dot.diameter for dot in dots]) * np.abs(np.linalg.det(back)) ** 0.5
    unlike = float(np.ptp(np.log(diameters)))
    if unlike > (_MOST_UNLIKE if skew < _EXACT_SKEW else _ALIKE):
        return None
    if not _SIDE_IN_DOTS[0] < 1 / diameters.mean() < _SIDE_IN_DOTS[1]:
        return None
    spreads = np.array([dot.spread for dot in dots])
    if _are_stretched(back @ spreads @ back.transpose(0, 2, 1), dots[0].diameter):
        return None
    return _Square(dots, skew, unlike, _count_like(dots, spots))


def _count_like(dots: list[_Spot], spots: list[_Spot]) -> int:
    low, high = 0.75 * min(dot.diameter for dot in dots), 2 * max(dot.diameter for dot in dots)
    return sum(low < spot.diameter < high for spot in spots)


def _skew(view: np.ndarray) -> float:
    """`view` maps the unit square into a photo whose middle is 0 and whose long side is 1."""
    edges = np.tile(view[:, :2], (len(_FOCAL_LENGTHS), 1, 1))
    edges[:, 2] *= _FOCAL_LENGTHS[:, None]
    axes, lengths, _ = np.linalg.svd(edges)
    is_facing = np.abs(axes[:, 2, 2]) > np.cos(_STEEPEST_TILT)
    return float((1 - lengths[:, 1] / lengths[:, 0])[is_facing].min(initial=1))


def _are_stretched(spreads: np.ndarray, diameter: float) -> bool:
    """Whether undoing the tilt draws all dots out one way, which shows that there was none."""
    across, down, both = spreads[:, 0, 0], spreads[:, 1, 1], spreads[:, 0, 1]
    ovals = (across - down + 2j * both) / (across + down)
    return bool(abs(ovals.mean()) > 0.06 + 0.6 / diameter + 2.5 * ovals.std())


def _is_of_leaves(square: _Square, widest: _Square) -> bool:
    """In a grey scan, leaf discs that are laid out in rows between the dots make squares too."""
    is_inside = all(cv2.pointPolygonTest(widest.corners, one, False) > 0 for one in square.corners)
    return is_inside and square.diameter > 1.4 * widest.diameter


def _three_corners(spots: list[_Spot], size: np.ndarray) -> list[_Spot]:
    """The largest three spots of one kind that lie as three corners of a large square do."""
    for places in _alike(spots, 3):
        dots = [spots[place] for place in places]
        diameters = [dot.diameter for dot in dots]
        if max(diameters) > 1.5 * min(diameters):
            continue
        short, middle, long = sorted(
            np.hypot(*a.centre - b.centre) for a, b in combinations(dots, 2)
        )
        is_large = short > max(_SIDE_IN_DOTS[0] * max(diameters), 2 * _SHORTEST_SIDE * size.max())
        is_dust = short > _SIDE_IN_DOTS[1] * min(diameters)
        if (
            is_large
            and not is_dust
            and short > 0.7 * middle
            and abs(long / np.hypot(short, middle) - 1) < 0.15
        ):
            return dots
    return []


def _is_dust_beside(square: _Square, three: list[_Spot]) -> bool:
    """Whether it is a loose square of specks, in a photo that shows three far plainer dots."""
    is_smaller = 1.5 * square.diameter < min(dot.diameter for dot in three)
    return is_smaller and (square.skew > _EXACT_SKEW / 3 or square.unlike > _ALIKE)
