"""Temperatures under a mask (ThelR547v1, section 4.3)."""

import cv2
import numpy as np

__all__ = ["TEMPERATURE_COLUMNS", "measure_temperature"]

TEMPERATURE_COLUMNS = [
    *("temp_mean_c", "temp_median_c", "temp_min_c", "temp_max_c"),
    *("temp_sd_c", "temp_inner_mean_c"),
]


def measure_temperature(celsius: np.ndarray, region: np.ndarray) -> dict[str, float]:
    """`region` is a boolean mask on the thermal grid, so each sensor pixel counts once."""
    known = np.isfinite(celsius)
    values = celsius[region & known]
    if not values.size:
        return {}
    traits = dict(
        temp_mean_c=values.mean(),
        temp_median_c=np.median(values),
        temp_min_c=values.min(),
        temp_max_c=values.max(),
    )
    if values.size > 1:
        traits["temp_sd_c"] = values.std(ddof=1)
    # A pixel on the edge sees both leaf and soil.
    inner = celsius[cv2.erode(region.view(np.uint8), None).view(bool) & known]
    if inner.size:
        traits["temp_inner_mean_c"] = inner.mean()
    return {name: float(value) for name, value in traits.items()}
