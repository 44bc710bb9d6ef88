"""What happens to a leaf, and to a photo: colour, disease, feeding, glare, light and the camera."""

import cv2
import numpy as np
from chance import Rng, blend, colour, noise, spread


def recoloured(rgba: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """The leaf's own pattern around another mean colour."""
    solid = (rgba[..., 3] > 127).view(np.uint8)
    gain = (mean + 12) / (np.array(cv2.mean(rgba, solid)[:3]) + 12)
    matrix = np.column_stack([np.diag([*gain, 1]), [*(12 * gain - 12), 0]])
    return cv2.transform(rgba, matrix)


def weathered(rng: Rng, rgba: np.ndarray, harm: float) -> np.ndarray:
    """`harm` is the chance of each kind of damage."""
    size, shape = max(rgba.shape), rgba.shape[:2]
    if size < 24:
        return rgba
    rgb, opacity = rgba[..., :3].astype(np.float32), rgba[..., 3].copy()
    depth = cv2.distanceTransform(np.pad(opacity // 128, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    depth /= max(1.0, float(depth.max()))
    if rng.random() < harm:  # a dead margin, tip or blotch, in a yellow halo
        dying = noise(rng, shape, size * spread(rng, 0.1, 0.7), 4) - rng.uniform(0, 3) * depth
        rgb = _killed(rng, rgb, dying - rng.uniform(-0.7, 1))
    if rng.random() < harm:
        spots = noise(rng, shape, size * spread(rng, 0.02, 0.1), 2)
        rgb = _killed(rng, rgb, spots - rng.uniform(1, 2.2))
    if rng.random() < harm / 4:  # variegation
        cream = colour(rng.uniform(45, 80), rng.uniform(0.15, 0.45), rng.uniform(0.75, 0.95))
        pattern = noise(rng, shape, size / 7, 2) - rng.choice([0, 4]) * (depth - 0.3)
        rgb = blend(rgb, cream, 3 * pattern - 1.5)
    if rng.random() < 0.4:  # wrinkles
        wrinkles = noise(rng, shape, size * spread(rng, 0.03, 0.25), 3)
        rgb *= 1 + spread(rng, 0.03, 0.2) * wrinkles[..., None]
    if rng.random() < 0.2:  # glare
        shine = (noise(rng, shape, size / 4, 3) - 0.5).clip(0) * np.minimum(3 * depth, 1)
        rgb = blend(
            rgb, np.full(3, rng.uniform(190, 255), np.float32), shine * rng.uniform(0.2, 0.8)
        )
    if rng.random() < harm / 2:
        opacity[_eaten(rng, depth)] = 0
    return np.dstack([rgb.clip(0, 255).astype(np.uint8), opacity])


def _killed(rng: Rng, rgb: np.ndarray, dead: np.ndarray) -> np.ndarray:
    grey = rgb.mean(axis=2, keepdims=True)
    texture = (grey / (grey.mean() + 1)) ** 0.6 * (1 + 0.12 * noise(rng, dead.shape, 5))[..., None]
    rgb = blend(rgb, colour(55, 0.7, 0.75) * texture, (dead + 0.6) * rng.uniform(0, 1.2))
    tissue = colour(rng.uniform(5, 48), rng.uniform(0.15, 0.7), rng.uniform(0.15, 0.82))
    return blend(rgb, tissue * texture, dead * spread(rng, 1.5, 12))


def _eaten(rng: Rng, depth: np.ndarray) -> np.ndarray:
    grain = max(depth.shape) * spread(rng, 0.025, 0.25)
    holes = noise(rng, depth.shape, grain, 2) > rng.uniform(0.4, 2.2)
    holes[len(depth) // 2 - 2 :][:4] = False  # something holds the leaf together
    return holes & (depth > rng.choice([0, 0.15, 0.15]))


def lit(rng: Rng, rgb: np.ndarray) -> np.ndarray:
    """Under uneven light, and at times partly in the shadow of something outside the frame."""
    side = max(rgb.shape)
    light = 1 + spread(rng, 0.02, 0.2) * noise(rng, rgb.shape, side / rng.uniform(2, 4))
    if rng.random() < 0.12:
        shade = (noise(rng, rgb.shape, side / 2) * spread(rng, 2, 40)).clip(0, 1)
        light *= 1 - rng.uniform(0.15, 0.55) * shade
    return cv2.multiply(rgb, cv2.merge([light] * 3), dtype=cv2.CV_8U)


def photographed(rng: Rng, rgb: np.ndarray) -> np.ndarray:
    """With a camera's errors: white balance, exposure, blur, noise, sharpening and JPEG."""
    warmth = rng.normal(0, 0.11 if rng.random() < 0.35 else 0.03)
    exposure = spread(rng, 0.35, 1) if rng.random() < 0.2 else rng.lognormal(0, 0.13)
    gains = np.exp(warmth * np.array([1, 0, -1.3])) * rng.lognormal(0, 0.03, 3) * exposure
    grey = np.full((3, 3), 1 / 3)
    mixing = (grey + rng.lognormal(0, 0.2) * (np.eye(3) - grey)) * gains[:, None]
    rgb = cv2.transform(rgb.astype(np.float32), mixing)
    rgb = cv2.GaussianBlur(rgb, (0, 0), spread(rng, 0.3, 2.2 if rng.random() < 0.3 else 0.8))
    rgb += (rgb.mean() - rgb) * np.float32(rng.uniform(-0.15, 0.2))
    if rng.random() < 0.8:
        grain = rng.standard_normal(rgb.shape, np.float32)
        grain = cv2.GaussianBlur(grain, (0, 0), spread(rng, 0.3, 1.2))
        rgb += grain * np.float32(spread(rng, 0.4, 7) / grain.std())
    if rng.random() < 0.25:
        rgb += np.float32(rng.uniform(0.3, 1.3)) * (rgb - cv2.GaussianBlur(rgb, (0, 0), 1.5))
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(65, 100))]
    encoded = cv2.imencode(".jpg", rgb[..., ::-1].clip(0, 255).astype(np.uint8), quality)[1]
    return cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB)
