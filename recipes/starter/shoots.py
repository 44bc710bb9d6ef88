"""Made photos of whole plants: rosettes, pressed plants, and potted ones seen from the side."""

from collections.abc import Sequence

import cv2
import numpy as np
from canvas import STEM, THING, Canvas, Shadow, curve, scaled, turned
from chance import Rng, colour, leaf_colour, noise, pick, spread
from tables import add_things, bare_table
from weather import lit, recoloured, weathered


def grow_leaf(
    canvas: Canvas, leaf: np.ndarray, base: complex, heading: float, shadow: Shadow
) -> int:
    """`leaf` points to the right, and `heading` is in radians, clockwise from there."""
    centre = base + np.exp(1j * heading) * (leaf.shape[1] / 2 - 2)
    return canvas.lay(turned(leaf, -np.degrees(heading)), centre, shadow=shadow)


def add_rosette(
    rng: Rng, canvas: Canvas, group: Sequence[np.ndarray], centre: complex, reach: float,
    own: np.ndarray,
) -> None:  # fmt: skip
    """Leaves in a spiral, with the youngest and smallest on top."""
    count, first = int(rng.choice([2, 3, 4, 5, 6, *range(6, 23)])), rng.uniform(0, 6.3)
    stretch, variety = rng.uniform(0.8, 1.25), spread(rng, 0.02, 0.12)
    shadow = Shadow(
        rng.uniform(0, 0.45), complex(*rng.normal(0, 0.012 * reach, 2)), 2 + int(reach / 25)
    )
    largest_at, youngest = rng.uniform(0.15, 0.5), rng.uniform(0.1, 0.25) + 0.9 / count**1.5
    oldest, harm = rng.uniform(0.35, 1), rng.choice([0, 0, 0, 0.15])
    leaves = [pick(rng, group) for _ in range(4)]
    for age, share in enumerate(np.linspace(0, 1, count)):
        heading = first + age * (2.4 if count > 2 else np.pi) + rng.normal(0, 0.2)
        grown = np.interp(share, [0, largest_at, largest_at + 0.2, 1], [oldest, 1, 0.9, youngest])
        leaf = pick(rng, leaves)
        if grown < 0.5:  # a young leaf has hardly any petiole
            leaf = leaf[:, int(leaf.shape[1] * (0.5 - grown)) :]
        leaf = scaled(
            leaf, max(6, reach * grown * rng.uniform(0.85, 1.1)), stretch * rng.uniform(0.75, 1.15)
        )
        tint = own * (0.88 + 0.25 * share) * rng.lognormal(0, variety) * rng.lognormal(0, 0.02, 3)
        base = centre + 0.02 * reach * np.exp(1j * heading)
        grow_leaf(canvas, weathered(rng, recoloured(leaf, tint), harm), base, heading, shadow)


def add_shoot(
    rng: Rng, canvas: Canvas, group: Sequence[np.ndarray], root: complex, height: float
) -> None:
    """Branching stems with leaves on petioles, often with roots, as on a herbarium sheet."""
    own, size = leaf_colour(rng, 0.6), height * spread(rng, 0.08, 0.3)
    stem = (
        own * rng.uniform(0.7, 1.2)
        if rng.random() < 0.5
        else colour(30, 0.5, rng.uniform(0.2, 0.6))
    )
    width, petiole, shadow = spread(rng, 1.5, 6), rng.uniform(0, 0.9), Shadow.drawn(rng, size / 2)
    for _ in range(rng.choice([0, 8, 20])):
        end = root + 0.2 * height * rng.uniform(0.3, 1) * np.exp(1j * rng.normal(np.pi / 2, 0.6))
        canvas.line(curve(rng, root, end, 0.2), colour(30, 0.45, rng.uniform(0.2, 0.5)), 1.5, STEM)
    nodes, stems = [], int(rng.integers(1, 6))
    for _ in range(stems):
        heading = rng.normal(-np.pi / 2, 0.12 * stems)
        path = curve(rng, root, root + height * rng.uniform(0.55, 1) * np.exp(1j * heading), 0.1)
        canvas.line(path, stem, width, STEM)
        places = rng.choice(
            np.arange(3, 11), rng.integers(3 if stems == 1 else 1, 7), replace=False
        )
        nodes += [(path[at], heading + (-1) ** at * rng.uniform(0.4, 1.5)) for at in [*places, 11]]
    for node, heading in nodes:
        length = size * spread(rng, 0.5, 1.25)
        base = node + petiole * length * np.exp(1j * heading)
        canvas.line(curve(rng, node, base), stem, 0.6 * width, STEM)
        leaf = scaled(pick(rng, group), max(8, length), rng.uniform(0.6, 1.2))
        leaf = weathered(rng, recoloured(leaf, own * rng.lognormal(0, 0.15)), 0.1)
        grow_leaf(canvas, leaf, base, heading + rng.normal(0, 0.15), shadow)


