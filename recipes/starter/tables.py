"""Made photos of detached leaves, laid on a surface among other things."""

from collections.abc import Sequence

import cv2
import numpy as np
from canvas import THING, Canvas, Shadow, curve, rotated, scaled, turned
from chance import Rng, colour, leaf_colour, noise, pick, spread
from cutouts import trimmed
from props import real_ground, surface, thing
from weather import lit, recoloured, weathered

PIXELS = 640**2
COUNTS = 1, 1, 1, 1, 1, 2, 2, 3, 4, 5, 6, 8, 10, 14, 24, 60
_TRIES = 25
_LEAST_CONTRAST = 22


def bare_table(rng: Rng, grounds: Sequence[np.ndarray]) -> Canvas:
    stretch = spread(rng, 1, 1.45) ** rng.choice([-1, 1])
    size = int(PIXELS**0.5 * stretch), int(PIXELS**0.5 / stretch)
    on_ground = rng.random() < 0.1
    return Canvas.of(
        real_ground(rng, grounds, *size) if on_ground else surface(rng, *size, grounds)
    )


def add_things(rng: Rng, table: Canvas, count: int) -> None:
    shadow = Shadow.drawn(rng, 60)
    for _ in range(count):
        rgba, share = thing(rng)
        angle = 90 * rng.integers(4) + rng.normal(0, rng.choice([1, 1, 30]))
        piece = rotated(rgba, share * PIXELS**0.5 * rng.uniform(0.6, 1.6), angle)
        if (centre := _free_place(rng, table, piece, beyond=0.3)) is not None:
            table.lay(piece, centre, THING, shadow)


def laid_out(
    rng: Rng,
    species: Sequence[Sequence[np.ndarray]],
    grounds: Sequence[np.ndarray],
    count: int,
    stalked: bool = False,
) -> Canvas:
    """Up to `count` leaves. `species` holds groups of like leaves, which lie flat."""
    table = bare_table(rng, grounds)
    is_close_up = count == 1 and rng.random() < 0.55
    add_things(rng, table, rng.choice([0, 0, 0, 1] if is_close_up else [0, 0, 1, 1, 2, 3, 5]))
    length = PIXELS**0.5 * rng.uniform(0.35, 1.15) / max(count, 1) ** 0.5
    length = min(table.objects.shape) * rng.uniform(0.75, 1.3) if is_close_up else length
    shadow, harm = Shadow.drawn(rng, length), rng.choice([0.05, 0.3, 0.7])
    upright = rng.choice([0, 90, 180, 270]) if rng.random() < 0.6 else None  # people line them up
    group, usual, is_mixed = pick(rng, species), leaf_colour(rng, 0.72), rng.random() < 0.3
    overlap, keeps_colour = rng.choice([0, 0, 0.01, 0.12]), rng.random() < 0.25
    beyond, scatter = rng.choice([0, 0, 0, 0.35]), rng.choice([1, 3, 10])
    for _ in range(count):
        leaf = pick(rng, pick(rng, species) if is_mixed else group)
        own = leaf_colour(rng, 0.5) if is_mixed else usual * rng.lognormal(0, 0.1)
        leaf = leaf if keeps_colour else recoloured(leaf, own * rng.lognormal(0, 0.04, 3))
        slenderness = max(1, leaf.shape[1] / len(leaf) / 3) ** 0.6
        size = min(length * slenderness, 1.1 * max(table.objects.shape))
        size *= 1 if is_close_up else spread(rng, 0.35 if is_mixed else 0.7, 1.2)
        angle = rng.uniform(0, 360) if upright is None else upright + rng.normal(0, scatter)
        leaf = weathered(rng, scaled(leaf, max(10, size), rng.uniform(0.7, 1.25)), harm)
        if stalked:
            leaf = scaled(_with_stalk(rng, leaf, own), 1.15 * max(10, size))
        leaf = trimmed(turned(leaf, angle))
        if is_close_up:
            middle = np.array(table.objects.shape[::-1]) * rng.normal(0.5, 0.03, 2)
            table.lay(leaf, complex(*middle), shadow=shadow)
            continue
        for shrink in (1, 0.75, 0.55):
            piece = scaled(leaf, shrink * max(leaf.shape))
            if (centre := _free_place(rng, table, piece, overlap, beyond)) is not None:
                table.lay(piece, centre, shadow=shadow)
                break
    return _scanned(rng, table)


