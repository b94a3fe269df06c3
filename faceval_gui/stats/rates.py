"""What happens at one threshold."""

from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from faceval_gui.core.units import SCORE, Unit
from faceval_gui.stats.comparisons import Comparisons, Floats, Ints

Rate = TypeVar("Rate", float, Floats)


@dataclass(frozen=True)
class Rates:
    """Exact counts. FMR and FNMR count comparisons; FAR and FRR also count attempts that gave no usable face.

    `cut` is the threshold on the inner scale, where a higher score is more alike and distances are negated.
    """

    cut: float
    false_matches: int
    impostor_pairs: int
    false_non_matches: int
    genuine_pairs: int
    fta: float = 0.0  # the failure-to-acquire rate
    genuine_fta: float = 0.0  # the same among genuine attempts alone, where labels tell them apart
    unit: Unit = field(default=SCORE, repr=False)

    @property
    def threshold(self) -> float:
        """In the source's own unit."""
        return float(self.unit.of(self.cut))

    @property
    def true_matches(self) -> int:
        return self.genuine_pairs - self.false_non_matches

    @property
    def true_non_matches(self) -> int:
        return self.impostor_pairs - self.false_matches

    @property
    def fmr(self) -> float:
        return self.false_matches / self.impostor_pairs

    @property
    def fnmr(self) -> float:
        return self.false_non_matches / self.genuine_pairs

    @property
    def far(self) -> float:
        return self.fmr * (1 - self.fta)

    @property
    def frr(self) -> float:
        return with_failures(self.fnmr, self.fta)

    @property
    def failed_captures(self) -> float:
        """What genuine users meet. A table's many impostor rows would otherwise water their failures down."""
        return max(self.fta, self.genuine_fta)

    @property
    def turned_away(self) -> float:
        """FRR, with `failed_captures` for the FTA."""
        return with_failures(self.fnmr, self.failed_captures)

    @property
    def accuracy(self) -> float:
        return (self.true_matches + self.true_non_matches) / (self.genuine_pairs + self.impostor_pairs)

    @property
    def precision(self) -> float | None:
        """None if nothing is accepted. Like accuracy and F-beta, it depends on the data's share of genuine pairs."""
        accepted = self.true_matches + self.false_matches
        return self.true_matches / accepted if accepted else None

    @property
    def recall(self) -> float:
        return self.true_matches / self.genuine_pairs

    @property
    def f1(self) -> float:
        return self.f_beta(1)

    def f_beta(self, beta: float) -> float:
        return float(f_beta(self.true_matches, self.false_matches, self.false_non_matches, beta))


def with_failures(fnmr: Rate, fta: float) -> Rate:
    """FRR: a genuine attempt fails if it gives no face, or else does not match."""
    return fta + fnmr * (1 - fta)


def f_beta(true_matches: Ints | int, false_matches: Ints | int, false_non_matches: Ints | int, beta: float) -> Floats:
    found = (1.0 + beta**2) * true_matches
    return np.asarray(found / (found + false_matches + beta**2 * false_non_matches))


def rates_at(
    comparisons: Comparisons, cut: float, fta: float = 0.0, genuine_fta: float = 0.0, unit: Unit = SCORE
) -> Rates:
    return Rates(
        cut,
        int(comparisons.false_matches(cut)),
        comparisons.impostor_pairs,
        int(comparisons.false_non_matches(cut)),
        comparisons.genuine_pairs,
        fta,
        genuine_fta,
        unit,
    )
