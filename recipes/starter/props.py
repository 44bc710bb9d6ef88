"""What else is in a photo of detached leaves: the surface, and things that are not leaves."""

import string
from collections.abc import Sequence

import cv2
import numpy as np
from chance import Rng, blend, colour, noise, pick, spread
from cutouts import trimmed

from leaf_mmplugin.measure.markers import SHEET_DICTIONARY
from leaf_mmplugin.sample.leaves import mottle

CLOTHS = (
    (20, 20, 22),
    (12, 12, 12),
    (50, 145, 205),
    (40, 90, 190),
    (120, 170, 230),
    (125, 125, 128),
    (170, 40, 45),
)
METALS = ((185, 185, 190), (184, 115, 70), (200, 170, 80), (110, 110, 115))


def surface(rng: Rng, width: int, height: int, grounds: Sequence[np.ndarray] = ()) -> np.ndarray:
    """A scanner's lid, card, cloth or wood, often with a sheet, a board or a dish on it."""
    ground = _material(rng, (height, width))
    if rng.random() < 0.3:
        if grounds and rng.random() < 0.4:
            ground = real_ground(rng, grounds, width, height) * np.float32(rng.uniform(0.2, 1))
        size = rng.uniform(0.68, 1.05, 2) * (width, height)
        middle = rng.normal(0.5, 0.03, 2) * (width, height)
        corners = cv2.boxPoints((middle.tolist(), size.tolist(), rng.normal(0, 3))).astype(np.int32)
        sheet = cv2.fillConvexPoly(np.zeros((height, width), np.uint8), corners, 1)
        ground = blend(ground, _material(rng, (height, width), paper=0.85), sheet)
        cv2.polylines(ground, [corners], True, [rng.uniform(30, 200)] * 3, int(rng.integers(1, 5)))
    if rng.random() < 0.12:
        ground = _with_dish(rng, ground)
    ground = np.ascontiguousarray(ground.clip(0, 255), np.uint8)
    if rng.random() < 0.1:  # ruled or squared paper
        step, ink = (
            int(rng.integers(10, 50)),
            rng.uniform(80, 200) + rng.normal(0, 20, 3).clip(-50, 50),
        )
        ground[::step] = ground[:, :: rng.choice([step, width])] = ink
    for _ in range(rng.choice([0, 0, 0, 1, 2])):  # a table's edge, a cable or a fold
        ends = (rng.uniform(-1, 2, (2, 2)) * (width, height)).astype(int).tolist()
        cv2.line(ground, *ends, [rng.uniform(20, 200)] * 3, int(spread(rng, 1, 7)), cv2.LINE_AA)
    for _ in range(int(spread(rng, 0.5, 80))):  # dust and crumbs
        centre = rng.integers((width, height)).tolist()
        crumb = colour(rng.uniform(0, 50), rng.uniform(0, 0.5), rng.uniform(0.1, 0.6))
        cv2.circle(ground, centre, int(rng.integers(0, 3)), crumb.tolist(), -1)
    return ground


def _material(rng: Rng, shape: tuple[int, int], paper: float = 0.5) -> np.ndarray:
    grain = noise(rng, shape, spread(rng, 1.5, 8), 2)
    if rng.random() < paper:
        tint = colour(rng.choice([35, 45, 220, 300]), spread(rng, 0.005, 0.2), 1)
        plain, strength = tint * rng.choice([rng.uniform(0.6, 1), rng.uniform(0.9, 1.05)]), 0.03
    elif (sort := rng.random()) < 0.35:  # grey card, felt or concrete
        plain = colour(rng.uniform(180, 400), rng.uniform(0, 0.2), rng.uniform(0.3, 0.75))
        strength = 0.22
    elif sort < 0.85:
        plain = np.abs(pick(rng, CLOTHS) + rng.normal(0, 12, 3)).astype(np.float32)
        strength = 0.1
    else:
        grain = cv2.resize(rng.standard_normal((160, 6), np.float32), shape[::-1])
        plain, strength = np.array([170, 125, 80], np.float32) * rng.uniform(0.4, 1.3), 0.2
    return plain * (1 + strength * rng.random() ** 2 * grain)[..., None]


