"""Made scenes: plants on their ground, in some light. The labels are exact."""

from collections.abc import Sequence

import cv2
import numpy as np
from canvas import SIDE
from chance import blend, noise, spread
from ground import SHAPE, draw_clods, draw_ground
from growth import Stock, draw_plants


def draw_field(
    rng: np.random.Generator, stock: Stock, grounds: Sequence[np.ndarray], is_close: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """RGB, and 1 where there is a plant. Close views are mostly of bare and cloddy ground."""
    sun = complex(np.exp(6.3j * rng.random()))
    layer = draw_plants(rng, stock)
    if is_close and rng.random() < 0.55:
        layer[:] = 0
    height = layer[::2, ::2, 3].astype(np.float32)
    layer[..., 3] = cv2.compare(layer[..., 3].copy(), 0, cv2.CMP_GT)
    layer = cv2.resize(layer, SHAPE, interpolation=cv2.INTER_AREA).astype(np.float32)
    opacity = layer[..., 3] / 255
    leaves = layer[..., :3] * (1 + spread(rng, 0.01, 0.08) * noise(rng, SHAPE, 9, 3))[..., None]
    ground = draw_clods(rng) if is_close and rng.random() < 0.6 else draw_ground(rng, grounds, sun)
    reach = int(spread(rng, 7, 45))
    ground *= (1 - rng.uniform(0.1, 0.8) * cv2.blur(opacity, (reach, reach)))[..., None]
    overhung = (cv2.blur(height, (reach, reach)) - height).clip(0) / 100
    leaves *= np.exp(-rng.uniform(0, 0.9) * overhung)[..., None]
    rgb = ground * (1 - opacity[..., None]) + leaves
    if rng.random() < 0.55:
        rgb = _in_sunlight(rng, rgb, height, sun)
    if is_close:
        piece = np.s_[: (side := int(SIDE / spread(rng, 1, 2.5))), :side]
        rgb, opacity = (
            cv2.resize(one[piece], SHAPE, interpolation=cv2.INTER_CUBIC) for one in (rgb, opacity)
        )
    return rgb.clip(0, 255).astype(np.uint8), (opacity > 0.5).view(np.uint8)


def _in_sunlight(
    rng: np.random.Generator, rgb: np.ndarray, height: np.ndarray, sun: complex
) -> np.ndarray:
    shadow, length = np.zeros(SHAPE, bool), spread(rng, 5, 60)
    for level in range(8, 255, 16):
        offset = sun * length * level / 255
        shift = np.array([[1, 0, round(offset.real)], [0, 1, round(offset.imag)]], float)
        above = cv2.warpAffine(height, shift, SHAPE, borderMode=cv2.BORDER_REFLECT) - height
        shadow |= np.abs(above - level - 8) < 16 if level > 8 else False
    if rng.random() < 0.3:  # of something outside the frame
        shadow |= noise(rng, SHAPE, spread(rng, 30, 200), 2) > rng.uniform(0, 1)
    soft = cv2.GaussianBlur(shadow.astype(np.float32), (0, 0), spread(rng, 0.6, 2.5))
    sky = rng.uniform(0.22, 0.7) * (1 + rng.uniform(-0.03, 0.17) * np.array([-1, 0, 1], np.float32))
    return blend(rgb * 1.15, rgb * sky, soft)
