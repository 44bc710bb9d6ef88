"""Made photos of leaves on their plants: cut-out leaves on foliage, soil, hands and flowers."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from canvas import SIDE, STEM, UNKNOWN, Canvas, Shadow, curve, rotated
from chance import Rng, leaf_colour, noise, pick, spread
from cutouts import trimmed
from ground import draw_ground
from props import real_ground, surface
from shoots import add_plug, add_rosette
from weather import recoloured, weathered

Species = Sequence[Sequence[np.ndarray]]
"""Groups of like leaves, which point to the right."""


@dataclass(frozen=True)
class Stock:
    """`backdrops` are photos with their leaves' numbers."""

    species: Species
    rosette_species: Species
    grounds: Sequence[np.ndarray]
    backdrops: Sequence[Canvas]


class Plant:
    """Gives leaves that look alike, as the neighbours of a leaf do."""

    def __init__(self, rng: Rng, stock: Stock) -> None:
        group = pick(rng, stock.species)
        self.rng, self.leaves = rng, [pick(rng, group) for _ in range(rng.integers(1, 4))]
        self.stretch, self.colour = rng.uniform(0.7, 1.3), leaf_colour(rng, 0.88)
        self.harm = rng.choice([0, 0, 0.3])

    def leaf(self, length: float, heading: float, light: float = 1) -> np.ndarray:
        """`heading` is in radians, clockwise from the right."""
        rng = self.rng
        stretch = self.stretch * rng.uniform(0.8, 1.15)
        rgba = rotated(pick(rng, self.leaves), max(length, 8), -np.degrees(heading), stretch)
        return weathered(
            rng, recoloured(rgba, light * rng.normal(1, 0.07) * self.colour), self.harm
        )

    def stalk(self, garden: Canvas, start: complex, end: complex, width: float) -> None:
        redder = self.rng.uniform(0, 30) * np.r_[1, 0.3, 0]
        paint = self.colour * self.rng.uniform(0.8, 1.3) + redder
        garden.line(curve(self.rng, start, end), paint, width, STEM)


def viewed(rng: Rng, photo: Canvas, least_share: float = 0.8) -> Canvas:
    """A random part of a photo, any way up, stretched to the square input."""
    size = (rng.uniform(least_share, 1) * rng.uniform(0.85, 1, 2) * photo.objects.shape).astype(int)
    top, left = rng.integers(photo.objects.shape - size + 1)
    turns, step = int(rng.integers(4)), int(rng.choice([-1, 1]))
    rgb, objects = (
        np.ascontiguousarray(
            np.rot90(one[top : top + size[0], left : left + size[1]], turns)[::step]
        )
        for one in (photo.rgb, photo.objects)
    )
    return Canvas(rgb, objects, photo.main).squared()


def backdrop(rng: Rng, stock: Stock) -> Canvas:
    """What lies behind a plant. Leaves that are far out of focus are not leaves to measure."""
    if rng.random() < 0.3:
        garden = Canvas.of(real_ground(rng, stock.grounds, SIDE, SIDE))
    else:
        garden = viewed(rng, pick(rng, stock.backdrops), 0.5)
    blur = rng.choice([0.4, 1, 2, 4, 7])
    rgb = cv2.GaussianBlur(garden.rgb, (0, 0), blur)
    return Canvas(
        cv2.convertScaleAbs(rgb, alpha=rng.uniform(0.65, 1.45)), garden.objects * (blur < 3)
    )


