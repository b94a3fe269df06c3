"""Ways to choose a threshold."""

import math
from dataclasses import dataclass

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.words import number, percent
from faceval_gui.stats import curves
from faceval_gui.stats.comparisons import Comparisons, Floats
from faceval_gui.stats.rates import f_beta, rates_at
from faceval_gui.stats.thresholds import allowing, just_above, just_below

RULES = {
    "fmr": "Target FMR",
    "fnmr": "Target FNMR",
    "eer": "Equal errors (EER)",
    "youden": "Fewest errors (Youden)",
    "f-beta": "Best F-beta",
    "cost": "Least cost",
}


@dataclass(frozen=True)
class Rule:
    """`beta` is for `f-beta`. The costs, and the share of attempts that strangers make, are for `cost`."""

    name: str = "fmr"
    beta: float = 1.0
    false_accept_cost: float = 1.0
    false_reject_cost: float = 1.0
    impostor_prior: float = 0.5

    def __post_init__(self) -> None:
        if self.name not in RULES:
            raise FaceValError(f"There is no rule '{self.name}'. Choose from: {', '.join(RULES)}.")
        for name in ("beta", "false_accept_cost", "false_reject_cost"):
            if not 1e-12 <= (value := getattr(self, name)) <= 1e12:
                raise FaceValError(f"The {name.replace('_', ' ')} must be a positive number; it is {value}.")
        if not 0 < self.impostor_prior < 1:
            raise FaceValError(f"The impostor prior must be above 0 and below 1; it is {self.impostor_prior}.")

    @property
    def settings(self) -> dict[str, float]:
        """Those that this rule uses."""
        used = {"f-beta": ["beta"], "cost": ["false_accept_cost", "false_reject_cost", "impostor_prior"]}
        return {name: getattr(self, name) for name in used.get(self.name, [])}

    def cost(self, fmr: Floats, fnmr: Floats) -> Floats:
        """What the errors cost per attempt."""
        prior = self.impostor_prior
        return self.false_accept_cost * prior * fmr + self.false_reject_cost * (1 - prior) * fnmr

    def __str__(self) -> str:
        if self.name == "cost":
            return (
                f"Least cost, where a false accept costs {number(self.false_accept_cost)}, a false reject "
                f"{number(self.false_reject_cost)}, and {percent(self.impostor_prior)} of attempts are strangers'"
            )
        return f"Best F{number(self.beta)}" if self.name == "f-beta" else RULES[self.name]


def best_threshold(comparisons: Comparisons, rule: Rule) -> float:
    """For the rules that have no target. Of equally good thresholds, the strictest."""
    if rule.name == "eer":
        return _equal_errors(comparisons)
    # Raising a threshold to the next genuine score loses nothing, so those are the only candidates.
    top = comparisons.score_range[1]
    candidates = np.append(np.unique(comparisons.genuine_scores).astype(float), math.nextafter(top, math.inf))
    accepts, rejects = comparisons.false_matches(candidates), comparisons.false_non_matches(candidates)
    if rule.name == "f-beta":
        loss = -f_beta(comparisons.genuine_pairs - rejects, accepts, rejects, rule.beta)
    else:
        costs = rule if rule.name == "cost" else Rule()
        loss = costs.cost(accepts / comparisons.impostor_pairs, rejects / comparisons.genuine_pairs)
    best = np.flatnonzero(loss <= loss.min() + abs(loss.min()) * 1e-12)[-1]
    return just_above(comparisons, top) if best == len(candidates) - 1 else just_below(comparisons, candidates[best])


def _equal_errors(comparisons: Comparisons) -> float:
    """The threshold whose FMR and FNMR are closest. It is next to a score at the EER's rank, in one of the lists."""
    rate = curves.eer(comparisons)
    genuine, pairs = comparisons.genuine_scores, comparisons.impostor_pairs
    near = {float(genuine[np.clip(int(rate * len(genuine)) + step, 0, len(genuine) - 1)]) for step in (-1, 0, 1)} | {
        comparisons.impostor_score(min(max(int(rate * pairs) + step, 0), pairs - 1)) for step in (-1, 0, 1)
    }
    edges = [edge for score in near for edge in (score, math.nextafter(score, math.inf))]
    comparisons.false_matches(edges)  # all in one pass, if they need one

    def gap(threshold: float) -> tuple[float, float, float]:
        rates = rates_at(comparisons, threshold)
        return round(abs(rates.fmr - rates.fnmr), 15), rates.fmr + rates.fnmr, -threshold

    best = min(edges, key=gap)
    return just_below(comparisons, best) if best <= comparisons.score_range[1] else allowing(comparisons, 0)
