"""The plants of a made scene: grasses, rosettes, bushes and feathery leaves, seen from above."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from canvas import SIDE
from chance import colour, leaf_colour, spread
from ground import points

FINE = 2 * SIDE  # plants are drawn at twice the size, so that their edges mix with the ground


@dataclass(frozen=True)
class Stock:
    """Real leaves as RGBA that point to the right, and patches from the middle of real leaves."""

    leaves: Sequence[np.ndarray]
    textures: Sequence[np.ndarray]


def draw_plants(rng: np.random.Generator, stock: Stock) -> np.ndarray:
    """RGB and a height from 1 to 255, which is 0 where there is no plant."""
    layer = np.zeros((FINE, FINE, 4), np.uint8)
    is_closed = rng.random() < 0.12
    for index in range(rng.choice([0, 1, 2, 3], p=[0.07, 0.53, 0.28, 0.12])):
        species = _Species(rng, stock, layer)
        grow, shortest, longest = [
            (species.grass, 80, 600),
            (species.rosette, 40, 420),
            (species.bush, 30, 440),
            (species.feathery, 90, 500),
        ][rng.choice(4, p=[0.4, 0.2, 0.28, 0.12])]
        length = spread(rng, shortest, longest)
        room = (FINE / length) ** 2
        count = min(90, room * (rng.uniform(2, 5) if is_closed else spread(rng, 0.1, 1.3)))
        for _ in range(int(1 + count / (1 + 2 * index))):
            grow(complex(*rng.uniform(0, FINE, 2)), length * rng.uniform(0.6, 1.2))
    return layer


class _Species:
    def __init__(self, rng: np.random.Generator, stock: Stock, layer: np.ndarray) -> None:
        self.rng, self.layer, self.colour = rng, layer, leaf_colour(rng, 0.86)
        self.variety, self.gloss = rng.uniform(0.06, 0.3), spread(rng, 0.02, 0.5)
        self.dry_tips = rng.choice([0, 0.05, 0.3])
        self.slenderness, self.stalk = spread(rng, 0.012, 0.06), rng.uniform(0, 0.5)
        self.leaflets = int(rng.choice([1, 1, 3, 4]))
        stem = colour(rng.choice([75, 75, 75, 5]), 0.5, 0.7)
        self.stem = self.colour + rng.uniform(0, 0.7) * (stem - self.colour)
        self.sprite = self._sprite(stock)

    def grass(self, centre: complex, length: float) -> None:
        rng, along = self.rng, np.linspace(0, 1, 9)
        for _ in range(int(spread(rng, 2, 16))):
            turns = rng.uniform(0, 6.3) + rng.normal(0, 0.6) * along**2
            turns[rng.integers(3, 9) :] += rng.normal(0, 0.9) * (rng.random() < 0.25)
            steps = np.exp(1j * turns)
            line = centre + 0.08 * length * (rng.normal(size=2) @ (1, 1j))
            line = line + steps.cumsum() * length * rng.uniform(0.4, 1.1) / 9
            half = max(1.6, self.slenderness * length * rng.uniform(0.6, 1.2))
            twist = (
                1 - 0.5 * rng.random() * np.sin(rng.uniform(2, 7) * along + rng.uniform(0, 6)) ** 2
            )
            across = 1j * steps * half * twist * (0.6 + 1.7 * along - 2.2 * along**2)
            fine = np.linspace(0, 1, 8)[:, None]
            paint = self._varied() * (1 + self.variety * np.sin(5 * fine + rng.uniform(0, 6)))
            shine = (
                np.exp(-(((fine - rng.random()) / 0.3) ** 2)) * self.gloss * 2 * rng.random() ** 2
            )
            paint += ((215, 228, 235) - paint) * shine
            if rng.random() < self.dry_tips:
                dry = colour(rng.uniform(40, 62), rng.uniform(0.25, 0.6), rng.uniform(0.55, 0.9))
                paint += (dry - paint) * (2.5 * fine - rng.uniform(0.3, 1.5)).clip(0, 1)
            heights = 10 + rng.uniform(30, 240) * fine
            middle = points(line)
            for edge in points(line + across), points(line - across):
                quads = np.stack([middle[:-1], middle[1:], edge[1:], edge[:-1]], axis=1)
                values = np.hstack([paint * rng.normal(1, 0.4 * self.variety), heights]).tolist()
                for quad, value in zip(quads, values, strict=True):
                    cv2.fillConvexPoly(self.layer, quad, value, shift=4)

    def rosette(self, centre: complex, length: float) -> None:
        count, first = int(self.rng.integers(2, 18)), self.rng.uniform(0, 6.3)
        for index in range(count):
            reach = length * (1 - 0.8 * index / count) * self.rng.uniform(0.8, 1.1)
            reach *= np.exp(1j * (first + 2.4 * index + self.rng.normal(0, 0.15)))
            base = centre + self.stalk * reach * (1 - index / count)
            self._stalk(centre, base + 0.1 * reach, 0.03 * length, 20 + 4 * index)
            self._leaf(base, (1 - self.stalk) * reach, 20 + 4 * index)

    def bush(self, centre: complex, length: float) -> None:
        rng = self.rng
        for height in np.sort(rng.uniform(30, 250, int(spread(rng, 2, 14) / self.leaflets**0.5))):
            heading = np.exp(6.3j * rng.random())
            base = centre + heading * length * rng.uniform(0.1, 1)
            self._stalk(centre, base, 0.025 * length, height)
            for turn in (np.arange(self.leaflets) - (self.leaflets - 1) / 2) * 1.2:
                reach = heading * np.exp(1j * (turn + rng.normal(0, 0.25))) * length
                self._leaf(base, reach * rng.uniform(0.45, 0.8), height)

    def feathery(self, centre: complex, length: float) -> None:
        rng = self.rng
        for _ in range(rng.integers(2, 6)):
            reach = length * rng.uniform(0.6, 1.1) * np.exp(6.3j * rng.random())
            starts, reaches = np.array([centre + 0.35 * reach]), np.array([0.65 * reach])
            height = rng.uniform(40, 220)
            self._stalk(centre, centre + reach, 0.015 * length, height)
            for pairs in (4, 3):
                places = np.tile(np.linspace(0.1, 0.85, pairs), 2)
                turns = np.exp(1j * np.repeat([-0.75, 0.75], pairs)) * (0.52 - 0.35 * places)
                starts = (starts[:, None] + reaches[:, None] * places).ravel()
                reaches = (reaches[:, None] * turns).ravel()
                reaches *= 1 + 0.15 * rng.normal(size=(len(reaches), 2)) @ (1, 1j)
                lines = points(np.column_stack([starts, starts + reaches]))
                width = int(2 + length * 0.35 * self.slenderness)
                cv2.polylines(self.layer, lines, False, [*self._varied(), height], width, shift=4)

    def _varied(self) -> np.ndarray:
        return self.colour * self.rng.lognormal(0, self.variety) * self.rng.normal(1, 0.035, 3)

    def _stalk(self, start: complex, end: complex, width: float, height: float) -> None:
        middle = (start + end) / 2 + 0.04j * (end - start) * self.rng.normal()
        paint = [*(self.stem * self.rng.lognormal(0, self.variety)).tolist(), height]
        line = points(np.array([start, middle, end]))
        cv2.polylines(self.layer, [line], False, paint, max(2, round(width)), shift=4)

    def _sprite(self, stock: Stock) -> np.ndarray:
        """A leaf as RGBA, in which 128 stands for the species' colour."""
        rng = self.rng
        if rng.random() < 0.3:
            leaf = stock.leaves[int(rng.integers(len(stock.leaves)))]
            rgb, opacity = leaf[..., :3], leaf[..., 3]
        else:
            along, height = np.linspace(0, 1, 120), int(160 * rng.uniform(0.25, 0.95))
            across = np.sin(np.pi * along ** spread(rng, 0.6, 1.7)).clip(0) ** rng.uniform(
                0.45, 0.9
            )
            teeth, depth = [(1, 0), (14, 0.08), (4, 0.5)][rng.choice(3, p=[0.55, 0.3, 0.15])]
            across *= 1 - depth * np.abs(np.cos(np.pi * teeth * along))
            outline = np.r_[along, along[::-1]] * 159 + 0.5j * height * (
                1 + np.r_[across, -across[::-1]]
            )
            opacity = cv2.fillPoly(
                np.zeros((height, 160), np.uint8), [points(outline)], 255, shift=4
            )
            texture = stock.textures[int(rng.integers(len(stock.textures)))]
            rgb = cv2.resize(texture, (160, height), interpolation=cv2.INTER_AREA)
        mean = np.add(cv2.mean(rgb, opacity.copy())[:3], 25)
        relative = 1 + rng.uniform(0.3, 1.1) * ((rgb + 25.0) / mean - 1)
        middle = len(relative) // 2
        relative[:middle] *= rng.normal(1, 0.08)
        relative[middle - 1 : middle + 1] *= rng.uniform(1, 1.35)
        if rng.random() < 0.15:  # a pale margin
            inner = cv2.blur(opacity, (15, 15), borderType=cv2.BORDER_CONSTANT)[..., None] / 255
            relative *= 1 + (1 - inner) * rng.uniform(0.5, 2) * np.array([1.3, 0.8, 1.2])
        return np.dstack([(128 * relative).clip(0, 255).astype(np.uint8), opacity])

    def _leaf(self, base: complex, reach: complex, height: float) -> None:
        rng, (rows, columns) = self.rng, self.sprite.shape[:2]
        along = reach / columns
        across = 1j * along * rng.uniform(0.55, 1.1) + along * rng.normal(0, 0.12)
        corners = base + np.add.outer([0, reach], np.array([-0.5, 0.5]) * rows * across).ravel()
        left, top = (max(0, int(v.min())) for v in (corners.real, corners.imag))
        right, bottom = (min(FINE, int(v.max()) + 1) for v in (corners.real, corners.imag))
        if right <= left or bottom <= top:
            return
        columns_of = np.array([along, across, corners[0] - left - 1j * top])
        size = right - left, bottom - top
        placed = cv2.warpAffine(self.sprite, np.array([columns_of.real, columns_of.imag]), size)
        inside = cv2.compare(cv2.extractChannel(placed, 3), 250, cv2.CMP_GE)
        light = self._varied() / 128 * rng.normal(1, 0.5 * self.variety, (3, 3, 1))
        shine = 200 * self.gloss * rng.random() * rng.random((3, 3, 1)) ** 2
        gain = np.dstack([100 * light * (1 - shine / 255), np.zeros((3, 3))])
        offset = np.dstack([shine * (0.95, 1, 1.03), np.full((3, 3), height)])
        gain, offset = (cv2.resize(v.clip(0, 255).astype(np.uint8), size) for v in (gain, offset))
        painted = cv2.add(cv2.multiply(placed, gain, scale=0.01), offset)
        cv2.copyTo(painted, inside, self.layer[top:bottom, left:right])
