"""What lies under the plants of a made scene: soil, stones, straw, moss, pots and plastic."""

from collections.abc import Sequence

import cv2
import numpy as np
from canvas import SIDE
from chance import blend, colour, noise, spread
from props import surface, thing

SHAPE = SIDE, SIDE


def draw_ground(rng: np.random.Generator, photos: Sequence[np.ndarray], sun: complex) -> np.ndarray:
    """`photos` show real ground without plants."""
    sort = rng.random()
    if sort < 0.08:
        ground = surface(rng, SIDE, SIDE).astype(np.float32)
    elif sort < 0.38:
        ground = _real(rng, photos)
    else:
        ground = _soil(rng, sun)
    if sort >= 0.08 and rng.random() < 0.3:
        ground = _with_moss(rng, ground)
    if rng.random() < 0.25:
        ground = _with_straw(rng, ground)
    if rng.random() < 0.2:
        ground = _in_pots(rng, ground)
    for _ in range(rng.choice([0, 0, 0, 0, 1, 2, 3])):
        ground = _with_thing(rng, ground)
    return ground


def _real(rng: np.random.Generator, photos: Sequence[np.ndarray]) -> np.ndarray:
    photo = np.rot90(photos[int(rng.integers(len(photos)))], int(rng.integers(4)))
    side = int(SIDE * spread(rng, 0.5, 1.4))
    photo = np.pad(photo, [(0, max(0, side - n)) for n in photo.shape[:2]] + [(0, 0)], "reflect")
    top, left = rng.integers(np.subtract(photo.shape[:2], side - 1))
    ground = cv2.resize(photo[top : top + side, left : left + side], SHAPE).astype(np.float32)
    if rng.random() < 0.4:
        return ground * spread(rng, 0.5, 1.2)
    mean = ground.mean(axis=(0, 1)) + 1
    relative, grey = ground / mean, ground.mean(axis=2, keepdims=True) / mean.mean()
    return (grey + rng.uniform(0.3, 1) * (relative - grey)) * _earth(rng)


def _earth(rng: np.random.Generator) -> np.ndarray:
    if rng.random() < 0.2:
        return colour(rng.uniform(200, 400), rng.uniform(0, 0.14), rng.uniform(0.15, 0.75))
    hue = rng.uniform(12, 52)
    return colour(hue, rng.uniform(0.08, 0.62 - hue / 250), rng.uniform(0.15, 0.85))


def _soil(rng: np.random.Generator, sun: complex) -> np.ndarray:
    earth, grain = _earth(rng), spread(rng, 5, 60)
    other = earth * spread(rng, 0.5, 1.3) * rng.normal(1, 0.04, 3).astype(np.float32)
    ground = blend(
        earth, other, 0.5 + spread(rng, 0.2, 1.5) * noise(rng, SHAPE, spread(rng, 8, 90), 5)
    )
    relief = np.abs(noise(rng, SHAPE, grain, 2)) + 0.6 * noise(rng, SHAPE, grain / 2, 4)
    relief *= grain * spread(rng, 0.015, 0.3)
    stones, heights = np.zeros((*SHAPE, 4), np.uint8), np.zeros(SHAPE, np.float32)
    size, are_clods = spread(rng, 1.5, 12), rng.random() < 0.4
    for _ in range(int(spread(rng, 1, 2500 / size)) * (rng.random() < 0.75)):
        radius = size * rng.lognormal(0, 0.6)
        reach = radius * rng.uniform(0.7, 1.2, 9) * np.exp(1j * np.linspace(0, 5.6, 9))
        corners = (reach.real + 0.75j * reach.imag) * np.exp(6.3j * rng.random())
        outline = points(corners + rng.uniform(0, SIDE, 2) @ (1, 1j))
        hue = rng.choice([20, 35, 48, 220])
        tint = earth if are_clods else colour(hue, rng.uniform(0, 0.28), rng.uniform(0.35, 0.9))
        cv2.fillPoly(stones, [outline], [*(tint * rng.uniform(0.8, 1.3)).tolist(), 255], shift=4)
        cv2.fillPoly(heights, [outline], 0.6 * radius, shift=4)
    ground = blend(ground, stones[..., :3], stones[..., 3] / np.float32(255))
    relief += cv2.GaussianBlur(heights, (0, 0), 0.4 * size)
    slope = sun.real * cv2.Sobel(relief, -1, 1, 0) + sun.imag * cv2.Sobel(relief, -1, 0, 1)
    hollows = (relief - cv2.blur(relief, (15, 15))).clip(None, 0)
    light = (1 + 0.7 * np.tanh(slope / 8)) * np.exp(rng.uniform(0, 0.4) * hollows)
    light *= 1 + spread(rng, 0.02, 0.2) * noise(rng, SHAPE, spread(rng, 1.2, 5), 2)
    tints = np.dstack([noise(rng, SHAPE, spread(rng, 3, 20)) for _ in range(3)])
    shade_tint = rng.normal(0, 0.06, 3).astype(np.float32) * (1 - light[..., None]).clip(0)
    return ground * light[..., None] * (1 + spread(rng, 0.003, 0.035) * tints + shade_tint)