def _with_dish(rng: Rng, ground: np.ndarray) -> np.ndarray:
    """A Petri dish or a clear box, of which only the walls show."""
    rows, columns = (np.linspace(-1, 1, side, dtype=np.float32) * side for side in ground.shape[:2])
    power = rng.choice([2, 2, 10])
    away = (np.abs(rows)[:, None] ** power + np.abs(columns) ** power) ** (1 / power)
    beyond = (away / min(ground.shape[:2]) - rng.uniform(0.7, 1)) / spread(rng, 0.01, 0.06)
    walls = np.exp(-(beyond**2)) * np.cos(beyond * 5) * (1 + noise(rng, ground.shape, 80))
    agar = np.where(beyond < 0, rng.uniform(0.85, 1.03), 1)
    return ground * (agar - rng.uniform(0.08, 0.35) * walls).astype(np.float32)[..., None]


def real_ground(rng: Rng, grounds: Sequence[np.ndarray], width: int, height: int) -> np.ndarray:
    """One of `grounds`, at times mirrored into tiles, which makes its grain finer."""
    ground = np.rot90(grounds[int(rng.integers(len(grounds)))], int(rng.integers(4)))
    if rng.random() < 0.5:
        ground = np.pad(ground, [(0, len(ground)), (0, ground.shape[1]), (0, 0)], "reflect")
    tinted = ground * rng.uniform(0.6, 1.3) * rng.normal(1, 0.06, 3)
    return cv2.resize(tinted.clip(0, 255).astype(np.uint8), (width, height))


def thing(rng: Rng) -> tuple[np.ndarray, float]:
    """As RGBA, with its usual length as a share of the photo's."""
    draw, length = THINGS[rng.integers(len(THINGS))]
    return draw(rng), length


def _card(paint: np.ndarray, width: int, height: int) -> np.ndarray:
    return np.full((height, width, 4), [*paint.clip(0, 255), 255], np.uint8)