def close_up(rng: Rng, stock: Stock) -> Canvas:
    """One leaf near the middle, with neighbours behind it, beside it and now and then over it."""
    garden, plant = backdrop(rng, stock), Plant(rng, stock)
    length, heading = SIDE * rng.triangular(0.22, 0.65, 1.05), rng.uniform(0, 2 * np.pi)
    centre = SIDE * complex(*rng.normal(0.5, 0.065, 2))
    for _ in range(rng.choice([0, 0, 3, 8, 14])):  # the depths of the plant
        far = plant.leaf(length * rng.uniform(0.3, 0.8), rng.uniform(0, 7), rng.uniform(0.35, 0.95))
        garden.lay(far, SIDE * complex(*rng.random(2)))
    if (blur := rng.choice([0, 1.3, 2.6, 4.5])) > 0:
        garden.rgb = cv2.GaussianBlur(garden.rgb, (0, 0), blur)
        garden.objects = np.where(garden.objects, UNKNOWN, 0).astype(np.uint8) * (blur < 4)
    node = centre - np.exp(1j * heading) * length * rng.uniform(0.5, 0.75)
    for _ in range(rng.integers(4)):
        way = SIDE * np.exp(1j * rng.uniform(0, 7))
        plant.stalk(garden, node - way * rng.integers(2), node + way, rng.uniform(3, 12))
    shadow = Shadow(rng.uniform(0, 0.45) * (rng.random() < 0.7))

    def neighbour(distance: float) -> None:
        turn = heading + rng.choice([-1, 1]) * rng.uniform(0.6, 2.6)
        size = length * rng.uniform(0.55, 1.05)
        spot = node + 0.55 * size * np.exp(1j * turn)
        if rng.random() < 0.5 or distance > 0.5:
            spot = centre + length * distance * np.exp(1j * rng.uniform(0, 7))
        garden.lay(plant.leaf(size, turn, rng.uniform(0.7, 1.15)), spot, shadow=shadow)

    for _ in range(rng.choice([0, 1, 2, 3, 4, 6])):
        neighbour(rng.uniform(0.33, 0.8))
    plant.stalk(garden, node, centre, rng.uniform(3, 8))
    garden.main = garden.lay(plant.leaf(length, heading), centre, shadow=shadow)
    if rng.random() < 0.15:
        neighbour(rng.uniform(0.6, 0.8))
    return garden


