"""Axes: the one place where values become positions. Neither plotting library's own log mode is used."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtr, ndtri

from faceval_gui.core.words import number, rounded
from faceval_gui.stats.comparisons import Floats

PROBIT_TICKS = (0.9, 0.5, 0.1, *(10.0**-power for power in range(2, 13)))


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    kind: Literal["plain", "rate", "log", "log_rate", "probit_rate"] = "plain"

    def position(self, values: Floats | float) -> Floats:
        """A logarithm has no zero: no errors at all is put at the axis's low end."""
        if self.kind == "probit_rate":
            return np.asarray(ndtri(np.clip(values, self.low, 1 - 1e-9)))
        return np.log10(np.maximum(values, self.low)) if self.kind.startswith("log") else np.asarray(values, float)

    def value(self, position: float) -> float:
        """What a pointer there means. At the low end of a log axis, that is zero."""
        if not self.kind.startswith("log"):
            return position
        return 0.0 if position <= self.span[0] else float(10 ** min(position, self.span[1]))

    @property
    def span(self) -> tuple[float, float]:
        return float(self.position(self.low)), float(self.position(self.high))

    def ticks(self, most: float) -> list[float]:
        """Round positions, about `most` of them or fewer."""
        low, high = self.span
        gap = (high - low) / max(most, 1)
        if self.kind == "probit_rate":
            kept: list[float] = []
            for position in ndtri(PROBIT_TICKS):
                if low <= position <= high and (not kept or kept[-1] - position >= gap):
                    kept.append(float(position))
            return kept
        if self.kind.startswith("log"):
            step = float(math.ceil(gap))
        else:
            step = min(size for digit in (1, 2, 5, 10) if (size := digit * 10.0 ** math.floor(math.log10(gap))) >= gap)
        return [count * step for count in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]

    def tick_label(self, position: float) -> str:
        value = 10.0**position if self.kind.startswith("log") else position + 0.0
        if self.kind == "plain":
            return f"{value:.12g}"
        if self.kind == "log":
            return f"{value:,.0f}" if value >= 1 else number(rounded(value))
        return f"{number(rounded(100 * float(ndtr(value) if self.kind == 'probit_rate' else value), 6))}%"