def add_cereal(rng: Rng, canvas: Canvas, root: complex, height: float) -> None:
    """A stem with long leaves that arch and twist, as maize has."""
    own, along = leaf_colour(rng, 0.95) * rng.uniform(0.5, 1), np.linspace(0, 1, 40)
    path = curve(rng, root, root - 0.75j * height, 0.02)
    canvas.line(path, own * 1.1, height * rng.uniform(0.008, 0.022), STEM)
    for number, at in enumerate(np.linspace(1.5, 11, rng.integers(4, 14)), start=1):
        side, droop = (-1) ** number, rng.uniform(0.3, 2.6) * (1.1 - at / 14)
        steps = np.exp(1j * (side * (rng.uniform(0.15, 0.8) + droop * along**1.5) - np.pi / 2))
        line = (
            np.interp(at, range(12), path) + steps.cumsum() * height * rng.uniform(0.2, 0.55) / 40
        )
        twist = (
            1 - rng.uniform(0, 0.85) * np.sin(rng.uniform(2, 8) * along + rng.uniform(0, 6)) ** 2
        )
        across = 1j * steps * (0.6 + height * spread(rng, 0.006, 0.025) * twist * (1 - along**3))
        outline = np.r_[line + across, (line - across)[::-1]]
        polygon = [np.column_stack([outline.real, outline.imag]).round().astype(np.int32)]
        paint = own if rng.random() < 0.9 else colour(45, 0.5, 0.6)
        cv2.fillPoly(canvas.rgb, polygon, (paint * rng.lognormal(0, 0.15)).tolist())
        cv2.fillPoly(canvas.objects, polygon, number)
        cv2.polylines(canvas.rgb, [polygon[0][:25]], False, (1.3 * paint).tolist())


def standing(
    rng: Rng, groups: Sequence[Sequence[np.ndarray]], grounds: Sequence[np.ndarray]
) -> Canvas:
    """A plant on a sheet, or in its pot before a wall or in a cabinet."""
    canvas = bare_table(rng, grounds)
    (height, width), is_potted = canvas.objects.shape, rng.random() < 0.45
    root = complex(width * rng.normal(0.5, 0.05), height * rng.uniform(0.75, 0.88))
    if is_potted:
        for _ in range(rng.choice([0, 3, 9])):  # the frame of a cabinet
            x, y = (
                width * (0.5 + rng.choice([-1, 1]) * rng.uniform(0.2, 0.5)),
                rng.uniform(0, height),
            )
            ends = (
                [x, x + rng.normal(0, 9) + 1j * height]
                if rng.random() < 0.75
                else [1j * y, width + 1j * y]
            )
            metal = colour(40, rng.uniform(0, 0.3), rng.uniform(0.05, 0.8))
            canvas.line(np.array(ends, complex), metal, spread(rng, 2, 40), 0)
        half, paint = (
            width * spread(rng, 0.04, 0.14),
            colour(*rng.uniform((0, 0, 0.1), (60, 0.6, 1))),
        )
        corners = root + half * np.array([-1, 1, 0.75 + 1.8j, -0.75 + 1.8j, -1])
        cv2.fillPoly(
            canvas.rgb, [np.c_[corners.real, corners.imag].astype(np.int32)], paint.tolist()
        )
        canvas.line(corners, 0.5 * paint, 3, THING)
    else:
        add_things(rng, canvas, int(rng.integers(4)))
    if is_potted and rng.random() < 0.65:
        add_cereal(rng, canvas, root, height * rng.uniform(0.4, 0.85))
    else:
        add_shoot(rng, canvas, pick(rng, groups), root, height * rng.uniform(0.4, 0.72))
    canvas.rgb = lit(rng, canvas.rgb)
    return canvas


def add_plug(rng: Rng, canvas: Canvas, centre: complex, radius: float) -> None:
    """The sponge or the soil that a seedling stands in."""
    side = 2 * max(4, int(radius))
    earth = colour(*rng.uniform((20, 0.05, 0.15), (75, 0.5, 0.75)))
    rgb = earth * (1 + spread(rng, 0.03, 0.3) * noise(rng, (side, side), 4, 2))[..., None]
    disc = cv2.circle(np.zeros((side, side), np.uint8), (side // 2,) * 2, side // 2 - 1, 255, -1)
    canvas.lay(np.dstack([rgb.clip(0, 255).astype(np.uint8), disc]), centre, 0)