def among_copies(rng: Rng, photo: Canvas, stock: Stock) -> Canvas:
    """A real photo from further away, with copies of its main leaf tucked behind that leaf."""
    near, garden = viewed(rng, photo, 0.95), backdrop(rng, stock)
    zoom = rng.uniform(0.45, 0.95)
    matrix = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), rng.uniform(-45, 45), zoom)
    matrix[:, 2] += rng.normal(0, 0.05 * SIDE, 2)
    rgb = cv2.warpAffine(near.rgb, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
    objects = cv2.warpAffine(near.objects, matrix, (SIDE, SIDE), flags=cv2.INTER_NEAREST)
    inner = cv2.warpAffine(np.pad(np.ones((SIDE - 40,) * 2, np.float32), 20), matrix, (SIDE, SIDE))
    inner = cv2.blur(inner, (33, 33))
    garden.rgb = cv2.blendLinear(rgb, garden.rgb, inner, 1 - inner)
    garden.objects = np.where(inner > 0.5, objects, UNKNOWN * (garden.objects > 0)).astype(np.uint8)
    leaf = np.dstack([rgb, cv2.blur(255 * (objects == photo.main).astype(np.uint8), (3, 3))])
    own = trimmed(leaf)
    for _ in range(rng.integers(1, 5)):
        copy = rotated(
            own, max(own.shape) * rng.uniform(0.6, 1), rng.uniform(0, 360), rng.uniform(0.6, 1)
        )
        copy[..., :3] = cv2.convertScaleAbs(copy[..., :3], alpha=rng.uniform(0.7, 1.1))
        away = max(own.shape) * rng.uniform(0.4, 0.9) * np.exp(1j * rng.uniform(0, 7))
        garden.lay(copy, SIDE * (0.5 + 0.5j) + away, shadow=Shadow(0.2))
    garden.main = garden.lay(leaf, SIDE * (0.5 + 0.5j), shadow=Shadow(rng.uniform(0, 0.3)))
    return garden


def canopy(rng: Rng, stock: Stock) -> Canvas:
    """Shoots with many leaves, of which the lower ones are darker."""
    garden, plant = backdrop(rng, stock), Plant(rng, stock)
    length = SIDE * rng.uniform(0.1, 0.36)
    shoots = int(np.clip(rng.uniform(0.1, 0.5) * (SIDE / length) ** 2, 2, 22))
    for light in np.linspace(rng.uniform(0.55, 1), 1.1, shoots):
        node, count = SIDE * complex(*rng.uniform(0.08, 0.92, 2)), rng.integers(1, 6)
        for turn in rng.uniform(0, 7) + np.arange(count) * rng.uniform(1.1, 2.4):
            size = length * rng.uniform(0.6, 1.2)
            spot = node + rng.uniform(0.5, 0.7) * size * np.exp(1j * turn)
            plant.stalk(garden, node, spot, size / 35)
            garden.lay(plant.leaf(size, turn, light), spot, shadow=Shadow(rng.uniform(0, 0.4)))
    return garden


def bed(rng: Rng, stock: Stock) -> Canvas:
    """Soil in pots, often with moss, or else a plate, a mat or the lid of a hydroponic tank."""
    if rng.random() < 0.3:
        return Canvas.of(surface(rng, SIDE, SIDE))
    ground = draw_ground(rng, stock.grounds, np.exp(6.3j * rng.random())) * rng.uniform(0.4, 1)
    return Canvas.of(np.ascontiguousarray(ground.clip(0, 255), np.uint8))


def rosette(rng: Rng, stock: Stock, potted: bool = False) -> Canvas:
    """One that is `potted` has its bit of soil, which shows between the stalks."""
    garden, reach = bed(rng, stock), SIDE * rng.triangular(0.06, 0.45, 0.55)
    centre = SIDE * complex(*rng.normal(0.5, 0.04, 2))
    if rng.random() < (0.7 if potted else 0.25):
        add_plug(rng, garden, centre, reach * spread(rng, 0.2, 0.7 if potted else 1.2))
    group = pick(rng, stock.rosette_species)
    add_rosette(rng, garden, group, centre, reach, leaf_colour(rng, 0.88))
    return garden


def tray(rng: Rng, stock: Stock) -> Canvas:
    """Small rosettes in a grid, of which some have another colour than the rest."""
    garden, across, usual = bed(rng, stock), int(rng.integers(2, 8)), leaf_colour(rng, 1)
    group, reach = pick(rng, stock.rosette_species), SIDE / across * spread(rng, 0.12, 0.55)
    for column, row in np.ndindex(across, across):
        centre = SIDE / across * (complex(column, row) + complex(*rng.normal(0.5, 0.06, 2)))
        own = leaf_colour(rng, 0) if rng.random() < 0.15 else usual
        if rng.random() < 0.85:
            add_rosette(rng, garden, group, centre, reach * rng.uniform(0.6, 1.1), own)
    return garden


def real_rosette(rng: Rng, photo: Canvas, stock: Stock) -> Canvas:
    """A grey photo of a rosette, coloured and put on soil."""
    garden = bed(rng, stock)
    left, top, width, height = cv2.boundingRect(photo.objects)
    middle = left + width / 2, top + height / 2
    zoom = SIDE * rng.triangular(0.3, 0.85, 1) / max(width, height)
    matrix = cv2.getRotationMatrix2D(middle, rng.uniform(0, 360), zoom)
    matrix[:, 2] += SIDE / 2 - np.array(middle)
    grey = cv2.warpAffine(photo.rgb[..., 1], matrix, (SIDE, SIDE))
    garden.objects = cv2.warpAffine(photo.objects, matrix, (SIDE, SIDE), flags=cv2.INTER_NEAREST)
    light = (grey / grey[garden.objects > 0].mean()) ** rng.uniform(0.7, 1.8)
    light *= 1 + 0.05 * noise(rng, grey.shape, 36) + 0.03 * noise(rng, grey.shape, 4)
    opacity = cv2.GaussianBlur((garden.objects > 0).astype(np.float32), (0, 0), 0.9)
    plant = (light[..., None] * leaf_colour(rng, 0.88)).clip(0, 255).astype(np.uint8)
    garden.rgb = cv2.blendLinear(plant, garden.rgb, opacity, 1 - opacity)
    return garden
