"""Scores that rise for non-faces and uncertain photos, and the gate that refuses by one. See docs/rejection.md."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Faces = NDArray[np.void]
"""`FACE` records."""

Model = dict[str, NDArray[Any]]
"""All that a fitted scorer is: plain arrays, by name."""


def spreads_up(scores: NDArray[Any], spreads: float) -> float:
    """So far above the median. A spread is a standard deviation, judged by the quartiles to ignore outliers."""
    low, middle, high = np.quantile(scores, (0.25, 0.5, 0.75))
    return float(middle + spreads * (high - low) / 1.349)


def evened_features(faces: Faces) -> NDArray[np.float32]:
    """Each feature's signed square root. That tames the few large ones, which a change of camera moves most."""
    features: NDArray[np.float32] = faces["features"].astype(np.float32)
    return np.copysign(np.sqrt(np.abs(features)), features)
