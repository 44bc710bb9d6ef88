"""Drawn leaves of many forms, as RGBA with the base at the left and the tip at the right.

Points are complex numbers, in lengths of about one leaf.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
from chance import Rng, noise, pick, spread

GREEN = np.array([80, 125, 55], np.float32)  # scenes give each leaf its own colour
_ALONG = np.linspace(0, 1, 160)

Line = tuple[np.ndarray, float]  # its points and its width


@dataclass
class Form:
    """Each of `parts` is lit on its own, as the leaflets of a compound leaf are."""

    parts: list[list[np.ndarray]] = field(default_factory=lambda: [[]])
    veins: list[Line] = field(default_factory=list)
    stalks: list[Line] = field(default_factory=list)

    def add(self, base: complex, reach: complex, half_widths: np.ndarray, bend: float = 0) -> None:
        """A blade or a lobe with its veins."""
        middle = _ALONG + 1j * bend * _ALONG**2
        outline = np.r_[middle + 1j * half_widths, (middle - 1j * half_widths)[::-1]]
        self.parts[-1].append(base + reach * outline)
        self.veins.append((base + reach * middle[:150:10], 0.012 * abs(reach)))
        for at in range(8, 125, 17) if half_widths.max() > 0.1 else ():
            for side in (1j, -1j):
                end = middle[at + 28] + 0.9 * side * half_widths[at + 28]
                self.veins.append((base + reach * np.array([middle[at], end]), 0.004 * abs(reach)))

    def with_petiole(self, rng: Rng, longest: float) -> "Form":
        length = rng.uniform(-0.15 * longest, longest)
        if length > 0:
            line = 0.05 - (length + 0.05) * (_ALONG + 1j * rng.normal(0, 0.15) * _ALONG**2)
            self.stalks.append((line[::12], spread(rng, 0.008, 0.035)))
        return self


def _profile(rng: Rng, half_width: float, toothed: float = 0.45) -> np.ndarray:
    widest_at = rng.uniform(0.25, 0.68)
    widths = np.sin(np.pi * _ALONG ** (np.log(0.5) / np.log(widest_at))).clip(0)
    widths = half_width * widths ** rng.uniform(0.45, 1.3)
    if rng.random() < toothed:
        widths *= 1 - spread(rng, 0.03, 0.25) * (-_ALONG * rng.integers(6, 35) % 1)
    return widths * (1 + 0.03 * np.sin(rng.uniform(8, 25) * _ALONG))


def simple(rng: Rng, petiole: float = 0.5) -> Form:
    form, half_width = Form(), rng.uniform(0.1, 0.5)
    form.add(0, 1, _profile(rng, half_width), rng.normal(0, 0.08))
    if half_width > 0.3 and rng.random() < 0.35:  # a heart's two ears
        circle = np.exp(2j * np.pi * _ALONG) * half_width * 0.5
        form.parts[0] += [circle + half_width * (0.3 + side) for side in (0.48j, -0.48j)]
    return form.with_petiole(rng, petiole)


def spoon(rng: Rng) -> Form:
    """A rosette's leaf, whose blade runs down into a broad petiole."""
    form, start = Form(), rng.uniform(0.05, 0.55)
    blade = _profile(rng, (1 - start) * rng.uniform(0.24, 0.5), 0.15)
    blade = np.interp(_ALONG, start + (1 - start) * _ALONG, blade, left=0)
    blade = np.maximum(blade, rng.uniform(0.018, 0.05) * (_ALONG < 0.8))
    blade[:140] = cv2.GaussianBlur(blade[None], (0, 0), rng.uniform(1, 9))[0, :140]
    form.add(0, 1, blade, rng.normal(0, 0.07))
    return form


def lobed(rng: Rng) -> Form:
    """As an oak's, a dandelion's or, with many lobes, a fern's."""
    form, pairs = Form(), int(spread(rng, 2, 16))
    reach, slant = rng.uniform(0.2, 0.5), rng.uniform(0.6, 1.4)
    form.add(0, 1, _profile(rng, spread(rng, 0.02, 0.2), 0))
    lobe = _profile(rng, min(0.4, rng.uniform(0.35, 0.7) / pairs / reach * 0.8))
    envelope, offset = _profile(rng, 1, 0) * 0.75 + 0.25, rng.choice([0, 0.4 / pairs])
    for at in np.linspace(0.05, 0.72 + 0.012 * pairs, pairs):
        for side, start in ((1, at), (-1, min(at + offset, 0.9))):
            length = reach * envelope[int(159 * at)] * rng.uniform(0.85, 1.15)
            form.add(start, length * np.exp(1j * side * slant * (1.1 - 0.4 * at)), lobe)
    form.stalks.append((np.array([0, 0.9]) + 0j, 0.012))
    return form.with_petiole(rng, 0.35)


