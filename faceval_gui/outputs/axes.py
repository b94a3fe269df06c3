"""Axes: the one place where values become positions. Neither plotting library's own log mode is used."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import ndtr, ndtri

from faceval_gui.core.units import SCORE, Unit
from faceval_gui.core.words import number, rounded
from faceval_gui.stats.comparisons import Floats

PROBIT_TICKS = (0.9, 0.5, 0.1, *(10.0**-power for power in range(2, 13)))

Span = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    """On an axis of scores, another `unit` changes the labels and moves nothing."""

    name: str
    low: float
    high: float
    kind: Literal["plain", "rate", "log", "log_rate", "probit_rate"] = "plain"
    unit: Unit = SCORE

    @property
    def label(self) -> str:
        return self.name if self.unit is SCORE or not self.name else f"{self.name} ({self.unit.title})"

    def in_unit(self, unit: Unit) -> "Axis":
        return self if self.unit is SCORE else replace(self, unit=unit)

    def position(self, values: Floats | float) -> Floats:
        """A logarithm has no zero: no errors at all is put at the axis's low end."""
        if self.kind == "probit_rate":
            return np.asarray(ndtri(np.clip(values, self.low, 1 - 1e-9)))
        return np.log10(np.maximum(values, self.low)) if self.kind.startswith("log") else np.asarray(values, float)

    @property
    def span(self) -> Span:
        return float(self.position(self.low)), float(self.position(self.high))

    def ticks(self, most: float, span: Span | None = None) -> list[float]:
        """Round positions within `span`, about `most` of them or fewer."""
        low, high = span or self.span
        gap = (width := high - low) / max(most, 1)
        if self.kind == "probit_rate" and width > 2:
            return _spaced([float(each) for each in ndtri(PROBIT_TICKS) if low <= each <= high], gap)
        if self.kind.startswith("log") and width >= 2:
            return _multiples(float(math.ceil(gap)), low, high)
        if self.kind not in ("plain", "rate"):  # zoomed in: even steps, each moved to a round value
            digits = 1 + max(0, math.ceil(math.log10(0.3 / gap)))
            near = (float(self.position(rounded(self._value(each), digits))) for each in np.arange(low, high, gap))
            return _spaced([each for each in near if low <= each <= high], gap / 2)
        low, high = sorted((self._value(low), self._value(high)))
        gap = (high - low) / max(most, 1)
        step = min(size for digit in (1, 2, 5, 10) if (size := digit * 10.0 ** math.floor(math.log10(gap))) >= gap)
        places = sorted(float(self.unit.score(value)) for value in _multiples(step, low, high))
        return _spaced(places, 0.9 * width / max(most, 1)) if self.unit.is_distance else places

    def tick_label(self, position: float, digits: int = 10) -> str:
        value = self._value(position)
        if self.kind == "plain":
            return f"{round(value, 7) + 0.0 if self.unit.is_distance else value:.{digits + 2}g}"
        if self.kind == "log":
            return f"{value:,.0f}" if value >= 100 else number(rounded(value, min(digits, 6)))
        return f"{number(rounded(100 * value, min(digits, 6)))}%"

    def _value(self, position: float) -> float:
        if self.kind == "probit_rate":
            return float(ndtr(position))
        return float(10.0**position if self.kind.startswith("log") else self.unit.of(position) + 0.0)


def _spaced(places: list[float], gap: float) -> list[float]:
    kept = places[:1]
    for place in places:
        if abs(place - kept[-1]) >= gap:
            kept.append(place)
    return kept


def _multiples(step: float, low: float, high: float) -> list[float]:
    return [count * step for count in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
