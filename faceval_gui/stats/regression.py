"""How far estimates lie from their references."""

from dataclasses import dataclass

import numpy as np

from faceval_gui.stats.comparisons import Floats


@dataclass(frozen=True)
class Regression:
    """`mape` is a fraction, and leaves out references of zero. `r2` is None if the references are all equal."""

    count: int
    mae: float
    mse: float
    rmse: float
    mape: float | None
    r2: float | None
    bias: float  # the mean of estimate minus reference


def regression(*, estimates: Floats, references: Floats) -> Regression | None:
    """Over the places where neither is NaN, or None if there are none."""
    known = ~np.isnan(estimates) & ~np.isnan(references)
    if not known.any():
        return None
    references, errors = references[known], (estimates - references)[known]
    mse, spread, sized = float(np.mean(errors**2)), float(references.var()), np.abs(references) > np.finfo(float).eps
    return Regression(
        len(errors),
        float(np.abs(errors).mean()),
        mse,
        mse**0.5,
        float(np.abs(errors[sized] / references[sized]).mean()) if sized.any() else None,
        1 - mse / spread if np.ptp(references) > np.finfo(float).eps else None,
        float(errors.mean()),
    )


@dataclass(frozen=True, eq=False)
class QualityScores:
    """Photos' quality scores beside their references. `left_out` rows lacked one or the other."""

    name: str
    photos: list[str]
    scores: Floats
    references: Floats
    left_out: int = 0

    @property
    def errors(self) -> Regression:
        found = regression(estimates=self.scores, references=self.references)
        assert found
        return found
