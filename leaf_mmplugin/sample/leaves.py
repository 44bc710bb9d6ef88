"""Single leaves of made-up species: toothed blades with veins, spots and a petiole."""

from dataclasses import dataclass

import cv2
import numpy as np

__all__ = ["SPECIES", "Species", "draw_leaf", "mottle", "random_species"]

_SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Species:
    """Lengths are shares of the blade's length."""

    name: str
    rgb: tuple[int, int, int]
    half_width: float
    widest_at: float
    teeth: int
    tooth_depth: float
    petiole: float


SPECIES = (
    Species("lance", (128, 168, 58), 0.16, 0.42, 24, 0.12, 0.14),
    Species("heart", (38, 112, 62), 0.42, 0.28, 16, 0.09, 0.40),
    Species("lobed", (78, 138, 118), 0.32, 0.58, 4, 0.40, 0.20),
    Species("copper", (132, 84, 60), 0.28, 0.48, 12, 0.13, 0.28),
)


def random_species(rng: np.random.Generator, name: str) -> Species:
    """From a grass blade to a round or lobed leaf."""
    red, green, blue = rng.integers((30, 80, 20), (140, 175, 110)).tolist()
    lobed = rng.random() < 0.3
    return Species(
        name,
        (red, green, blue),
        half_width=rng.uniform(0.17, 0.7) ** 2,
        widest_at=rng.uniform(0.25, 0.65),
        teeth=int(rng.integers(3, 8) if lobed else rng.integers(10, 40)),
        tooth_depth=rng.uniform(0.2, 0.65) if lobed else rng.uniform(0, 0.12),
        petiole=rng.uniform(0, 0.45),
    )


def mottle(rng: np.random.Generator, shape: tuple[int, ...], cells: int) -> np.ndarray:
    """Smooth noise around zero, height x width x 1."""
    coarse = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)[..., None]


def draw_leaf(
    rng: np.random.Generator, species: Species, length: float
) -> tuple[np.ndarray, np.ndarray]:
    """A leaf at a random angle, cut to its box: RGB, and opacity from 0 to 1."""
    angle, bend = rng.uniform(0, 2 * np.pi), rng.uniform(-0.25, 0.25)
    side = int(2 * length * (0.75 + species.petiole))

    def points(along: np.ndarray, across: np.ndarray) -> np.ndarray:
        placed = (along - 0.5 + 1j * (across + bend * (along - 0.5) ** 2)) * np.exp(1j * angle)
        pixels = np.column_stack([placed.real, placed.imag]) * length + side / 2
        return np.round(pixels * 2**_SUBPIXEL_BITS).astype(np.int32)

    def stroke(image: np.ndarray, line: np.ndarray, value: object, width: float) -> None:
        thickness = max(1, round(width * length))
        cv2.polylines(image, [line], False, value, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)

    along = np.linspace(0, 1, 400)
    blade = np.sin(np.pi * along ** (np.log(0.5) / np.log(species.widest_at))).clip(0) ** 0.8
    teeth = np.abs(np.cos(np.pi * species.teeth * along + rng.uniform(0, np.pi))) ** 1.5
    across = (
        species.half_width * rng.uniform(0.88, 1.12) * blade * (1 - species.tooth_depth * teeth)
    )
    opacity = np.zeros((side, side), np.uint8)
    outline = np.vstack([points(along, across), points(along, -across)[::-1]])
    cv2.fillPoly(opacity, [outline], 255, cv2.LINE_AA, _SUBPIXEL_BITS)
    midrib = points(np.linspace(-species.petiole, 0.9, 30), np.zeros(30))
    stroke(opacity, midrib, 255, 0.025)

    colour = np.add(species.rgb, rng.normal(0, 5, 3))
    rgb = np.full((side, side, 3), colour.clip(0, 255), np.uint8)
    vein = (colour + 45).clip(0, 255).tolist()
    stroke(rgb, midrib, vein, 0.014)
    for start in np.linspace(0.05, 0.75, 7):
        for reach in (-species.half_width, species.half_width):
            stroke(rgb, points(np.array([start, start + 0.25]), np.array([0, reach])), vein, 0.004)
    for index in rng.integers(60, 340, rng.integers(0, 6)):
        centre = points(along[[index]], across[[index]] * rng.uniform(-0.8, 0.8))[0].tolist()
        radius = int(rng.uniform(0.02, 0.055) * length * 2**_SUBPIXEL_BITS)
        cv2.circle(rgb, centre, radius, (196, 168, 70), -1, cv2.LINE_AA, _SUBPIXEL_BITS)
        cv2.circle(rgb, centre, radius * 2 // 3, (84, 52, 30), -1, cv2.LINE_AA, _SUBPIXEL_BITS)

    left, top, width, height = cv2.boundingRect(opacity)
    box = slice(top, top + height), slice(left, left + width)
    shaded = rgb[box] * (1 + 0.07 * mottle(rng, (height, width), 5))
    return shaded, opacity[box] / np.float32(255)