def _ruler(rng: Rng) -> np.ndarray:
    paint = rng.uniform(30, 255, 3) if rng.random() < 0.5 else np.full(3, rng.uniform(20, 250))
    ruler, step = _card(paint, 600, int(rng.integers(35, 110))), int(rng.integers(3, 7))
    ink = [0 if paint.mean() > 110 else 255] * 3 + [255]
    for index, x in enumerate(range(8, 592, step)):
        cv2.line(ruler, (x, 0), (x, 8 + 5 * (index % 5 == 0) + 5 * (index % 10 == 0)), ink)
        if index % 10 == 0:
            cv2.putText(ruler, str(index // 10), (x - 4, 32), 0, 0.45, ink, 1, cv2.LINE_AA)
    return ruler


def _coin(rng: Rng) -> np.ndarray:
    metal, coin = np.array(METALS[rng.integers(len(METALS))]), np.zeros((120, 120, 4), np.uint8)
    coin[..., :3] = (metal * (1 + 0.15 * mottle(rng, coin.shape, 14))).clip(0, 255)
    cv2.circle(coin, (60, 60), 50, (0.7 * metal).tolist(), 3)
    coin[..., 3] = cv2.circle(np.zeros((120, 120), np.uint8), (60, 60), 58, 255, -1, cv2.LINE_AA)
    return coin


def _label(rng: Rng) -> np.ndarray:
    """Writing, on a tag or straight on the surface."""
    paint = rng.uniform(130, 290, 3) if rng.random() < 0.5 else np.full(3, 245)
    label, ink = _card(paint, 260, int(rng.integers(60, 170))), rng.uniform(0, 110, 3).tolist()
    if rng.random() < 0.4:
        label[:] = [*ink, 0]
    font, weight = int(rng.choice([0, 2, 6, 7])), int(rng.integers(1, 5))
    for y in range(45, len(label), 52):
        text = "".join(rng.choice(list(string.ascii_letters + string.digits * 3), 8))
        cv2.putText(label, text[: rng.integers(2, 9)], (10, y), font, 1.3, [*ink, 255], weight)
    return label


def _square(rng: Rng) -> np.ndarray:
    colours = np.array([(215, 35, 35), (20, 20, 20), rng.uniform(0, 255, 3)])
    return _card(rng.choice(colours) + rng.normal(0, 12, 3), 100, int(rng.choice([100, 100, 50])))


def _aruco(rng: Rng) -> np.ndarray:
    codes = cv2.aruco.getPredefinedDictionary(SHEET_DICTIONARY)
    marker = cv2.aruco.generateImageMarker(codes, int(rng.integers(250)), 96)
    return cv2.cvtColor(np.pad(marker, 12, constant_values=245), cv2.COLOR_GRAY2RGBA)


def _colour_card(rng: Rng) -> np.ndarray:
    card = _card(np.full(3, 25), 246, 166)
    for row, column in np.ndindex(4, 6):
        card[6 + 40 * row :, 6 + 40 * column :][:34, :34, :3] = rng.uniform(20, 245, 3)
    return card


def _pen(rng: Rng) -> np.ndarray:
    """Or a scale bar."""
    pen = _card(rng.uniform(0, 255, 3) * rng.integers(2), 400, int(rng.integers(8, 28)))
    pen[:, : rng.integers(0, 200), :3] = rng.uniform(0, 255, 3)
    return pen


def _writing(rng: Rng) -> np.ndarray:
    """A few large characters, straight on the surface."""
    ink = pick(rng, [(15, 15, 15), (15, 15, 15), (30, 60, 170), (170, 30, 30), (90, 90, 95)])
    text = "".join(rng.choice(list(string.ascii_letters + string.digits * 4 + "---"), 6))
    strokes, font = np.zeros((130, 520), np.uint8), int(rng.choice([0, 2, 3, 6, 7]))
    cv2.putText(
        strokes, text[: rng.integers(1, 7)], (10, 95), font, 3, 255, int(rng.integers(2, 12))
    )
    return trimmed(np.dstack([np.full((130, 520, 3), ink, np.uint8), strokes]))


def _envelope(rng: Rng) -> np.ndarray:
    """Or a herbarium's label: creased paper with small print, and often a barcode."""
    paper = colour(rng.uniform(22, 50), rng.choice([0.05, 0.15, 0.45, 0.7]), rng.uniform(0.55, 1))
    card = _card(paper, 300, int(rng.integers(160, 300)))
    creases = np.abs(noise(rng, card.shape, 110, 2)) * spread(rng, 0.01, 0.2)
    card[..., :3] = card[..., :3] * (1 - creases.clip(0, 0.6))[..., None]
    top = int(rng.integers(15, 80))
    for y in range(top, top + 15 * int(rng.integers(9)), 15):
        text = "".join(rng.choice(list(string.ascii_lowercase + "     "), rng.integers(10, 36)))
        cv2.putText(card, text, (20, y), 0, 0.4, (40, 40, 40, 255), 1, cv2.LINE_AA)
    if rng.random() < 0.6:
        card[top : top + 75, 30:270, :3] = 240
        card[top + 8 : top + 50, 45:255, :3] = 240 * rng.integers(2, size=70).repeat(3)[:, None]
    return card


def _chips(rng: Rng) -> np.ndarray:
    """A strip of paint chips or a leaf colour chart, which is often green."""
    hue, count = rng.choice([rng.uniform(70, 130), rng.uniform(0, 360)]), int(rng.integers(4, 10))
    strip = _card(np.full(3, rng.choice([245, 245, 30])), 70 * count, int(rng.integers(35, 75)))
    for place, share in enumerate(np.linspace(0, 1, count)):
        chip = colour(hue + 15 * share, 0.15 + 0.5 * share, 0.92 - 0.5 * share)
        strip[:, 70 * place : 70 * place + 68, :3] = chip
    return strip


def _tape(rng: Rng) -> np.ndarray:
    """Or a sticker, a magnet or a pin."""
    tape = _card(rng.uniform(0, 255) + rng.normal(0, rng.choice([5, 60]), 3), 120, 120)
    if rng.random() < 0.5:
        tape[..., 3] = cv2.circle(
            np.zeros((120, 120), np.uint8), (60, 60), 58, 255, -1, cv2.LINE_AA
        )
        return tape
    tape[..., 3] = rng.integers(130, 256)
    return tape[: rng.integers(15, 60)]


THINGS = [
    (_ruler, 0.6),
    (_coin, 0.1),
    (_label, 0.2),
    (_label, 0.14),
    (_writing, 0.1),
    (_writing, 0.4),
    (_envelope, 0.3),
    (_envelope, 0.45),
    (_square, 0.07),
    (_square, 0.15),
    (_aruco, 0.12),
    (_colour_card, 0.25),
    (_chips, 0.7),
    (_tape, 0.03),
    (_tape, 0.12),
    (_pen, 0.35),
]