def palmate(rng: Rng) -> Form:
    """As a maple's. With narrow lobes it is compound, as a horse chestnut's or a clover's."""
    form, lobes = Form(), int(rng.choice([3, 3, 5, 5, 5, 7, 9]))
    lobe, widest = _profile(rng, rng.uniform(0.1, 0.34), 0.6), rng.uniform(0.9, 1.6) + 0.12 * lobes
    is_compound, shortening = rng.random() < 0.35, rng.uniform(0.1, 0.55)
    if not is_compound:
        web = rng.uniform(0.15, 0.5) * np.exp(1j * widest * (2 * _ALONG - 1))
        form.parts[0].append(np.r_[0, web * (1 - shortening * (2 * _ALONG - 1) ** 2)])
    for place in np.linspace(-1, 1, lobes):
        reach = (
            0.8 * (1 - shortening * place**2) * np.exp(1j * (widest * place + rng.normal(0, 0.06)))
        )
        form.parts += [[]] * is_compound
        form.add(0, reach, lobe, rng.normal(0, 0.05))
        form.stalks.append((np.array([0, 0.2 * reach]), 0.018))
    return form.with_petiole(rng, 0.9)


def pinnate(rng: Rng) -> Form:
    form, pairs = Form(), int(spread(rng, 1, 11))
    length = rng.uniform(0.3, 0.5) / pairs**0.4
    leaflet = _profile(rng, min(rng.uniform(0.15, 0.36), 0.45 / pairs / length))
    slant, bend, gap = rng.uniform(0.7, 1.5), rng.normal(0, 0.08), rng.uniform(-0.01, 0.025)
    rachis = (1 - length) * (_ALONG + 1j * bend * _ALONG**2)
    form.stalks.append((rachis[::3], spread(rng, 0.007, 0.02)))
    places = np.linspace(rng.uniform(135, 159), rng.uniform(0, 50), pairs, endpoint=False)
    for at, turn in [(159, 0), *((at, side * slant) for at in places for side in (1, -1))]:
        heading = np.exp(1j * (turn + rng.normal(0, 0.12)))
        base = rachis[int(at)]
        form.parts.append([])
        size = length * rng.uniform(0.85, 1.1) * (0.75 + at / 600)
        form.add(base + gap * heading, size * heading, leaflet, rng.normal(0, 0.06))
        form.stalks.append((np.array([base, base + 0.06 * heading]), 0.008))
    return form


def spray(rng: Rng) -> Form:
    """A conifer's scaly twig, or a leaf that is divided into threads."""
    form, width = Form(), spread(rng, 0.008, 0.03)

    def branch(start: complex, reach: complex, depth: int) -> None:
        form.stalks.append(
            (start + reach * (_ALONG + 0.1j * rng.normal() * _ALONG**2)[::26], width)
        )
        for at in rng.uniform(0.2, 0.85, rng.integers(2, 7)) if depth else ():
            turn = np.exp(1j * rng.choice([-1, 1]) * rng.uniform(0.4, 0.9))
            branch(start + at * reach, reach * turn * rng.uniform(0.25, 0.5), depth - 1)

    branch(0, 1, int(rng.integers(1, 3)))
    return form


def strap(rng: Rng) -> Form:
    """A grass blade or a needle, whole or cut off at its base."""
    form, half_width = Form(), spread(rng, 0.006, 0.06)
    widths = (1 - _ALONG ** spread(rng, 2, 30)) * (_ALONG * 4 + rng.uniform(0.3, 1)).clip(0, 1)
    form.add(0, 1, half_width * widths, rng.normal(0, rng.choice([0.02, 0.15])))
    return form