def draw_clods(rng: np.random.Generator) -> np.ndarray:
    """Tilled soil from close by, whose lumps and black gaps look much like foliage."""
    size, heights = spread(rng, 5, 30), np.zeros(SHAPE, np.float32)
    rows, columns = np.indices(SHAPE, np.float32)
    rows, columns = (v + 0.2 * size * noise(rng, SHAPE, size, 3) for v in (rows, columns))
    tones = np.ones(SHAPE, np.float32)
    for _ in range(min(200, int((SIDE / size) ** 2 * rng.uniform(0.3, 1)))):
        (x, y), radius = rng.uniform(0, SIDE, 2).tolist(), size * rng.lognormal(0, 0.5)
        inside = radius**2 - (columns - x) ** 2 - rng.uniform(0.6, 1.6) * (rows - y) ** 2
        lump = np.sqrt(inside.clip(0))
        tones[lump > heights] = rng.lognormal(0, 0.2)
        heights = np.maximum(heights, lump)
    heights += size * rng.uniform(0.03, 0.12) * noise(rng, SHAPE, 0.7 * size, 4)
    slope = cv2.Sobel(heights, -1, *rng.permutation([0, 1]).tolist()) * rng.choice([-0.1, 0.1])
    hollows = (heights - cv2.GaussianBlur(heights, (0, 0), 0.6 * size)).clip(None, 0) / size
    light = tones * (1 + 0.6 * np.tanh(slope)) * np.exp(rng.uniform(2, 8) * hollows)
    light *= 1 + rng.uniform(0.04, 0.2) * noise(rng, SHAPE, spread(rng, 1.5, 5), 2)
    damp = colour(rng.uniform(30, 75), rng.uniform(0.15, 0.5), rng.uniform(0.2, 0.55))
    return blend(1.2 * _earth(rng), damp, 0.4 + 0.6 * noise(rng, SHAPE, 50, 5)) * light[..., None]


def points(positions: np.ndarray) -> np.ndarray:
    """Complex positions as OpenCV draws them with `shift=4`."""
    return (16 * positions[..., None].view(np.float64)).astype(np.int32)


def _with_moss(rng: np.random.Generator, ground: np.ndarray) -> np.ndarray:
    """Cushions of moss, or a film of algae through which the soil's own relief shows."""
    grain = noise(rng, SHAPE, spread(rng, 1.5, 6), 2)
    patches = noise(rng, SHAPE, spread(rng, 25, 130), 4) + rng.uniform(-1, 1.2) + 0.5 * grain
    opacity = (patches * spread(rng, 0.4, 2)).clip(0, rng.uniform(0.4, 1))
    grey = ground.mean(axis=2, keepdims=True)
    if rng.random() < 0.35:
        moss = grey * colour(rng.uniform(52, 95), rng.uniform(0.25, 0.7), 1) / 230
    else:
        moss = colour(rng.uniform(55, 100), rng.uniform(0.5, 0.95), rng.uniform(0.22, 0.6))
        moss = (
            moss * np.exp(rng.uniform(0.12, 0.4) * grain + 0.15 * noise(rng, SHAPE, 14))[..., None]
        )
        moss[..., 0] *= 1 + 0.1 * noise(rng, SHAPE, 9, 2)
    return blend(ground, moss, opacity)


def _with_straw(rng: np.random.Generator, ground: np.ndarray) -> np.ndarray:
    picture = ground.clip(0, 255).astype(np.uint8)
    length, hue = spread(rng, 10, 110), rng.uniform(22, 44)
    for _ in range(int(spread(rng, 2, 150))):
        along = length * rng.lognormal(0, 0.5) * np.exp(6.3j * rng.random())
        line = rng.uniform(0, SIDE, 2) @ (1, 1j) + along * np.array([-0.5, 0, 0.5])
        line[1] += 0.06j * along * rng.normal()
        width = int(1 + length * spread(rng, 0.005, 0.07))
        tint = colour(hue + rng.normal(0, 3), rng.uniform(0.1, 0.45), rng.uniform(0.3, 0.95))
        for offset, paint in [(1 + 1j, 0.3 * tint), (0, tint)]:
            cv2.polylines(picture, [points(line + offset)], False, paint.tolist(), width, 16, 4)
    return picture.astype(np.float32)