def _with_stalk(rng: Rng, leaf: np.ndarray, own: np.ndarray) -> np.ndarray:
    """A long, thin one at its left end, which is often not of the blade's colour."""
    points = np.argwhere(leaf[..., 3].T > 127)
    if not len(points):
        return leaf
    length = int(leaf.shape[1] * rng.uniform(0.25, 1)) + 2
    room = [(length // 2, length // 2), (length, 0), (0, 0)]
    leaf = np.dstack([np.pad(leaf[..., :3], room, mode="edge"), np.pad(leaf[..., 3], room[:2])])
    start = complex(*points[: 1 + len(points) // 300].mean(axis=0)) + complex(
        length + 1, length // 2
    )
    path = curve(rng, start, start - length * np.exp(1j * rng.normal(0, 0.2)), 0.1)
    line = [np.column_stack([path.real, path.imag]).round().astype(np.int32)]
    woody = colour(*rng.uniform((0, 0.3, 0.25), (70, 0.75, 0.8)))
    shade = woody if rng.random() < 0.7 else own * rng.uniform(0.9, 1.4)
    width = max(2, round(leaf.shape[1] * spread(rng, 0.006, 0.02)))
    return trimmed(cv2.polylines(leaf, line, False, [*shade.tolist(), 255], width))


def compound_leaf(rng: Rng, leaflets: Sequence[np.ndarray]) -> np.ndarray:
    """Whole leaves as the leaflets of one, which overlap and shade each other. It lies flat."""
    sheet, own, length = (
        Canvas.of(np.zeros((900, 1100, 3), np.uint8)),
        leaf_colour(rng, 0.9),
        rng.uniform(150, 260),
    )
    is_palmate, stretch = rng.random() < 0.35, rng.uniform(0.5, 1.1)
    pairs = int(rng.integers(1, 4 if is_palmate else 6))
    step = 0 if is_palmate else min(length * rng.uniform(0.25, 0.8), 480 / pairs)
    tip, spreading, shrinking = 800 + 450j, rng.uniform(35, 80), rng.uniform(0.78, 1)
    spreading = min(spreading, 130 / pairs) if is_palmate else spreading
    stalk = curve(rng, tip + 10, tip - step * (pairs - 1) - length * rng.uniform(0.4, 1.3), 0.01)
    sheet.rgb[:] = own
    sheet.line(stalk, own * rng.uniform((0.9, 0.7, 0.7), (1.6, 1.3, 1.1)), rng.uniform(4, 10), 1)
    shadow = Shadow(rng.uniform(0, 0.4), 2 + 2j, 7)
    for place, side in rng.permutation([(0, 0), *((p, s) for p in range(pairs) for s in (-1, 1))]):
        angle = side * spreading * (place + 1 if is_palmate else 1) + rng.normal(0, 7)
        size = length * shrinking ** (place + abs(side)) * rng.uniform(0.9, 1.1)
        leaflet = recoloured(pick(rng, leaflets), own * rng.lognormal(0, 0.08))
        centre = tip - step * place + 0.47 * size * np.exp(-1j * np.radians(angle))
        sheet.lay(turned(scaled(leaflet, size, stretch), angle), centre, 1, shadow)
    return trimmed(np.dstack([sheet.rgb, 255 * sheet.objects]))


def in_the_sun(
    rng: Rng, species: Sequence[Sequence[np.ndarray]], grounds: Sequence[np.ndarray]
) -> Canvas:
    """One curled leaf from close by, whose shadow is black and has its own wavy outline."""
    table, side = bare_table(rng, grounds), PIXELS**0.5
    if rng.random() < 0.6:
        grain = 1 + spread(rng, 0.01, 0.1) * noise(rng, table.objects.shape, spread(rng, 2, 6), 2)
        grey = rng.uniform(110, 220) * rng.lognormal(0, 0.04, 3)
        table.rgb = (grain[..., None] * grey).clip(0, 255).astype(np.uint8)
    leaf = pick(rng, pick(rng, species))
    leaf = leaf if rng.random() < 0.4 else recoloured(leaf, leaf_colour(rng, 0.8))
    leaf = weathered(rng, scaled(leaf, side * rng.uniform(0.55, 1.05)), rng.choice([0.2, 0.8]))
    leaf = trimmed(turned(leaf, rng.uniform(0, 360)))
    middle = complex(*np.array(table.objects.shape[::-1]) * rng.normal(0.5, 0.03, 2))
    cast = Canvas.of(table.rgb.copy())
    away = side * spread(rng, 0.02, 0.13) * np.exp(6.3j * rng.random())
    cast.lay(
        turned(scaled(leaf, max(leaf.shape), rng.uniform(0.85, 1.1)), rng.normal(0, 7)),
        middle + away,
    )
    shade = cv2.GaussianBlur(cast.objects.astype(np.float32), (0, 0), spread(rng, 0.7, 7))
    depth = 1 - spread(rng, 0.04, 0.5) * rng.lognormal(0, 0.12, 3)
    table.rgb = (table.rgb * (1 - shade[..., None] * depth)).astype(np.uint8)
    table.lay(leaf, middle)
    return table


def in_rows(
    rng: Rng, species: Sequence[Sequence[np.ndarray]], grounds: Sequence[np.ndarray]
) -> Canvas:
    """A few leaves side by side that nearly touch or just do, or hundreds of small ones."""
    table, group, own = bare_table(rng, grounds), pick(rng, species), leaf_colour(rng)
    (height, width), is_crowd = table.objects.shape, rng.random() < 0.35
    length = spread(rng, 11, 45) if is_crowd else height * spread(rng, 0.25, 0.92)
    gap = (
        spread(rng, 0.1, 0.8) * length if is_crowd else rng.choice([-0.03, 0, 0.02, 0.08]) * length
    )
    shadow, harm, slant = Shadow.drawn(rng, length / 2), rng.choice([0, 0.5]), rng.normal(0, 6)
    leaves = [scaled(pick(rng, group), length, rng.uniform(0.7, 1.2)) for _ in range(6)]
    rim = rng.uniform(0.02, 0.2) * width
    for y in np.arange(
        rng.uniform(0.52, 0.7) * length, height - length / 2.2, length + abs(gap) + 3
    ):
        x = rim
        while x < width - rim:
            leaf = weathered(rng, recoloured(pick(rng, leaves), own * rng.lognormal(0, 0.1)), harm)
            leaf = trimmed(turned(leaf, 90 + slant + rng.normal(0, 60 if is_crowd else 2)))
            x += leaf.shape[1] / 2
            number = int(rng.integers(1, 250)) if is_crowd else None
            table.lay(leaf, complex(x, y + rng.normal(0, 0.03 * length)), number, shadow)
            x += leaf.shape[1] / 2 + max(gap * rng.uniform(0.5, 1.5), -0.1 * leaf.shape[1]) + 1
    add_things(rng, table, rng.choice([0, 0, 1, 2]))
    return _scanned(rng, table)


def paper_shapes(rng: Rng, grounds: Sequence[np.ndarray]) -> Canvas:
    """Green cards of known sizes and no leaf, as people check a leaf area meter with."""
    table, green = bare_table(rng, grounds), colour(*rng.uniform((75, 0.4, 0.3), (140, 0.9, 0.75)))
    for size in np.sort([spread(rng, 50, 420) for _ in range(rng.integers(1, 7))])[::-1]:
        card = np.full((200, 200, 4), [*green, 255], np.uint8)
        if (sort := rng.random()) < 0.35:
            card[..., 3] = cv2.circle(np.zeros((200, 200), np.uint8), (100, 100), 98, 255, -1, 16)
        card = rotated(
            card, size, rng.choice([0, 0, 90, 20]), rng.uniform(0.3, 1) if sort > 0.7 else 1
        )
        if (centre := _free_place(rng, table, card)) is not None:
            table.lay(card, centre)
    return table


def _scanned(rng: Rng, table: Canvas) -> Canvas:
    """A photo has uneven light. A scan has none, and may be grey or only black and white."""
    if (sort := rng.random()) < 0.06 and np.median(table.rgb) > 150:
        grey = cv2.cvtColor(table.rgb, cv2.COLOR_RGB2GRAY)
        black_and_white = cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)[1]
        if sort < 0.025 and np.mean(black_and_white[table.leaves > 0] > 0) < 0.05:
            grey = black_and_white
        table.rgb = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
    elif sort > 0.35:
        table.rgb = lit(rng, table.rgb)
    return table


def _free_place(
    rng: Rng, table: Canvas, rgba: np.ndarray, overlap: float = 0, beyond: float = 0
) -> complex | None:
    """Where it can be seen. `beyond` is the share of it that may leave the frame.

    With an `overlap`, it is put where it touches another, if such a place turns up.
    """
    solid = (rgba[..., 3] >= 128).view(np.uint8)
    points = np.argwhere(cv2.dilate(solid, np.ones((3, 3)))[::2, ::2]) * 2
    size, shape = np.array(solid.shape), np.array(table.objects.shape)
    low, high = -beyond * size, shape - (1 - beyond) * size
    mean, found = cv2.mean(rgba, solid)[:3], None
    for _ in range(_TRIES if (high > low).all() and len(points) > 3 else 0):
        corner = rng.uniform(low, high).astype(int)
        under = tuple((points + corner).clip(0, shape - 1).T)
        covered = np.mean(table.objects[under] > 0)
        ground = table.rgb[under[0][::9], under[1][::9]].mean(axis=0)
        if covered <= overlap and np.abs(ground - mean).max() > _LEAST_CONTRAST:
            found = complex(*(corner + size / 2)[::-1])
            if covered or not overlap:
                break
    return found