def piece(rng: Rng) -> Form:
    """A disc or a strip, as punched or cut from a leaf."""
    form = Form()
    if rng.random() < 0.45:
        form.parts[0].append(0.5 + 0.5 * np.exp(2j * np.pi * _ALONG))
        form.veins.append((rng.normal(0, 0.3, 2) * 1j + [0, 1], 0.015))
        return form
    half_width = spread(rng, 0.06, 0.5)
    waves = np.sin(rng.uniform(2, 12) * _ALONG + rng.uniform(0, 6))
    form.add(0, 1 + 0j, half_width * (1 + rng.normal(0, 0.1) * _ALONG + 0.03 * waves))
    form.parts[0][0] += rng.normal(0, 0.1) * form.parts[0][0].imag
    form.veins = [
        (np.array([0, 1]) + 1j * y, 0.003) for y in rng.uniform(-half_width, half_width, 12)
    ]
    return form


def fan(rng: Rng) -> Form:
    form, turns = Form(), rng.uniform(0.6, 1.5) * (2 * _ALONG - 1)
    notch = 1 - rng.uniform(0, 0.5) * np.exp(-np.abs(turns) * 14)
    edge = 0.6 * notch * (1 + 0.04 * np.sin(rng.uniform(8, 25) * turns)) * np.exp(1j * turns)
    form.parts[0].append(np.r_[0, edge])
    form.veins = [(np.array([0, tip]), 0.002) for tip in edge[::8]]
    return form.with_petiole(rng, 0.6)


Draw = Callable[[Rng], Form]
FORMS: dict[Draw, int] = {
    simple: 4, spoon: 1, lobed: 4, palmate: 4, pinnate: 4, spray: 1, strap: 4, piece: 2, fan: 1,
}  # fmt: skip
"""How often each is drawn."""


def painted(rng: Rng, form: Form, textures: Sequence[np.ndarray], length: int = 520) -> np.ndarray:
    """`textures` are patches from the middle of real leaves."""
    every = np.concatenate(
        [*(one for part in form.parts for one in part), *(s for s, _ in form.stalks)]
    )
    zoom = length / max(np.ptp(every.real), np.ptp(every.imag))
    corner = complex(every.real.min(), -np.abs(every.imag).max()) - (4 + 4j) / zoom
    shape = int(-2 * corner.imag * zoom), int(np.ptp(every.real) * zoom) + 8

    def pixels(points: np.ndarray) -> list[np.ndarray]:
        placed = 16 * zoom * (points - corner)
        return [np.column_stack([placed.real, placed.imag]).astype(np.int32)]

    def stroke(canvas: np.ndarray, line: Line, value: object) -> None:
        cv2.polylines(canvas, pixels(line[0]), False, value, max(1, round(line[1] * zoom)), 16, 4)

    opacity, tone = np.zeros(shape, np.uint8), np.full((*shape, 3), 100, np.uint8)
    stalk = (100 * rng.uniform(0.7, 1.5) * np.array([rng.uniform(1, 1.6), 1, 0.9])).tolist()
    for line in form.stalks:
        stroke(opacity, line, 255)
        stroke(tone, line, stalk)
    for part in form.parts:
        light = [100 * rng.normal(1, 0.08)] * 3
        for outline in part:
            cv2.fillPoly(opacity, pixels(outline), 255, cv2.LINE_AA, 4)
            cv2.fillPoly(tone, pixels(outline), light, cv2.LINE_AA, 4)
    paleness, weight = spread(rng, 0.8, 2.1), spread(rng, 0.5, 1.6)
    vein = (100 * paleness ** np.array([1.15, 0.8, 1.1])).tolist()
    for points, width in form.veins:
        stroke(tone, (points, width * weight), vein)
    texture, side = pick(rng, textures), int(length * rng.uniform(0.3, 1))
    texture = cv2.resize(texture, (side, side))
    texture = cv2.copyMakeBorder(texture, 0, shape[0], 0, shape[1], cv2.BORDER_REFLECT)
    texture = texture[: shape[0], : shape[1]] + np.float32(25)
    grain = 1 + spread(rng, 0.15, 1) * (texture / np.float32(cv2.mean(texture)[:3]) - 1)
    rgb = GREEN / 100 * tone * grain * (1 + 0.05 * noise(rng, shape, length / 4))[..., None]
    rgb[: shape[0] // 2] *= rng.normal(1, 0.06)  # a fold along the midrib
    return np.dstack([rgb.clip(0, 255).astype(np.uint8), opacity])
