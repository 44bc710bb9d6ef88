"""How well predicted values agree with true ones (ThelR547v1, figures 16 and 17)."""

import numpy as np

__all__ = ["agreement"]


def agreement(predicted: np.ndarray, true: np.ndarray) -> dict[str, float | None]:
    """R² is the squared correlation, as in the paper. It hides an offset, which the bias shows."""
    error = predicted - true
    varies = np.ptp(predicted) > 0 and np.ptp(true) > 0
    return {
        "n": len(true),
        "r2": float(np.corrcoef(predicted, true)[0, 1] ** 2) if varies else None,
        "bias": float(error.mean()),
        "rmse": float(np.sqrt(np.mean(error**2))),
    }