def _plastic(rng: np.random.Generator) -> np.ndarray:
    hue = rng.choice([rng.uniform(105, 175), rng.uniform(8, 28), rng.uniform(0, 360)])
    if rng.random() < 0.3:
        return colour(hue, rng.uniform(0, 0.1), rng.choice([0.1, 0.2, 0.5, 0.9]))
    return colour(hue, rng.uniform(0.45, 0.95), rng.uniform(0.3, 0.9))


def _in_pots(rng: np.random.Generator, ground: np.ndarray) -> np.ndarray:
    """Round or square pots with a rim, on a ribbed tray."""
    pitch = spread(rng, 90, 700)
    rows, columns = np.indices(SHAPE, np.float32)
    places = (columns - SIDE / 2 + 1j * (rows - SIDE / 2)) * np.exp(0.05j * rng.normal())
    x, y = (
        np.abs((v / pitch + rng.normal(0.5, 0.2)) % 1 - 0.5) for v in (places.real, places.imag)
    )
    power = rng.choice([2, 2, 8])
    beyond = ((x**power + y**power) ** (1 / power) - rng.uniform(0.3, 0.45)) * pitch
    ribs = np.tanh(4 * np.sin(places.real / spread(rng, 3, 40))) * rng.uniform(0, 0.15)
    light = (
        1 + ribs + 0.08 * noise(rng, SHAPE, 100) - 0.4 * np.exp(-np.abs(beyond) / (0.06 * pitch))
    )
    rim, tray = max(2, pitch * rng.uniform(0.01, 0.06)), _plastic(rng)
    shine = 1 + 0.25 * np.sin(5 * beyond / rim) + 0.12 * noise(rng, SHAPE, 60)
    ground = blend(
        ground, (tray if rng.random() < 0.3 else _plastic(rng)) * shine[..., None], beyond
    )
    return blend(ground, tray * light[..., None], beyond - rim).astype(np.float32)


def _with_thing(rng: np.random.Generator, ground: np.ndarray) -> np.ndarray:
    """A ruler, a label or a card; or a hose, a net, a lid or a board, which is often green."""
    sort, opacity = rng.integers(6), np.zeros(SHAPE, np.uint8)
    centre, angle = rng.uniform(0, SIDE, 2), rng.uniform(0, 180)
    paint = _plastic(rng) * (1 + 0.06 * noise(rng, SHAPE, 120))[..., None]
    if sort < 2:
        rgba, length = thing(rng)
        scale = length * SIDE * rng.uniform(1, 2.5) / rgba.shape[1]
        matrix = cv2.getRotationMatrix2D((0, 0), angle, scale)
        matrix[:, 2] = centre
        placed = cv2.warpAffine(rgba, matrix, SHAPE)
        paint, opacity = placed[..., :3], placed[..., 3]
    elif sort == 2:
        along = np.linspace(-1.5, 1.5, 40) * SIDE
        line = (along + 1j * rng.normal(0, 0.001) * along**2) * np.exp(1j * angle)
        width = int(spread(rng, 8, 36))
        cv2.polylines(opacity, [points(line + centre @ (1, 1j))], False, 255, width, 16, 4)
        paint *= 0.3 + 0.8 * cv2.blur(opacity, (width, width))[..., None] / np.float32(255)
    elif sort == 3:
        step = int(spread(rng, 14, 70))
        net = 255 * (np.indices((2 * SIDE, 2 * SIDE)) % step < rng.integers(2, 5)).any(axis=0)
        matrix = cv2.getRotationMatrix2D((SIDE, SIDE), angle, 1) - [0, 0, SIDE / 2]
        opacity = cv2.warpAffine(net.astype(np.uint8), matrix, SHAPE)
    elif sort == 4:
        size = spread(rng, 20, 260), spread(rng, 20, 260)
        corners = cv2.boxPoints((centre.tolist(), size, angle)).astype(np.int32)
        cv2.fillConvexPoly(opacity, corners, 255, cv2.LINE_AA)
    else:
        middle, radius = centre.astype(int).tolist(), int(spread(rng, 16, 70))
        cv2.circle(opacity, middle, radius, 255, -1, cv2.LINE_AA)
        cv2.circle(paint, middle, int(0.85 * radius), (0.6 * paint[0, 0]).tolist(), 2)
    share = opacity / np.float32(255)
    return blend(ground * (1 - 0.4 * cv2.blur(share, (9, 9)))[..., None], paint, share)
